package soak_test

import (
	"context"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/tests/harness"
)

// abandoned is work that is cut off at a random moment. None of it commits a row, so the ledger's audit finds any that leaks.
var abandoned = []struct{ name, sql string }{
	{"COPY in", "COPY events (account, ts, batch, amount) FROM STDIN"},
	{"COPY out", "COPY (SELECT * FROM events, generate_series(1, 1000000)) TO STDOUT"},
	{"subscription", "COPY (SUBSCRIBE by_account) TO STDOUT"},
	{"spilling sort", "SELECT padding FROM events, generate_series(1, 1000000) i ORDER BY -i, amount"},
	{"point-in-time join", "SELECT sum(v.total) FROM (events e CROSS JOIN generate_series(1, 1000000)) JOIN by_account v AS OF TIMESTAMP e.ts USING (account)"},
	{"large INSERT", "BEGIN; INSERT INTO events SELECT i, '2020-01-01', i, 1 FROM generate_series(1, 300000) i"},
	{"backfill", "BEGIN; CREATE MATERIALIZED VIEW unborn AS SELECT padding, count(*) FROM events GROUP BY padding"},
	{"cursor", "BEGIN ISOLATION LEVEL REPEATABLE READ; DECLARE c CURSOR FOR SELECT * FROM events ORDER BY amount; FETCH 3 FROM c"},
	{"temporary table", "CREATE TEMP TABLE scratch AS SELECT * FROM events"},
	{"DELETE", "BEGIN; DELETE FROM events"},
	{"VACUUM", "VACUUM"},
}

const queryCanceled = "57014"

// endlessRows is the input of a COPY.
type endlessRows struct{}

func (endlessRows) Read(p []byte) (int, error) {
	const row = "1\t2020-01-01\t1\t1\n"
	return copy(p, strings.Repeat(row, len(p)/len(row))), nil
}

// misbehave starts the nth kind of work, and then cancels it or drops the connection. It returns which.
func misbehave(t *testing.T, url string, n int) string {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	work, drops := abandoned[n%len(abandoned)], n%2 == 0
	conn, err := pgconn.Connect(ctx, url)
	harness.Check(t, err)
	defer conn.Close(ctx)
	ended := make(chan error, 1)
	go func() { ended <- start(ctx, conn, work.sql) }()
	time.Sleep(time.Duration(rand.New(rand.NewPCG(*seed, uint64(n))).IntN(150)) * time.Millisecond)
	if drops {
		harness.Check(t, conn.Conn().Close())
		<-ended
		return "dropped connections"
	}
	// A cancel that comes before the statement is lost, as in PostgreSQL.
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("%s goes on although it was cancelled\n%s", work.name, stacks())
		}
		harness.Check(t, conn.CancelRequest(ctx))
		select {
		case err := <-ended:
			if code := harness.SQLState(err); err != nil && code != queryCanceled && code != "40001" {
				t.Fatalf("%s: %v", work.name, err)
			}
			return "cancels"
		default:
		}
	}
}

func start(ctx context.Context, conn *pgconn.PgConn, sql string) (err error) {
	switch {
	case strings.HasSuffix(sql, "STDIN"):
		_, err = conn.CopyFrom(ctx, endlessRows{}, sql)
	case strings.HasSuffix(sql, "STDOUT"):
		_, err = conn.CopyTo(ctx, io.Discard, sql)
	default:
		err = conn.Exec(ctx, sql).Close()
	}
	return err
}
