package storage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/lookbackdb/lookback/storage/blob"
	"github.com/lookbackdb/lookback/storage/disk"
)

// owner says whose rows a run holds. That changes when views share them and the first is dropped.
type owner struct {
	store    *Store // nil outside a server
	timeline TimelineID
	// then is the name when the run was made or opened.
	then string
}

func (o owner) String() string {
	if o.store != nil && o.store.Latest().Schema != nil {
		return cmp.Or(o.store.Latest().spec(o.timeline).Owner, o.then)
	}
	return o.then
}

// damage restates a failure to read one of the run's blobs.
func (r *run) damage(name []byte, err error) error {
	if errors.Is(err, blob.ErrClosed) {
		return err
	}
	r.damaged.Store(true)
	what := "tiles"
	switch name[0] {
	case indexBlob:
		what = "the index"
	case pageBlob:
		what = fmt.Sprint("page ", pageNumber(name))
	}
	return disk.Corrupt("could not read %s of a run of %s: %v", what, r.owner, err)
}

// damaged reports whether a read of a timeline or of its tombstones has failed.
func (s *Snapshot) damaged(id TimelineID) bool {
	failed := func(r *run) bool { return r.damaged.Load() }
	return slices.ContainsFunc(s.runs(id), failed) || slices.ContainsFunc(s.runs(id.tombstones()), failed)
}

// blobNames lists what a stored run's bundle must hold, in the order in which it can be written.
func (r *run) blobNames() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := range r.pages {
			if !yield(pageName(i)) {
				return
			}
		}
		if !yield([]byte{indexBlob}) {
			return
		}
		sets := *cmp.Or(r.tiles.Load(), new(map[TileName]*runTiles))
		for _, name := range slices.SortedFunc(maps.Keys(sets), func(a, b TileName) int { return bytes.Compare(a[:], b[:]) }) {
			for level, slots := range sets[name].levels {
				for i := range slots {
					if slots[i].exists && !yield(tileBlockName(name, level, i)) {
						return
					}
				}
			}
			if !yield(tileIndexName(name)) {
				return
			}
		}
	}
}

// inspectRuns opens each run that a schema needs, straight from the files.
func inspectRuns(files *blob.Inspection, schema Schema, references []runReference, visit func(*run, blob.Inspected, error) error) error {
	for _, reference := range references {
		if spec := schema.Timeline(reference.timeline.owner()); spec != nil {
			r, bundle := &run{owner: owner{then: spec.Owner}}, files.Bundle(reference.bundle)
			if err := visit(r, bundle, r.open(bundle)); err != nil {
				return err
			}
		}
	}
	return nil
}

// survey makes sure that Badger can be let at the shelves. It would end the process on some
// damage, and "repair" other damage by deleting what follows it. That would cost some run its
// index or, if the run was copied there from another shelf, the blob that sorts last.
func survey(dir string, schema Schema, references []runReference) error {
	files, err := blob.Inspect(pagesDir(dir))
	if err != nil {
		return err
	}
	err = inspectRuns(files, schema, references, func(r *run, bundle blob.Inspected, err error) error {
		if err != nil {
			return err
		}
		var last []byte
		for name := range r.blobNames() {
			if bytes.Compare(name, last) > 0 {
				last = name
			}
		}
		if _, err := bundle.Get(last); errors.Is(err, blob.ErrMissing) {
			return r.damage(last, err)
		}
		return nil
	})
	if faults := files.Faults(); err == nil && len(faults) > 0 {
		return disk.Corrupt("%v", faults[0])
	}
	return err
}
