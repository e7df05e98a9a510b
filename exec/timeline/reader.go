package timeline

import (
	"bytes"
	"errors"
	"math"
	"slices"

	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// Reader computes the rows of an aggregating view. Its user moves to a key, appends
// that key's rows as of some times, and takes the rows gathered with Finish. Lookups,
// scans and point-in-time joins differ only in the keys and times that they ask for.
type Reader struct {
	view *plan.Aggregation
	keys storage.KeyReader
	// floor is the event time before which rows are given up, and carried is their share.
	floor   int64
	carried carried
	windows []*window
	states  []*windowState
	results []result
	finish  *Pipeline
	watcher watcher

	key        []byte
	pieces     []*storage.Piece
	allVisible bool
	// ends holds each piece's first row after the time of the read.
	ends boundary

	// rows has the groups, the calls' results and then these, of which only the used are filled.
	rows                           *types.Batch
	groups                         []*types.Vector
	start, end, now, time, arrival *types.Vector
	appended                       int64
	// growing has the results whose values can be long.
	growing []*types.Vector
}

// result is one call's view of a state.
type result struct {
	of     *windowState
	finish func(agg.State, int64, *types.Vector) error
	out    *types.Vector
	decays bool
}

// NewReader returns a reader for one goroutine. Unless watch is nil, a read fails as soon as it does.
func NewReader(view *plan.Aggregation, watch Watch) (*Reader, error) {
	r := &Reader{view: view, watcher: watcher{watch: watch}, rows: new(types.Batch)}
	var columns []*plan.Column
	used := view.Finish.Uses()
	vectorOf := func(column *plan.Column) *types.Vector {
		if !used[column] {
			return nil
		}
		columns, r.rows.Columns = append(columns, column), append(r.rows.Columns, types.NewVector(column.T))
		return r.rows.Columns[len(columns)-1]
	}
	r.windowOf(view.Rows)
	for _, call := range view.Calls {
		f, err := newFunc(call)
		if err != nil {
			return nil, err
		}
		state, err := r.stateOf(call, f)
		if err != nil {
			return nil, err
		}
		r.results = append(r.results, result{state, f.Finish, vectorOf(call.Result), call.Fn.Decays})
		if out := r.results[len(r.results)-1].out; out != nil && out.Type.Layout() == types.LayoutBytes {
			r.growing = append(r.growing, out)
		}
	}
	for _, group := range view.Groups {
		if r.groups = append(r.groups, nil); types.KeyIsExact(group.T) {
			r.groups[len(r.groups)-1] = vectorOf(group)
		}
	}
	r.start, r.end, r.now = vectorOf(view.Start), vectorOf(view.End), vectorOf(view.Now)
	r.time, r.arrival = vectorOf(view.Time), vectorOf(view.Arrival)
	var err error
	r.finish, err = NewPipeline(columns, view.Finish)
	return r, err
}

func (r *Reader) windowOf(w plan.Window) *window {
	i := slices.IndexFunc(r.windows, func(other *window) bool { return other.Window == w })
	if i < 0 {
		i, r.windows = len(r.windows), append(r.windows, &window{Window: w})
	}
	return r.windows[i]
}

func (r *Reader) stateOf(call *plan.WindowedCall, f *agg.Func) (*windowState, error) {
	name, w := stateName(call, f), r.windowOf(call.Window)
	for _, s := range r.states {
		if s.name == name && s.window == w {
			return s, nil
		}
	}
	a, err := newAccumulator(r.view.Source, call, f)
	s := &windowState{
		accumulator: a, newState: f.NewState, name: name, window: w, tiles: tileSet(r.view.Source, call, f), watcher: &r.watcher,
		countsRows: agg.CountsRows(f) && len(call.Filter) == 0,
	}
	if carry := r.view.Carry; carry != nil && slices.Contains(carry.Calls, call) {
		s.countsRows, s.carried, s.carriedAs = false, &r.carried, slices.Index(carry.Calls, call)
	}
	s.remover, _ = a.state.(agg.Remover)
	r.states = append(r.states, s)
	return s, err
}

// Open starts a read of a snapshot, as known at a commit. floor is that of the view's plan.Past.
func (r *Reader) Open(snapshot *storage.Snapshot, knownAt, floor int64) {
	r.keys.Open(snapshot, storage.TimelineID(r.view.Source.Timeline), knownAt)
	if r.floor = floor; r.view.Carry != nil {
		r.carried.keys.Open(snapshot, storage.TimelineID(r.view.Carry.Timeline), knownAt)
	}
	r.rows.Reset()
	r.appended = 0
}

// KnowAt changes the commit as known at which the next Seek reads.
func (r *Reader) KnowAt(knownAt int64) {
	r.keys.KnowAt(knownAt)
	r.carried.keys.KnowAt(knownAt)
}

// Close lets go of the snapshot.
func (r *Reader) Close() {
	r.keys.Close()
	r.carried.keys.Close()
	r.forgetEdges()
}

// Size estimates the memory of the states that grow with their windows.
func (r *Reader) Size() int {
	size := 0
	for _, s := range r.states {
		if s.tiles == nil {
			size += s.state.Size()
		}
	}
	return size
}

// Seek moves to a key, which is borrowed until the next move.
func (r *Reader) Seek(key []byte) error {
	pieces, err := r.keys.Seek(key)
	if r.moveTo(key, pieces); err == nil && r.view.Carry != nil {
		err = r.carried.seek(key)
	}
	return err
}

// From makes NextKey start at the first key that is not below the given one.
func (r *Reader) From(key []byte) error {
	return errors.Join(r.keys.From(key), r.carried.keys.From(key))
}

// NextKey moves to the next key that has any row, and returns it.
func (r *Reader) NextKey() (key []byte, ok bool, err error) {
	key, ok = r.keys.Upcoming()
	if other, carries := r.carried.keys.Upcoming(); carries && (!ok || bytes.Compare(other, key) < 0) {
		key, ok = other, true
	}
	if !ok {
		return nil, false, nil
	}
	pieces, err := r.keys.Pass(key)
	if r.moveTo(key, pieces); err == nil && r.view.Carry != nil {
		err = r.carried.take(r.carried.keys.Pass(key))
	}
	return key, true, err
}

func (r *Reader) moveTo(key []byte, pieces []*storage.Piece) {
	r.key, r.pieces = key, pieces
	r.allVisible = !slices.ContainsFunc(pieces, func(p *storage.Piece) bool { return !p.AllVisible() })
	for _, s := range r.states {
		s.held = s.held[:0]
	}
	r.forgetEdges()
}

func (r *Reader) forgetEdges() {
	r.ends.forget()
	for _, w := range r.windows {
		w.starts.forget()
		w.ends.forget()
	}
}

// alwaysHasRow reports whether the view has a row even over no events, as a global aggregate does.
func (r *Reader) alwaysHasRow() bool { return len(r.view.Groups) == 0 && r.view.Fixed == nil }

// Append adds the current key's row as of a time, and says whether it has one.
func (r *Reader) Append(now int64) (bool, error) { return r.appendWithin(now, r.floor, now) }

// appendWithin adds a row over the events from earliest to latest, which is at most now.
func (r *Reader) appendWithin(now, earliest, latest int64) (bool, error) {
	if err := r.placeEnds(latest); err != nil {
		return false, err
	}
	for i, w := range r.windows {
		if err := r.place(w, now, earliest, latest); err != nil {
			return false, err
		}
		// The least time stands for NULL, as of which not even the dropped rows count.
		if i == 0 && !r.alwaysHasRow() && (len(r.carried.rows) == 0 || now == math.MinInt64) {
			if exists, err := r.anyVisible(w); !exists || err != nil {
				return false, err
			}
		}
	}
	for _, s := range r.states {
		if err := s.update(r.pieces, r.allVisible); err != nil {
			return false, err
		}
	}
	for i := range r.results {
		result := &r.results[i]
		if result.of.unchanged && !result.decays && r.rows.Len > 0 {
			result.out.AppendRow(result.out, r.rows.Len-1)
		} else if err := result.finish(result.of.state, now, result.out); err != nil {
			return false, err
		}
	}
	r.completeRow(now)
	return true, r.watchRows()
}

// completeRow adds what a row has besides its results.
func (r *Reader) completeRow(now int64) {
	r.appendGroups()
	appendIfUsed(r.now, now)
	r.rows.Len++
}

func (r *Reader) placeEnds(latest int64) error { return r.ends.move(r.pieces, latest) }

// place finds a window's rows in each piece.
func (r *Reader) place(w *window, now, earliest, latest int64) (err error) {
	if w.Oldest != math.MaxInt64 {
		earliest = max(earliest, plan.Before(now, w.Oldest))
	}
	ends := &r.ends
	if newest := plan.Before(now, w.Newest); newest < latest {
		ends, err = &w.ends, w.ends.move(r.pieces, newest)
	}
	bounded := earliest != math.MinInt64
	if bounded && err == nil {
		err = w.starts.move(r.pieces, earliest-1)
	}
	if err != nil {
		return err
	}
	w.ranges, w.rows = w.ranges[:0], 0
	for i, p := range r.pieces {
		rows := rowRange{p.Lo, ends.edges[i].Row}
		if bounded {
			rows.lo = min(w.starts.edges[i].Row, rows.hi)
		}
		w.ranges, w.rows = append(w.ranges, rows), w.rows+rows.hi-rows.lo
	}
	return nil
}

func (r *Reader) anyVisible(w *window) (bool, error) {
	if r.allVisible {
		return w.rows > 0, nil
	}
	for i, p := range r.pieces {
		if row, err := p.Visible(w.ranges[i].lo, w.ranges[i].hi, false); row >= 0 || err != nil {
			return true, err
		}
	}
	return false, nil
}

func (r *Reader) appendGroups() {
	key := r.key
	for i, group := range r.groups {
		if group != nil {
			key = types.DecodeKey(group, key)
		} else {
			key = types.SkipKey(r.view.Groups[i].T, key)
		}
	}
}

func appendIfUsed(v *types.Vector, x int64) {
	if v != nil {
		v.AppendInt(x)
	}
}

// Len returns the number of rows appended since Clear.
func (r *Reader) Len() int { return r.rows.Len }

// Full reports whether the rows appended make a batch.
func (r *Reader) Full() bool {
	const sizeEvery = 16
	return r.rows.Len >= types.BatchRows || r.resultBytes() > vec.BatchBytes ||
		r.rows.Len%sizeEvery == 1 && r.rows.Len > 1 && r.rows.Size() > vec.BatchBytes
}

// Finish applies HAVING and computes the view's columns. Unless every row passed it
// also returns which did. Both results are borrowed until Clear.
func (r *Reader) Finish() (*types.Batch, []int32, error) { return r.finish.Run(r.rows) }

// Clear forgets the rows appended.
func (r *Reader) Clear() { r.rows.Reset() }
