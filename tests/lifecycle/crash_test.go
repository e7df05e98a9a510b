package lifecycle_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/tests/harness"
)

// A commit puts size rows in each of two streams, under many keys. Each view counts a commit's rows by another path.
const ledger = `
	CREATE STREAM debits (account integer KEY, ts timestamptz EVENT TIME DEFAULT '2020-01-01', commit_id integer, padding text);
	CREATE STREAM credits (commit_id integer KEY, ts timestamptz EVENT TIME DEFAULT '2020-01-01');
	CREATE MATERIALIZED VIEW regrouped AS SELECT commit_id, count(*) FROM debits GROUP BY commit_id;
	CREATE MATERIALIZED VIEW by_key AS SELECT commit_id, count(*) FROM credits GROUP BY commit_id;
	CREATE MATERIALIZED VIEW united AS SELECT commit_id, ts FROM debits UNION ALL SELECT commit_id, ts FROM credits;
	CREATE MATERIALIZED VIEW layered AS SELECT commit_id, count(*) / 2.0 AS count FROM united GROUP BY commit_id;
	CREATE MATERIALIZED VIEW overall AS SELECT count(*) FROM united`

// sizeOf is mostly small, and now and then too large for the log.
func sizeOf(commit int) int {
	if commit%61 == 60 {
		return 30_000
	}
	return 1 + commit*7%40
}

func writeCommit(ctx context.Context, conn *pgx.Conn, commit int) error {
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		size := sizeOf(commit)
		_, err := tx.CopyFrom(ctx, pgx.Identifier{"debits"}, []string{"account", "commit_id", "padding"},
			pgx.CopyFromSlice(size, func(i int) ([]any, error) { return []any{i % 100, commit, strings.Repeat("x", 100)}, nil }))
		if err == nil {
			_, err = tx.Exec(ctx, "INSERT INTO credits (commit_id) SELECT $1 FROM generate_series(1, $2::integer)", commit, size)
		}
		return err
	})
}

// books is what the writers know.
type books struct {
	mu      sync.Mutex
	started int
	// durable has the commits that were acknowledged or have been read.
	durable map[int]bool
}

// writeUntilStopped has several connections commit, and calls stop in the middle of that.
func (b *books) writeUntilStopped(t *testing.T, server *harness.Process, commits int, stop func()) {
	t.Helper()
	ctx, enough := context.WithCancelCause(harness.Context(t))
	defer enough(nil)
	target := len(b.durable) + commits
	var writers sync.WaitGroup
	for range 4 {
		conn := server.Connect(t)
		writers.Go(func() {
			for {
				b.mu.Lock()
				commit := b.started
				b.started++
				b.mu.Unlock()
				if err := writeCommit(t.Context(), conn, commit); err != nil {
					enough(err)
					return
				}
				b.mu.Lock()
				if b.durable[commit] = true; len(b.durable) >= target {
					enough(nil)
				}
				b.mu.Unlock()
			}
		})
	}
	// Flushes and merges are under way too, and a reader must never see part of a commit.
	conn, reader := server.Connect(t), server.Connect(t)
	writers.Go(func() {
		for i := 0; ; i++ {
			if _, err := conn.Exec(t.Context(), []string{"CHECKPOINT", "CHECKPOINT", "VACUUM"}[i%3]); err != nil {
				enough(err)
				return
			}
		}
	})
	writers.Go(func() {
		for balanced := true; reader.QueryRow(t.Context(), balanceSQL).Scan(&balanced) == nil; {
			if !balanced {
				t.Error("a reader saw part of a commit")
				return
			}
		}
	})
	<-ctx.Done()
	cause := context.Cause(ctx)
	stop()
	writers.Wait()
	if !errors.Is(cause, context.Canceled) {
		t.Fatalf("before the server was stopped: %v\n%s", cause, server.Log())
	}
}

const balanceSQL = "SELECT count = (SELECT coalesce(2 * sum(count), 0) FROM regrouped) AND count = 2 * (SELECT count(*) FROM credits) FROM overall"

func (b *books) audit(t *testing.T, conn *pgx.Conn) {
	t.Helper()
	stored := harness.Text(t, conn, "SELECT commit_id, count(*) FROM debits GROUP BY 1 ORDER BY 1")
	found, total := map[int]bool{}, 0
	for line := range strings.Lines(stored) {
		var commit, size int
		_, err := fmt.Sscanf(line, "%d|%d", &commit, &size)
		if harness.Check(t, err); size != sizeOf(commit) {
			t.Errorf("commit %d has %d of its %d rows", commit, size, sizeOf(commit))
		}
		found[commit], total = true, total+size
	}
	for commit := range b.durable {
		if !found[commit] {
			t.Errorf("commit %d is lost", commit)
		}
	}
	b.durable = found
	for _, view := range []string{"regrouped", "by_key", "layered"} {
		if harness.Text(t, conn, "SELECT commit_id, trim_scale(count::numeric) FROM "+view+" ORDER BY 1") != stored {
			t.Errorf("view %s disagrees with the stream", view)
		}
	}
	expect(t, conn, "SELECT * FROM overall", fmt.Sprint(2*total))
}

func TestAcknowledgedCommitsSurviveWhole(t *testing.T) {
	t.Parallel()
	dir, rng, b := t.TempDir(), rand.New(rand.NewPCG(1, 1)), &books{durable: map[int]bool{}}
	server := program.Serve(t, dir, "--memory", "64MiB")
	harness.Exec(t, server.Connect(t), ledger)
	for round := range 8 {
		stop := server.Kill
		if round == 4 {
			stop = func() { expectCleanExit(t, server, syscall.SIGTERM) }
		}
		b.writeUntilStopped(t, server, 1+rng.IntN(100), stop)
		server = program.Serve(t, dir, "--memory", "64MiB")
		b.audit(t, server.Connect(t))
	}
}

func TestKillUndoesOpenTransactions(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := program.Serve(t, dir, "--memory", "64MiB")
	conn := server.Connect(t)
	harness.Exec(t, conn, schema+"; INSERT INTO s VALUES (1)")
	harness.Exec(t, server.Connect(t), `BEGIN; DROP MATERIALIZED VIEW total; CREATE MATERIALIZED VIEW unborn AS SELECT max(k) FROM s;
		INSERT INTO s (k, padding) SELECT i, repeat('x', 200) || i FROM generate_series(1, 200000) i`)
	harness.Exec(t, conn, "CHECKPOINT")
	harness.Exec(t, conn, "INSERT INTO s VALUES (2)")
	server.Kill()
	// The second kill finds whatever recovery leaves undone.
	program.Serve(t, dir).Kill()

	conn = program.Serve(t, dir).Connect(t)
	expect(t, conn, "SELECT k FROM s ORDER BY k", "1\n2")
	expect(t, conn, "SELECT * FROM total", "2")
	_, err := conn.Exec(t.Context(), "SELECT * FROM unborn")
	expectState(t, err, "42P01")
}
