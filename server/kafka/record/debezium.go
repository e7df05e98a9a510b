package record

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// The members of an envelope that are read for its own sake. Kafka Connect may wrap it in a schema and a payload.
const (
	opField = iota
	afterField
	schemaField
	payloadField
	envelopeFields
)

var envelopeNames = [envelopeFields]string{"op", "after", "schema", "payload"}

// placeInEnvelope looks for a field in the row after the change, unless its name says otherwise.
func placeInEnvelope(name string) (base []string, rest string) {
	if rest, outside := strings.CutPrefix(name, "_debezium."); outside {
		return nil, rest
	}
	return []string{envelopeNames[afterField]}, name
}

// openEnvelope takes an insert, an update or a row of a snapshot as an event.
func (d *Decoder) openEnvelope() error {
	envelope := d.fields[len(d.layout.columns):]
	if payload := envelope[payloadField]; envelope[opField].form == absent && payload.form != absent {
		if payload.form == null {
			return ErrNoRow
		}
		if err := d.unwrap(envelope[schemaField].bytes, payload.bytes); err != nil {
			return err
		}
	}
	switch string(envelope[opField].bytes) {
	case `"c"`, `"u"`, `"r"`:
		if peek(envelope[afterField].bytes, 0) == '{' {
			return nil
		}
	case `"d"`, `"t"`, `"m"`:
		return ErrNoRow
	}
	return errBadRecord("the record is not a Debezium change, which has an op and a row in after")
}

// connectSchema is the last schema that came with a payload. A topic's seldom changes.
type connectSchema struct {
	text []byte
	root *connectType
}

// connectType is a type as Kafka Connect describes it in JSON.
type connectType struct {
	Type, Name, Field string
	Fields            []*connectType
	Items             *connectType
	Parameters        struct{ Scale string }
}

func (d *Decoder) unwrap(schema, payload []byte) (err error) {
	if !bytes.Equal(schema, d.connect.text) {
		read := connectSchema{text: bytes.Clone(schema)}
		if schema != nil {
			if err := json.Unmarshal(schema, &read.root); err != nil {
				return errBadRecord("the record's schema is not one of Kafka Connect's")
			}
		}
		d.connect = read
	}
	if d.unwrapped, err = d.connect.root.append(d.unwrapped[:0], payload); err != nil {
		return err
	}
	clear(d.fields)
	return d.scan(d.unwrapped)
}

// append adds a JSON value, with the times, decimals and bytes in it spelled as columns read them. A nil type changes nothing.
func (t *connectType) append(dst, value []byte) ([]byte, error) {
	switch kind := jsondoc.KindOf(value); {
	case t == nil:
	case t.Name == "io.debezium.data.VariableScaleDecimal" && kind == jsondoc.Object:
		return appendConnectBytes(dst, jsondoc.Field(value, []byte("value")), string(jsondoc.Field(value, []byte("scale"))))
	case !kind.IsScalar():
		return t.appendMembers(dst, value)
	case t.Type == "bytes" && kind == jsondoc.String:
		return appendConnectBytes(dst, value, t.Parameters.Scale)
	case kind == jsondoc.Number && connectTimes[t.Name] != nil:
		if count, err := strconv.ParseInt(string(value), 10, 64); err == nil {
			return connectTimes[t.Name](dst, count), nil
		}
	}
	return append(dst, value...), nil
}

func (t *connectType) appendMembers(dst, container []byte) (_ []byte, err error) {
	dst = append(dst, container[0])
	for members := jsondoc.Walk(container); members.Next() && err == nil; {
		inner := t.Items
		for _, field := range t.Fields {
			if field != nil && members.Key != nil && string(jsondoc.Text(members.Key)) == field.Field {
				inner = field
				break
			}
		}
		dst, err = inner.append(jsondoc.AppendMember(dst, members.Key, nil), members.Value)
	}
	return append(dst, container[len(container)-1]), err
}

// appendConnectBytes reads a string in base 64, which is a decimal if it has a scale.
func appendConnectBytes(dst, quoted []byte, scale string) ([]byte, error) {
	if peek(quoted, 0) != '"' {
		return nil, errBadRecord("a decimal has no value")
	}
	raw, err := base64.StdEncoding.AppendDecode(nil, jsondoc.Text(quoted))
	if err != nil {
		return nil, errBadRecord("a value of type bytes is not in base 64")
	} else if scale == "" {
		return appendBytes(dst, raw), nil
	}
	digits, err := strconv.Atoi(scale)
	if err != nil {
		return nil, types.Errorf(types.InvalidTextRepresentation, "a decimal has the scale %.20q", scale)
	}
	return appendDecimal(dst, raw, digits)
}
