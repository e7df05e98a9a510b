package exec

import (
	"math"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// hop is HOP, and TUMBLE, which is a HOP that slides by its size. A row with no time is in no window.
type hop struct {
	Operator
	q *state
	plan.FixedWindow
	time eval.Expr

	batch *types.Batch
	times *types.Vector
	row   int
	// made counts the windows of row that have been yielded.
	made    int64
	sources []int32
	out     *types.Batch
}

func (q *state) newWindows(scope *eval.Scope, n *plan.Windows) (Operator, error) {
	if n.Shape == plan.Session {
		return q.newSessions(scope, n)
	}
	if (n.Size-1)/n.Slide >= types.MaxWindowsPerEvent {
		return nil, types.Errorf(types.ProgramLimitExceeded, "HOP puts each event in more than %d windows", types.MaxWindowsPerEvent).
			WithHint("Use a longer slide, or a materialized view.")
	}
	input, err := q.build(scope, n.Input)
	if err != nil {
		return nil, err
	}
	time, err := eval.Compile(scope.Over(n.Input.Output()), n.Time)
	return splitLarge(&hop{Operator: input, q: q, FixedWindow: n.FixedWindow, time: time, out: newBatch(n.Output())}, n.Output()), err
}

// checkWindowTime fails if a window of the given size around time would have no finite bounds.
func checkWindowTime(time, size int64) error {
	if time <= math.MinInt64+size || time >= math.MaxInt64-size {
		return types.Errorf(types.DatetimeFieldOverflow, "timestamp out of range for a window")
	}
	return nil
}

func (h *hop) Next() (*types.Batch, error) {
	width := len(h.out.Columns) - 2
	starts, ends := h.out.Columns[width], h.out.Columns[width+1]
	starts.Reset()
	ends.Reset()
	for h.sources = h.sources[:0]; len(h.sources) == 0; {
		if more, err := h.advance(); !more {
			return nil, err
		}
		for h.row < h.batch.Len && len(h.sources) < types.BatchRows {
			time := h.times.Ints[h.row]
			if err := checkWindowTime(time, max(h.Size, h.Slide)); err != nil {
				return nil, err
			}
			start := (floorDiv(time-h.Size, h.Slide) + 1 + h.made) * h.Slide
			if start > time || h.times.IsNull(h.row) {
				h.row, h.made = h.row+1, 0
				continue
			}
			starts.Ints, ends.Ints = append(starts.Ints, start), append(ends.Ints, start+h.Size)
			h.sources, h.made = append(h.sources, int32(h.row)), h.made+1
		}
	}
	vec.GatherAll(h.out.Columns[:width], h.batch.Columns, h.sources)
	h.out.Len = len(h.sources)
	return h.out, nil
}

func floorDiv(x, positive int64) int64 {
	if x%positive < 0 {
		return x/positive - 1
	}
	return x / positive
}

func (h *hop) advance() (more bool, err error) {
	if h.batch != nil && h.row < h.batch.Len {
		return true, nil
	}
	if h.batch, err = h.q.pull(h.Operator); h.batch == nil {
		return false, err
	}
	h.row, h.made = 0, 0
	h.times, err = h.time.Eval(h.batch)
	return err == nil, err
}

func (h *hop) Close() {
	h.batch = nil
	h.Operator.Close()
}
