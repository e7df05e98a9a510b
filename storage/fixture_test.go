package storage_test

import (
	"encoding/binary"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// schema is a list of timelines, each with tiles that count and sum column 0.
type schema string

var sumTiles = &storage.TileSet{Name: storage.TileName{1}, NewTiler: func() (storage.Tiler, error) { return new(summer), nil }}

const oneTimeline = schema("\x01")

func (s schema) Encoded() []byte { return []byte(s) }

func (s schema) Timeline(id storage.TimelineID) *storage.Spec {
	if !slices.Contains(s.Encoded(), byte(id)) {
		return nil
	}
	return &storage.Spec{TileSets: []*storage.TileSet{sumTiles}}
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
}

func rowsOf(events []event) *storage.Rows {
	rows := &storage.Rows{Keys: types.NewVector(types.Bytea), Columns: types.NewBatch(types.Int8, types.Text).Columns}
	for _, e := range events {
		rows.Keys.AppendString(e.key)
		rows.Times, rows.Arrivals = append(rows.Times, e.time), append(rows.Arrivals, e.arrival)
		rows.Columns[0].AppendInt(e.value)
		if e.note == "" {
			rows.Columns[1].AppendNull()
		} else {
			rows.Columns[1].AppendString(e.note)
		}
	}
	return rows
}

func appendEvents(t *testing.T, events []event, chunk *storage.Chunk) []event {
	t.Helper()
	arrivals, err := chunk.Page.Arrivals()
	must(t, err)
	row := chunk.Lo
	chunk.Page.EachKey(chunk.Lo, chunk.Hi, func(key []byte, rows int) {
		for end := row + rows; row < end; row++ {
			note := chunk.Columns[1].Bytes(row)
			if chunk.Columns[1].IsNull(row) != (len(note) == 0) {
				t.Fatalf("row %d has the wrong NULL flag", row)
			}
			events = append(events, event{string(key), chunk.Page.Times()[row], arrivals[row], chunk.Columns[0].Ints[row], string(note)})
		}
	})
	return events
}

func scan(t *testing.T, snapshot *storage.Snapshot, what storage.Scan) []event {
	t.Helper()
	var scanner storage.Scanner
	what.Columns = []int{0, 1}
	must(t, scanner.Open(snapshot, &what))
	var events []event
	for {
		chunk, err := scanner.Next()
		if must(t, err); chunk == nil {
			return events
		}
		events = appendEvents(t, events, chunk)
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
