package clients_test

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/lib/pq"

	"github.com/lookbackdb/lookback/tests/harness"
)

const (
	insertPayment = "INSERT INTO payments VALUES ($1, $2, $3)"
	readLive      = "SELECT n, total FROM spend WHERE user_id = $1"
	readPast      = "SELECT n, total FROM spend AS OF TIMESTAMP $2 WHERE user_id = $1"
	insertSample  = "INSERT INTO samples VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)"
)

func day(n int) time.Time { return time.Date(2020, 1, n, 0, 0, 0, 0, time.UTC) }

var copied = [][]any{{"ada", day(4), 4.0}, {"bob", day(1), 10.0}}

// cell is a value of the sample, and the place that a driver reads it back into.
type cell struct {
	value, target any
	read          func() any
}

func cellOf[T any](value T) cell {
	target := new(T)
	return cell{value, target, func() any { return *target }}
}

// roundTrip sends and reads the sample. Each driver has its own types for the interval and the arrays.
func (s stage) roundTrip(span, numbers, tags cell, exec func(args ...any) error, scan func(targets ...any) error) {
	instant := time.Date(2020, 1, 2, 3, 4, 5, 678e6, time.UTC)
	cells := []cell{
		cellOf(true), cellOf[int16](-32768), cellOf[int32](2147483647), cellOf[int64](9007199254740993), cellOf[float32](1.5), cellOf(0.1),
		cellOf("12345678901234567890.12345"), cellOf(`it's \ é`), cellOf("five"), cellOf("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
		cellOf([]byte{0, 255}), cellOf(day(60)), cellOf(instant), cellOf(instant), span,
		cellOf(`{"a": 1}`), cellOf(`{"b": [true, null]}`), numbers, tags,
	}
	var values, targets []any
	for _, c := range cells {
		values, targets = append(values, c.value), append(targets, c.target)
	}
	harness.Check(s, exec(values...))
	harness.Check(s, scan(targets...))
	for i, c := range cells {
		got := c.read()
		if at, ok := got.(time.Time); ok {
			got = at.UTC()
		}
		s.expect(fmt.Sprint("column ", i+1), fmt.Sprint(got), fmt.Sprint(c.value))
	}
}

func (s stage) expectSpend(row interface{ Scan(...any) error }, want string) {
	var n int64
	var total float64
	harness.Check(s, row.Scan(&n, &total))
	s.expect("spend", fmt.Sprint(n, total), want)
}

func TestPgx(t *testing.T) {
	t.Parallel()
	for _, mode := range strings.Fields("cache_statement cache_describe describe_exec exec simple_protocol") {
		t.Run(mode, func(t *testing.T) {
			s, ctx := newStage(t), harness.Context(t)
			conn := harness.Connect(t, s.URL()+"?default_query_exec_mode="+mode)
			harness.Exec(t, conn, harness.ReadFile(s, "testdata/schema.sql"))

			var good, bad pgx.Batch
			for n := 1; n <= 3; n++ {
				good.Queue(insertPayment, "ada", day(n), n)
				bad.Queue(insertPayment, "eve", day(n), 1-n)
			}
			harness.Check(t, conn.SendBatch(ctx, &good).Close())
			s.expect("SQLSTATE", harness.SQLState(conn.SendBatch(ctx, &bad).Close()), "23514")
			_, err := conn.CopyFrom(ctx, pgx.Identifier{"payments"}, []string{"user_id", "ts", "amount"}, pgx.CopyFromRows(copied))
			harness.Check(t, err)

			s.expectSpend(conn.QueryRow(ctx, readLive, "ada"), "4 10")
			s.expectSpend(conn.QueryRow(ctx, readPast, "ada", day(2)), "2 3")
			conn.TypeMap().RegisterDefaultPgType([]pgtype.Int4{}, "_int4")
			s.roundTrip(
				cellOf(pgtype.Interval{Days: 1, Microseconds: 7384e6, Valid: true}),
				cellOf([]pgtype.Int4{{Int32: 1, Valid: true}, {}, {Int32: 3, Valid: true}}), cellOf([]string{"a b", "c"}),
				func(args ...any) error { _, err := conn.Exec(ctx, insertSample, args...); return err },
				func(targets ...any) error { return conn.QueryRow(ctx, "SELECT * FROM samples").Scan(targets...) })
			s.checkStored()
		})
	}
}

func TestLibPQ(t *testing.T) {
	s := newStage(t)
	db, err := sql.Open("postgres", s.URL()+"?sslmode=disable")
	harness.Check(t, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	_, err = db.Exec(harness.ReadFile(s, "testdata/schema.sql"))
	harness.Check(t, err)

	tx, err := db.Begin()
	harness.Check(t, err)
	for statement, rows := range map[string][][]any{
		insertPayment:              {{"ada", day(1), 1}, {"ada", day(2), 2}, {"ada", day(3), 3}},
		"COPY payments FROM STDIN": {copied[0], copied[1], nil},
	} {
		prepared, err := tx.Prepare(statement)
		harness.Check(t, err)
		for _, row := range rows {
			_, err := prepared.Exec(row...)
			harness.Check(t, err)
		}
		harness.Check(t, prepared.Close())
	}
	harness.Check(t, tx.Commit())

	_, err = db.Exec(insertPayment, "eve", day(1), -1)
	if failure, ok := errors.AsType[*pq.Error](err); !ok || failure.Code != "23514" {
		t.Errorf("a negative amount gives %v", err)
	}
	s.expectSpend(db.QueryRow(readLive, "ada"), "4 10")
	s.expectSpend(db.QueryRow(readPast, "ada", day(2)), "2 3")
	s.roundTrip(cellOf("1 day 02:03:04"), cellOf("{1,NULL,3}"), cellOf(pq.StringArray{"a b", "c"}),
		func(args ...any) error { _, err := db.Exec(insertSample, args...); return err },
		func(targets ...any) error { return db.QueryRow("SELECT * FROM samples").Scan(targets...) })
	s.checkStored()
}
