package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/storage/blob"
	"github.com/lookbackdb/lookback/storage/codec"
	"github.com/lookbackdb/lookback/storage/commitlog"
	"github.com/lookbackdb/lookback/storage/disk"
)

// Findings is what a check of a store has read, and what is wrong with it.
type Findings struct {
	// Commit is the latest, in microseconds since 1970.
	Commit int64
	// Rows counts those of every timeline, in pages and in the log, removed ones included.
	Rows, Pages, TileBlocks, LogRecords int64
	// Damage has the first error in each run, and in each file that no such error names.
	Damage []error
}

// Check reads and verifies all of a store that no server has open. It changes nothing.
func Check(ctx context.Context, dir string, loadSchema func([]byte) (Schema, error)) (*Findings, error) {
	lock, err := lockStore(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }()
	path := filepath.Join(dir, manifestName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is missing: the folder is not a store, or is a damaged one", path)
	} else if err != nil {
		return nil, err
	}
	return check(ctx, dir, data, loadSchema)
}

func check(ctx context.Context, dir string, manifestFile []byte, loadSchema func([]byte) (Schema, error)) (*Findings, error) {
	f := new(Findings)
	var m manifest
	listed, err := m.decode(filepath.Join(dir, manifestName), manifestFile)
	if err != nil {
		return f, f.note(err)
	}
	r := replay{recordHeader: m.recordHeader, schema: m.schema, stored: listed}
	if err := f.note(f.checkLog(ctx, filepath.Join(dir, logFolder), m.segment, &r)); err != nil {
		return nil, err
	}
	f.Commit = r.commit
	schema, err := loadSchema(r.schema)
	if err != nil {
		return nil, err
	}
	files, err := blob.Inspect(pagesDir(dir))
	if err != nil {
		return nil, err
	}
	err = inspectRuns(files, schema, r.stored, func(r *run, bundle blob.Inspected, err error) error {
		if err == nil {
			err = f.checkRun(ctx, r, bundle)
		}
		return f.note(err)
	})
	if err != nil {
		return nil, err
	}
	for _, damage := range append(files.Faults(), files.Verify()...) {
		if !slices.ContainsFunc(f.Damage, func(known error) bool { return strings.Contains(known.Error(), damage.Error()) }) {
			f.Damage = append(f.Damage, damage)
		}
	}
	return f, nil
}

// note keeps an error that is damage, and returns any other.
func (f *Findings) note(err error) error {
	if !disk.IsCorrupt(err) {
		return err
	}
	f.Damage = append(f.Damage, err)
	return nil
}

func (f *Findings) checkLog(ctx context.Context, dir string, first uint64, r *replay) error {
	if first == 0 {
		return nil
	}
	err := commitlog.Read(dir, first, func(record []byte) error {
		r.logged = map[TimelineID][]*loggedRows{}
		f.LogRecords++
		return r.apply(record)
	})
	f.Rows += r.loggedRows
	return errors.Join(err, ctx.Err())
}

func (f *Findings) checkRun(ctx context.Context, r *run, bundle blobSource) error {
	var found runIndex
	for name := range r.blobNames() {
		if err := ctx.Err(); err != nil {
			return err
		}
		switch name[0] {
		case pageBlob:
			p, err := r.readPage(bundle, pageNumber(name))
			if err != nil {
				return err
			}
			if err := p.decodeAll(); err != nil {
				return r.damage(name, err)
			}
			found.addPage(p, r.present)
			f.Pages, f.Rows = f.Pages+1, f.Rows+int64(p.Len())
		case indexBlob:
			found.present, found.firstCommit = r.present, r.firstCommit
			if e := new(codec.Encoder); !slices.Equal(found.encode(e), r.encode(e)) {
				return r.damage(name, errors.New("it does not agree with the pages"))
			}
		case tileBlockBlob:
			if _, err := r.readTileBlock(bundle, name); err != nil {
				return err
			}
			f.TileBlocks++
		}
	}
	return nil
}
