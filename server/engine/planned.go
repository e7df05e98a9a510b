package engine

import (
	"context"
	"time"

	"github.com/lookbackdb/lookback/exec"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// planned is a query or a write, ready to run any number of times in one session.
type planned struct {
	planner.Facts
	// rightsFrom is the schema whose grants the statement passed.
	schema, rightsFrom *schema
	zone               *time.Location
	root               plan.Node
	// fields is nil for a write with no RETURNING.
	fields []types.Field
	// reads says that root reads a relation.
	reads bool
	// write is nil for a query. Otherwise root yields the rows that it writes.
	write *write
	// idle is the operators of the last execution, kept for the next.
	idle *running
}

// isPlannable reports whether plan takes a statement.
func isPlannable(node ast.Statement) bool {
	switch node.(type) {
	case *ast.Query, *ast.Insert, *ast.Update, *ast.Delete, *ast.Erase:
		return true
	}
	return false
}

func (s *session) planningContext(params []types.Type, liftLiterals bool) *planner.Context {
	ctx := planningContext(s.catalog(), s.Zone())
	ctx.Params, ctx.LiftLiterals, ctx.Authorize, ctx.VisibleKeys = params, liftLiterals, s.checkPrivilege, s.visibleKeys
	return ctx
}

func (s *session) plan(node ast.Statement, params []types.Type, liftLiterals bool) (*planned, error) {
	if err := s.checkStatement(node); err != nil {
		return nil, err
	}
	ctx, p := s.planningContext(params, liftLiterals), &planned{schema: s.schema(), rightsFrom: s.rightsFrom, zone: s.Zone()}
	if query, ok := node.(*ast.Query); ok {
		bound, err := planner.Bind(ctx, query)
		if err != nil {
			return nil, err
		}
		p.Facts, p.root, p.fields = bound.Facts, bound.Root, bound.Fields
	} else {
		command, bound, err := bindWrite(ctx, node)
		if err != nil {
			return nil, err
		}
		p.Facts, p.root, p.write = bound.Facts, bound.Root, &write{command: command, target: bound.Target, returning: bound.Returning}
		if insert, ok := node.(*ast.Insert); ok {
			p.write.rest = insert.Rest
		}
		if bound.Returning != nil {
			p.fields = bound.Returning.Fields
		}
	}
	plan.WalkNodes(p.root, func(n plan.Node) {
		_, scans := n.(*plan.Scan)
		p.reads = p.reads || scans
	})
	var err error
	p.root, err = planner.Lower(ctx, p.schema.planOf, p.root)
	return p, err
}

func bindWrite(ctx *planner.Context, node ast.Statement) (command string, bound *planner.Write, err error) {
	switch node := node.(type) {
	case *ast.Insert:
		command = insertCommand
		bound, err = planner.BindInsert(ctx, node)
	case *ast.Update:
		command = updateCommand
		bound, err = planner.BindUpdate(ctx, node)
	case *ast.Delete:
		command = deleteCommand
		bound, err = planner.BindDelete(ctx, node)
	case *ast.Erase:
		command = eraseCommand
		bound, err = planner.BindErase(ctx, node)
	}
	return command, bound, err
}

// planFor plans a statement inside a command, for one run with the given parameters.
func (s *session) planFor(node ast.Statement, params []*types.Vector) (*planned, error) {
	p, err := s.plan(node, vec.Types(params), false)
	if err != nil {
		return nil, err
	}
	return p, checkParamCount(p.Params, len(params))
}

// fits reports whether the plan holds for the session as it is now.
func (p *planned) fits(s *session) bool {
	return p.schema == s.schema() && p.rightsFrom == s.rightsFrom && (!p.UsesZone || p.zone == s.Zone())
}

// running is one execution of a plan. For a query it is also the result.
type running struct {
	planned *planned
	query   *exec.Query
	outcome readyResult
}

func (p *planned) start(ctx context.Context, s *session, at moment, params []*types.Vector) (*running, error) {
	execution, err := s.execution(ctx, at, params, p.reads)
	if err != nil {
		return nil, err
	}
	r := p.idle
	if p.idle = nil; r == nil {
		r = &running{planned: p}
		if r.query, err = exec.NewQuery(p.root); err != nil {
			return nil, err
		}
	}
	for _, warning := range p.Warnings {
		s.warn(warning)
	}
	return r, r.query.Start(execution)
}

func (p *planned) execute(ctx context.Context, s *session, at moment, params []*types.Vector) (pgwire.Result, error) {
	r, err := p.start(ctx, s, at, params)
	switch {
	case err != nil:
		return nil, err
	case p.write == nil:
		return r, nil
	}
	defer r.Close()
	return p.write.run(ctx, s, r, at, params)
}

func (r *running) Fields() []types.Field                          { return r.planned.fields }
func (r *running) Next(ctx context.Context) (*types.Batch, error) { return r.query.Next(ctx) }
func (r *running) AppendTag(dst []byte, sent int64) []byte {
	return appendCountedTag(dst, "SELECT", sent)
}

func (r *running) Close() {
	r.query.Close()
	r.planned.idle = r
}

// each passes every remaining batch to visit.
func (r *running) each(ctx context.Context, visit func(*types.Batch) error) error {
	for {
		batch, err := r.query.Next(ctx)
		if batch == nil {
			return err
		}
		if err := visit(batch); err != nil {
			return err
		}
	}
}
