package exec

import (
	"math"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// readRows scans a timeline whole, or once for each key.
type readRows struct {
	access
	scan    storage.Scan
	scanner storage.Scanner
	nextKey int
	// The wanted times are from earliest to latest. The scan may have only a slice of them.
	earliest, latest int64
	end              endSlices

	batcher *timeline.Batcher
	inRange []int32
	view    *types.Batch
}

// Passed keys are worth seeking while there is one for every rowsPerSeek rows, or they are few.
const rowsPerSeek, fewKeys = 256, 64

func (q *state) newReadRows(scope *eval.Scope, n *plan.ReadRows) (Operator, error) {
	r := &readRows{batcher: timeline.NewBatcher(n.Source), view: newBatch(n.Output())}
	r.access = access{Access: &n.Access, q: q, relation: n.Relation.Name, timeline: storage.TimelineID(n.Source.Timeline)}
	r.scan = storage.Scan{Timeline: r.timeline, Columns: r.batcher.Values}
	return splitLarge(r, n.Output()), r.compile(scope, n)
}

func (r *readRows) Open() error {
	if err := r.evaluate(math.MaxInt64); err != nil {
		return err
	}
	// Waiting for room now, with no page in hand, lets any number of sessions read large values.
	if err := r.q.admit(min(r.q.Snapshot.LargestPage(r.scan.Timeline), types.MaxValueBytes)); err != nil {
		return err
	}
	if r.parts > len(r.Keys) && int64(r.wanted.Len()) > fewKeys+r.q.Snapshot.Rows(r.scan.Timeline)/rowsPerSeek {
		r.parts = 0
		r.wanted.Reset()
		r.wanted.AppendBytes(nil)
	}
	r.scan.OneKey, r.scan.Least, r.scan.Beyond = r.parts > 0, r.least, r.beyond
	r.nextKey, r.end.goal, r.scan.KnownAt, r.earliest, r.latest = 0, nil, r.knownAt, r.Past.Floor, r.asOf
	for i, bound := range r.Bounds {
		if time := timeOrNever(r.bounds[i], 0); bound.Upper {
			r.latest = min(r.latest, time)
		} else {
			r.earliest = max(r.earliest, time)
		}
	}
	return nil
}

func (r *readRows) Next() (*types.Batch, error) {
	for {
		if err := r.q.interrupted(); err != nil {
			return nil, err
		}
		chunk, err := r.scanner.Next()
		switch {
		case err != nil:
		case chunk != nil:
			var batch *types.Batch
			if batch, err = r.rowsInRange(chunk); batch != nil {
				return batch, nil
			}
		case r.needsSlice():
			if err = r.nextSlice(); err == nil {
				err = r.scanner.Open(r.q.Snapshot, &r.scan)
			}
		case r.nextKey == r.wanted.Len():
			return nil, nil
		default:
			r.scan.Key = r.wanted.Bytes(r.nextKey)
			r.nextKey++
			if err = r.firstSlice(); err == nil {
				err = r.scanner.Open(r.q.Snapshot, &r.scan)
			}
		}
		if err != nil {
			return nil, err
		}
	}
}

// rowsInRange returns nil if the chunk has none.
func (r *readRows) rowsInRange(chunk *storage.Chunk) (*types.Batch, error) {
	if r.scan.Earliest == math.MinInt64 && r.scan.Latest == math.MaxInt64 {
		return r.batcher.OfChunk(chunk)
	}
	r.inRange = r.inRange[:0]
	for row, time := range chunk.Page.Times()[chunk.Lo:chunk.Hi] {
		if r.scan.Earliest <= time && time <= r.scan.Latest {
			r.inRange = append(r.inRange, int32(row))
		}
	}
	if len(r.inRange) == 0 {
		return nil, nil
	}
	batch, err := r.batcher.OfChunk(chunk)
	if err != nil {
		return nil, err
	}
	return choose(r.view, batch, r.inRange), nil
}

func (r *readRows) Close() { r.scanner.Close() }
