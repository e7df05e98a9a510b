package kafka

import (
	"bytes"
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// startingOffsets returns one end of every partition.
func (e *endpoint) startingOffsets(ctx context.Context, client *kgo.Client, list offsetLister) (offsets, error) {
	id, partitions, err := e.describeTopic(ctx, client)
	if err != nil {
		return offsets{}, err
	}
	listed, err := e.listOffsets(ctx, client, list)
	if err != nil {
		return offsets{}, err
	}
	start := offsets{TopicID: id}
	for partition := range partitions {
		offset, found := listed[partition]
		if !found {
			return offsets{}, fmt.Errorf("the brokers gave no offset for partition %d of topic %q", partition, e.topic)
		}
		*start.at(partition) = positionAt(offset)
	}
	return start, nil
}

// resume returns the committed offsets, once it has chosen any that are missing.
func (s *source) resume(ctx context.Context, client *kgo.Client) (stored offsets, err error) {
	definition, progress := s.task.Connector, s.task.Progress()
	if bytes.Equal(progress, definition.Connector.Initial) {
		progress = s.origin.Offsets
	}
	if stored, err = decodeOffsets(progress); err != nil {
		return stored, err
	}
	skips := definition.Connector.SkipsLost && stored.SkippedAt != definition.Version
	if len(stored.Partitions) > 0 && !skips {
		id, _, err := s.describeTopic(ctx, client)
		if err != nil {
			return stored, err
		}
		return stored, stored.checkTopic(s.topic, id)
	}
	start, err := s.startingOffsets(ctx, client, (*kadm.Client).ListStartOffsets)
	if err == nil && len(stored.Partitions) > 0 && stored.checkTopic(s.topic, start.TopicID) == nil {
		err = s.skipLost(ctx, client, stored, start)
	}
	if err != nil {
		return stored, err
	}
	start.SkippedAt = definition.Version
	return start, s.task.Commit(ctx, start.encode(), nil)
}

// skipLost moves each partition of start, from its earliest offset, as near to the stored one as its log allows.
func (s *source) skipLost(ctx context.Context, client *kgo.Client, stored, start offsets) error {
	ends, err := s.listOffsets(ctx, client, (*kadm.Client).ListEndOffsets)
	if err != nil {
		return err
	}
	epochs := kadm.OffsetForLeaderEpochRequest{}
	for partition := range int32(len(start.Partitions)) {
		if epoch := stored.at(partition).Epoch; epoch >= 0 {
			epochs.Add(s.topic, partition, epoch)
		}
	}
	// A broker that has no epochs cannot have reported a cut by them.
	cuts, _ := kadm.NewClient(client).OffsetForLeaderEpoch(ctx, epochs)
	for partition := range int32(len(start.Partitions)) {
		old, next := stored.at(partition), start.at(partition)
		kept := min(old.Next, ends[partition])
		if cut, found := cuts[s.topic][partition]; found && cut.Err == nil && cut.EndOffset >= 0 {
			kept = min(kept, cut.EndOffset)
		}
		if next.Next, next.Watermark = max(next.Next, kept), old.Watermark; next.Next != old.Next {
			s.task.Logger.Warn("skipping lost records", "topic", s.topic, "partition", partition, "from", old.Next, "to", next.Next)
		}
	}
	return nil
}
