package maintain

import (
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// inlet runs one plan.Inlet.
type inlet struct {
	*check
	keyParts         int
	branch, branches int64

	out                                storage.Rows
	times, arrivals, variants, commits []int64
}

func newInlet(stage Stage, branch int) (*inlet, error) {
	c, err := newCheck(stage.Name, stage.Inlets[branch].From, stage.Inlets[branch].Pipeline)
	in := &inlet{check: c, keyParts: stage.KeyParts, branch: int64(branch), branches: int64(len(stage.Inlets))}
	in.out.Keys = types.NewVector(types.Bytea)
	return in, err
}

// apply lends the derived rows to use, a few at a time if their values are large.
func (in *inlet) apply(rows *storage.Rows, use func(*storage.Rows) error) error {
	switch derived, err := in.derive(rows); {
	case eval.IsCrowded(err):
		return eval.Halve(0, len(rows.Times), func(lo, hi int) error { return in.apply(rows.Slice(lo, hi), use) })
	case err != nil:
		return blame(in.view, err)
	default:
		return use(derived)
	}
}

func (in *inlet) derive(rows *storage.Rows) (*storage.Rows, error) {
	outputs, kept, err := in.pipeline.Run(in.batcher.OfRows(rows))
	if in.out.Times = nil; err != nil || outputs.Len == 0 {
		return &in.out, err
	}
	in.out.Times = timeline.Kept(rows.Times, kept, &in.times)
	in.out.Variants = timeline.Kept(rows.Variants, kept, &in.variants)
	in.out.Commits = timeline.Kept(rows.Commits, kept, &in.commits)
	in.out.Arrivals = timeline.Kept(rows.Arrivals, kept, &in.arrivals)
	if in.branches > 1 {
		// One row may pass through several branches, and each copy needs a number of its own.
		in.arrivals = append(in.arrivals[:0], in.out.Arrivals...)
		for i, arrival := range in.arrivals {
			in.arrivals[i] = arrival*in.branches + in.branch
		}
		in.out.Arrivals = in.arrivals
	}
	in.out.Columns = outputs.Columns[in.keyParts:]
	return &in.out, EncodeKeys(in.out.Keys, outputs.Columns[:in.keyParts], outputs.Len)
}

// applyExcusing passes on the rows derived from all but the excused. use must not fail on a row's values.
func (in *inlet) applyExcusing(rows *storage.Rows, excuse excuse, use func(*storage.Rows) error) error {
	return excusing(rows, excuse, func(rows *storage.Rows) error { return in.apply(rows, use) })
}
