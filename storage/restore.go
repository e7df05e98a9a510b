package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lookbackdb/lookback/storage/archive"
	"github.com/lookbackdb/lookback/storage/blob"
	"github.com/lookbackdb/lookback/storage/codec"
	"github.com/lookbackdb/lookback/storage/disk"
)

// restoringName is the first file that a restore makes, and becomes the manifest at its end.
// So whatever a killed restore leaves is no store to a server, and is known to the next restore.
const restoringName = "RESTORING"

// Restore makes a store from a backup, in a folder that is absent or empty, and checks all of it.
// If it fails, the folder is absent or empty again. The backup's name is for messages.
func Restore(ctx context.Context, dir, name string, backup io.Reader, loadSchema func([]byte) (Schema, error)) (_ *Findings, err error) {
	_, err = os.Stat(dir)
	wasAbsent := errors.Is(err, fs.ErrNotExist)
	if err := disk.MakeDir(dir); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	lock, err := lockStore(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if err := claimForRestore(dir); err != nil {
		return nil, err
	}
	findings, err := restoreInto(ctx, dir, name, backup, loadSchema)
	if err != nil {
		if err = errors.Join(err, undoRestore(dir)); wasAbsent {
			err = errors.Join(err, os.Remove(dir))
		}
	}
	return findings, err
}

func claimForRestore(dir string) error {
	names, err := contents(dir)
	if err != nil {
		return err
	}
	if slices.Equal(names, []string{restoringName}) || slices.Equal(names, []string{restoringName, pagesFolder}) {
		return undoRestore(dir)
	} else if len(names) > 0 {
		return fmt.Errorf("%s is not empty, since it holds %s: restore into a new or empty folder", dir, names[0])
	}
	return nil
}

func undoRestore(dir string) error {
	if err := os.RemoveAll(pagesDir(dir)); err != nil {
		return err
	}
	marker := filepath.Join(dir, restoringName)
	return errors.Join(os.RemoveAll(marker+disk.TemporarySuffix), os.RemoveAll(marker))
}

func restoreInto(ctx context.Context, dir, name string, backup io.Reader, loadSchema func([]byte) (Schema, error)) (*Findings, error) {
	marker := filepath.Join(dir, restoringName)
	if err := disk.ReplaceFile(marker, nil); err != nil {
		return nil, err
	}
	volume := disk.NewVolume(dir, nil)
	if err := disk.MakeDir(pagesDir(dir)); err != nil {
		return nil, err
	}
	blobs, err := blob.Open(volume, pagesDir(dir), func() {})
	if err != nil {
		return nil, err
	}
	u := unpacker{blobs: blobs, room: volume.Within(disk.ForUpkeep)}
	err = archive.Read(name, backup, func(kind archive.Kind, payload []byte) error {
		return cmp.Or(ctx.Err(), u.add(kind, payload))
	})
	if err == nil {
		err = u.finishRun()
	} else if u.writer != nil {
		u.writer.Close()
	}
	if errors.Is(err, codec.ErrMalformed) {
		err = fmt.Errorf("%s was not written by Lookback: %w", name, err)
	}
	if err := errors.Join(err, blobs.Close()); err != nil {
		return nil, err
	}
	manifestFile := u.manifest.encode(u.entries)
	findings, err := check(ctx, dir, manifestFile, loadSchema)
	if err != nil {
		return nil, err
	} else if len(findings.Damage) > 0 {
		return nil, fmt.Errorf("the store made from %s fails its check: %w", name, findings.Damage[0])
	}
	if err := disk.ReplaceFile(marker, manifestFile); err != nil {
		return nil, err
	}
	if err := os.Rename(marker, filepath.Join(dir, manifestName)); err != nil {
		return nil, err
	}
	return findings, disk.SyncDir(dir)
}

// unpacker stores the frames of a backup.
type unpacker struct {
	blobs    *blob.Store
	room     *disk.Allowance
	manifest manifest
	entries  []byte

	// These are of the run under way.
	timeline TimelineID
	run      *run
	writer   *blob.Writer
}

func (u *unpacker) add(kind archive.Kind, payload []byte) (err error) {
	r := codec.NewReader(payload)
	switch kind {
	case archive.Head:
		u.manifest.recordHeader = readRecordHeader(&r)
		u.manifest.schema = slices.Clone(r.Take(r.Len()))
	case archive.Run:
		if err := u.finishRun(); err != nil {
			return err
		}
		u.run, u.timeline = &run{commit: r.Int()}, TimelineID(r.Uint())
		u.writer = u.blobs.NewWriter(u.room)
	default:
		name := r.Take(r.Count(blob.LongestName))
		if len(name) == 0 {
			return codec.ErrMalformed
		}
		err = u.writer.Put(name, r.Take(r.Len()))
	}
	return cmp.Or(err, r.Err())
}

func (u *unpacker) finishRun() (err error) {
	if u.run == nil {
		return nil
	}
	defer u.writer.Close()
	if u.run.pack, err = u.writer.Finish(); err == nil {
		u.entries = appendManifestEntry(u.entries, u.timeline, u.run)
	}
	return err
}
