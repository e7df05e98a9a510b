package pgwire

import (
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/headroom"
)

// portal is a statement bound to parameters. It starts at its first Execute.
type portal struct {
	name string
	// statement is nil once the portal is closed.
	statement *statement
	params    []*types.Vector
	// memory is for the parameters of a named portal, which outlasts its exchange.
	memory headroom.Claim
	// encoder is nil for a statement that returns no rows.
	encoder *rowEncoder

	// result is set while the statement runs, and batch has unsent rows from row on.
	result Result
	batch  *types.Batch
	row    int

	finished bool
	tag      []byte

	// number orders the named portals. holds is WITH HOLD, and fetching says that a FETCH is running this one.
	number          int64
	holds, fetching bool
}

// closeResult forgets the result before closing it, so that a panic cannot get it closed twice.
func (p *portal) closeResult() {
	if result := p.result; result != nil {
		p.result, p.batch = nil, nil
		result.Close()
	}
}

func (c *conn) portalNamed(name []byte) *portal {
	if len(name) == 0 && c.unnamed.statement != nil {
		return &c.unnamed
	}
	return c.portals[string(name)]
}

func (c *conn) findPortal(name []byte) (*portal, error) {
	if p := c.portalNamed(name); p != nil {
		return p, nil
	}
	return nil, types.Errorf(types.InvalidCursorName, `portal "%s" does not exist`, name)
}

func (c *conn) closePortal(p *portal) {
	if p.name != "" {
		delete(c.portals, p.name)
	}
	p.statement, p.finished = nil, false
	p.memory.Release()
	p.closeResult()
	for _, param := range p.params {
		if cap(param.Data) > bulkInboxBytes {
			param.Data = nil
		}
	}
}

// closePortals closes those that end with their transaction.
func (c *conn) closePortals() {
	c.closePortal(&c.unnamed)
	if len(c.portals) > 0 {
		for _, p := range c.portals {
			if !p.holds {
				c.closePortal(p)
			}
		}
	}
}

func (c *conn) addPortal(p *portal) {
	c.portalsMade++
	c.portals[p.name], p.number = p, c.portalsMade
}

func (c *conn) hasSuspendedPortal() bool {
	if len(c.portals) > 0 {
		for _, p := range c.portals {
			if p.result != nil && !p.holds {
				return true
			}
		}
	}
	return c.unnamed.result != nil
}

// newPortal returns an unbound portal of the given name.
func (c *conn) newPortal(name []byte) (*portal, error) {
	switch {
	case len(name) == 0:
		c.closePortal(&c.unnamed)
		return &c.unnamed, nil
	case c.portals[string(name)] != nil:
		return nil, types.Errorf(types.DuplicateCursor, `cursor "%s" already exists`, name)
	case len(c.portals) >= types.MaxPortals:
		return nil, types.Errorf(types.ProgramLimitExceeded, "a session may have at most %d open portals", types.MaxPortals)
	}
	return &portal{name: string(name)}, nil
}

func (c *conn) bind(m message) error {
	portalName, statementName, paramFormats, count := m.text(), m.text(), m.formats(), m.uint16()
	values := m
	for range count {
		m.value()
	}
	resultFormats := m.formats()
	if err := m.end(); err != nil {
		return err
	}
	s, err := c.findStatement(statementName)
	switch {
	case err != nil:
		return err
	case !paramFormats.covers(count):
		return types.Errorf(types.ProtocolViolation, "bind message has %d parameter formats but %d parameters", paramFormats.count(), count)
	case count != len(s.params):
		return types.Errorf(types.ProtocolViolation, `bind message supplies %d parameters, but prepared statement "%s" requires %d`, count, statementName, len(s.params))
	}
	p, err := c.newPortal(portalName)
	if err != nil {
		return err
	}
	if err := c.readParams(p, s.params, paramFormats, values); err != nil {
		return err
	}
	if s.encoder == nil || s.encoder.formats != string(resultFormats) {
		if s.encoder, err = c.encoders.get(s.fields, resultFormats); err != nil {
			return err
		}
	}
	if p.name != "" {
		p.memory.Account = c.Headroom()
		if err := p.memory.Raise(c.activity.ctx, len(values.rest), "the parameters of a portal"); err != nil {
			return err
		}
		c.addPortal(p)
	}
	p.statement, p.encoder = s, s.encoder
	c.send(&pgproto3.BindComplete{})
	return nil
}

// readParams parses the values into the portal's vectors, which it keeps from one use to the next.
func (c *conn) readParams(p *portal, params []parameter, formats formats, values message) error {
	vectors, zone := p.params[:cap(p.params)], c.session.Zone()
	if missing := len(params) - len(vectors); missing > 0 {
		vectors = append(vectors, make([]*types.Vector, missing)...)
	}
	for i := range params {
		if vectors[i] == nil {
			vectors[i] = new(types.Vector)
		}
	}
	p.params = vectors[:len(params)]
	for i, vector := range p.params {
		vector.Reset()
		vector.Type = params[i].typ
		isBinary, err := formats.binary(i)
		switch value, null := values.value(); {
		case err != nil:
		case null:
			vector.AppendNull()
		case isBinary:
			err = params[i].binary(vector, value, zone)
		default:
			err = params[i].text(vector, value, zone)
		}
		if err != nil && p.name == "" {
			return types.AsError(err).Within("unnamed portal parameter $%d", i+1)
		}
		if err != nil {
			return types.AsError(err).Within(`portal "%s" parameter $%d`, p.name, i+1)
		}
	}
	return nil
}
