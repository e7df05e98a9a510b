package exec

import (
	"bytes"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// readView yields a view's rows for the wanted keys, or for every key under the wanted prefixes.
type readView struct {
	access
	view   *plan.Aggregation
	reader *timeline.Reader
	claim  spill.Claim
	// cached is nil unless the read is a live lookup that the cache can serve.
	cached *timeline.CachedReader
	// most is how many rows are worth computing for the next batch.
	most int

	next int
	// inPrefix says that keys under wanted[next-1] may remain, and inKey that windows of the current key may.
	inPrefix, inKey bool
	bounded, starts timeline.Starts
}

// keptStateBytes is the most that a query keeps in aggregate states between executions.
const keptStateBytes = 256 << 10

func (q *state) newReadView(scope *eval.Scope, n *plan.ReadView) (Operator, error) {
	r := &readView{view: n.Aggregation}
	r.access = access{Access: &n.Access, q: q, relation: n.Relation.Name, timeline: storage.TimelineID(r.view.Source.Timeline)}
	err := r.compile(scope, n)
	if err != nil {
		return nil, err
	}
	r.reader, err = timeline.NewReader(n.Aggregation, q.watchOf(&r.claim))
	keyParts := len(n.Keys)
	if n.Passed != nil {
		keyParts++
	}
	if err == nil && n.AsOf == nil && keyParts == len(n.Aggregation.Groups) {
		r.cached = timeline.NewCachedReader(r.reader, n.Past.Floor, &q.lookups)
	}
	return splitLarge(r, n.Columns), err
}

func (r *readView) Open() error {
	if err := r.evaluate(r.q.Now); err != nil {
		return err
	}
	r.next, r.inPrefix, r.inKey, r.bounded, r.most = 0, false, false, timeline.StartsFrom(r.Past.Floor), types.BatchRows
	for i, bound := range r.Bounds {
		r.bounded.Narrow(r.view.Fixed, bound, timeOrNever(r.bounds[i], 0))
	}
	r.reader.Open(r.q.Snapshot, r.knownAt, r.Past.Floor)
	return nil
}

func (r *readView) limit(rows int64) { r.most = int(max(1, min(rows, types.BatchRows))) }

func (r *readView) Next() (*types.Batch, error) {
	for r.inKey || r.inPrefix || r.next < r.wanted.Len() {
		if batch, err := r.nextBatch(); batch != nil || err != nil {
			return batch, err
		}
		if err := r.q.interrupted(); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// nextBatch returns nil if none of the rows that it computed passed HAVING.
func (r *readView) nextBatch() (batch *types.Batch, err error) {
	r.reader.Clear()
	for steps, more := 1, true; more && r.reader.Len() < r.most && !r.reader.Full(); steps++ {
		if more, err = r.step(); err == nil && steps%haltEvery == 0 {
			err = r.q.interrupted()
		}
		if err != nil {
			return nil, err
		}
	}
	if batch, _, err = r.reader.Finish(); err != nil || batch.Len == 0 {
		return nil, err
	}
	return batch, nil
}

// step appends at most one row, and says whether there may be more.
func (r *readView) step() (more bool, err error) {
	switch {
	case r.inKey:
		r.inKey, err = r.reader.AppendWindow(r.asOf, &r.starts)
	case r.inPrefix:
		var key []byte
		key, r.inPrefix, err = r.reader.NextKey()
		r.inPrefix = r.inPrefix && bytes.HasPrefix(key, r.wanted.Bytes(r.next-1)) && (r.beyond == nil || bytes.Compare(key, r.beyond) < 0)
		if r.inPrefix && err == nil {
			err = r.enterKey()
		}
	case r.parts < len(r.view.Groups):
		first := r.wanted.Bytes(r.next)
		if bytes.Compare(first, r.least) < 0 {
			first = r.least
		}
		err = r.reader.From(first)
		r.next, r.inPrefix = r.next+1, true
	case r.cached != nil && r.q.Cache != nil:
		err = r.cached.LookUp(r.q.Cache, r.q.Snapshot, &r.wanted, r.next, r.asOf)
		r.next++
	default:
		if err = r.reader.Seek(r.wanted.Bytes(r.next)); err == nil {
			err = r.enterKey()
		}
		r.next++
	}
	return r.inKey || r.inPrefix || r.next < r.wanted.Len(), err
}

func (r *readView) enterKey() (err error) {
	if r.view.Fixed == nil {
		_, err = r.reader.Append(r.asOf)
	} else {
		r.inKey, r.starts = true, r.bounded
	}
	return err
}

func (r *readView) Close() {
	r.reader.Close()
	r.claim.Release()
	if r.reader.Size() > keptStateBytes {
		r.q.workspace.Grown = true
	}
}
