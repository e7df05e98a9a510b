package main

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/sr/srfake"
)

type sinkSuite struct{}

// outflow is a server that holds the standard workload.
type outflow struct {
	*bench
	server *lookback
	conn   *pgx.Conn
}

func (sinkSuite) Run(b *bench) error {
	w, err := b.generate()
	if err != nil {
		return err
	}
	o := &outflow{bench: b}
	if o.server, err = b.startLookback(); err != nil {
		return err
	}
	if _, err := b.psql(o.server.url, streamDefinition, viewDefinition, copyCommand("transactions", w.path), "CHECKPOINT"); err != nil {
		return err
	}
	if o.conn, err = pgx.Connect(b.ctx, o.server.url); err != nil {
		return err
	}
	defer o.conn.Close(b.ctx)
	b.startTable()
	for _, relation := range []string{"transactions", "user_stats"} {
		var rows int64
		err = o.conn.QueryRow(b.ctx, "SELECT count(*) FROM "+relation).Scan(&rows)
		for _, way := range []string{"SUBSCRIBE", "json", "avro"} {
			job, send := "snapshot of "+relation+", "+way+", rows/s", func() (time.Duration, error) { return o.toKafka(relation, way, rows) }
			if way == "SUBSCRIBE" {
				send = func() (time.Duration, error) { return o.toSubscriber(relation, rows) }
			}
			if err == nil && b.wants(job) {
				err = o.measure(job, rows, send)
			}
		}
		if err != nil {
			return err
		}
	}
	return o.measureInserts(w)
}

func (o *outflow) measure(job string, rows int64, send func() (time.Duration, error)) error {
	return o.compare(job, func() (float64, error) {
		return o.profiled(o.server, job, func() (float64, error) {
			took, err := send()
			return float64(rows) / took.Seconds(), err
		})
	})
}

func (o *outflow) toSubscriber(relation string, want int64) (time.Duration, error) {
	conn, err := pgx.Connect(o.ctx, o.server.url)
	if err != nil {
		return 0, err
	}
	start := time.Now()
	rows, err := conn.Query(o.ctx, "SUBSCRIBE "+relation+" WITH (snapshot)")
	for ; err == nil && want > 0; want-- {
		if !rows.Next() {
			err = errors.Join(errors.New("the subscription ended"), rows.Err())
		}
	}
	return time.Since(start), errors.Join(err, conn.PgConn().Conn().Close())
}

// withSink attaches a sink to a fake broker in this process, which shares the cores with the server.
func (o *outflow) withSink(conn *pgx.Conn, relation, format string, use func() error) error {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(kafkaPartitions, "out"))
	if err != nil {
		return err
	}
	defer cluster.Close()
	options := fmt.Sprintf("brokers = '%s', topic = 'out', snapshot = true, format = '%s'", cluster.ListenAddrs()[0], format)
	if format == "avro" {
		registry := srfake.New()
		defer registry.Close()
		options += ", schema_registry = '" + registry.URL() + "'"
	}
	if _, err := conn.Exec(o.ctx, "CREATE SINK out FROM "+relation+" INTO KAFKA ("+options+")"); err != nil {
		return err
	}
	err = use()
	_, dropping := conn.Exec(o.ctx, "DROP SINK out")
	return errors.Join(err, dropping)
}

func (o *outflow) awaitSink(conn *pgx.Conn, condition string) (err error) {
	for done := false; !done && err == nil; time.Sleep(5 * time.Millisecond) {
		var fault *string
		if err = conn.QueryRow(o.ctx, "SELECT state = 'running' AND "+condition+", last_error FROM lookback.sinks").Scan(&done, &fault); fault != nil {
			err = errors.New("the sink failed: " + *fault)
		}
	}
	return err
}

func (o *outflow) toKafka(relation, format string, rows int64) (took time.Duration, err error) {
	err = o.withSink(o.conn, relation, format, func() error {
		start := time.Now()
		err := o.awaitSink(o.conn, "rows >= "+strconv.FormatInt(rows, 10))
		took = time.Since(start)
		return err
	})
	return took, err
}

// measureInserts times one-row inserts with and without a sink on the view, which then has each key that they write to compare.
func (o *outflow) measureInserts(w *workload) error {
	inserts := func() (float64, error) {
		return o.rate(traffic{url: o.server.url, clients: 8, script: w.drawKey() + "INSERT INTO transactions VALUES ('u' || :k, now(), 1, 'm1')"})
	}
	if job := "inserts, 8 clients, no sink, /s"; o.wants(job) {
		if err := o.compare(job, inserts); err != nil {
			return err
		}
	}
	const job = "inserts, 8 clients, under a sink of user_stats, /s"
	if !o.wants(job) {
		return nil
	}
	return o.withSink(o.conn, "user_stats", "json", func() error {
		if err := o.awaitSink(o.conn, "rows > 0"); err != nil {
			return err
		}
		return o.compare(job, func() (float64, error) { return o.profiled(o.server, job, inserts) })
	})
}
