package maintain

import (
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// check runs some of a view's expressions on rows that are being written.
type check struct {
	view     string
	batcher  *timeline.Batcher
	pipeline *timeline.Pipeline
}

func newCheck(view string, source plan.Source, steps plan.Pipeline) (*check, error) {
	source = source.Only(steps.Uses())
	pipeline, err := timeline.NewPipeline(source.Columns, steps)
	return &check{view: view, batcher: timeline.NewBatcher(source), pipeline: pipeline}, err
}

// newChecks covers each input of the view's aggregates that could fail and is not yet checked.
// Reads compute those later, and must not be the first to meet a bad row.
func newChecks(view View, checked map[string]bool) ([]*check, error) {
	if view.Aggregation == nil {
		return nil, nil
	}
	var checks []*check
	for _, call := range view.Aggregation.Calls {
		if checked[call.Input] || !slices.ContainsFunc(slices.Concat(call.Args, call.Filter), computes) {
			continue
		}
		checked[call.Input] = true
		c, err := newCheck(view.Name, view.Aggregation.Source, call.Pipeline())
		if err != nil {
			return nil, err
		}
		checks = append(checks, c)
	}
	return checks, nil
}

func computes(e plan.Expr) bool { return len(plan.Operands(e)) > 0 }

func runChecks(checks []*check, rows *storage.Rows) error {
	for _, c := range checks {
		if _, _, err := c.pipeline.Run(c.batcher.OfRows(rows)); err != nil {
			return blame(c.view, err)
		}
	}
	return nil
}

// blame names the view in an error, unless one further on is named already.
func blame(view string, err error) error {
	const in = ` in materialized view "`
	if err == nil || strings.Contains(err.Error(), in) {
		return err
	}
	failure := types.AsError(err)
	failure.Message += in + view + `"`
	return failure
}

// feed runs one plan.Feed.
type feed struct {
	*check
	keyParts         int
	branch, branches int64

	out                                storage.Rows
	times, arrivals, variants, commits []int64
}

func newFeed(stage Stage, branch int) (*feed, error) {
	c, err := newCheck(stage.Name, stage.Feeds[branch].From, stage.Feeds[branch].Pipeline)
	f := &feed{check: c, keyParts: stage.KeyParts, branch: int64(branch), branches: int64(len(stage.Feeds))}
	f.out.Keys = types.NewVector(types.Bytea)
	return f, err
}

// apply returns the derived rows, borrowed until the next call.
func (f *feed) apply(rows *storage.Rows) (*storage.Rows, error) {
	outputs, kept, err := f.pipeline.Run(f.batcher.OfRows(rows))
	if f.out.Times = nil; err != nil || outputs.Len == 0 {
		return &f.out, blame(f.view, err)
	}
	f.out.Times = timeline.Kept(rows.Times, kept, &f.times)
	f.out.Variants = timeline.Kept(rows.Variants, kept, &f.variants)
	f.out.Commits = timeline.Kept(rows.Commits, kept, &f.commits)
	f.out.Arrivals = timeline.Kept(rows.Arrivals, kept, &f.arrivals)
	if f.branches > 1 {
		// One row may pass through several branches, and each copy needs a number of its own.
		f.arrivals = append(f.arrivals[:0], f.out.Arrivals...)
		for i, arrival := range f.arrivals {
			f.arrivals[i] = arrival*f.branches + f.branch
		}
		f.out.Arrivals = f.arrivals
	}
	f.out.Columns = outputs.Columns[f.keyParts:]
	return &f.out, blame(f.view, EncodeKeys(f.out.Keys, outputs.Columns[:f.keyParts], outputs.Len))
}

// applyExcusing passes on the rows derived from all but the excused. use must not fail on a row's values.
func (f *feed) applyExcusing(rows *storage.Rows, excuse excuse, use func(*storage.Rows) error) error {
	return excusing(rows, excuse, func(rows *storage.Rows) error {
		derived, err := f.apply(rows)
		if err != nil {
			return err
		}
		return use(derived)
	})
}
