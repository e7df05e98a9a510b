package storage_test

import (
	"encoding/binary"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// schema is a list of timelines, each with tiles that count and sum column 0, and then perhaps "@" and their floor.
type schema string

var sumTiles = &storage.TileSet{Name: storage.TileName{1}, NewTiler: func() (storage.Tiler, error) { return new(summer), nil }}

const oneTimeline = schema("\x01")

func (s schema) Encoded() []byte { return []byte(s) }

func (s schema) Timeline(id storage.TimelineID) *storage.Spec {
	timelines, floor, dropsOld := strings.Cut(string(s), "@")
	if !slices.Contains([]byte(timelines), byte(id)) {
		return nil
	}
	spec := &storage.Spec{TileSets: []*storage.TileSet{sumTiles}, Fillers: []storage.Filler{nil, fillNotes}, DropsOld: dropsOld}
	spec.Floor, _ = strconv.ParseInt(floor, 10, 64)
	return spec
}

func filledNote(value int64) string { return "was " + strconv.FormatInt(value, 10) }

// fillNotes serves the rows that were written with no column 1.
func fillNotes(p *storage.Page) (*types.Vector, error) {
	values, err := p.Column(0)
	notes := types.NewVector(types.Text)
	for row := 0; err == nil && row < p.Len(); row++ {
		notes.AppendString(filledNote(values.Ints[row]))
	}
	return notes, err
}

type summer struct{ count, sum, rowsRead int64 }

func (s *summer) Reset() { *s = summer{} }

func (s *summer) AddRows(p *storage.Page, lo, hi int) error {
	values, err := p.Column(0)
	for row := lo; err == nil && row < hi; row++ {
		s.count, s.sum, s.rowsRead = s.count+1, s.sum+values.Ints[row], s.rowsRead+1
	}
	return err
}

func (s *summer) AddTile(tile []byte) {
	s.count += int64(binary.BigEndian.Uint64(tile))
	s.sum += int64(binary.BigEndian.Uint64(tile[8:]))
}

func (s *summer) AppendTile(dst []byte) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(s.count)), uint64(s.sum))
}

func options(dir string, memory int64) storage.Options {
	return storage.Options{
		Dir: dir, Memory: memory, Clock: time.Now, Logger: slog.Default(),
		LoadSchema: func(encoded []byte) (storage.Schema, error) { return schema(encoded), nil },
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string, memory int64) *storage.Store {
	t.Helper()
	store, err := storage.Open(options(dir, memory))
	must(t, err)
	return store
}

func vacuum(t *testing.T, store *storage.Store) {
	t.Helper()
	_, err := store.Vacuum(t.Context(), 0)
	must(t, err)
}

func setSchema(t *testing.T, store *storage.Store, timelines ...byte) {
	t.Helper()
	txn := store.NewTxn()
	txn.Schema = schema(timelines)
	must(t, txn.Commit(t.Context(), true))
}

type event struct {
	key                  string
	time, arrival, value int64
	note                 string
	variant              int64
}

func rowsOf(events []event) *storage.Rows {
	rows := &storage.Rows{Keys: types.NewVector(types.Bytea), Columns: types.NewBatch(types.Int8, types.Text).Columns}
	for _, e := range events {
		rows.Keys.AppendString(e.key)
		rows.Times, rows.Arrivals = append(rows.Times, e.time), append(rows.Arrivals, e.arrival)
		if e.variant != 0 || len(rows.Variants) > 0 {
			rows.Variants = append(append(rows.Variants, make([]int64, len(rows.Times)-1-len(rows.Variants))...), e.variant)
		}
		rows.Columns[0].AppendInt(e.value)
		if e.note == "" {
			rows.Columns[1].AppendNull()
		} else {
			rows.Columns[1].AppendString(e.note)
		}
	}
	return rows
}

func eventOf(t *testing.T, rows *storage.Rows, row int) event {
	t.Helper()
	id, note := rows.ID(row), rows.Columns[1].Bytes(row)
	if rows.Columns[1].IsNull(row) != (len(note) == 0) {
		t.Fatalf("row %d has the wrong NULL flag", row)
	}
	return event{string(rows.Keys.Bytes(row)), id.Time, id.Arrival, rows.Columns[0].Ints[row], string(note), id.Variant}
}

func scan(t *testing.T, snapshot *storage.Snapshot, what storage.Scan) []event {
	t.Helper()
	var scanner storage.Scanner
	what.Columns = []int{0, 1}
	must(t, scanner.Open(snapshot, &what))
	var events []event
	for {
		rows, err := scanner.NextRows()
		if must(t, err); rows == nil {
			return events
		}
		for row := range rows.Times {
			events = append(events, eventOf(t, rows, row))
		}
	}
}

// window sums the rows of (from, to] through tiles.
func window(t *testing.T, pieces []*storage.Piece, from, to int64) summer {
	t.Helper()
	var total summer
	for _, piece := range pieces {
		lo, err := piece.After(from)
		must(t, err)
		hi, err := piece.After(to)
		must(t, err)
		must(t, piece.Visit(lo, hi, sumTiles, &total))
	}
	return total
}
