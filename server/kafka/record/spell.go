package record

import (
	"encoding/hex"
	"math"
	"strconv"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
)

// These spell, as JSON that a column reads back exactly, the values that JSON has no form for.

func appendBytes(dst, raw []byte) []byte {
	return append(hex.AppendEncode(append(dst, `"\\x`...), raw), '"')
}

func appendFloat(dst []byte, x float64, bitSize int) []byte {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return append(types.AppendFloat(append(dst, '"'), x, bitSize), '"')
	}
	return types.AppendFloat(dst, x, bitSize)
}

// appendDecimal reads an integer in big-endian two's complement, and divides it by a power of ten.
func appendDecimal(dst, unscaled []byte, scale int) ([]byte, error) {
	// A byte holds more than two digits.
	if len(unscaled) > (types.MaxNumericWeight+types.MaxNumericScale)/2 || scale > types.MaxNumericScale || scale < -types.MaxNumericScale {
		return nil, types.ErrNumericOverflow()
	}
	n := types.SignedBig(unscaled)
	if scale < 0 {
		return strconv.AppendInt(append(n.Append(dst, 10), 'e'), int64(-scale), 10), nil
	}
	return types.DecimalFromBig(n, int32(scale)).AppendString(dst), nil
}

// appendTime spells what no timestamp can hold so that a column refuses it.
func appendTime(dst []byte, micros int64) []byte {
	if _, err := types.CheckTimestamp(micros); err != nil || types.IsInfinite(micros) {
		return append(dst, `"out of range"`...)
	}
	return append(types.AppendTimestamp(append(dst, '"'), micros, time.UTC, 'T'), '"')
}

func (u epochUnit) appendTime(dst []byte, count int64) []byte {
	return appendTime(dst, u.micros(count))
}

func appendDate(dst []byte, days int64) []byte {
	if _, err := types.CheckDate(days); err != nil || types.IsInfinite(days) {
		return append(dst, `"out of range"`...)
	}
	date := types.Vector{Type: types.Date, Ints: []int64{days}}
	return append(types.TextFormatter(types.Date)(append(dst, '"'), &date, 0, time.UTC), '"')
}

func appendInterval(dst []byte, length types.Interval) []byte {
	return append(length.AppendString(append(dst, '"')), '"')
}

// appendLength also serves a time of day.
func (u epochUnit) appendLength(dst []byte, count int64) []byte {
	return appendInterval(dst, types.Interval{Micros: u.micros(count)})
}

// spellNumber adds the value that an integer stands for.
type spellNumber func(dst []byte, count int64) []byte

// connectTimes has the types, of Kafka Connect and Debezium, that are stored as integers.
var connectTimes = map[string]spellNumber{
	"org.apache.kafka.connect.data.Date":      appendDate,
	"org.apache.kafka.connect.data.Time":      milliseconds.appendLength,
	"org.apache.kafka.connect.data.Timestamp": milliseconds.appendTime,
	"io.debezium.time.Date":                   appendDate,
	"io.debezium.time.Time":                   milliseconds.appendLength,
	"io.debezium.time.MicroTime":              microseconds.appendLength,
	"io.debezium.time.NanoTime":               nanoseconds.appendLength,
	"io.debezium.time.MicroDuration":          microseconds.appendLength,
	"io.debezium.time.Timestamp":              milliseconds.appendTime,
	"io.debezium.time.MicroTimestamp":         microseconds.appendTime,
	"io.debezium.time.NanoTimestamp":          nanoseconds.appendTime,
}
