// Package allocations_test counts what the server allocates on its hot paths, from the socket in to the socket out.
package allocations_test

import (
	"bytes"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

const setUp = `CREATE STREAM transactions (user_id text KEY, ts timestamptz EVENT TIME, amount float8, merchant text);
	CREATE MATERIALIZED VIEW user_stats AS SELECT user_id, count(*) OVER LAST '1h', sum(amount) OVER LAST '24h',
		avg(amount) OVER LAST '7d', min(amount) OVER LAST '7d', stddev(amount) OVER LAST '30d' FROM transactions GROUP BY user_id;
	INSERT INTO transactions SELECT 'u' || 1000 / (1 + i % 1000) * (i % 7), now() - i * interval '20s', i / 100.0, 'm' FROM generate_series(1, 100000) i;
	CREATE TABLE labels AS SELECT user_id, ts FROM transactions`

const manyRows = 100_000

func prepared(parameters ...string) []pgproto3.FrontendMessage {
	bind := &pgproto3.Bind{PreparedStatement: "s"}
	for _, parameter := range parameters {
		bind.Parameters = append(bind.Parameters, []byte(parameter))
	}
	return []pgproto3.FrontendMessage{bind, &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{}, &pgproto3.Sync{}}
}

func simple(text string, more ...pgproto3.FrontendMessage) []pgproto3.FrontendMessage {
	return append([]pgproto3.FrontendMessage{&pgproto3.Query{String: text}}, more...)
}

func TestHotPathsAllocateLittle(t *testing.T) {
	now := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	running := harness.Start(t, server.Config{Clock: harness.NewClock(now).Now})
	_, err := running.Connect(t).Exec(t.Context(), setUp)
	harness.Check(t, err)
	var keys []string
	var csv []byte
	for i := range manyRows {
		keys, csv = append(keys, fmt.Sprint("u", i)), fmt.Appendf(csv, "u%d,2026-02-20 12:00:%02d+00,%d.25,m%d\n", i%5000, i%60, i, i%50)
	}
	// Large jobs allocate for each page, and a commit for its run and its snapshot. Nothing may allocate for each row.
	for _, c := range []struct {
		name, prepare string
		request       []pgproto3.FrontendMessage
		tag           string
		runs          int
		most          float64
	}{
		{"live lookup", "SELECT * FROM user_stats WHERE user_id = $1", prepared("u1"), "SELECT 1", 200, 0},
		{"lookup in the past", "SELECT * FROM user_stats AS OF TIMESTAMP $1 WHERE user_id = $2", prepared("2026-02-25 00:00:00+00", "u1"), "SELECT 1", 200, 0},
		{"lookup by its text", "", simple("SELECT * FROM user_stats WHERE user_id = 'u1'"), "SELECT 1", 200, 0},
		{"1,000 keys", "SELECT count(avg) > 0 FROM user_stats WHERE user_id = ANY($1)", prepared("{" + strings.Join(keys[:1000], ",") + "}"), "SELECT 1", 50, 0},
		{"training set", "", simple("SELECT count(stddev), sum(avg) FROM labels l LEFT JOIN user_stats AS OF TIMESTAMP l.ts USING (user_id)"), "SELECT 1", 2, manyRows / 20},
		{"one-row insert", "INSERT INTO transactions VALUES ($1, now(), 1.5, 'm')", prepared("u1"), "INSERT 0 1", 200, 48},
		{"load", "", simple("COPY transactions FROM STDIN CSV", &pgproto3.CopyData{Data: csv}, &pgproto3.CopyDone{}), fmt.Sprint("COPY ", manyRows), 2, manyRows / 5},
	} {
		t.Run(c.name, func(t *testing.T) {
			conn := running.Connect(t).PgConn()
			_, err := conn.Prepare(t.Context(), "s", c.prepare, nil)
			harness.Check(t, err)
			if got := testing.AllocsPerRun(c.runs, exchange(t, conn.Conn(), c.request, c.tag)); got > c.most {
				t.Errorf("%v allocations, and at most %v are expected", got, c.most)
			}
		})
	}
}

// exchange returns a round trip whose client side allocates nothing.
func exchange(t *testing.T, socket net.Conn, messages []pgproto3.FrontendMessage, tag string) func() {
	var request []byte
	for _, message := range messages {
		var err error
		request, err = message.Encode(request)
		harness.Check(t, err)
	}
	answer, ready, complete := make([]byte, 1<<16), []byte("Z\x00\x00\x00\x05I"), []byte(tag+"\x00")
	return func() {
		_, err := socket.Write(request)
		size := 0
		for n := 0; err == nil && !bytes.HasSuffix(answer[:size], ready); size += n {
			n, err = socket.Read(answer[size:])
		}
		if err != nil || !bytes.HasSuffix(answer[:size-len(ready)], complete) {
			t.Fatalf("got %q, %v", answer[:size], err)
		}
	}
}
