package planner

import (
	"math"
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// fitRetention refuses a view that would need rows after they are dropped,
// and gives running aggregates a timeline in which to keep those rows' share.
func (l *aggregateLowering) fitRetention() error {
	length, stream := l.view.Lineage.Retention(l.ctx.Catalog)
	if stream == nil {
		return nil
	}
	refuse := func(format string) *types.Error {
		return types.Errorf(types.InvalidParameterValue, format, stream.Name, plan.FormatLength(stream.Options.Retention))
	}
	a, running := l.result, false
	if l.relation.Computed {
		return notIncremental("an aggregate over fixed windows whose stream has a retention").WithHint("Aggregate the stream itself.")
	}
	if a.Fixed != nil {
		if a.Fixed.Size > length {
			return refuse("a window is longer than stream %q keeps its rows, which is %s")
		}
		return nil
	}
	for _, call := range a.Calls {
		switch w := call.Window; {
		case w.Oldest != math.MaxInt64 && w.Oldest >= length || w.Newest > length:
			return refuse("a window is longer than stream %q keeps its rows, which is %s")
		case w.Oldest == math.MaxInt64 && !slices.Contains(a.Groups, call.Result):
			running = true
		}
	}
	if !running {
		return nil
	}
	// Only then can ERASE find an entity's share of the dropped rows.
	entity := slices.IndexFunc(l.keys, func(key plan.Expr) bool { return inEvery(l.inputs, (*branch).isEntity, key) })
	if entity < 0 || len(l.view.Lineage.Streams) > 1 || len(l.view.Lineage.Joins) > 0 {
		return refuse("stream %q keeps its rows for %s, so a running aggregate must read it alone and group by its KEY").
			WithHint("Group by the KEY, or give the aggregate a window.")
	}
	a.Carry = &plan.Carry{Timeline: l.timeline(""), EntityPart: entity}
	for _, call := range a.Calls {
		if call.Window.Oldest == math.MaxInt64 {
			a.Carry.Calls = append(a.Carry.Calls, call)
		}
	}
	return nil
}
