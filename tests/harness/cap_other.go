//go:build !linux

package harness

// CapMemory skips the test, since only Linux can cap the memory of a running process.
func (s *Process) CapMemory(uint64) { s.tb.Skip("memory can be capped only on Linux") }
