package engine

import (
	"context"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// script is the simple query that a session is running. A lone statement whose shape
// has been seen before is not parsed: its literals become the parameters of a kept plan.
type script struct {
	session     *session
	text        []byte
	fingerprint sql.Fingerprint
	// nodes is nil if cached is not.
	nodes          []ast.Statement
	cached         *cachedPlan
	total, started int
}

func (s *session) Script(ctx context.Context, text []byte) (pgwire.Script, error) {
	c := &s.script
	c.text, c.nodes, c.cached, c.total, c.started = text, nil, nil, 1, 0
	// A lexical error is left to the parser, which may have an earlier one to report.
	if len(text) <= longestCachedText && c.fingerprint.Scan(text) == nil && c.fingerprint.Statements == 1 {
		if c.cached = s.plans.find(&c.fingerprint); c.cached != nil {
			return c, nil
		}
	}
	return c, c.parse(ctx)
}

func (c *script) parse(ctx context.Context) (err error) {
	c.nodes, _, err = c.session.parse(ctx, string(c.text))
	c.total, c.cached = len(c.nodes), nil
	return err
}

func (c *script) Remaining() int { return c.total - c.started }

func (c *script) Next(ctx context.Context) (pgwire.Result, error) {
	c.started++
	return c.session.withTimeout(ctx, c.runCurrent)
}

func (c *script) runCurrent(ctx context.Context) (pgwire.Result, error) {
	s := c.session
	if c.cached == nil && !isPlannable(c.nodes[c.started-1]) {
		return s.command(ctx, c.nodes[c.started-1], nil)
	}
	at, err := s.startStatement(ctx)
	if err != nil {
		return nil, err
	}
	if c.cached != nil {
		if c.cached.fits(s) && c.cached.bind(&c.fingerprint, s.Zone()) == nil {
			return c.cached.execute(ctx, s, at, c.cached.params)
		}
		if err := c.parse(ctx); err != nil {
			return nil, err
		}
	}
	keep := c.total == 1 && len(c.text) <= longestCachedText
	p, err := s.plan(c.nodes[c.started-1], nil, keep)
	if c.nodes[c.started-1] = nil; err == nil {
		err = checkParamCount(p.Params, 0)
	}
	var params []*types.Vector
	if err == nil && keep {
		cached := s.plans.add(&c.fingerprint, p)
		params, err = cached.params, cached.bind(&c.fingerprint, s.Zone())
	}
	if err != nil {
		return nil, err
	}
	return p.execute(ctx, s, at, params)
}
