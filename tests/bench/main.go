// Command bench measures Lookback beside its peers, through real clients, after checking that their answers agree.
// It installs the peers from conda-forge. With no arguments it runs every job that has a target; --help lists the other suites.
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
	Short   bool          `help:"A quick look: a tenth of the events and keys, one round of a second, and no Flink."`
	Only    string        `help:"Run only the jobs whose names contain this."`
	NoPeers bool          `help:"Measure Lookback alone, and check nothing."`
	Profile string        `type:"path" placeholder:"DIR" help:"Write a CPU profile of the server for each job."`
}

type commands struct {
	Settings       settings            `embed:""`
	Targets        targetsSuite        `cmd:"" default:"withargs" help:"Every job that has a target: standard, training, Kafka with JSON, and growth."`
	Standard       standardSuite       `cmd:"" help:"Load, lookups, inserts and disk, beside PostgreSQL."`
	Shapes         shapesSuite         `cmd:"" help:"Load, lookup and scan for each aggregate and window shape."`
	Wide           wideSuite           `cmd:"" help:"Everyday jobs on varied inputs, beside PostgreSQL and DuckDB."`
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
		b := &bench{settings: cli.Settings, ctx: ctx, dir: dir, met: map[target]bool{}}
		if b.Short {
			b.Events, b.Keys, b.Rounds, b.Round = b.Events/10, b.Keys/10, 1, time.Second
		}
		if !b.NoPeers {
			err = b.installPeers()
		}
		if err == nil {
			err = command.Run(b)
		}
		err = errors.Join(err, b.stopAll(), os.RemoveAll(dir))
	}
	command.FatalIfErrorf(err)
}
