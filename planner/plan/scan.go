package plan

import "github.com/lookbackdb/lookback/catalog"

// The hidden columns of a relation that has Events: a timestamptz and a bigint.
const (
	TimeOrdinal    = -2
	ArrivalOrdinal = -3
)

// Scan names a stream, table or materialized view. It is what binding yields;
// lowering replaces it with a read of a timeline.
type Scan struct {
	Relation *catalog.Relation
	Columns  []*Column
	// Ordinals gives each column's position in the relation, or a hidden column.
	Ordinals []int
	// AsOf and KnownAt are timestamptz or nil. They may refer to an outer row.
	AsOf, KnownAt Expr
}

func (n *Scan) Output() []*Column { return n.Columns }
