package codec

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

const (
	// blockValues share one width, so an outlier widens only its own block.
	blockValues = 64
	deltaBlock  = 0x80
	// widestPacked is the most bits that one unaligned 64-bit load can always reach.
	widestPacked = 56
)

// AppendInts appends values bit-packed in blocks. Each block holds offsets from
// its least value or, where that is narrower, from its least difference.
func AppendInts(dst []byte, values []int64) []byte {
	if len(values) == 0 {
		return dst
	}
	divisor := commonDivisor(values)
	previous := values[0] / divisor
	dst = binary.AppendVarint(dst, previous)
	dst = binary.AppendUvarint(dst, uint64(divisor))
	var scaled, deltas [blockValues]int64
	for block := range slices.Chunk(values, blockValues) {
		if divisor > 1 {
			for i, x := range block {
				scaled[i] = x / divisor
			}
			block = scaled[:len(block)]
		}
		before := previous
		least, greatest := block[0], block[0]
		leastDelta, greatestDelta := int64(math.MaxInt64), int64(math.MinInt64)
		for i, x := range block {
			delta := x - previous
			deltas[i%blockValues], previous = delta, x
			least, greatest = min(least, x), max(greatest, x)
			leastDelta, greatestDelta = min(leastDelta, delta), max(greatestDelta, delta)
		}
		if width, deltaWidth := widthOf(greatest-least), widthOf(greatestDelta-leastDelta); deltaWidth < width {
			dst = binary.AppendVarint(append(dst, byte(deltaWidth)|deltaBlock), leastDelta)
			dst = pack(dst, deltas[:len(block)], leastDelta, deltaWidth)
		} else {
			dst = binary.AppendVarint(append(dst, byte(width)), least-before)
			dst = pack(dst, block, least, width)
		}
	}
	return dst
}

// commonDivisor finds the unit of, say, times in whole seconds.
func commonDivisor(values []int64) int64 {
	var divisor uint64
	for _, x := range values {
		for rest := uint64(max(x, -x)); rest != 0; {
			if divisor != 0 && rest%divisor == 0 {
				break
			}
			divisor, rest = rest, divisor%rest
		}
		if divisor == 1 {
			break
		}
	}
	if divisor == 0 || divisor > math.MaxInt64 {
		return 1
	}
	return int64(divisor)
}

func widthOf(spread int64) uint {
	if width := uint(bits.Len64(uint64(spread))); width <= widestPacked {
		return width
	}
	return 64
}

func packedBytes(count int, width uint) int { return (count*int(width) + 7) / 8 }

// packBuffer is a power of two with room for a last whole word, so indexes need no bounds check.
type packBuffer [1024 + 8]byte

func pack(dst []byte, values []int64, base int64, width uint) []byte {
	if width == 0 {
		return dst
	}
	var buffer packBuffer
	var pending uint64
	var held, at uint
	for _, x := range values {
		pending |= uint64(x-base) << (held & 7)
		binary.LittleEndian.PutUint64(buffer[at&1023:], pending)
		held += width
		at += held / 8
		pending >>= held &^ 7
		held &= 7
	}
	return append(dst, buffer[:packedBytes(len(values), width)]...)
}

// MostInts bounds how many values AppendInts can have put in so many bytes: a block takes at least two.
func MostInts(bytes int) int { return bytes / 2 * blockValues }

// Ints fills values from what AppendInts wrote for as many.
func (r *Reader) Ints(values []int64) {
	if len(values) == 0 {
		return
	}
	previous := r.Int()
	divisor := int64(r.Uint())
	var buffer packBuffer
	for block := range slices.Chunk(values, blockValues) {
		header := r.Byte()
		base, width := r.Int(), uint(header&^deltaBlock)
		if width > 64 {
			r.Fail()
			return
		}
		copy(buffer[:], r.Take(packedBytes(len(block), width)))
		mask := uint64(1)<<width - 1
		var bit uint
		if header&deltaBlock != 0 {
			for i := range block {
				previous += base + int64(binary.LittleEndian.Uint64(buffer[bit/8&1023:])>>(bit&7)&mask)
				block[i] = previous
				bit += width
			}
		} else {
			base += previous
			for i := range block {
				block[i] = base + int64(binary.LittleEndian.Uint64(buffer[bit/8&1023:])>>(bit&7)&mask)
				bit += width
			}
			previous = block[len(block)-1]
		}
	}
	if divisor != 1 {
		for i := range values {
			values[i] *= divisor
		}
	}
}
