package maintain

import (
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/exec/eval"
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
	pipeline, err := timeline.NewDivisiblePipeline(source.Columns, steps)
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
		if err := c.run(rows); err != nil {
			return blame(c.view, err)
		}
	}
	return nil
}

func (c *check) run(rows *storage.Rows) error {
	_, _, err := c.pipeline.Run(c.batcher.OfRows(rows))
	if eval.IsCrowded(err) {
		return eval.Halve(0, len(rows.Times), func(lo, hi int) error { return c.run(rows.Slice(lo, hi)) })
	}
	return err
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

// IsBadRow reports whether an error is the fault of a row's values, rather than of the server or the connection.
func IsBadRow(err error) bool {
	if err == nil {
		return false
	}
	switch types.AsError(err).Code[:2] {
	case "0A", "22", "23", "54":
		return true
	}
	return false
}
