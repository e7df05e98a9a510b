package copyformat

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/pgwire/copyformat"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

var oracle pgtest.Shared

func TestMain(m *testing.M) { os.Exit(oracle.Run(m)) }

var columns = []types.Field{{Name: "a", Type: types.Text}, {Name: "b", Type: types.Text}, {Name: "n", Type: types.Int4}}

// postgres has a table t of the columns above. Older versions word their errors
// differently and are lenient about the end marker.
func postgres(t *testing.T) *pgconn.PgConn {
	server := oracle.Server(t)
	if server.Major() < 18 {
		t.Skip("needs PostgreSQL 18")
	}
	conn := server.Connect(t).PgConn()
	run(t, conn, "create temp table t (a text, b text, n integer)")
	return conn
}

func run(t *testing.T, conn *pgconn.PgConn, sql string) {
	t.Helper()
	if _, err := conn.Exec(t.Context(), sql).ReadAll(); err != nil {
		t.Fatal(err)
	}
}

// job is a COPY of the first columns of t.
type job struct {
	width   int
	options []copyformat.Option
}

func option(name, value string) copyformat.Option {
	return copyformat.Option{Name: name, Value: value, HasValue: true}
}

func (j job) sql(direction string) string {
	var options []string
	for _, o := range j.options {
		switch {
		case o.HasValue:
			options = append(options, fmt.Sprintf(`"%s" $$%s$$`, o.Name, o.Value))
		case o.AllColumns:
			options = append(options, o.Name+" *")
		case o.Columns != nil:
			options = append(options, o.Name+" ("+strings.Join(o.Columns, ",")+")")
		default:
			options = append(options, `"`+o.Name+`"`)
		}
	}
	sql := fmt.Sprintf("copy t (%s) %s", "a,b,n"[:2*j.width-1], direction)
	if options == nil {
		return sql
	}
	return sql + " (" + strings.Join(options, ", ") + ")"
}

func (j job) read(ctx context.Context, source io.Reader) (*types.Batch, error) {
	options, err := copyformat.NewOptions(copyformat.From, j.options)
	if err != nil {
		return nil, err
	}
	reader, err := copyformat.NewReader(source, "t", columns[:j.width], options, time.UTC)
	if err != nil {
		return nil, err
	}
	all := types.NewBatch([]types.Type{types.Text, types.Text, types.Int4}[:j.width]...)
	for {
		batch, err := reader.Next(ctx)
		if batch == nil {
			return all, err
		}
		all.AppendRange(batch, 0, batch.Len)
	}
}

func (j job) write(batch *types.Batch) ([]byte, error) {
	options, err := copyformat.NewOptions(copyformat.To, j.options)
	if err != nil {
		return nil, err
	}
	encoder, err := copyformat.NewEncoder(columns[:j.width], options, time.UTC)
	if err != nil {
		return nil, err
	}
	data := encoder.AppendHeader(nil)
	for row := 0; row < batch.Len && err == nil; row++ {
		data, err = encoder.AppendRow(data, batch, row)
	}
	return encoder.AppendTrailer(data), err
}

// outcome puts data, or either side's error, in one form.
func outcome(data []byte, err error) string {
	const failure = "%s %q, hint %q, context %q"
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fmt.Sprintf(failure, e.Code, e.Message, e.Hint, e.Where)
	}
	if err != nil {
		e := types.AsError(err)
		return fmt.Sprintf(failure, e.Code, e.Message, e.Hint, e.Where)
	}
	return fmt.Sprintf("%q", data)
}

// compareOutput writes the rows, which PostgreSQL has in t, on both sides.
func (j job) compareOutput(t *testing.T, conn *pgconn.PgConn, rows *types.Batch) {
	t.Helper()
	var theirs bytes.Buffer
	_, err := conn.CopyTo(t.Context(), &theirs, j.sql("to stdout"))
	if got, want := outcome(j.write(rows)), outcome(theirs.Bytes(), err); got != want {
		t.Errorf("%q\n got %s\nwant %s", j.sql("to stdout"), got, want)
	}
}

// compareInput loads data on both sides, and returns the rows if both took it.
func (j job) compareInput(t *testing.T, conn *pgconn.PgConn, data []byte, source io.Reader) *types.Batch {
	t.Helper()
	run(t, conn, "delete from t")
	_, theirErr := conn.CopyFrom(t.Context(), bytes.NewReader(data), j.sql("from stdin"))
	rows, err := j.read(t.Context(), source)
	if got, want := outcome(nil, err), outcome(nil, theirErr); got != want {
		t.Errorf("%q of %q\n got %s\nwant %s", j.sql("from stdin"), data, got, want)
	}
	if err != nil || theirErr != nil {
		return nil
	}
	exact := job{j.width, []copyformat.Option{option("format", "binary")}}
	if exact.compareOutput(t, conn, rows); t.Failed() {
		t.Logf("after %q of %q", j.sql("from stdin"), data)
	}
	return rows
}
