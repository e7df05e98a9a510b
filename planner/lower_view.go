package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// viewLowering turns the query of a materialized view into its incremental plan. It
// starts from the plan as bound, so that no new rewrite can change what a timeline stores.
type viewLowering struct {
	ctx      *Context
	relation *catalog.Relation
	view     *plan.View
}

// LowerView works out how to keep a materialized view, or says why it cannot be kept. ctx is
// in UTC. It returns the definition less its name and text; a timeline of its own is named own.
func LowerView(ctx *Context, query *ast.Query, own catalog.ID) (*catalog.Relation, *plan.View, error) {
	bound, err := Bind(ctx, query)
	if err != nil {
		return nil, nil, err
	}
	l := viewLowering{ctx: ctx, relation: RelationOf(bound, catalog.MaterializedView), view: &plan.View{Timeline: own}}
	if err := l.checkInputs(bound); err != nil {
		return nil, nil, err
	}
	branches, err := branchesOf(ctx, bound.Root)
	if err != nil {
		return nil, nil, err
	}
	outputs := columnExprs(bound.Root.Output())
	switch aggregate, aggregates := branches[0].leaf.(*plan.Aggregate); {
	case aggregates && len(branches) == 1:
		err = l.lowerAggregate(aggregate, branches[0], outputs)
	case slices.ContainsFunc(branches, (*branch).aggregates):
		err = notIncremental("UNION ALL over aggregates").WithHint(plainViewHint)
	default:
		err = l.lowerRowByRow(branches, outputs)
	}
	if err != nil {
		return nil, nil, err
	}
	if l.relation.Computed {
		l.view = new(plan.View)
	}
	l.relation.Timeline = l.view.Timeline
	return l.relation, l.view, nil
}

// RelationOf returns the columns and inputs of a relation that a query defines.
func RelationOf(bound *Query, kind catalog.Kind) *catalog.Relation {
	relation := &catalog.Relation{Kind: kind, Key: catalog.NoColumn, Time: catalog.NoColumn}
	for _, field := range bound.Fields {
		relation.Columns = append(relation.Columns, catalog.Column{Name: field.Name, Type: field.Type})
	}
	for _, input := range bound.Relations {
		relation.Inputs = append(relation.Inputs, input.ID)
	}
	return relation
}

func (b *branch) aggregates() bool {
	_, ok := b.leaf.(*plan.Aggregate)
	return ok
}

func (l *viewLowering) checkInputs(bound *Query) error {
	var refusal *types.Error
	if len(bound.Params) > 0 {
		refusal = types.Errorf(types.FeatureNotSupported, "a materialized view cannot have parameters")
	}
	plan.WalkCalls(bound.Root, func(f *fn.Signature) {
		if f.Volatility == fn.Volatile {
			refusal = notIncremental(f.Name + "(), which is volatile: a rebuilt view would differ")
		}
	})
	plan.WalkNodes(bound.Root, func(n plan.Node) {
		scan, isScan := n.(*plan.Scan)
		switch {
		case refusal != nil:
		case len(plan.Subqueries(n)) > 0:
			refusal = notIncremental("a subquery in an expression").WithHint(plainViewHint)
		case !isScan:
		case scan.Relation.Kind == catalog.Table:
			refusal = notIncremental(fmt.Sprintf("table %q, which has no history", scan.Relation.Name)).WithHint("Put its rows in a stream.")
		case !scan.Relation.Events:
			refusal = notIncremental(fmt.Sprintf("view %q as its input: its rows change as time passes", scan.Relation.Name)).
				WithHint("Read it in a plain view, or aggregate its input again.")
		case scan.AsOf != nil:
			refusal = notIncremental("AS OF on its input").WithHint("Give AS OF when you read the view.")
		case !scan.Relation.HoldsRows():
			l.relation.Computed = true
		}
	})
	if refusal != nil {
		return refusal
	}
	return nil
}

// lowerRowByRow stores the view's rows as a stream's are, under the key and time of their input.
func (l *viewLowering) lowerRowByRow(branches []*branch, outputs []plan.Expr) error {
	if slices.ContainsFunc(branches, func(b *branch) bool { return b.windows != nil }) {
		return notIncremental("fixed windows and no GROUP BY").WithHint("Group by window_start and window_end, or use a plain view.")
	}
	r := l.relation
	r.Events = true
	r.Key = slices.IndexFunc(outputs, func(e plan.Expr) bool { return inEvery(branches, (*branch).isKey, e) })
	r.Time = slices.IndexFunc(outputs, func(e plan.Expr) bool { return inEvery(branches, (*branch).isTime, e) })
	var keys, values []plan.Expr
	if r.Key != catalog.NoColumn {
		keys = outputs[r.Key : r.Key+1]
	}
	for i, slot := range plan.Layout(r) {
		if r.Columns[i].NotNull = inEvery(branches, (*branch).isNeverNull, outputs[i]); slot.Kind == plan.SlotValue {
			values = append(values, outputs[i])
		}
	}
	return l.derive(branches, keys, values)
}

// derive gives the view a timeline of its own.
func (l *viewLowering) derive(branches []*branch, keys, values []plan.Expr) error {
	derivation := &plan.Derivation{KeyParts: len(keys)}
	for _, b := range branches {
		steps := b.pipeline(slices.Concat(keys, values))
		if slices.ContainsFunc(steps.Outputs, usesNow) || slices.ContainsFunc(steps.Steps, func(s plan.Step) bool { return usesNow(s.Expr) }) {
			return errNowBeforeAggregation()
		}
		feed := plan.Feed{From: sourceOf(b.scan()).Only(steps.Uses()), FromName: b.scan().Relation.Name, Pipeline: steps}
		derivation.Feeds = append(derivation.Feeds, feed)
		derivation.Signature += fmt.Sprintf("%d by %d: %s\n", feed.From.Timeline, len(keys), signatureOf(feed.From, steps))
	}
	l.view.Derivation = derivation
	return nil
}

// signatureOf spells a pipeline with each column named by where it comes from.
func signatureOf(source plan.Source, p plan.Pipeline) string {
	names := substitution{}
	for i, column := range source.Columns {
		names[column] = &plan.Column{Name: fmt.Sprintf("slot%d_%d", source.Slots[i].Kind, source.Slots[i].Index), T: column.T}
	}
	var text strings.Builder
	spell := func(role string, e plan.Expr) {
		fmt.Fprintf(&text, "%s %s %s;", role, e.Type(), plan.FormatExpr(names.apply(e)))
	}
	for i, step := range p.Steps {
		if step.Column == nil {
			spell("where", step.Expr)
		} else {
			names[step.Column] = &plan.Column{Name: fmt.Sprint("step", i), T: step.Column.T}
			spell("let", step.Expr)
		}
	}
	for _, output := range p.Outputs {
		spell("yield", output)
	}
	return text.String()
}
