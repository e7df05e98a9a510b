// Package analytic computes SQL's window functions over sorted rows in memory.
package analytic

import "github.com/lookbackdb/lookback/sql/types"

// Boundary says how a row differs from the one before it.
type Boundary uint8

// The boundaries, from least to most.
const (
	SamePeers Boundary = iota
	NewPeers
	NewPartition
)

// Rows is some whole partitions, in order.
type Rows struct {
	Columns []*types.Vector

	// Peer groups and partitions are numbered through all the rows. Each list of starts ends with one past the last.
	groupOf         []int32
	groupStarts     []int32 // rows
	partitionOf     []int32 // by group
	partitionStarts []int32 // groups
}

// RowBytes is the most memory that Rows takes for each row besides its columns.
const RowBytes = 16

// Load takes the first len(boundaries) rows of columns, which it borrows.
func (r *Rows) Load(columns []*types.Vector, boundaries []Boundary) {
	r.Columns = columns
	r.groupOf, r.groupStarts, r.partitionOf, r.partitionStarts = r.groupOf[:0], r.groupStarts[:0], r.partitionOf[:0], r.partitionStarts[:0]
	for row, boundary := range boundaries {
		if boundary == NewPartition {
			r.partitionStarts = append(r.partitionStarts, int32(len(r.groupStarts)))
		}
		if boundary != SamePeers {
			r.groupStarts, r.partitionOf = append(r.groupStarts, int32(row)), append(r.partitionOf, int32(len(r.partitionStarts)-1))
		}
		r.groupOf = append(r.groupOf, int32(len(r.groupStarts)-1))
	}
	r.partitionStarts = append(r.partitionStarts, int32(len(r.groupStarts)))
	r.groupStarts = append(r.groupStarts, int32(len(boundaries)))
}

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.groupOf) }

// span is the rows, or the groups, [lo, hi).
type span struct{ lo, hi int }

func (s span) len() int { return s.hi - s.lo }

// move returns from + by, kept within the span's ends.
func (s span) move(from int, by int64) int {
	return from + int(max(int64(s.lo-from), min(by, int64(s.hi-from))))
}

func (r *Rows) peers(row int) span {
	group := int(r.groupOf[row])
	return r.rowsOf(span{group, group + 1})
}

// groups returns the peer groups of a row's partition.
func (r *Rows) groups(row int) span {
	partition := r.partitionOf[r.groupOf[row]]
	return span{int(r.partitionStarts[partition]), int(r.partitionStarts[partition+1])}
}

func (r *Rows) partition(row int) span { return r.rowsOf(r.groups(row)) }

func (r *Rows) rowsOf(groups span) span {
	return span{int(r.groupStarts[groups.lo]), int(r.groupStarts[groups.hi])}
}

// Function is one call of a window function.
type Function interface {
	// Load moves to other rows.
	Load(rows *Rows)
	// Fill returns the values of rows [lo, hi), borrowed until the next call. Where the values
	// are large it stops short of hi, after at least one. It is fastest if the ranges ascend.
	Fill(lo, hi int) (*types.Vector, error)
}
