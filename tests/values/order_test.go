package values

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
)

// ranked returns valid values and a NULL in PostgreSQL's order, with their dense ranks.
func (o *oracle) ranked(t *testing.T, typ types.Type, inputs []string) (v *types.Vector, ranks []int) {
	o.theirs(t, typ, inputs, textFormat)
	result := o.conn.ExecParams(t.Context(), "SELECT x, dense_rank() OVER (ORDER BY x) FROM (SELECT x FROM t UNION ALL SELECT NULL) s",
		nil, nil, nil, []int16{binaryFormat, textFormat}).Read()
	check(t, result.Err)
	v = types.NewVector(typ)
	for _, row := range result.Rows {
		if row[0] == nil {
			v.AppendNull()
		} else {
			check(t, types.BinaryParser(typ)(v, row[0], o.zone))
		}
		rank, err := strconv.Atoi(string(row[1]))
		check(t, err)
		ranks = append(ranks, rank)
	}
	return v, ranks
}

func TestValuesAndKeysSortAsInPostgreSQL(t *testing.T) {
	o, edges := newOracle(t, "UTC"), listed(t, "edges.txt")
	for _, typ := range slices.DeleteFunc(everyType(), func(typ types.Type) bool { return !typ.Ordered() }) {
		v, ranks := o.ranked(t, typ, append(newGenerator(typ).inputs(typ), edges[typ]...))
		compare := types.Comparer(typ)
		for i := 1; i < v.Len(); i++ {
			want := cmp.Compare(ranks[i-1], ranks[i])
			before, after := types.AppendKey(nil, v, i-1), types.AppendKey(nil, v, i)
			if bytes.Compare(before, after) != want || want != 0 && bytes.HasPrefix(after, before) {
				t.Errorf("%s: the keys %x and %x should compare as %d, with neither a prefix", typ, before, after, want)
			}
			if !v.IsNull(i) && (compare(v, i-1, v, i) != want || compare(v, i, v, i-1) != -want) {
				t.Errorf("%s: %s and %s should compare as %d", typ, printed(v, i-1), printed(v, i), want)
			}
			checkKeyReadsBack(t, v, i)
		}
	}
}

func printed(v *types.Vector, row int) string {
	if v.IsNull(row) {
		return "<null>"
	}
	return string(types.TextFormatter(v.Type)(nil, v, row, nil))
}

func checkKeyReadsBack(t *testing.T, v *types.Vector, row int) {
	const next = "\x00\x01next"
	key := append(types.AppendKey(nil, v, row), next...)
	if rest := types.SkipKey(v.Type, key); string(rest) != next {
		t.Errorf("%s: skipping %x leaves %x", v.Type, key, rest)
	}
	if types.KeyIsExact(v.Type) {
		decoded := types.NewVector(v.Type)
		if rest := types.DecodeKey(decoded, key); string(rest) != next || printed(decoded, 0) != printed(v, row) {
			t.Errorf("%s: the key of %s decodes as %s and leaves %x", v.Type, printed(v, row), printed(decoded, 0), rest)
		}
	}
}
