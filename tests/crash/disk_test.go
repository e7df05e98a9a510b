//go:build linux

package crash_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/lookbackdb/lookback/tests/harness"
)

// smallDisk is a file system of the test's own. Mounting one needs root, so without that the test is skipped.
type smallDisk struct {
	t         *testing.T
	root      string
	arguments []string
}

func newTmpfs(t *testing.T, mebibytes int) *smallDisk {
	return newTmpfsWith(t, fmt.Sprintf("size=%dm", mebibytes))
}

func newTmpfsWith(t *testing.T, options string) *smallDisk {
	return newDisk(t, "-t", "tmpfs", "-o", options, "tmpfs")
}

func newExt4(t *testing.T, mebibytes int) *smallDisk {
	if os.Geteuid() != 0 {
		t.Skip("a loop device needs root")
	}
	image := filepath.Join(t.TempDir(), "image")
	run(t, "mkfs.ext4", "-q", "-b", "4096", "-m", "0", image, fmt.Sprint(mebibytes, "M"))
	return newDisk(t, "-t", "ext4", "-o", "loop", image)
}

func newDisk(t *testing.T, arguments ...string) *smallDisk {
	d := &smallDisk{t: t, root: t.TempDir()}
	d.arguments = append(arguments, d.root)
	if output, err := exec.Command("mount", d.arguments...).CombinedOutput(); err != nil {
		t.Skipf("cannot mount a file system: %v: %s", err, output)
	}
	t.Cleanup(func() { run(t, "umount", "--lazy", d.root) })
	return d
}

func run(t *testing.T, name string, arguments ...string) {
	t.Helper()
	if output, err := exec.Command(name, arguments...).CombinedOutput(); err != nil {
		t.Fatalf("%s %q: %v: %s", name, arguments, err, output)
	}
}

func (d *smallDisk) store() string { return filepath.Join(d.root, "store") }

// open makes sure that the folder is still the test's own file system, before anything drastic is done to it.
func (d *smallDisk) open() *os.File {
	var own, outer unix.Stat_t
	harness.Check(d.t, errors.Join(unix.Stat(d.root, &own), unix.Stat(filepath.Dir(d.root), &outer)))
	if own.Dev == outer.Dev {
		d.t.Fatalf("nothing is mounted on %s", d.root)
	}
	root, err := os.Open(d.root)
	harness.Check(d.t, err)
	return root
}

// cutPower has ext4 drop all that it has not written, its journal included, and mounts it again.
func (d *smallDisk) cutPower() {
	const shutDown, withoutFlushing = 0x8004587d, 2 // EXT4_IOC_SHUTDOWN and EXT4_GOING_FLAGS_NOLOGFLUSH
	root := d.open()
	harness.Check(d.t, errors.Join(unix.IoctlSetPointerInt(int(root.Fd()), shutDown, withoutFlushing), root.Close()))
	// A process that another test is starting holds this one's files for an instant.
	harness.Eventually(d.t, "the disk is unmounted", func() bool { return unix.Unmount(d.root, 0) == nil })
	run(d.t, "mount", d.arguments...)
}

// fill takes every free block, as another program might. It can be called again.
func (d *smallDisk) fill() {
	harness.Check(d.t, d.open().Close())
	file, err := os.OpenFile(filepath.Join(d.root, "filler"), os.O_WRONLY|os.O_CREATE, 0o600)
	harness.Check(d.t, err)
	info, err := file.Stat()
	harness.Check(d.t, err)
	for size, step := info.Size(), int64(64<<20); step >= 1024; {
		if unix.Fallocate(int(file.Fd()), 0, size, step) == nil {
			size += step
		} else {
			step /= 2
		}
	}
	harness.Check(d.t, file.Close())
}

func (d *smallDisk) fillAllBut(mebibytes int) {
	d.fill()
	filler := filepath.Join(d.root, "filler")
	info, err := os.Stat(filler)
	harness.Check(d.t, err)
	harness.Check(d.t, os.Truncate(filler, info.Size()-int64(mebibytes)<<20))
}

func (d *smallDisk) unfill() { harness.Check(d.t, os.Remove(filepath.Join(d.root, "filler"))) }

func (d *smallDisk) freeMebibytes() int {
	var stat unix.Statfs_t
	harness.Check(d.t, unix.Statfs(d.root, &stat))
	return int(int64(stat.Bavail) * int64(stat.Bsize) >> 20)
}
