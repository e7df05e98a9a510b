package harness

import "golang.org/x/sys/unix"

// CapMemory has the kernel refuse the process more than so many bytes of its own, which ends it. Mapped files do not count.
func (s *Process) CapMemory(bytes uint64) {
	s.tb.Helper()
	Check(s.tb, unix.Prlimit(s.command.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: bytes, Max: bytes}, nil))
}
