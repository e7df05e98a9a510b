package spill_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/sql/types"
)

type row struct {
	text             string
	number, position int64
}

func TestSorterAgreesWithAStableSort(t *testing.T) {
	for name, c := range map[string]struct {
		rows, batch, limit, prefix int
		share                      int64
		short                      bool
	}{
		"in memory":          {rows: 20000, batch: 1000, share: 1 << 30},
		"short runs":         {rows: 270000, batch: 1000, share: 1 << 30, short: true},
		"short runs in both": {rows: 400000, batch: 1000, share: 32 << 20, short: true},
		"short runs on disk": {rows: 270000, batch: 1000, share: 10 << 20, short: true},
		"long keys":          {rows: 3000, batch: 1000, prefix: 100, share: 1 << 30},
		"one merge":          {rows: 20000, batch: 700, share: 200 << 10},
		"several merges":     {rows: 5000, batch: 7, share: 1},
		"wide rows":          {rows: 300, batch: 100, prefix: 40000, share: 5 << 20},
		"first rows":         {rows: 20000, batch: 1000, limit: 50, share: 1 << 30},
		"first rows on disk": {rows: 20000, batch: 500, limit: 600, share: 90 << 10},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			want := make([]row, c.rows)
			for i := range want {
				want[i] = row{strings.Repeat("a", c.prefix+random.IntN(12)), random.Int64() >> random.IntN(64) * (random.Int64N(3) - 1), int64(i)}
			}
			workspace := &spill.Workspace{Pool: spill.NewPool(1<<30, c.share), Dir: t.TempDir(), Context: t.Context()}
			got := sortRows(t, workspace, want, c.batch, c.limit, c.short)
			slices.SortStableFunc(want, func(a, b row) int { return cmp.Or(cmp.Compare(a.text, b.text), cmp.Compare(b.number, a.number)) })
			if c.limit > 0 {
				got, want = got[:c.limit], want[:c.limit]
			}
			if !slices.Equal(got, want) {
				t.Error("the orders differ")
			}
			if spilled := workspace.Spilled > 0; spilled != (c.share < 1<<30) || workspace.Pool.Used() != 0 {
				t.Errorf("spilled %d bytes and kept %d", workspace.Spilled, workspace.Pool.Used())
			}
		})
	}
}

func sortRows(t *testing.T, workspace *spill.Workspace, rows []row, batchRows, limit int, short bool) (sorted []row) {
	columns := []types.Type{types.Text, types.Int8, types.Int8}
	sorter := spill.NewSorter(workspace, columns, []spill.Order{{}, {Descending: true}})
	defer sorter.Close()
	sorter.ShortRuns = short
	sorter.Limit(int64(limit))
	for chunk := range slices.Chunk(rows, batchRows) {
		batch := types.NewBatch(columns...)
		for _, r := range chunk {
			batch.Columns[0].AppendString(r.text)
			batch.Columns[1].AppendInt(r.number)
			batch.Columns[2].AppendInt(r.position)
			batch.Len++
		}
		if err := sorter.Add(batch, batch.Columns[:2]); err != nil {
			t.Fatal(err)
		}
	}
	if err := sorter.Sort(); err != nil {
		t.Fatal(err)
	}
	for {
		batch, err := sorter.Next()
		if err != nil {
			t.Fatal(err)
		}
		if batch == nil {
			return sorted
		}
		for i := range batch.Len {
			sorted = append(sorted, row{string(batch.Columns[0].Bytes(i)), batch.Columns[1].Ints[i], batch.Columns[2].Ints[i]})
		}
	}
}
