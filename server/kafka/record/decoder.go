// Package record turns Kafka records into a stream's rows.
//
// A record is read in two steps. Its format first finds each column's field, as bytes where they
// lie. The fields are then parsed straight into the column vectors. Avro and Protobuf are
// rewritten as JSON first, so that paths, envelopes and types mean the same in every format.
package record

import (
	"bytes"
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lookbackdb/lookback/pgwire/copyformat"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// ErrNoRow is the result of a sound record that holds no event, such as a tombstone.
var ErrNoRow = errors.New("the record holds no row")

// Defaults appends a column's default value.
type Defaults func(dst *types.Vector, column int) error

// Decoder reads records for one goroutine.
type Decoder struct {
	layout   *Layout
	defaults Defaults
	// fields has an entry for each column, and then those of an envelope.
	fields []field
	// root is the JSON object that holds the fields.
	root *object
	csv  *copyformat.Splitter
	// schema is the last one used.
	schema   *schema
	schemaID int
	connect  connectSchema

	// rewritten, unwrapped and text are scratch space for a record, its payload and one value.
	rewritten, unwrapped, text []byte
	elements                   types.Vector
}

// field is where a record has a column's value.
type field struct {
	form  form
	bytes []byte
}

type form uint8

const (
	absent form = iota
	null
	// plain is a JSON string with no escapes, and escaped any other. Both still have their quotes.
	plain
	escaped
	// bare is any other JSON value.
	bare
	// cell is text that needs no unquoting.
	cell
)

// NewDecoder returns a decoder that calls defaults for a column that has one and no field.
func (l *Layout) NewDecoder(defaults Defaults) *Decoder {
	d := &Decoder{layout: l, defaults: defaults, fields: make([]field, len(l.columns)+envelopeFields)}
	if l.format == csvFormat {
		d.csv = copyformat.NewSplitter(l.dialect, len(l.cells))
	} else {
		d.root = l.newRoot()
	}
	return d
}

// Decode adds a record's row to a batch of the stream's columns. If it fails the batch is as it was,
// and the error is ErrNoRow, a *types.Error that says what is wrong with the record, or a failure to reach the registry.
func (d *Decoder) Decode(ctx context.Context, record *kgo.Record, rows *types.Batch) error {
	clear(d.fields)
	if record.Value == nil {
		return ErrNoRow
	}
	if err := d.findFields(ctx, record.Value); err != nil {
		return err
	}
	for i := range d.layout.columns {
		var err error
		switch c, f, dst := &d.layout.columns[i], d.fields[i], rows.Columns[i]; {
		case c.fromRecord != nil:
			err = c.fromRecord(d, dst, c, record)
		case f.form > null:
			err = c.convert(d, dst, &c.target, f)
		case f.form == absent && c.hasDefault:
			err = d.defaults(dst, i)
		default:
			dst.AppendNull()
		}
		if err != nil {
			for _, filled := range rows.Columns[:i] {
				filled.Truncate(rows.Len)
			}
			failure := types.AsError(err)
			failure.Message = "column " + d.layout.columns[i].name + ": " + failure.Message
			return failure
		}
	}
	rows.Len++
	return nil
}

func (d *Decoder) findFields(ctx context.Context, value []byte) (err error) {
	switch format := d.layout.format; {
	case format == csvFormat:
		return d.splitCSV(value)
	case format != jsonFormat:
		value, err = d.rewrite(ctx, value)
	case d.layout.registry != nil && len(value) > headerBytes && value[0] == 0:
		// The JSON says all that its schema could.
		value = value[headerBytes:]
	}
	if err == nil {
		err = d.scan(value)
	}
	if err == nil && d.layout.debezium {
		err = d.openEnvelope()
	}
	return err
}

func (d *Decoder) splitCSV(line []byte) error {
	if err := d.csv.Split(bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))); err != nil {
		return err
	}
	for i, column := range d.layout.cells {
		if column < 0 {
			continue
		}
		if value, isNull := d.csv.Value(i); isNull {
			d.fields[column].form = null
		} else {
			d.fields[column] = field{cell, value}
		}
	}
	return nil
}

// Key returns the text of the key of the record that Decode has just refused, or nil if it did not get so far.
func (d *Decoder) Key(record *kgo.Record) []byte {
	c, f := &d.layout.columns[d.layout.key], d.fields[d.layout.key]
	key, err := types.NewVector(c.t), ErrNoRow
	if c.fromRecord != nil {
		err = c.fromRecord(d, key, c, record)
	} else if f.form > null {
		err = c.convert(d, key, &c.target, f)
	}
	if err != nil {
		return nil
	}
	return connector.Text(key, 0)
}

// textOf returns a field without its quotes, valid until the next call.
func (d *Decoder) textOf(f field) ([]byte, error) {
	switch f.form {
	case plain:
		return f.bytes[1 : len(f.bytes)-1], nil
	case escaped:
		d.text = jsondoc.AppendUnquoted(d.text[:0], f.bytes)
		return d.text, types.CheckJSON(f.bytes, true)
	}
	return f.bytes, nil
}

func errBadRecord(format string, args ...any) *types.Error {
	return types.Errorf(types.InvalidTextRepresentation, format, args...)
}
