package pgtest

import "testing"

func TestServerAnswersAndLeavesNothingBehind(t *testing.T) {
	server := Start(t)
	const query = `select concat_ws(' ', current_setting('server_encoding'), current_setting('TimeZone'),
		current_setting('fsync'), current_setting('listen_addresses'), 'B' < 'a')`
	var got string
	if err := server.Connect(t).QueryRow(t.Context(), query).Scan(&got); err != nil {
		t.Fatal(err)
	}
	if want := "UTF8 UTC off 127.0.0.1 t"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	server.Stop()
	if exists(server.dir) {
		t.Errorf("%s was not removed", server.dir)
	}
}
