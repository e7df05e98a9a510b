package kafka

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/lookbackdb/lookback/exec/feed"
	"github.com/lookbackdb/lookback/sql/types"
)

func newAvroEncoder(name string, layout *feed.Layout) (e *changeEncoder, err error) {
	e = new(changeEncoder)
	if e.value, err = avroRecord("value", name, layout, shownFields(layout)); err == nil {
		e.key, err = avroRecord("key", name, layout, layout.Key)
	}
	return e, err
}

// avroRecord makes every field optional, so that a registry takes an added or dropped column for a compatible change.
func avroRecord(part, relation string, layout *feed.Layout, columns []int) (e rowEncoder, err error) {
	var names, fields []string
	for _, column := range columns {
		field := layout.Fields[column]
		name := avroName(field.Name)
		if slices.Contains(names, name) {
			return e, types.Errorf(types.DuplicateColumn, "two columns of %q would both be named %s in Avro", relation, name)
		}
		schema, format := optionalAvro(field.Type)
		names, fields = append(names, name), append(fields, fmt.Sprintf(`{"name":%q,"type":%s,"default":null}`, name, schema))
		e.fields = append(e.fields, fieldEncoder{column: column, format: format})
	}
	e.schema = fmt.Sprintf(`{"type":"record","name":"%s_%s","namespace":"lookback","fields":[%s]}`, avroName(relation), part, strings.Join(fields, ","))
	return e, nil
}

var notInAvroName = regexp.MustCompile(`^[0-9]|[^A-Za-z0-9_]`)

func avroName(name string) string {
	return notInAvroName.ReplaceAllStringFunc(name, func(bad string) string {
		if '0' <= bad[0] && bad[0] <= '9' {
			return "_" + bad
		}
		return "_"
	})
}

// optionalAvro returns the union of null and a type. Avro's integers are Go's varints.
func optionalAvro(t types.Type) (schema string, format types.Formatter) {
	schema, value := avroOf(t)
	return `["null",` + schema + `]`, func(dst []byte, v *types.Vector, row int, zone *time.Location) []byte {
		if v.IsNull(row) {
			return binary.AppendVarint(dst, 0)
		}
		return value(binary.AppendVarint(dst, 1), v, row, zone)
	}
}

func avroOf(t types.Type) (schema string, format types.Formatter) {
	if t.Array {
		return avroArray(t.Elem())
	}
	switch t.Kind {
	case types.KindBool:
		return `"boolean"`, func(dst []byte, v *types.Vector, row int, _ *time.Location) []byte {
			return append(dst, byte(v.Ints[row]))
		}
	case types.KindInt2, types.KindInt4:
		return `"int"`, appendAvroInt
	case types.KindDate:
		return `{"type":"int","logicalType":"date"}`, appendAvroInt
	case types.KindInt8:
		return `"long"`, appendAvroLong
	case types.KindTimestampTZ:
		return `{"type":"long","logicalType":"timestamp-micros"}`, appendAvroLong
	case types.KindTimestamp:
		return `{"type":"long","logicalType":"local-timestamp-micros"}`, appendAvroLong
	case types.KindFloat4:
		return `"float"`, func(dst []byte, v *types.Vector, row int, _ *time.Location) []byte {
			return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(v.Floats[row])))
		}
	case types.KindFloat8:
		return `"double"`, func(dst []byte, v *types.Vector, row int, _ *time.Location) []byte {
			return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Floats[row]))
		}
	case types.KindBytea:
		return `"bytes"`, withLength(types.BinaryFormatter(t))
	case types.KindUUID:
		return `{"type":"string","logicalType":"uuid"}`, withLength(types.TextFormatter(t))
	}
	// Avro's decimal has a fixed scale and no NaN, and its duration has no sign.
	return `"string"`, withLength(types.TextFormatter(t))
}

func appendAvroLong(dst []byte, v *types.Vector, row int, _ *time.Location) []byte {
	return binary.AppendVarint(dst, v.Ints[row])
}

// appendAvroInt gives infinite dates the extreme values.
func appendAvroInt(dst []byte, v *types.Vector, row int, _ *time.Location) []byte {
	return binary.AppendVarint(dst, max(math.MinInt32, min(v.Ints[row], math.MaxInt32)))
}

func withLength(format types.Formatter) types.Formatter {
	var value []byte
	return func(dst []byte, v *types.Vector, row int, zone *time.Location) []byte {
		value = format(value[:0], v, row, zone)
		return append(binary.AppendVarint(dst, int64(len(value))), value...)
	}
}

func avroArray(element types.Type) (schema string, format types.Formatter) {
	schema, item := optionalAvro(element)
	elements := types.NewVector(element)
	return `{"type":"array","items":` + schema + `}`, func(dst []byte, v *types.Vector, row int, zone *time.Location) []byte {
		elements.Reset()
		if types.AppendElements(elements, v.Bytes(row)); elements.Len() > 0 {
			dst = binary.AppendVarint(dst, int64(elements.Len()))
		}
		for i := range elements.Len() {
			dst = item(dst, elements, i, zone)
		}
		return binary.AppendVarint(dst, 0)
	}
}

// register gives the schemas to a registry, if there is one, under the topic's subjects. Each record then starts with an ID.
func (e *changeEncoder) register(ctx context.Context, registry *sr.Client, topic string) error {
	if registry == nil {
		return nil
	}
	for subject, part := range map[string]*rowEncoder{topic + "-key": &e.key, topic + "-value": &e.value} {
		const anyID, anyVersion = -1, -1
		id, err := registry.RegisterSchema(ctx, subject, sr.Schema{Schema: part.schema, Type: sr.TypeAvro}, anyID, anyVersion)
		if err == nil {
			part.opening, err = new(sr.ConfluentHeader).AppendEncode(nil, id, nil)
		}
		if err != nil {
			return fmt.Errorf("register the schema of subject %q: %w", subject, err)
		}
	}
	return nil
}
