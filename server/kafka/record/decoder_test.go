package record_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/server/kafka/record"
	"github.com/lookbackdb/lookback/sql/types"
)

func newDecoder(tb testing.TB, format string, columns ...catalog.Column) (*record.Decoder, *types.Batch) {
	stream, rows := &catalog.Relation{Shape: catalog.Shape{Columns: columns, Time: 1}}, new(types.Batch)
	stream.PlaceValues()
	for _, column := range columns {
		rows.Columns = append(rows.Columns, types.NewVector(column.Type))
	}
	options := connector.NewOptions([]catalog.ConnectorOption{{Name: "format", Value: format}}, nil)
	layout := record.NewLayout(options, stream, connector.NamesOf(stream), nil)
	if err := options.Err(); err != nil {
		tb.Fatal(err)
	}
	return layout.NewDecoder(nil), rows
}

// TestDamagedJSON holds the scanner to encoding/json, on what is valid and on where each value is.
func TestDamagedJSON(t *testing.T) {
	const (
		whole  = `{"a": "a longer \"text\" é\u00e9", "x":[1,{"a":2}],"b":-12.5e+3 ,"c":{"y":true,"d":105.25},"z":null,"a\n":10}`
		damage = "{}[]\",:\\ \n\x00\x1f\xc3019.-+eunull"
	)
	decoder, rows := newDecoder(t, "json", catalog.Column{Name: "a", Type: types.JSON}, catalog.Column{Name: "b", Type: types.JSON}, catalog.Column{Name: "c.d", Type: types.JSON})
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 100_000 {
		text := []byte(whole)
		for range 1 + random.IntN(2) {
			at := random.IntN(len(text))
			text = []byte(string(text[:at]) + damage[random.IntN(len(damage)):][:random.IntN(2)] + string(text[at+random.IntN(2):]))
		}
		var outer, inner map[string]json.RawMessage
		valid := json.Unmarshal(text, &outer) == nil && utf8.Valid(text)
		rows.Reset()
		if err := decoder.Decode(t.Context(), &kgo.Record{Value: text}, rows); valid != (err == nil) {
			t.Fatalf("%q: valid is %t, and the error is %v", text, valid, err)
		} else if !valid {
			continue
		}
		accepted++
		_ = json.Unmarshal(outer["c"], &inner)
		for i, want := range []json.RawMessage{outer["a"], outer["b"], inner["d"]} {
			if got := rows.Columns[i].Bytes(0); string(got) != string(want) {
				t.Fatalf("%q: column %d is %q, want %q", text, i, got, want)
			}
		}
	}
	if accepted < 10_000 {
		t.Errorf("only %d were valid", accepted)
	}
}

var usualRecords = map[string]string{
	"json": `{"user_id":"u12345","ts":1772366400123,"amount":41.27,"merchant":"caf\u00e9","extra":{"a":[1,2]},"at":"2026-03-01T12:00:00Z"}`,
	"csv":  `u12345,1772366400123,41.27,"a ""shop""",2026-03-01T12:00:00Z`,
}

var usualColumns = []catalog.Column{
	{Name: "user_id", Type: types.Text}, {Name: "ts", Type: types.TimestampTZ}, {Name: "amount", Type: types.Float8},
	{Name: "merchant", Type: types.Text}, {Name: "at", Type: types.TimestampTZ}, {Name: "_kafka_offset", Type: types.Int8},
}

func TestDecodingDoesNotAllocate(t *testing.T) {
	for format, value := range usualRecords {
		decoder, rows := newDecoder(t, format, usualColumns...)
		r := &kgo.Record{Value: []byte(value)}
		if allocations := testing.AllocsPerRun(100, func() {
			rows.Reset()
			if err := decoder.Decode(t.Context(), r, rows); err != nil {
				t.Fatal(err)
			}
		}); allocations != 0 {
			t.Errorf("%s: %v allocations a record", format, allocations)
		}
	}
}
