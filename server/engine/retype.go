package engine

import (
	"math"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// widen gives a stored column a new value, which earlier rows work out from the old one as they are read.
func (a *alteration) widen(i int, name ast.TypeName) error {
	r, column := a.next, &a.next.Columns[i]
	wider, err := planner.ResolveType(name)
	if err != nil || wider == column.Type {
		return err
	}
	if !keepsForm(column.Type, wider) && (i == r.Key || !holdsIntegers(wider, column.Type)) {
		return types.Errorf(types.FeatureNotSupported, "column %q cannot change from %s to %s: stored values would have to change", column.Name, column.Type, wider).
			WithHint("A type can only widen, as integer to bigint, numeric or double precision, or varchar(10) to text. Otherwise add a new column.")
	}
	if err := a.checkUnused(i, "changing the type of column "); err != nil {
		return err
	}
	if r.IsStored(i) {
		r.Values[column.Value].Dropped = true
		column.Value, r.Values = len(r.Values), append(r.Values, catalog.Value{Type: wider, Added: true, From: new(column.Value)})
	}
	column.Type = wider
	for _, check := range r.Checks {
		if _, err := a.checkBinder(r).Check(check.Condition); err != nil {
			return err
		}
	}
	return nil
}

// keepsForm reports whether every value of one type is, as it is stored, a value of another.
func keepsForm(from, to types.Type) bool {
	if from.Kind == to.Kind && !from.Array && !to.Array && to.Mod != 0 {
		// A numeric's modifier has its scale in the low bits, and that must stay.
		const scaleBits = 16
		return from.Mod != 0 && from.Mod < to.Mod && (from.Kind != types.KindNumeric || (to.Mod-from.Mod)%(1<<scaleBits) == 0)
	}
	cast, err := fn.ResolveCast(from, to, fn.Assignment)
	return err == nil && fn.PreservesValue(cast)
}

// holdsIntegers reports whether a type of another form has every value of an integer type exactly.
func holdsIntegers(wider, integer types.Type) bool {
	largest, isInteger := map[types.Type]int64{types.Int2: math.MaxInt16, types.Int4: math.MaxInt32, types.Int8: math.MaxInt64}[integer]
	if !isInteger || !slices.Contains([]types.Type{types.Numeric, types.Float4, types.Float8}, wider.Base()) {
		return false
	}
	// The largest is odd and needs every digit, so it is the first to be rounded or refused.
	value := types.NewVector(integer)
	value.AppendInt(largest)
	value, err := converted(value, integer, wider)
	if err == nil {
		value, err = converted(value, wider, integer)
	}
	return err == nil && value.Ints[0] == largest
}

func converted(values *types.Vector, from, to types.Type) (*types.Vector, error) {
	cast, err := fn.ResolveCast(from, to, fn.Assignment)
	if err != nil {
		return nil, err
	}
	kernel, err := scalar.New(cast)
	if err != nil {
		return nil, err
	}
	out := types.NewVector(to)
	return out, kernel(&scalar.Env{Zone: time.UTC}, []*types.Vector{values}, values.Len(), out)
}

// fillersOf returns what the rows from before each ADD COLUMN or change of type read there.
func fillersOf(relation *catalog.Relation) ([]storage.Filler, error) {
	if !slices.ContainsFunc(relation.Values, func(v catalog.Value) bool { return v.Added }) {
		return nil, nil
	}
	fillers := make([]storage.Filler, len(relation.Values))
	for i, value := range relation.Values {
		var err error
		switch {
		case value.From != nil:
			fillers[i] = convertingFiller(*value.From, relation.Values[*value.From].Type, value.Type)
		case value.Added:
			fillers[i], err = constantFiller(value)
		}
		if err != nil {
			return nil, err
		}
	}
	return fillers, nil
}

func convertingFiller(column int, from, to types.Type) storage.Filler {
	sameForm := keepsForm(from, to)
	return func(p *storage.Page) (*types.Vector, error) {
		old, err := p.Column(column)
		if err != nil {
			return nil, err
		}
		values := old.Slice(0, p.Len())
		if !sameForm {
			return converted(&values, from, to)
		}
		values.Type = to
		return &values, nil
	}
}

func constantFiller(value catalog.Value) (storage.Filler, error) {
	one, batch := types.NewVector(value.Type), types.NewVector(value.Type)
	if value.Missing == nil {
		one.AppendNull()
	} else if err := types.BinaryParser(value.Type)(one, *value.Missing, time.UTC); err != nil {
		return nil, err
	}
	batch.AppendRepeat(one, 0, types.BatchRows)
	return func(*storage.Page) (*types.Vector, error) { return batch, nil }, nil
}
