package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

type standardSuite struct{}

// standardRun is the standard workload, loaded into Lookback and its peers. Their URLs are empty without them.
type standardRun struct {
	*bench
	*workload
	ours           *lookback
	postgres, idle string
	// duckBytes is the size of DuckDB's file, once it has been loaded.
	duckBytes int64
	// earlierPeak is the peak memory of the servers before ours.
	earlierPeak int64
}

func (standardSuite) Run(b *bench) (err error) {
	r := &standardRun{bench: b}
	if r.workload, err = b.generate(); err != nil {
		return err
	}
	b.startTable()
	for _, step := range []func() error{r.startPeers, r.load, r.check, r.checkLive, r.measureSize, r.coldLookups, r.lookups, r.manyKeyLookups, r.inserts, r.lookupsUnderLoad} {
		if err := step(); err != nil {
			return err
		}
	}
	printAlone("peak anonymous memory", humanize.IBytes(uint64(max(r.earlierPeak, r.ours.peak.Load()))))
	return nil
}

func (r *standardRun) startPeers() error {
	if r.NoPeers {
		return nil
	}
	postgres, err := r.startPostgres()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	idle, err := r.startProcess(self, "idle", "--no-peers")
	if err == nil {
		r.postgres, r.idle = postgres.URL(), idle.url
	}
	return err
}

func (r *standardRun) load() error {
	if !r.wants(loadJob) {
		_, err := r.loadLookback()
		if err == nil && !r.NoPeers {
			_, err = r.loadPostgres()
		}
		return err
	}
	flink, err := r.flinkPeers()
	if err != nil {
		return err
	}
	return r.compare(loadJob, r.loadLookback, append(flink, peer{postgresPeer, r.loadPostgres}, peer{"DuckDB from a file, no index or view", r.loadDuckDB})...)
}

// loadLookback includes the merges that the load makes due, which CHECKPOINT waits for.
func (r *standardRun) loadLookback() (rate float64, err error) {
	if r.ours != nil {
		err = r.ours.remove()
	}
	if err != nil {
		return 0, err
	}
	var seconds float64
	r.ours, seconds, err = r.loadNewServer("load", r.workload, viewDefinition)
	return float64(r.Events) / seconds, err
}

// loadPostgres does not include the vacuum and checkpoint that follow.
func (r *standardRun) loadPostgres() (float64, error) {
	_, err := r.psql(r.postgres, "DROP TABLE IF EXISTS transactions",
		"CREATE TABLE transactions (user_id text NOT NULL, ts timestamptz NOT NULL, amount float8, merchant text)",
		"CREATE INDEX ON transactions (user_id, ts) INCLUDE (amount)")
	if err != nil {
		return 0, err
	}
	seconds, err := r.seconds(r.postgres, copyCommand("transactions", r.path))
	if err == nil {
		_, err = r.psql(r.postgres, "VACUUM ANALYZE transactions", "CHECKPOINT")
	}
	return float64(r.Events) / seconds, err
}

func (r *standardRun) loadDuckDB() (float64, error) {
	database, start := filepath.Join(r.dir, "standard.duckdb"), time.Now()
	if _, err := r.run("duckdb", "-init", os.DevNull, database, "-c", duckTable("transactions", r.path, eventColumns)); err != nil {
		return 0, err
	}
	seconds := time.Since(start).Seconds()
	file, err := os.Stat(database)
	if err == nil {
		r.duckBytes = file.Size()
	}
	return float64(r.Events) / seconds, errors.Join(err, os.Remove(database))
}

func (r *standardRun) measureSize() error {
	size, err := r.ours.diskBytes()
	if err != nil {
		return err
	}
	ours := float64(size) / float64(r.Events)
	against := func(name string, bytes int64) {
		theirs := float64(bytes) / float64(r.Events)
		fmt.Printf("| %s | %.1f | %s | %.1f | %.2f | %s |\n", diskJob, ours, name, theirs, theirs/ours, r.judge(diskJob, "", ours))
	}
	if r.NoPeers {
		printAlone(diskJob, fmt.Sprintf("%.1f", ours))
		return nil
	}
	output, err := r.psql(r.postgres, "SELECT pg_total_relation_size('transactions')")
	if err != nil {
		return err
	}
	postgresBytes, err := strconv.ParseInt(output, 10, 64)
	if against(postgresPeer, postgresBytes); r.duckBytes > 0 {
		against(duckPeer, r.duckBytes)
	}
	return err
}

// serving is a peer that takes pgbench's traffic at a URL.
func (r *standardRun) serving(name, url string, t traffic) peer {
	t.url = url
	return peer{name, func() (float64, error) { return r.rate(t) }}
}

func (r *standardRun) compareTraffic(job string, ours traffic, peers ...peer) error {
	return r.compareWarm(job, func() (float64, error) { return r.rate(ours) }, peers...)
}

// compareWarm gives every server one untimed round first, since the load leaves their caches in unlike states.
func (r *standardRun) compareWarm(job string, ours func() (float64, error), peers ...peer) error {
	if !r.wants(job) {
		return nil
	}
	_, err := ours()
	for _, p := range peers {
		if err == nil && !r.NoPeers {
			_, err = p.measure()
		}
	}
	if err != nil {
		return err
	}
	return r.compare(job, func() (float64, error) { return r.profiled(r.ours, job, ours) }, peers...)
}

func (r *standardRun) inserts() error {
	for _, clients := range []int{1, 16, 64} {
		t := traffic{url: r.ours.url, script: r.drawKey() + "INSERT INTO transactions VALUES ('u' || :k, now(), 12.34, 'm1')", clients: clients}
		if err := r.compareTraffic(insertJob(clients), t, r.serving(postgresPeer, r.postgres, t)); err != nil {
			return err
		}
	}
	return nil
}
