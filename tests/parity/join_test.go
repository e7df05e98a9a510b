package parity_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

// joinWrite returns a statement that changes one side of the joins. Keys and times are few, so that many tie.
func joinWrite(random *rand.Rand, erases bool) string {
	const keys, minutes = 4, 240
	stream, key, from := []string{"e", "p", "q"}[random.IntN(3)], random.IntN(keys), random.IntN(minutes)
	some := fmt.Sprintf("k = %d AND ts BETWEEN %s AND %s", key, minute(from), minute(from+random.IntN(30)))
	switch n := random.IntN(40); {
	case n == 0 && erases:
		return fmt.Sprintf("ERASE FROM %s WHERE k = %d", stream, key)
	case n < 6:
		return fmt.Sprintf("DELETE FROM %s WHERE %s", stream, some)
	case n < 14:
		change := []string{"x = (x + 37) % 100", "ts = ts - interval '17 min'", "k = (k + 1) % 4", "g = 'b'"}[random.IntN(4)]
		return fmt.Sprintf("UPDATE %s SET %s WHERE %s", stream, change, some)
	}
	rows := make([]string, 1+random.IntN(6))
	for i := range rows {
		group := []string{"'a'", "'b'", "'c'", "NULL"}[random.IntN(4)]
		rows[i] = fmt.Sprintf("(%d, %s, %s, %d)", random.IntN(keys), minute(random.IntN(minutes)), group, random.IntN(100))
	}
	return fmt.Sprintf("INSERT INTO %s VALUES %s", stream, strings.Join(rows, ", "))
}

func joinTransaction(random *rand.Rand) []string {
	statements := []string{"BEGIN"}
	for range 1 + random.IntN(4) {
		if statements = append(statements, joinWrite(random, true)); random.IntN(6) == 0 {
			statements = append(statements, "SAVEPOINT s", joinWrite(random, true), "ROLLBACK TO s")
		}
	}
	if random.IntN(10) == 0 {
		return append(statements, "ROLLBACK")
	}
	return append(statements, "COMMIT")
}

func createJoinViews() (statements []string) {
	for _, view := range joinViews {
		statements = append(statements, "CREATE MATERIALIZED VIEW "+view.name+" AS "+view.query)
	}
	return statements
}

// joinOracle holds the views to PostgreSQL's over the streams' present rows.
type joinOracle struct {
	t    *testing.T
	conn *pgx.Conn
}

func newJoinOracle(t *testing.T) joinOracle {
	conn := postgres.Server(t).Connect(t)
	harness.Exec(t, conn, "SET jit = off;"+strings.NewReplacer("STREAM", "TEMP TABLE", " KEY", "", " EVENT TIME", "", "x integer", "x integer, arrival serial").Replace(joinStreams))
	for _, view := range joinViews {
		harness.Exec(t, conn, "CREATE TEMP VIEW "+view.name+" AS "+cmp.Or(view.oracle, view.query))
	}
	return joinOracle{t, conn}
}

func (o joinOracle) check(conn *pgx.Conn, stage string) {
	t := o.t
	t.Helper()
	for _, stream := range []string{"e", "p", "q"} {
		var rows strings.Builder
		_, err := conn.PgConn().CopyTo(t.Context(), &rows, "COPY (SELECT * FROM "+stream+") TO STDOUT")
		harness.Check(t, err)
		harness.Exec(t, o.conn, "DELETE FROM "+stream)
		_, err = o.conn.PgConn().CopyFrom(t.Context(), strings.NewReader(rows.String()), "COPY "+stream+" (k, ts, g, x) FROM STDIN")
		harness.Check(t, err)
	}
	for _, view := range joinViews {
		read := "SELECT * FROM " + view.name
		want := sorted(t, o.conn, read)
		if strings.Contains(view.oracle, readAt) {
			read += " AS OF TIMESTAMP " + readAt
		}
		same(t, stage+", "+view.name, sorted(t, conn, read), want)
	}
}

// interleave steps through several transactions in a seeded order, so that a failure can be repeated.
func interleave(t *testing.T, random *rand.Rand, lookback *harness.Server, scripts [][]string) {
	conns := make([]*pgx.Conn, len(scripts))
	for i := range conns {
		conns[i] = lookback.Connect(t)
	}
	for len(scripts) > 0 {
		i := random.IntN(len(scripts))
		went, err := attempt(t.Context(), conns[i], scripts[i][0])
		if harness.Check(t, err); went && len(scripts[i]) > 1 {
			scripts[i] = scripts[i][1:]
			continue
		}
		harness.Check(t, conns[i].Close(t.Context()))
		scripts, conns = slices.Delete(scripts, i, i+1), slices.Delete(conns, i, i+1)
	}
}

func rebuildJoinViews(t *testing.T, conn *pgx.Conn, create func()) {
	for _, view := range slices.Backward(joinViews) {
		harness.Exec(t, conn, "DROP MATERIALIZED VIEW "+view.name)
	}
	create()
}

func TestJoinViewsFollowInterleavedTransactions(t *testing.T) {
	eachSeed(t, 2, func(t *testing.T, seed int) {
		t.Parallel()
		random, lookback, oracle := seeded(seed), harness.Start(t, server.Config{Memory: smallMemory}), newJoinOracle(t)
		conn, create := lookback.Connect(t), strings.Join(createJoinViews(), ";")
		harness.Exec(t, conn, joinStreams+";"+create)
		for round := range 16 {
			scripts := [][]string{joinTransaction(random), joinTransaction(random), joinTransaction(random), joinTransaction(random)}
			if round%8 != 7 {
				interleave(t, random, lookback, scripts)
			} else {
				// The views are made again while the others write. An ERASE among those makes that fail.
				rebuildJoinViews(t, conn, func() {
					interleave(t, random, lookback, append(scripts, []string{"BEGIN", create, joinWrite(random, false), "COMMIT"}))
					harness.Exec(t, conn, strings.ReplaceAll(create, " VIEW ", " VIEW IF NOT EXISTS "))
				})
			}
			conn = upheave(t, random, lookback)
			oracle.check(conn, fmt.Sprint("round ", round))
		}
	})
}

// With many rows to a key, changes that lie far apart are joined apart.
func TestJoinViewsFollowScatteredChanges(t *testing.T) {
	t.Parallel()
	random, lookback, oracle := seeded(0), harness.Start(t, server.Config{Memory: smallMemory}), newJoinOracle(t)
	conn := lookback.Connect(t)
	harness.Exec(t, conn, joinStreams+";"+strings.Join(createJoinViews(), ";"))
	harness.Exec(t, conn, "INSERT INTO e SELECT 0, timestamptz "+minute(0)+" + i * interval '20 s', 'a', i % 100 FROM generate_series(1, 700) i")
	for round := range 4 {
		for _, stream := range []string{"p", "e", "q"} {
			at := fmt.Sprintf("%s, %s, %s", minute(random.IntN(80)), minute(80+random.IntN(80)), minute(160+random.IntN(80)))
			harness.Exec(t, conn, fmt.Sprintf("INSERT INTO %s SELECT 0, t, 'a', %d FROM unnest(ARRAY[%s]::timestamptz[]) t", stream, 40+round, at))
			harness.Exec(t, conn, fmt.Sprintf("DELETE FROM %s WHERE x = %d", stream, 38+round))
		}
		oracle.check(conn, fmt.Sprint("round ", round))
	}
}

func TestJoinViewsFollowConcurrentTransactions(t *testing.T) {
	lookback, oracle := harness.Start(t, server.Config{Memory: smallMemory}), newJoinOracle(t)
	conn, create := lookback.Connect(t), strings.Join(createJoinViews(), ";")
	harness.Exec(t, conn, joinStreams+";"+create)
	for round := range 3 {
		together(t, lookback.URL(), 4, func(ctx context.Context, worker int, conn *pgx.Conn) (err error) {
			for i, random := 0, seeded(10*round+worker); i < 10 && err == nil; i++ {
				_, err = attempt(ctx, conn, joinTransaction(random)...)
			}
			return err
		})
		oracle.check(conn, fmt.Sprint("round ", round))
	}
	rebuildJoinViews(t, conn, func() { harness.Exec(t, conn, create) })
	oracle.check(conn, "a fresh backfill")
}
