package record

import (
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lookbackdb/lookback/sql/types"
)

const metadataPrefix = "_kafka_"

// fromRecord fills a column from outside the record's value.
type fromRecord func(d *Decoder, dst *types.Vector, c *column, record *kgo.Record) error

// readMetadata sets fromRecord if the column's name asks for it.
func (c *column) readMetadata() error {
	name := c.names[0]
	if !strings.HasPrefix(name, metadataPrefix) {
		return nil
	}
	fits := !c.t.Array && (c.t == types.Int8 || c.t.Kind == types.KindNumeric || c.t == types.Text)
	switch name[len(metadataPrefix):] {
	case "key":
		c.fromRecord, fits = recordKey, true
	case "partition":
		c.fromRecord, fits = recordNumber(func(r *kgo.Record) int64 { return int64(r.Partition) }), fits || c.t == types.Int4 || c.t == types.Int2
	case "offset":
		c.fromRecord, fits = recordNumber(func(r *kgo.Record) int64 { return r.Offset }), fits || c.t == types.Int4
	case "ts":
		c.fromRecord, fits = recordTime, isTimestamp(c.t)
	case "ts_ms":
		if c.fromRecord = recordNumber(func(r *kgo.Record) int64 { return r.Timestamp.UnixMilli() }); isTimestamp(c.t) {
			c.fromRecord, fits = recordTime, true
		}
	default:
		return types.Errorf(types.UndefinedColumn, "a record has no %s", name).
			WithHint("It has _kafka_ts, _kafka_ts_ms, _kafka_key, _kafka_partition and _kafka_offset.")
	}
	if !fits {
		return types.Errorf(types.DatatypeMismatch, "column %q of type %s cannot hold %s", c.name, c.t, name).
			WithHint("Use timestamptz for _kafka_ts, and bigint for the numbers.")
	}
	return nil
}

func recordKey(_ *Decoder, dst *types.Vector, c *column, record *kgo.Record) error {
	switch {
	case record.Key == nil:
		dst.AppendNull()
		return nil
	case c.t == types.Bytea:
		return types.BinaryParser(types.Bytea)(dst, record.Key, time.UTC)
	}
	return c.parse(dst, record.Key, time.UTC)
}

// recordNumber gives NULL for a negative number, which is how Kafka says that there is none.
func recordNumber(of func(*kgo.Record) int64) fromRecord {
	return func(d *Decoder, dst *types.Vector, c *column, record *kgo.Record) error {
		if of(record) < 0 {
			dst.AppendNull()
			return nil
		}
		d.text = strconv.AppendInt(d.text[:0], of(record), 10)
		return c.parse(dst, d.text, time.UTC)
	}
}

func recordTime(_ *Decoder, dst *types.Vector, c *column, record *kgo.Record) error {
	var checker types.Checker
	micros, err := types.CheckTimestamp(checker.Mul(record.Timestamp.UnixMilli(), 1000))
	switch {
	case record.Timestamp.UnixMilli() < 0:
		dst.AppendNull()
	case err != nil || checker.Overflowed:
		return types.Errorf(types.DatetimeFieldOverflow, "timestamp out of range")
	default:
		dst.AppendInt(types.FitTimestamp(c.t, micros))
	}
	return nil
}
