package disk

import (
	"cmp"
	"math"

	"golang.org/x/sys/unix"

	"github.com/lookbackdb/lookback/sql/types"
)

// Reserve is the free space that a write must leave, so that new rows cannot take what is needed to make room.
type Reserve int64

const (
	// NoReserve is for the log, which must take a DROP.
	NoReserve Reserve = 0
	// ForUpkeep applies to what leads to more room: checkpoints and VACUUM. It leaves enough for the log and the manifest.
	ForUpkeep Reserve = 8 << 20
	// ForData applies to all else. It leaves upkeep enough to empty the longest log.
	ForData Reserve = 64 << 20
)

// inodes is as many as a reserve keeps, since each run and log segment is a file.
func (r Reserve) inodes() uint64 { return uint64(r >> 21) }

func (v *Volume) measure() (bytes int64, inodes uint64, err error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(v.dir, &stat); err != nil {
		return 0, 0, Failure("measure free disk space", err)
	}
	// A file system that does not count inodes says that it has none.
	bytes, inodes = int64(stat.Bavail)*int64(stat.Bsize)-v.promised.Load(), cmp.Or(stat.Ffree, math.MaxUint64)
	v.short.Store(bytes < int64(ForData) || inodes < ForData.inodes())
	return bytes, inodes, nil
}

// Spare returns how much can be written without touching a reserve. It is negative if that has happened.
func (v *Volume) Spare(reserve Reserve) (int64, error) {
	bytes, _, err := v.measure()
	return bytes - int64(reserve), err
}

// CheckRoom fails unless so many bytes can be written without touching a reserve.
func (v *Volume) CheckRoom(bytes int64, reserve Reserve) error {
	const mebibyte, hint = 1 << 20, "Free some space, or DROP what is not needed. Writes resume by themselves."
	switch free, inodes, err := v.measure(); {
	case err != nil:
		return err
	case free < bytes+int64(reserve):
		return types.Errorf(types.DiskFull, "the disk that holds %s has %d MiB free, and this needs %d MiB",
			v.dir, max(free, 0)/mebibyte, (bytes+int64(reserve)+mebibyte-1)/mebibyte).WithHint(hint)
	case inodes < reserve.inodes():
		return types.Errorf(types.DiskFull, "the disk that holds %s has %d inodes free, and this needs %d", v.dir, inodes, reserve.inodes()).WithHint(hint)
	}
	return nil
}

// CheckNotShort is CheckRoom for each commit. It makes no system call while the last measurement showed room.
func (v *Volume) CheckNotShort() error {
	if !v.short.Load() {
		return nil
	}
	return v.CheckRoom(0, ForData)
}

// Allowance is the room of one job. One goroutine at a time may use it.
type Allowance struct {
	volume   *Volume
	reserve  Reserve
	promised int64
}

// Within returns an allowance of all but a reserve.
func (v *Volume) Within(reserve Reserve) *Allowance { return &Allowance{volume: v, reserve: reserve} }

// Promise keeps other jobs from taking some bytes, until they are spent or released.
func (a *Allowance) Promise(bytes int64) error {
	if bytes == 0 {
		return nil
	}
	err := a.volume.CheckRoom(bytes, a.reserve)
	if err == nil {
		a.hold(bytes)
		// Having started, the job goes before new rows.
		a.reserve = ForUpkeep
	}
	return err
}

// Spend comes before a write.
func (a *Allowance) Spend(bytes int64) error {
	a.hold(-min(bytes, a.promised))
	return a.volume.CheckRoom(bytes, a.reserve)
}

// Release gives back what was promised and not spent.
func (a *Allowance) Release() { a.hold(-a.promised) }

func (a *Allowance) hold(bytes int64) {
	a.promised += bytes
	a.volume.promised.Add(bytes)
}

// IsFull reports whether an error says that the disk lacks room.
func IsFull(err error) bool { return err != nil && types.AsError(err).Code == types.DiskFull }
