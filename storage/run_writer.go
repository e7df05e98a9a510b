package storage

import (
	"context"
	"sync/atomic"

	"github.com/lookbackdb/lookback/storage/blob"
	"github.com/lookbackdb/lookback/storage/disk"
	"github.com/lookbackdb/lookback/storage/pace"
)

// commitRange is the first and last commits that a run stems from.
type commitRange struct{ first, last int64 }

var uncommitted = commitRange{Uncommitted, Uncommitted}

// runWriter makes a run and its tiles from pages.
type runWriter struct {
	run      *run
	resident []*Page
	sets     []*TileSet
	// tiles has a builder for each set, once there are rows enough to need them.
	tiles   []tileBuilder
	fillers []Filler

	blobs   *blob.Writer // nil if the run is resident
	encoder *pageEncoder
}

// newRunWriter returns a writer that must be closed.
func newRunWriter(r *run, sets []*TileSet, fillers []Filler, blobs *blob.Writer) *runWriter {
	w := &runWriter{run: r, sets: sets, fillers: fillers, blobs: blobs}
	if w.stores() {
		w.encoder = new(pageEncoder)
	}
	return w
}

func (w *runWriter) stores() bool { return w.blobs != nil }

func (w *runWriter) close() {
	if w.stores() {
		w.blobs.Close()
	}
}

// startTiles makes the builders, unless it has, for the rows from a position on.
func (w *runWriter) startTiles(start int64) {
	if w.tiles == nil {
		w.tiles = make([]tileBuilder, len(w.sets))
		for i, set := range w.sets {
			w.tiles[i] = tileBuilder{set: set, tiles: &runTiles{name: set.Name}, writer: w, keyStart: start}
		}
	}
}

// writeRun makes a resident run or, given room on disk, a stored and synced one. It returns nil if there are no rows.
func (s *Store) writeRun(ctx context.Context, source pageSource, commits commitRange, spec *Spec, room *disk.Allowance) (*run, error) {
	r := &run{commit: commits.last, runIndex: runIndex{firstCommit: commits.first}, cache: &s.cache, owner: owner{s, spec.ID, spec.Owner}}
	var blobs *blob.Writer
	each := eachNewPage
	if room != nil {
		blobs, each = s.blobs.NewWriter(room), eachPageAhead
	}
	w, future := newRunWriter(r, spec.TileSets, spec.Fillers, blobs), s.Horizon()
	defer w.close()
	var pacer pace.Pacer
	defer pacer.Close()
	err := each(source, func(p *Page) error {
		// A commit may hold locks while it writes its first page, which is mostly its only one.
		if len(r.firstTimes) > 0 {
			pacer.GiveWay()
		}
		if err := w.addPage(p, future); err != nil {
			return err
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	if len(r.firstTimes) == 0 {
		return nil, nil
	}
	return r, w.finish()
}

func (w *runWriter) addPage(p *Page, future int64) error {
	r := w.run
	number := len(r.firstTimes)
	r.addPage(p, future)
	for _, commit := range p.columns[commitColumn].vector.Ints {
		if r.commit == Uncommitted && commit != Uncommitted {
			r.newestKept = max(r.newestKept, commit)
		}
	}
	if err := w.addTiles(p, r.starts[number]); err != nil {
		return err
	}
	if !w.stores() {
		w.resident = append(w.resident, p)
		r.residentBytes += p.size()
		return nil
	}
	r.notePage(p)
	w.encoder.page = w.encoder.appendPage(w.encoder.page[:0], p)
	return w.blobs.Put(pageName(number), w.encoder.page)
}

func (w *runWriter) addTiles(p *Page, start int64) error {
	if start == 0 && p.Len() < 1<<smallestTileBits {
		// Most likely the whole of a tiny run, which is not worth making states for.
		return nil
	}
	w.startTiles(start)
	for i := range w.tiles {
		if err := w.tiles[i].addPage(p.widened(w.fillers), start); err != nil {
			return err
		}
	}
	return nil
}

func (w *runWriter) finish() error {
	r := w.run
	r.pages = make([]atomic.Pointer[Page], len(r.firstTimes))
	for i, p := range w.resident {
		r.pages[i].Store(p)
	}
	if w.stores() {
		if err := w.blobs.Put([]byte{indexBlob}, r.encode(&w.encoder.Encoder)); err != nil {
			return err
		}
	}
	return w.finishTiles()
}

func (w *runWriter) finishTiles() error {
	sets := make([]*runTiles, len(w.tiles))
	for i := range w.tiles {
		if err := w.tiles[i].finish(); err != nil {
			return err
		}
		sets[i] = w.tiles[i].tiles
	}
	if w.stores() {
		if err := w.blobs.Put([]byte{tileIndexBlob}, encodeTileIndex(sets)); err != nil {
			return err
		}
		pack, err := w.blobs.Finish()
		if err != nil {
			return err
		}
		for _, tiles := range sets {
			tiles.pack = pack
		}
		if !w.run.stored() {
			w.run.pack = pack
		}
	}
	w.run.setTiles(sets)
	return nil
}

// addTiles builds the tiles that a run lacks.
func (r *run) addTiles(ctx context.Context, spec *Spec, done *atomic.Int64) (err error) {
	defer recoverInto(&err)
	missing := r.missingTiles(spec.TileSets)
	if len(missing) == 0 {
		return nil
	}
	var blobs *blob.Writer
	if r.stored() {
		blobs = r.pack.Supplement()
	}
	w := newRunWriter(r, missing, spec.Fillers, blobs)
	defer w.close()
	var pacer pace.Pacer
	defer pacer.Close()
	for i := range r.pages {
		pacer.GiveWay()
		p, err := r.peekPage(i)
		if err == nil {
			err = w.addTiles(p, r.starts[i])
			done.Add(int64(p.Len()))
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	return w.finishTiles()
}
