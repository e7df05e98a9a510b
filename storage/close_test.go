package storage_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/lookbackdb/lookback/storage"
	"github.com/lookbackdb/lookback/storage/disk"
)

func TestZerosInALogThatWasClosedAreNoTornWrite(t *testing.T) {
	settings := options(t.TempDir(), 64<<20)
	settings.Logger = slog.New(slog.DiscardHandler)
	store := open(t, settings.Dir, settings.Memory)
	setSchema(t, store, 1)
	must(t, store.Close())

	// The last checkpoint finds no room for its new segment, and so leaves the log as it is.
	refusals := 0
	settings.Fault = func(op disk.Op, path string) error {
		if op == disk.Write && filepath.Ext(path) == ".log" && refusals > 0 {
			refusals--
			return syscall.ENOSPC
		}
		return nil
	}
	store, err := storage.Open(settings)
	must(t, err)
	must(t, commitRows(t, store, 1, 1))
	refusals = 1
	must(t, store.Close())

	// A power cut could take this, since it is never synced.
	must(t, os.Remove(filepath.Join(settings.Dir, "log", "SYNCED")))
	segments, err := filepath.Glob(filepath.Join(settings.Dir, "log", "*.log"))
	must(t, err)
	for _, segment := range segments {
		data, err := os.ReadFile(segment)
		must(t, err)
		if at := bytes.Index(data, []byte("000000")); at >= 0 {
			clear(data[at:])
			must(t, os.WriteFile(segment, data, disk.FileMode))
			if _, err := storage.Open(settings); err == nil || !strings.Contains(err.Error(), segment) {
				t.Errorf("got %v, want damage to %s", err, segment)
			}
			return
		}
	}
	t.Fatal("the row is in no segment")
}
