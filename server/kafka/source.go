package kafka

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"golang.org/x/sync/errgroup"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/server/kafka/record"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/pace"
)

// Source returns the driver of CREATE SOURCE ... FROM KAFKA.
func Source() engine.Driver {
	return engine.Driver{Kind: catalog.Source, System: "kafka", Define: defineSource, Run: runSource}
}

// sourceOptions is what CREATE SOURCE said.
type sourceOptions struct {
	endpoint
	layout *record.Layout
	// latest says to start at the end of the topic. from is the earliest event time wanted.
	latest bool
	from   int64
	// group is told the offsets, unless it is empty.
	group string
}

func readSourceOptions(o *connector.Options, name string, stream *catalog.Relation, names connector.Names) (sourceOptions, error) {
	s := sourceOptions{endpoint: readEndpoint(o), from: math.MinInt64, group: o.Text("group", "lookback-"+name)}
	s.layout = record.NewLayout(o, stream, names, s.registry)
	start := strings.ToLower(o.Text("start", "earliest"))
	if s.latest = start == "latest"; !s.latest && start != "earliest" {
		// A word such as 'today' would mean another time after a restart.
		from := types.NewVector(types.TimestampTZ)
		if start == "" || start[0]-'0' > 9 || types.TextParser(types.TimestampTZ)(from, []byte(o.Text("start", "")), time.UTC) != nil {
			o.Invalid("start", "Use 'earliest', 'latest' or an event time such as '2026-03-01 12:00Z'.")
		} else {
			s.from = from.Ints[0]
		}
	}
	return s, o.Err()
}

// origin is how things stood when a source was created. It is the source's first progress, as JSON.
type origin struct {
	Offsets []byte
	Names   connector.Names
}

// defineSource needs the brokers only for 'latest', so that no record sent after CREATE SOURCE returns is missed.
func defineSource(ctx context.Context, o *connector.Options, stream *catalog.Relation) ([]byte, error) {
	first := origin{Names: connector.NamesOf(stream)}
	options, err := readSourceOptions(o, "", stream, first.Names)
	if err != nil {
		return nil, err
	}
	var start offsets
	if options.latest {
		client, err := options.newSurveyor()
		if err != nil {
			return nil, err
		}
		defer client.Close()
		if start, err = options.startingOffsets(ctx, client, (*kadm.Client).ListCommittedOffsets); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, types.Errorf(types.ObjectNotInPrerequisiteState, "cannot find the latest offsets: %v", err).
				WithHint("With start = 'latest' the topic must be there when the source is created.")
		}
	}
	first.Offsets = start.encode()
	return json.Marshal(first)
}

// source is one run of a Kafka source.
//
// One goroutine fetches records and cuts them into chunks. One for each core decodes chunks. One takes
// them in order and commits their rows with the offsets that follow them. Another watches the topic.
type source struct {
	sourceOptions
	task   *engine.Task
	origin origin
	// fetchBytes is the most that the brokers together are asked for at once.
	fetchBytes int
	standing
}

// errReread asks for the records after the last commit to be read again, which is no fault.
var errReread = errors.New("the records must be read again")

func runSource(ctx context.Context, task *engine.Task) (err error) {
	var first origin
	if err := json.Unmarshal(task.Connector.Connector.Initial, &first); err != nil {
		return connector.Permanent(err)
	}
	const mostFetched = 8 << 20
	s := &source{task: task, origin: first, fetchBytes: int(min(task.Memory/16, mostFetched))}
	if s.sourceOptions, err = readSourceOptions(task.Options, task.Connector.Name, task.Relation, first.Names); err != nil {
		return connector.Permanent(err)
	}
	for {
		if err := s.read(ctx); !errors.Is(err, errReread) {
			return err
		}
	}
}

// read goes on from the last commit until something fails.
func (s *source) read(ctx context.Context) error {
	surveyor, err := s.newSurveyor()
	if err != nil {
		return err
	}
	defer surveyor.Close()
	start, err := s.resume(ctx, surveyor)
	if err != nil {
		return err
	}
	s.standFrom(start)
	fetcher, err := s.newFetcher(start, max(1, len(surveyor.DiscoveredBrokers())))
	if err != nil {
		return err
	}
	defer fetcher.client.Close()

	decoders := pace.Cores()
	line := newConveyor(s.task.Relation, 8*decoders)
	group, ctx := errgroup.WithContext(ctx)
	run := func(job func() error) {
		group.Go(func() (err error) {
			defer s.task.Recover(&err)
			return job()
		})
	}
	run(func() error { return fetcher.run(ctx, line) })
	for range decoders {
		run(func() error { return s.decode(ctx, line) })
	}
	run(func() error { return s.commitAll(ctx, line, start) })
	run(func() error { return s.watch(ctx, surveyor, fetcher, start) })
	return group.Wait()
}
