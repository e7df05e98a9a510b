package main

import (
	"fmt"
	"slices"
)

// The jobs and peers that have targets.
const (
	loadJob      = "load by `\\copy`, events/s"
	kafkaJob     = "load from Kafka, json, events/s"
	diskJob      = "disk, bytes an event"
	liveJob      = "live lookups/s, prepared"
	coldJob      = "live lookups/s, from a cold start"
	simpleJob    = "live lookups/s, simple protocol"
	pastJob      = "`AS OF` lookups/s, prepared"
	manyKeysJob  = "lookups of 1,000 keys by `= ANY($1)`, a second"
	underLoadJob = "p99 of lookups during a load of 500,000 events/s, µs"
	trainingJob  = "training set of 8 features, labels/s"

	postgresPeer    = "PostgreSQL, covering index"
	computingPeer   = "PostgreSQL, computing them"
	precomputedPeer = "PostgreSQL, precomputed rows"
	idlePeer        = "a server that does nothing"
	flinkPeer       = "Flink from a file, not durable"
	duckPeer        = "DuckDB"
	polarsPeer      = "Polars, tuned"
)

func insertJob(clients int) string { return fmt.Sprintf("one-row inserts/s, %d at a time", clients) }

// target bounds a ratio to a peer or, where against is empty, a figure of Lookback's own.
type target struct {
	job, against string
	least, most  float64
}

var targets = []target{
	{job: loadJob, against: postgresPeer, least: 10},
	{job: loadJob, against: flinkPeer, least: 5},
	{job: kafkaJob, against: flinkPeer, least: 2},
	{job: insertJob(16), against: postgresPeer, least: 1.5},
	{job: insertJob(64), against: postgresPeer, least: 2},
	{job: liveJob, against: idlePeer, least: 0.8},
	{job: pastJob, against: idlePeer, least: 0.4},
	{job: coldJob, against: computingPeer, least: 1},
	{job: simpleJob, against: idlePeer, least: 0.7},
	{job: manyKeysJob, against: precomputedPeer, least: 2},
	{job: underLoadJob, most: 1000},
	{job: trainingJob, against: duckPeer, least: 8},
	{job: trainingJob, against: polarsPeer, least: 3},
	{job: diskJob, most: 16},

	{job: manyEvents, against: standardLoad, most: 1.5},
	{job: manyEvents, against: memoryBudget, most: 1.5},
	{job: distinctKeys, against: standardLoad, most: 1.5},
	{job: distinctKeys, against: memoryBudget, most: 1.5},
	{job: largeKeyJob, against: smallKeyLookup, most: 3},
	{job: yearWindows, against: hourWindows, most: 1.2},
	{job: shuffledEvents, against: standardLoad, most: 1.5},
	{job: hundredFeatures, against: standardLoad, most: 100.0 / 8},
	{job: twentyViews, against: standardLoad, most: 20},
	{job: recoveryJob, most: 5},
}

// lead is how many times a peer's speed Lookback had at a job.
type lead struct {
	job, against string
	ratio        float64
}

func targetOf(job, against string) (t target, exists bool) {
	i := slices.IndexFunc(targets, func(t target) bool { return t.job == job && t.against == against })
	if i < 0 {
		return t, false
	}
	return targets[i], true
}

// judge returns a figure's target, if it has one, and marks a miss. The targets are for the full size.
func (b *bench) judge(job, against string, figure float64) string {
	t, exists := targetOf(job, against)
	if !exists || b.Short {
		return ""
	}
	verdict, met := fmt.Sprintf("at least %g", t.least), figure >= t.least
	if t.most > 0 {
		verdict, met = fmt.Sprintf("at most %g", t.most), figure <= t.most
	}
	if b.met[t] = met; !met {
		verdict += ", **missed**"
	}
	return verdict
}

// targetsSuite runs every job that has a target.
type targetsSuite struct {
	Chart string `type:"path" placeholder:"FILE" help:"Draw the ratios to the peers, as SVG."`
}

func (s targetsSuite) Run(b *bench) error {
	for _, run := range []func(*bench) error{standardSuite{}.Run, trainingSuite{}.Run, kafkaSuite{JSONOnly: true}.Run, growthSuite{}.Run} {
		if err := run(b); err != nil {
			return err
		}
		if err := b.stopAll(); err != nil {
			return err
		}
		fmt.Println()
	}
	if !b.Short {
		b.printScore()
	}
	if s.Chart == "" {
		return nil
	}
	return writeChart(s.Chart, b.leads)
}

func (b *bench) printScore() {
	count := 0
	for _, t := range targets {
		switch met, measured := b.met[t]; {
		case met:
			count++
		case measured:
			fmt.Printf("Missed: %s; %s\n", t.job, t.against)
		default:
			fmt.Printf("Not measured: %s; %s\n", t.job, t.against)
		}
	}
	fmt.Printf("%d of %d targets are met.\n", count, len(targets))
}
