package sources_test

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/kafkatest"
)

func register(t *testing.T, registry *srfake.Registry, subject string, schema sr.Schema) int {
	t.Helper()
	id, _, err := registry.RegisterSchema(subject, schema)
	harness.Check(t, err)
	return id
}

func framed(id int, value string) string {
	return string(binary.BigEndian.AppendUint32([]byte{0}, uint32(id))) + value
}

func avroValue(t *testing.T, schema *avro.Schema, value map[string]any) string {
	t.Helper()
	encoded, err := schema.Encode(value)
	harness.Check(t, err)
	return string(encoded)
}

func registryOptions(format string, registry *srfake.Registry) string {
	return fmt.Sprintf("format = '%s', schema_registry = '%s'", format, registry.URL())
}

const (
	avroPlace = `{"type": "record", "name": "Place", "fields": [{"name": "zip", "type": "int"}, {"name": "city", "type": "string"}]}`
	avroFirst = `{"type": "record", "name": "Event", "fields": [{"name": "k", "type": "string"}, {"name": "ts", "type": "long"}, {"name": "n", "type": "long"}]}`
	avroLater = `{"type": "record", "name": "Event", "fields": [
		{"name": "ts", "type": {"type": "long", "logicalType": "timestamp-micros"}}, {"name": "k", "type": "string"},
		{"name": "n", "type": ["null", "long"]}, {"name": "x", "type": "double"}, {"name": "place", "type": ["null", "Place"]},
		{"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 3}},
		{"name": "day", "type": {"type": "int", "logicalType": "date"}}, {"name": "raw", "type": "bytes"},
		{"name": "id", "type": {"type": "fixed", "name": "Id", "size": 16, "logicalType": "uuid"}},
		{"name": "seen", "type": ["null", {"type": "long", "connect.name": "io.debezium.time.MicroTimestamp"}]},
		{"name": "tags", "type": {"type": "array", "items": {"type": "enum", "name": "Tag", "symbols": ["NEW", "OLD"]}}}]}`
)

func TestAvro(t *testing.T) {
	t.Parallel()
	registry := kafkatest.StartRegistry(t)
	f := newFixture(t, kafkatest.Start(t), 1, `CREATE STREAM events (k text KEY, ts timestamptz EVENT TIME, n bigint, x float8,
		"place.city" text, place json, price numeric, day date, raw bytea, id uuid, seen timestamp, tags text[])`)
	first := register(t, registry, "first", sr.Schema{Schema: avroFirst})
	register(t, registry, "place", sr.Schema{Schema: avroPlace})
	later := register(t, registry, "later", sr.Schema{Schema: avroLater, References: []sr.SchemaReference{{Name: "Place", Subject: "place", Version: 1}}})
	nulls := register(t, registry, "nulls", sr.Schema{Schema: `{"type": "record", "name": "E", "fields": [{"name": "a", "type": {"type": "array", "items": "null"}}]}`})
	var named avro.SchemaCache
	_, err := named.Parse(avroPlace)
	harness.Check(t, err)
	schema, err := named.Parse(avroLater)
	harness.Check(t, err)
	// This one is spelled out from the specification: a length and a letter, and two zigzag integers.
	byHand := "\x02a" + string(binary.AppendVarint(nil, firstEvent.UnixMilli())) + "\x05"
	f.send(0, framed(first, byHand), framed(later, avroValue(t, schema, map[string]any{
		"k": "b\"\n", "ts": firstEvent.Add(time.Microsecond), "n": int64(math.MinInt64), "x": math.Inf(-1), "place": map[string]any{"zip": 1, "city": "Oslo"},
		"price": big.NewRat(-25, 2), "day": time.Date(1950, 1, 2, 0, 0, 0, 0, time.UTC), "raw": []byte{0, 255}, "id": [16]byte{15: 1}, "seen": 1, "tags": []string{"OLD"},
	})), framed(first, byHand[:4]), framed(first, byHand+"!"), framed(999, byHand), byHand, framed(nulls, string(binary.AppendVarint(nil, 1<<40))+"\x00"))
	f.createSource(registryOptions("avro", registry))
	f.awaitRecords(7)
	f.expect("SELECT * FROM events ORDER BY ts", "a|2026-03-01 00:00:00+00|-3|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL",
		"b\"\n"+`|2026-03-01 00:00:00.000001+00|-9223372036854775808|-Infinity|Oslo|{"city": "Oslo", "zip": 1}|-12.500|1950-01-02|\x00ff|`+
			`00000000-0000-0000-0000-000000000001|1970-01-01 00:00:00.000001|{OLD}`)
	misfit := "the record does not fit avro schema "
	f.expect("SELECT split_part(reason, ':', 1)"+inOrder, fmt.Sprint(misfit, first), fmt.Sprint(misfit, first), "schema 999",
		"the record does not start with a zero byte and the ID of a schema", fmt.Sprint("schema ", nulls))
}

func TestDebeziumInAvro(t *testing.T) {
	t.Parallel()
	registry := kafkatest.StartRegistry(t)
	f := newFixture(t, kafkatest.Start(t), 1, eventsStream)
	text := `{"type": "record", "name": "Envelope", "fields": [{"name": "before", "type": ["null", ` + avroFirst + `]},
		{"name": "after", "type": ["null", "Event"]}, {"name": "op", "type": "string"}]}`
	id, schema := register(t, registry, "changes", sr.Schema{Schema: text}), avro.MustParse(text)
	row := func(n int) map[string]any { return map[string]any{"k": "a", "ts": firstEvent.UnixMilli(), "n": n} }
	for _, change := range []map[string]any{{"op": "c", "after": row(1)}, {"op": "d", "before": row(1)}, {"op": "u", "before": row(2), "after": row(3)}} {
		f.send(0, framed(id, avroValue(t, schema, change)))
	}
	f.createSource(registryOptions("avro", registry), "envelope = 'debezium'")
	f.awaitNumbers("1 3")
	f.expect("SELECT count(*) FROM lookback.rejected", "0")
}

func protoBytes(field protowire.Number, value string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, field, protowire.BytesType), value))
}

func protoNumber(field protowire.Number, value uint64) string {
	return string(protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), value))
}

func TestProtobuf(t *testing.T) {
	t.Parallel()
	registry := kafkatest.StartRegistry(t)
	f := newFixture(t, kafkatest.Start(t), 1, `CREATE STREAM events (k text KEY, ts timestamptz EVENT TIME, n numeric, maybe int DEFAULT 7,
		"place.city" text, kind text, sizes int[], labels jsonb, wrapped int, price numeric)`)
	register(t, registry, "place", sr.Schema{Type: sr.TypeProtobuf, Schema: `syntax = "proto3"; message Place { string city = 1; }`})
	id := register(t, registry, "event", sr.Schema{
		Type: sr.TypeProtobuf, References: []sr.SchemaReference{{Name: "place.proto", Subject: "place", Version: 1}},
		Schema: `syntax = "proto3"; import "place.proto"; import "google/protobuf/timestamp.proto"; import "google/protobuf/wrappers.proto";
			import "confluent/meta.proto"; import "confluent/type/decimal.proto";
			message Event {
				enum Kind { PLAIN = 0; FANCY = 1; }
				string k = 1; google.protobuf.Timestamp ts = 2; uint64 n = 3; optional int32 maybe = 4; Place place = 5; Kind kind = 6;
				repeated int32 sizes = 7; map<string, bool> labels = 8; google.protobuf.Int32Value wrapped = 9;
				confluent.type.Decimal price = 10 [(confluent.field_meta) = { params: [{ key: "scale", value: "2" }] }];
			}
			message Outer { message Inner { string k = 1; int64 ts = 2; } }`,
	})
	// The import is a real file beside this test, which the server must not read.
	local := register(t, registry, "local", sr.Schema{Type: sr.TypeProtobuf, Schema: `syntax = "proto3"; import "testdata/local.proto"; message E { Local k = 1; }`})
	stamp := protoBytes(2, protoNumber(1, uint64(firstEvent.Unix()))+protoNumber(2, 5000))
	f.send(0, framed(id, "\x00"+protoBytes(1, "a")+stamp),
		framed(id, "\x00"+protoBytes(1, "b")+stamp+protoNumber(3, math.MaxUint64)+protoNumber(4, 0)+protoBytes(5, protoBytes(1, "Oslo"))+protoNumber(6, 1)+
			protoBytes(7, "\x01\x02")+protoBytes(8, protoBytes(1, "x")+protoNumber(2, 1))+protoBytes(9, "")+protoBytes(10, protoBytes(1, "\x30\x39")+protoNumber(3, 2))+protoNumber(99, 1)),
		framed(id, "\x04\x02\x00"+protoBytes(1, "c")+protoNumber(2, uint64(firstEvent.UnixMilli()))),
		framed(id, "\x02\x08"), framed(id, "\x00\x0a\x09a"), framed(local, "\x00"))
	f.createSource(registryOptions("protobuf", registry))
	f.awaitRecords(6)
	f.expect("SELECT * FROM events ORDER BY k", "a|2026-03-01 00:00:00.000005+00|0|7|NULL|PLAIN|{}|{}|NULL|NULL",
		`b|2026-03-01 00:00:00.000005+00|18446744073709551615|0|Oslo|FANCY|{1,2}|{"x": true}|0|123.45`, "c|2026-03-01 00:00:00+00|NULL|7|NULL|NULL|NULL|NULL|NULL|NULL")
	misfit := fmt.Sprint("the record does not fit protobuf schema ", id)
	f.expect("SELECT split_part(reason, ':', 1)"+inOrder, misfit, misfit, fmt.Sprint("schema ", local))
}

func TestRegistryOutageRejectsNothing(t *testing.T) {
	t.Parallel()
	registry := kafkatest.StartRegistry(t, srfake.WithAuth("Basic "+base64.StdEncoding.EncodeToString([]byte("me:right"))))
	var down atomic.Bool
	registry.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		if !down.Load() {
			return false
		}
		http.Error(w, "no such page", http.StatusNotFound)
		return true
	})
	f := newFixture(t, kafkatest.Start(t), 1, eventsStream+"; CREATE SECRET login AS 'wrong'")
	id := register(t, registry, "first", sr.Schema{Schema: avroFirst})
	f.send(0, "bad", framed(id, avroValue(t, avro.MustParse(avroFirst), map[string]any{"k": "a", "ts": firstEvent.UnixMilli(), "n": 1})))
	f.createSource(registryOptions("avro", registry), "schema_registry_username = 'me', schema_registry_password = SECRET login")
	f.awaitError("retrying", "HTTP status 40")
	down.Store(true)
	f.exec("CREATE OR REPLACE SECRET login AS 'right'")
	f.awaitError("retrying", "HTTP status 404")
	down.Store(false)
	f.awaitNumbers("1")
	f.expect("SELECT payload"+inOrder, "bad")
	f.await(stateAndLag, "running|0")
}
