package format_test

import (
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/tests/format"
	"github.com/lookbackdb/lookback/tests/harness"
)

const advice = "If the format was meant to change, see the end of docs/storage-format.md."

func expectAnswers(t *testing.T, conn *pgx.Conn) {
	t.Helper()
	for _, answer := range format.Answers() {
		if got := harness.Text(t, conn, answer.Query); got != answer.Rows || got == "" {
			t.Errorf("%s\n got: %s\nwant: %s\n%s", answer.Query, got, answer.Rows, advice)
		}
	}
}

func TestTheStoreGivesItsAnswers(t *testing.T) {
	store, _ := format.Unpack(t)
	found, err := engine.Check(t.Context(), store)
	if harness.Check(t, err); found.Damage != nil || found.Pages == 0 || found.TileBlocks == 0 || found.LogRecords == 0 {
		t.Fatalf("the check found %+v\n%s", found, advice)
	}
	s := harness.Start(t, server.Config{Dir: store})
	expectAnswers(t, s.Connect(t))

	serving := harness.Connect(t, harness.As(t, s.URL(), "serving", "fixture"))
	if got := harness.Text(t, serving, "SELECT count(*) FROM spend"); got != "3" {
		t.Errorf("the role read %s rows", got)
	}
	// The stored event is known again by its ID, and a new row reaches the views.
	conn := s.Connect(t)
	harness.Exec(t, conn, "BEGIN; INSERT INTO payments VALUES ('c1', '2025-01-01 00:07Z', 1, 1, 's1', 1), ('c1', '2025-01-01 04:00Z', 50, 1000, 's1', 1)")
	if got := harness.Text(t, conn, "SELECT n - (SELECT count(*) FROM payments WHERE id <> 50), max FROM overall"); got != "1|1000" {
		t.Errorf("after a write, the view gives %s", got)
	}
	harness.Exec(t, conn, "ROLLBACK")
	harness.Exec(t, conn, "CHECKPOINT")
	s.Restart()
	expectAnswers(t, s.Connect(t))
}

func TestTheBackupGivesTheSameAnswers(t *testing.T) {
	_, path := format.Unpack(t)
	backup, err := os.Open(path)
	harness.Check(t, err)
	dir := t.TempDir()
	_, err = engine.Restore(t.Context(), dir, path, backup)
	harness.Check(t, err)
	harness.Check(t, backup.Close())
	expectAnswers(t, harness.Start(t, server.Config{Dir: dir}).Connect(t))
}

func answerOf(start string) format.Answer {
	answers := format.Answers()
	return answers[slices.IndexFunc(answers, func(a format.Answer) bool { return strings.HasPrefix(a.Query, start) })]
}

// expectOnlyFailure spoils a needle. One query must then fail, which shows that it reads those bytes, and the other must not.
func expectOnlyFailure(t *testing.T, needle string, fails, works format.Answer) {
	store, _ := format.Unpack(t)
	format.Spoil(t, store, ".pack", needle)
	conn := harness.Start(t, server.Config{Dir: store, Logger: slog.New(slog.DiscardHandler)}).Connect(t)
	if got := harness.Text(t, conn, works.Query); got != works.Rows {
		t.Errorf("%s\n got: %s\nwant: %s", works.Query, got, works.Rows)
	}
	if _, err := conn.Exec(t.Context(), fails.Query); harness.SQLState(err) != "XX001" {
		t.Errorf("%s gave %v without the bytes that it should read", fails.Query, err)
	}
}

const scan, lookup = "SELECT count(*), sum(k)", "SELECT * FROM tiled AS OF"

// With a page from the middle of the key gone, no aggregate can be answered, nor its tiles made again, except from stored tiles.
func TestStoredPagesAreReadAndEveryAggregateFindsItsTiles(t *testing.T) {
	expectOnlyFailure(t, format.PageNeedle, answerOf(scan), answerOf(lookup))
}

func TestStoredTilesAreRead(t *testing.T) {
	expectOnlyFailure(t, format.TileNeedle, answerOf(lookup), answerOf(scan))
}

func TestTilesThatWereAddedLaterAreRead(t *testing.T) {
	expectOnlyFailure(t, format.LaterTileNeedle, answerOf("SELECT * FROM tiled_later"), answerOf(scan))
}

func TestSomeAnswersAreOnlyInTheLog(t *testing.T) {
	store, _ := format.Unpack(t)
	holders := format.Holders(t, store, ".log", format.LogNeedle)
	for path, data := range format.Files(t, store) {
		if strings.Contains(data, format.LogNeedle) && !slices.Contains(holders, path) {
			t.Errorf("%s has the needle too", path)
		}
	}
	if !strings.Contains(answerOf("SELECT * FROM payments").Rows, format.LogNeedle) {
		t.Error("no answer has the needle")
	}
}
