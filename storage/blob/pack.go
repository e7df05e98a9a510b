package blob

import (
	"runtime"
	"sync/atomic"
)

// LongestName bounds a blob's name.
const LongestName = 32

// Pack is blobs, each under a name. Its file lasts as long as it is reachable.
type Pack struct {
	store   *Store
	id      uint64
	file    *mappedFile
	retired atomic.Bool
}

// ID identifies the pack across restarts. Its supplements share it.
func (p *Pack) ID() uint64 { return p.id }

// Size returns the bytes stored.
func (p *Pack) Size() int64 { return p.file.size }

// Retire says that only readers which have already begun will use the pack.
func (p *Pack) Retire() { p.retired.Store(true) }

// Get returns a copy of a blob that must exist. An error other than ErrClosed is damage, and names the file.
func (p *Pack) Get(name []byte) ([]byte, error) {
	defer runtime.KeepAlive(p)
	return p.file.get(name)
}

// Verify reads every byte, and returns the first damage.
func (p *Pack) Verify() error {
	defer runtime.KeepAlive(p)
	return p.file.verify()
}
