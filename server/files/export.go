package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/lookbackdb/lookback/pgwire/copyformat"
	"github.com/lookbackdb/lookback/server/files/output"
	"github.com/lookbackdb/lookback/server/files/record"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// Export is a query whose result goes to a file.
type Export struct {
	// Path is "-" for standard output.
	Query, Path string
	// Format and Compression default to what the path says. Parquet is compressed inside.
	Format      record.Format
	Compression record.Compression
	// Verbatim leaves formulas in CSV and TSV unguarded.
	Verbatim bool
	// Note is told what the user should know.
	Note func(string)
}

// Run returns the number of rows written. If it fails, the path is as it was.
func (e Export) Run(ctx context.Context, config *pgconn.Config) (rows int64, err error) {
	if err := e.settleFormat(); err != nil {
		return 0, err
	}
	if isSubscription(e.Query) {
		return 0, errors.New("a subscription never ends, so it cannot be exported: use 'SELECT * FROM ...' for the rows there are now, or a sink for their changes")
	}
	conn, err := connect(ctx, config, func(notice *pgconn.Notice) { e.Note(notice.Message) })
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	fields, err := describe(ctx, conn, e.Query)
	if err != nil {
		return 0, explain(err)
	} else if len(fields) == 0 {
		return 0, errors.New("the statement returns no columns: export takes a query, such as 'SELECT * FROM events'")
	} else if e.Format != record.CSV && e.Format != record.TSV {
		if err := output.CheckNames(fields); err != nil {
			return 0, err
		}
	}
	destination, err := output.Create(e.Path)
	if err != nil {
		return 0, err
	}
	result, stop := copyOut(ctx, conn, e.Query)
	rows, err = e.write(ctx, destination, fields, result)
	if stop(); err == nil {
		err = ctx.Err()
	}
	if err != nil {
		destination.Abandon()
		return 0, err
	}
	return rows, destination.Commit()
}

// isSubscription leaves a query that does not parse for the server to explain.
func isSubscription(query string) bool {
	statements, _ := sql.Parse(query)
	return slices.ContainsFunc(statements, func(statement ast.Statement) bool {
		_, subscribes := statement.(*ast.Subscribe)
		return subscribes
	})
}

func (e *Export) settleFormat() error {
	format, compression := record.ByExtension(e.Path)
	switch {
	case e.Format != "":
	case e.Path == "-":
		e.Format = record.CSV
	case format == "":
		return fmt.Errorf("the name %s shows no format: end it in .parquet, .csv, .tsv, .jsonl or .json, or pass --format", e.Path)
	default:
		e.Format = format
	}
	if e.Format == record.Parquet && compression != "" {
		return errors.New("a Parquet file is compressed inside: end its name in .parquet, and pass --compression to say how")
	}
	if e.Compression == "" {
		e.Compression = compression
	}
	return nil
}

// copyOut streams the result of a query in COPY's binary format. After stop the connection may be closed.
func copyOut(ctx context.Context, conn *pgconn.PgConn, query string) (result io.Reader, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	reader, writer := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		gathered := bufio.NewWriterSize(writer, 256<<10)
		_, err := conn.CopyTo(ctx, gathered, "COPY ("+strings.TrimRight(query, "; \t\r\n")+"\n) TO STDOUT (FORMAT binary)")
		if err == nil {
			err = gathered.Flush()
		}
		writer.CloseWithError(explain(err))
	}()
	return reader, func() {
		cancel()
		_ = reader.Close()
		<-done
	}
}

func (e *Export) write(ctx context.Context, out io.Writer, fields []types.Field, result io.Reader) (rows int64, err error) {
	if e.Format == record.Parquet {
		return e.writeParquet(ctx, out, fields, result)
	}
	var packer io.WriteCloser
	switch e.Compression {
	case record.Gzip:
		packer = gzip.NewWriter(out)
	case record.Zstd:
		if packer, err = zstd.NewWriter(out); err != nil {
			return 0, err
		}
	}
	if packer != nil {
		out = packer
	}
	var writer output.Writer
	switch e.Format {
	case record.CSV:
		writer = output.NewDelimited(out, fields, ',', e.Verbatim)
	case record.TSV:
		writer = output.NewDelimited(out, fields, '\t', e.Verbatim)
	default:
		writer = output.NewJSON(out, fields, e.Format == record.JSON)
	}
	if rows, err = writeAll(ctx, writer, fields, result); err == nil && packer != nil {
		err = packer.Close()
	}
	return rows, err
}

func (e *Export) writeParquet(ctx context.Context, out io.Writer, fields []types.Field, result io.Reader) (int64, error) {
	plan := output.PlanParquet(fields)
	if plan.NeedsRows() {
		spooled, err := record.Spool(ctx, result)
		if err != nil {
			return 0, err
		}
		defer spooled.Close()
		if _, err := eachBatch(ctx, fields, spooled.Bytes(), func(batch *types.Batch) error { plan.Observe(batch); return nil }); err != nil {
			return 0, err
		}
		for _, note := range plan.Notes() {
			e.Note(note)
		}
		result = spooled.Bytes()
	}
	return writeAll(ctx, output.NewParquet(out, plan, e.Compression), fields, result)
}

func writeAll(ctx context.Context, writer output.Writer, fields []types.Field, result io.Reader) (int64, error) {
	rows, err := eachBatch(ctx, fields, result, writer.Write)
	if err != nil {
		return 0, err
	}
	return rows, writer.Finish()
}

// failing remembers the error of a reader, which a decoder would report as its own.
type failing struct {
	io.Reader
	err error
}

func (f *failing) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		f.err = err
	}
	return n, err
}

func eachBatch(ctx context.Context, fields []types.Field, result io.Reader, visit func(*types.Batch) error) (rows int64, err error) {
	source := &failing{Reader: result}
	reader, err := copyformat.NewReader(source, "result", fields, copyformat.BinaryOptions(), time.UTC)
	for err == nil {
		var batch *types.Batch
		if batch, err = reader.Next(ctx); batch == nil {
			break
		}
		rows, err = rows+int64(batch.Len), visit(batch)
	}
	if source.err != nil {
		return 0, source.err
	}
	return rows, err
}
