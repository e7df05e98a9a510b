package pgwire

import (
	"encoding/binary"

	"github.com/jackc/pgx/v5/pgproto3"
)

// flushBytes is how much output may wait. Beyond it, a slow client holds back its statement.
const flushBytes = 64 << 10

// The types of the messages that are built in place, since they are sent for every row or query.
const (
	msgDataRow         = 'D'
	msgCommandComplete = 'C'
	msgReadyForQuery   = 'Z'
)

// outbox holds whole messages. One is built on a copy of buf and stored only when
// it is complete, so neither an error nor a panic can leave half of one behind.
type outbox struct{ buf []byte }

// begin returns the buffer with a header, for the caller to append a body and call end.
func (o *outbox) begin(kind byte) []byte { return append(o.buf, kind, 0, 0, 0, 0) }

func (o *outbox) end(buf []byte) {
	binary.BigEndian.PutUint32(buf[len(o.buf)+1:], uint32(len(buf)-len(o.buf)-1))
	o.buf = buf
}

// send queues a message. One that cannot be encoded ends the connection, as the client would wait for it.
func (c *conn) send(msg pgproto3.BackendMessage) {
	buf, err := msg.Encode(c.out.buf)
	if err != nil {
		c.abort(err)
		return
	}
	c.out.buf = buf
}

func (c *conn) sendTag(tag []byte) {
	c.out.end(append(append(c.out.begin(msgCommandComplete), tag...), 0))
}

// flush writes what is queued. A failure is kept in c.fatal, so a caller with nothing to stop may ignore it.
func (c *conn) flush() error {
	if len(c.out.buf) == 0 {
		return c.fatal
	}
	if c.stopping() {
		c.limitWrites()
	}
	_, err := c.stream.Write(c.out.buf)
	if c.out.buf = c.out.buf[:0]; cap(c.out.buf) > 4*flushBytes {
		c.out.buf = nil
	}
	if err != nil {
		// Part of a message may have gone, so nothing may follow it.
		_ = c.socket.Close()
		c.abort(err)
	}
	return c.fatal
}

// Flush implements [Client].
func (c *conn) Flush() error { return c.flush() }

func (c *conn) flushIfFull() error {
	if len(c.out.buf) < flushBytes {
		return nil
	}
	return c.flush()
}
