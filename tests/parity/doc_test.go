// Package parity_test plays seeded histories of events, corrections and restarts through real
// connections, and holds every way of reading the result to the others and to PostgreSQL.
package parity_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

var (
	postgres pgtest.Shared
	program  harness.Program
)

func TestMain(m *testing.M) {
	code := postgres.Run(m)
	program.Remove()
	os.Exit(code)
}

const (
	serializationFailure = "40001"
	historyNotKept       = "55000"
	smallMemory          = 16 << 20
)

var epoch = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func literal(at time.Time) string { return "'" + at.Format("2006-01-02 15:04:05.999999Z07") + "'" }

func minute(n int) string { return literal(epoch.Add(time.Duration(n) * time.Minute)) }

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 11)) }

func eachSeed(t *testing.T, seeds int, test func(t *testing.T, seed int)) {
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { test(t, seed) })
	}
}

// sorted returns a query's rows as lines, in an order that does not depend on the server.
func sorted(t *testing.T, conn *pgx.Conn, sql string) []string {
	t.Helper()
	return slices.Sorted(strings.SplitSeq(harness.Text(t, conn, sql), "\n"))
}

// same shows the first line at which two sorted results part.
func same(t *testing.T, what string, got, want []string) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			t.Fatalf("%s: %d rows, want %d; from row %d on\ngot  %q\nwant %q", what, len(got), len(want), i, got[i:min(i+3, len(got))], want[i:min(i+3, len(want))])
		}
	}
}

// attempt runs statements one by one, and reports whether they all succeeded. Only a serialization failure is allowed.
func attempt(ctx context.Context, conn *pgx.Conn, statements ...string) (bool, error) {
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); harness.SQLState(err) == serializationFailure {
			_, err = conn.Exec(ctx, "ROLLBACK")
			return false, err
		} else if err != nil {
			return false, fmt.Errorf("%.300s: %w", statement, err)
		}
	}
	return true, nil
}

// together runs some workers at once, each on a connection of its own.
func together(t *testing.T, url string, workers int, work func(ctx context.Context, worker int, conn *pgx.Conn) error) {
	t.Helper()
	var running sync.WaitGroup
	for worker := range workers {
		ctx, conn := harness.Context(t), harness.Connect(t, url)
		running.Go(func() {
			if err := work(ctx, worker, conn); err != nil {
				t.Error(err)
			}
			_ = conn.Close(ctx)
		})
	}
	if running.Wait(); t.Failed() {
		t.FailNow()
	}
}

// upheave moves the rows to other runs or restarts the server, and returns a new connection.
func upheave(t *testing.T, random *rand.Rand, lookback *harness.Server) *pgx.Conn {
	t.Helper()
	step := []string{"SELECT", "CHECKPOINT", "VACUUM", ""}[random.IntN(4)]
	if step == "" {
		lookback.Restart()
	}
	conn := lookback.Connect(t)
	harness.Exec(t, conn, step)
	return conn
}
