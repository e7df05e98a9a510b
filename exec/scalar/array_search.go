package scalar

import (
	"slices"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("{@>,<@,&&}(anyarray, anyarray)", withArraySearch(arraysMeet))
	register("array_position(anycompatiblearray, anycompatible, int4?)", withArraySearch(firstPosition))
	register("array_positions(anycompatiblearray, anycompatible)", withArraySearch(allPositions))
	register(`
		array_remove(anycompatiblearray, anycompatible)
		array_replace(anycompatiblearray, anycompatible, anycompatible)`, withArraySearch(replaceElements))
}

// arraySearch holds the unpacked elements of one array.
type arraySearch struct {
	elements *types.Vector
	compare  func(a *types.Vector, i int, b *types.Vector, j int) int
}

func withArraySearch(build func(*arraySearch) factory) factory {
	return stateful(func(sig *fn.Signature) factory {
		t := sig.Args[0].Elem()
		if !t.Ordered() {
			return perRow(func(*call) error {
				return types.Errorf(types.UndefinedFunction, "could not identify a comparison function for type %s", t)
			})
		}
		return build(&arraySearch{types.NewVector(t), types.Comparer(t)})
	})
}

// load unpacks an argument, and returns errNull if it is NULL.
func (s *arraySearch) load(c *call, arg int) error {
	if c.args[arg].IsNull(c.row) {
		return errNull
	}
	s.elements.Reset()
	types.AppendElements(s.elements, c.args[arg].Bytes(c.row))
	return nil
}

// matches reports whether an element is not distinct from the second argument.
func (s *arraySearch) matches(c *call, i int) bool {
	if null, wantNull := s.elements.IsNull(i), c.args[1].IsNull(c.row); null || wantNull {
		return null == wantNull
	}
	return s.compare(s.elements, i, c.args[1], c.row) == 0
}

func firstPosition(s *arraySearch) factory {
	return nullary(func(c *call) (int64, error) {
		if err := s.load(c, 0); err != nil || s.elements.Len() == 0 {
			return 0, errNull
		}
		if len(c.args) > 2 && c.args[2].IsNull(c.row) && (!c.args[1].IsNull(c.row) || len(s.elements.Nulls) != 0) {
			return 0, types.Errorf(types.NullValueNotAllowed, "initial position must not be null")
		}
		for i := int(max(c.intOr(2, 1), 1)) - 1; i < s.elements.Len(); i++ {
			if s.matches(c, i) {
				return int64(i + 1), nil
			}
		}
		return 0, errNull
	})
}

func allPositions(s *arraySearch) factory {
	return buildArray(func(c *call, positions *types.Vector) error {
		if err := s.load(c, 0); err != nil {
			return err
		}
		for i := range s.elements.Len() {
			if s.matches(c, i) {
				positions.AppendInt(int64(i + 1))
			}
		}
		return nil
	})
}

// replaceElements drops the matches if there is no third argument to put in their place.
func replaceElements(s *arraySearch) factory {
	return buildArray(func(c *call, kept *types.Vector) error {
		err := s.load(c, 0)
		for i := 0; err == nil && i < s.elements.Len(); i++ {
			if !s.matches(c, i) {
				kept.AppendRow(s.elements, i)
			} else if len(c.args) > 2 {
				kept.AppendRow(c.args[2], c.row)
				err = c.fits(len(kept.Data))
			}
		}
		return err
	})
}

// arraysMeet looks for all, or with && any, of one array's elements in the other. NULL is never found.
func arraysMeet(s *arraySearch) factory {
	var sorted []int
	wanted := types.NewVector(s.elements.Type)
	byValue := func(i, j int) int { return s.compare(s.elements, i, s.elements, j) }
	toWanted := func(i, j int) int { return s.compare(s.elements, i, wanted, j) }
	return nullary(func(c *call) (bool, error) {
		holder, needAll := int(boolInt(c.sig.Name == "<@")), c.sig.Name != "&&"
		err := s.load(c, holder)
		sorted = sorted[:0]
		for i := range s.elements.Len() {
			if !s.elements.IsNull(i) {
				sorted = append(sorted, i)
			}
		}
		slices.SortFunc(sorted, byValue)
		wanted.Reset()
		types.AppendElements(wanted, c.args[1-holder].Bytes(c.row))
		for j := range wanted.Len() {
			found := false
			if !wanted.IsNull(j) {
				_, found = slices.BinarySearchFunc(sorted, j, toWanted)
			}
			if found != needAll {
				return found, err
			}
		}
		return needAll, err
	})
}
