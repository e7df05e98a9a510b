package record

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// parquetRows is how many rows are decoded at once.
const parquetRows = 128

// parquetReader reads the columns of a file that are values or lists of values.
type parquetReader struct {
	layout  Layout
	record  Record
	release func()
	// leaves has an entry for each leaf column, which is nil if that cannot be read.
	leaves []*leaf

	groups         []parquet.RowGroup
	rows           parquet.Rows
	buffer, unread []parquet.Row
	total          int64
	raw            []byte
}

// leaf is a column of the file.
type leaf struct {
	ordinal int
	decode  decoder
	// elements is nil unless it is a list. That is NULL below one definition level, and empty below the other.
	elements             *types.Vector
	listLevel, itemLevel int
}

// damaged reports any failure of the library, which panics on some files, as the file's.
func damaged(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet file is damaged: %v", cause)
	}
}

func openParquet(data *io.SectionReader, release func()) (_ Reader, err error) {
	defer func() {
		if err != nil {
			release()
		}
	}()
	defer damaged(&err)
	file, err := parquet.OpenFile(data, data.Size(), parquet.SkipBloomFilters(true), parquet.SkipPageIndex(true), parquet.ReadBufferSize(64<<10))
	if err != nil {
		return nil, fmt.Errorf("this is not a whole Parquet file: %w", err)
	}
	if err := checkPageSizes(data, file.Metadata()); err != nil {
		return nil, err
	}
	r := &parquetReader{
		layout: Layout{Unit: "row", Typed: true}, release: release, leaves: make([]*leaf, len(file.Schema().Columns())),
		groups: file.RowGroups(), buffer: make([]parquet.Row, parquetRows), total: file.NumRows(),
	}
	if len(r.leaves) > types.MaxFileColumns {
		return nil, errTooManyColumns
	}
	for _, node := range file.Root().Columns() {
		r.addColumn(node)
	}
	r.record.Cells = make([]Cell, len(r.layout.Columns))
	return r, nil
}

func (r *parquetReader) addColumn(top *parquet.Column) {
	l, node := &leaf{ordinal: len(r.layout.Columns)}, top
	// A list is a repeated value, or a group of one, or a group of a repeated group of one.
	if children := top.Columns(); len(children) == 1 && children[0].Repeated() && !top.Repeated() {
		node = children[0]
	}
	repeated := node.Repeated()
	l.listLevel, l.itemLevel = node.MaxDefinitionLevel()-1, node.MaxDefinitionLevel()
	if children := node.Columns(); node != top && len(children) == 1 && !children[0].Repeated() {
		node = children[0]
	}
	column := Column{Name: top.Name()}
	if node.Leaf() {
		column.Type, l.decode = decoderOf(node.Type())
	}
	if l.decode == nil {
		column.Unreadable = errors.New("its Parquet type is not supported: only plain values and lists of them are")
	} else if r.leaves[node.Index()] = l; repeated {
		l.elements, column.Type = types.NewVector(column.Type), types.ArrayOf(column.Type)
	}
	column.Value = types.NewVector(column.Type)
	r.layout.Columns = append(r.layout.Columns, column)
}

func (r *parquetReader) Layout() *Layout { return &r.layout }

func (r *parquetReader) Close() {
	if r.rows != nil {
		_ = r.rows.Close()
	}
	r.release()
}

func (r *parquetReader) fill() error {
	for len(r.unread) == 0 {
		if r.rows == nil && len(r.groups) == 0 {
			if r.record.Place != r.total {
				return fmt.Errorf("the Parquet file is damaged: it has %d of its %d rows", r.record.Place, r.total)
			}
			return io.EOF
		} else if r.rows == nil {
			r.rows, r.groups = r.groups[0].Rows(), r.groups[1:]
		}
		n, err := r.rows.ReadRows(r.buffer)
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("after row %d: %w", r.record.Place, err)
		}
		if r.unread = r.buffer[:n]; n == 0 {
			_ = r.rows.Close()
			r.rows = nil
		}
	}
	return nil
}

func (r *parquetReader) Next() (_ *Record, err error) {
	defer damaged(&err)
	if err := r.fill(); err != nil {
		return nil, err
	}
	r.record.Place++
	r.record.Fault = nil
	r.unread[0].Range(func(index int, values []parquet.Value) bool {
		if l := r.leaves[index]; l != nil {
			column := &r.layout.Columns[l.ordinal]
			cell, err := l.read(column.Value, values)
			if err != nil {
				cell, r.record.Fault = Cell{}, fmt.Errorf("column %s: %w", column.Name, err)
			}
			r.record.Cells[l.ordinal] = cell
		}
		return true
	})
	r.unread = r.unread[1:]
	return &r.record, nil
}

func (l *leaf) read(dst *types.Vector, values []parquet.Value) (Cell, error) {
	dst.Reset()
	switch first := values[0]; {
	case l.elements == nil && first.IsNull(), l.elements != nil && first.DefinitionLevel() < l.listLevel:
		return Cell{}, nil
	case dst.Type == types.Text && first.Kind() == parquet.ByteArray:
		return Cell{String, first.ByteArray()}, nil
	case l.elements == nil:
		return Cell{Kind: Typed}, l.decode(dst, first)
	case len(values) > types.MaxArrayLength:
		return Cell{}, types.ErrArrayTooLong()
	}
	l.elements.Reset()
	for _, value := range values {
		if !value.IsNull() {
			if err := l.decode(l.elements, value); err != nil {
				return Cell{}, err
			}
		} else if value.DefinitionLevel() >= l.itemLevel {
			l.elements.AppendNull()
		}
	}
	return Cell{Kind: Typed}, dst.AppendChecked(types.AppendArray(dst.Data, l.elements, 0, l.elements.Len()))
}

// Raw spells the row as a JSON object of texts.
func (r *parquetReader) Raw() []byte {
	r.raw = append(r.raw[:0], '{')
	var buffer [64]byte
	for i, cell := range r.record.Cells {
		column := &r.layout.Columns[i]
		if cell.Kind == Typed {
			cell.Text = types.TextFormatter(column.Type)(buffer[:0], column.Value, 0, time.UTC)
		}
		if cell.Kind != Null {
			r.raw = append(jsondoc.AppendQuoted(jsondoc.AppendComma(r.raw), []byte(column.Name)), ": "...)
			r.raw = jsondoc.AppendQuoted(r.raw, cell.Text)
		}
	}
	return append(r.raw, '}')
}
