package kafka

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
)

// offsets is a source's progress, which commits with its rows.
type offsets struct {
	// TopicID tells the topic from a later one of its name. It is zero before Kafka 2.8.
	TopicID topicID
	// Partitions is empty until the topic has been seen.
	Partitions []position
	// SkippedAt is the version of the source whose RESUME SKIP LOST has been carried out.
	SkippedAt int
}

type topicID = [16]byte

// position is how far one partition has been read.
type position struct {
	// Next is the offset to read. Epoch is the leader's epoch of the record before it, by which a broker can tell that its log was cut short.
	Next  int64
	Epoch int32
	// Watermark is the latest event time so far, events from the future aside.
	Watermark int64
}

func positionAt(offset int64) position {
	return position{Next: offset, Epoch: -1, Watermark: math.MinInt64}
}

func (p position) offset() kgo.Offset { return kgo.NewOffset().At(p.Next).WithEpoch(p.Epoch) }

// at returns the position of a partition. One that is new is read from its very start.
func (o *offsets) at(partition int32) *position {
	for len(o.Partitions) <= int(partition) {
		o.Partitions = append(o.Partitions, positionAt(0))
	}
	return &o.Partitions[partition]
}

func (o offsets) clone() offsets {
	o.Partitions = slices.Clone(o.Partitions)
	return o
}

// encode is compact, since every commit stores every partition.
func (o offsets) encode() []byte {
	encoded := binary.AppendVarint(o.TopicID[:], int64(o.SkippedAt))
	for _, p := range o.Partitions {
		// The addition wraps the least int64, which is most streams' watermark, to zero.
		for _, number := range [...]int64{p.Next, int64(p.Epoch), p.Watermark + math.MinInt64} {
			encoded = binary.AppendVarint(encoded, number)
		}
	}
	return encoded
}

func decodeOffsets(encoded []byte) (o offsets, err error) {
	in := bytes.NewReader(encoded)
	_, err = io.ReadFull(in, o.TopicID[:])
	next := func() (number int64) {
		if err == nil {
			number, err = binary.ReadVarint(in)
		}
		return number
	}
	for o.SkippedAt = int(next()); in.Len() > 0 && err == nil; {
		o.Partitions = append(o.Partitions, position{Next: next(), Epoch: int32(next()), Watermark: next() - math.MinInt64})
	}
	if err != nil {
		err = connector.Permanent(fmt.Errorf("the stored offsets are damaged: %w", err))
	}
	return o, err
}

// errLost stops a source that cannot go on without a gap.
func errLost(format string, args ...any) error {
	return connector.Permanent(types.Errorf(types.ObjectNotInPrerequisiteState, format, args...).
		WithHint("ALTER SOURCE ... RESUME SKIP LOST goes on with the records that are left."))
}

func (o offsets) checkTopic(name string, id topicID) error {
	if id != o.TopicID && id != (topicID{}) && o.TopicID != (topicID{}) {
		return errLost("topic %q was deleted and created again, so the source's offsets mean nothing there", name)
	}
	return nil
}
