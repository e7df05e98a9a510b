package oracle_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

// typeCase is a stream with one type as its key and as a value, and a view grouped by that value.
// In its SQL, % stands for the number that keeps its names apart from the others'.
type typeCase struct {
	number   string
	typeName string
	values   []string
}

func (c typeCase) sql(text string) string { return strings.ReplaceAll(text, "%", c.number) }

// comparable says that the type can be a key and a grouping.
func (c typeCase) comparable() bool { return strings.TrimSuffix(c.typeName, "[]") != "json" }

func (c typeCase) columns(key, eventTime string) string {
	keyType := "text"
	if c.comparable() {
		keyType = c.typeName
	}
	return fmt.Sprintf("(n integer, k %s %s, v %s, ts timestamptz %s DEFAULT '2020-01-01')", keyType, key, c.typeName, eventTime)
}

func TestEveryTypeSurvivesTheStore(t *testing.T) {
	t.Parallel()
	oracle, lookback := postgres.Server(t).Connect(t), harness.Start(t, server.Config{})
	text, err := os.ReadFile("testdata/types.txt")
	harness.Check(t, err)
	var cases []typeCase
	conn := lookback.Connect(t)
	for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		fields := strings.Split(line, " | ")
		cases = append(cases, typeCase{number: fmt.Sprint(i), typeName: fields[0], values: fields[1:]})
		cases[i].load(t, conn, oracle)
	}
	for _, stage := range []string{"in memory", "after replay", "after a flush and a restart"} {
		for _, c := range cases {
			c.compare(t, stage, conn, oracle)
		}
		if stage == "after replay" {
			harness.Exec(t, conn, "VACUUM")
		}
		lookback.Restart()
		conn = lookback.Connect(t)
	}
}

// load writes each value as a text parameter, as a binary one, and by COPY in each format. PostgreSQL does the encoding.
func (c typeCase) load(t *testing.T, conn, oracle *pgx.Conn) {
	t.Helper()
	ctx, insert := harness.Context(t), c.sql("INSERT INTO s% VALUES ($1, $2, $3)")
	harness.Exec(t, oracle, c.sql("CREATE TEMPORARY TABLE s% ")+c.columns("", ""))
	harness.Exec(t, conn, c.sql("CREATE STREAM s% ")+c.columns("KEY", "EVENT TIME"))
	if c.comparable() {
		harness.Exec(t, oracle, c.sql(`CREATE TEMPORARY VIEW groups% AS
			SELECT min(n) AS n, (SELECT v FROM s% first WHERE first.n = min(s.n) LIMIT 1) AS v, count(*) FROM s% s GROUP BY s.v`))
		harness.Exec(t, conn, c.sql("CREATE MATERIALIZED VIEW groups% AS SELECT min(n) AS n, v, count(*) FROM s% GROUP BY v"))
	}
	var writes []func(to *pgx.Conn) error
	for i, value := range append(c.values[:len(c.values):len(c.values)], c.values[0]) {
		params := [][]byte{fmt.Append(nil, i), []byte(value), []byte(value)}
		if i == len(c.values) {
			params[2] = nil
		}
		for _, to := range []*pgx.Conn{oracle, conn} {
			if err := to.PgConn().ExecParams(ctx, insert, params, nil, nil, nil).Read().Err; err != nil {
				t.Fatalf("%s %q: %v", c.typeName, value, err)
			}
		}
	}
	encoded := oracle.PgConn().ExecParams(ctx, c.sql("SELECT n, k, v FROM s%"), nil, nil, nil, []int16{pgx.BinaryFormatCode}).Read()
	harness.Check(t, encoded.Err)
	for _, row := range encoded.Rows {
		writes = append(writes, func(to *pgx.Conn) error {
			return to.PgConn().ExecParams(ctx, insert, row, nil, []int16{pgx.BinaryFormatCode}, nil).Read().Err
		})
	}
	for _, format := range []string{"text", "csv", "binary"} {
		var data bytes.Buffer
		_, err := oracle.PgConn().CopyTo(ctx, &data, c.sql("COPY s% TO STDOUT (FORMAT "+format+")"))
		harness.Check(t, err)
		writes = append(writes, func(to *pgx.Conn) error {
			_, err := to.PgConn().CopyFrom(ctx, bytes.NewReader(data.Bytes()), c.sql("COPY s% FROM STDIN (FORMAT "+format+")"))
			return err
		})
	}
	for _, write := range writes {
		harness.Check(t, write(oracle))
		if err := write(conn); err != nil {
			t.Fatalf("%s: %v", c.typeName, err)
		}
	}
}

func (c typeCase) compare(t *testing.T, stage string, conn, oracle *pgx.Conn) {
	t.Helper()
	same := func(sql string, params ...[]byte) {
		t.Helper()
		for _, format := range []int16{pgx.TextFormatCode, pgx.BinaryFormatCode} {
			if got, want := raw(t, conn, c.sql(sql), format, params), raw(t, oracle, c.sql(sql), format, params); got != want {
				t.Errorf("%s, %s: %s %q\n got %s\nwant %s", c.typeName, stage, sql, params, got, want)
			}
		}
	}
	same("SELECT * FROM s% ORDER BY k, n")
	if !c.comparable() {
		return
	}
	same("SELECT * FROM groups% ORDER BY v")
	for _, value := range c.values {
		same("SELECT * FROM s% WHERE k = $1 ORDER BY n", []byte(value))
		same("SELECT * FROM groups% WHERE v = $1", []byte(value))
	}
}

// raw spells a result's types and bytes.
func raw(t *testing.T, conn *pgx.Conn, sql string, format int16, params [][]byte) string {
	t.Helper()
	result := conn.PgConn().ExecParams(t.Context(), sql, params, nil, nil, []int16{format}).Read()
	if result.Err != nil {
		t.Fatalf("%s: %v", sql, result.Err)
	}
	var text strings.Builder
	for _, row := range result.Rows {
		for i, value := range row {
			fmt.Fprintf(&text, "%d:%q:%t ", result.FieldDescriptions[i].DataTypeOID, value, value == nil)
		}
	}
	return text.String()
}
