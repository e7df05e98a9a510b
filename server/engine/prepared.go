package engine

import (
	"context"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// prepared is a statement of the extended protocol. It is planned again when the schema changes.
type prepared struct {
	session   *session
	node      ast.Statement // nil if the text has no statement
	params    []types.Type
	utcParams []int
	fields    []types.Field
	planned   *planned // nil for a command
}

func (s *session) Prepare(text string, params []types.Type) (pgwire.Statement, error) {
	nodes, err := sql.Parse(text)
	p := &prepared{session: s, params: params}
	switch {
	case err != nil:
		return nil, err
	case len(nodes) > 1:
		return nil, types.Errorf(types.SyntaxError, "cannot insert multiple commands into a prepared statement")
	case len(nodes) == 0:
		return p, nil
	case s.block.status == pgwire.TxFailed && !endsTransaction(nodes[0]):
		return nil, errInFailedTransaction()
	}
	p.node, p.fields = nodes[0], commandFields(nodes[0])
	subject := p.node
	switch node := subject.(type) {
	case *ast.Explain:
		subject = node.Statement
	case *ast.CreateTableAs:
		subject = node.Query
	}
	if !isPlannable(subject) {
		return p, nil
	}
	if _, err := s.startStatement(context.Background()); err != nil {
		return nil, err
	}
	planned, err := s.plan(subject, params, false)
	if err != nil {
		return nil, err
	}
	if p.params, p.utcParams = planned.Params, planned.UTCParams; subject == p.node {
		p.planned, p.fields = planned, planned.fields
	}
	return p, nil
}

func (p *prepared) Params() []types.Type  { return p.params }
func (p *prepared) UTCParams() []int      { return p.utcParams }
func (p *prepared) Fields() []types.Field { return p.fields }

func (p *prepared) Execute(ctx context.Context, params []*types.Vector) (pgwire.Result, error) {
	if p.node == nil {
		return nil, nil
	}
	s := p.session
	s.script.total = 1
	return s.withTimeout(ctx, func(ctx context.Context) (pgwire.Result, error) {
		if p.planned == nil {
			return s.command(ctx, p.node, params)
		}
		at, err := s.startStatement(ctx)
		if err != nil {
			return nil, err
		}
		if !p.planned.fits(s) {
			planned, err := s.plan(p.node, p.params, false)
			if err != nil {
				return nil, err
			}
			p.planned = planned
		}
		return p.planned.execute(ctx, s, at, params)
	})
}

// checkParamCount refuses a statement that names a parameter which it was not given.
func checkParamCount(named []types.Type, given int) error {
	if len(named) > given {
		return types.Errorf(types.UndefinedParameter, "there is no parameter $%d", len(named))
	}
	return nil
}
