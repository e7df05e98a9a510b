package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/lookbackdb/lookback/server/connector"
)

// watchEvery is how often a source looks for new partitions, measures its lag and reports its offsets.
const watchEvery = time.Second

// newSurveyor returns a client for questions about the topic. It gives up soon, so that an outage shows.
func (e *endpoint) newSurveyor() (*kgo.Client, error) {
	return e.newClient(kgo.RequestRetries(1), kgo.MetadataMinAge(watchEvery/10))
}

// describeTopic asks the brokers, where kadm would answer from a cache.
func (e *endpoint) describeTopic(ctx context.Context, client *kgo.Client) (id topicID, partitions int32, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &e.topic}}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return id, 0, fmt.Errorf("cannot reach the brokers: %w", err)
	} else if len(response.Topics) != 1 {
		return id, 0, fmt.Errorf("the brokers did not describe topic %q", e.topic)
	}
	topic := response.Topics[0]
	if err := kerr.ErrorForCode(topic.ErrorCode); errors.Is(err, kerr.UnknownTopicOrPartition) || err == nil && len(topic.Partitions) == 0 {
		return id, 0, fmt.Errorf("topic %q does not exist", e.topic)
	} else if err != nil {
		return id, 0, fmt.Errorf("topic %q: %w", e.topic, err)
	}
	return topic.TopicID, int32(len(topic.Partitions)), nil
}

type offsetLister func(*kadm.Client, context.Context, ...string) (kadm.ListedOffsets, error)

// listOffsets returns the offsets that it could get, and an error for any that it could not.
func (e *endpoint) listOffsets(ctx context.Context, client *kgo.Client, list offsetLister) (map[int32]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	listed, err := list(kadm.NewClient(client), ctx, e.topic)
	found := map[int32]int64{}
	for partition, offset := range listed[e.topic] {
		if offset.Err == nil {
			found[partition] = offset.Offset
		} else if err == nil {
			err = fmt.Errorf("partition %d: %w", partition, offset.Err)
		}
	}
	if err != nil {
		err = fmt.Errorf("list the offsets of topic %q: %w", e.topic, err)
	}
	return found, err
}

// standing is where a source is in its topic. The goroutines that commit and watch share it.
type standing struct {
	mu        sync.Mutex
	committed offsets
	// ends has the offset after each partition's last record that is not in an open transaction.
	ends map[int32]int64
	// surveyed says that the last look at the topic succeeded.
	surveyed bool
}

func (s *standing) standFrom(start offsets) {
	s.committed, s.ends, s.surveyed = start.clone(), map[int32]int64{}, false
}

func (s *standing) noteEnd(partition int32, end int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ends[partition] = max(s.ends[partition], end)
}

func (s *standing) lag() (lag int64) {
	for partition, end := range s.ends {
		lag += max(0, end-s.committed.at(partition).Next)
	}
	return lag
}

func (s *source) noteCommit(committed offsets) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.committed = committed.clone(); s.surveyed {
		s.task.ReportLag(s.lag())
	}
}

// noteSurvey does not call a source healthy at first sight of records that it may yet fail to read.
func (s *source) noteSurvey(err error, first bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.surveyed = err == nil; err != nil {
		s.task.ReportError(err)
	} else if lag := s.lag(); lag == 0 || !first {
		s.task.ReportLag(lag)
	}
}

// watch only shows an outage, since the fetcher's client gets over one by itself.
func (s *source) watch(ctx context.Context, client *kgo.Client, fetcher *fetcher, start offsets) error {
	reporter := groupReporter{source: s, admin: kadm.NewClient(client)}
	followed := int32(len(start.Partitions))
	for first := true; ; first = false {
		id, partitions, err := s.describeTopic(ctx, client)
		if err == nil {
			err = start.checkTopic(s.topic, id)
		}
		if err == nil {
			for ; followed < partitions; followed++ {
				fetcher.follow(followed, positionAt(0))
			}
			var ends map[int32]int64
			ends, err = s.listOffsets(ctx, client, (*kadm.Client).ListCommittedOffsets)
			for partition, end := range ends {
				s.noteEnd(partition, end)
			}
		}
		if connector.IsPermanent(err) || ctx.Err() != nil {
			return err
		}
		if s.noteSurvey(err, first); err == nil {
			reporter.report(ctx)
		}
		select {
		case <-time.After(watchEvery):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
