package agg

import (
	"math"
	"slices"
	"unsafe"

	"github.com/lookbackdb/lookback/sql/types/radix"
)

// exactDigestRows is the most rows that a digest holds without loss.
const exactDigestRows = 1000

// centroid stands for a run of sorted rows.
type centroid struct {
	// mean is a floatRank.
	mean, rows int64
	// mixed says that the rows may differ. If not, the centroid is exact however many it has.
	mixed bool
}

// digest is a list of centroids in order of mean.
type digest struct {
	centroids []centroid
	rows      int64
}

// digestState is a merging t-digest, after Dunning and Ertl, that tells tied rows from blended ones.
// A centroid at quantile q may blend at most sqrt(q(1-q))/compression of the rows, which by default
// is 0.5% in the middle and 0.1% at 0.01. That bound is concave, so merged digests keep to it too.
//
// Only taking in rows and tiles loses detail, at points set by their counts, so reading changes
// no later result. It is encoded as the byte 0 and, for each centroid, the eight bytes of its mean
// and a uvarint of rows<<1 | mixed.
type digestState struct {
	// digest.rows includes the pending ranks.
	digest
	compression int
	pending     []int64
	// intake counts the rows and centroids taken in since the last compression.
	intake int
	// incoming is scratch.
	incoming []centroid
}

func (s *digestState) Reset() {
	s.centroids, s.rows, s.pending, s.intake = s.centroids[:0], 0, s.pending[:0], 0
}

func (s *digestState) maxIntake() int { return max(exactDigestRows+1, 20*s.compression) }

func (s *digestState) Add(rows *Rows, lo, hi int) {
	for lo < hi {
		end, before := min(hi, lo+s.maxIntake()-s.intake), len(s.pending)
		s.pending = appendRanks(s.pending, rows.Args[0], lo, end)
		s.rows += int64(len(s.pending) - before)
		s.took(len(s.pending) - before)
		lo = end
	}
}

func (s *digestState) took(count int) {
	if s.intake += count; s.intake >= s.maxIntake() {
		s.centroids, s.intake = s.settle().compress(s.centroids[:0], s.compression), 0
	}
}

// settle moves the pending ranks among the centroids, with no loss.
func (s *digestState) settle() digest {
	radix.Ints(s.pending)
	s.incoming = s.incoming[:0]
	for _, rank := range s.pending {
		s.incoming = append(s.incoming, centroid{mean: rank, rows: 1})
	}
	s.pending = s.pending[:0]
	s.absorb()
	return s.digest
}

// absorb merges the incoming centroids into the others, and joins those that are alike.
func (s *digestState) absorb() {
	if len(s.incoming) == 0 {
		return
	}
	held := len(s.centroids)
	all := append(s.centroids, s.incoming...)
	for i, c := range slices.Backward(s.incoming) {
		for ; held > 0 && c.before(all[held-1]); held-- {
			all[held+i] = all[held-1]
		}
		all[held+i] = c
	}
	s.centroids = all[:1]
	for _, c := range all[1:] {
		if last := &s.centroids[len(s.centroids)-1]; last.mean == c.mean && last.mixed == c.mixed {
			last.rows += c.rows
		} else {
			s.centroids = append(s.centroids, c)
		}
	}
}

func (c centroid) before(d centroid) bool {
	return c.mean < d.mean || c.mean == d.mean && !c.mixed && d.mixed
}

func (s *digestState) Merge(encoded []byte) {
	s.incoming = s.incoming[:0]
	for rest := encoded[1:]; len(rest) != 0; {
		var mean, packed int64
		mean, rest = readWord(rest)
		packed, rest = readCount(rest)
		s.incoming = append(s.incoming, centroid{mean, packed >> 1, packed&1 != 0})
		s.rows += packed >> 1
	}
	s.absorb()
	s.took(len(s.incoming))
}

func (s *digestState) Encode(dst []byte) []byte {
	settled := s.settle()
	s.incoming = settled.compress(s.incoming[:0], s.compression)
	dst = append(dst, 0)
	for _, c := range s.incoming {
		packed := c.rows << 1
		if c.mixed {
			packed |= 1
		}
		dst = appendCount(appendWord(dst, c.mean), packed)
	}
	return dst
}

func (s *digestState) Size() int {
	return int(unsafe.Sizeof(*s)) + 8*cap(s.pending) + (cap(s.centroids)+cap(s.incoming))*int(unsafe.Sizeof(centroid{}))
}

// compress appends the centroids to dst, which may share their memory, blending neighbours while
// they fit. The least and greatest rows, NaN and the infinities are never blended.
func (d digest) compress(dst []centroid, compression int) []centroid {
	if d.rows <= exactDigestRows {
		return append(dst, d.centroids...)
	}
	// The bound is squared to spare a root: rows * compression <= sqrt(below * above).
	open, below := d.centroids[0], int64(0)
	for _, next := range d.centroids[1:] {
		rows := open.rows + next.rows
		size := float64(rows) * float64(compression)
		if size*size <= float64(below)*float64(d.rows-below-rows) && open.finite() && next.finite() {
			open = centroid{blend(open.mean, next.mean, float64(next.rows)/float64(rows)), rows, true}
			continue
		}
		dst = append(dst, open)
		open, below = next, below+open.rows
	}
	return append(dst, open)
}

func (c centroid) finite() bool { return isFinite(rankedFloat(c.mean)) }

// blend returns the floatRank that is part of the way between two others. Across orders of magnitude
// an arithmetic mean sits beside the greater whatever its share, so there it goes by exponent instead.
func blend(lo, hi int64, part float64) int64 {
	const doubling = 1 << 52
	if (lo > 0 || hi < -1) && hi-lo > doubling {
		return min(lo+int64(part*float64(hi-lo)), hi)
	}
	return min(max(floatRank(interpolate(rankedFloat(lo), rankedFloat(hi), part)), lo), hi)
}

// quantile is percentile_cont, with each mixed centroid known only at its middle row.
func (d digest) quantile(q float64) float64 {
	lo, hi, part := straddle(q, d.rows)
	low, high := d.row(lo), d.row(hi)
	if d.rows > exactDigestRows && (!isFinite(low) || !isFinite(high)) {
		// Beside an infinity, interpolating may give NaN, which has quite another rank.
		return low
	}
	return interpolate(low, high, part)
}

// row estimates the value of a sorted row, counted from 0.
func (d digest) row(row int64) float64 {
	i := 0
	for ; row >= d.centroids[i].rows; i++ {
		row -= d.centroids[i].rows
	}
	c := d.centroids[i]
	offset := float64(row) - c.reach()
	if !c.mixed || offset == 0 {
		return rankedFloat(c.mean)
	}
	j := i + int(math.Copysign(1, offset))
	if j < 0 || j == len(d.centroids) || !d.centroids[j].finite() {
		return rankedFloat(c.mean)
	}
	neighbour := d.centroids[j]
	part := math.Abs(offset) / (c.reach() + 1 + neighbour.reach())
	if j < i {
		return rankedFloat(blend(neighbour.mean, c.mean, 1-part))
	}
	return rankedFloat(blend(c.mean, neighbour.mean, part))
}

// reach is how many rows lie between either end of a centroid and the nearest row that has its mean.
func (c centroid) reach() float64 {
	if !c.mixed {
		return 0
	}
	return float64(c.rows-1) / 2
}
