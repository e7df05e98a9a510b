package storage_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/storage"
)

const timeSpan = 5000

// remembered is a row in the model, with the commits that added and removed it.
type remembered struct {
	event
	added, removed int64
}

type history struct {
	t       *testing.T
	random  *rand.Rand
	store   *storage.Store
	rows    []remembered
	commits []int64
	// Nothing is read before floor.
	floor int64
}

func byTimeline(a, b event) int {
	return cmp.Or(strings.Compare(a.key, b.key), cmp.Compare(a.time, b.time), cmp.Compare(a.arrival, b.arrival), cmp.Compare(a.variant, b.variant))
}

func (h *history) where(keep func(remembered) bool) []event {
	var events []event
	for _, row := range h.rows {
		if keep(row) && row.time >= h.floor {
			events = append(events, row.event)
		}
	}
	slices.SortFunc(events, byTimeline)
	return events
}

func (h *history) belowFloor(e event) bool { return e.time < h.floor }

func (h *history) key() string {
	if h.random.IntN(8) == 0 {
		return ""
	}
	return fmt.Sprintf("a long shared prefix %d", int(300*math.Pow(h.random.Float64(), 6)))
}

func (h *history) write(txn *storage.Txn) {
	switch h.random.IntN(10) {
	case 0:
		h.remove(txn)
	case 1:
		h.correct(txn)
	case 2:
		h.erase(txn)
	default:
		h.add(txn)
	}
}

func (h *history) remove(txn *storage.Txn) (doomed []event) {
	for i, oneIn := 0, 5+h.random.IntN(500); i < len(h.rows); i++ {
		if row := &h.rows[i]; row.removed == 0 && h.random.IntN(oneIn) == 0 {
			row.removed, doomed = storage.Uncommitted, append(doomed, row.event)
		}
	}
	must(h.t, txn.Remove(h.t.Context(), 1, rowsOf(doomed)))
	return doomed
}

// correct puts variants in the places of some rows.
func (h *history) correct(txn *storage.Txn) {
	events, variant := h.remove(txn), h.store.Reserve(1)
	for i := range events {
		events[i].variant, events[i].value = variant, h.random.Int64N(1000)
		h.rows = append(h.rows, remembered{event: events[i], added: storage.Uncommitted})
	}
	must(h.t, txn.Add(h.t.Context(), 1, rowsOf(events)))
}

// erase takes a key out of all history, with its removed rows.
func (h *history) erase(txn *storage.Txn) {
	key := h.key()
	erased := rowsOf(h.where(func(r remembered) bool { return r.key == key }))
	erased.Commits = slices.Repeat([]int64{storage.Erased}, len(erased.Times))
	h.rows = slices.DeleteFunc(h.rows, func(r remembered) bool { return r.key == key })
	must(h.t, txn.Remove(h.t.Context(), 1, erased))
}

func (h *history) schema() schema { return oneTimeline + schema(fmt.Sprint("@", h.floor)) }

func (h *history) raiseFloor() {
	h.floor += h.random.Int64N(timeSpan / 10)
	setSchema(h.t, h.store, h.schema().Encoded()...)
}

// checkVacuumed proves that what was erased or is below the floor is gone.
func (h *history) checkVacuumed() {
	kept := h.where(func(r remembered) bool { return r.added != r.removed })
	if stored := h.store.Latest().Rows(1); stored != int64(len(kept)) {
		h.t.Fatalf("%d rows are stored after a vacuum, want %d", stored, len(kept))
	}
}

func (h *history) add(txn *storage.Txn) {
	narrow := h.random.IntN(4) == 0
	events := make([]event, 1+h.random.IntN([]int{1, 5, 100, 2500}[h.random.IntN(4)]))
	for i := range events {
		note := []string{"", "a", "bb"}[h.random.IntN(3)]
		if h.random.IntN(3000) == 0 {
			note = strings.Repeat("wide", h.random.IntN(60_000)+1)
		}
		events[i] = event{h.key(), h.random.Int64N(timeSpan) - 100, h.store.Reserve(1), h.random.Int64N(1000), note, 0}
		if narrow {
			events[i].note = filledNote(events[i].value)
		}
		h.rows = append(h.rows, remembered{event: events[i], added: storage.Uncommitted})
	}
	rows := rowsOf(events)
	if narrow {
		rows.Columns = rows.Columns[:1]
	}
	must(h.t, txn.Add(h.t.Context(), 1, rows))
}

func (h *history) transaction() {
	ctx, txn, before := h.t.Context(), h.store.NewTxn(), slices.Clone(h.rows)
	txn.Schema = h.schema()
	for range 1 + h.random.IntN(3) {
		h.write(txn)
		switch h.random.IntN(12) {
		case 0:
			point, err := txn.Savepoint(ctx)
			must(h.t, err)
			saved := slices.Clone(h.rows)
			h.write(txn)
			txn.RollbackTo(point)
			h.rows = saved
		case 1:
			own, err := txn.Over(ctx, h.store.Latest())
			must(h.t, err)
			h.check(own, storage.Uncommitted)
		}
	}
	if h.random.IntN(8) == 0 {
		txn.Rollback()
		h.rows = before
		return
	}
	must(h.t, txn.Commit(ctx, false))
	commit := h.store.Latest().Commit
	h.commits = append(h.commits, commit)
	for i := range h.rows {
		h.rows[i].added, h.rows[i].removed = min(h.rows[i].added, commit), min(h.rows[i].removed, commit)
	}
}

func (h *history) check(snapshot *storage.Snapshot, knownAt int64) {
	t := h.t
	want := h.where(func(r remembered) bool { return r.added <= knownAt && (r.removed == 0 || r.removed > knownAt) })
	all := storage.Scan{Timeline: 1, KnownAt: knownAt, Earliest: math.MinInt64, Latest: math.MaxInt64}
	if got := slices.DeleteFunc(scan(t, snapshot, all), h.belowFloor); !slices.Equal(got, want) {
		t.Fatalf("a scan gave %d rows that are not the %d expected", len(got), len(want))
	}
	all.Removed = true
	if got := slices.DeleteFunc(scan(t, snapshot, all), h.belowFloor); !slices.Equal(got, h.where(func(r remembered) bool { return r.added != r.removed })) {
		t.Fatal("a scan with the removed rows gave others than were ever visible")
	}
	byKey := map[string][]event{}
	for _, e := range want {
		byKey[e.key] = append(byKey[e.key], e)
	}
	checkWindow := func(key string, pieces []*storage.Piece) (from, to int64, inside []event) {
		from = max(h.random.Int64N(timeSpan)-300, h.floor-1)
		to = from + h.random.Int64N(timeSpan)
		var sum int64
		for _, e := range byKey[key] {
			if from < e.time && e.time <= to {
				sum, inside = sum+e.value, append(inside, e)
			}
		}
		if got := window(t, pieces, from, to); got.sum != sum || got.count != int64(len(inside)) {
			t.Fatalf("key %q in (%d, %d]: %d rows sum to %d, want %d and %d", key, from, to, got.count, got.sum, len(inside), sum)
		}
		return from, to, inside
	}
	var reader storage.KeyReader
	reader.Open(snapshot, 1, knownAt)
	for range 20 {
		key := h.key() + strings.Repeat("0", h.random.IntN(8)/7)
		pieces, err := reader.Seek([]byte(key))
		must(t, err)
		from, to, inside := checkWindow(key, pieces)
		one := storage.Scan{Timeline: 1, KnownAt: knownAt, Key: []byte(key), OneKey: true, Earliest: from + 1, Latest: to}
		if got := scan(t, snapshot, one); !slices.Equal(got, inside) {
			t.Fatalf("key %q in (%d, %d]: a scan gave %d rows, want %d", key, from, to, len(got), len(inside))
		}
	}
	start := h.key()
	must(t, reader.From([]byte(start)))
	maps.DeleteFunc(byKey, func(key string, _ []event) bool { return key < start })
	for key, ok := reader.Upcoming(); ok; key, ok = reader.Upcoming() {
		pieces, err := reader.Pass(key)
		must(t, err)
		checkWindow(string(key), pieces)
		delete(byKey, string(key))
	}
	if len(byKey) > 0 {
		t.Fatalf("reading key by key missed %d keys", len(byKey))
	}
}

func (h *history) checkChanges(since, until int64) {
	var added, removed []event
	commitOf := map[bool]map[event]int64{false: {}, true: {}}
	for _, row := range h.rows {
		commitOf[false][row.event], commitOf[true][row.event] = row.added, row.removed
	}
	must(h.t, h.store.Latest().Changes(h.t.Context(), 1, []int{0, 1}, since, until, func(rows *storage.Rows, gone bool) error {
		for i, arrival := range rows.Arrivals {
			e := eventOf(h.t, rows, i)
			// A row that was erased, or that one commit added and removed, is never seen, and a merge may have dropped it.
			if commitOf[true][e] == commitOf[false][e] || h.belowFloor(e) {
				continue
			}
			if rows.Commits[i] != commitOf[gone][e] {
				h.t.Fatalf("row %d has the wrong commit", arrival)
			}
			if gone {
				removed = append(removed, e)
			} else {
				added = append(added, e)
			}
		}
		return nil
	}))
	slices.SortFunc(removed, byTimeline)
	if !slices.Equal(added, h.where(func(r remembered) bool { return r.added != r.removed && since < r.added && r.added <= until })) ||
		!slices.Equal(removed, h.where(func(r remembered) bool { return r.added != r.removed && since < r.removed && r.removed <= until })) {
		h.t.Fatalf("the changes in (%d, %d] are wrong", since, until)
	}
}

func TestRandomHistoriesMatchAModel(t *testing.T) {
	for seed, memory := range []int64{256 << 10, 2 << 20, 16 << 20, 256 << 20} {
		t.Run(fmt.Sprint(memory>>10, "KiB"), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			h := &history{t: t, random: rand.New(rand.NewPCG(uint64(seed), 7)), store: open(t, dir, memory), commits: []int64{storage.Erased}, floor: -200}
			setSchema(t, h.store, 1)
			for step := range 80 {
				h.transaction()
				switch h.random.IntN(24) {
				case 0, 1, 2:
					must(t, h.store.Checkpoint(t.Context()))
				case 3:
					vacuum(t, h.store)
					h.checkVacuumed()
				case 4:
					must(t, h.store.Close())
					h.store = open(t, dir, memory)
				case 5, 6:
					must(t, h.store.Abandon())
					h.store = open(t, dir, memory)
				case 7:
					h.raiseFloor()
				}
				if step%5 == 4 {
					earlier := h.random.IntN(len(h.commits))
					h.check(h.store.Latest(), storage.Uncommitted)
					h.check(h.store.Latest(), h.commits[earlier])
					h.checkChanges(h.commits[earlier], h.commits[earlier+h.random.IntN(len(h.commits)-earlier)])
				}
			}
			must(t, h.store.Close())
		})
	}
}
