package main

import (
	"runtime/debug"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// useHugePages asks Linux to back the heap with 2 MiB pages, which many systems give only on request.
// Sorts and lookups jump all over the heap, and with small pages each jump also walks the page table.
//
// Go has no such request, so this allocates a block that it never touches, marks its addresses and
// frees it. The heap then grows into those addresses, and takes memory only as it does.
func useHugePages(bytes int) {
	// Where that much cannot even be mapped, allocating it would end the process.
	trial, err := unix.Mmap(-1, 0, 2*bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil || unix.Munmap(trial) != nil {
		return
	}
	// make would clear the whole block if it began in pages that were used before. A Builder never does.
	var block strings.Builder
	block.Grow(bytes)
	block.WriteByte(0)
	// A kernel without huge pages refuses, which costs only speed.
	_ = unix.Madvise(unsafe.Slice(unsafe.StringData(block.String()), bytes), unix.MADV_HUGEPAGE)
	block.Reset()
	debug.FreeOSMemory()
}
