package planner

import (
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// bindRecursive binds a query of a WITH RECURSIVE, which need not refer to itself.
func (w *withQuery) bindRecursive(s *scope) (*result, error) {
	defer func() { w.readSelf = nil }()
	union, ok := w.Query.Body.(*ast.SetOp)
	if !ok || union.Kind != ast.Union {
		w.readSelf = func(ast.Node) (*result, error) {
			return nil, errorAt(w, types.InvalidRecursion,
				"recursive query %q does not have the form non-recursive-term UNION [ALL] recursive-term", w.Name)
		}
		return s.bindQuery(w.Query, typedColumns)
	}
	w.readSelf = func(at ast.Node) (*result, error) { return nil, w.errReference(at, "within its non-recursive term") }
	return s.withTables(w.Query.With, func(s *scope) (*result, error) {
		seed, err := s.bindQuery(union.Left, untypedColumns)
		if err != nil {
			return nil, err
		}
		var previous *plan.Previous
		var reference ast.Node
		w.readSelf = func(at ast.Node) (*result, error) {
			if previous != nil {
				return nil, w.errReference(at, "more than once")
			}
			previous, reference = &plan.Previous{}, at
			return w.previousRound(s, seed, previous)
		}
		step, err := s.bindQuery(union.Right, untypedColumns)
		switch {
		case err != nil:
			return nil, err
		case previous != nil && isArranged(w.Query):
			return nil, errorAt(w.Query, types.FeatureNotSupported, "ORDER BY, LIMIT and OFFSET in a recursive query are not implemented")
		case previous != nil:
			if err := w.checkStep(step.node, previous, reference); err != nil {
				return nil, err
			}
			return w.recur(s, union, seed, step, previous)
		}
		rows, err := s.combine(union, seed, step)
		if err != nil || !isArranged(w.Query) {
			return rows, err
		}
		return s.newLevel().arrangeResult(rows, w.Query)
	})
}

func (w *withQuery) errReference(at ast.Node, where string) error {
	return errorAt(at, types.InvalidRecursion, "recursive reference to query %q must not appear %s", w.Name, where)
}

// previousRound gives previous the columns of the seed, whose untyped ones become text.
func (w *withQuery) previousRound(s *scope, seed *result, previous *plan.Previous) (*result, error) {
	settled := plan.Types(fieldValues(seed.fields))
	for i, t := range settled {
		if t == types.Unknown {
			settled[i] = types.Text
		}
	}
	if _, err := s.conform(seed, settled, fn.Implicit, false); err != nil {
		return nil, err
	}
	previous.Columns = copyColumns(seed.columns())
	fields, err := w.rename(fieldsOver(seed.fields, previous.Columns))
	return &result{node: previous, fields: fields}, err
}

func (w *withQuery) recur(s *scope, union *ast.SetOp, seed, step *result, previous *plan.Previous) (*result, error) {
	common, err := setOpTypes(union, seed, step)
	if err != nil {
		return nil, err
	}
	for i, column := range previous.Columns {
		if column.T != common[i] {
			return nil, errorAt(seed.places[i], types.DatatypeMismatch,
				"recursive query %q column %d has type %s in non-recursive term but type %s overall", w.Name, i+1, column.T, common[i]).
				WithHint("Cast the output of the non-recursive term to the correct type.")
		}
	}
	node := &plan.Recursive{Columns: copyColumns(previous.Columns), Seed: seed.visible(), Distinct: !union.All, Previous: previous}
	if node.Step, err = s.conform(step, common, fn.Implicit, false); err != nil {
		return nil, err
	}
	return &result{node: node, fields: fieldsOver(seed.fields, node.Columns), places: seed.places, time: seed.time.with(step.time)}, nil
}

// checkStep refuses a step whose rows for two rounds together are not those for each round apart.
func (w *withQuery) checkStep(step plan.Node, previous *plan.Previous, reference ast.Node) error {
	path := pathTo(step, previous, map[plan.Node]bool{})
	if path == nil {
		return w.errReference(reference, "within a subquery")
	}
	for i, n := range path[1:] {
		switch below := path[i]; n := n.(type) {
		case *plan.Join:
			if n.Kind == plan.FullJoin || n.Kind == plan.LeftJoin && below == n.Right || n.Kind == plan.RightJoin && below == n.Left {
				return w.errReference(reference, "within an outer join")
			}
		case *plan.SetOp:
			if n.Except && (n.All || below == n.Right) {
				return w.errReference(reference, "within EXCEPT")
			}
			if n.All {
				return w.errReference(reference, "within INTERSECT")
			}
		case *plan.Aggregate:
			if len(n.Calls) > 0 {
				return errorAt(reference, types.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term")
			}
		}
	}
	return nil
}

// pathTo lists the nodes from a leaf up to n, or nothing if the leaf is not among n's inputs.
func pathTo(n, leaf plan.Node, searched map[plan.Node]bool) []plan.Node {
	if n == leaf {
		return []plan.Node{n}
	}
	if searched[n] {
		return nil
	}
	searched[n] = true
	for _, input := range plan.Inputs(n) {
		if path := pathTo(input, leaf, searched); path != nil {
			return append(path, n)
		}
	}
	return nil
}
