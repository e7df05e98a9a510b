// The race detector learns that a client acted before the server only from the standard calls.
//go:build !race

package pgwire

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// quickSocket reads and writes without telling Go's scheduler, which a socket that never blocks has no need to.
// Told, the scheduler takes a write that wakes the client for a blocked one, and gives its core to another thread.
// Waiting, deadlines and closing are still the runtime's. One goroutine at a time reads or writes.
type quickSocket struct {
	*net.TCPConn
	raw syscall.RawConn
	// attempt is try, bound once so that a call allocates nothing.
	attempt func(fd uintptr) (done bool)
	call    uintptr
	data    []byte
	moved   int
	errno   syscall.Errno
}

// quickened returns a socket that is faster to use, or the same.
func quickened(socket net.Conn) net.Conn {
	tcp, ok := socket.(*net.TCPConn)
	if !ok {
		return socket
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return socket
	}
	s := &quickSocket{TCPConn: tcp, raw: raw}
	s.attempt = s.try
	return s
}

func (s *quickSocket) try(fd uintptr) bool {
	for {
		rest := s.data[s.moved:]
		n, _, errno := unix.RawSyscall6(s.call, fd, uintptr(unsafe.Pointer(&rest[0])), uintptr(len(rest)), unix.MSG_NOSIGNAL, 0, 0)
		switch errno {
		case unix.EINTR:
		case unix.EAGAIN:
			return false
		case 0:
			if s.moved += int(n); s.call == unix.SYS_RECVFROM || s.moved == len(s.data) {
				return true
			}
		default:
			s.errno = errno
			return true
		}
	}
}

func (s *quickSocket) move(call uintptr, await func(syscall.RawConn, func(uintptr) bool) error, data []byte) (int, error) {
	if len(data) == 0 {
		return 0, nil
	}
	s.call, s.data, s.moved, s.errno = call, data, 0, 0
	err := await(s.raw, s.attempt)
	switch s.data = nil; {
	case err != nil:
	case s.errno != 0:
		err = os.NewSyscallError("socket", s.errno)
	case s.moved == 0:
		err = io.EOF
	}
	return s.moved, err
}

func (s *quickSocket) Read(p []byte) (int, error) {
	return s.move(unix.SYS_RECVFROM, syscall.RawConn.Read, p)
}

func (s *quickSocket) Write(p []byte) (int, error) {
	return s.move(unix.SYS_SENDTO, syscall.RawConn.Write, p)
}
