package codec

import (
	"sync"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"

	"github.com/lookbackdb/lookback/sql/types"
)

// How the rows of a variable-length column refer to its strings.
const (
	oneStringPerRow = iota
	numberedStrings
)

// How the bytes of the strings are compressed.
const (
	uncompressed = iota
	huffman
	zstandard
)

const (
	// fewestCompressed is the size below which a compressor's tables cost more than they save.
	fewestCompressed = 256
	// shortString is the mean length up to which strings have too little to match, and
	// entropy coding alone does as well as zstd in a fraction of the time.
	shortString = 8
	// bestRatio is the most that a compressor can do: zstd spells 128 KiB of one byte in four.
	bestRatio = 32 << 10
	// dictionaryTrial is how many rows are numbered before a dictionary may be given up.
	dictionaryTrial = 128
)

// The options are constants that zstd accepts, so neither constructor can fail.
var (
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<18))
		return encoder
	})
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
		return decoder
	})
)

func (e *Encoder) appendStrings(dst []byte, v *types.Vector) []byte {
	if !e.numberStrings(v) {
		return e.appendStringList(append(dst, oneStringPerRow), v)
	}
	dst = AppendCount(append(dst, numberedStrings), e.dictionary.Values.Len())
	dst = AppendInts(dst, e.ints)
	return e.appendStringList(dst, &e.dictionary.Values)
}

// numberStrings fills the dictionary and e.ints, unless too few of the strings repeat.
func (e *Encoder) numberStrings(v *types.Vector) bool {
	if len(v.Spans) < dictionaryTrial {
		return false
	}
	e.dictionary.Reset()
	e.ints = e.ints[:0]
	for row := range v.Spans {
		e.ints = append(e.ints, int64(e.dictionary.Number(v.Bytes(row))))
		if row >= dictionaryTrial-1 && 8*len(e.dictionary.Values.Spans) > 7*row {
			return false
		}
	}
	return true
}

// appendStringList stores the prefix that all strings share once, then their lengths and remainders.
func (e *Encoder) appendStringList(dst []byte, v *types.Vector) []byte {
	// The prefix is not compressed, and that of a page's only value would be all of it.
	const longestPrefix = 256
	prefix := SharedPrefix(v)
	prefix = prefix[:min(len(prefix), longestPrefix)]
	e.ints, e.bytes = e.ints[:0], e.bytes[:0]
	for _, span := range v.Spans {
		rest := types.Span{Start: span.Start + uint32(len(prefix)), Len: span.Len - uint32(len(prefix))}
		e.ints, e.bytes = append(e.ints, int64(rest.Len)), types.AppendSpan(e.bytes, v.Data, rest)
	}
	dst = AppendInts(AppendBytes(dst, prefix), e.ints)
	method, compressed := e.compress(e.bytes, len(v.Spans))
	return AppendBytes(append(dst, method), compressed)
}

// SharedPrefix returns the longest prefix of all of a variable-length vector's rows.
func SharedPrefix(v *types.Vector) []byte {
	if len(v.Spans) == 0 {
		return nil
	}
	prefix := v.Bytes(0)
	for row := 1; row < len(v.Spans) && len(prefix) > 0; row++ {
		prefix = prefix[:sharedLength(prefix, v.Bytes(row))]
	}
	return prefix
}

func (e *Encoder) compress(data []byte, strings int) (method byte, compressed []byte) {
	switch {
	case len(data) < fewestCompressed || e.Uncompressed:
	case len(data) <= min(shortString*strings, huff0.BlockSizeMax):
		e.huffman.Reuse = huff0.ReusePolicyNone
		// Every error means that this input is not worth compressing.
		if compressed, _, err := huff0.Compress4X(data, &e.huffman); err == nil {
			return huffman, compressed
		}
	default:
		if e.compressed = zstdEncoder().EncodeAll(data, e.compressed[:0]); len(e.compressed) < len(data) {
			return zstandard, e.compressed
		}
	}
	return uncompressed, data
}

func (r *Reader) strings(v *types.Vector, rows int, s *decodeScratch) {
	if r.Byte() == oneStringPerRow {
		v.Spans, v.Data = r.stringList(rows, s)
		return
	}
	count := r.Count(rows)
	s.numbers = resized(s.numbers, rows)
	r.Ints(s.numbers)
	spans, data := r.stringList(count, s)
	v.Spans, v.Data = make([]types.Span, rows), data
	for row, number := range s.numbers {
		if uint64(number) >= uint64(len(spans)) {
			r.Fail()
			return
		}
		v.Spans[row] = spans[number]
	}
}

func (r *Reader) stringList(count int, s *decodeScratch) ([]types.Span, []byte) {
	prefix := r.Bytes()
	s.ints = resized(s.ints, count)
	r.Ints(s.ints)
	spans, size := make([]types.Span, count), 0
	for i, length := range s.ints {
		if length < 0 || length > types.MaxVectorBytes || size > types.MaxVectorBytes {
			r.Fail()
			return nil, nil
		}
		spans[i] = types.Span{Start: uint32(size), Len: uint32(len(prefix) + int(length))}
		size += len(prefix) + int(length)
	}
	method, compressed := r.Byte(), r.Bytes()
	if r.failed || size-count*len(prefix) > bestRatio*len(compressed) {
		r.Fail()
		return nil, nil
	}
	// The remainders go at the end of the result, and move forward as prefixes are put in.
	data := make([]byte, size)
	rest := data[count*len(prefix):]
	if !s.decompress(rest, method, compressed) {
		r.Fail()
		return nil, nil
	}
	if len(prefix) > 0 {
		for _, span := range spans {
			value := data[span.Start : span.Start+span.Len]
			rest = rest[copy(value[len(prefix):], rest):]
			copy(value, prefix)
		}
	}
	return spans, data
}

// decompress reports whether src fills dst exactly.
func (s *decodeScratch) decompress(dst []byte, method byte, src []byte) bool {
	var err error
	switch method {
	case uncompressed:
	case huffman:
		if _, src, err = huff0.ReadTable(src, &s.huffman); err == nil {
			src, err = s.huffman.Decoder().Decompress4X(dst[:0:len(dst)], src)
		}
	case zstandard:
		src, err = zstdDecoder().DecodeAll(src, dst[:0:len(dst)])
	default:
		return false
	}
	return err == nil && len(src) == len(dst) && copy(dst, src) == len(dst)
}
