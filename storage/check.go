package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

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
	// Damage has the first error in each run and in the log.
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
	blobs, err := blob.Open(disk.NewVolume(dir, nil), pagesDir(dir), func() {})
	if err != nil {
		return nil, err
	}
	defer func() { _ = blobs.Close() }()
	for _, reference := range r.stored {
		if spec := schema.Timeline(reference.timeline.owner()); spec != nil {
			if err := f.note(f.checkRun(ctx, &run{owner: owner{then: spec.Owner}}, blobs, reference.pack)); err != nil {
				return nil, err
			}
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

func (f *Findings) checkRun(ctx context.Context, r *run, blobs *blob.Store, id uint64) error {
	if err := r.open(blobs, id); err != nil {
		return err
	}
	var found runIndex
	for pack, name := range r.blobNames(r.tileSets()) {
		if err := ctx.Err(); err != nil {
			return err
		}
		switch name[0] {
		case pageBlob:
			p, err := r.peekPage(pageNumber(name))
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
			if _, err := r.readTileBlock(pack, name); err != nil {
				return err
			}
			f.TileBlocks++
		}
	}
	for _, pack := range r.packs() {
		if err := pack.Verify(); err != nil {
			return disk.Corrupt("every page of a run of %s is sound, but %v", r.owner, err)
		}
	}
	return nil
}
