package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// referring is a FETCH or an EXECUTE of the extended protocol, whose columns are those of whatever has the name just now.
type referring struct{ *prepared }

func (referring) FieldsVary() {}

func (r referring) Fields() []types.Field {
	switch node := r.node.(type) {
	case *ast.Fetch:
		if !node.Move {
			return r.session.client.CursorFields(node.Name)
		}
	case *ast.Execute:
		if target, err := r.session.findPrepared(node.Name); err == nil {
			return target.fields
		}
	}
	return nil
}

// prepareNamed runs PREPARE. Its statements and the protocol's share their names, as in PostgreSQL.
func (s *session) prepareNamed(node *ast.Prepare) (pgwire.Result, error) {
	params := make([]types.Type, len(node.Types))
	for i := range params {
		var err error
		if params[i], err = planner.ResolveType(node.Types[i]); err != nil {
			return nil, err
		}
	}
	statement, err := s.prepare(node.Statement, params)
	if err != nil {
		return nil, err
	}
	return &readyResult{tag: "PREPARE"}, s.client.AddStatement(node.Name, statement)
}

func errNotPrepared(name string) error {
	return types.Errorf(types.InvalidStatementName, "prepared statement %q does not exist", name)
}

// findPrepared finds only a query or a write, so an EXECUTE cannot lead to itself.
func (s *session) findPrepared(name string) (*prepared, error) {
	statement := s.client.Statement(name)
	if statement == nil {
		return nil, errNotPrepared(name)
	}
	if p, ok := statement.(*prepared); ok && p.planned != nil {
		return p, nil
	}
	return nil, types.Unsupported("EXECUTE of a statement other than a query or a write")
}

// bindPrepared returns the statement that an EXECUTE names, and the values of its parameters.
func (s *session) bindPrepared(ctx context.Context, node *ast.Execute, at moment) (*prepared, []*types.Vector, error) {
	target, err := s.findPrepared(node.Name)
	if err == nil {
		err = target.restore(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	if len(node.Args) != len(target.params) {
		return nil, nil, types.Errorf(types.SyntaxError, "wrong number of parameters for prepared statement %q", node.Name).
			WithDetail("Expected %d parameters but got %d.", len(target.params), len(node.Args))
	}
	exprs := make([]plan.Expr, len(node.Args))
	for i, arg := range node.Args {
		planning := s.planningContext(nil, false)
		if slices.Contains(target.utcParams, i) {
			planning.Zone = time.UTC
		}
		binder := planner.NewRowBinder(planning, nil, "")
		if exprs[i], err = binder.Value(planner.ExecuteClause, arg, &catalog.Column{Name: fmt.Sprint("$", i+1), Type: target.params[i]}); err != nil {
			return nil, nil, err
		}
	}
	list, err := eval.CompileList(eval.NewScope(s.rowEnv(at, nil), nil), exprs)
	if err != nil {
		return nil, nil, err
	}
	values, err := list.Eval(&types.Batch{Len: 1})
	return target, values, err
}

func (s *session) executeNamed(ctx context.Context, node *ast.Execute, at moment) (pgwire.Result, error) {
	target, params, err := s.bindPrepared(ctx, node, at)
	if err != nil {
		return nil, err
	}
	result, err := target.run(ctx, at, params)
	return result, withoutPosition(err)
}

// withoutPosition is for an error in a text other than the one that the client has just sent.
func withoutPosition(err error) error {
	if err == nil {
		return nil
	}
	failure := types.AsError(err)
	failure.Position = 0
	return failure
}

func (s *session) explainPrepared(ctx context.Context, explain ast.Explain, node *ast.Execute, at moment) ([]string, error) {
	target, params, err := s.bindPrepared(ctx, node, at)
	if err != nil {
		return nil, err
	}
	explain.Statement = target.node
	lines, err := s.explainPlan(ctx, &explain, at, params)
	return lines, withoutPosition(err)
}
