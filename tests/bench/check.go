package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

func timeLiteral(t time.Time) string { return "timestamptz '" + t.Format(timeLayout) + "'" }

// check compares every key at the end of the load, and some keys at earlier times, with PostgreSQL.
// It also makes PostgreSQL's table of precomputed rows.
func (r *standardRun) check() error {
	if r.NoPeers {
		return nil
	}
	end := timeLiteral(r.end)
	_, err := r.psql(r.postgres,
		"CREATE TABLE user_stats AS SELECT user_id, "+postgresFeatures(end)+" GROUP BY user_id",
		"ALTER TABLE user_stats ADD PRIMARY KEY (user_id)", "VACUUM ANALYZE user_stats")
	if err != nil {
		return err
	}
	const totals = "SELECT count(*), min(ts), max(ts), sum(length(merchant)) FROM transactions"
	ours := []string{totals, "SELECT * FROM user_stats AS OF TIMESTAMP " + end + " WHERE count_30d > 0 ORDER BY user_id"}
	theirs := []string{totals, "SELECT * FROM user_stats ORDER BY user_id"}
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		at, key := timeLiteral(r.time(random)), "user_id = '"+r.key(random)+"'"
		ours = append(ours, "SELECT * FROM user_stats AS OF TIMESTAMP "+at+" WHERE count_30d > 0 AND "+key)
		theirs = append(theirs, "SELECT user_id, "+postgresFeatures(at)+" AND "+key+" GROUP BY user_id")
	}
	got, err := r.psql(r.ours.url, ours...)
	if err != nil {
		return err
	}
	want, err := r.psql(r.postgres, theirs...)
	if err != nil {
		return err
	}
	return sameRows(got, want)
}

// checkLive compares live lookups of one key and of many, which the cache answers and no AS OF read does.
func (r *standardRun) checkLive() error {
	if r.NoPeers {
		return nil
	}
	random, keys := rand.New(rand.NewPCG(5, 6)), make([]string, 1000)
	for i := range keys {
		keys[i] = "'" + r.key(random) + "'"
	}
	err := r.checkLiveLookup("user_id = ANY (ARRAY[" + strings.Join(keys, ", ") + "])")
	for i := 0; i < 20 && err == nil; i++ {
		err = r.checkLiveLookup("user_id = " + keys[i])
	}
	return err
}

// checkLiveLookup reads twice, to fill the cache first, and has PostgreSQL compute the rows at the time of the read.
func (r *standardRun) checkLiveLookup(condition string) error {
	query := "SELECT now(), * FROM user_stats WHERE " + condition + " ORDER BY user_id"
	if _, err := r.psql(r.ours.url, query); err != nil {
		return err
	}
	got, err := r.psql(r.ours.url, query)
	if err != nil {
		return err
	}
	at := "now()"
	if now, _, found := strings.Cut(got, "|"); found {
		at = "timestamptz '" + now + "'"
	}
	want, err := r.psql(r.postgres, "SELECT "+at+", * FROM (SELECT DISTINCT user_id FROM transactions WHERE "+condition+") k, "+
		"LATERAL (SELECT "+postgresFeatures(at)+" AND user_id = k.user_id) f ORDER BY user_id")
	if err != nil {
		return err
	}
	return sameRows(got, want)
}

// sameRows allows for the rounding in a peer's sums.
func sameRows(got, want string) error {
	gotRows, wantRows := strings.Split(got, "\n"), strings.Split(want, "\n")
	if len(gotRows) != len(wantRows) {
		return fmt.Errorf("the answers differ: %d rows, and the peer has %d", len(gotRows), len(wantRows))
	}
	for i, row := range gotRows {
		values, wanted := strings.Split(row, "|"), strings.Split(wantRows[i], "|")
		same := len(values) == len(wanted)
		for j := 0; same && j < len(values); j++ {
			x, xErr := strconv.ParseFloat(values[j], 64)
			y, yErr := strconv.ParseFloat(wanted[j], 64)
			same = values[j] == wanted[j] || xErr == nil && yErr == nil && math.Abs(x-y) <= 1e-9*math.Abs(y)
		}
		if !same {
			return fmt.Errorf("the answers differ:\n  Lookback %s\n  the peer %s", row, wantRows[i])
		}
	}
	return nil
}
