package storage

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/codec"
	"github.com/lookbackdb/lookback/storage/disk"
)

// These decoders lie behind checksums. Whatever gets past one must still be refused, or be safe to use.

func samplePage(rows int) *Page {
	p := newPage(systemColumns + 2)
	notes, amounts := &p.columns[systemColumns].vector, &p.columns[systemColumns+1].vector
	notes.Type, amounts.Type = types.Text, types.Float8
	for row := range rows {
		if row%3 == 0 {
			p.addKey(fmt.Appendf(nil, "key%04d", row), row)
		}
		p.columns[timeColumn].vector.AppendInt(int64(1000 * row))
		p.columns[arrivalColumn].vector.AppendInt(int64(row))
		p.columns[commitColumn].vector.AppendInt(7)
		notes.AppendString(fmt.Sprint("note ", row%5))
		amounts.AppendFloat(float64(row) / 4)
	}
	p.seal()
	return p
}

func FuzzPage(f *testing.F) {
	for _, rows := range []int{1, 5, 200} {
		f.Add(new(pageEncoder).appendPage(nil, samplePage(rows)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := decodePage(data)
		if err != nil || p.decodeAll() != nil {
			return
		}
		rows := 0
		p.EachKey(0, p.Len(), func(_ []byte, n int) { rows += n })
		var index runIndex
		if index.addPage(p, math.MaxInt64); rows != p.Len() {
			t.Fatalf("the keys have %d of %d rows", rows, p.Len())
		}
		encoded := new(pageEncoder).appendPage(nil, p)
		again, err := decodePage(encoded)
		if err != nil || again.decodeAll() != nil || !bytes.Equal(new(pageEncoder).appendPage(nil, again), encoded) {
			t.Fatalf("the page does not survive being written again: %v", err)
		}
	})
}

func FuzzRunIndex(f *testing.F) {
	var sample runIndex
	for _, rows := range []int{200, 5, 1} {
		sample.addPage(samplePage(rows), math.MaxInt64)
		f.Add(sample.encode(new(codec.Encoder)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var r run
		if r.decode(data) != nil {
			return
		}
		pages := len(r.firstTimes)
		if first, last := r.pagesOfKey([]byte("key0003")); first >= pages || last >= pages {
			t.Fatalf("a key is in pages %d to %d of %d", first, last, pages)
		}
		for _, row := range []int64{0, r.rows() / 2, r.rows() - 1} {
			if i := r.pageOfRow(row, 0, pages-1); row < r.starts[i] || row >= r.starts[i+1] {
				t.Fatalf("row %d is not in page %d", row, i)
			}
		}
	})
}

func FuzzTiles(f *testing.F) {
	block := tileBlock{tiles: types.Vector{Type: types.Bytea, Spans: make([]types.Span, blockTiles), Data: []byte("tile")}}
	block.tiles.Spans[3].Len = 4
	f.Add(block.encode(nil, new(codec.Encoder)))
	var index runTiles
	index.levels[1] = []tileSlot{{exists: true}, {}, {exists: true}}
	f.Add(encodeTileIndex([]*runTiles{&index, {name: TileName{1}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if block := new(tileBlock); block.decode(data) == nil {
			for i := range blockTiles {
				block.tiles.Bytes(i)
			}
		}
		if sets, err := decodeTileIndex(data, nil); err == nil {
			encoded := encodeTileIndex(sets)
			if again, err := decodeTileIndex(encoded, nil); err != nil || !bytes.Equal(encodeTileIndex(again), encoded) {
				t.Fatal("the index does not survive being written again")
			}
		}
	})
}

func FuzzLogRecord(f *testing.F) {
	record := appendSchemaEntry(recordHeader{commit: 9, floor: 10, counter: 3}.append(nil), []byte("{}"))
	f.Add(append(bytes.Clone(record), runEntry, 1, 2, 4))
	for _, rows := range []int{1, 4} {
		record = codec.AppendBytes(append(record, pageEntry, 1), new(pageEncoder).appendPage(nil, samplePage(rows)))
		f.Add(bytes.Clone(record))
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		r := replay{logged: map[TimelineID][]*loggedRows{}}
		if r.apply(record) != nil {
			return
		}
		var rows int64
		for _, buffers := range r.logged {
			for _, b := range buffers {
				b.sort()
				if err := eachNewPage(b, func(p *Page) error { rows += int64(p.Len()); return p.decodeAll() }); err != nil {
					t.Fatal(err)
				}
			}
		}
		if rows != r.loggedRows {
			t.Fatalf("%d rows were replayed of %d", rows, r.loggedRows)
		}
	})
}

func FuzzManifest(f *testing.F) {
	sample := (&manifest{recordHeader: recordHeader{commit: 9}, segment: 2, schema: []byte("{}")}).encode([]byte{18, 1, 2, 4})
	f.Add(sample[:len(sample)-4])
	f.Fuzz(func(t *testing.T, data []byte) {
		var m, again manifest
		data = binary.LittleEndian.AppendUint32(bytes.Clone(data), disk.Checksum(data))
		if _, err := m.decode("manifest", data); err != nil {
			return
		}
		if _, err := again.decode("manifest", m.encode(nil)); err != nil || !bytes.Equal(again.encode(nil), m.encode(nil)) {
			t.Fatalf("the manifest does not survive being written again: %v", err)
		}
		data[len(data)/2] ^= 1
		if _, err := m.decode("manifest", data); err == nil {
			t.Fatal("a flipped bit went unnoticed")
		}
	})
}
