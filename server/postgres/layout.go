package postgres

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
)

// The columns that the source fills itself.
const (
	timeColumn = "_postgres_ts"
	opColumn   = "_postgres_op"
)

func isMetadata(column string) bool { return column == timeColumn || column == opColumn }

// layout has, for each of the stream's columns, its position in the upstream's rows or one of the constants below.
type layout []int

const (
	fromDefault = -1 - iota
	fromTime
	fromOp
)

// upstreamName returns the name by which a column is filled: its own or, if the table has none such, the one that it had at first.
func upstreamName(stream *catalog.Relation, column int, original connector.Names, upstream []string) string {
	name, former := stream.Columns[column].Name, original.Former(stream, column)
	known := func(name string) bool { return isMetadata(name) || slices.Contains(upstream, name) }
	if !known(name) && known(former) && stream.ColumnNamed(former) == catalog.NoColumn {
		return former
	}
	return name
}

func newLayout(stream *catalog.Relation, original connector.Names, upstream []string) (layout, error) {
	l := make(layout, len(stream.Columns))
	for i, column := range stream.Columns {
		column.Name = upstreamName(stream, i, original, upstream)
		switch l[i] = slices.Index(upstream, column.Name); {
		case column.Name == timeColumn:
			if l[i] = fromTime; column.Type.OID() != types.TimestampTZ.OID() && column.Type.OID() != types.Timestamp.OID() {
				return nil, types.Errorf(types.DatatypeMismatch, "column %q must be of type timestamptz or timestamp", column.Name)
			}
		case column.Name == opColumn:
			if l[i] = fromOp; column.Type != types.Text {
				return nil, types.Errorf(types.DatatypeMismatch, "column %q must be of type text", column.Name)
			}
		case l[i] >= 0:
		case column.Default != "":
			l[i] = fromDefault
		case i == stream.Time:
			return nil, errNoColumn(column).WithHint("Name the stream's EVENT TIME column as the table does, or %s to use the time of each commit.", timeColumn)
		default:
			return nil, errNoColumn(column).WithHint("Drop or rename the stream's column, or give it a DEFAULT.")
		}
	}
	return l, nil
}

func errNoColumn(column catalog.Column) *types.Error {
	return types.Errorf(types.UndefinedColumn, "the upstream's table has no column %q", column.Name)
}
