package pgwire

import (
	"bytes"
	"context"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/pgwire/copyformat"
	"github.com/lookbackdb/lookback/sql/types"
)

func (c *conn) execute(m message) error {
	name, limit := m.text(), int64(m.int32())
	if err := m.end(); err != nil {
		return err
	}
	p, err := c.findPortal(name)
	if err != nil {
		return err
	}
	before := c.session.Status()
	switch {
	case before == TxFailed && (p.finished || p.result != nil):
		return types.Errorf(types.InFailedTransaction, "current transaction is aborted, commands ignored until end of transaction block")
	case p.finished:
		return c.executeFinished(p)
	}
	c.running, c.text = p, p.statement.text
	if p.result == nil {
		c.startQuery(before)
		if err := c.start(c.activity.ctx, p); err != nil {
			return err
		}
	}
	if p.result == nil {
		c.running = nil
		c.send(&pgproto3.EmptyQueryResponse{})
		return nil
	}
	suspended, err := c.sendRows(p, limit, before)
	switch {
	case err != nil:
		return err
	case suspended:
		c.send(&pgproto3.PortalSuspended{})
	default:
		p.finished = p.statement != nil
		c.sendTag(p.tag)
	}
	return nil
}

// start begins a portal's statement, whose columns must still have the types that the client was told.
func (c *conn) start(ctx context.Context, p *portal) error {
	result, err := p.statement.prepared.Execute(ctx, p.params)
	if err != nil || result == nil {
		return err
	}
	p.result = result
	var promised []types.Field
	if p.encoder != nil {
		promised = p.encoder.fields
	}
	if !slices.EqualFunc(result.Fields(), promised, func(a, b types.Field) bool { return a.Type == b.Type }) {
		return types.Errorf(types.FeatureNotSupported, resultTypeChanged)
	}
	return nil
}

// executeFinished answers for a portal that has run to its end: a query has no more rows, and a command never runs twice.
func (c *conn) executeFinished(p *portal) error {
	if p.encoder == nil {
		return errCannotRun(p)
	}
	if command := bytes.TrimRight(p.tag, "0123456789"); len(command) < len(p.tag) {
		p.tag = append(command, '0')
	}
	c.sendTag(p.tag)
	return nil
}

// sendRows sends a running portal's rows, up to limit if that is positive. If the rows
// end it closes the result and sets the tag. before is the status before the statement ran.
func (c *conn) sendRows(p *portal, limit int64, before TxStatus) (suspended bool, err error) {
	ctx, zone := c.activity.ctx, c.session.Zone()
	var sent int64
	for limit <= 0 || sent < limit {
		if p.batch == nil || p.row == p.batch.Len || p.encoder == nil {
			if p.batch != nil && ctx.Err() != nil {
				return false, ctx.Err()
			}
			if p.batch, err = p.result.Next(ctx); err != nil {
				return false, err
			}
			if p.row = 0; p.batch == nil {
				return false, c.finish(p, sent, before)
			}
			if err := c.reserveRows(p.batch); err != nil {
				return false, err
			}
			continue
		}
		buf, err := copyformat.AppendTuple(c.out.begin(msgDataRow), p.encoder.formatters, p.batch, p.row, zone)
		if err != nil {
			return false, err
		}
		c.out.end(buf)
		p.row++
		sent++
		if err := c.flushIfFull(); err != nil {
			return false, err
		}
	}
	c.running = nil
	return true, nil
}

// finish closes a result that has no more rows, and every portal if its statement ended a transaction.
func (c *conn) finish(p *portal, sent int64, before TxStatus) error {
	if err := c.finishCopyIn(); err != nil {
		return err
	}
	p.tag = p.result.AppendTag(p.tag[:0], sent)
	p.closeResult()
	c.running, c.lastTag = nil, append(c.lastTag[:0], p.tag...)
	// The status alone misses the end of an implicit transaction, and COMMIT AND CHAIN.
	if string(p.tag) == "COMMIT" || (before != TxIdle || string(p.tag) == "ROLLBACK") && c.session.Status() == TxIdle {
		c.closePortals()
	}
	return c.fatal
}
