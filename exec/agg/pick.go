package agg

import (
	"bytes"
	"cmp"
	"unsafe"

	"github.com/lookbackdb/lookback/sql/types"
)

// newPick builds first, last, arg_min or arg_max.
func newPick(end direction) func(*call) (Func, error) {
	return func(c *call) (Func, error) {
		rule := &pickRule{end: end, required: -1}
		if len(c.Args) == 2 {
			rule.by, rule.compare, rule.required = c.Args[1], types.Comparer(c.Args[1]), 1
		}
		return rule.build(c.key("arg_" + end.String())), nil
	}
}

// newAnyValue takes the earliest value that is not NULL, so that it is repeatable.
func newAnyValue(c *call) (Func, error) {
	return (&pickRule{end: least, required: 0}).build(c.key("any_value")), nil
}

// pickRule picks the row at one end of the order (by, time, arrival).
type pickRule struct {
	end direction
	// by is the type of the second argument. compare is nil if there is none.
	by      types.Type
	compare func(a *types.Vector, i int, b *types.Vector, j int) int
	// required is the argument whose NULL rules a row out, or -1.
	required int
}

func (r *pickRule) build(key string) Func {
	return Func{
		StateKey: key,
		NewState: func() State { return &pickState{rule: r} },
		TileRows: smallTileRows,
		Finish: func(state State, _ int64, out *types.Vector) error {
			rest := state.(*pickState).picked
			if len(rest) == 0 {
				return appendNull(out)
			}
			if r.compare != nil {
				rest = types.SkipKey(r.by, rest)
			}
			readValue(out, types.SkipKey(types.Int8, types.SkipKey(types.Int8, rest)))
			return nil
		},
	}
}

// scan returns the best row, or -1 if none qualifies.
func (r *pickRule) scan(rows *Rows, lo, hi int) int {
	var nulls []bool
	if r.required >= 0 {
		nulls = rows.Args[r.required].Nulls
	}
	best, by := -1, rows.Args[len(rows.Args)-1]
	for row := lo; row < hi; row++ {
		order := 0
		switch {
		case len(nulls) != 0 && nulls[row]:
			continue
		case best < 0:
			best = row
			continue
		case r.compare == nil:
		case len(by.Ints) != 0:
			order = cmp.Compare(by.Ints[row], by.Ints[best])
		case len(by.Floats) != 0:
			order = types.CompareFloats(by.Floats[row], by.Floats[best])
		default:
			order = r.compare(by, row, by, best)
		}
		if order == 0 {
			order = rows.moment(row).compare(rows.moment(best))
		}
		if r.end.prefers(order) {
			best = row
		}
	}
	return best
}

// appendRank adds bytes that sort as the row does.
func (r *pickRule) appendRank(dst []byte, rows *Rows, row int) []byte {
	if r.compare != nil {
		dst = types.AppendKey(dst, rows.Args[1], row)
	}
	return types.AppendIntKey(types.AppendIntKey(dst, rows.Times[row]), rows.Arrivals[row])
}

// pickState is encoded as the byte 0 if empty, and otherwise as picked.
type pickState struct {
	rule *pickRule
	// picked is the row's rank and then its value. No rank is a prefix
	// of another, so comparing whole rows compares their ranks.
	picked []byte
}

func (s *pickState) Reset() { s.picked = s.picked[:0] }

func (s *pickState) Add(rows *Rows, lo, hi int) {
	if row := s.rule.scan(rows, lo, hi); row >= 0 {
		if rank := s.rank(rows, row); s.yieldsTo(rank) {
			s.picked = appendValue(append(s.picked[:0], rank...), rows.Args[0], row)
		}
	}
}

func (s *pickState) Remove(rows *Rows, lo, hi int) bool {
	row := s.rule.scan(rows, lo, hi)
	if row < 0 {
		return true
	}
	rank := s.rank(rows, row)
	return !bytes.HasPrefix(s.picked, rank)
}

// rank builds a row's rank in the spare capacity of picked.
func (s *pickState) rank(rows *Rows, row int) []byte {
	held := len(s.picked)
	both := s.rule.appendRank(s.picked, rows, row)
	s.picked = both[:held]
	return both[held:]
}

func (s *pickState) yieldsTo(rival []byte) bool {
	return len(s.picked) == 0 || s.rule.end.prefers(bytes.Compare(rival, s.picked))
}

func (s *pickState) Merge(encoded []byte) {
	if len(encoded) > 1 && s.yieldsTo(encoded) {
		s.picked = append(s.picked[:0], encoded...)
	}
}

func (s *pickState) Encode(dst []byte) []byte {
	if len(s.picked) == 0 {
		return append(dst, 0)
	}
	return append(dst, s.picked...)
}

func (s *pickState) Size() int { return int(unsafe.Sizeof(*s)) + cap(s.picked) }
