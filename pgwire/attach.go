package pgwire

import "net"

// Attach serves a connection that another door of the server carries, such as the web console. The client
// logs in like any other. That door decides whether it must encrypt, and says whether it has.
func (s *Server) Attach(socket net.Conn, encrypted bool) {
	s.open(socket, carrier{attached: true, encrypted: encrypted})
}

// carrier says how a connection came. The zero value is by a listener.
type carrier struct{ attached, encrypted bool }
