package blob

import (
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/lookbackdb/lookback/storage/disk"
)

// LongestName bounds a blob's name.
const LongestName = 32

// Bundle is the blobs of one run. Its first pack must exist, and later ones only add to it.
type Bundle struct {
	store *Store
	id    uint64
	held  *holding
	// packs is a copy of held.mapped for readers, who take no lock.
	packs atomic.Pointer[[]*pack]
	// room is for the writer of the first pack.
	room    *disk.Allowance
	retired atomic.Bool
}

// ID identifies the bundle across restarts.
func (b *Bundle) ID() uint64 { return b.id }

// Packs counts those that can be read. They are numbered from 0, anew at each Open.
func (b *Bundle) Packs() int { return len(*b.packs.Load()) }

// Size returns the bytes stored.
func (b *Bundle) Size() (bytes int64) {
	for _, p := range *b.packs.Load() {
		bytes += p.size
	}
	return bytes
}

// Retire says that only readers which have already begun will use the bundle.
func (b *Bundle) Retire() { b.retired.Store(true) }

// Get returns a copy of a blob that must exist. An error other than ErrClosed is damage, and names the file.
func (b *Bundle) Get(pack int, name []byte) ([]byte, error) {
	defer runtime.KeepAlive(b)
	return (*b.packs.Load())[pack].get(name)
}

// Verify reads every byte, and returns the first damage.
func (b *Bundle) Verify() error {
	defer runtime.KeepAlive(b)
	for _, p := range *b.packs.Load() {
		if err := p.verify(); err != nil {
			return err
		}
	}
	return nil
}

// attach opens the file with a number.
func (b *Bundle) attach(number int) error {
	p, err := openPack(b.store.path(b.id, number))
	if err == nil {
		b.add(p)
	}
	return err
}

func (b *Bundle) add(p *pack) (position int) {
	b.store.mu.Lock()
	defer b.store.mu.Unlock()
	b.held.mapped = append(b.held.mapped, p)
	b.packs.Store(new(slices.Clone(b.held.mapped)))
	return len(b.held.mapped) - 1
}

// nextPath names a new pack.
func (b *Bundle) nextPath() string {
	b.store.mu.Lock()
	defer b.store.mu.Unlock()
	number := 0
	if len(b.held.numbers) > 0 {
		number = slices.Max(b.held.numbers) + 1
	}
	b.held.numbers = append(b.held.numbers, number)
	return b.store.path(b.id, number)
}
