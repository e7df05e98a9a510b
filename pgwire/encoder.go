package pgwire

import (
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/sql/types"
)

// rowEncoder is all that can be worked out ahead about rows of some fields in some formats.
type rowEncoder struct {
	fields     []types.Field
	formats    string
	formatters []types.Formatter
	// description is the whole RowDescription message.
	description []byte
}

func newRowEncoder(fields []types.Field, formats formats) (*rowEncoder, error) {
	if !formats.covers(len(fields)) {
		return nil, types.Errorf(types.ProtocolViolation, "bind message has %d result formats but query has %d columns", formats.count(), len(fields))
	}
	e := &rowEncoder{fields: slices.Clone(fields), formats: string(formats), formatters: make([]types.Formatter, len(fields))}
	described := make([]pgproto3.FieldDescription, len(fields))
	for i, field := range fields {
		t := describedType(field.Type)
		described[i] = pgproto3.FieldDescription{Name: []byte(field.Name), DataTypeOID: t.OID(), DataTypeSize: t.WireSize(), TypeModifier: t.TypMod()}
		switch isBinary, err := formats.binary(i); {
		case err != nil:
			return nil, err
		case isBinary:
			e.formatters[i], described[i].Format = types.BinaryFormatter(t), pgproto3.BinaryFormat
		default:
			e.formatters[i] = types.TextFormatter(t)
		}
	}
	var err error
	e.description, err = (&pgproto3.RowDescription{Fields: described}).Encode(nil)
	return e, err
}

// describedType is the type that a client is told of. An untyped value is text.
func describedType(t types.Type) types.Type {
	if t == types.Unknown {
		return types.Text
	}
	return t
}

// encoderCache keeps a connection's latest encoders, for clients that send a query's text every time.
// It compares the fields themselves, which costs little and holds whoever owns the slice.
type encoderCache struct {
	entries [16]*rowEncoder
	oldest  int
}

// get returns nil for a statement that returns no rows.
func (c *encoderCache) get(fields []types.Field, formats formats) (*rowEncoder, error) {
	if fields == nil {
		return nil, nil
	}
	for _, e := range &c.entries {
		if e != nil && e.formats == string(formats) && slices.Equal(e.fields, fields) {
			return e, nil
		}
	}
	e, err := newRowEncoder(fields, formats)
	if err != nil {
		return nil, err
	}
	c.entries[c.oldest], c.oldest = e, (c.oldest+1)%len(c.entries)
	return e, nil
}
