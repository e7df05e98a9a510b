package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"
	"google.golang.org/protobuf/encoding/protowire"
)

type kafkaSuite struct {
	JSONOnly bool `kong:"-"`
}

const kafkaPartitions = 4

// transaction is an event of the standard workload.
type transaction struct {
	user, merchant string
	millis         int64
	amount         float64
}

// recordFormat is one way to put a transaction in a record.
type recordFormat struct {
	name   string
	schema sr.Schema
	append func(dst []byte, t transaction) []byte
}

var recordFormats = []recordFormat{
	{name: "json", append: func(dst []byte, t transaction) []byte {
		return fmt.Appendf(dst, `{"user_id":"%s","ts":%d,"amount":%.2f,"merchant":"%s"}`, t.user, t.millis, t.amount, t.merchant)
	}},
	{name: "csv", append: func(dst []byte, t transaction) []byte {
		return fmt.Appendf(dst, "%s,%d,%.2f,%s", t.user, t.millis, t.amount, t.merchant)
	}},
	{name: "avro", schema: sr.Schema{Schema: `{"type": "record", "name": "T", "fields": [{"name": "user_id", "type": "string"},
		{"name": "ts", "type": {"type": "long", "logicalType": "timestamp-millis"}}, {"name": "amount", "type": "double"}, {"name": "merchant", "type": "string"}]}`,
	}, append: func(dst []byte, t transaction) []byte {
		dst = binary.AppendVarint(append(binary.AppendVarint(dst, int64(len(t.user))), t.user...), t.millis)
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(t.amount))
		return append(binary.AppendVarint(dst, int64(len(t.merchant))), t.merchant...)
	}},
	{name: "protobuf", schema: sr.Schema{Type: sr.TypeProtobuf,
		Schema: `syntax = "proto3"; message T { string user_id = 1; int64 ts = 2; double amount = 3; string merchant = 4; }`,
	}, append: func(dst []byte, t transaction) []byte {
		dst = protowire.AppendString(protowire.AppendTag(append(dst, 0), 1, protowire.BytesType), t.user)
		dst = protowire.AppendVarint(protowire.AppendTag(dst, 2, protowire.VarintType), uint64(t.millis))
		dst = protowire.AppendFixed64(protowire.AppendTag(dst, 3, protowire.Fixed64Type), math.Float64bits(t.amount))
		return protowire.AppendString(protowire.AppendTag(dst, 4, protowire.BytesType), t.merchant)
	}},
}

// topic is on a fake broker in this process, which shares the cores with the server.
type topic struct {
	*bench
	format   recordFormat
	producer *kgo.Client
	// header starts each record, and options are those of a source.
	header  []byte
	options string
}

func (s kafkaSuite) Run(b *bench) error {
	b.startTable()
	formats := recordFormats
	if s.JSONOnly {
		formats = formats[:1]
	}
	for _, format := range formats {
		if job := "load from Kafka, " + format.name + ", events/s"; b.wants(job) {
			if err := b.withTopic(format, func(t *topic) error { return t.measureLoad(job) }); err != nil {
				return err
			}
		}
	}
	if !b.wants("delay") {
		return nil
	}
	return b.withTopic(recordFormats[0], (*topic).measureDelay)
}

func (b *bench) withTopic(format recordFormat, use func(*topic) error) error {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(kafkaPartitions, "transactions"))
	if err != nil {
		return err
	}
	defer cluster.Close()
	t := &topic{bench: b, format: format, options: fmt.Sprintf("brokers = '%s', topic = 'transactions', format = '%s'", cluster.ListenAddrs()[0], format.name)}
	if format.schema.Schema != "" {
		registry := srfake.New()
		defer registry.Close()
		id, _, err := registry.RegisterSchema("transactions-value", format.schema)
		if err != nil {
			return err
		}
		t.header, t.options = binary.BigEndian.AppendUint32([]byte{0}, uint32(id)), t.options+", schema_registry = '"+registry.URL()+"'"
	}
	t.producer, err = kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic("transactions"),
		kgo.ProducerLinger(0), kgo.ProducerBatchCompression(kgo.NoCompression()))
	if err != nil {
		return err
	}
	defer t.producer.Close()
	return use(t)
}

func (t *topic) record(event transaction) *kgo.Record {
	return &kgo.Record{Key: []byte(event.user), Value: t.format.append(slices.Clone(t.header), event)}
}

// withServer starts a server that has the standard stream and view.
func (t *topic) withServer(use func(*lookback, *pgx.Conn) error) error {
	server, err := t.startLookback()
	if err != nil {
		return err
	}
	conn, err := pgx.Connect(t.ctx, server.url)
	if err != nil {
		return err
	}
	if _, err = conn.Exec(t.ctx, streamDefinition+";"+viewDefinition); err == nil {
		err = use(server, conn)
	}
	return errors.Join(err, conn.Close(t.ctx), server.remove())
}

// follow creates a source, and waits until it has stored so many rows.
func (t *topic) follow(conn *pgx.Conn, rows int) error {
	_, err := conn.Exec(t.ctx, "CREATE SOURCE feed INTO transactions FROM KAFKA ("+t.options+")")
	for done := false; !done && err == nil; time.Sleep(5 * time.Millisecond) {
		var fault *string
		err = conn.QueryRow(t.ctx, `SELECT rows = $1 AND state = 'running', CASE WHEN rows_rejected > 0 THEN 'it rejected records' ELSE last_error END
			FROM lookback.sources`, rows).Scan(&done, &fault)
		if fault != nil {
			err = errors.New("the source failed: " + *fault)
		}
	}
	return err
}

// fill produces the workload, and returns the sum of its amounts in cents.
func (t *topic) fill() (cents int64, err error) {
	w, random, start := &workload{keys: t.Keys}, rand.New(rand.NewPCG(2027, 1)), time.Now().Add(-workloadSpan)
	var records []*kgo.Record
	for i := 0; i < t.Events && err == nil; i++ {
		amount := int64(100 * someAmount(random))
		cents += amount
		records = append(records, t.record(transaction{
			user: w.key(random), merchant: "m" + strconv.Itoa(random.IntN(merchants)), amount: float64(amount) / 100,
			millis: start.Add(workloadSpan / time.Duration(t.Events) * time.Duration(i)).UnixMilli(),
		}))
		if len(records) == 10_000 || i == t.Events-1 {
			records, err = records[:0], t.producer.ProduceSync(t.ctx, records...).FirstErr()
		}
	}
	return cents, err
}

// measureLoad times a source through a full topic, and the merges that it makes due.
func (t *topic) measureLoad(job string) error {
	cents, err := t.fill()
	if err != nil {
		return err
	}
	var peers []peer
	if t.format.name == "json" {
		if peers, err = t.flinkPeers(); err != nil {
			return err
		}
	}
	var peak int64
	err = t.compare(job, func() (rate float64, _ error) {
		err := t.withServer(func(server *lookback, conn *pgx.Conn) (err error) {
			rate, err = t.profiled(server, job, func() (float64, error) {
				start := time.Now()
				err := t.follow(conn, t.Events)
				if err == nil {
					_, err = conn.Exec(t.ctx, "CHECKPOINT")
				}
				return float64(t.Events) / time.Since(start).Seconds(), err
			})
			var stored int64
			if peak = max(peak, server.peak.Load()); err == nil {
				err = conn.QueryRow(t.ctx, "SELECT round(100 * sum(amount))::bigint FROM transactions").Scan(&stored)
			}
			if err == nil && stored != cents {
				err = fmt.Errorf("the amounts add up to %d cents, not %d", stored, cents)
			}
			return err
		})
		return rate, err
	}, peers...)
	if err == nil {
		printAlone("peak anonymous memory, "+t.format.name, humanize.IBytes(uint64(peak)))
	}
	return err
}

// measureDelay sends one record at a time, and looks its key up in the view until it counts.
func (t *topic) measureDelay() error {
	return t.withServer(func(_ *lookback, conn *pgx.Conn) error {
		err := t.follow(conn, 0)
		var delays []time.Duration
		for began := time.Now(); err == nil && time.Since(began) < t.Round*time.Duration(t.Rounds); time.Sleep(time.Millisecond) {
			user, start := "u"+strconv.Itoa(len(delays)), time.Now()
			err = t.producer.ProduceSync(t.ctx, t.record(transaction{user: user, millis: start.UnixMilli()})).FirstErr()
			for count := 0; err == nil && count == 0; {
				if err = conn.QueryRow(t.ctx, "SELECT count_1h FROM user_stats WHERE user_id = $1", user).Scan(&count); errors.Is(err, pgx.ErrNoRows) {
					err = nil
				}
			}
			delays = append(delays, time.Since(start))
		}
		if slices.Sort(delays); err == nil {
			for _, percentile := range []int{50, 99} {
				printAlone(fmt.Sprint("delay from produce to visible, p", percentile), delays[len(delays)*percentile/100].Round(10*time.Microsecond).String())
			}
		}
		return err
	})
}
