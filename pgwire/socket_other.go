//go:build !linux || race

package pgwire

import "net"

func quickened(socket net.Conn) net.Conn { return socket }
