package sinks_test

import (
	"fmt"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/kafkatest"
)

func TestFormatsCarryEveryType(t *testing.T) {
	d := start(t, `CREATE STREAM typed ("user id" text KEY, ts timestamptz EVENT TIME, b boolean, i2 smallint, i8 bigint, f4 real, f8 float8,
		n numeric, u uuid, raw bytea, day date, wall timestamp, span interval, doc jsonb, list int[], "7th" text)`,
		`INSERT INTO typed VALUES ('é"', '2026-03-01 11:00:00.5Z', true, -2, 9007199254740993, 1.5, 'NaN', 12.50,
		'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '\x00ff', '1969-12-31', '2026-01-02 03:04:05', '-1 day', '{"a": [1]}', '{1,NULL}', NULL)`)
	cluster, registry := kafkatest.Start(t), kafkatest.StartRegistry(t)
	asJSON, asAvro := newTopic(t, cluster, 1), newTopic(t, cluster, 1)
	d.exec(asJSON.sink("j", "typed", "snapshot = true"), asAvro.sink("a", "typed", "snapshot = true", "format = 'avro'", "schema_registry = '"+registry.URL()+"'"))
	asJSON.awaitRows(`{"user id":"é\"","ts":"2026-03-01T11:00:00.5+00:00","b":true,"i2":-2,"i8":9007199254740993,"f4":1.5,"f8":"NaN","n":12.50,` +
		`"u":"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11","raw":"\\x00ff","day":"1969-12-31","wall":"2026-01-02T03:04:05","span":"-1 days","doc":{"a": [1]},"list":[1,null],"7th":null}`)

	client, err := sr.NewClient(sr.URLs(registry.URL()))
	harness.Check(t, err)
	decode := func(data []byte) (fields map[string]any) {
		id, rest, err := new(sr.ConfluentHeader).DecodeID(data)
		harness.Check(t, err)
		registered, err := client.SchemaByID(harness.Context(t), id)
		harness.Check(t, err)
		schema, err := avro.Parse(registered.Schema)
		harness.Check(t, err)
		rest, err = schema.Decode(rest, &fields)
		harness.Check(t, err)
		same(t, "what follows the record", string(rest), "")
		return fields
	}
	asAvro.readUntil(func() bool { return len(asAvro.records) == 1 })
	value := decode(asAvro.records[0].Value)
	same(t, "the value", fmt.Sprint(value), `map[_7th:<nil> b:true day:1969-12-31 00:00:00 +0000 UTC doc:{"a": [1]} f4:1.5 f8:NaN i2:-2 i8:9007199254740993 list:[1 <nil>] `+
		`n:12.50 raw:[0 255] span:-1 days ts:2026-03-01 11:00:00.5 +0000 UTC u:a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 user_id:é" wall:2026-01-02 03:04:05 +0000 UTC]`)
	same(t, "the key", fmt.Sprint(decode(asAvro.records[0].Key)["user_id"]), `é"`)

	d.exec("ALTER STREAM typed ADD COLUMN extra int DEFAULT 7", `INSERT INTO typed VALUES ('next', now())`, `ERASE FROM typed WHERE "user id" = 'é"'`)
	asAvro.readUntil(func() bool { return len(asAvro.records) == 3 })
	same(t, "the added column", fmt.Sprint(decode(asAvro.records[1].Value)["extra"]), "7")
	same(t, "the rows left", fmt.Sprint(len(asAvro.replica)), "1")
}
