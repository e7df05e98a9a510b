package limits_test

import (
	"bytes"
	"log/slog"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

// trap is a clock that, once set, panics the first time that it is read beneath some function.
type trap struct{ beneath atomic.Pointer[string] }

func (p *trap) now() time.Time {
	if name := p.beneath.Load(); name != nil && bytes.Contains(debug.Stack(), []byte(*name)) && p.beneath.CompareAndSwap(name, nil) {
		panic("a bug")
	}
	return time.Now()
}

func startTrapped(t *testing.T) (*trap, *harness.Server) {
	p := new(trap)
	s := harness.Start(t, server.Config{Memory: 64 << 20, Clock: p.now, Logger: slog.New(slog.DiscardHandler)})
	harness.Exec(t, s.Connect(t), "CREATE STREAM s (k int KEY, ts timestamptz EVENT TIME) WITH (retention = '1000d')")
	return p, s
}

const insertOne, internalError = "INSERT INTO s VALUES (1, now())", "XX000"

func TestAPanicFailsItsStatement(t *testing.T) {
	t.Parallel()
	for beneath, sql := range map[string]string{
		"startStatement":    "SELECT 1",
		"commitRows":        insertOne,
		"commitDefinitions": "CREATE MATERIALIZED VIEW v AS SELECT k, count(*) FROM s GROUP BY k",
		"startStoring":      "INSERT INTO s SELECT i, now() FROM generate_series(1, 300000) i",
		"CatchUp":           "SUBSCRIBE s",
	} {
		t.Run(beneath, func(t *testing.T) {
			p, s := startTrapped(t)
			conn := s.Connect(t)
			p.beneath.Store(&beneath)
			expect(t, conn, sql, internalError)
			// These need every lock that the statement may have held.
			expect(t, conn, insertOne, "")
			expect(t, s.Connect(t), "CREATE MATERIALIZED VIEW v AS SELECT k, count(*) AS n FROM s GROUP BY k", "")
			expect(t, conn, "VACUUM", "")
			s.Restart()
			expect(t, s.Connect(t), "SELECT sum(n) FROM v", "1")
		})
	}
}

func TestCommitsInLineBehindAPanicGoOn(t *testing.T) {
	t.Parallel()
	p, s := startTrapped(t)
	var writers sync.WaitGroup
	var acknowledged, failed atomic.Int64
	for range 8 {
		conn, ctx := s.Connect(t), harness.Context(t)
		writers.Go(func() {
			for i := range 50 {
				if i%10 == 0 {
					p.beneath.Store(new("commitGroup"))
				}
				switch got := outcome(ctx, conn, insertOne); got {
				case "":
					acknowledged.Add(1)
				case internalError:
					failed.Add(1)
				default:
					t.Error(got)
				}
			}
		})
	}
	writers.Wait()
	if p.beneath.Store(nil); failed.Load() == 0 {
		t.Error("no commit met the panic")
	}
	s.Restart()
	expect(t, s.Connect(t), "SELECT count(*) FROM s", strconv.FormatInt(acknowledged.Load(), 10))
}

func TestRetentionSurvivesAPanic(t *testing.T) {
	t.Parallel()
	p, s := startTrapped(t)
	conn := s.Connect(t)
	p.beneath.Store(new("expireUntilDone"))
	for ctx := harness.Context(t); p.beneath.Load() != nil; time.Sleep(10 * time.Millisecond) {
		harness.Check(t, ctx.Err())
	}
	expect(t, conn, "INSERT INTO s VALUES (1, '2000-01-01'), (1, now())", "")
	expect(t, conn, "VACUUM", "")
	expect(t, conn, "SELECT count(*) FROM s", "1")
}
