package pgwire

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/sql/types"
)

// A connection's first packet starts with a protocol version or one of these codes.
const (
	codeCancel = 1234<<16 | 5678
	codeSSL    = 1234<<16 | 5679
	codeGSS    = 1234<<16 | 5680

	// maxStartupBytes is PostgreSQL's bound on what a stranger may send.
	maxStartupBytes = 10_000
)

// startup takes a new connection as far as its first ReadyForQuery.
func (c *conn) startup() error {
	version, packet, err := c.awaitStartup()
	if err != nil {
		return err
	}
	parameters, err := c.negotiate(version, packet)
	if err != nil {
		return err
	}
	// Clients of protocol 3.0 take a secret of exactly four bytes.
	secret := make([]byte, 32)
	if version < pgproto3.ProtocolVersion32 {
		secret = secret[:4]
	}
	if _, err := rand.Read(secret); err != nil {
		return err
	}
	// A stranger must not hold one of the places.
	if err := c.authenticate(parameters["user"]); err != nil {
		return err
	}
	identity := Connection{
		ProcessID: c.id, User: parameters["user"], Database: parameters["database"],
		Address: c.socket.RemoteAddr().String(), TLS: c.certificate != nil || c.carrier.encrypted, Start: time.Now(),
	}
	if err := c.server.admit(c, secret, identity); err != nil {
		return err
	}
	c.send(&pgproto3.AuthenticationOk{})
	if err := c.socket.SetDeadline(time.Time{}); err != nil {
		return err
	}
	session, err := c.server.backend.Connect(c, parameters)
	if err != nil {
		return types.AsError(err)
	}
	c.session = session
	c.send(&pgproto3.BackendKeyData{ProcessID: uint32(c.id), SecretKey: secret})
	c.sendReady()
	return nil
}

// awaitStartup answers a request for each kind of encryption once, and serves a request to cancel.
func (c *conn) awaitStartup() (version uint32, packet message, err error) {
	answered := map[uint32]bool{}
	for {
		header, err := c.in.take(4)
		if err != nil {
			return 0, message{}, err
		}
		length := binary.BigEndian.Uint32(header)
		if length < 8 || length > maxStartupBytes {
			return 0, message{}, types.Errorf(types.ProtocolViolation, "invalid length of startup packet")
		}
		if packet.rest, err = c.in.take(int(length) - 4); err != nil {
			return 0, message{}, err
		}
		switch code := uint32(packet.int32()); {
		case code == codeCancel:
			id := int32(packet.int32())
			c.server.cancel(id, packet.rest)
			return 0, message{}, io.EOF
		case code == codeSSL && !answered[code] && c.server.config.Certificate != nil:
			answered[codeSSL], answered[codeGSS] = true, true
			if err := c.encrypt(); err != nil {
				return 0, message{}, err
			}
		case (code == codeSSL || code == codeGSS) && !answered[code]:
			answered[code] = true
			if _, err := c.socket.Write([]byte{'N'}); err != nil {
				return 0, message{}, err
			}
		default:
			return code, packet, nil
		}
	}
}

// negotiate reads the start-up parameters, and tells the client of a version or options that we lack.
func (c *conn) negotiate(version uint32, packet message) (map[string]string, error) {
	if major, minor := version>>16, version&0xffff; major != 3 {
		return nil, types.Errorf(types.FeatureNotSupported, "unsupported frontend protocol %d.%d: server supports 3.0 to 3.2", major, minor)
	}
	if !utf8.Valid(packet.rest) {
		return nil, types.Errorf(types.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8" in startup packet`)
	}
	parameters := map[string]string{}
	var unknown []string
	for name := string(packet.text()); name != ""; name = string(packet.text()) {
		if value := string(packet.text()); strings.HasPrefix(name, "_pq_.") {
			unknown = append(unknown, name)
		} else {
			parameters[name] = value
		}
	}
	if packet.end() != nil {
		return nil, types.Errorf(types.ProtocolViolation, "invalid startup packet layout: expected terminator as last byte")
	}
	if agreed := min(version, pgproto3.ProtocolVersion32); agreed != version || unknown != nil {
		c.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: agreed, UnrecognizedOptions: unknown})
	}
	parameters["database"] = cmp.Or(parameters["database"], parameters["user"])
	return parameters, nil
}
