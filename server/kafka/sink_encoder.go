package kafka

import (
	"encoding/json"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lookbackdb/lookback/exec/feed"
	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/sql/types"
)

// changeEncoder turns changes into records. A deleted row has a key and no value.
type changeEncoder struct {
	key, value rowEncoder
	scratch    []byte
	ends       []int
}

// rowEncoder writes some fields of a row, each after its prefix.
type rowEncoder struct {
	opening, closing []byte
	fields           []fieldEncoder
	// schema is empty unless the format is Avro.
	schema string
}

type fieldEncoder struct {
	column int
	prefix []byte
	// format also takes NULL.
	format types.Formatter
}

func shownFields(layout *feed.Layout) []int {
	shown := make([]int, layout.Shown)
	for i := range shown {
		shown[i] = i
	}
	return shown
}

func newJSONEncoder(layout *feed.Layout) *changeEncoder {
	object := func(columns []int) rowEncoder {
		e := rowEncoder{opening: []byte("{"), closing: []byte("}")}
		for i, column := range columns {
			// Any string can be marshalled.
			prefix, _ := json.Marshal(layout.Fields[column].Name)
			if prefix = append(prefix, ':'); i > 0 {
				prefix = append([]byte(","), prefix...)
			}
			e.fields = append(e.fields, fieldEncoder{column, prefix, scalar.JSONFormatter(layout.Fields[column].Type)})
		}
		return e
	}
	return &changeEncoder{key: object(layout.Key), value: object(shownFields(layout))}
}

func (e *rowEncoder) append(dst []byte, batch *types.Batch, row int) []byte {
	dst = append(dst, e.opening...)
	for _, field := range e.fields {
		dst = field.format(append(dst, field.prefix...), batch.Columns[field.column], row, time.UTC)
	}
	return append(dst, e.closing...)
}

// records returns new records, which share one allocation for their bytes.
func (e *changeEncoder) records(changes *feed.Changes) []kgo.Record {
	data, ends := e.scratch[:0], e.ends[:0]
	for row, deleted := range changes.Deleted {
		data = e.key.append(data, changes.Batch, row)
		if ends = append(ends, len(data)); !deleted {
			data = e.value.append(data, changes.Batch, row)
		}
		ends = append(ends, len(data))
	}
	e.scratch, e.ends = data, ends
	data = append([]byte(nil), data...)
	records, start, at := make([]kgo.Record, changes.Len), 0, time.UnixMicro(changes.Time)
	for row := range records {
		middle, end := ends[2*row], ends[2*row+1]
		if records[row].Key, records[row].Timestamp, start = data[start:middle], at, end; !changes.Deleted[row] {
			records[row].Value = data[middle:end]
		}
	}
	return records
}
