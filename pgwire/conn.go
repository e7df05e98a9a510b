package pgwire

import (
	"crypto/x509"
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/headroom"
)

// writeGrace is how long a write may wait for its client during shutdown.
const writeGrace = time.Second

// conn is one client. Its goroutine reads a message, handles it and queues the answers, which
// go out in order at ReadyForQuery, on Flush, with an error or a notice, or when enough have built up.
// Other goroutines touch only socket, activity, terminated, and secret and identity under the server's lock.
type conn struct {
	server     *Server
	socket     net.Conn
	id         int32
	secret     []byte
	identity   Connection
	activity   activity
	terminated atomic.Bool

	// stream is socket, or TLS over it with certificate.
	stream      net.Conn
	certificate *x509.Certificate
	verifier    string
	carrier     carrier

	in  inbox
	out outbox
	// received and sending are for the longest message and the longest row of the exchange.
	received, sending headroom.Claim
	// fatal ends the connection. The client is told if it is a *types.Error.
	fatal error
	// skipping discards messages from an error in an extended exchange up to its Sync.
	skipping bool

	session     Session
	statements  map[string]*statement
	portals     map[string]*portal
	portalsMade int64
	// unnamed is reused by every unnamed portal and every simple query.
	unnamed portal
	// running is the portal whose statement has control, and text is what an error's position refers to.
	running  *portal
	text     []byte
	encoders encoderCache
	copyIn   *copyInSource
	// observing says that the observer has yet to hear of the latest query, whose last statement had lastTag.
	observing bool
	lastTag   []byte
}

func newConn(server *Server, socket net.Conn, id int32) *conn {
	c := &conn{
		server: server, socket: socket, stream: socket, id: id, in: inbox{source: socket},
		statements: map[string]*statement{}, portals: map[string]*portal{},
	}
	account := server.config.Headroom.NewAccount()
	c.received.Account, c.sending.Account = account, account
	c.fatal = socket.SetDeadline(time.Now().Add(server.config.StartupTimeout))
	return c
}

func (c *conn) run() {
	c.abort(c.guard(c.startup))
	if c.fatal == nil {
		c.abort(c.guard(c.serve))
	}
	if c.stopping() {
		c.fatal = shuttingDown()
	}
	if c.session != nil {
		// Each step is guarded apart, so that a panic in one cannot keep a transaction open.
		for c.guard(func() error { c.closePortals(); c.running = nil; c.ClosePortalsSince(0); return nil }) != nil {
			continue
		}
		_ = c.guard(func() error { c.session.Close(); return nil })
	}
	c.releaseHeadroom()
	if reason, ok := errors.AsType[*types.Error](c.fatal); ok {
		c.send(c.describeError("FATAL", reason))
		c.limitWrites()
		_ = c.flush()
	}
}

// abort ends the connection once the current message has been handled. The first reason stands.
func (c *conn) abort(reason error) {
	if c.fatal == nil {
		c.fatal = reason
	}
}

// stopping reports whether the server is shutting down, or an administrator has ended this session.
func (c *conn) stopping() bool { return c.terminated.Load() || c.server.stopping.Load() }

// stop wakes the connection to end, wherever it waits. It is called once stopping
// is true, and the connection checks that after each step that could undo this.
func (c *conn) stop() {
	c.activity.interrupt()
	_ = c.socket.SetReadDeadline(time.Now())
	c.limitWrites()
}

func (c *conn) limitWrites() { _ = c.socket.SetWriteDeadline(time.Now().Add(writeGrace)) }

func (c *conn) serve() error {
	for c.fatal == nil && !c.stopping() {
		if c.in.buffered() == 0 {
			c.awaitClient()
		}
		if c.fatal != nil {
			break
		}
		kind, err := c.in.next()
		if err != nil {
			return err
		}
		c.activity.begin()
		if !c.stopping() {
			c.dispatch(kind)
		}
	}
	return c.fatal
}

// awaitClient returns at once unless the session limits how long it may be idle.
func (c *conn) awaitClient() {
	c.endQuery("")
	c.activity.end(c.session.Status())
	limit := c.session.IdleLimit(c.hasSuspendedPortal())
	if limit == 0 {
		return
	}
	c.setReadDeadline(time.Now().Add(limit))
	err := c.in.await(1)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = types.Errorf(types.IdleInTransactionSessionTimeout, "terminating connection due to idle-in-transaction timeout").
			WithHint("End transactions sooner, or change idle_in_transaction_session_timeout.")
	}
	c.abort(err)
	c.setReadDeadline(time.Time{})
}

func (c *conn) setReadDeadline(at time.Time) {
	if c.abort(c.socket.SetReadDeadline(at)); c.stopping() {
		c.stop()
	}
}

func (c *conn) dispatch(kind byte) {
	switch kind {
	case msgParse, msgBind, msgDescribe, msgExecute, msgClose, msgFlush:
		if !c.skipping {
			c.skipping = !c.attempt(kind)
			_ = c.flushIfFull()
		}
	case msgQuery, msgFunctionCall:
		if c.skipping {
			return
		}
		if !c.attempt(kind) && c.fatal == nil {
			c.report(c.guard(c.sync))
		}
		c.sendReady()
	case msgSync:
		c.skipping = false
		c.attempt(kind)
		c.sendReady()
	case msgCopyData, msgCopyDone, msgCopyFail:
		// These are the rest of a COPY that has failed.
	case msgTerminate:
		c.abort(io.EOF)
	default:
		c.abort(types.Errorf(types.ProtocolViolation, "invalid frontend message type %d", kind))
	}
}

// attempt handles a message, and reports whether it succeeded.
func (c *conn) attempt(kind byte) bool {
	err := c.guard(func() error { return c.handle(kind) })
	c.report(err)
	c.text = nil
	return err == nil
}

func (c *conn) handle(kind byte) error {
	m, err := c.readMessage()
	if err != nil {
		return err
	}
	switch kind {
	case msgQuery:
		return c.query(m)
	case msgParse:
		return c.parse(m)
	case msgBind:
		return c.bind(m)
	case msgDescribe:
		return c.describe(m)
	case msgExecute:
		return c.execute(m)
	case msgClose:
		return c.close(m)
	case msgFunctionCall:
		return types.Unsupported("the fast-path function call")
	}
	if err := m.end(); err != nil {
		return err
	}
	if kind == msgFlush {
		return c.flush()
	}
	return c.sync()
}

// readMessage reads the current message's body. One past the limit is skipped, and the session goes on.
func (c *conn) readMessage() (message, error) {
	if c.in.left > types.MaxMessageBytes {
		return message{}, types.Errorf(types.ProgramLimitExceeded, "a message of %d bytes exceeds the limit of %d", c.in.left, types.MaxMessageBytes).
			WithHint("Load large amounts of data with COPY.")
	}
	if err := c.reserveMessage(); err != nil {
		return message{}, err
	}
	body, err := c.in.body()
	c.abort(err)
	return message{rest: body}, err
}

// sync ends an exchange, and with it any implicit transaction.
func (c *conn) sync() error {
	if c.session.Status() == TxIdle {
		c.closePortals()
	}
	return c.session.Sync(c.activity.ctx)
}

func (c *conn) sendReady() {
	if c.fatal != nil {
		return
	}
	c.endQuery("")
	c.activity.end(c.session.Status())
	c.out.end(append(c.out.begin(msgReadyForQuery), byte(c.session.Status())))
	_ = c.flush()
	c.in.trim()
	c.releaseHeadroom()
}

// ProcessID implements [Client].
func (c *conn) ProcessID() int32 { return c.id }

// ReportSetting implements [Client].
func (c *conn) ReportSetting(name, value string) {
	c.send(&pgproto3.ParameterStatus{Name: printable(name), Value: printable(value)})
}
