package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/lookbackdb/lookback/tests/pgtest"
)

// wideSuite runs the jobs in the folder wide, on a fifth of the standard events and keys.
type wideSuite struct{}

type wideRun struct {
	*bench
	*workload
	ours     *lookback
	postgres *pgtest.Server
	// file is what COPY FROM STDIN and Python read, and database is DuckDB's.
	file, database string
}

// contender is one system's way to do a job. It returns its answer only if asked.
type contender struct {
	name string
	do   func(answers bool) (answer string, seconds float64, err error)
}

func (wideSuite) Run(b *bench) (err error) {
	b.Events, b.Keys = b.Events/5, b.Keys/5
	r := &wideRun{bench: b, database: filepath.Join(b.dir, "wide.duckdb")}
	if r.workload, err = b.generate(); err != nil {
		return err
	}
	r.file = r.path
	groups, err := readJobs(r.values())
	if err == nil {
		err = r.start()
	}
	if err != nil {
		return err
	}
	fmt.Printf("%s events, %s keys, %d cores, median of %d rounds. A ratio above 1 is in Lookback's favour.\n\n",
		humanize.Comma(int64(b.Events)), humanize.Comma(int64(b.Keys)), runtime.NumCPU(), b.Rounds)
	fmt.Print("| job | Lookback, ms | PostgreSQL, ms | ratio | DuckDB, ms | ratio |\n|---|--:|--:|--:|--:|--:|\n")
	for i, group := range groups {
		if i == 0 || slices.ContainsFunc(group, r.wantsJob) {
			err = errors.Join(err, r.runGroup(group))
		}
	}
	return err
}

// values gives the placeholders that do not come from a let.
func (r *wideRun) values() map[string]string {
	var columns, amounts, features, filtered []string
	for i := range 46 {
		columns = append(columns, fmt.Sprintf("c%d %s", i, []string{"float8", "integer", "text"}[i%3]))
		amounts = append(amounts, fmt.Sprintf([]string{"round(amount * %d, 2)", "(amount * %d)::integer", "merchant || %d"}[i%3], i+1))
	}
	for i := range 100 {
		call, days := []string{"count", "sum", "avg", "min", "max"}[i%5], 1+4*(i/5)
		features = append(features, fmt.Sprintf("%s(amount) OVER LAST '%dd' AS f%d", call, days, i))
		filtered = append(filtered, fmt.Sprintf("%s(amount) FILTER (WHERE ts > %s - interval '%dd')", call, timeLiteral(r.end), days))
	}
	return map[string]string{
		"end": timeLiteral(r.end), "keys": strconv.Itoa(r.keys), "view": viewDefinition, "features": postgresFeatures(timeLiteral(r.end)),
		"label_features": postgresFeatures("l.ts"), "more_columns": strings.Join(columns, ", "), "more_values": strings.Join(amounts, ", "),
		"hundred_features": strings.Join(features, ", "), "hundred_filters": strings.Join(filtered, ", "),
	}
}

func (r *wideRun) start() (err error) {
	if r.ours, err = r.startLookback(); err != nil || r.NoPeers {
		return err
	}
	if r.postgres, err = r.startPostgres(); err == nil {
		_, err = r.run("duckdb", "-init", os.DevNull, r.database, "-c", "CREATE TABLE transactions AS FROM read_csv('"+r.path+
			"', header = false, columns = {user_id: 'text', ts: 'timestamptz', amount: 'double', merchant: 'text'})")
	}
	return err
}

// wantsJob leaves out Python with the peers, among which it is installed.
func (r *wideRun) wantsJob(j job) bool {
	return r.wants(j["job"]) && (!r.NoPeers || !strings.HasPrefix(j["client"], "python"))
}

func (r *wideRun) runGroup(group []job) error {
	for i, j := range group {
		if wanted := r.wantsJob(j); wanted || i == 0 {
			if err := r.runJob(j, wanted); err != nil {
				return fmt.Errorf("%s: %w", j["job"], err)
			}
		}
	}
	return nil
}

var endsInOrder = regexp.MustCompile(`ORDER BY [^)]*$`)

// runJob does a job once on each system to compare the answers, and then times it if it is wanted.
func (r *wideRun) runJob(j job, wanted bool) error {
	contenders, err := r.prepare(j)
	if err != nil {
		return err
	}
	var ours string
	var measurements []func() (float64, error)
	for i, c := range contenders {
		answer, _, err := c.do(true)
		if !endsInOrder.MatchString(j.field("run", "lookback")) {
			answer = strings.Join(slices.Sorted(strings.SplitSeq(answer, "\n")), "\n")
		}
		switch {
		case err != nil:
		case answer == "":
			err = errors.New("the job has no answer to check")
		case i == 0:
			ours = answer
		default:
			err = sameRows(ours, answer)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		measurements = append(measurements, func() (float64, error) {
			_, seconds, err := c.do(false)
			return seconds, err
		})
	}
	if !wanted {
		return nil
	}
	unprofiled := measurements[0]
	measurements[0] = func() (float64, error) { return r.profiled(r.ours, j["job"], unprofiled) }
	samples, err := r.alternate(measurements...)
	if err == nil {
		printTimes(j["job"], samples)
	}
	return err
}

// prepare writes a job's rows, runs its setup, and returns Lookback and then its peers.
func (r *wideRun) prepare(j job) (contenders []contender, err error) {
	if j["rows"] != "" {
		r.file = filepath.Join(r.dir, "rows.csv")
		_, err = r.psql(r.ours.url, fmt.Sprintf(`\copy (%s) TO '%s' CSV`, strings.Join(strings.Fields(j["rows"]), " "), r.file))
	}
	systems := []system{{"lookback", func() string { return r.ours.url }, r.restartLookback}}
	if !r.NoPeers {
		systems = append(systems, system{"postgres", r.postgres.URL, r.postgres.Restart})
	}
	for _, s := range systems {
		if err == nil {
			_, err = r.execute(s, j.field("setup", s.name))
		}
		contenders = append(contenders, contender{s.name, func(answers bool) (string, float64, error) { return r.do(j, s, answers) }})
	}
	if _, runs := j["duckdb"]; runs && !r.NoPeers {
		contenders = append(contenders, contender{"duckdb", func(bool) (string, float64, error) { return r.doInDuckDB(j) }})
	}
	return contenders, err
}

func printTimes(name string, samples []sample) {
	cells := []string{name}
	for i, s := range samples {
		millis := 1000 * s.median()
		cells = append(cells, fmt.Sprintf("%.*f ±%.0f%%", max(0, 2-int(math.Floor(math.Log10(max(millis, 0.1))))), millis, 50*s.spread()))
		if i > 0 {
			cells = append(cells, fmt.Sprintf("%.2f", s.median()/samples[0].median()))
		}
	}
	fmt.Printf("| %s |%s\n", strings.Join(cells, " | "), strings.Repeat(" |", 6-len(cells)))
}
