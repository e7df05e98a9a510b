package types_test

import (
	"testing"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
)

// literalTypes lists every type, some with modifiers, and the arrays of them all.
func literalTypes() []types.Type {
	list := append(types.Scalars(),
		types.Type{Kind: types.KindVarchar, Mod: 3 + 5}, types.Type{Kind: types.KindNumeric, Mod: 5<<16 + 2 + 5},
		types.Type{Kind: types.KindTimestampTZ, Mod: 2 + 1})
	for _, scalar := range list {
		list = append(list, types.ArrayOf(scalar))
	}
	return list
}

// FuzzLiterals requires that a parser either refuses its input as the user's mistake and adds no row,
// or gives a value whose text and binary forms both read back as equal to it.
func FuzzLiterals(f *testing.F) {
	all := literalTypes()
	seeds := []string{"1 day 02:00", "P1Y2M3DT4H", "-infinity", "NaN", `\x00ff`, "1e-7", "March 1, 2026 1:02 PM America/New_York", "0044-03-15 BC"}
	for _, c := range common {
		seeds = append(seeds, c.text)
	}
	for choice, typ := range all {
		for _, seed := range seeds {
			if typ.Array {
				seed = `{"` + seed + `",NULL}`
			}
			if v := types.NewVector(typ); types.TextParser(typ)(v, []byte(seed), time.UTC) == nil {
				f.Add(uint8(choice), false, []byte(seed))
				f.Add(uint8(choice), true, types.BinaryFormatter(typ)(nil, v, 0, time.UTC))
			}
		}
	}
	f.Fuzz(func(t *testing.T, choice uint8, binary bool, input []byte) {
		typ := all[int(choice)%len(all)]
		v, parse := types.NewVector(typ), types.TextParser(typ)
		if binary {
			parse = types.BinaryParser(typ)
		}
		if err := parse(v, input, time.UTC); err != nil {
			if types.AsError(err).Code == types.InternalError || v.Len() != 0 {
				t.Fatalf("%s %q: %v, leaving %d rows", typ, input, err, v.Len())
			}
			return
		}
		text, sent := types.TextFormatter(typ)(nil, v, 0, time.UTC), types.BinaryFormatter(typ)(nil, v, 0, time.UTC)
		if err := types.TextParser(typ)(v, text, time.UTC); err != nil || types.Comparer(typ)(v, 0, v, 1) != 0 {
			t.Fatalf("%s %q prints as %q, which does not read back: %v", typ, input, text, err)
		}
		if err := types.BinaryParser(typ)(v, sent, time.UTC); err != nil || types.Comparer(typ)(v, 0, v, 2) != 0 {
			t.Fatalf("%s %q is sent as %q, which does not read back: %v", typ, input, sent, err)
		}
	})
}
