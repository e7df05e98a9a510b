package keyset_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/exec/keyset"
	"github.com/lookbackdb/lookback/sql/types"
)

// randomKeys has texts on both sides of the short length that differ only at the end, NULLs, and stretches of one key.
func randomKeys(random *rand.Rand) (keys *types.Batch, spelled []string) {
	keys = types.NewBatch(types.Bytea, types.Int8)
	longest, nulls := 1+random.IntN(2)*40, random.IntN(2) == 0
	for range 1 + random.IntN(200) {
		one, repeats := types.NewBatch(types.Bytea, types.Int8), 1+random.IntN(longest)
		text, number := strings.Repeat("\x00", random.IntN(19))+[]string{"", "a", "b"}[random.IntN(3)], random.Int64N(3)
		if nulls && random.IntN(8) == 0 {
			text = "NULL"
			one.Columns[0].AppendNull()
		} else {
			one.Columns[0].AppendString(text)
		}
		one.Columns[1].AppendInt(number)
		for i, column := range keys.Columns {
			column.AppendRepeat(one.Columns[i], 0, repeats)
		}
		for range repeats {
			spelled = append(spelled, fmt.Sprint(text, "/", number))
		}
	}
	return keys, spelled
}

func TestKeysAreNumberedAsAMapWould(t *testing.T) {
	random, set := rand.New(rand.NewPCG(1, 2)), keyset.New([]types.Type{types.Bytea, types.Int8})
	for round := range 100 {
		set.Reset()
		known := map[string]int32{}
		for range 6 {
			keys, spelled := randomKeys(random)
			inserts, number := random.IntN(2) == 0, set.Find
			if inserts {
				number = set.Insert
			}
			for row, got := range number(keys.Columns, len(spelled)) {
				want, found := known[spelled[row]]
				if !found && inserts {
					want = int32(len(known))
					known[spelled[row]] = want
				} else if !found {
					want = keyset.Absent
				}
				if got != want {
					t.Fatalf("round %d: %q is key %d, want %d", round, spelled[row], got, want)
				}
			}
		}
	}
}
