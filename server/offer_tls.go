package server

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"
)

// offeringListener takes TLS and plaintext on one port, as the wire does, and tells them apart by the first byte.
// So a probe of /healthz needs no certificate, and a browser can be sent on from http to https.
type offeringListener struct {
	net.Listener
	config   *tls.Config
	accepted chan acceptance
	closed   context.Context
}

type acceptance struct {
	conn net.Conn
	err  error
}

func offerTLS(listener net.Listener, certificate func() *tls.Certificate) net.Listener {
	closed, markClosed := context.WithCancel(context.Background())
	l := &offeringListener{Listener: listener, accepted: make(chan acceptance), closed: closed, config: &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certificate(), nil },
	}}
	go func() {
		defer markClosed()
		for {
			switch conn, err := listener.Accept(); {
			case err == nil:
				go l.sort(conn)
			case errors.Is(err, net.ErrClosed):
				return
			default:
				// Waiting for the caller of Accept shares its back-off.
				select {
				case l.accepted <- acceptance{err: err}:
				case <-time.After(time.Second):
				}
			}
		}
	}()
	return l
}

// sort waits for a client's first byte apart from Accept, so that a silent client holds up no other.
func (l *offeringListener) sort(socket net.Conn) {
	const handshakeRecord, patience = 0x16, time.Minute
	waiting, cancel := context.WithTimeout(l.closed, patience)
	defer cancel()
	keep := context.AfterFunc(waiting, func() { _ = socket.Close() })
	reader := bufio.NewReader(socket)
	first, err := reader.Peek(1)
	if err != nil || !keep() {
		return
	}
	var conn net.Conn = peekedConn{socket, reader}
	if first[0] == handshakeRecord {
		conn = tls.Server(conn, l.config)
	}
	select {
	case l.accepted <- acceptance{conn: conn}:
	case <-l.closed.Done():
		_ = socket.Close()
	}
}

func (l *offeringListener) Accept() (net.Conn, error) {
	select {
	case a := <-l.accepted:
		return a.conn, a.err
	case <-l.closed.Done():
		return nil, net.ErrClosed
	}
}

type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(into []byte) (int, error) { return c.reader.Read(into) }
