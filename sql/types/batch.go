package types

// BatchRows is the usual number of rows in a batch: enough to spread the cost
// of a call, few enough that a batch's columns stay in the processor's cache.
const BatchRows = 1024

// Batch is a set of rows, held as columns of equal length.
type Batch struct {
	Columns []*Vector
	// Len is stated apart because a batch may have no columns.
	Len int
}

// NewBatch returns an empty batch that owns one column of each type.
func NewBatch(columns ...Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Columns[i] = NewVector(t)
	}
	return b
}

// FieldTypes returns the type of each field.
func FieldTypes(fields []Field) []Type {
	list := make([]Type, len(fields))
	for i, field := range fields {
		list[i] = field.Type
	}
	return list
}

// Reset empties a batch that owns its columns.
func (b *Batch) Reset() {
	for _, column := range b.Columns {
		column.Reset()
	}
	b.Len = 0
}

// Size returns the bytes that the rows occupy.
func (b *Batch) Size() int {
	size := 0
	for _, column := range b.Columns {
		size += column.Size()
	}
	return size
}

// AppendRange adds a copy of rows [lo, hi) of src.
func (b *Batch) AppendRange(src *Batch, lo, hi int) {
	for i, column := range b.Columns {
		column.AppendRange(src.Columns[i], lo, hi)
	}
	b.Len += hi - lo
}

// AppendRows adds a copy of the given rows of src, in that order.
func (b *Batch) AppendRows(src *Batch, rows []int32) {
	for i, column := range b.Columns {
		column.AppendRows(src.Columns[i], rows)
	}
	b.Len += len(rows)
}
