package scalar

import "github.com/lookbackdb/lookback/sql/types"

// value lists the Go types that a lifted function can take and return. Integers, dates
// and timestamps are int64, and whatever has no type of its own here is its encoded []byte.
type value interface {
	bool | int64 | float64 | []byte | string | types.Interval | types.Decimal
}

// reader returns the function that reads a T from a row that is not NULL.
func reader[T value]() (read func(*types.Vector, int) T) {
	switch f := any(&read).(type) {
	case *func(*types.Vector, int) bool:
		*f = func(v *types.Vector, row int) bool { return v.Ints[row] != 0 }
	case *func(*types.Vector, int) int64:
		*f = func(v *types.Vector, row int) int64 { return v.Ints[row] }
	case *func(*types.Vector, int) float64:
		*f = func(v *types.Vector, row int) float64 { return v.Floats[row] }
	case *func(*types.Vector, int) []byte:
		*f = (*types.Vector).Bytes
	case *func(*types.Vector, int) string:
		*f = func(v *types.Vector, row int) string { return string(v.Bytes(row)) }
	case *func(*types.Vector, int) types.Interval:
		*f = func(v *types.Vector, row int) types.Interval { return types.DecodeInterval(v.Bytes(row)) }
	case *func(*types.Vector, int) types.Decimal:
		*f = func(v *types.Vector, row int) types.Decimal { return types.DecodeDecimal(v.Bytes(row)) }
	}
	return read
}

// writer returns the function that appends a T.
func writer[T value]() (write func(*types.Vector, T)) {
	switch f := any(&write).(type) {
	case *func(*types.Vector, bool):
		*f = (*types.Vector).AppendBool
	case *func(*types.Vector, int64):
		*f = (*types.Vector).AppendInt
	case *func(*types.Vector, float64):
		*f = (*types.Vector).AppendFloat
	case *func(*types.Vector, []byte):
		*f = (*types.Vector).AppendBytes
	case *func(*types.Vector, string):
		*f = (*types.Vector).AppendString
	case *func(*types.Vector, types.Interval):
		*f = func(v *types.Vector, x types.Interval) { v.AppendData(x.Append(v.Data)) }
	case *func(*types.Vector, types.Decimal):
		*f = func(v *types.Vector, x types.Decimal) { v.AppendData(x.Append(v.Data)) }
	}
	return write
}
