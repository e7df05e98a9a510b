package timeline

import (
	"crypto/sha256"
	"slices"

	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// accumulator is an aggregate's state that takes its rows from storage. It builds tiles and reads them.
type accumulator struct {
	input *input
	state agg.State
}

func newAccumulator(source plan.Source, call *plan.WindowedCall, f *agg.Func) (accumulator, error) {
	in, err := newInput(source, call)
	return accumulator{input: in, state: f.NewState()}, err
}

func (a *accumulator) AddRows(p *storage.Page, lo, hi int) error {
	err := a.addAtOnce(p, lo, hi)
	if eval.IsCrowded(err) {
		return eval.Halve(lo, hi, func(lo, hi int) error { return a.AddRows(p, lo, hi) })
	}
	return err
}

func (a *accumulator) addAtOnce(p *storage.Page, lo, hi int) error {
	lo, hi, err := a.input.read(p, lo, hi)
	if lo < hi {
		a.state.Add(&a.input.rows, lo, hi)
	}
	return err
}

func (a *accumulator) AddTile(tile []byte)          { a.state.Merge(tile) }
func (a *accumulator) Reset()                       { a.state.Reset() }
func (a *accumulator) AppendTile(dst []byte) []byte { return a.state.Encode(dst) }

func newFunc(call *plan.WindowedCall) (*agg.Func, error) {
	options := make([]*types.Vector, len(call.Options))
	for i, option := range call.Options {
		options[i] = option.(*plan.Const).Value
	}
	return agg.New(call.Fn, options)
}

// stateName depends on neither the window nor the view, so all that read one state share its tiles.
func stateName(call *plan.WindowedCall, f *agg.Func) storage.TileName {
	sum := sha256.Sum256([]byte(f.StateKey + "\x00" + call.Input))
	return storage.TileName(sum[:])
}

// tileSet returns nil if the call's state is not worth a tile.
func tileSet(source plan.Source, call *plan.WindowedCall, f *agg.Func) *storage.TileSet {
	if f.TileRows == 0 {
		return nil
	}
	return &storage.TileSet{Name: stateName(call, f), LeastRows: f.TileRows, NewTiler: func() (storage.Tiler, error) {
		own, err := newFunc(call)
		if err != nil {
			return nil, err
		}
		a, err := newAccumulator(source, call, own)
		return &a, err
	}}
}

// AppendTileSets adds the tile sets that an aggregation reads and sets lacks. It fails on a bad option.
func AppendTileSets(sets []*storage.TileSet, a *plan.Aggregation) ([]*storage.TileSet, error) {
	for _, call := range a.Calls {
		f, err := newFunc(call)
		if err != nil {
			return nil, err
		}
		set := tileSet(a.Source, call, f)
		if set != nil && !slices.ContainsFunc(sets, func(other *storage.TileSet) bool { return other.Name == set.Name }) {
			sets = append(sets, set)
		}
	}
	return sets, nil
}
