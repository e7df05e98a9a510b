package record

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/twmb/avro"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// spelled is an Avro value that is JSON already.
type spelled []byte

var avroTimes = map[string]spellNumber{
	"date":                   appendDate,
	"time-millis":            milliseconds.appendLength,
	"time-micros":            microseconds.appendLength,
	"timestamp-millis":       milliseconds.appendTime,
	"timestamp-micros":       microseconds.appendTime,
	"timestamp-nanos":        nanoseconds.appendTime,
	"local-timestamp-millis": milliseconds.appendTime,
	"local-timestamp-micros": microseconds.appendTime,
	"local-timestamp-nanos":  nanoseconds.appendTime,
}

// avroSpellings take over the types whose meaning is in the schema, and would be lost in a Go value.
var avroSpellings = []avro.SchemaOpt{
	avro.CustomType{AvroType: "int", Decode: spellAvroInteger},
	avro.CustomType{AvroType: "long", Decode: spellAvroInteger},
	avro.CustomType{LogicalType: "decimal", Decode: func(value any, node *avro.SchemaNode) (any, error) {
		unscaled, ok := value.([]byte)
		if !ok {
			return value, nil
		}
		text, err := appendDecimal(nil, unscaled, node.Scale)
		return spelled(text), err
	}},
}

func spellAvroInteger(value any, node *avro.SchemaNode) (any, error) {
	spell := avroTimes[node.LogicalType]
	if name, ok := node.Props["connect.name"].(string); ok && spell == nil {
		spell = connectTimes[name]
	}
	if count, ok := value.(int64); ok && spell != nil {
		return spelled(spell(nil, count)), nil
	} else if count, ok := value.(int32); ok && spell != nil {
		return spelled(spell(nil, int64(count))), nil
	}
	return value, nil
}

func compileAvro(documents []document) (func(dst, value []byte) ([]byte, error), error) {
	var named avro.SchemaCache
	var last *avro.Schema
	free := freeValues{}
	for _, document := range documents {
		var err error
		if last, err = named.Parse(document.text, avroSpellings...); err != nil {
			return nil, err
		}
		if _, err := free.count(last.Root()); err != nil {
			return nil, err
		}
	}
	return func(dst, value []byte) ([]byte, error) {
		var decoded any
		rest, err := last.Decode(value, &decoded, avro.AliasInput())
		if err != nil {
			return nil, err
		} else if len(rest) > 0 {
			return nil, fmt.Errorf("%d bytes are left over", len(rest))
		}
		return appendAvro(dst, decoded)
	}, nil
}

func appendAvro(dst []byte, value any) (_ []byte, err error) {
	switch value := value.(type) {
	case nil:
		dst = append(dst, "null"...)
	case spelled:
		dst = append(dst, value...)
	case bool:
		dst = strconv.AppendBool(dst, value)
	case int32:
		dst = strconv.AppendInt(dst, int64(value), 10)
	case int64:
		dst = strconv.AppendInt(dst, value, 10)
	case float32:
		dst = appendFloat(dst, float64(value), 32)
	case float64:
		dst = appendFloat(dst, value, 64)
	case string:
		dst = jsondoc.AppendQuoted(dst, []byte(value))
	case []byte:
		dst = appendBytes(dst, value)
	case [16]byte:
		dst = fmt.Appendf(dst, `"%x-%x-%x-%x-%x"`, value[:4], value[4:6], value[6:8], value[8:10], value[10:])
	case avro.Duration:
		length, err := new(types.Checker).Interval(int64(value.Months), int64(value.Days), 1000*int64(value.Milliseconds))
		return appendInterval(dst, length), err
	case []any:
		dst = append(dst, '[')
		for i := 0; i < len(value) && err == nil; i++ {
			dst, err = appendAvro(jsondoc.AppendComma(dst), value[i])
		}
		return append(dst, ']'), err
	case map[string]any:
		return appendAvroMembers(dst, value)
	default:
		return nil, fmt.Errorf("values of type %T are not supported", value)
	}
	return dst, checkRewritten(dst)
}

// appendAvroMembers sorts by name, so that a json column has the same text on every server.
func appendAvroMembers(dst []byte, members map[string]any) (_ []byte, err error) {
	dst = append(dst, '{')
	names := slices.AppendSeq(make([]string, 0, 16), maps.Keys(members))
	slices.Sort(names)
	for _, name := range names {
		if dst, err = appendAvro(appendName(dst, name), members[name]); err != nil {
			return nil, err
		}
	}
	return append(dst, '}'), checkRewritten(dst)
}

// appendName starts the next member of the open object at the end of dst.
func appendName(dst []byte, name string) []byte {
	return append(jsondoc.AppendQuoted(jsondoc.AppendComma(dst), []byte(name)), ':', ' ')
}
