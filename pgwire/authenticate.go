package pgwire

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"github.com/lookbackdb/lookback/sql/types"
)

const (
	msgSASLResponse = 'p'
	// boundMechanism ties the password to the server's certificate, so that one in between cannot relay it.
	boundMechanism = scramMechanism + "-PLUS"
	// refusalPause delays the news of a wrong password, to slow a client that tries one after another.
	refusalPause = 250 * time.Millisecond
)

// encrypt answers a request for TLS, which the server has.
func (c *conn) encrypt() error {
	// Bytes that came with the request could have been put there by anyone on the way.
	if c.in.buffered() > 0 {
		return types.Errorf(types.ProtocolViolation, "received unencrypted data after SSL request")
	}
	if _, err := c.socket.Write([]byte{'S'}); err != nil {
		return err
	}
	certificate := c.server.config.Certificate()
	stream := tls.Server(c.socket, &tls.Config{
		Certificates: []tls.Certificate{*certificate}, MinVersion: tls.VersionTLS12, SessionTicketsDisabled: true,
	})
	if err := stream.Handshake(); err != nil {
		return err
	}
	c.stream, c.in.source, c.certificate = stream, stream, certificate.Leaf
	return nil
}

// authenticate runs under the start-up time-out, before the backend hears of the client.
func (c *conn) authenticate(user string) error {
	config := &c.server.config
	switch {
	case config.RequireTLS && c.certificate == nil && !c.carrier.attached:
		return types.Errorf(types.InvalidAuthorization, "this server requires TLS").WithHint("Connect with sslmode=verify-full or sslmode=require.")
	case user == "":
		return types.Errorf(types.InvalidAuthorization, "no PostgreSQL user name specified in startup packet")
	case config.Verifier != nil:
		c.verifier = config.Verifier(user)
	}
	if c.verifier == "" {
		return nil
	}
	proved, err := c.exchangeProofs()
	if err != nil || proved {
		return err
	}
	config.Logger.Warn("password authentication failed", "user", user, "client", c.socket.RemoteAddr().String())
	time.Sleep(refusalPause)
	return types.Errorf(types.InvalidPassword, "password authentication failed for user %q", user)
}

// exchangeProofs runs SCRAM, and reports whether the client knows the password.
func (c *conn) exchangeProofs() (bool, error) {
	stored, _ := parseVerifier(c.verifier)
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return stored, nil })
	if err != nil {
		return false, err
	}
	offered, binding := []string{scramMechanism}, c.channelBinding()
	if binding.IsSupported() {
		offered = []string{boundMechanism, scramMechanism}
	}
	m, err := c.ask(&pgproto3.AuthenticationSASL{AuthMechanisms: offered})
	if err != nil {
		return false, err
	}
	mechanism := string(m.text())
	first, _ := m.value()
	conversation := server.NewConversationWithChannelBinding(binding)
	if mechanism == boundMechanism && binding.IsSupported() {
		conversation = server.NewConversationWithChannelBindingRequired(binding)
	} else if mechanism != scramMechanism {
		return false, types.Errorf(types.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	}
	challenge, err := conversation.Step(string(first))
	if err != nil || m.end() != nil {
		return false, types.Errorf(types.ProtocolViolation, "malformed SCRAM message, or channel binding that was not agreed")
	}
	if m, err = c.ask(&pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)}); err != nil {
		return false, err
	}
	// Why it failed is not for a stranger to know.
	if signature, _ := conversation.Step(string(m.rest)); conversation.Valid() {
		c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
	}
	return conversation.Valid(), nil
}

// channelBinding is empty without TLS, and for a certificate whose algorithm defines none.
func (c *conn) channelBinding() (binding scram.ChannelBinding) {
	if c.certificate != nil {
		binding, _ = scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{c.certificate}})
	}
	return binding
}

// ask sends a step of authentication, and returns the answer.
func (c *conn) ask(request pgproto3.BackendMessage) (message, error) {
	c.send(request)
	if err := c.flush(); err != nil {
		return message{}, err
	}
	switch kind, err := c.in.next(); {
	case err != nil:
		return message{}, err
	case kind == msgTerminate:
		return message{}, io.EOF
	case kind != msgSASLResponse || c.in.left > maxStartupBytes:
		return message{}, types.Errorf(types.ProtocolViolation, "expected a SASL response")
	}
	body, err := c.in.body()
	return message{rest: body}, err
}

// Verifier implements [Client].
func (c *conn) Verifier() string { return c.verifier }
