package pgwire

import (
	"context"
	"strconv"

	"github.com/lookbackdb/lookback/sql/types"
)

// Cursors is SQL's way to a connection's named portals. As in PostgreSQL a cursor is a
// portal, and drivers count on it: psycopg describes a cursor, and asyncpg moves a portal.
type Cursors interface {
	// Declare makes a portal of a result that has been started, and so will close it even if it fails.
	// One that holds outlives the end of the transaction.
	Declare(name string, result Result, holds bool) error
	// CursorFields returns the columns of a portal, or nil.
	CursorFields(name string) []types.Field
	// Fetch returns the next rows of a portal, at most count.
	Fetch(ctx context.Context, name string, count int64) (Result, error)
	CloseCursor(name string) error
	// PortalMark returns a mark for ClosePortalsSince. Every portal comes after the mark 0.
	PortalMark() int64
	// ClosePortalsSince spares the portal that is running.
	ClosePortalsSince(mark int64)
}

func errNoCursor(name string) error {
	return types.Errorf(types.InvalidCursorName, `cursor "%s" does not exist`, name)
}

func errCannotRun(p *portal) error {
	return types.Errorf(types.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, p.name)
}

func (c *conn) Declare(name string, result Result, holds bool) error {
	p, err := c.newPortal([]byte(name))
	if err == nil {
		p.encoder, err = c.encoders.get(result.Fields(), nil)
	}
	if err != nil {
		result.Close()
		return err
	}
	p.statement, p.result, p.holds = new(statement), result, holds
	c.addPortal(p)
	return nil
}

func (c *conn) CursorFields(name string) []types.Field {
	if p := c.portals[name]; p != nil && p.encoder != nil {
		return p.encoder.fields
	}
	return nil
}

func (c *conn) CloseCursor(name string) error {
	switch p := c.portals[name]; {
	case p == nil:
		return errNoCursor(name)
	case p == c.running || p.fetching:
		return types.Errorf(types.InvalidCursorState, `cannot drop active portal "%s"`, name)
	default:
		c.closePortal(p)
		return nil
	}
}

func (c *conn) PortalMark() int64 { return c.portalsMade }

func (c *conn) ClosePortalsSince(mark int64) {
	for _, p := range c.portals {
		if p.number > mark && p != c.running && !p.fetching {
			c.closePortal(p)
		}
	}
}

func (c *conn) Fetch(ctx context.Context, name string, count int64) (Result, error) {
	p := c.portals[name]
	switch {
	case p == nil:
		return nil, errNoCursor(name)
	case p.encoder == nil:
		return nil, errCannotRun(p)
	}
	f := &fetched{conn: c, portal: p, fields: p.encoder.fields, left: count, rows: types.NewBatch(types.FieldTypes(p.encoder.fields)...)}
	return f, ctx.Err()
}

// fetched is the result of a FETCH. It copies the rows, since it may be suspended while the portal moves on.
type fetched struct {
	conn   *conn
	portal *portal
	fields []types.Field
	left   int64
	rows   *types.Batch
}

func (f *fetched) Fields() []types.Field { return f.fields }
func (f *fetched) Close()                {}

func (f *fetched) AppendTag(dst []byte, sent int64) []byte {
	return strconv.AppendInt(append(dst, "FETCH "...), sent, 10)
}

func (f *fetched) Next(ctx context.Context) (*types.Batch, error) {
	p := f.portal
	switch {
	case f.left == 0 || p.finished:
		return nil, nil
	case p.statement == nil:
		return nil, errNoCursor(p.name)
	case p == f.conn.running || p.fetching:
		return nil, errCannotRun(p)
	}
	if err := f.conn.advance(ctx, p); err != nil {
		f.conn.closePortal(p)
		return nil, err
	}
	if p.finished {
		return nil, nil
	}
	count := int(min(f.left, int64(p.batch.Len-p.row)))
	f.rows.Reset()
	f.rows.AppendRange(p.batch, p.row, p.row+count)
	p.row, f.left = p.row+count, f.left-int64(count)
	return f.rows, nil
}

// advance leaves a portal with unread rows, or finished.
func (c *conn) advance(ctx context.Context, p *portal) (err error) {
	p.fetching = true
	defer func() { p.fetching = false }()
	if p.result == nil {
		err = c.start(ctx, p)
	}
	for err == nil && !p.finished && (p.batch == nil || p.row == p.batch.Len) {
		p.row = 0
		if p.batch, err = p.result.Next(ctx); p.batch == nil && err == nil {
			p.tag, p.finished = p.result.AppendTag(p.tag[:0], 0), true
			p.closeResult()
		}
	}
	return err
}
