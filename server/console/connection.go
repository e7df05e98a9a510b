package console

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"os"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// connection is a client of the wire. One goroutine uses it at a time.
type connection struct {
	wire *pgconn.PgConn
	// notices are those of the running script.
	notices []*complaint
}

// connect logs in for the sender of a request. It runs to its end even if that hangs up.
func (c *console) connect(r *http.Request, as credentials) (*connection, error) {
	// The library fills its defaults from this process's PG* variables, none of which are the user's.
	config, err := pgconn.ParseConfig("host=127.0.0.1 port=5432 password=none sslmode=disable channel_binding=disable target_session_attrs=any")
	if err != nil {
		return nil, err
	}
	conn := new(connection)
	config.User, config.Password, config.Database, config.ConnectTimeout = as.User, as.Password, "lookback", 0
	config.RuntimeParams = map[string]string{"application_name": "lookback console", "TimeZone": "UTC"}
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		if len(conn.notices) < mostNotices {
			conn.notices = append(conn.notices, complaintOf((*pgconn.PgError)(notice)))
		}
	}
	// A request over TCP always has an address.
	browser, _ := netip.ParseAddrPort(r.RemoteAddr)
	encrypted := r.TLS != nil
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) {
		ours, theirs, err := socketPair()
		if err != nil {
			return nil, err
		}
		c.Attach(carriedSocket{theirs, net.TCPAddrFromAddrPort(browser)}, encrypted)
		return ours, nil
	}
	conn.wire, err = pgconn.ConnectConfig(context.Background(), config)
	return conn, err
}

func (c *connection) close() { _ = c.wire.Close(context.Background()) }

// cancelWhen cancels the running statement once ctx ends. After stop returns, no later statement can be hit.
func (c *connection) cancelWhen(ctx context.Context) (stop func()) {
	// A request that overtakes its statement is lost, so it is repeated.
	const repeatAfter = 100 * time.Millisecond
	finished, quiet := make(chan struct{}), make(chan struct{})
	disarm := context.AfterFunc(ctx, func() {
		defer close(quiet)
		for {
			_ = c.wire.CancelRequest(context.Background())
			select {
			case <-finished:
				return
			case <-time.After(repeatAfter):
			}
		}
	})
	return func() {
		if close(finished); !disarm() {
			<-quiet
		}
	}
}

// carriedSocket gives the browser's address to the server's log and to lookback.activity.
type carriedSocket struct {
	net.Conn
	browser net.Addr
}

func (s carriedSocket) RemoteAddr() net.Addr { return s.browser }

// socketPair is used in place of net.Pipe, which has no buffer: both ends of the protocol may write at once.
func socketPair() (net.Conn, net.Conn, error) {
	descriptors, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	var ends [2]net.Conn
	var failures [2]error
	for i, descriptor := range descriptors {
		file := os.NewFile(uintptr(descriptor), "console")
		ends[i], failures[i] = net.FileConn(file)
		_ = file.Close()
	}
	if err = errors.Join(failures[:]...); err != nil {
		for _, end := range ends {
			if end != nil {
				_ = end.Close()
			}
		}
	}
	return ends[0], ends[1], err
}
