package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// Naming returns the ID of each timeline that a view's plan needs. It may give the ID of
// another view's if that has the same signature. An empty signature is like no other.
type Naming func(signature string) catalog.ID

// viewLowering turns the query of a materialized view into its incremental plan. It
// starts from the plan as bound, so that no new rewrite can change what a timeline stores.
type viewLowering struct {
	ctx   *Context
	views Views
	name  Naming
	// mentioned holds every column that the query uses anywhere.
	mentioned columnSet

	relation *catalog.Relation
	view     *plan.View
}

// LowerView works out how to keep a materialized view, or says why it cannot be kept.
// ctx is in UTC. The definition that it returns lacks an ID, a name and the text.
func LowerView(ctx *Context, views Views, query *ast.Query, name Naming) (*catalog.Relation, *plan.View, error) {
	bound, err := Bind(ctx, query)
	if err != nil {
		return nil, nil, err
	}
	l := viewLowering{ctx: ctx, views: views, name: name, relation: RelationOf(bound, catalog.MaterializedView), view: new(plan.View)}
	if err := checkRepeatable(bound); err != nil {
		return nil, nil, err
	}
	moveWhereIntoJoins(bound.Root)
	l.mentioned = mentionedIn(bound.Root)
	branches, err := l.branchesOf(bound.Root)
	if err != nil {
		return nil, nil, err
	}
	outputs := columnExprs(bound.Root.Output())
	switch first := branches[0]; {
	case first.aggregate != nil && len(branches) == 1:
		err = l.lowerAggregate(first, outputs)
	case slices.ContainsFunc(branches, (*branch).aggregates):
		err = notIncremental("UNION ALL over aggregates").WithHint(plainViewHint)
	default:
		err = l.lowerRowByRow(branches, outputs)
	}
	if err != nil {
		return nil, nil, err
	}
	if l.relation.Computed {
		l.view = &plan.View{Lineage: l.view.Lineage}
	}
	l.relation.Timeline = l.view.Timeline
	return l.relation, l.view, nil
}

// RelationOf returns the columns and inputs of a relation that a query defines.
func RelationOf(bound *Query, kind catalog.Kind) *catalog.Relation {
	relation := &catalog.Relation{Kind: kind, Version: 1, Shape: catalog.Shape{Key: catalog.NoColumn, Time: catalog.NoColumn}}
	for _, field := range bound.Fields {
		relation.Columns = append(relation.Columns, catalog.Column{Name: field.Name, Type: field.Type})
	}
	for _, r := range bound.Relations {
		input := catalog.Input{ID: r.ID, Name: r.Name}
		if r.Kind == catalog.Stream || r.Kind == catalog.Table && !r.System {
			input.Shape = &r.Shape
		}
		relation.Inputs = append(relation.Inputs, input)
	}
	for _, r := range bound.Versions {
		relation.Inputs = append(relation.Inputs, catalog.Input{ID: r.ID, Name: r.Name, Pinned: true})
	}
	return relation
}

func checkRepeatable(bound *Query) (refusal error) {
	if len(bound.Params) > 0 {
		refusal = types.Errorf(types.FeatureNotSupported, "a materialized view cannot have parameters")
	}
	plan.WalkCalls(bound.Root, func(f *fn.Signature) {
		if f.Volatility == fn.Volatile {
			refusal = notIncremental(f.Name + "(), which is volatile: a rebuilt view would differ")
		}
	})
	plan.WalkNodes(bound.Root, func(n plan.Node) {
		if len(plan.Subqueries(n)) > 0 {
			refusal = notIncremental("a subquery in an expression").WithHint(plainViewHint)
		}
	})
	return refusal
}

// mentionedIn leaves out a column that is only passed along, or only used to join.
func mentionedIn(root plan.Node) columnSet {
	mentioned := newColumnSet(root.Output()...)
	plan.WalkNodes(root, func(node plan.Node) {
		switch n := node.(type) {
		case *plan.Append, *plan.Shared:
			for _, input := range plan.Inputs(n) {
				mentioned.add(input.Output()...)
			}
		case *plan.Project:
			for i, e := range n.Exprs {
				if e != n.Columns[i] && !isJoinedTime(n, i) {
					mentioned.add(plan.ColumnsOf(e)...)
				}
			}
		case *plan.Join, *plan.Scan:
		default:
			for _, slot := range plan.ExprSlots(n) {
				mentioned.add(plan.ColumnsOf(*slot)...)
			}
		}
	})
	return mentioned
}

// lowerRowByRow stores the view's rows as a stream's are, under the key and time of their input.
func (l *viewLowering) lowerRowByRow(branches []*branch, outputs []plan.Expr) (err error) {
	if slices.ContainsFunc(branches, func(b *branch) bool { return b.windows != nil }) {
		return notIncremental("fixed windows and no GROUP BY").WithHint("Group by window_start and window_end, or use a plain view.")
	}
	r := l.relation
	r.Events = true
	r.Key = slices.IndexFunc(outputs, func(e plan.Expr) bool { return inEvery(branches, (*branch).isEntity, e) })
	r.Time = slices.IndexFunc(outputs, func(e plan.Expr) bool { return inEvery(branches, (*branch).isTime, e) })
	r.PlaceValues()
	var keys, values []plan.Expr
	if r.Key != catalog.NoColumn {
		keys = outputs[r.Key : r.Key+1]
	}
	for i, output := range outputs {
		if r.Columns[i].NotNull = inEvery(branches, (*branch).isNeverNull, output); r.IsStored(i) {
			values = append(values, output)
		}
	}
	l.view.Lineage = lineageOfAll(branches)
	l.view.Timeline, err = l.derive(branches, keys, values)
	return err
}

// ReadsSlot reports whether a query uses the column that a stream keeps in a slot.
func ReadsSlot(bound *Query, stream catalog.ID, slot plan.Slot) (reads bool) {
	mentioned := mentionedIn(bound.Root)
	plan.WalkNodes(bound.Root, func(n plan.Node) {
		for _, e := range plan.ExprSlots(n) {
			if _, passesAlong := n.(*plan.Project); !passesAlong {
				mentioned.add(plan.ColumnsOf(*e)...)
			}
		}
	})
	plan.WalkNodes(bound.Root, func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); ok && scan.Relation.ID == stream {
			for i, ordinal := range scan.Ordinals {
				reads = reads || ordinal >= 0 && mentioned[scan.Columns[i]] && plan.SlotOf(&scan.Relation.Shape, ordinal) == slot
			}
		}
	})
	return reads
}
