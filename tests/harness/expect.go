package harness

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Expect ends the test unless a query's Text is the one wanted.
func Expect(tb testing.TB, conn *pgx.Conn, want, sql string) {
	tb.Helper()
	if got := Text(tb, conn, sql); got != want {
		tb.Fatalf("%s\n got: %s\nwant: %s", sql, got, want)
	}
}

// Await repeats a query until its Text is the one wanted, for what a source or a sink does in its own time.
func Await(tb testing.TB, conn *pgx.Conn, want, sql string, args ...any) {
	tb.Helper()
	const surelyHung = time.Minute
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		got := Text(tb, conn, sql, args...)
		if got == want {
			return
		} else if time.Since(start) > surelyHung {
			tb.Fatalf("%s\n got: %s\nwant: %s", sql, got, want)
		}
	}
}

// Eventually waits for something that must happen.
func Eventually(tb testing.TB, what string, happened func() bool) {
	tb.Helper()
	for ctx := Context(tb); !happened(); time.Sleep(2 * time.Millisecond) {
		if ctx.Err() != nil {
			tb.Fatalf("waited in vain: %s", what)
		}
	}
}
