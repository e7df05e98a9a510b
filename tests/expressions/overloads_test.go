package expressions

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func draw(count int, next func() call) []call {
	calls := make([]call, count)
	for i := range calls {
		calls[i] = next()
	}
	return calls
}

func (o *oracle) overloads() []string {
	return slices.DeleteFunc(fn.Overloads(), func(overload string) bool {
		return !o.lists.comparable(overload, o.major) || !o.lists.comparable(nameOf(overload), o.major)
	})
}

// refused excuses a clear refusal: what is unsupported may fail, but never give another answer.
// We also refuse to compare arrays of json at once, where PostgreSQL waits until it meets two elements.
func refused(ours, _ outcome) bool {
	return ours.code == types.FeatureNotSupported || strings.HasPrefix(ours.message, "could not identify a comparison function")
}

func TestEveryOverloadAnswersAsPostgreSQLDoes(t *testing.T) {
	o := newOracle(t)
	for _, overload := range o.overloads() {
		g, answered := newGenerator(o.lists, overload), 0
		for try := 0; try < 10 && answered == 0; try++ {
			answered = o.compare(t, draw(*callsFlag, func() call { return g.wellTyped(overload) }), refused)
		}
		if answered == 0 {
			t.Errorf("every call of %s failed: it needs fitting arguments in testdata", overload)
		}
	}
}

func TestCallsResolveAsInPostgreSQL(t *testing.T) {
	o := newOracle(t)
	for _, overload := range o.overloads() {
		if o.lists.lists("syntax", nameOf(overload)) {
			continue
		}
		g := newGenerator(o.lists, overload)
		calls := slices.DeleteFunc(draw(*callsFlag/2, func() call { return g.looselyTyped(overload) }), func(c call) bool {
			if sig, err := c.resolve(); err == nil {
				return !o.lists.comparable(sig.Overload, o.major)
			}
			return c.name == fn.CastName && castCameWith18(c.args[0].t.Elem(), c.target.Elem())
		})
		o.compare(t, calls, func(ours, theirs outcome) bool {
			// PostgreSQL has more types, whose overloads may take an untyped literal or make a call ambiguous.
			return refused(ours, theirs) || theirs.code == "" && theirs.t == types.Unknown ||
				theirs.code == types.AmbiguousFunction && o.lists.lists("ambiguous", nameOf(overload))
		})
	}
}

func castCameWith18(from, to types.Type) bool {
	integers := []types.Type{types.Int2, types.Int4, types.Int8}
	return from == types.Bytea && slices.Contains(integers, to) || to == types.Bytea && slices.Contains(integers, from)
}

func TestEveryPairOfTypesCastsAsInPostgreSQL(t *testing.T) {
	o := newOracle(t)
	all := types.Scalars()
	for _, from := range append(slices.Clone(all), types.Unknown) {
		g := newGenerator(o.lists, from.String())
		var calls []call
		for _, to := range all {
			for _, array := range [][2]bool{{false, false}, {true, true}, {true, false}, {false, true}} {
				if castCameWith18(from, to) {
					continue
				}
				from, to := from, g.modified(to)
				from.Array, to.Array = array[0] && from != types.Unknown, array[1]
				arg := argument{t: from, text: g.argument(fn.CastName, 0, to).text}
				if from != types.Unknown {
					arg = g.argument(fn.CastName, 0, from)
				}
				calls = append(calls, call{name: fn.CastName, args: []argument{arg}, target: to})
			}
		}
		o.compare(t, calls, refused)
	}
}

// The oracle sees one row at a time, so this holds batches, NULLs among them, and reused kernels to single rows.
func TestBatchesAgreeWithSingleRows(t *testing.T) {
	lists := loadCorpus(t)
	e, err := newEvaluator()
	check(t, err)
	for _, overload := range fn.Overloads() {
		g, batches := newGenerator(lists, overload), map[string]*batch{}
		for _, c := range draw(*callsFlag, func() call { return g.wellTyped(overload) }) {
			sig, args, err := e.prepare(c)
			if err != nil || sig.ReturnsSet || sig.Volatility == fn.Volatile {
				continue
			}
			if out, err := e.run(sig, args); err == nil {
				key := fmt.Sprint(sig.Overload, sig.Args, sig.Result)
				if batches[key] == nil {
					batches[key] = &batch{sig: sig, args: types.NewBatch(sig.Args...)}
				}
				batches[key].args.AppendRange(&types.Batch{Columns: args}, 0, 1)
				batches[key].want = append(batches[key].want, e.print(out)...)
			}
		}
		for _, b := range batches {
			b.check(t, e)
		}
	}
}

type batch struct {
	sig  *fn.Signature
	args *types.Batch
	want []string
}

func (b *batch) check(t *testing.T, e *evaluator) {
	kernel, err := scalar.New(b.sig)
	check(t, err)
	out := types.NewVector(b.sig.Result)
	for _, first := range []int{0, b.args.Len / 2, b.args.Len} {
		part := types.NewBatch(b.sig.Args...)
		part.AppendRange(b.args, first, b.args.Len)
		err := kernel(&e.env, part.Columns, part.Len, out)
		if got := e.print(out); err != nil || !slices.Equal(got, b.want[first:]) {
			t.Errorf("%s gives %.100q, %v in a batch, but %.100q row by row", b.sig.Overload, got, err, b.want[first:])
		}
		for row, null := range out.Nulls {
			if null && (len(out.Ints) > 0 && out.Ints[row] != 0 || len(out.Floats) > 0 && out.Floats[row] != 0) {
				t.Errorf("%s leaves a value in a NULL row", b.sig.Overload)
			}
		}
	}
}
