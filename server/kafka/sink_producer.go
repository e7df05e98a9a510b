package kafka

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// producer writes transactions to one topic. Each carries a note, as the metadata of an
// offset that it commits for partition 0, in a consumer group named as the transactional ID is.
// It is not used again after an error.
type producer struct {
	client    *kgo.Client
	id, topic string
	// begun says that a transaction is open, and that no commit of it has been tried.
	begun bool
	// failure is the first error of any record.
	failure atomic.Pointer[error]
}

// sinkPatience is how long a sink waits for the brokers before it reports an error and starts again.
const sinkPatience = 3 * requestTimeout

func (e *endpoint) newProducer(id string, timeout time.Duration, memory int64) (*producer, error) {
	// Up to this version, a group joins a transaction in the same way whatever the brokers' transaction.version.
	const txnOffsetCommitVersion = 4
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(int16(kmsg.TxnOffsetCommit), txnOffsetCommitVersion)
	client, err := e.newClient(
		kgo.TransactionalID(id), kgo.TransactionTimeout(timeout), kgo.DefaultProduceTopic(e.topic), kgo.MaxVersions(versions),
		kgo.MaxBufferedBytes(int(max(memory/4, 2<<20))), kgo.MaxBufferedRecords(1<<16), kgo.MetadataMinAge(250*time.Millisecond),
	)
	return &producer{client: client, id: id, topic: e.topic}, err
}

// findTopic returns the topic's ID, or nothing if there is no such topic.
func (p *producer) findTopic(ctx context.Context, create bool) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	admin := kadm.NewClient(p.client)
	topics, err := admin.ListTopics(ctx, p.topic)
	if err == nil {
		err = topics[p.topic].Err
	}
	switch {
	case err == nil:
		return topics[p.topic].ID.String(), nil
	case !errors.Is(err, kerr.UnknownTopicOrPartition):
		return "", fmt.Errorf("look up topic %q: %w", p.topic, err)
	case !create:
		return "", nil
	}
	const brokersDefault = -1
	created, err := admin.CreateTopic(ctx, brokersDefault, brokersDefault, nil, p.topic)
	if err != nil {
		return "", fmt.Errorf("create topic %q: %w", p.topic, err)
	}
	return created.ID.String(), nil
}

// fence ends any transaction of an earlier run, and then reads the last committed note, if there is one.
func (p *producer) fence(ctx context.Context, note *sinkProgress) error {
	ctx, cancel := context.WithTimeout(ctx, sinkPatience)
	defer cancel()
	if _, _, err := p.client.ProducerID(ctx); err != nil {
		return fmt.Errorf("start a transactional producer: %w", err)
	}
	var metadata string
	err := retryBriefly(ctx, func() error {
		offsets, err := kadm.NewClient(p.client).FetchOffsets(kadm.RequireStable(ctx), p.id)
		offset, _ := offsets.Lookup(p.topic, 0)
		if metadata = offset.Metadata; errors.Is(err, kerr.GroupIDNotFound) {
			return nil
		}
		return errors.Join(err, offset.Err)
	})
	if err == nil && metadata != "" {
		err = json.Unmarshal([]byte(metadata), note)
	}
	if err != nil {
		return fmt.Errorf("read the sink's progress from group %q: %w", p.id, err)
	}
	return nil
}

// retryBriefly repeats a request while a coordinator is moving, or finishing the transaction before.
func retryBriefly(ctx context.Context, request func() error) error {
	for delay := 5 * time.Millisecond; ; delay = min(2*delay, time.Second) {
		err := request()
		if !kerr.IsRetriable(err) && !errors.Is(err, kerr.ConcurrentTransactions) {
			return err
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return err
		}
	}
}

// send adds records to the transaction, and waits only while the client's buffer is full.
func (p *producer) send(ctx context.Context, records []kgo.Record) error {
	if !p.begun {
		if err := p.client.BeginTransaction(); err != nil {
			return err
		}
		p.begun = true
	}
	// A record outlives this call, so its context must too. Closing the client ends a wait that has gone on too long.
	stalled := time.AfterFunc(sinkPatience, func() {
		p.noteFailure(nil, fmt.Errorf("the brokers took no records for %v", sinkPatience))
		p.client.Close()
	})
	defer stalled.Stop()
	done := p.noteFailure
	for i := range records {
		p.client.Produce(ctx, &records[i], done)
	}
	return p.failed()
}

func (p *producer) noteFailure(_ *kgo.Record, err error) {
	if err != nil {
		failure := fmt.Errorf("write to topic %q: %w", p.topic, err)
		p.failure.CompareAndSwap(nil, &failure)
	}
}

func (p *producer) failed() error {
	if failure := p.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// commit ends the transaction. After an error only the next run can tell whether it committed.
func (p *producer) commit(ctx context.Context, note sinkProgress) error {
	ctx, cancel := context.WithTimeout(ctx, sinkPatience)
	defer cancel()
	if err := errors.Join(p.client.Flush(ctx), p.failed()); err != nil {
		return fmt.Errorf("send a transaction: %w", err)
	}
	err := p.addNote(ctx, note)
	if err == nil {
		p.begun = false
		err = p.client.EndTransaction(ctx, kgo.TryCommit)
	}
	if err != nil {
		return fmt.Errorf("commit a transaction: %w", err)
	}
	return nil
}

// addNote makes its own requests, since the client commits offsets only for a group that it has joined.
func (p *producer) addNote(ctx context.Context, note sinkProgress) error {
	metadata, err := json.Marshal(note)
	if err != nil {
		return err
	}
	id, epoch, err := p.client.ProducerID(ctx)
	if err != nil {
		return err
	}
	add := kmsg.NewAddOffsetsToTxnRequest()
	add.TransactionalID, add.Group, add.ProducerID, add.ProducerEpoch = p.id, p.id, id, epoch
	err = retryBriefly(ctx, func() error {
		response, err := add.RequestWith(ctx, p.client)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(response.ErrorCode)
	})
	if err != nil {
		return err
	}
	offset, commit := kmsg.NewTxnOffsetCommitRequestTopicPartition(), kmsg.NewTxnOffsetCommitRequest()
	offset.Metadata = new(string(metadata))
	commit.TransactionalID, commit.Group, commit.ProducerID, commit.ProducerEpoch = p.id, p.id, id, epoch
	commit.Topics = []kmsg.TxnOffsetCommitRequestTopic{{Topic: p.topic, Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{offset}}}
	return retryBriefly(ctx, func() error {
		response, err := commit.RequestWith(ctx, p.client)
		if err != nil {
			return err
		} else if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
			return errors.New("the broker did not answer for the offset")
		}
		return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
	})
}

// close tries to abort an open transaction, which would hold consumers up until the next run or its timeout.
func (p *producer) close() {
	defer p.client.Close()
	if p.begun {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		if p.client.AbortBufferedRecords(ctx) == nil {
			// If this fails too, the next run's fence does it.
			_ = p.client.EndTransaction(ctx, kgo.TryAbort)
		}
	}
}
