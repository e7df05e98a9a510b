package storage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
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
	// An error with a SQLSTATE is the system's, and says nothing against the file.
	if errors.Is(err, blob.ErrClosed) || errors.As(err, new(*types.Error)) {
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
