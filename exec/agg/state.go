// Package agg holds the aggregate functions. Lookups, scans, tiles, joins and
// ad hoc grouping all run this one implementation of each.
package agg

import (
	"time"

	"github.com/lookbackdb/lookback/sql/types"
)

// Rows is the input of a state. Any FILTER has been applied; NULLs have not been removed.
// The memory is borrowed for the length of a call.
type Rows struct {
	Args []*types.Vector
	// Times and Arrivals order the rows, and are set only if the aggregate UsesOrder.
	// The pair is unique to a row.
	Times, Arrivals []int64
}

// State summarises a set of rows. Rows and other states reach it in any order
// and any grouping, and except for sketches the result is the same to the bit.
//
// Reset, Add, Merge and Func.Finish are on the path of every lookup: once a
// state has grown to fit its data, they do not allocate.
type State interface {
	// Reset empties the state and keeps its memory.
	Reset()
	// Add takes in rows [lo, hi).
	Add(rows *Rows, lo, hi int)
	// Merge takes in a state of the same Func.StateKey, from its encoding.
	Merge(encoded []byte)
	// Encode appends the state to dst, in at least one byte. Tiles store it on disk.
	Encode(dst []byte) []byte
	// Size estimates the bytes of memory held.
	Size() int
}

// Remover is a State that can let rows go, so that a window can slide.
type Remover interface {
	// Remove takes out rows [lo, hi), which were added or merged before. It returns
	// false if it cannot, as when the minimum leaves; the state must then be Reset.
	Remove(rows *Rows, lo, hi int) bool
}

// Func is an aggregate with its types and options settled. It is used by one goroutine at a time.
type Func struct {
	// StateKey is equal for functions that can share a state over the same
	// input: sum and avg, or all quantiles of one sketch. It names stored tiles.
	StateKey string
	// NewState returns an empty state, which shares no scratch memory with the Func.
	NewState func() State
	// Finish appends the result to out and leaves the state's meaning unchanged.
	// now is the time of the read, in microseconds.
	Finish func(state State, now int64, out *types.Vector) error
	// TileRows is the fewest rows for which a tile is cheaper than the rows, or 0 if none is.
	TileRows int
	// Zone is the time zone in which a JSON result spells a timestamptz. It is UTC until the caller sets it.
	Zone *time.Location
}
