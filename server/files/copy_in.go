package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/pgwire/copyformat"
	"github.com/lookbackdb/lookback/server/files/cell"
	"github.com/lookbackdb/lookback/server/files/record"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/types"
)

// copier turns the records of one file into the data of a COPY.
type copier struct {
	*mapping
	in          *input
	reader      record.Reader
	layout      *record.Layout
	conventions *cell.File
	converters  []cell.Converter
	// row has one row: the values, and then the annotations if bad rows are rejected.
	row     *types.Batch
	encoder *copyformat.Encoder

	data, unsent []byte
	read         int64
	// err ends the data once the rows before it are sent, so that the first bad row is the one reported.
	err error
}

func (l *Load) copyIn(ctx context.Context, in *input) error {
	before := l.Done.Load()
	reader, err := in.Open(ctx, in.options, &l.Done)
	if err != nil {
		return err
	}
	c, err := l.newCopier(ctx, in, reader)
	if err != nil {
		reader.Close()
		return err
	}
	tag, err := l.conn.CopyFrom(ctx, c, c.statement())
	// With the connection lost, the driver may still be reading.
	if l.conn.IsClosed() {
		return err
	}
	reader.Close()
	switch {
	case failedWith(err, types.QueryCanceled) && c.err != nil && !errors.Is(c.err, io.EOF):
		return c.err
	case err != nil:
		return c.locate(ctx, err)
	}
	l.Done.Store(before + in.Size())
	l.result.Read, l.result.Stored = l.result.Read+c.read, l.result.Stored+tag.RowsAffected()
	return nil
}

func (l *Load) newCopier(ctx context.Context, in *input, reader record.Reader) (c *copier, err error) {
	c = &copier{in: in, reader: reader, layout: reader.Layout(), row: &types.Batch{Len: 1}}
	if c.mapping, err = l.mapColumns(ctx, in, c.layout); err != nil {
		return nil, err
	}
	c.conventions, c.converters = cell.NewFile(l.Cells, c.layout.Delimiter, c.survey(ctx)), make([]cell.Converter, len(c.fields))
	if err := c.addConverters(); err != nil {
		return nil, err
	}
	if c.layout.Skipped > 0 {
		l.Note(fmt.Sprintf("%s: skipped %d line(s) above the header", in.name, c.layout.Skipped))
	}
	fields := c.fields
	if l.Reject {
		fields = copyformat.Annotated(fields)
	}
	c.row.Columns = types.NewBatch(types.FieldTypes(fields)...).Columns
	c.encoder, err = copyformat.NewEncoder(fields, copyformat.BinaryOptions(), time.UTC)
	return c, err
}

func (c *copier) addConverters() error {
	if err := c.extend(c.layout.Columns); err != nil {
		return err
	}
	for i, source := range c.sources {
		if source >= 0 && c.converters[i] == nil {
			c.converters[i] = c.conventions.Converter(c.layout.Columns[source], c.fields[i].Type)
		}
	}
	return nil
}

func (c *copier) survey(ctx context.Context) cell.Survey {
	return func(chosen func(types.Type) bool, visit func([]byte) bool) error {
		m := newMapping(c.load, c.fields)
		_, err := c.in.each(ctx, nil, func(layout *record.Layout, r *record.Record) bool {
			m.place(layout.Columns)
			for i, source := range m.sources {
				if source >= 0 && r.Fault == nil && chosen(m.fields[i].Type.Elem()) && r.Cells[source].Kind != record.Literal && !visit(r.Cells[source].Text) {
					return false
				}
			}
			return true
		})
		return err
	}
}

func (c *copier) statement() string {
	names := make([]string, len(c.fields))
	for i, field := range c.fields {
		names[i] = sql.QuoteIdent(field.Name)
	}
	text := "COPY " + c.load.relation() + " (" + strings.Join(names, ", ") + ") FROM STDIN (FORMAT binary"
	if c.load.Reject {
		text += ", ON_ERROR reject, ANNOTATED"
	}
	if text += ")"; c.load.Where != "" {
		text += " WHERE (" + c.load.Where + "\n)"
	}
	return text
}

func (c *copier) Read(p []byte) (int, error) {
	if len(c.unsent) == 0 && c.err == nil {
		for c.data = c.data[:0]; len(c.data) < 4*len(p) && c.err == nil; {
			c.err = c.appendRecord()
		}
		if errors.Is(c.err, io.EOF) {
			c.data = c.encoder.AppendTrailer(c.data)
		}
		c.unsent = c.data
	}
	switch n := copy(p, c.unsent); {
	case n > 0:
		c.unsent = c.unsent[n:]
		return n, nil
	case errors.Is(c.err, io.EOF):
		return 0, io.EOF
	}
	// The server echoes this, so it holds nothing from the file.
	return 0, errors.New("the file cannot be loaded")
}

func (c *copier) appendRecord() error {
	r, err := c.reader.Next()
	if err != nil {
		return err
	}
	if len(c.layout.Columns) > c.known {
		err = c.addConverters()
	}
	if err == nil {
		err = c.checkNameless(r)
	}
	var fault error
	if err == nil {
		fault, err = c.convert(r)
	}
	if err == nil && fault != nil && !c.load.Reject {
		err = fmt.Errorf("%w\n%s", fault, rejectHint)
	}
	if err != nil {
		return fmt.Errorf("%s %d: %w", c.layout.Unit, r.Place, err)
	}
	if c.read++; c.load.Reject {
		c.annotate(r, fault)
	}
	c.data, err = c.encoder.AppendRow(c.data, c.row, 0)
	return err
}

const rejectHint = "To set bad rows aside and load the rest, pass --on-error reject."

// convert fills the row, with NULL for what cannot be read. It returns the row's first fault, or an error that is not the row's.
func (c *copier) convert(r *record.Record) (fault, err error) {
	fault = r.Fault
	for i, source := range c.sources {
		column := c.row.Columns[i]
		if column.Reset(); source < 0 {
			column.AppendNull()
		} else if failure := c.converters[i](column, r.Cells[source]); failure != nil {
			column.AppendNull()
			_, needsFlag := errors.AsType[cell.Unsettled](failure)
			if failure = c.describe(failure, source, r.Cells[source]); needsFlag && r.Fault == nil {
				return nil, failure
			} else if fault == nil {
				fault = failure
			}
		}
	}
	return fault, nil
}

// describe names the column and the value, unless the parser has quoted that.
func (c *copier) describe(failure error, source int, value record.Cell) error {
	column := c.layout.Columns[source]
	if value.Kind == record.Typed {
		value.Text = types.TextFormatter(column.Type)(nil, column.Value, 0, time.UTC)
	}
	if quoted := excerpt(value.Text); !strings.Contains(failure.Error(), quoted) {
		return fmt.Errorf("column %s: value %s: %w", column.Name, quoted, failure)
	}
	return fmt.Errorf("column %s: %w", column.Name, failure)
}

func (c *copier) annotate(r *record.Record, fault error) {
	notes := c.row.Columns[len(c.fields):]
	for _, note := range notes {
		note.Reset()
	}
	origin := append(append(append(notes[copyformat.Origin].Data, c.in.name...), ", "...), c.layout.Unit...)
	notes[copyformat.Origin].AppendData(strconv.AppendInt(append(origin, ' '), r.Place, 10))
	raw := c.reader.Raw()
	if len(raw) > types.MaxRejectedBytes {
		raw = []byte(strings.ToValidUTF8(string(raw[:types.MaxRejectedBytes]), ""))
	}
	if notes[copyformat.Payload].AppendBytes(raw); fault == nil {
		notes[copyformat.Fault].AppendNull()
	} else {
		notes[copyformat.Fault].AppendString(fault.Error())
	}
}

var failedRow = regexp.MustCompile(`(?m)^COPY .*, line (\d+)`)

// locate says where in the file the row is that the server refused. Reading again spares every load a list of places.
func (c *copier) locate(ctx context.Context, err error) error {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || !failedRow.MatchString(failure.Where) {
		return explain(err)
	}
	left, _ := strconv.ParseInt(failedRow.FindStringSubmatch(failure.Where)[1], 10, 64)
	var place int64
	if _, again := c.in.each(ctx, nil, func(_ *record.Layout, r *record.Record) bool {
		place, left = r.Place, left-1
		return left > 0
	}); again != nil {
		return explain(err)
	}
	return fmt.Errorf("%s %d: %w\n%s", c.layout.Unit, place, explain(err), rejectHint+" To leave them out, pass --where.")
}
