package codec_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/codec"
)

func TestSortedKeysComeBackWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var encoder codec.Encoder
	for range 300 {
		// Few letters make keys that share all lengths of prefix, and that start other keys.
		want, prefix := make([]string, 1+random.IntN(1<<random.IntN(11))), strings.Repeat("p", random.IntN(40))
		for i := range want {
			want[i] = prefix[:random.IntN(2)*len(prefix)]
			for range random.IntN(30) {
				want[i] += string("\x00ab"[random.IntN(3)])
			}
		}
		slices.Sort(want)
		keys := types.NewVector(types.Bytea)
		for _, key := range want {
			keys.AppendString(key)
		}
		reader := codec.NewReader(encoder.AppendKeys(nil, keys))
		got := reader.Keys(len(want))
		if err := reader.Err(); err != nil {
			t.Fatal(err)
		}
		for i, key := range want {
			if string(got.Bytes(i)) != key {
				t.Fatalf("key %d of %d is %q, not %q", i, len(want), got.Bytes(i), key)
			}
		}
	}
}
