package storage

import (
	"encoding/binary"
	"iter"

	"github.com/lookbackdb/lookback/storage/archive"
	"github.com/lookbackdb/lookback/storage/blob"
	"github.com/lookbackdb/lookback/storage/codec"
)

// Backup yields the bytes of a backup of a snapshot that was read at a time. Each piece is borrowed
// until the next. It is a read like any other: it takes no lock, and verifies all that it copies.
func (s *Store) Backup(snapshot *Snapshot, now int64) iter.Seq2[[]byte, error] {
	header := recordHeader{commit: snapshot.Commit, floor: now, counter: s.counter.Load()}
	return func(yield func([]byte, error) bool) {
		const pieceBytes = 256 << 10
		var frames archive.Encoder
		var pages pageEncoder
		piece := frames.Append(nil, archive.Head, header.append(nil), snapshot.Schema.Encoded())
		for _, line := range snapshot.timelines {
			if snapshot.Schema.Timeline(line.id.owner()) == nil {
				continue
			}
			for _, r := range line.runs {
				piece = frames.Append(piece, archive.Run, binary.AppendUvarint(binary.AppendVarint(nil, r.commit), uint64(line.id)))
				// A resident run's tiles are soon made again.
				var sets []*runTiles
				if r.stored() {
					sets = r.tileSets()
				}
				for pack, name := range r.blobNames(sets) {
					data, err := r.storedForm(pack, name, &pages)
					if err != nil {
						yield(nil, err)
						return
					}
					if piece = frames.Append(piece, archive.Blob, codec.AppendBytes(nil, name), data); len(piece) >= pieceBytes {
						if !yield(piece, nil) {
							return
						}
						piece = piece[:0]
					}
				}
				piece = frames.Append(piece, archive.Blob, codec.AppendBytes(nil, []byte{tileIndexBlob}), encodeTileIndex(sets))
			}
		}
		yield(frames.Append(piece, archive.End), nil)
	}
}

// storedForm returns one of the run's blobs.
func (r *run) storedForm(pack *blob.Pack, name []byte, e *pageEncoder) ([]byte, error) {
	switch {
	case r.stored():
		data, err := pack.Get(name)
		if err != nil {
			return nil, r.damage(name, err)
		}
		return data, nil
	case name[0] == pageBlob:
		e.page = e.appendPage(e.page[:0], r.pages[pageNumber(name)].Load())
		return e.page, nil
	}
	return r.encode(&e.Encoder), nil
}
