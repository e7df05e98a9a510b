package exec

import (
	"bytes"
	"math"
	"slices"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// access evaluates a plan.Access each time that its read is opened.
type access struct {
	*plan.Access
	q        *state
	relation string
	timeline storage.TimelineID
	// within, unless nil, narrows the keys further.
	within *keyRange
	// values computes the keys, the bounds, and then AS OF and KNOWN AT where there are any.
	values *eval.List

	// wanted holds each distinct key or prefix to read, in order. With no key terms it is one empty prefix.
	wanted, scratch types.Vector
	elements        types.Vector
	bounds          []*types.Vector
	// least is the first key to read and beyond, unless it is nil, the first not to.
	least, beyond []byte
	asOf, knownAt int64

	// passed is nil unless a join may narrow the read. parts counts the parts of the key in wanted.
	passed *passedKeys
	parts  int
}

var noColumns = &types.Batch{Len: 1}

// compile sets up the access of a read.
func (a *access) compile(scope *eval.Scope, read plan.Node) (err error) {
	q := a.q
	if a.within = q.within.rangeOf(read); len(a.Keys) == 0 {
		if q.reads == nil {
			q.reads = map[plan.Node]*access{}
		}
		q.reads[read] = a
	}
	if a.Passed != nil {
		a.passed = q.passedBy(a.Passed)
	}
	a.values, err = eval.CompileList(scope, accessExprs(a.Access))
	return err
}

func accessExprs(a *plan.Access) []plan.Expr {
	var exprs []plan.Expr
	for _, slot := range a.Exprs() {
		exprs = append(exprs, *slot)
	}
	return exprs
}

// evaluate takes asOf as the time where there is no AS OF. Nothing is as of NULL, or known at it.
func (a *access) evaluate(asOf int64) error {
	values, err := a.values.Eval(noColumns)
	if err != nil {
		return err
	}
	a.wanted.Reset()
	a.wanted.AppendBytes(nil)
	for i, term := range a.Keys {
		if err := a.extendKeys(term, values[i]); err != nil {
			return err
		}
	}
	if a.parts = len(a.Keys); a.passed != nil && a.passed.complete && a.wanted.Len() == 1 {
		if err := a.extendKeys(plan.KeyTerm{}, a.passed.values); err != nil {
			return err
		}
		a.parts++
	}
	values = values[len(a.Keys):]
	a.bounds, values = values[:len(a.Bounds)], values[len(a.Bounds):]
	a.boundKeys(values)
	values = values[len(a.KeyBounds):]
	a.asOf, a.knownAt = asOf, storage.Uncommitted
	if a.AsOf != nil {
		a.asOf = timeOrNever(values[0], 0)
	}
	if a.KnownAt != nil {
		a.knownAt = timeOrNever(values[1], 0)
	}
	return a.q.checkPast(a.relation, &a.Past, a.asOf, a.knownAt)
}

// checkPast refuses a read whose true answer is no longer stored, or never was.
func (q *state) checkPast(relation string, past *plan.Past, asOf, knownAt int64) error {
	spell := func(time int64) []byte { return types.AppendTimestamp(nil, time, q.Zone, ' ') }
	if asOf < past.Earliest && asOf != math.MinInt64 {
		return types.Errorf(types.ObjectNotInPrerequisiteState, "%q cannot be read AS OF %s: its retention has dropped rows that the answer needs", relation, spell(asOf)).
			WithDetail("The earliest time that it can answer is %s.", spell(past.Earliest))
	}
	if knownAt == storage.Uncommitted || knownAt == math.MinInt64 {
		return nil
	}
	since := past.KnownSince
	for _, timeline := range past.Histories {
		if first := q.Snapshot.FirstCommit(storage.TimelineID(timeline)); first != storage.Uncommitted {
			since = max(since, first)
		}
	}
	for _, join := range past.Joins {
		since = max(since, q.Snapshot.LastCommit(storage.TimelineID(plan.RewritesOf(join))))
	}
	if knownAt < since {
		return types.Errorf(types.ObjectNotInPrerequisiteState, "%q cannot be read KNOWN AT %s, which is before its first commit on record, at %s", relation, spell(knownAt), spell(since)).
			WithHint("Loaded history became known when it was loaded, and a join when its view was created or ERASE last rewrote it. For earlier times, leave out KNOWN AT.")
	}
	return nil
}

func (a *access) boundKeys(values []*types.Vector) {
	if a.least, a.beyond = nil, nil; a.within != nil {
		a.least, a.beyond = a.within.least, a.within.beyond
	}
	for i, bound := range a.KeyBounds {
		key := types.AppendKey(nil, values[i], 0)
		if !bound.Upper {
			a.least = slices.MaxFunc([][]byte{a.least, key}, bytes.Compare)
			continue
		}
		// The first key past all those that start with this one.
		for len(key) > 0 && key[len(key)-1] == math.MaxUint8 {
			key = key[:len(key)-1]
		}
		if len(key) > 0 {
			if key[len(key)-1]++; a.beyond == nil || bytes.Compare(key, a.beyond) < 0 {
				a.beyond = key
			}
		}
	}
}

func timeOrNever(v *types.Vector, row int) int64 {
	if v.IsNull(row) {
		return math.MinInt64
	}
	return v.Ints[row]
}

// extendKeys adds one more part to each wanted key. A NULL equals nothing, and so adds no key.
func (a *access) extendKeys(term plan.KeyTerm, parts *types.Vector) error {
	if term.Any && !parts.IsNull(0) {
		a.elements.Reset()
		a.elements.Type = parts.Type.Elem()
		types.AppendElements(&a.elements, parts.Bytes(0))
		parts = &a.elements
	}
	if count := a.wanted.Len() * parts.Len(); count > types.BatchRows {
		if a.q.workspace.Grown = true; count > types.MaxLookupKeys {
			return types.Errorf(types.ProgramLimitExceeded, "a lookup can have at most %d keys", types.MaxLookupKeys)
		}
	}
	keys := &a.scratch
	keys.Reset()
	for prefix := range a.wanted.Spans {
		for row := range parts.Len() {
			if !parts.IsNull(row) {
				keys.AppendData(types.AppendKey(append(keys.Data, a.wanted.Bytes(prefix)...), parts, row))
			}
		}
		if len(keys.Data) > types.MaxVectorBytes {
			return types.Errorf(types.ProgramLimitExceeded, "the keys of a lookup can take at most %d bytes", types.MaxVectorBytes)
		}
	}
	if parts.Len() > 1 {
		key := func(s types.Span) []byte { return keys.Data[s.Start : s.Start+s.Len] }
		slices.SortFunc(keys.Spans, func(x, y types.Span) int { return bytes.Compare(key(x), key(y)) })
		keys.Spans = slices.CompactFunc(keys.Spans, func(x, y types.Span) bool { return bytes.Equal(key(x), key(y)) })
	}
	a.wanted, a.scratch = a.scratch, a.wanted
	return nil
}
