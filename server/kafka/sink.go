package kafka

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/feed"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/sql/types"
)

// Sink returns the driver of CREATE SINK ... INTO KAFKA.
//
// Each move of the feed is one Kafka transaction, which also commits the point that it leads to. A run
// first fences any earlier one, and then reads that point back: whatever failed, it goes on from exactly
// what consumers can see. The store has a copy, for moves that emit nothing and for when Kafka has forgotten.
func Sink() engine.Driver {
	return engine.Driver{Kind: catalog.Sink, System: "kafka", Run: runSink,
		DefineSink: func(o *connector.Options, relation *catalog.Relation, layout *feed.Layout) error {
			_, err := readSinkOptions(o, relation, layout)
			return err
		},
	}
}

type sinkOptions struct {
	endpoint
	timeout time.Duration
	encoder *changeEncoder
}

func readSinkOptions(o *connector.Options, relation *catalog.Relation, layout *feed.Layout) (*sinkOptions, error) {
	options := &sinkOptions{endpoint: readEndpoint(o), timeout: o.Duration("transaction_timeout", 5*time.Minute)}
	if options.timeout < time.Second || options.timeout > 24*time.Hour {
		o.Invalid("transaction_timeout", "Use a length of time from one second to one day, and within the brokers' transaction.max.timeout.ms.")
	}
	avro := o.Choice("format", "json", "avro") == "avro"
	if avro != o.Has("schema_registry") {
		o.Fail(types.Errorf(types.InvalidParameterValue, "option schema_registry goes with format = 'avro', which needs it"))
	}
	err := o.Err()
	if err == nil && avro {
		options.encoder, err = newAvroEncoder(relation.Name, layout)
	} else if err == nil {
		options.encoder = newJSONEncoder(layout)
	}
	return options, err
}

// sinkProgress is kept both in the store and in Kafka.
type sinkProgress struct {
	feed.Point
	// Sequence counts the times that it has been saved. The store's is at most one behind Kafka's.
	Sequence int64  `json:"sequence"`
	TopicID  string `json:"topic_id"`
	// Version is the sink's. SKIP LOST holds only until the first save after it.
	Version int `json:"version"`
}

// sink is one run.
type sink struct {
	*sinkOptions
	task     *engine.Task
	follower *engine.Follower
	producer *producer
	progress sinkProgress
}

func runSink(ctx context.Context, task *engine.Task) (err error) {
	s := &sink{task: task}
	if s.follower, err = task.Follow(); err != nil {
		return err
	}
	if s.sinkOptions, err = readSinkOptions(task.Options, task.Relation, &s.follower.Layout); err != nil {
		return connector.Permanent(err)
	}
	var created feed.Point
	if err := json.Unmarshal(task.Connector.Connector.Initial, &created); err != nil {
		return connector.Permanent(err)
	}
	// The time of its creation keeps the sink apart from those of other servers.
	id := fmt.Sprintf("lookback-sink-%d-%d", task.Connector.ID, created.Time)
	if s.producer, err = s.newProducer(id, s.timeout, task.Memory); err != nil {
		return err
	}
	defer s.producer.close()
	if err = s.resume(ctx); err == nil {
		err = s.encoder.register(ctx, s.registry, s.topic)
	}
	for err == nil {
		if err = s.deliver(ctx); err == nil {
			err = s.follower.Rest(ctx, func() error { task.ReportLag(s.follower.Lag()); return nil })
		}
	}
	return classifySinkError(err)
}

func errGap(format string, args ...any) error {
	return types.Errorf(types.SnapshotTooOld, format, args...)
}

// resume puts the feed where consumers have it.
func (s *sink) resume(ctx context.Context) error {
	if err := json.Unmarshal(s.task.Progress(), &s.progress); err != nil {
		return connector.Permanent(err)
	}
	skips := s.task.Connector.Connector.SkipsLost && s.progress.Version != s.task.Connector.Version
	topicID, err := s.producer.findTopic(ctx, s.progress.Sequence == 0 || skips)
	if err != nil {
		return err
	}
	if s.progress.Sequence != 0 && topicID != s.progress.TopicID && !skips {
		return errGap("topic %q has been deleted since the sink wrote to it", s.topic)
	}
	var committed sinkProgress
	if err := s.producer.fence(ctx, &committed); err != nil {
		return err
	}
	switch ahead := committed.Sequence - s.progress.Sequence; {
	case ahead == 1:
		s.progress.Point, s.progress.Sequence = committed.Point, committed.Sequence
		// The next transaction must not put Kafka two ahead.
		s.progress.TopicID = topicID
		err = s.save(ctx)
	case ahead > 1 && !skips:
		err = errGap("topic %q has changes that this store never made, as after a restore from a backup", s.topic)
	case ahead > 1:
		s.progress.Sequence = committed.Sequence
	}
	if s.progress.Sequence != 0 || !s.follower.Snapshot {
		s.follower.Resume(s.progress.Point, skips)
	}
	s.progress.TopicID = topicID
	return err
}

// deliver makes one move.
func (s *sink) deliver(ctx context.Context) error {
	var sent int64
	err := s.follower.CatchUp(ctx, func(changes *feed.Changes) error {
		sent += int64(changes.Len)
		return s.producer.send(ctx, s.encoder.records(changes))
	})
	if err != nil {
		return err
	}
	was, is := s.progress, s.follower.Point()
	// From the older point, a run would emit the same, as long as it need not cross a rewrite.
	if sent == 0 && was.Version == s.task.Connector.Version && was.Erasures == is.Erasures && was.Floor == is.Floor {
		s.follower.Confirm()
		return nil
	}
	s.progress.Point, s.progress.Sequence, s.progress.Version = is, was.Sequence+1, s.task.Connector.Version
	if sent > 0 {
		if err := s.producer.commit(ctx, s.progress); err != nil {
			return err
		}
		s.task.ReportSent(sent)
	}
	if err := s.save(ctx); err != nil {
		return err
	}
	s.follower.Confirm()
	return nil
}

func (s *sink) save(ctx context.Context) error {
	encoded, err := json.Marshal(s.progress)
	if err != nil {
		return err
	}
	return s.task.Commit(ctx, encoded, nil)
}

// classifySinkError marks the errors that trying again cannot cure.
func classifySinkError(err error) error {
	if failure, ok := errors.AsType[*types.Error](err); ok && failure.Code == types.SnapshotTooOld {
		return connector.Permanent(failure.WithHint("Create the sink again, with snapshot = true and a new topic. To send what can still be told and go on, use ALTER SINK ... RESUME SKIP LOST."))
	}
	if errors.Is(err, kerr.MessageTooLarge) || errors.Is(err, kerr.InvalidTransactionTimeout) {
		return connector.Permanent(err)
	}
	return err
}
