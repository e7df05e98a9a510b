package maintain

import (
	"context"
	"encoding/binary"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
	"github.com/lookbackdb/lookback/storage/codec"
)

// Retries finds rows that repeat an event: they have the key, time and EVENT ID of another.
type Retries struct {
	Stream *catalog.Relation

	stored presence
	// events numbers the distinct (key, time, id) of the rows in hand, and firsts has the first row of each.
	events, moments codec.Dictionary
	firsts          []int32
	name            []byte
	rows            *storage.Rows
	repeats         []bool
	// crowdOf has an entry for each of the moments.
	crowdOf []crowd
	crowds  crowds
	// momentRow is a row with the key and time being looked up.
	momentRow int
	// counts, if set, says by their arrivals whether a stored row makes one in hand a repeat.
	counts func(stored, own int64) bool
	// recent has the events that Outdates has been given since it last said yes.
	recent codec.Dictionary
}

// Find returns which rows repeat an earlier one among them, or one in the snapshot.
func (r *Retries) Find(snapshot *storage.Snapshot, rows *storage.Rows) ([]bool, error) {
	return r.find(snapshot, rows, nil)
}

// Close lets go of the last snapshot.
func (r *Retries) Close() {
	clear(r.crowdOf)
	r.crowds, r.recent = crowds{}, codec.Dictionary{}
}

// Outdates is given each batch that a statement is about to write. It reports whether Find now needs a snapshot
// with the earlier batches in it. Taking one for every batch would sort, merge and search many small runs.
func (r *Retries) Outdates(rows *storage.Rows) bool {
	const mostRecentBytes = 16 << 20
	if r.recent.Size() < mostRecentBytes && !r.noteRecent(rows) {
		return false
	}
	r.recent.Reset()
	r.noteRecent(rows)
	return true
}

// noteRecent stops at the first event that an earlier call noted, and reports whether there was one.
func (r *Retries) noteRecent(rows *storage.Rows) bool {
	r.rows = rows
	earlier, ids := r.recent.Values.Len(), rows.Columns[r.idValue()]
	for row := range rows.Times {
		if r.name = types.AppendKey(r.momentName(row), ids, row); int(r.recent.Number(r.name)) < earlier {
			return true
		}
	}
	return false
}

// Withdraw removes the transaction's rows in own that repeat another in snapshot, which includes
// them, and returns their number. Of two rows it keeps the earlier or, if yields, the other.
func (r *Retries) Withdraw(ctx context.Context, w *Writer, own, snapshot *storage.Snapshot, yields bool) (count int64, err error) {
	err = eachRows(ctx, new(storage.Scanner), own, Everything(r.Stream.Timeline, len(r.Stream.Values)), func(rows *storage.Rows) error {
		repeats, err := r.find(snapshot, rows, func(stored, own int64) bool { return stored < own || yields && stored != own })
		if err != nil {
			return err
		}
		return eachStretch(rows, func(row int) bool { return repeats[row] }, func(repeated *storage.Rows) error {
			count += int64(len(repeated.Times))
			return w.Remove(ctx, repeated)
		})
	})
	return count, err
}

func (r *Retries) idValue() int { return r.Stream.Columns[r.Stream.EventID()].Value }

func (r *Retries) momentName(row int) []byte {
	r.name = binary.BigEndian.AppendUint64(append(r.name[:0], r.rows.Keys.Bytes(row)...), uint64(r.rows.Times[row]))
	return r.name
}

func (r *Retries) event(moment int, ids *types.Vector, row int) int {
	r.name = types.AppendKey(r.momentName(moment), ids, row)
	return int(r.events.Number(r.name))
}

func (r *Retries) find(snapshot *storage.Snapshot, rows *storage.Rows, counts func(stored, own int64) bool) ([]bool, error) {
	if snapshot != r.crowds.snapshot {
		r.crowds = crowds{snapshot: snapshot}
	}
	r.crowdOf = r.crowdOf[:0]
	r.events.Reset()
	r.moments.Reset()
	r.rows, r.counts, r.firsts, r.repeats = rows, counts, r.firsts[:0], r.repeats[:0]
	ids := rows.Columns[r.idValue()]
	for row := range rows.Times {
		number := r.event(row, ids, row)
		if r.repeats = append(r.repeats, number < len(r.firsts)); !r.repeats[row] {
			r.firsts = append(r.firsts, int32(row))
			continue
		}
		for _, values := range rows.Columns {
			if !vec.Same(values, row, values, int(r.firsts[number])) {
				return nil, r.conflict(row)
			}
		}
	}
	r.stored.open(snapshot, r.Stream.Timeline)
	defer r.stored.reader.Close()
	earliest, latest := snapshot.Span(storage.TimelineID(r.Stream.Timeline))
	for _, row := range r.firsts {
		if at := rows.Times[row]; earliest <= at && at <= latest {
			if err := r.lookUp(int(row)); err != nil {
				return nil, err
			}
		}
	}
	return r.repeats, nil
}

// lookUp compares one row with the stored rows of its key and time, unless an earlier one's turn has done that.
func (r *Retries) lookUp(row int) (err error) {
	r.momentRow = row
	moment := int(r.moments.Number(r.momentName(row)))
	if moment == len(r.crowdOf) {
		var c crowd
		if c, err = r.crowdAt(row); c == nil && err == nil {
			err = r.visitMoment(row, (*storedEvents)(r))
		}
		r.crowdOf = append(r.crowdOf, c)
	}
	if c := r.crowdOf[moment]; c != nil {
		return r.visitInCrowd(c, row)
	}
	return err
}

// visitMoment goes through the stored rows that have one row's key and time.
func (r *Retries) visitMoment(row int, visitor storage.Visitor) error {
	at := r.rows.Times[row]
	pieces, err := r.stored.seek(r.rows.Keys.Bytes(row), at, at)
	for i := 0; i < len(pieces) && err == nil; i++ {
		var lo, hi int64
		if lo, hi, err = pieces[i].Between(at, at); err == nil {
			err = pieces[i].Visit(lo, hi, nil, visitor)
		}
	}
	return err
}

// storedEvents is the visitor for the stored rows of one moment.
type storedEvents Retries

func (*storedEvents) AddTile([]byte) {}

func (s *storedEvents) AddRows(p *storage.Page, lo, hi int) error {
	r := (*Retries)(s)
	ids, err := p.Column(r.idValue())
	if err != nil {
		return err
	}
	arrivals, err := p.Arrivals()
	for stored := lo; stored < hi && err == nil; stored++ {
		if number := r.event(r.momentRow, ids, stored); number < len(r.firsts) {
			row := int(r.firsts[number])
			if r.counts == nil || r.counts(arrivals[stored], r.rows.Arrivals[row]) {
				r.repeats[row], err = true, r.compare(p, stored, row)
			}
		}
	}
	return err
}

func (r *Retries) compare(p *storage.Page, stored, row int) error {
	for i, column := range r.Stream.Columns {
		if !r.Stream.IsStored(i) {
			continue
		}
		values, err := p.Column(column.Value)
		if err != nil {
			return err
		}
		if !vec.Same(values, stored, r.rows.Columns[column.Value], row) {
			return r.conflict(row)
		}
	}
	return nil
}

// conflict is the error for a row that repeats an event with other contents.
func (r *Retries) conflict(row int) error {
	stream := r.Stream
	var source plan.Source
	var names, values []string
	for _, ordinal := range []int{stream.Key, stream.Time, stream.EventID()} {
		source.Columns = append(source.Columns, &plan.Column{T: stream.Columns[ordinal].Type})
		source.Slots, names = append(source.Slots, plan.SlotOf(&stream.Shape, ordinal)), append(names, stream.Columns[ordinal].Name)
	}
	// New rows have no arrival numbers yet, which slicing needs.
	numbered := *r.rows
	numbered.Arrivals = numbered.Times
	for _, column := range timeline.NewBatcher(source).OfRows(numbered.Slice(row, row+1)).Columns {
		values = append(values, string(types.TextFormatter(column.Type)(nil, column, 0, time.UTC)))
	}
	return types.Errorf(types.UniqueViolation, "duplicate EVENT ID in stream %q with other contents", stream.Name).
		WithDetail("Event (%s)=(%s) already exists.", strings.Join(names, ", "), strings.Join(values, ", ")).
		WithHint("A retry must repeat every column. To correct an event, use UPDATE.")
}
