package pgwire

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/sql/types"
)

// statement is a prepared statement, with the codecs that all its executions share.
type statement struct {
	prepared Statement
	text     []byte
	params   []parameter
	// fields is what the client was promised, and encoder is for the formats it last asked for.
	fields  []types.Field
	encoder *rowEncoder
	varies  bool
}

type parameter struct {
	typ types.Type
	// oid is the client's own where it gave one, since several OIDs read as one type.
	oid          uint32
	text, binary types.Parser
}

func (c *conn) parse(m message) error {
	name, text := m.text(), m.text()
	oids := message{rest: m.bytes(4 * m.uint16())}
	if err := m.end(); err != nil {
		return err
	}
	if err := c.reserveStatement(name, text); err != nil {
		return err
	}
	if err := types.CheckText(text); err != nil {
		return err
	}
	declared, params := make([]types.Type, len(oids.rest)/4), make([]parameter, len(oids.rest)/4)
	for i := range declared {
		oid := uint32(oids.int32())
		var known bool
		if declared[i], known = types.TypeByOID(oid); !known {
			return types.Errorf(types.FeatureNotSupported, "the type of parameter $%d, with OID %d, is not supported", i+1, oid)
		}
		if declared[i] != types.Unknown {
			params[i].oid = oid
		}
	}
	c.text = text
	prepared, err := c.session.Prepare(c.activity.ctx, string(text), declared)
	if err != nil {
		return err
	}
	c.statements[string(name)] = newStatement(prepared, text, params)
	c.send(&pgproto3.ParseComplete{})
	return nil
}

// reserveStatement makes room for a statement. The unnamed one is replaced even if its successor fails.
func (c *conn) reserveStatement(name, text []byte) error {
	switch {
	case len(name) == 0:
		delete(c.statements, "")
	case c.statements[string(name)] != nil:
		return types.Errorf(types.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	case len(c.statements) >= types.MaxPreparedStatements:
		return types.Errorf(types.ProgramLimitExceeded, "a session may have at most %d prepared statements", types.MaxPreparedStatements).
			WithHint("Close the statements that are no longer needed.")
	case len(text) > inboxBytes && len(text)+c.preparedBytes() > types.MaxPreparedBytes:
		return types.Errorf(types.ProgramLimitExceeded, "the prepared statements of a session may have at most %d bytes of text", types.MaxPreparedBytes).
			WithHint("Close the statements that are no longer needed.")
	}
	return nil
}

func (c *conn) preparedBytes() (total int) {
	for _, s := range c.statements {
		total += len(s.text)
	}
	return total
}

// newStatement completes the parameters that the client declared with those that were inferred.
func newStatement(prepared Statement, text []byte, params []parameter) *statement {
	resolved := prepared.Params()
	params = append(params, make([]parameter, max(0, len(resolved)-len(params)))...)
	for i := range params {
		p := &params[i]
		if i < len(resolved) {
			p.typ = resolved[i]
		} else {
			p.typ, _ = types.TypeByOID(p.oid)
		}
		if p.oid == 0 {
			p.oid = describedType(p.typ).OID()
		}
		p.text, p.binary = types.TextParser(p.typ), types.BinaryParser(p.typ)
	}
	for _, i := range prepared.UTCParams() {
		parse := params[i].text
		params[i].text = func(dst *types.Vector, src []byte, _ *time.Location) error { return parse(dst, src, time.UTC) }
	}
	_, varies := prepared.(VaryingStatement)
	return &statement{prepared: prepared, text: bytes.Clone(text), params: params, fields: slices.Clone(prepared.Fields()), varies: varies}
}

func (c *conn) findStatement(name []byte) (*statement, error) {
	if s := c.statements[string(name)]; s != nil {
		if s.varies {
			s.fields, s.encoder = s.prepared.Fields(), nil
		}
		return s, nil
	}
	if len(name) == 0 {
		return nil, types.Errorf(types.InvalidStatementName, "unnamed prepared statement does not exist")
	}
	return nil, types.Errorf(types.InvalidStatementName, `prepared statement "%s" does not exist`, name)
}

// What a Describe or a Close is aimed at.
const (
	targetStatement = 'S'
	targetPortal    = 'P'
)

func readTarget(m message, verb string) (target byte, name []byte, err error) {
	target, name = m.uint8(), m.text()
	if err = m.end(); err == nil && target != targetStatement && target != targetPortal {
		err = types.Errorf(types.ProtocolViolation, "invalid %s message subtype %d", verb, target)
	}
	return target, name, err
}

func (c *conn) describe(m message) error {
	target, name, err := readTarget(m, "DESCRIBE")
	if err != nil {
		return err
	}
	if target == targetPortal {
		p, err := c.findPortal(name)
		if err == nil {
			c.sendDescription(p.encoder)
		}
		return err
	}
	s, err := c.findStatement(name)
	if err != nil {
		return err
	}
	encoder, err := c.encoders.get(s.fields, nil)
	if err != nil {
		return err
	}
	oids := make([]uint32, len(s.params))
	for i, p := range s.params {
		oids[i] = p.oid
	}
	c.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
	c.sendDescription(encoder)
	return nil
}

func (c *conn) sendDescription(encoder *rowEncoder) {
	if encoder == nil {
		c.send(&pgproto3.NoData{})
	} else {
		c.out.buf = append(c.out.buf, encoder.description...)
	}
}

// close forgets a statement or a portal. As in PostgreSQL it need not exist, and portals outlive their statement.
func (c *conn) close(m message) error {
	target, name, err := readTarget(m, "CLOSE")
	if err != nil {
		return err
	}
	if target == targetStatement {
		delete(c.statements, string(name))
	} else if p := c.portalNamed(name); p != nil {
		c.closePortal(p)
	}
	c.send(&pgproto3.CloseComplete{})
	return nil
}

// AddStatement implements [Client].
func (c *conn) AddStatement(name string, prepared Statement) error {
	err := c.reserveStatement([]byte(name), nil)
	if err == nil {
		c.statements[name] = newStatement(prepared, c.text, nil)
	}
	return err
}

// Statement implements [Client].
func (c *conn) Statement(name string) Statement {
	if s := c.statements[name]; s != nil {
		return s.prepared
	}
	return nil
}

// Deallocate implements [Client].
func (c *conn) Deallocate(name string) bool {
	_, existed := c.statements[name]
	delete(c.statements, name)
	return existed
}

// DeallocateAll implements [Client]. The unnamed statement is out of SQL's reach.
func (c *conn) DeallocateAll() {
	maps.DeleteFunc(c.statements, func(name string, _ *statement) bool { return name != "" })
}
