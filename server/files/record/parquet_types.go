package record

import (
	"encoding/binary"
	"math"
	"math/big"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/calendar"
)

// decoder appends a value that is not NULL.
type decoder func(dst *types.Vector, value parquet.Value) error

// decoderOf returns the type that holds a Parquet type's values, and a nil decoder if none does.
func decoderOf(t parquet.Type) (types.Type, decoder) {
	if converted := t.ConvertedType(); converted != nil && *converted == deprecated.Interval {
		return types.IntervalType, decodeInterval
	}
	var logical format.LogicalTypeValue
	if annotation := t.LogicalType(); annotation != nil {
		logical = annotation.Value
	}
	switch logical := logical.(type) {
	case nil:
		return physicalDecoder(t.Kind())
	case *format.StringType, *format.EnumType, *format.NullType:
		return types.Text, parsing(types.TextParser(types.Text))
	case *format.JsonType:
		return types.JSON, parsing(types.TextParser(types.JSON))
	case *format.UUIDType:
		return types.UUID, parsing(types.BinaryParser(types.UUID))
	case *format.IntType:
		return integerDecoder(logical)
	case *format.DecimalType:
		if numeric, err := types.TypeByName("numeric", []int64{int64(logical.Precision), int64(logical.Scale)}, false); err == nil {
			return numeric, decimalDecoder(logical.Scale)
		}
	case *format.DateType:
		return types.Date, decodeDate
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return types.TimestampTZ, timestampDecoder(logical.Unit)
		}
		return types.Timestamp, timestampDecoder(logical.Unit)
	}
	return types.Unknown, nil
}

func parsing(parse types.Parser) decoder {
	return func(dst *types.Vector, value parquet.Value) error { return parse(dst, value.ByteArray(), time.UTC) }
}

func integers(read func(parquet.Value) (int64, error)) decoder {
	return func(dst *types.Vector, value parquet.Value) error {
		x, err := read(value)
		dst.AppendInt(x)
		return err
	}
}

func signed(value parquet.Value) (int64, error) {
	if value.Kind() == parquet.Int32 {
		return int64(value.Int32()), nil
	}
	return value.Int64(), nil
}

func physicalDecoder(kind parquet.Kind) (types.Type, decoder) {
	switch kind {
	case parquet.Boolean:
		return types.Bool, func(dst *types.Vector, value parquet.Value) error { dst.AppendBool(value.Boolean()); return nil }
	case parquet.Int32:
		return types.Int4, integers(signed)
	case parquet.Int64:
		return types.Int8, integers(signed)
	case parquet.Int96:
		// Spark's timestamps: nanoseconds into the day, then the Julian day.
		return types.TimestampTZ, integers(func(value parquet.Value) (int64, error) {
			words := value.Int96()
			return types.TimestampAt(int64(words[2])-calendar.UnixJulianDay, int64((uint64(words[1])<<32|uint64(words[0]))/1000), time.UTC)
		})
	case parquet.Float:
		return types.Float4, func(dst *types.Vector, value parquet.Value) error {
			dst.AppendFloat(float64(value.Float()))
			return nil
		}
	case parquet.Double:
		return types.Float8, func(dst *types.Vector, value parquet.Value) error { dst.AppendFloat(value.Double()); return nil }
	}
	return types.Bytea, parsing(types.BinaryParser(types.Bytea))
}

func integerDecoder(t *format.IntType) (types.Type, decoder) {
	switch {
	case t.BitWidth == 8, t.BitWidth == 16 && t.IsSigned:
		return types.Int2, integers(signed)
	case t.BitWidth == 16, t.BitWidth == 32 && t.IsSigned:
		return types.Int4, integers(signed)
	case t.IsSigned:
		return types.Int8, integers(signed)
	case t.BitWidth == 32:
		return types.Int8, integers(func(value parquet.Value) (int64, error) { return int64(value.Uint32()), nil })
	}
	return types.Numeric, func(dst *types.Vector, value parquet.Value) error {
		return dst.AppendChecked(types.DecimalFromBig(new(big.Int).SetUint64(value.Uint64()), 0).Append(dst.Data))
	}
}

func decimalDecoder(scale int32) decoder {
	return func(dst *types.Vector, value parquet.Value) error {
		if kind := value.Kind(); kind == parquet.Int32 || kind == parquet.Int64 {
			x, _ := signed(value)
			return dst.AppendChecked(types.NewDecimal(x, scale).Append(dst.Data))
		}
		d, err := types.DecimalFromBig(types.SignedBig(value.ByteArray()), scale).Checked()
		dst.AppendData(d.Append(dst.Data))
		return err
	}
}

// Parquet has no infinite times. The greatest value and its negation stand for them, as in DuckDB.
func decodeDate(dst *types.Vector, value parquet.Value) (err error) {
	days := int64(value.Int32())
	switch days {
	case math.MaxInt32:
		days = types.Infinity
	case -math.MaxInt32:
		days = types.NegativeInfinity
	default:
		days, err = types.CheckDate(days)
	}
	dst.AppendInt(days)
	return err
}

func timestampDecoder(unit format.TimeUnit) decoder {
	_, millis := unit.Value.(*format.MilliSeconds)
	_, nanos := unit.Value.(*format.NanoSeconds)
	return integers(func(value parquet.Value) (int64, error) {
		x := value.Int64()
		switch {
		case x == math.MaxInt64:
			return types.Infinity, nil
		case x == -math.MaxInt64:
			return types.NegativeInfinity, nil
		case millis:
			x = min(max(x, math.MinInt64/1000), math.MaxInt64/1000) * 1000
		case nanos:
			x, _ = calendar.FloorDiv(x, 1000)
		}
		return types.CheckTimestamp(x)
	})
}

func decodeInterval(dst *types.Vector, value parquet.Value) error {
	parts, order := value.ByteArray(), binary.LittleEndian
	interval := types.Interval{Months: int32(order.Uint32(parts)), Days: int32(order.Uint32(parts[4:])), Micros: 1000 * int64(order.Uint32(parts[8:]))}
	dst.AppendData(interval.Append(dst.Data))
	return nil
}
