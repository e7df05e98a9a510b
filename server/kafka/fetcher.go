package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
)

// fetcher reads committed records from given offsets. It joins no group.
type fetcher struct {
	*source
	client  *kgo.Client
	start   offsets
	inflate *inflater
}

// inflater bounds what compressed batches grow to between two polls, which the size of a fetch does not.
type inflater struct {
	kgo.Decompressor
	held  atomic.Int64
	limit int64
}

var errInflated = errors.New("the batches fetched are too large together")

// Decompress fails once the limit has been passed. The client then keeps a partition's earlier batches and fetches the rest again.
func (i *inflater) Decompress(src []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	if i.held.Load() > i.limit {
		return nil, errInflated
	}
	return i.Decompressor.Decompress(src, codec)
}

func (i *inflater) OnFetchBatchRead(_ kgo.BrokerMetadata, _ string, _ int32, batch kgo.FetchBatchMetrics) {
	i.held.Add(int64(batch.UncompressedBytes + batch.NumRecords*int(unsafe.Sizeof(kgo.Record{}))))
}

func (s *source) newFetcher(start offsets, brokers int) (*fetcher, error) {
	// Only a client can make a decompressor that bounds one batch.
	lender, err := s.newClient(kgo.MaxDecompressBatchBytes(types.MaxRecordBatchBytes))
	if err != nil {
		return nil, err
	}
	defer lender.Close()
	f := &fetcher{source: s, start: start, inflate: &inflater{limit: s.task.Memory / 4}}
	f.inflate.Decompressor = lender.OptValue(kgo.WithDecompressor).(kgo.Decompressor)
	partitions := map[int32]kgo.Offset{}
	for partition, p := range start.Partitions {
		partitions[int32(partition)] = p.offset()
	}
	// A broker sends one batch however little is asked for.
	fetchBytes := int32(max(1, s.fetchBytes/brokers))
	f.client, err = s.newClient(
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{s.topic: partitions}),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		// Transaction markers take offsets, so the end of a partition is reached only by way of them.
		kgo.KeepControlRecords(),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchMaxBytes(fetchBytes), kgo.FetchMaxPartitionBytes(max(1, fetchBytes/2)), kgo.FetchMaxWait(watchEvery),
		kgo.MetadataMinAge(watchEvery/4), kgo.WithDecompressor(f.inflate), kgo.WithHooks(f.inflate),
		kgo.RetryBackoffFn(func(tries int) time.Duration { return min(time.Duration(tries)*watchEvery/10, watchEvery) }),
	)
	return f, err
}

func (f *fetcher) follow(partition int32, from position) {
	f.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{f.topic: {partition: from.offset()}})
}

// run sends a failure down the line like any chunk, so that the records before it are committed first.
func (f *fetcher) run(ctx context.Context, line *conveyor) error {
	for {
		fetches := f.client.PollFetches(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		f.inflate.held.Store(0)
		var parts []kgo.FetchPartition
		var failure error
		for _, fetch := range fetches {
			for _, topic := range fetch.Topics {
				if err := f.start.checkTopic(f.topic, topic.TopicID); err != nil {
					return err
				}
				parts = append(parts, topic.Partitions...)
			}
		}
		if err := f.send(ctx, line, parts); err != nil {
			return err
		}
		for _, part := range parts {
			if tooLarge, ok := errors.AsType[*kgo.ErrDecompressTooLarge](part.Err); ok {
				return line.send(ctx, portion{partition: part.Partition, unreadable: tooLarge, failure: errReread})
			} else if part.Err != nil && !connector.IsPermanent(failure) {
				failure = f.explain(part)
			}
		}
		if errors.Is(failure, errReread) {
			f.fetchBytes /= 4
		}
		if failure != nil {
			return line.send(ctx, portion{failure: failure})
		}
	}
}

func (f *fetcher) send(ctx context.Context, line *conveyor, parts []kgo.FetchPartition) error {
	const chunkBytes = 256 << 10
	left, behind := 0, false
	for _, part := range parts {
		if n := len(part.Records); n > 0 {
			f.noteEnd(part.Partition, part.LastStableOffset)
			left, behind = left+n, behind || part.Records[n-1].Offset+1 < part.LastStableOffset
		}
	}
	for _, part := range parts {
		for records := part.Records; len(records) > 0; {
			n := 0
			for size := 0; n < min(len(records), types.BatchRows) && size < chunkBytes; n++ {
				size += len(records[n].Key) + len(records[n].Value)
			}
			left -= n
			if err := line.send(ctx, portion{partition: part.Partition, records: records[:n], more: behind || left > 0}); err != nil {
				return err
			}
			records = records[n:]
		}
	}
	return nil
}

func (f *fetcher) explain(part kgo.FetchPartition) error {
	cut, isCut := errors.AsType[*kgo.ErrDataLoss](part.Err)
	switch {
	case errors.Is(part.Err, errInflated):
		return errReread
	case isCut:
		return errLost("the brokers lost records of topic %q, partition %d, that had been read: the log was cut back from offset %d to %d",
			f.topic, part.Partition, cut.ConsumedTo, cut.ResetTo)
	case errors.Is(part.Err, kerr.OffsetOutOfRange):
		return errLost("topic %q, partition %d, no longer has the offset that the source needs next: its records were deleted before they were read, or its log was cut short",
			f.topic, part.Partition)
	}
	return fmt.Errorf("fetch from topic %q, partition %d: %w", f.topic, part.Partition, part.Err)
}
