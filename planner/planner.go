// Package planner turns a syntax tree into a plan, in stages. Bind resolves names and
// types, Optimize rewrites the result, and lowering turns its scans into reads of timelines.
package planner

import (
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// Context is what planning depends on besides the statement. Planning does not change it.
type Context struct {
	Catalog *catalog.Catalog
	// Zone is the session's time zone. Nil means UTC.
	Zone *time.Location
	// Evaluate computes, in Zone, an expression of constants. Without it no call is folded.
	Evaluate func(plan.Expr) (*types.Vector, error)
	// Params holds the types that the client gave. Unknown and missing ones are inferred.
	Params []types.Type
	// LiftLiterals makes parameters of literals, so that the plan can serve other values.
	LiftLiterals bool
	// Authorize, unless nil, is asked about each relation that the statement names, before anything
	// that could tell of its columns. It is not asked about those inside views.
	Authorize func(*catalog.Relation, catalog.Privileges) error
	// VisibleKeys, unless nil, may limit the statement to some keys of a stream that it names.
	VisibleKeys func(*catalog.Relation) (keys *types.Vector, limited bool)
}

func (c *Context) visibleKeys(relation *catalog.Relation) (keys *types.Vector, limited bool) {
	if c.VisibleKeys == nil {
		return nil, false
	}
	return c.VisibleKeys(relation)
}

func (c *Context) authorize(relation *catalog.Relation, privilege catalog.Privileges) error {
	if c.Authorize == nil {
		return nil
	}
	return c.Authorize(relation, privilege)
}

// Facts is what binding learns of a statement besides its plan.
type Facts struct {
	// Params has the type of each $n.
	Params []types.Type
	// UTCParams lists, by index, the parameters of an AS OF: their text is read in UTC.
	UTCParams []int
	// Literals[i] is the plan.Param whose Index is len(Params) + i.
	// The plan holds only for the present values of the literals that are not listed.
	Literals []Literal
	// Relations lists those that the statement names, once each, and not those inside its views.
	Relations []*catalog.Relation
	// Versions lists those that it names with VERSION.
	Versions []*catalog.Relation
	Warnings []*types.Error
	// UsesZone says that the plan holds only in the Context's zone.
	UsesZone bool
}

// Query is a bound query.
type Query struct {
	Facts
	// Root yields one column for each field.
	Root   plan.Node
	Fields []types.Field
	// WithEvents yields Root's columns and then each row's event time and arrival, or is nil if
	// the rows have none. It shares nodes with Root, so only one of the two may be optimized.
	WithEvents plan.Node
}

// Bind resolves the names and types in a query.
func Bind(ctx *Context, query *ast.Query) (*Query, error) {
	return bindStatement(ctx, func(b *binder) (*Query, error) {
		rows, err := b.rootScope().bindOutermost(query, typedColumns)
		if err != nil {
			return nil, err
		}
		bound := &Query{Root: rows.visible(), Fields: resultFields(rows.fields)}
		if rows.events != nil {
			bound.WithEvents = rows.node
		}
		bound.Facts, err = b.finish(bound.Root)
		return bound, err
	})
}

// bindStatement runs bind, a second time if the plan turns out to depend on the value of a lifted AS OF.
func bindStatement[T any](ctx *Context, bind func(*binder) (T, error)) (T, error) {
	b := newBinder(ctx)
	bound, err := bind(b)
	if b.comparedLiftedTimes {
		b = newBinder(ctx)
		b.liftTimes = false
		return bind(b)
	}
	return bound, err
}

func resultFields(fields []field) []types.Field {
	described := make([]types.Field, len(fields))
	for i, f := range fields {
		described[i] = types.Field{Name: f.name, Type: f.value.Type()}
	}
	return described
}
