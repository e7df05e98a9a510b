package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"

	"github.com/dustin/go-humanize"
)

type standardSuite struct{}

// standardRun is the standard workload, loaded into Lookback and its peers. Their URLs are empty without them.
type standardRun struct {
	*bench
	*workload
	ours           *lookback
	postgres, idle string
	// earlierPeak is the peak memory of the servers before ours.
	earlierPeak int64
}

func (standardSuite) Run(b *bench) (err error) {
	r := &standardRun{bench: b}
	if r.workload, err = b.generate(); err != nil {
		return err
	}
	for _, step := range []func() error{r.startPeers, r.load, r.check, r.measureSize, r.lookups, r.batchLookups, r.inserts} {
		if err := step(); err != nil {
			return err
		}
	}
	fmt.Printf("\nLookback's anonymous memory peaked at %s.\n", humanize.IBytes(uint64(max(r.earlierPeak, r.ours.peak.Load()))))
	return nil
}

func (r *standardRun) startPeers() error {
	fmt.Printf("%s events, %s keys, %d cores, median of %d rounds", humanize.Comma(int64(r.Events)), humanize.Comma(int64(r.Keys)), runtime.NumCPU(), r.Rounds)
	if !r.NoPeers {
		postgres, err := r.startPostgres()
		if err != nil {
			return err
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		idle, err := r.startProcess(self, "idle")
		if err != nil {
			return err
		}
		r.postgres, r.idle = postgres.URL(), idle.url
		fmt.Printf(", PostgreSQL %d", postgres.Major())
	}
	fmt.Print("\n\n| job | Lookback | peer | its figure | ratio |\n|---|--:|---|--:|--:|\n")
	return nil
}

// peer is another system's way to do a job.
type peer struct {
	name    string
	measure func() (float64, error)
}

// compare prints a row for each peer. Higher figures are better.
func (b *bench) compare(job string, ours func() (float64, error), peers ...peer) error {
	if b.NoPeers {
		peers = nil
	}
	measurements := []func() (float64, error){ours}
	for _, p := range peers {
		measurements = append(measurements, p.measure)
	}
	samples, err := b.alternate(measurements...)
	if err != nil {
		return fmt.Errorf("%s: %w", job, err)
	}
	format := func(s sample) string {
		return fmt.Sprintf("%s ±%.0f%%", humanize.Comma(int64(s.median())), 50*s.spread())
	}
	if len(peers) == 0 {
		fmt.Printf("| %s | %s | | | |\n", job, format(samples[0]))
	}
	for i, p := range peers {
		fmt.Printf("| %s | %s | %s | %s | %.2f |\n", job, format(samples[0]), p.name, format(samples[i+1]), samples[0].median()/samples[i+1].median())
	}
	return nil
}

const loadJob = "load by `\\copy`, events/s"

func (r *standardRun) loadUntimed() error {
	_, err := r.loadLookback()
	if err == nil && !r.NoPeers {
		_, err = r.loadPostgres()
	}
	return err
}

func (r *standardRun) load() error {
	if !r.wants(loadJob) {
		return r.loadUntimed()
	}
	flink, err := r.flinkPeers()
	if err != nil {
		return err
	}
	return r.compare(loadJob, r.loadLookback, append(flink, peer{"PostgreSQL, covering index", r.loadPostgres})...)
}

// loadLookback includes the merges that the load makes due, which CHECKPOINT waits for.
func (r *standardRun) loadLookback() (rate float64, err error) {
	if r.ours != nil {
		err = r.ours.remove()
	}
	if err == nil {
		r.ours, err = r.startLookback()
	}
	if err == nil {
		_, err = r.psql(r.ours.url, streamDefinition, viewDefinition)
	}
	if err != nil {
		return 0, err
	}
	seconds, err := r.profiled(r.ours, "load", func() (float64, error) {
		return r.seconds(r.ours.url, copyCommand("transactions", r.path), "CHECKPOINT")
	})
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

func (r *standardRun) measureSize() error {
	size, err := r.ours.diskBytes()
	if err != nil {
		return err
	}
	ours := float64(size) / float64(r.Events)
	if r.NoPeers {
		fmt.Printf("| disk, bytes/event | %.1f | | | |\n", ours)
		return nil
	}
	output, err := r.psql(r.postgres, "SELECT pg_total_relation_size('transactions')")
	if err != nil {
		return err
	}
	theirs, err := strconv.ParseFloat(output, 64)
	theirs /= float64(r.Events)
	fmt.Printf("| disk, bytes/event | %.1f | PostgreSQL | %.1f | %.2f |\n", ours, theirs, theirs/ours)
	return err
}

// compareTraffic runs one kind of pgbench traffic on Lookback and on each rival, which differ in URL and script.
func (r *standardRun) compareTraffic(job string, ours traffic, rivals ...rival) error {
	if !r.wants(job) {
		return nil
	}
	var peers []peer
	for _, other := range rivals {
		peers = append(peers, peer{other.name, func() (float64, error) { return r.rate(other.version(ours)) }})
	}
	ours.url = r.ours.url
	if err := r.warmUp(ours, rivals); err != nil {
		return err
	}
	return r.compare(job, func() (float64, error) {
		return r.profiled(r.ours, job, func() (float64, error) { return r.rate(ours) })
	}, peers...)
}

// warmUp gives every server one untimed round, since the load leaves their caches in unlike states.
func (r *standardRun) warmUp(ours traffic, rivals []rival) error {
	_, err := r.rate(ours)
	for _, other := range rivals {
		if err == nil && !r.NoPeers {
			_, err = r.rate(other.version(ours))
		}
	}
	return err
}

type rival struct{ name, url, script string }

func (r rival) version(t traffic) traffic {
	t.url, t.script = r.url, r.script
	return t
}

func (r *standardRun) lookups() error {
	const byKey, clients = "user_id = 'u' || :k", 8
	live := r.drawKey() + "SELECT * FROM user_stats WHERE " + byKey
	past := r.drawKey() + r.drawTime() + "SELECT * FROM user_stats AS OF TIMESTAMP to_timestamp(:t) WHERE " + byKey
	precomputed := rival{"PostgreSQL, precomputed row", r.postgres, live}
	idle := rival{"a server that does nothing", r.idle, live}
	computing := func(draws, at string) rival {
		return rival{"PostgreSQL, computing it", r.postgres, draws + "SELECT " + postgresFeatures(at) + " AND " + byKey}
	}
	err := r.coldLookups(traffic{script: live, clients: clients})
	if err == nil {
		err = r.compareTraffic("live lookups/s, prepared", traffic{script: live, clients: clients}, precomputed, computing(r.drawKey(), "now()"), idle)
	}
	if err == nil {
		err = r.compareTraffic("live lookups/s, simple protocol", traffic{script: live, clients: clients, simple: true}, precomputed, idle)
	}
	if err == nil {
		idle.script = past
		err = r.compareTraffic("`AS OF` lookups/s, prepared", traffic{script: past, clients: clients},
			computing(r.drawKey()+r.drawTime(), "to_timestamp(:t)"), idle)
	}
	return err
}

// coldLookups restarts the server before each round. The kernel still has its files cached.
func (r *standardRun) coldLookups(live traffic) error {
	const job = "live lookups/s, prepared, just after a restart"
	if !r.wants(job) {
		return nil
	}
	return r.compare(job, func() (float64, error) {
		stopped := r.ours
		if err := stopped.stop(); err != nil {
			return 0, err
		}
		restarted, err := r.serve(stopped.data)
		if err != nil {
			return 0, err
		}
		r.ours, r.earlierPeak, live.url = restarted, max(r.earlierPeak, stopped.peak.Load()), restarted.url
		return r.rate(live)
	})
}

// batchLookups reads a thousand neighbouring keys, from a random first one.
func (r *standardRun) batchLookups() error {
	script := fmt.Sprintf("\\set k random(0, %d)\n", max(0, r.keys-1000)) +
		"SELECT * FROM user_stats WHERE user_id = ANY (ARRAY(SELECT 'u' || (:k + i) FROM generate_series(0, 999) i))"
	return r.compareTraffic("lookups of 1,000 keys/s", traffic{script: script, clients: 4}, rival{"PostgreSQL, precomputed rows", r.postgres, script})
}

func (r *standardRun) inserts() error {
	script := r.drawKey() + "INSERT INTO transactions VALUES ('u' || :k, now(), 12.34, 'm1')"
	for _, clients := range []int{1, 16, 64} {
		job := fmt.Sprintf("one-row inserts/s, %d connection(s)", clients)
		if err := r.compareTraffic(job, traffic{script: script, clients: clients}, rival{"PostgreSQL", r.postgres, script}); err != nil {
			return err
		}
	}
	return nil
}
