package kafka

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
)

// groupReporter tells a consumer group the committed offsets, for lag monitors. They are never read back.
type groupReporter struct {
	*source
	admin    *kadm.Client
	reported []position
	warned   bool
}

func (r *groupReporter) report(ctx context.Context) {
	r.mu.Lock()
	now := r.committed.clone()
	r.mu.Unlock()
	if r.group == "" || slices.Equal(now.Partitions, r.reported) {
		return
	}
	var all kadm.Offsets
	for partition, p := range now.Partitions {
		all.Add(kadm.Offset{Topic: r.topic, TopicID: now.TopicID, Partition: int32(partition), At: p.Next, LeaderEpoch: p.Epoch})
	}
	limited, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := r.admin.CommitAllOffsets(limited, r.group, all); err == nil {
		r.reported, r.warned = now.Partitions, false
	} else if !r.warned && ctx.Err() == nil {
		r.task.Logger.Warn("cannot report offsets to the consumer group", "group", r.group, "error", err)
		r.warned = true
	}
}
