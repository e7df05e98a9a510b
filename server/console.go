package server

import (
	"cmp"
	"log/slog"
	"net"
	"net/http"
	"os"

	"github.com/lookbackdb/lookback/server/console"
)

// listenWithConsole adds the console to routes, and binds the HTTP address under the rules of the one for clients.
func (s *Server) listenWithConsole(address string, resolved *net.TCPAddr, routes *http.ServeMux) (net.Listener, error) {
	exposed, access, logger := isExposed(resolved), &s.config.Access, cmp.Or(s.config.Logger, slog.Default())
	rules, err := access.wireConfig(exposed, logger)
	if err != nil {
		return nil, err
	}
	if exposed && s.engine.Expose() != nil {
		return nil, errNeedsPassword(address)
	}
	if exposed && !rules.RequireTLS {
		logger.Warn("browsers may send passwords and rows to the console unencrypted; give --tls-cert and --tls-key, or --tls required")
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, err
	}
	// A name that cannot be had is left empty, and so matches no request.
	given, _, _ := net.SplitHostPort(address)
	machine, _ := os.Hostname()
	routes.Handle("/", console.New(console.Config{
		Attach: s.wire.Attach, RequiresPasswords: s.engine.RequiresPasswords,
		Hosts: append([]string{given, machine}, access.HTTPHosts...), Certificate: rules.Certificate, RequireTLS: exposed && rules.RequireTLS,
	}))
	if rules.Certificate == nil {
		return listener, nil
	}
	return offerTLS(listener, rules.Certificate), nil
}
