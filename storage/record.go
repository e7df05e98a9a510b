package storage

import (
	"encoding/binary"

	"github.com/lookbackdb/lookback/storage/codec"
)

// A log record is a header and then entries, each starting with one of these bytes.
const (
	schemaEntry = 'S'
	pageEntry   = 'P'
	runEntry    = 'R'
)

// recordHeader is what a commit leaves behind besides rows.
type recordHeader struct {
	commit int64
	// floor is the least that the clock may read from then on.
	floor   int64
	counter int64
}

func (h recordHeader) append(dst []byte) []byte {
	return binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(dst, h.commit), h.floor-h.commit), h.counter)
}

func readRecordHeader(r *codec.Reader) recordHeader {
	commit := r.Int()
	return recordHeader{commit: commit, floor: commit + r.Int(), counter: r.Int()}
}

// runReference names a stored run.
type runReference struct {
	timeline TimelineID
	pack     uint64
	commit   int64
}

func appendRunReference(dst []byte, id TimelineID, r *run) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(dst, uint64(id)), r.pack.ID())
}

func readRunReference(r *codec.Reader, commit int64) runReference {
	return runReference{timeline: TimelineID(r.Uint()), pack: r.Uint(), commit: commit}
}

func appendSchemaEntry(dst, schema []byte) []byte {
	return codec.AppendBytes(append(dst, schemaEntry), schema)
}

// appendRunEntries logs a stored run by reference and a resident one page by page.
func appendRunEntries(dst []byte, e *pageEncoder, id TimelineID, r *run) []byte {
	if r.stored() {
		return appendRunReference(append(dst, runEntry), id, r)
	}
	for i := range r.pages {
		e.page = e.appendPage(e.page[:0], r.pages[i].Load())
		dst = codec.AppendBytes(binary.AppendUvarint(append(dst, pageEntry), uint64(id)), e.page)
	}
	return dst
}
