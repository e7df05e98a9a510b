//go:build !linux

package pgwire

import "net"

// hungUp needs Linux's POLLRDHUP. Elsewhere a statement learns that its client has gone when it writes.
func hungUp(net.Conn) bool { return false }
