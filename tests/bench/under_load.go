package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"
)

const (
	loadRate, loadCommitsPerSecond = 500_000, 100
	// pacedLookups is the lookups a second, which come whether or not the last was answered.
	pacedLookups = 5000
)

var errFellBehind = errors.New("the load fell behind")

// lookupsUnderLoad compares the slowest lookups with and without a steady load on the same keys.
func (r *standardRun) lookupsUnderLoad() error {
	if !r.wants(underLoadJob) {
		return nil
	}
	samples, err := r.alternate(r.slowLookup, func() (p99 float64, err error) {
		ctx, stop := context.WithCancel(r.ctx)
		var load errgroup.Group
		load.Go(func() error { return r.loadSteadily(ctx) })
		p99, err = r.profiled(r.ours, underLoadJob, r.slowLookup)
		stop()
		return p99, errors.Join(err, load.Wait())
	})
	if errors.Is(err, errFellBehind) {
		fmt.Printf("| %s | %v | | | | %s |\n", underLoadJob, err, r.judge(underLoadJob, "", math.Inf(1)))
		return nil
	} else if err == nil {
		idle, loaded := samples[0], samples[1]
		fmt.Printf("| %s | %s | Lookback with no load | %s | | %s |\n", underLoadJob, loaded, idle, r.judge(underLoadJob, "", loaded.median()))
	}
	return err
}

// slowLookup returns the 99th percentile in microseconds, counted from when each lookup was due.
func (r *standardRun) slowLookup() (float64, error) {
	logs, err := os.MkdirTemp(r.dir, "latencies-")
	if err != nil {
		return 0, err
	}
	if _, err := r.rate(r.liveLookups(), "--rate", strconv.Itoa(pacedLookups), "--log", "--log-prefix", filepath.Join(logs, "log")); err != nil {
		return 0, err
	}
	files, err := os.ReadDir(logs)
	var micros []int
	for _, file := range files {
		log, readErr := os.ReadFile(filepath.Join(logs, file.Name()))
		err = errors.Join(err, readErr)
		for line := range strings.Lines(string(log)) {
			latency, parseErr := strconv.Atoi(strings.Fields(line)[2])
			micros, err = append(micros, latency), errors.Join(err, parseErr)
		}
	}
	slices.Sort(micros)
	return float64(micros[len(micros)*99/100]), err
}

// loadSteadily commits present events until it is stopped, and fails if the server cannot keep up.
func (r *standardRun) loadSteadily(stop context.Context) error {
	conn, err := pgconn.Connect(r.ctx, r.ours.url)
	if err != nil {
		return err
	}
	// The rows are drawn beforehand, all but their times, to leave the cores to the server.
	random, rows := rand.New(rand.NewPCG(11, 12)), make([]string, loadRate/5)
	for i := range rows {
		rows[i] = fmt.Sprintf("%s,%.2f,m%d,", r.key(random), someAmount(random), random.IntN(merchants))
	}
	const interval = time.Second / loadCommitsPerSecond
	var batch []byte
	start, sent := time.Now(), 0
	for commits := 0; err == nil && stop.Err() == nil; commits++ {
		time.Sleep(time.Until(start.Add(time.Duration(commits) * interval)))
		now := time.Now().UTC().Format(timeLayout + "\n")
		for batch = batch[:0]; sent < (commits+1)*loadRate/loadCommitsPerSecond; sent++ {
			batch = append(append(batch, rows[sent%len(rows)]...), now...)
		}
		_, err = conn.CopyFrom(r.ctx, bytes.NewReader(batch), "COPY transactions (user_id, amount, merchant, ts) FROM STDIN CSV")
	}
	if rate := float64(sent) / time.Since(start).Seconds(); err == nil && rate < 0.95*loadRate {
		err = fmt.Errorf("%w, at %.0f events/s", errFellBehind, rate)
	}
	return errors.Join(err, conn.Close(r.ctx))
}
