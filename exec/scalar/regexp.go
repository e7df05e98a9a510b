package scalar

import (
	"bytes"
	"cmp"

	"github.com/lookbackdb/lookback/exec/scalar/pattern"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("regexp_like(text, text, text?)", withRegexp(regexpLike))
	register("regexp_count(text, text, int4?, text?)", withRegexp(regexpCount))
	register("regexp_instr(text, text, int4?, int4?, int4?, text?, int4?)", withRegexp(regexpInstr))
	register("regexp_substr(text, text, int4?, int4?, text?, int4?)", withRegexp(regexpSubstr))
	register("substring(text, text, text?)", withRegexp(regexpSubstring))
	register("regexp_replace(text, text, text, text?)\nregexp_replace(text, text, text, int4, int4?, text?)", withRegexp(regexpReplace))
}

// regexpCall is a call whose first arguments are a text and a regular expression.
type regexpCall struct {
	*call
	regexpCache
	regexpWalk
	scratch []byte
	// err is the first bad parameter.
	err error
}

func withRegexp[R value](f func(r *regexpCall, text []byte) (R, error)) factory {
	return stateful(func(*fn.Signature) factory {
		r := new(regexpCall)
		return unary(func(c *call, text []byte) (R, error) {
			r.call, r.err = c, nil
			return f(r, text)
		})
	})
}

// parameter returns an optional integer argument, whose default is also its least value.
func (r *regexpCall) parameter(name string, arg int, least int64) int64 {
	x := r.intOr(arg, least)
	if (x < least || name == "endoption" && x > 1) && r.err == nil {
		r.err = types.Errorf(types.InvalidParameterValue, `invalid value for parameter "%s": %d`, name, x)
	}
	return x
}

// regexp compiles the expression with the flags in the given argument, if the call has it.
func (r *regexpCall) regexp(flagsArg int) (*pattern.Regexp, error) {
	options, err := pattern.ParseOptions(r.bytesOr(flagsArg, nil))
	if err = cmp.Or(r.err, err); err != nil {
		return nil, err
	}
	if options.Global && r.sig.Name != "regexp_replace" && r.sig.Name != "regexp_matches" {
		return nil, types.Errorf(types.InvalidParameterValue, `%s() does not support the "global" option`, r.sig.Name)
	}
	return r.compile(r.args[1].Bytes(r.row), options)
}

// search starts at a character counted from 1. From past the end it finds nothing.
func (r *regexpCall) search(re *pattern.Regexp, text []byte, start int64) pattern.Search {
	if start > 1 && start-1 > r.length(text) {
		return re.Search(text, len(text)+1)
	}
	return re.Search(text, r.offset(text, start-1))
}

func regexpLike(r *regexpCall, text []byte) (bool, error) {
	re, err := r.regexp(2)
	if err != nil {
		return false, err
	}
	return re.Match(text)
}

func regexpCount(r *regexpCall, text []byte) (count int64, _ error) {
	start := r.parameter("start", 2, 1)
	re, err := r.regexp(3)
	if err != nil {
		return 0, err
	}
	search := r.search(re, text, start)
	for search.Next() {
		count++
	}
	return count, search.Err()
}

var noSpan = pattern.Span{Start: -1}

// locate finds a group, or with 0 the whole, of the nth match. Group 1 of an expression with none is the whole.
func (r *regexpCall) locate(re *pattern.Regexp, text []byte, start, n, group int64) (pattern.Span, error) {
	search := r.search(re, text, start)
	for ; n > 0; n-- {
		if !search.Next() {
			return noSpan, search.Err()
		}
	}
	switch groups := int64(re.Groups()); {
	case group > max(groups, 1):
		return noSpan, nil
	case group > 0 && groups > 0:
		return search.Spans()[group], search.Err()
	}
	return search.Span, nil
}

func regexpInstr(r *regexpCall, text []byte) (int64, error) {
	start, n := r.parameter("start", 2, 1), r.parameter("n", 3, 1)
	atEnd, group := r.parameter("endoption", 4, 0), r.parameter("subexpr", 6, 0)
	re, err := r.regexp(5)
	if err != nil {
		return 0, err
	}
	switch span, err := r.locate(re, text, start, n, group); {
	case err != nil || span.Start < 0:
		return 0, err
	case atEnd == 1:
		return r.length(text[:span.End]) + 1, nil
	default:
		return r.length(text[:span.Start]) + 1, nil
	}
}

func (r *regexpCall) extract(re *pattern.Regexp, text []byte, start, n, group int64) ([]byte, error) {
	span, err := r.locate(re, text, start, n, group)
	if err != nil || span.Start < 0 {
		return nil, cmp.Or(err, errNull)
	}
	return text[span.Start:span.End], nil
}

func regexpSubstr(r *regexpCall, text []byte) ([]byte, error) {
	start, n, group := r.parameter("start", 2, 1), r.parameter("n", 3, 1), r.parameter("subexpr", 5, 0)
	re, err := r.regexp(4)
	if err != nil {
		return nil, err
	}
	return r.extract(re, text, start, n, group)
}

// regexpSubstring takes a regular expression or, with an escape, a SIMILAR TO pattern.
func regexpSubstring(r *regexpCall, text []byte) (_ []byte, err error) {
	expression := r.args[1].Bytes(r.row)
	if len(r.args) > 2 {
		if r.scratch, err = pattern.AppendSimilar(r.scratch[:0], expression, r.args[2].Bytes(r.row)); err != nil {
			return nil, err
		}
		expression = r.scratch
	}
	re, err := r.compile(expression, pattern.Options{})
	if err != nil {
		return nil, err
	}
	return r.extract(re, text, 1, 1, 1)
}

func regexpReplace(r *regexpCall, text []byte) ([]byte, error) {
	start, only, flagsArg := int64(1), int64(0), 3
	if len(r.args) > 3 && r.sig.Args[3] == types.Int4 {
		start, only, flagsArg = r.parameter("start", 3, 1), r.parameter("n", 4, 0), 5
	}
	re, err := r.regexp(flagsArg)
	if err != nil {
		return nil, err
	}
	if len(r.args) < 5 && !r.options.Global {
		only = 1
	}
	result, copied, search := r.buffer(), 0, r.search(re, text, start)
	for n := int64(1); (only == 0 || n <= only) && search.Next(); n++ {
		if n < only {
			continue
		}
		if result, err = r.expand(append(result, text[copied:search.Start]...), text, &search); err != nil {
			return nil, err
		}
		copied = search.End
	}
	if err := search.Err(); err != nil {
		return nil, err
	}
	return r.extend(result, text[copied:])
}

// expand adds the replacement, in which \1 to \9 stand for groups and \& for the whole match.
func (r *regexpCall) expand(result, text []byte, search *pattern.Search) (_ []byte, err error) {
	var spans []pattern.Span
	for rest := r.args[2].Bytes(r.row); len(rest) > 0 && err == nil; {
		plain, after, found := bytes.Cut(rest, backslash)
		var inserted []byte
		switch {
		case !found:
		case len(after) > 0 && after[0] == '&':
			inserted, after = text[search.Start:search.End], after[1:]
		case len(after) > 0 && after[0]-'1' < 9:
			if spans == nil {
				spans = search.Spans()
			}
			if group := int(after[0] - '0'); group < len(spans) && spans[group].Start >= 0 {
				inserted = text[spans[group].Start:spans[group].End]
			}
			after = after[1:]
		default:
			inserted, after = backslash, bytes.TrimPrefix(after, backslash)
		}
		result, err = r.extend(result, plain, inserted)
		rest = after
	}
	return result, err
}
