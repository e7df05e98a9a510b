package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// binder holds what is common to all the scopes of one statement.
type binder struct {
	ctx   *Context
	facts Facts
	// lifted holds the parameter of each of facts.Literals, to be numbered after the last $n.
	lifted []*plan.Param
	// liftTimes allows the literals of an AS OF to be lifted.
	// comparedLiftedTimes says that the plan came to depend on whether two of them are equal.
	liftTimes, comparedLiftedTimes bool
	// changed is the target of an UPDATE or a DELETE, which is read only if its columns are named.
	changed *ast.Table
	// uses logs each reference to a column by name.
	uses []columnUse
	// subqueryNames holds the name of each scalar subquery's column.
	subqueryNames map[*ast.Subquery]string
	// defaults holds the DEFAULT of each column, which many rows of an INSERT may ask for.
	defaults map[*catalog.Column]plan.Expr
	// final is the AS OF that covers the whole statement, if there is one.
	final *readTime
	// viewScans holds the scans that are views or stand inside one.
	viewScans map[*plan.Scan]bool
	// relations, expanded and depth count toward the limits on what a statement may grow into.
	relations, expanded, depth int
}

func newBinder(ctx *Context) *binder {
	return &binder{
		ctx:           ctx,
		facts:         Facts{Params: slices.Clone(ctx.Params)},
		liftTimes:     true,
		subqueryNames: map[*ast.Subquery]string{},
		defaults:      map[*catalog.Column]plan.Expr{},
		viewScans:     map[*plan.Scan]bool{},
	}
}

// finish completes the facts of a statement whose plans are all bound.
func (b *binder) finish(roots ...plan.Node) (Facts, error) {
	if i := slices.Index(b.facts.Params, types.Unknown); i >= 0 {
		return Facts{}, errIndeterminateParam(i)
	}
	for i, param := range b.lifted {
		param.Index = len(b.facts.Params) + i
	}
	for _, root := range roots {
		plan.WalkCalls(root, func(f *fn.Signature) { b.facts.UsesZone = b.facts.UsesZone || f.Volatility == fn.Stable })
		b.warnOfMixedTimes(root)
	}
	return b.facts, nil
}

func (b *binder) noteRelation(relation *catalog.Relation) {
	if !slices.Contains(b.facts.Relations, relation) {
		b.facts.Relations = append(b.facts.Relations, relation)
	}
}

// expand binds text again that the statement holds only by name: that of a view or a WITH query.
func (b *binder) expand(bind func() (*result, error)) (*result, error) {
	if b.depth >= types.MaxViewDepth {
		return nil, types.Errorf(types.StatementTooComplex, "views are nested more than %d deep", types.MaxViewDepth)
	}
	b.depth++
	defer func() { b.depth-- }()
	return bind()
}

// charge counts expressions that the statement's own text does not pay for.
func (b *binder) charge(expressions int) error {
	if b.expanded += expressions; b.expanded > types.MaxExpandedExprs {
		return types.Errorf(types.StatementTooComplex,
			"the statement has more than %d expressions once its views are expanded", types.MaxExpandedExprs)
	}
	return nil
}

// located gives err the position of a node, unless it has one.
func located(err error, node ast.Node) error {
	if err == nil {
		return nil
	}
	return types.AsError(err).At(node.Pos())
}

func errorAt(node ast.Node, code types.Code, format string, args ...any) *types.Error {
	return types.Errorf(code, format, args...).At(node.Pos())
}

func unsupportedAt(node ast.Node, construct string) *types.Error {
	return types.Unsupported(construct).At(node.Pos())
}

// inStoredText restates an error that arose in the catalog's text, where its position means nothing.
func inStoredText(err error, format string, args ...any) error {
	restated := types.AsError(err)
	restated.Position = 0
	if restated.Where != "" {
		return restated
	}
	return restated.Within(format, args...)
}

// startOf returns the leftmost position of an expression, where PostgreSQL points at it as a whole.
func startOf(e ast.Expr) ast.At {
	var first ast.Expr
	switch e := e.(type) {
	case *ast.Operator:
		first = e.Args[0]
	case *ast.And:
		first = e.Args[0]
	case *ast.Or:
		first = e.Args[0]
	case *ast.Between:
		first = e.Expr
	case *ast.In:
		first = e.Expr
	case *ast.Quantified:
		first = e.Left
	case *ast.Subquery:
		first = e.Left
	case *ast.Cast:
		first = e.Expr
	case *ast.Collate:
		first = e.Expr
	case *ast.Subscript:
		first = e.Expr
	}
	if first == nil {
		return ast.At(e.Pos())
	}
	return min(ast.At(e.Pos()), startOf(first))
}
