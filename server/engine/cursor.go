package engine

import (
	"context"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// cursors are those of a session that have rows left. The connection owns them, as portals.
type cursors struct {
	byName map[string]*cursor
	// unspooled lists those WITH HOLD that were declared in this transaction.
	unspooled []string
}

// cursor is a running query, on the snapshot of its DECLARE. When a transaction
// commits, the rest of one WITH HOLD is spooled, so that it pins no snapshot.
type cursor struct {
	readyResult
	session *session
	name    string
	reads   []*catalog.Relation
	// source is nil once spooled.
	source *running
	// last is a copy of the latest batch, which must outlast source. It is nil without HOLD.
	last      *types.Batch
	workspace spill.Workspace
	spool     *spill.Spool
	reader    spill.Reader
}

func (s *session) declare(ctx context.Context, node *ast.Declare, at moment, params []*types.Vector) (pgwire.Result, error) {
	if !node.Hold && s.block.status == pgwire.TxIdle && s.script.total <= 1 {
		return nil, errOutsideBlock("DECLARE CURSOR")
	}
	if node.Subscribe != nil {
		return s.declareSubscription(node)
	}
	p, err := s.planFor(node.Query, params)
	if err != nil {
		return nil, err
	}
	kept := make([]*types.Vector, len(params))
	for i, param := range params {
		kept[i] = param.Clone()
	}
	c := &cursor{session: s, name: node.Name, reads: slices.Concat(p.Relations, p.Versions)}
	if c.source, err = p.start(ctx, s, at, kept); err != nil {
		return nil, err
	}
	c.fields = p.fields
	if err := s.client.Declare(c.name, c, node.Hold); err != nil {
		return nil, err
	}
	if s.cursors.byName == nil {
		s.cursors.byName = map[string]*cursor{}
	}
	if s.cursors.byName[c.name] = c; node.Hold {
		c.last = types.NewBatch(types.FieldTypes(c.fields)...)
		s.cursors.unspooled = append(slices.DeleteFunc(s.cursors.unspooled, func(name string) bool { return name == c.name }), c.name)
	}
	return &readyResult{tag: "DECLARE CURSOR"}, nil
}

func (c *cursor) AppendTag(dst []byte, sent int64) []byte {
	return appendCountedTag(dst, "SELECT", sent)
}

func (c *cursor) Next(ctx context.Context) (*types.Batch, error) {
	if err := c.checkRights(); err != nil {
		return nil, err
	}
	if c.source == nil {
		c.workspace.Context = ctx
		return c.reader.Next()
	}
	batch, err := c.source.Next(ctx)
	if batch == nil || c.last == nil {
		return batch, err
	}
	c.last.Reset()
	c.last.AppendRange(batch, 0, batch.Len)
	return c.last, nil
}

// checkRights is for a cursor that may have outlived its grants.
func (c *cursor) checkRights() error {
	c.session.refreshRights(c.session.engine.store.Latest())
	for _, relation := range c.reads {
		if err := c.session.checkPrivilege(relation, catalog.Select); err != nil {
			return err
		}
	}
	return nil
}

func (c *cursor) spoolRest(ctx context.Context) error {
	c.workspace = spill.Workspace{Pool: c.session.engine.pool, Dir: c.session.engine.spillDir, Context: ctx}
	c.spool = spill.NewSpool(&c.workspace, types.FieldTypes(c.fields))
	err := c.source.each(ctx, c.spool.Append)
	c.source.Close()
	c.source = nil
	c.reader.Start(c.spool)
	return err
}

func (c *cursor) Close() {
	if open := c.session.cursors.byName; open[c.name] == c {
		delete(open, c.name)
	}
	if c.source != nil {
		c.source.Close()
	}
	if c.spool != nil {
		c.spool.Reset()
	}
}

func (s *session) holdsUnspooled() bool {
	return slices.ContainsFunc(s.cursors.unspooled, func(name string) bool { return s.cursors.byName[name] != nil })
}

// spoolCursors comes before a commit, which fails if it does.
func (s *session) spoolCursors(ctx context.Context) error {
	for _, name := range s.cursors.unspooled {
		if c := s.cursors.byName[name]; c != nil && c.last != nil && c.source != nil {
			if err := c.spoolRest(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// abandonCursors closes those WITH HOLD of a transaction that has been rolled back.
func (s *session) abandonCursors() {
	for _, name := range s.cursors.unspooled {
		// It may have been closed already.
		_ = s.client.CloseCursor(name)
	}
}

func (s *session) fetch(ctx context.Context, node *ast.Fetch) (pgwire.Result, error) {
	if c := s.cursors.byName[node.Name]; c != nil {
		if err := c.checkRights(); err != nil {
			return nil, err
		}
	}
	rows, err := s.client.Fetch(ctx, node.Name, node.Count)
	if err != nil || !node.Move {
		return rows, err
	}
	defer rows.Close()
	moved := &readyResult{tag: "MOVE", counts: true}
	for {
		batch, err := rows.Next(ctx)
		if batch == nil {
			return moved, err
		}
		moved.count += int64(batch.Len)
	}
}

func (s *session) closeCursor(name string) (string, error) {
	if name == "" {
		s.client.ClosePortalsSince(0)
		return "CLOSE CURSOR ALL", nil
	}
	return "CLOSE CURSOR", s.client.CloseCursor(name)
}
