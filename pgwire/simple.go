package pgwire

import (
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/sql/types"
)

// query runs a simple query. Its last statement is acknowledged only once the commit has succeeded.
func (c *conn) query(m message) error {
	text := m.text()
	if err := m.end(); err != nil {
		return err
	}
	p := &c.unnamed
	c.closePortal(p)
	delete(c.statements, "")
	if err := types.CheckText(text); err != nil {
		return err
	}
	c.text = text
	c.startQuery(c.session.Status())
	script, err := c.session.Script(c.activity.ctx, text)
	if err != nil {
		return err
	}
	if script.Remaining() == 0 {
		c.send(&pgproto3.EmptyQueryResponse{})
		return c.sync()
	}
	for {
		if err := c.runNext(script, p); err != nil {
			return err
		}
		if script.Remaining() == 0 {
			break
		}
		c.sendTag(p.tag)
		if err := c.flushIfFull(); err != nil {
			return err
		}
		if err := c.activity.ctx.Err(); err != nil {
			return err
		}
	}
	if err := c.sync(); err != nil {
		return err
	}
	c.sendTag(p.tag)
	return nil
}

// runNext runs a script's next statement to its end, and leaves the tag in p.
func (c *conn) runNext(script Script, p *portal) error {
	before := c.session.Status()
	c.running = p
	result, err := script.Next(c.activity.ctx)
	if err != nil {
		return err
	}
	p.result, p.encoder = result, nil
	if fields := result.Fields(); fields != nil {
		if p.encoder, err = c.encoders.get(fields, nil); err != nil {
			return err
		}
		c.out.buf = append(c.out.buf, p.encoder.description...)
	}
	_, err = c.sendRows(p, 0, before)
	return err
}
