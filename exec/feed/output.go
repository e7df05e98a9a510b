package feed

import (
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
)

// Layout describes the rows of a feed.
type Layout struct {
	// Fields has the Shown columns of the subject, and then any part of the key that it does not show.
	Fields []types.Field
	Shown  int
	// Key lists the fields that tell a row from every other.
	Key []int
	// AddsGroups says that Fields has a grouping value which a query of the subject cannot give.
	AddsGroups bool
}

// addKey adds a field that the subject lacks.
func (l *Layout) addKey(name string, t types.Type) {
	l.Key, l.Fields = append(l.Key, len(l.Fields)), append(l.Fields, types.Field{Name: name, Type: t})
}

// Changes is a batch of them, in order. Each row takes the place of any with the same key.
type Changes struct {
	*types.Batch
	// Deleted marks the rows that are gone. They are NULL but for their key.
	Deleted []bool
	// Time is that of the point which the changes lead to.
	Time int64
}

// output gathers changes into batches.
type output struct {
	Changes
	inKey []bool
	// emit borrows the batch.
	emit func(*Changes) error
}

func (o *output) init(l *Layout) {
	o.Batch, o.inKey = types.NewBatch(types.FieldTypes(l.Fields)...), make([]bool, len(l.Fields))
	for _, field := range l.Key {
		o.inKey[field] = true
	}
}

// add copies a row. Any columns beyond those given already have their values.
func (o *output) add(columns []*types.Vector, row int, deleted bool) error {
	size := 0
	for i, from := range columns {
		if deleted && !o.inKey[i] {
			o.Columns[i].AppendNull()
		} else {
			o.Columns[i].AppendRow(from, row)
			size += len(o.Columns[i].Data)
		}
	}
	if o.Len, o.Deleted = o.Len+1, append(o.Deleted, deleted); o.Len < types.BatchRows && size < vec.BatchBytes {
		return nil
	}
	return o.flush()
}

func (o *output) flush() error {
	if o.Len == 0 {
		return nil
	}
	if err := o.emit(&o.Changes); err != nil {
		// The batch stays as it is, since whoever refused more may still be reading it.
		return err
	}
	vec.Clear(o.Columns)
	o.Len, o.Deleted = 0, o.Deleted[:0]
	return nil
}
