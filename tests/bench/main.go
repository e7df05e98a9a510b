// Command bench measures Lookback beside its peers, through psql and pgbench, after checking that their answers agree.
//
//	go run ./tests/bench            the standard workload
//	go run ./tests/bench shapes     every aggregate and window shape, on small and large keys
//	go run ./tests/bench growth     the cost of an event as the data and the views change
//	go run ./tests/bench files      export and load in each file format
//	go run ./tests/bench training   the standard training set
//	go run ./tests/bench kafka      a Kafka source in each format, and its delay
//	go run ./tests/bench sink       changes out through SUBSCRIBE and a Kafka sink
//	go run ./tests/bench postgres-source   the snapshot and the replication of a PostgreSQL table
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

// settings applies to every suite.
type settings struct {
	Events  int           `default:"10000000" help:"Events to load."`
	Keys    int           `default:"200000" help:"Distinct keys."`
	Round   time.Duration `default:"3s" help:"Length of one timed round."`
	Rounds  int           `default:"3" help:"Rounds of each measurement. The median is reported, with the spread."`
	Only    string        `help:"Run only the jobs whose names contain this."`
	NoPeers bool          `help:"Measure Lookback alone, and check nothing."`
	Profile string        `type:"path" placeholder:"DIR" help:"Write a CPU profile of the server for each job."`
}

type commands struct {
	Settings       settings            `embed:""`
	Standard       standardSuite       `cmd:"" default:"1" help:"Load, lookups, inserts and disk, beside PostgreSQL."`
	Shapes         shapesSuite         `cmd:"" help:"Load, lookup and scan for each aggregate and window shape."`
	Files          filesSuite          `cmd:"" help:"Export and load in each file format, beside psql."`
	Growth         growthSuite         `cmd:"" help:"The cost of an event as the data and the views change."`
	Training       trainingSuite       `cmd:"" help:"A point-in-time join of labels to the standard view, beside DuckDB and Polars."`
	Kafka          kafkaSuite          `cmd:"" help:"Load from Kafka in each format, and the delay from produce to visible."`
	PostgresSource postgresSourceSuite `cmd:"" help:"The snapshot and the replication of a PostgreSQL table."`
	Sink           sinkSuite           `cmd:"" help:"Changes out through SUBSCRIBE and a Kafka sink."`
	Idle           idleCommand         `cmd:"" hidden:""`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var cli commands
	command := kong.Parse(&cli, kong.Name("bench"), kong.BindTo(ctx, (*context.Context)(nil)))
	dir, err := os.MkdirTemp("", "lookback-bench-")
	if err == nil {
		b := &bench{settings: cli.Settings, ctx: ctx, dir: dir}
		err = command.Run(b)
		err = errors.Join(err, b.stopAll(), os.RemoveAll(dir))
	}
	command.FatalIfErrorf(err)
}
