package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/server/kafka/record"
	"github.com/lookbackdb/lookback/sql/types"
)

// portion is consecutive records of one partition, or else the reason why no more will come.
type portion struct {
	partition int32
	records   []*kgo.Record
	// more says that other records are known to be waiting.
	more bool
	// unreadable is a batch to be rejected whole.
	unreadable *kgo.ErrDecompressTooLarge
	// failure ends the reading once the rest of the portion has been committed.
	failure error
}

// chunk is a portion with what was decoded from it.
type chunk struct {
	portion
	// decoded is sent to once the fields below are filled.
	decoded chan struct{}
	rows    *types.Batch
	// sources gives the record of each row.
	sources    []*kgo.Record
	rejections []engine.Rejection
	// now is the server's time when it was decoded.
	now int64
}

// conveyor carries chunks to any decoder, and in their order to the committer. Their number bounds the memory.
type conveyor struct {
	free, undecoded, ordered chan *chunk
}

func newConveyor(stream *catalog.Relation, chunks int) *conveyor {
	line := &conveyor{make(chan *chunk, chunks), make(chan *chunk, chunks), make(chan *chunk, chunks)}
	for range chunks {
		line.free <- &chunk{decoded: make(chan struct{}, 1), rows: stream.NewBatch()}
	}
	return line
}

func receive[T any](ctx context.Context, from <-chan T) (item T, err error) {
	select {
	case item = <-from:
	case <-ctx.Done():
		err = ctx.Err()
	}
	return item, err
}

func (line *conveyor) send(ctx context.Context, p portion) error {
	c, err := receive(ctx, line.free)
	if err == nil {
		c.portion = p
		line.undecoded <- c
		line.ordered <- c
	}
	return err
}

// release lets go of the records, each of which holds on to its whole fetch.
func (line *conveyor) release(c *chunk) {
	const keptBytes = 1 << 20
	if c.rows.Size() > keptBytes {
		for i, column := range c.rows.Columns {
			c.rows.Columns[i] = types.NewVector(column.Type)
		}
	}
	c.rows.Reset()
	clear(c.sources)
	c.portion, c.sources, c.rejections = portion{}, c.sources[:0], nil
	line.free <- c
}

func (s *source) decode(ctx context.Context, line *conveyor) error {
	defaults, err := s.task.NewDefaults()
	if err != nil {
		return err
	}
	decoder := s.layout.NewDecoder(defaults.Append)
	for {
		c, err := receive(ctx, line.undecoded)
		if err != nil {
			return err
		}
		c.now = defaults.Begin()
		s.decodeChunk(ctx, decoder, c)
		c.decoded <- struct{}{}
	}
}

func (s *source) decodeChunk(ctx context.Context, decoder *record.Decoder, c *chunk) {
	for i, r := range c.records {
		if r.Attrs.IsControl() {
			continue
		}
		if err := decoder.Decode(ctx, r, c.rows); err == nil {
			c.sources = append(c.sources, r)
		} else if _, bad := errors.AsType[*types.Error](err); bad {
			c.rejections = append(c.rejections, engine.Rejection{Reason: connector.Describe(err), Origin: originOf(r), Key: decoder.Key(r), Payload: r.Value})
		} else if !errors.Is(err, record.ErrNoRow) {
			c.records, c.failure = c.records[:i], err
			return
		}
	}
}

func originOf(r *kgo.Record) string {
	return fmt.Sprintf("topic %s, partition %d, offset %d", r.Topic, r.Partition, r.Offset)
}
