package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

const (
	byKey         = "user_id = 'u' || :k"
	manyKeysQuery = "SELECT * FROM user_stats WHERE user_id = ANY($1)"
	lookupClients = 8
)

func (r *standardRun) liveLookups() traffic {
	return traffic{url: r.ours.url, script: r.drawKey() + "SELECT * FROM user_stats WHERE " + byKey, clients: lookupClients}
}

func (r *standardRun) computing(draws, at string) peer {
	script := draws + "SELECT " + postgresFeatures(at) + " AND " + byKey
	return r.serving(computingPeer, r.postgres, traffic{script: script, clients: lookupClients})
}

func (r *standardRun) lookups() (err error) {
	live, simple, past := r.liveLookups(), r.liveLookups(), r.liveLookups()
	simple.simple = true
	past.script = r.drawKey() + r.drawTime() + "SELECT * FROM user_stats AS OF TIMESTAMP to_timestamp(:t) WHERE " + byKey
	var valkey peer
	if !r.NoPeers && r.wants(liveJob) {
		valkey, err = r.valkeyPeer(lookupClients)
	}
	if err == nil {
		err = r.readEveryKey()
	}
	if err == nil {
		err = r.compareTraffic(liveJob, live, r.computing(r.drawKey(), "now()"), r.serving(precomputedPeer, r.postgres, live), valkey, r.serving(idlePeer, r.idle, live))
	}
	if err == nil {
		err = r.compareTraffic(simpleJob, simple, r.serving(precomputedPeer, r.postgres, simple), r.serving(idlePeer, r.idle, simple))
	}
	if err == nil {
		err = r.compareTraffic(pastJob, past, r.computing(r.drawKey()+r.drawTime(), "to_timestamp(:t)"), r.serving(idlePeer, r.idle, past))
	}
	return err
}

// readEveryKey warms Lookback. A round of traffic reaches only some of the rare keys, and the rest would be timed cold.
func (r *standardRun) readEveryKey() error {
	conn, err := pgx.Connect(r.ctx, r.ours.url)
	if err != nil {
		return err
	}
	keys := make([]string, r.keys)
	for i := range keys {
		keys[i] = fmt.Sprint("u", i)
	}
	_, err = conn.Exec(r.ctx, manyKeysQuery, keys)
	return errors.Join(err, conn.Close(r.ctx))
}

// coldLookups restarts Lookback before each round, with its files out of the kernel's cache. PostgreSQL stays warm.
func (r *standardRun) coldLookups() error {
	if !r.wants(coldJob) {
		return nil
	}
	return r.compare(coldJob, func() (float64, error) {
		stopped := r.ours
		if err := errors.Join(stopped.stop(), r.evict(stopped.data)); err != nil {
			return 0, err
		}
		restarted, err := r.serve(stopped.data)
		if err != nil {
			return 0, err
		}
		r.ours, r.earlierPeak = restarted, max(r.earlierPeak, stopped.peak.Load())
		return r.rate(r.liveLookups())
	}, r.computing(r.drawKey(), "now()"))
}

// evict has the kernel forget a folder's files.
func (b *bench) evict(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			_, err = b.run("dd", "if="+path, "iflag=nocache", "count=0")
		}
		return err
	})
}

// manyKeyLookups goes through pgx, since pgbench cannot bind an array. With a subquery for the array, it can.
func (r *standardRun) manyKeyLookups() error {
	const keys, clients = 1000, 4
	random, lists := rand.New(rand.NewPCG(9, 10)), make([][]string, 512)
	for i := range lists {
		for range keys {
			lists[i] = append(lists[i], r.key(random))
		}
	}
	rate := func(url string) (float64, error) {
		var done atomic.Int64
		var group errgroup.Group
		start := time.Now()
		for range clients {
			group.Go(func() error {
				conn, err := pgx.Connect(r.ctx, url)
				if err != nil {
					return err
				}
				for err == nil && time.Since(start) < r.Round {
					rows, _ := conn.Query(r.ctx, manyKeysQuery, lists[done.Add(1)%int64(len(lists))])
					_, err = pgx.ForEachRow(rows, make([]any, len(rows.FieldDescriptions())), func() error { return nil })
				}
				return errors.Join(err, conn.Close(r.ctx))
			})
		}
		err := group.Wait()
		return float64(done.Load()) / time.Since(start).Seconds(), err
	}
	err := r.compareWarm(manyKeysJob, func() (float64, error) { return rate(r.ours.url) }, peer{precomputedPeer, func() (float64, error) { return rate(r.postgres) }})
	if err != nil {
		return err
	}
	subquery := traffic{url: r.ours.url, clients: clients, script: fmt.Sprintf("\\set k random(0, %d)\n", max(0, r.keys-keys)) +
		fmt.Sprintf("SELECT * FROM user_stats WHERE user_id = ANY (ARRAY(SELECT 'u' || (:k + i) FROM generate_series(1, %d) i))", keys)}
	return r.compareTraffic("lookups of 1,000 keys by a subquery, a second", subquery, r.serving(precomputedPeer, r.postgres, subquery))
}
