// Package aggregates_test holds the aggregates to outside judges: PostgreSQL, NIST's certified values and real data.
package aggregates_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/exec/agg/aggtest"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

const scalarTypes = "{bool,int8,float8,numeric,text,bytea,uuid,date,timestamptz,interval,jsonb}"

// agreements compare PostgreSQL's result with ours.
var agreements = map[string]string{
	"":     "theirs IS NOT DISTINCT FROM ours",
	"text": "theirs::text IS NOT DISTINCT FROM ours::text",
	"near": "coalesce(abs(theirs - ours) <= 1e-7 * (1 + abs(ours)), theirs IS NULL AND ours IS NULL)",
}

func TestAgainstPostgreSQL(t *testing.T) {
	script, err := os.ReadFile("testdata/oracle.txt")
	if err != nil {
		t.Fatal(err)
	}
	server := pgtest.Start(t)
	conn := server.Connect(t).PgConn()
	for seed, line := range strings.Split(strings.ReplaceAll(string(script), "SCALAR", scalarTypes), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		rng, fields := rand.New(rand.NewPCG(1, uint64(seed))), append(strings.Split(line, " | "), "")
		for _, args := range fn.Expand(fields[1]) {
			t.Run(fields[0]+" "+args, func(t *testing.T) {
				if server.Major() < 17 && strings.Contains(args, "interval") {
					t.Skip("infinite intervals came with PostgreSQL 17")
				}
				for range 12 {
					n := rng.IntN(24)
					c := aggtest.MustBuild(t, fields[0], aggtest.RandomRows(t, rng, n, strings.Fields(args)...))
					checkAgreement(t, conn, c, c.Result(c.Scatter(rng, c.NewState(), 0, n)), fields[2], agreements[fields[3]])
				}
			})
		}
	}
}

func checkAgreement(t *testing.T, conn *pgconn.PgConn, c *aggtest.Call, ours, expression, agreement string) {
	t.Helper()
	literal := "NULL"
	if ours != aggtest.Null && !strings.HasPrefix(ours, "ERROR") {
		literal = quote(ours)
	}
	query := fmt.Sprintf(`WITH r AS (%s)
		SELECT theirs, (%s) AND pg_typeof(theirs) = pg_typeof(ours)
		FROM (SELECT %s::%s, %s FROM r) results (ours, theirs)`, selectRows(c.Rows), agreement, literal, c.Signature.Result, expression)
	result := conn.ExecParams(t.Context(), query, nil, nil, nil, nil).Read()
	var theirs string
	var same bool
	if refusal, ok := errors.AsType[*pgconn.PgError](result.Err); ok {
		theirs, same = refusal.Error(), ours == "ERROR "+refusal.Code
	} else if result.Err != nil {
		t.Fatal(result.Err)
	} else {
		theirs, same = string(result.Rows[0][0]), string(result.Rows[0][1]) == "t" && !strings.HasPrefix(ours, "ERROR")
	}
	if !same {
		t.Fatalf("%s\ngave %s, and we gave %s", query, theirs, ours)
	}
}

func selectRows(rows *agg.Rows) string {
	var arrays []string
	for _, v := range []*types.Vector{
		rows.Args[0], rows.Args[len(rows.Args)-1], {Type: types.Int8, Ints: rows.Times}, {Type: types.Int8, Ints: rows.Arrivals},
	} {
		texts := make([]string, v.Len())
		for row := range texts {
			if texts[row] = "NULL"; !v.IsNull(row) {
				texts[row] = quote(aggtest.Text(v, row))
			}
		}
		arrays = append(arrays, fmt.Sprintf("unnest(ARRAY[%s]::text[])::%s", strings.Join(texts, ","), v.Type))
	}
	return "SELECT * FROM (SELECT " + strings.Join(arrays, ", ") + ") columns (x, y, t, a)"
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
