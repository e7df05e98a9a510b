package pgwire

import (
	"bytes"
	"encoding/binary"

	"github.com/lookbackdb/lookback/sql/types"
)

// The types of the messages that a client sends.
const (
	msgBind         = 'B'
	msgClose        = 'C'
	msgDescribe     = 'D'
	msgExecute      = 'E'
	msgFunctionCall = 'F'
	msgFlush        = 'H'
	msgParse        = 'P'
	msgQuery        = 'Q'
	msgSync         = 'S'
	msgTerminate    = 'X'
	msgCopyDone     = 'c'
	msgCopyData     = 'd'
	msgCopyFail     = 'f'
)

// message reads the fields of a body in place. After a fault every read gives
// a zero value, so a handler reads all of its fields and then calls end.
type message struct {
	rest  []byte
	fault string
}

func (m *message) fail(fault string) {
	if m.fault == "" {
		m.rest, m.fault = nil, fault
	}
}

func (m *message) bytes(n int) []byte {
	if n < 0 || n > len(m.rest) {
		m.fail("insufficient data left in message")
		return nil
	}
	field := m.rest[:n:n]
	m.rest = m.rest[n:]
	return field
}

// text reads a string that ends with a zero byte.
func (m *message) text() []byte {
	n := bytes.IndexByte(m.rest, 0)
	if n < 0 {
		m.fail("invalid string in message")
		return nil
	}
	return m.bytes(n + 1)[:n:n]
}

func (m *message) uint8() byte {
	if field := m.bytes(1); len(field) == 1 {
		return field[0]
	}
	return 0
}

func (m *message) uint16() int {
	if field := m.bytes(2); len(field) == 2 {
		return int(binary.BigEndian.Uint16(field))
	}
	return 0
}

func (m *message) int32() int {
	if field := m.bytes(4); len(field) == 4 {
		return int(int32(binary.BigEndian.Uint32(field)))
	}
	return 0
}

// value reads a parameter.
func (m *message) value() (value []byte, null bool) {
	n := m.int32()
	if n == -1 {
		return nil, true
	}
	return m.bytes(n), false
}

func (m *message) formats() formats { return m.bytes(2 * m.uint16()) }

// end reports whether the fields were all there, with nothing after them.
func (m *message) end() error {
	if len(m.rest) > 0 {
		m.fail("invalid message format")
	}
	if m.fault != "" {
		return &types.Error{Code: types.ProtocolViolation, Message: m.fault}
	}
	return nil
}

// formats is a list of format codes as sent: none for all text, one for all values, or one each.
type formats []byte

func (f formats) count() int { return len(f) / 2 }

func (f formats) covers(values int) bool { return f.count() <= 1 || f.count() == values }

// binary reports whether the value at index i is in binary.
func (f formats) binary(i int) (bool, error) {
	if len(f) == 0 {
		return false, nil
	}
	code := binary.BigEndian.Uint16(f[min(2*i, len(f)-2):])
	if code > 1 {
		return false, types.Errorf(types.InvalidParameterValue, "unsupported format code: %d", int16(code))
	}
	return code == 1, nil
}
