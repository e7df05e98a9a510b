package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// growthSuite changes one thing about the standard workload at a time, and compares the cost of an event with the standard's.
type growthSuite struct {
	Large bool `help:"Also load ten times the events."`
}

type variation struct {
	name string
	// scale multiplies the events.
	scale    int
	key      func(*workload, *rand.Rand) string
	shuffled bool
	views    []string
}

func featureView(name, window string, groupBy string, features int) string {
	calls := []string{"sum", "avg", "min", "max", "stddev"}
	var list []string
	for i := range features {
		list = append(list, fmt.Sprintf("%s(amount) FILTER (WHERE amount > %d) OVER LAST '%s' AS f%d", calls[i%len(calls)], i/len(calls), window, i))
	}
	return view(name, "SELECT "+groupBy+", "+strings.Join(list, ", ")+" FROM transactions GROUP BY 1")
}

func (s growthSuite) variations(b *bench) []variation {
	standard := []string{viewDefinition}
	var twenty []string
	for i := range 20 {
		twenty = append(twenty, strings.NewReplacer("user_stats", fmt.Sprint("user_stats_", i), "'30d'", fmt.Sprintf("'%dd'", 30+i)).Replace(viewDefinition))
	}
	all := []variation{
		{name: "standard", views: standard},
		{name: "shuffled", views: standard, shuffled: true},
		{name: "as many keys as events", views: standard, key: func(_ *workload, random *rand.Rand) string {
			return fmt.Sprint("u", random.Int64N(1000*int64(b.Events)))
		}},
		{name: "one key", views: standard, key: func(*workload, *rand.Rand) string { return "u1" }},
		{name: "365-day windows", views: []string{strings.NewReplacer("'1h'", "'365d'", "'24h'", "'365d'", "'7d'", "'365d'", "'30d'", "'365d'").Replace(viewDefinition)}},
		{name: "100 filtered features", views: []string{featureView("user_stats", "30d", "user_id", 100)}},
		{name: "20 views", views: append(twenty, viewDefinition)},
		{name: "a second view by merchant", views: []string{viewDefinition, featureView("merchant_stats", "30d", "merchant", 5)}},
	}
	if s.Large {
		all = append(all, variation{name: "ten times the events", views: standard, scale: 10})
	}
	return all
}

func (s growthSuite) Run(b *bench) error {
	fmt.Print("| workload | load, ns/event | against standard | peak memory | disk, bytes/event | `kill -9` to first answer, s |\n|---|--:|--:|--:|--:|--:|\n")
	var standard float64
	for i, v := range s.variations(b) {
		if i > 0 && !b.wants(v.name) {
			continue
		}
		if err := b.timeVariation(v, &standard); err != nil {
			return fmt.Errorf("%s: %w", v.name, err)
		}
	}
	return nil
}

func (b *bench) timeVariation(v variation, standard *float64) error {
	events, key := b.Events*max(1, v.scale), v.key
	if key == nil {
		key = (*workload).key
	}
	w, err := b.generateEvents(events, key, v.shuffled)
	if err != nil {
		return err
	}
	server, err := b.startLookback()
	if err != nil {
		return err
	}
	if _, err := b.psql(server.url, append([]string{streamDefinition}, v.views...)...); err != nil {
		return err
	}
	seconds, err := b.profiled(server, v.name, func() (float64, error) {
		return b.seconds(server.url, copyCommand("transactions", w.path), "CHECKPOINT")
	})
	if err != nil {
		return err
	}
	size, err := server.diskBytes()
	if err != nil {
		return err
	}
	recovery, err := b.timeRecovery(server, events)
	if err != nil {
		return err
	}
	nanos := seconds * 1e9 / float64(events)
	if *standard == 0 {
		*standard = nanos
	}
	fmt.Printf("| %s | %.0f | %.2f | %s | %.1f | %.2f |\n", v.name, nanos, nanos / *standard,
		humanize.IBytes(uint64(server.peak.Load())), float64(size)/float64(events), recovery.Seconds())
	return nil
}

// timeRecovery kills a server and starts another on its folder, which must have every event.
func (b *bench) timeRecovery(killed *lookback, events int) (time.Duration, error) {
	if err := killed.command.Process.Kill(); err != nil {
		return 0, err
	}
	_ = killed.command.Wait() // reports the kill
	start := time.Now()
	server, err := b.serve(killed.data)
	if err != nil {
		return 0, err
	}
	_, err = b.psql(server.url, "SELECT * FROM user_stats WHERE user_id = 'u1'")
	elapsed := time.Since(start)
	if count, countErr := b.psql(server.url, "SELECT count(*) FROM transactions"); countErr != nil || count != fmt.Sprint(events) {
		err = errors.Join(err, countErr, fmt.Errorf("%s of %d events are there after the kill", count, events))
	}
	return elapsed, errors.Join(err, server.remove())
}
