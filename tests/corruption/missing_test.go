package corruption_test

import (
	"os"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/tests/format"
	"github.com/lookbackdb/lookback/tests/harness"
)

func TestAMissingPageIsAnError(t *testing.T) {
	store, _ := format.Unpack(t)
	file := format.Holders(t, store, ".pack", format.PageNeedle)[0]
	// Page 2 comes to have another name. Its number is followed by zeros: its part, and Badger's version and flags.
	format.Flip(t, file, strings.Index(format.Files(t, store)[file], "\x02"+strings.Repeat("\x00", 13)), 0)
	want := `page 2 of a run of stream "busy": its key is lost in ` + file
	if got := report(t, store); !strings.Contains(got, want) {
		t.Errorf("the check says %q", got)
	}
	conn := serve(t, store).Connect(t)
	for _, statement := range []string{scanBusy, "BACKUP"} {
		expectDamage(t, conn, statement, want)
	}
}

func TestAMissingPackOfTilesIsMadeAgain(t *testing.T) {
	store, _ := format.Unpack(t)
	packs := format.Holders(t, store, ".pack", format.LaterTileNeedle)
	for _, pack := range packs {
		harness.Check(t, os.Remove(pack))
	}
	conn := serve(t, store).Connect(t)
	if askAll(t, conn, "") > 0 {
		t.Error("a query failed")
	}
	harness.Exec(t, conn, "CHECKPOINT")
	if again := format.Holders(t, store, ".pack", format.LaterTileNeedle); len(again) != len(packs) {
		t.Errorf("the tiles were in %v, and are now in %v", packs, again)
	}
}
