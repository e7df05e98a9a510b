package plan

import "slices"

// ViewJoin is the point-in-time join. It yields each row of Input once, beside the row that a
// view has for its key at its time, or NULLs. Only a small input is sure to keep its order.
type ViewJoin struct {
	Input Node
	// Read has one value for each part of the key. They, AsOf and KnownAt may read Input's columns.
	Read *ReadView
	// Found, if set, is a last column, which says whether the view had a row.
	Found *Column
	// Sorted says that a ViewJoin below has put the rows in the order of this one's keys and times.
	Sorted bool
}

// PassKeys yields its input, which is one side of a Join. If that is small, the reads on
// the other side whose Access names this node leave out all keys but the values of Key.
type PassKeys struct {
	Input Node
	Key   Expr
}

func (n *PassKeys) Output() []*Column { return n.Input.Output() }

func (n *ViewJoin) Output() []*Column {
	columns := slices.Concat(n.Input.Output(), n.Read.Columns)
	if n.Found != nil {
		columns = append(columns, n.Found)
	}
	return columns
}

func (p *printer) viewJoin(n *ViewJoin) string {
	line := "Point-in-time join to view " + n.Read.Relation.Name + when(n.Sorted, ", already in order")
	if n.Found != nil {
		line += ", sets " + p.column(n.Found)
	}
	return line
}
