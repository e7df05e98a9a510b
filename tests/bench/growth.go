package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lookbackdb/lookback/server"
)

// growthSuite changes one thing about the standard workload at a time, and compares the cost of an event with another's.
type growthSuite struct{}

const (
	standardLoad    = "standard"
	manyEvents      = "ten times the events"
	distinctKeys    = "as many keys as events"
	shuffledEvents  = "shuffled"
	hourWindows     = "1-hour windows"
	yearWindows     = "365-day windows"
	hundredFeatures = "100 filtered features"
	twentyViews     = "20 views"

	memoryBudget   = "`--memory`"
	largeKeyJob    = "`AS OF` lookup of one key with every event in its windows, µs"
	smallKeyLookup = "a small key"
	recoveryJob    = "slowest start after `kill -9`, to the first answer, s"
)

type variation struct {
	name, against string
	// scale multiplies the events, which are then loaded only once.
	scale    int
	key      func(*workload, *rand.Rand) string
	shuffled bool
	views    []string
}

func featureView(name, groupBy string, features int) string {
	calls := []string{"sum", "avg", "min", "max", "stddev"}
	var list []string
	for i := range features {
		list = append(list, fmt.Sprintf("%s(amount) FILTER (WHERE amount > %d) OVER LAST '30d' AS f%d", calls[i%len(calls)], i/len(calls), i))
	}
	return view(name, "SELECT "+groupBy+", "+strings.Join(list, ", ")+" FROM transactions GROUP BY 1")
}

// viewOver is the standard view with one length for every window.
func viewOver(length string) string {
	return strings.NewReplacer("'1h'", length, "'24h'", length, "'7d'", length, "'30d'", length).Replace(viewDefinition)
}

func variations(events int) []variation {
	standard, twenty := []string{viewDefinition}, []string{viewDefinition}
	for i := range 19 {
		twenty = append(twenty, strings.NewReplacer("user_stats", fmt.Sprint("user_stats_", i), "'30d'", fmt.Sprintf("'%dd'", 31+i)).Replace(viewDefinition))
	}
	return []variation{
		{name: standardLoad, against: standardLoad, views: standard},
		{name: distinctKeys, against: standardLoad, views: standard, key: func(_ *workload, random *rand.Rand) string {
			return fmt.Sprint("u", random.Int64N(1000*int64(events)))
		}},
		{name: shuffledEvents, against: standardLoad, views: standard, shuffled: true},
		{name: hourWindows, against: standardLoad, views: []string{viewOver("'1h'")}},
		{name: yearWindows, against: hourWindows, views: []string{viewOver("'365d'")}},
		{name: hundredFeatures, against: standardLoad, views: []string{featureView("user_stats", "user_id", 100)}},
		{name: twentyViews, against: standardLoad, views: twenty},
		{name: "a second view, by merchant", against: standardLoad, views: []string{viewDefinition, featureView("merchant_stats", "merchant", 5)}},
		{name: manyEvents, against: standardLoad, views: standard, scale: 10},
	}
}

type growthRun struct {
	*bench
	// nanos is the time an event of each variation so far.
	nanos   map[string]sample
	slowest time.Duration
}

func (growthSuite) Run(b *bench) error {
	fmt.Print("| workload | load, ns an event | against | ratio | target | peak memory | over `--memory` | target | disk, bytes an event |\n|---|--:|---|--:|---|--:|--:|---|--:|\n")
	r, all := &growthRun{bench: b, nanos: map[string]sample{}}, variations(b.Events)
	for _, v := range all {
		if !slices.ContainsFunc(all, func(other variation) bool {
			return b.wants(other.name) && (other.name == v.name || other.against == v.name)
		}) {
			continue
		}
		if err := r.timeVariation(v); err != nil {
			return fmt.Errorf("%s: %w", v.name, err)
		}
	}
	fmt.Print("\n| job | Lookback | against | its figure | ratio | target |\n|---|--:|---|--:|--:|---|\n")
	if r.slowest > 0 {
		fmt.Printf("| %s | %.2f | | | | %s |\n", recoveryJob, r.slowest.Seconds(), b.judge(recoveryJob, "", r.slowest.Seconds()))
	}
	if !b.wants(largeKeyJob) {
		return nil
	}
	return b.timeLargeKey()
}

func (r *growthRun) timeVariation(v variation) error {
	events, rounds, key := r.Events*max(1, v.scale), r.Rounds, v.key
	if key == nil {
		key = (*workload).key
	}
	if v.scale > 1 {
		rounds = 1
	}
	w, err := r.generateEvents(events, key, v.shuffled)
	if err != nil {
		return err
	}
	var nanos sample
	var peak, size int64
	for range rounds {
		loaded, seconds, err := r.loadNewServer(v.name, w, v.views...)
		if err != nil {
			return err
		}
		nanos, peak = append(nanos, seconds*1e9/float64(events)), max(peak, loaded.peak.Load())
		if size, err = loaded.diskBytes(); err == nil {
			err = r.timeRecovery(loaded, events)
		}
		if err != nil {
			return err
		}
	}
	slices.Sort(nanos)
	r.nanos[v.name] = nanos
	ratio, budgets := nanos.median(), float64(peak)/server.DefaultMemory
	if base := r.nanos[v.against]; base != nil {
		ratio /= base.median()
	}
	fmt.Printf("| %s | %s | %s | %.2f | %s | %s | %.2f | %s | %.1f |\n", v.name, nanos, v.against, ratio, r.judge(v.name, v.against, ratio),
		humanize.IBytes(uint64(peak)), budgets, r.judge(v.name, memoryBudget, budgets), float64(size)/float64(events))
	return nil
}

// timeRecovery gives a server some log to replay, kills it, and starts another on its folder, which must have every event.
func (r *growthRun) timeRecovery(killed *lookback, events int) error {
	const commits, rows = 100, 2000
	insert := fmt.Sprintf("INSERT INTO transactions SELECT 'u' || i, now(), i, 'm' FROM generate_series(1, %d) i", rows)
	if _, err := r.psql(killed.url, slices.Repeat([]string{insert}, commits)...); err != nil {
		return err
	}
	if err := killed.command.Process.Kill(); err != nil {
		return err
	}
	_ = killed.command.Wait() // reports the kill
	start := time.Now()
	restarted, err := r.serve(killed.data)
	if err != nil {
		return err
	}
	_, err = r.psql(restarted.url, "SELECT * FROM user_stats WHERE user_id = 'u1'")
	r.slowest, events = max(r.slowest, time.Since(start)), events+commits*rows
	if count, countErr := r.psql(restarted.url, "SELECT count(*) FROM transactions"); countErr != nil || count != fmt.Sprint(events) {
		err = errors.Join(err, countErr, fmt.Errorf("%s of %d events are there after the kill", count, events))
	}
	return errors.Join(err, restarted.remove())
}

func (b *bench) timeLargeKey() error {
	w, err := b.generateWithLargeKey()
	if err != nil {
		return err
	}
	loaded, _, err := b.loadNewServer(largeKeyJob, w, strings.Replace(viewOver("'90d'"), "user_stats", "v", 1))
	if err != nil {
		return err
	}
	lookUp := func(key string) func() (float64, error) {
		return func() (float64, error) { return b.lookupMicros(loaded.url, w, pastLookup+key) }
	}
	samples, err := b.alternate(lookUp(largeKey), lookUp(smallKey))
	if err == nil {
		ratio := samples[0].median() / samples[1].median()
		fmt.Printf("| %s | %s | %s | %s | %.2f | %s |\n", largeKeyJob, samples[0], smallKeyLookup, samples[1], ratio, b.judge(largeKeyJob, smallKeyLookup, ratio))
	}
	return errors.Join(err, loaded.remove())
}
