package engine

import (
	"context"

	"github.com/lookbackdb/lookback/pgwire"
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
	// large is nil unless the plan takes enough memory to be counted.
	large *largePlan
}

func (s *session) Prepare(ctx context.Context, text string, params []types.Type) (pgwire.Statement, error) {
	key := statementKey(text[:min(len(text), longestCachedText)], params)
	if cached := s.plans.plans[key]; cached != nil {
		if _, err := s.startStatement(ctx); err != nil {
			return nil, err
		}
		if statement := cached.statement; cached.fits(s) {
			return &statement, nil
		}
	}
	nodes, bytes, err := s.parse(ctx, text)
	switch {
	case err != nil:
		return nil, err
	case len(nodes) > 1:
		return nil, types.Errorf(types.SyntaxError, "cannot insert multiple commands into a prepared statement")
	case len(nodes) == 0:
		return &prepared{session: s, params: params}, nil
	case s.block.status == pgwire.TxFailed && !endsTransaction(nodes[0]):
		return nil, errInFailedTransaction()
	}
	statement, err := s.prepare(nodes[0], params)
	switch p, ok := statement.(*prepared); {
	case !ok || p.planned == nil:
	case bytes <= largePlanBytes && len(text) < longestCachedText:
		s.plans.put(key, &cachedPlan{planned: p.planned, statement: *p, bytes: len(key)})
	default:
		p.large = &largePlan{text: text, bytes: int64(bytes)}
		s.exchange.plans = append(s.exchange.plans, p)
	}
	return statement, err
}

func (s *session) prepare(node ast.Statement, params []types.Type) (pgwire.Statement, error) {
	p := &prepared{session: s, node: node, params: params, fields: commandFields(node)}
	subject := p.node
	switch node := subject.(type) {
	case *ast.Subscribe:
		return p, s.describeSubscription(node, p)
	case *ast.Explain:
		subject = node.Statement
	case *ast.Fetch, *ast.Execute:
		return referring{p}, nil
	case *ast.Declare:
		if node.Query != nil {
			subject = node.Query
		}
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
	if err := p.restore(ctx); err != nil || p.node == nil {
		return nil, err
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
		return p.run(ctx, at, params)
	})
}

func (p *prepared) run(ctx context.Context, at moment, params []*types.Vector) (pgwire.Result, error) {
	if !p.planned.fits(p.session) {
		planned, err := p.session.plan(p.node, p.params, false)
		if err != nil {
			return nil, err
		}
		p.planned = planned
	}
	return p.planned.execute(ctx, p.session, at, params)
}

// checkParamCount refuses a statement that names a parameter which it was not given.
func checkParamCount(named []types.Type, given int) error {
	if len(named) > given {
		return types.Errorf(types.UndefinedParameter, "there is no parameter $%d", len(named))
	}
	return nil
}
