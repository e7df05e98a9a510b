package types

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/lookbackdb/lookback/sql/types/calendar"
)

// PostgreSQL's binary forms. Integers are big-endian and times count from the year 2000.

// errBinaryLength is the error for a value that has got bytes and should have want.
func errBinaryLength(got, want int) error {
	if got < want {
		return Errorf(ProtocolViolation, "insufficient data left in message")
	}
	return Errorf(InvalidBinaryRepresentation, "incorrect binary data format")
}

func receiveBool(dst *Vector, src []byte, _ *time.Location) error {
	if len(src) != 1 {
		return errBinaryLength(len(src), 1)
	}
	dst.AppendBool(src[0] != 0)
	return nil
}

func sendBool(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return append(dst, byte(v.Ints[row]))
}

func receiveInt2(dst *Vector, src []byte, _ *time.Location) error {
	if len(src) != 2 {
		return errBinaryLength(len(src), 2)
	}
	dst.AppendInt(int64(int16(binary.BigEndian.Uint16(src))))
	return nil
}

func sendInt2(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return binary.BigEndian.AppendUint16(dst, uint16(v.Ints[row]))
}

func int32At(src []byte, offset int) int32 { return int32(binary.BigEndian.Uint32(src[offset:])) }

func receiveInt4(dst *Vector, src []byte, _ *time.Location) error {
	if len(src) != 4 {
		return errBinaryLength(len(src), 4)
	}
	dst.AppendInt(int64(int32At(src, 0)))
	return nil
}

func sendInt4(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return binary.BigEndian.AppendUint32(dst, uint32(v.Ints[row]))
}

func receiveInt8(dst *Vector, src []byte, _ *time.Location) error {
	if len(src) != 8 {
		return errBinaryLength(len(src), 8)
	}
	dst.AppendInt(int64(binary.BigEndian.Uint64(src)))
	return nil
}

func sendInt8(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(v.Ints[row]))
}

func receiveFloat4(dst *Vector, src []byte, _ *time.Location) error {
	if len(src) != 4 {
		return errBinaryLength(len(src), 4)
	}
	dst.AppendFloat(float64(math.Float32frombits(binary.BigEndian.Uint32(src))))
	return nil
}

func sendFloat4(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(v.Floats[row])))
}

func receiveFloat8(dst *Vector, src []byte, _ *time.Location) error {
	if len(src) != 8 {
		return errBinaryLength(len(src), 8)
	}
	dst.AppendFloat(math.Float64frombits(binary.BigEndian.Uint64(src)))
	return nil
}

func sendFloat8(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return binary.BigEndian.AppendUint64(dst, math.Float64bits(v.Floats[row]))
}

func receiveUUID(dst *Vector, src []byte, _ *time.Location) error {
	if len(src) != uuidSize {
		return errBinaryLength(len(src), uuidSize)
	}
	dst.AppendBytes(src)
	return nil
}

func receiveDate(dst *Vector, src []byte, _ *time.Location) (err error) {
	if len(src) != 4 {
		return errBinaryLength(len(src), 4)
	}
	days := int64(int32At(src, 0))
	switch days {
	case math.MinInt32:
		days = NegativeInfinity
	case math.MaxInt32:
		days = Infinity
	default:
		if days, err = CheckDate(days + PostgresEpochDay); err != nil {
			return err
		}
	}
	dst.AppendInt(days)
	return nil
}

func sendDate(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	days := v.Ints[row]
	if IsInfinite(days) {
		return binary.BigEndian.AppendUint32(dst, uint32(days>>32))
	}
	return binary.BigEndian.AppendUint32(dst, uint32(days-PostgresEpochDay))
}

func receiveTimestamp(dst *Vector, src []byte, _ *time.Location) (err error) {
	if len(src) != 8 {
		return errBinaryLength(len(src), 8)
	}
	micros := int64(binary.BigEndian.Uint64(src))
	if !IsInfinite(micros) {
		// A sum that wraps lands far below the range, so it is caught too.
		if micros, err = CheckTimestamp(micros + PostgresEpochDay*calendar.Day); err != nil {
			return err
		}
	}
	dst.AppendInt(micros)
	return nil
}

func sendTimestamp(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	micros := v.Ints[row]
	if !IsInfinite(micros) {
		micros -= PostgresEpochDay * calendar.Day
	}
	return binary.BigEndian.AppendUint64(dst, uint64(micros))
}

func receiveInterval(dst *Vector, src []byte, _ *time.Location) error {
	if len(src) != 16 {
		return errBinaryLength(len(src), 16)
	}
	v := Interval{Micros: int64(binary.BigEndian.Uint64(src)), Days: int32At(src, 8), Months: int32At(src, 12)}
	dst.AppendData(v.Append(dst.Data))
	return nil
}

func sendInterval(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	interval := DecodeInterval(v.Bytes(row))
	dst = binary.BigEndian.AppendUint64(dst, uint64(interval.Micros))
	dst = binary.BigEndian.AppendUint32(dst, uint32(interval.Days))
	return binary.BigEndian.AppendUint32(dst, uint32(interval.Months))
}

const jsonbVersion = 1

func receiveJSONB(dst *Vector, src []byte, _ *time.Location) error {
	if len(src) == 0 {
		return errBinaryLength(0, 1)
	}
	if src[0] != jsonbVersion {
		return Errorf(InvalidBinaryRepresentation, "unsupported jsonb version number %d", src[0])
	}
	return parseJSONB(dst, src[1:], nil)
}

func sendJSONB(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return append(append(dst, jsonbVersion), v.Bytes(row)...)
}
