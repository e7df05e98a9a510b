package agg

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/lookbackdb/lookback/sql/types"
)

func newApproxCountDistinct(c *call) (Func, error) {
	return Func{
		StateKey: c.key("hyperloglog"),
		NewState: func() State { return new(hyperLogLogState) },
		TileRows: largeTileRows,
		Finish: func(state State, _ int64, out *types.Vector) error {
			out.AppendInt(state.(*hyperLogLogState).estimate())
			return nil
		},
	}, nil
}

const (
	// registerBits gives a standard error of 1.04/sqrt(2^14), or 0.8%.
	registerBits  = 14
	registerCount = 1 << registerBits
	maxRank       = 64 - registerBits + 1
	rankBits      = 6
	// maxCoupons of four bytes take as much room as half of the registers.
	maxCoupons = registerCount / 8
)

// keyBuffers lends states the memory to spell a key in.
var keyBuffers = sync.Pool{New: func() any { return new([]byte) }}

// coupon is what is kept of a value's hash. From the top: its register, twelve bits
// that only tell values apart, and its rank, which is never zero.
type coupon uint32

// couponOf hashes a key, so that equal values agree. Tiles depend on both staying as they are.
func couponOf(key []byte) coupon {
	hash := xxhash.Sum64(key)
	rank := min(bits.TrailingZeros64(hash)+1, maxRank)
	return coupon(hash>>32)&^(1<<rankBits-1) | coupon(rank)
}

// hyperLogLogState counts coupons while there are few, which is all but exact, and
// then keeps the greatest rank in each register. Either is a function of the set of values alone.
// It is encoded as the byte 0 and its coupons in order, or as the byte 1 and its registers.
type hyperLogLogState struct {
	// slots is a hash table of the coupons. Its length is zero or a power of two.
	slots, spare []coupon
	coupons      int
	// registers is empty until there are too many coupons.
	registers []byte
}

func (s *hyperLogLogState) Reset() { s.slots, s.coupons, s.registers = s.slots[:0], 0, s.registers[:0] }

func (s *hyperLogLogState) Add(rows *Rows, lo, hi int) {
	v, key := rows.Args[0], keyBuffers.Get().(*[]byte)
	for row := lo; row < hi; row++ {
		if !v.IsNull(row) {
			*key = types.AppendKey((*key)[:0], v, row)
			s.insert(couponOf(*key))
		}
	}
	keyBuffers.Put(key)
}

func (s *hyperLogLogState) insert(c coupon) {
	if len(s.registers) != 0 {
		register := &s.registers[c>>(32-registerBits)]
		*register = max(*register, byte(c)%(1<<rankBits))
		return
	}
	if 2*s.coupons >= len(s.slots) {
		s.resize(max(8, 4*len(s.slots)))
	}
	mask := coupon(len(s.slots) - 1)
	slot := c >> rankBits & mask
	for ; s.slots[slot] != 0; slot = (slot + 1) & mask {
		if s.slots[slot] == c {
			return
		}
	}
	s.slots[slot] = c
	if s.coupons++; s.coupons > maxCoupons {
		s.useRegisters()
	}
}

// held returns a copy of the coupons.
func (s *hyperLogLogState) held() []coupon {
	s.spare = slices.DeleteFunc(append(s.spare[:0], s.slots...), func(c coupon) bool { return c == 0 })
	return s.spare
}

// resize empties the table, gives it a new size and inserts its coupons again.
func (s *hyperLogLogState) resize(size int) {
	held := s.held()
	s.slots, s.coupons = slices.Grow(s.slots[:0], size)[:size], 0
	clear(s.slots)
	for _, c := range held {
		s.insert(c)
	}
}

func (s *hyperLogLogState) useRegisters() {
	s.registers = slices.Grow(s.registers, registerCount)[:registerCount]
	clear(s.registers)
	s.resize(0)
}

func (s *hyperLogLogState) Merge(encoded []byte) {
	if encoded[0] == 0 {
		for rest := encoded[1:]; len(rest) != 0; rest = rest[4:] {
			s.insert(coupon(binary.LittleEndian.Uint32(rest)))
		}
		return
	}
	if len(s.registers) == 0 {
		s.useRegisters()
	}
	// Ranks leave the top bit of each byte free, so one subtraction compares eight of them.
	const topBits = 0x8080808080808080
	for i := 0; i < registerCount; i += 8 {
		ours, theirs := binary.LittleEndian.Uint64(s.registers[i:]), binary.LittleEndian.Uint64(encoded[1+i:])
		keep := ((ours | topBits) - theirs) & topBits >> 7 * 0xff
		binary.LittleEndian.PutUint64(s.registers[i:], ours&keep|theirs&^keep)
	}
}

func (s *hyperLogLogState) Encode(dst []byte) []byte {
	if len(s.registers) != 0 {
		return append(append(dst, 1), s.registers...)
	}
	held := s.held()
	slices.Sort(held)
	dst = append(dst, 0)
	for _, c := range held {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(c))
	}
	return dst
}

func (s *hyperLogLogState) Size() int {
	return int(unsafe.Sizeof(*s)) + 4*(cap(s.slots)+cap(s.spare)) + cap(s.registers)
}

// estimate is Otmar Ertl's improved estimator, which needs no table of biases.
// Its term for saturated registers is left out: that matters only near 2^64 values.
func (s *hyperLogLogState) estimate() int64 {
	if len(s.registers) == 0 {
		return int64(s.coupons)
	}
	var withRank [1 << rankBits]int32
	for _, rank := range s.registers {
		withRank[rank%(1<<rankBits)]++
	}
	var sum float64
	for rank := maxRank; rank > 0; rank-- {
		sum = (sum + float64(withRank[rank])) / 2
	}
	// The series x + Σ x^(2^k) * 2^(k-1) corrects for the share x of registers that are empty.
	power := float64(withRank[0]) / registerCount
	correction := power
	for scale := 1.0; power > 0; scale *= 2 {
		power *= power
		correction += power * scale
	}
	return int64(math.Round(registerCount * registerCount / (2 * math.Ln2) / (sum + registerCount*correction)))
}
