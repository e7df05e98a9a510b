package output

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/lookbackdb/lookback/sql/types"
)

// The most digits of a DECIMAL in 8 bytes, and in the 16 that readers stop at.
const (
	shortDecimalDigits = 18
	decimalDigits      = 38
)

// ParquetPlan chooses the Parquet type of each column. Two SQL types have none that holds all of their values:
// a numeric with no scale, and an interval. For those it must see the rows, and takes text if nothing else is exact.
type ParquetPlan struct {
	fields []types.Field
	needs  []need
}

// need is what a column's values ask of its type.
type need struct {
	// open says that the values decide.
	open, text bool
	// whole and scale are a decimal's digits before and after the point.
	whole, scale int32
}

// PlanParquet starts a plan.
func PlanParquet(fields []types.Field) *ParquetPlan {
	p := &ParquetPlan{fields: fields, needs: make([]need, len(fields))}
	for i, field := range fields {
		if t := field.Type.Elem(); t.Kind != types.KindNumeric {
			p.needs[i].open = t.Kind == types.KindInterval
		} else if precision, scale, ok := t.PrecisionAndScale(); ok && 0 <= scale && scale <= precision && precision <= decimalDigits {
			p.needs[i] = need{whole: precision - scale, scale: scale}
		} else {
			p.needs[i].open = true
		}
	}
	return p
}

// NeedsRows reports whether the plan must observe every row before any is written.
func (p *ParquetPlan) NeedsRows() bool {
	return slices.ContainsFunc(p.needs, func(n need) bool { return n.open })
}

// Observe takes in some rows.
func (p *ParquetPlan) Observe(batch *types.Batch) {
	for i, column := range batch.Columns {
		if !p.needs[i].open {
			continue
		} else if !column.Type.Array {
			p.needs[i].observe(column)
			continue
		}
		elements := types.NewVector(column.Type.Elem())
		for row := range batch.Len {
			if !column.IsNull(row) {
				types.AppendElements(elements, column.Bytes(row))
			}
		}
		p.needs[i].observe(elements)
	}
}

func (n *need) observe(v *types.Vector) {
	for row := 0; row < v.Len() && !n.text; row++ {
		if v.IsNull(row) {
			continue
		}
		if v.Type.Kind == types.KindInterval {
			x := types.DecodeInterval(v.Bytes(row))
			n.text = x.Months < 0 || x.Days < 0 || x.Micros < 0 || x.Micros%1000 != 0 || x.Micros/1000 > math.MaxUint32
			continue
		}
		d := types.DecodeDecimal(v.Bytes(row))
		if d.IsFinite() && !d.IsZero() {
			n.whole = max(n.whole, d.Magnitude())
		}
		n.scale = max(n.scale, d.Scale())
		n.text = !d.IsFinite() || n.whole+n.scale > decimalDigits
	}
}

// Notes explains each column that had to be text.
func (p *ParquetPlan) Notes() (notes []string) {
	for i, field := range p.fields {
		switch {
		case !p.needs[i].text:
		case field.Type.Kind == types.KindInterval:
			notes = append(notes, fmt.Sprintf("column %s is written as text, since Parquet's INTERVAL holds neither negative values "+
				"nor microseconds; extract(epoch FROM ...) gives a number", field.Name))
		default:
			notes = append(notes, fmt.Sprintf("column %s is written as text, since Parquet's DECIMAL holds only finite values of "+
				"%d digits; a cast to double precision gives a number", field.Name, decimalDigits))
		}
	}
	return notes
}

// encoder returns a value that is not NULL. It may append its bytes to the arena.
type encoder func(arena *[]byte, v *types.Vector, row int) (parquet.Value, error)

func direct(encode func(v *types.Vector, row int) parquet.Value) encoder {
	return func(_ *[]byte, v *types.Vector, row int) (parquet.Value, error) { return encode(v, row), nil }
}

func (n need) encoding(t types.Type) (parquet.Node, encoder) {
	raw := direct(func(v *types.Vector, row int) parquet.Value { return parquet.ByteArrayValue(v.Bytes(row)) })
	switch {
	case n.text:
	case t.Kind == types.KindBool:
		return parquet.Leaf(parquet.BooleanType), direct(func(v *types.Vector, row int) parquet.Value { return parquet.BooleanValue(v.Ints[row] != 0) })
	case t.Kind == types.KindInt2, t.Kind == types.KindInt4:
		return parquet.Int(8 * int(t.WireSize())), direct(func(v *types.Vector, row int) parquet.Value { return parquet.Int32Value(int32(v.Ints[row])) })
	case t.Kind == types.KindInt8:
		return parquet.Int(64), direct(func(v *types.Vector, row int) parquet.Value { return parquet.Int64Value(v.Ints[row]) })
	case t.Kind == types.KindFloat4:
		return parquet.Leaf(parquet.FloatType), direct(func(v *types.Vector, row int) parquet.Value { return parquet.FloatValue(float32(v.Floats[row])) })
	case t.Kind == types.KindFloat8:
		return parquet.Leaf(parquet.DoubleType), direct(func(v *types.Vector, row int) parquet.Value { return parquet.DoubleValue(v.Floats[row]) })
	case t.Kind == types.KindNumeric:
		return n.decimalEncoding()
	case t.Kind == types.KindText, t.Kind == types.KindVarchar:
		return parquet.String(), raw
	case t.Kind == types.KindJSON, t.Kind == types.KindJSONB:
		return parquet.JSON(), raw
	case t.Kind == types.KindBytea:
		return parquet.Leaf(parquet.ByteArrayType), raw
	case t.Kind == types.KindUUID:
		return parquet.UUID(), direct(func(v *types.Vector, row int) parquet.Value { return parquet.FixedLenByteArrayValue(v.Bytes(row)) })
	case t.Kind == types.KindDate:
		// Parquet has no infinite times. The greatest value and its negation stand for them, as in DuckDB.
		return parquet.Date(), direct(func(v *types.Vector, row int) parquet.Value {
			return parquet.Int32Value(int32(min(max(v.Ints[row], -math.MaxInt32), math.MaxInt32)))
		})
	case t.Kind == types.KindTimestamp, t.Kind == types.KindTimestampTZ:
		return parquet.TimestampAdjusted(parquet.Microsecond, t.Kind == types.KindTimestampTZ),
			direct(func(v *types.Vector, row int) parquet.Value {
				return parquet.Int64Value(max(v.Ints[row], -math.MaxInt64))
			})
	case t.Kind == types.KindInterval:
		return parquet.IntervalNode(), encodeInterval
	}
	format := types.TextFormatter(t)
	return parquet.String(), func(arena *[]byte, v *types.Vector, row int) (parquet.Value, error) {
		start := len(*arena)
		*arena = format(*arena, v, row, time.UTC)
		return parquet.ByteArrayValue((*arena)[start:]), nil
	}
}

func encodeInterval(arena *[]byte, v *types.Vector, row int) (parquet.Value, error) {
	x, start := types.DecodeInterval(v.Bytes(row)), len(*arena)
	for _, part := range [...]uint32{uint32(x.Months), uint32(x.Days), uint32(x.Micros / 1000)} {
		*arena = binary.LittleEndian.AppendUint32(*arena, part)
	}
	return parquet.FixedLenByteArrayValue((*arena)[start:]), nil
}

func (n need) decimalEncoding() (parquet.Node, encoder) {
	const width = 16
	precision, physical := n.whole+n.scale, parquet.Int64Type
	if n.open {
		precision = decimalDigits
	}
	if precision > shortDecimalDigits {
		physical = parquet.FixedLenByteArrayType(width)
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), 8*width)
	return parquet.Decimal(int(n.scale), int(precision), physical), func(arena *[]byte, v *types.Vector, row int) (parquet.Value, error) {
		d := types.DecodeDecimal(v.Bytes(row))
		if !d.IsFinite() {
			return parquet.Value{}, fmt.Errorf("a Parquet DECIMAL cannot hold %s: cast the column to double precision", d)
		}
		d, start := d.Round(n.scale), len(*arena)
		small, fits := d.Coefficient()
		if precision <= shortDecimalDigits {
			return parquet.Int64Value(small), nil
		}
		*arena = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(*arena, uint64(small>>63)), uint64(small))
		if !fits {
			new(big.Int).Mod(d.BigCoefficient(), modulus).FillBytes((*arena)[start:])
		}
		return parquet.FixedLenByteArrayValue((*arena)[start:]), nil
	}
}
