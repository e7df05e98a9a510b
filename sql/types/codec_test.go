package types_test

import (
	"strings"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
)

// common holds the values that loads and lookups are made of.
var common = []struct {
	t    types.Type
	text string
}{
	{types.Bool, "t"},
	{types.Int8, "1234567"},
	{types.Float8, "1234.56"},
	{types.Numeric, "1234.56"},
	{types.Text, "user_1234567"},
	{types.UUID, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
	{types.Date, "2026-03-01"},
	{types.TimestampTZ, "2026-03-01 12:00:00.123456+00"},
	{types.JSONB, `{"id": 7, "tags": ["a", "b"]}`},
}

func TestCommonValuesDoNotAllocate(t *testing.T) {
	for _, c := range common {
		v, text, buffer := types.NewVector(c.t), []byte(c.text), make([]byte, 0, 256)
		parse, format := types.TextParser(c.t), types.TextFormatter(c.t)
		receive, send := types.BinaryParser(c.t), types.BinaryFormatter(c.t)
		allocations := testing.AllocsPerRun(10, func() {
			v.Reset()
			if parse(v, text, time.UTC) != nil || receive(v, send(buffer, v, 0, time.UTC), time.UTC) != nil ||
				string(format(buffer, v, 1, time.UTC)) != c.text {
				t.Fatalf("%s %s does not read back", c.t, c.text)
			}
			types.AppendKey(buffer, v, 0)
		})
		if allocations != 0 {
			t.Errorf("%s allocates %v times", c.t, allocations)
		}
	}
}

func TestHugeInputIsRefused(t *testing.T) {
	for _, c := range []struct {
		t    types.Type
		text string
		want types.Code
	}{
		{types.Text, strings.Repeat("a", types.MaxValueBytes+1), types.ProgramLimitExceeded},
		{types.JSON, strings.Repeat("[", 1<<20), types.StatementTooComplex},
		{types.JSONB, "[" + strings.Repeat("1e-16000,", 1<<16) + "0]", types.ProgramLimitExceeded},
		{types.Numeric, strings.Repeat("9", 1<<20), types.NumericValueOutOfRange},
		{types.TimestampTZ, strings.Repeat("1 ", 1<<20), types.InvalidDatetimeFormat},
		{types.TimestampTZ, "294247-01-01", types.DatetimeFieldOverflow},
	} {
		err := types.TextParser(c.t)(types.NewVector(c.t), []byte(c.text), time.UTC)
		if err == nil || types.AsError(err).Code != c.want || len(err.Error()) > 2000 {
			t.Errorf("%s %.20s: got %.100v, want a short error %s", c.t, c.text, err, c.want)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for _, c := range common {
		b.Run(c.t.InternalName(), func(b *testing.B) {
			v, text, parse := types.NewVector(c.t), []byte(c.text), types.TextParser(c.t)
			for b.Loop() {
				if v.Len() == types.BatchRows {
					v.Reset()
				}
				if err := parse(v, text, time.UTC); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkFormat(b *testing.B) {
	for _, c := range common {
		b.Run(c.t.InternalName(), func(b *testing.B) {
			v, format, buffer := types.NewVector(c.t), types.TextFormatter(c.t), make([]byte, 0, 64)
			if err := types.TextParser(c.t)(v, []byte(c.text), time.UTC); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				format(buffer, v, 0, time.UTC)
			}
		})
	}
}
