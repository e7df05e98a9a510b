package output

import (
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/lookbackdb/lookback/server/files/record"
	"github.com/lookbackdb/lookback/sql/types"
)

// A row group is held in memory until it ends, at one of these.
const (
	groupRows  = 1 << 20
	groupBytes = 64 << 20
)

// The definition levels of a list. A plain column has only the first two: NULL and not.
const (
	nullLevel = iota
	presentLevel
	nullItemLevel
	itemLevel
)

type parquetWriter struct {
	file     *parquet.GenericWriter[any]
	fields   []types.Field
	encoders []encoder
	values   []parquet.Value
	elements types.Vector
	// arena holds the bytes of the values that a vector does not have as Parquet does.
	arena       []byte
	rows, bytes int
}

// orderedGroup keeps its fields in the order given, where a parquet.Group sorts them.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// NewParquet writes columns of the types that a plan chose, compressed with Snappy unless another way is given.
func NewParquet(out io.Writer, plan *ParquetPlan, compression record.Compression) Writer {
	w, root := &parquetWriter{fields: plan.fields}, orderedGroup{Group: parquet.Group{}}
	for i, field := range plan.fields {
		node, encode := plan.needs[i].encoding(field.Type.Elem())
		if node = parquet.Optional(node); field.Type.Array {
			node = parquet.Optional(parquet.List(node))
		}
		root.Group[field.Name], w.encoders = node, append(w.encoders, encode)
		root.fields = append(root.fields, parquet.Group{field.Name: node}.Fields()...)
	}
	codec := map[record.Compression]compress.Codec{"": &parquet.Snappy, record.Gzip: &parquet.Gzip, record.Zstd: &parquet.Zstd}[compression]
	// Every reader knows the first page format and the plain encoding.
	w.file = parquet.NewGenericWriter[any](out, parquet.NewSchema("schema", root), parquet.Compression(codec),
		parquet.DataPageVersion(1), parquet.DefaultEncoding(&parquet.Plain))
	return w
}

func (w *parquetWriter) Write(batch *types.Batch) error {
	for i, column := range w.file.ColumnWriters() {
		w.values, w.arena = slices.Grow(w.values[:0], batch.Len), w.arena[:0]
		err := w.appendColumn(i, batch.Columns[i])
		if err == nil {
			_, err = column.WriteRowValues(w.values)
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", w.fields[i].Name, err)
		}
	}
	if w.rows, w.bytes = w.rows+batch.Len, w.bytes+batch.Size(); w.rows < groupRows && w.bytes < groupBytes {
		return nil
	}
	w.rows, w.bytes = 0, 0
	return w.file.Flush()
}

func (w *parquetWriter) appendColumn(index int, v *types.Vector) error {
	if !v.Type.Array {
		return w.appendValues(index, v, 0, v.Len(), 0, presentLevel)
	}
	// One vector takes every element, since the values borrow from it.
	w.elements.Reset()
	w.elements.Type = v.Type.Elem()
	for row := range v.Len() {
		first := w.elements.Len()
		if v.IsNull(row) {
			w.values = append(w.values, parquet.NullValue().Level(0, nullLevel, index))
		} else if types.AppendElements(&w.elements, v.Bytes(row)); w.elements.Len() == first {
			w.values = append(w.values, parquet.NullValue().Level(0, presentLevel, index))
		} else if err := w.appendValues(index, &w.elements, first, w.elements.Len(), 1, itemLevel); err != nil {
			return err
		}
	}
	return nil
}

// appendValues gives each value but the first the repetition level, and a NULL one less than the definition level.
func (w *parquetWriter) appendValues(index int, v *types.Vector, lo, hi, repetition, definition int) error {
	for row := lo; row < hi; row++ {
		repeats := min(row-lo, repetition)
		if v.IsNull(row) {
			w.values = append(w.values, parquet.NullValue().Level(repeats, definition-1, index))
			continue
		}
		value, err := w.encoders[index](&w.arena, v, row)
		if err != nil {
			return err
		}
		w.values = append(w.values, value.Level(repeats, definition, index))
	}
	return nil
}

func (w *parquetWriter) Finish() error { return w.file.Close() }
