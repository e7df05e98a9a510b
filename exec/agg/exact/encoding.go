package exact

import "encoding/binary"

// An encoded Sum is
//
//	uvarint  digits<<2 | negative<<1 | has an aside
//	varint   position of the lowest digit, if there are digits
//	uint32   each digit of the magnitude, lowest first, little-endian
//
// and then, if it has an aside, a uvarint each for the counts of NaN, infinity, -infinity, -0 and
// decimal scales, and for each scale its uvarint, its count of terms and its encoded Sum.
// Equal terms give equal bytes.
const (
	flagAside    = 1
	flagNegative = 2
	flagBits     = 2
)

// Encode appends the sum to dst.
func (s *Sum) Encode(dst []byte) []byte {
	digits, first, sign := s.carry()
	header := uint64(len(digits)) << flagBits
	if sign == Minus {
		header |= flagNegative
	}
	if s.aside != nil && (s.aside.specials != [specialKinds]int64{} || s.aside.scales() != 0) {
		header |= flagAside
	}
	dst = binary.AppendUvarint(dst, header)
	if len(digits) != 0 {
		dst = binary.AppendVarint(dst, int64(first))
	}
	for _, d := range digits {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(d*int64(sign)))
	}
	if header&flagAside != 0 {
		dst = s.aside.encode(dst)
	}
	return dst
}

// Merge adds the sum encoded at the start of src and returns what follows it.
func (s *Sum) Merge(src []byte) (rest []byte) {
	header, src := ReadUvarint(src)
	if n := int(header >> flagBits); n != 0 {
		var zigzag uint64
		zigzag, src = ReadUvarint(src)
		digits := s.span(int(int64(zigzag>>1)^-int64(zigzag&1)), n)
		addDigits(digits, src, 1-int64(header&flagNegative))
		src = src[4*n:]
	}
	if header&flagAside != 0 {
		src = s.mergeAside(src)
	}
	return src
}

func addDigits(digits []int64, src []byte, sign int64) {
	for i := range digits {
		digits[i] += sign * int64(binary.LittleEndian.Uint32(src[4*i:4*i+4:4*i+4]))
	}
}

// scales returns how many decimal scales have terms.
func (a *aside) scales() (n uint64) {
	for i := range a.decimals {
		if a.decimals[i].terms != 0 {
			n++
		}
	}
	return n
}

func (a *aside) encode(dst []byte) []byte {
	for _, count := range a.specials {
		dst = binary.AppendUvarint(dst, uint64(count))
	}
	dst = binary.AppendUvarint(dst, a.scales())
	for i := range a.decimals {
		if d := &a.decimals[i]; d.terms != 0 {
			dst = binary.AppendUvarint(dst, uint64(d.scale))
			dst = binary.AppendUvarint(dst, uint64(d.terms))
			dst = d.coefficients.Encode(dst)
		}
	}
	return dst
}

func (s *Sum) mergeAside(src []byte) []byte {
	a := s.setAside()
	var count, scale uint64
	for kind := range a.specials {
		count, src = ReadUvarint(src)
		a.specials[kind] += int64(count)
	}
	scales, src := ReadUvarint(src)
	for range scales {
		scale, src = ReadUvarint(src)
		count, src = ReadUvarint(src)
		src = s.atScale(int(scale), int64(count)).Merge(src)
	}
	return src
}

// ReadUvarint is binary.Uvarint for trusted bytes, and small enough to be inlined.
func ReadUvarint(src []byte) (x uint64, rest []byte) {
	i := 0
	for ; src[i] >= 0x80; i++ {
		x |= uint64(src[i]&0x7f) << (7 * i & 63)
	}
	return x | uint64(src[i])<<(7*i&63), src[i+1:]
}
