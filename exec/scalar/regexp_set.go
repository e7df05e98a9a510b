package scalar

import (
	"cmp"
	"errors"

	"github.com/lookbackdb/lookback/exec/scalar/pattern"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("regexp_match(text, text, text?)", withRegexp(func(r *regexpCall, _ []byte) ([]byte, error) {
		if err := r.begin(); err != nil {
			return nil, err
		}
		return r.nextGroups(r.buffer())
	}))
	registerSet("regexp_matches(text, text, text?)", regexpSet(func(r *regexpCall) (_ []byte, err error) {
		r.scratch, err = r.nextGroups(r.scratch[:0])
		r.done = !r.options.Global
		return r.scratch, err
	}))
	register("regexp_split_to_array(text, text, text?)", withRegexp(regexpSplit))
	registerSet("regexp_split_to_table(text, text, text?)", regexpSet((*regexpCall).nextField))
}

// regexpWalk is the progress of a function that yields several values from one text.
type regexpWalk struct {
	text    []byte
	matches pattern.Search
	done    bool
	// fieldStart follows the last separator, and lastEnd the last match, which may not have been one.
	fieldStart, lastEnd int
	elements            types.Vector
}

func (r *regexpCall) begin() error {
	re, err := r.regexp(2)
	if err != nil {
		return err
	}
	r.text, r.done, r.fieldStart, r.lastEnd = r.args[0].Bytes(r.row), false, 0, 0
	r.matches, r.elements.Type = re.Search(r.text, 0), types.Text
	r.elements.Reset()
	return nil
}

// regexpSet lifts a function that returns the next value, and sets done with the last or returns errNull after it.
func regexpSet(next func(*regexpCall) ([]byte, error)) setFactory {
	return func(sig *fn.Signature) SetKernel {
		r := &regexpCall{call: &call{sig: sig}}
		generate := func(out *types.Vector, limit int) (bool, error) {
			for ; limit > 0 && !r.done; limit-- {
				value, err := next(r)
				if errors.Is(err, errNull) {
					return false, nil
				}
				if err == nil {
					err = appendChecked(out, value)
				}
				if err != nil {
					return false, err
				}
			}
			return !r.done, nil
		}
		return func(_ *Env, args []*types.Vector, row int) (generator, error) {
			r.args, r.row = args, row
			return generate, r.begin()
		}
	}
}

// nextGroups adds to dst the array of the next match's groups, or of the whole match if it has none.
func (r *regexpCall) nextGroups(dst []byte) ([]byte, error) {
	if !r.matches.Next() {
		return dst, cmp.Or(r.matches.Err(), errNull)
	}
	spans := r.matches.Spans()
	r.elements.Reset()
	for _, span := range spans[min(len(spans)-1, 1):] {
		if span.Start < 0 {
			r.elements.AppendNull()
			continue
		}
		if len(r.elements.Data)+span.End-span.Start > types.MaxValueBytes {
			return dst, types.CheckSize(&r.elements, types.MaxValueBytes+1)
		}
		r.elements.AppendBytes(r.text[span.Start:span.End])
	}
	return types.AppendArray(dst, &r.elements, 0, r.elements.Len()), r.matches.Err()
}

// nextField takes no empty match as a separator at either end of the text or right after another match.
func (r *regexpCall) nextField() ([]byte, error) {
	start := r.fieldStart
	for r.matches.Next() {
		separates := r.matches.Start < len(r.text) && r.matches.End > r.lastEnd
		if r.lastEnd = r.matches.End; separates {
			r.fieldStart = r.matches.End
			return r.text[start:r.matches.Start], nil
		}
	}
	r.done = true
	return r.text[start:], r.matches.Err()
}

func regexpSplit(r *regexpCall, _ []byte) ([]byte, error) {
	err := r.begin()
	for err == nil && !r.done {
		var field []byte
		field, err = r.nextField()
		r.elements.AppendBytes(field)
	}
	return types.AppendArray(r.buffer(), &r.elements, 0, r.elements.Len()), err
}
