package main

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// trainingSuite joins one label for every five events.
type trainingSuite struct{}

// checksum reduces a training set to figures that do not depend on the order of its rows.
const checksum = `count(*), sum(label), count(avg_7d), count(stddev_30d), sum(count_1h), sum(sum_24h), sum(avg_7d), sum(min_7d),
	sum(count_30d), sum(sum_30d), sum(max_30d), sum(stddev_30d)`

const trainingQuery = "SELECT " + checksum + " FROM labels l LEFT JOIN user_stats f AS OF TIMESTAMP l.ts USING (user_id)"

// duckQuery runs range windows over the events and labels together, which DuckDB does far faster than a range join.
const duckQuery = "SELECT " + checksum + ` FROM (
	SELECT label, count(amount) OVER h1 AS count_1h, sum(amount) OVER h24 AS sum_24h,
		avg(amount) OVER d7 AS avg_7d, min(amount) OVER d7 AS min_7d,
		count(amount) OVER d30 AS count_30d, sum(amount) OVER d30 AS sum_30d,
		max(amount) OVER d30 AS max_30d, stddev(amount) OVER d30 AS stddev_30d
	FROM (SELECT user_id, epoch_us(ts) AS t, amount, NULL AS label FROM events UNION ALL SELECT user_id, epoch_us(ts), NULL, label FROM labels)
	WINDOW h1 AS (PARTITION BY user_id ORDER BY t RANGE 3599999999 PRECEDING),
		h24 AS (PARTITION BY user_id ORDER BY t RANGE 86399999999 PRECEDING),
		d7 AS (PARTITION BY user_id ORDER BY t RANGE 604799999999 PRECEDING),
		d30 AS (PARTITION BY user_id ORDER BY t RANGE 2591999999999 PRECEDING)
) WHERE label IS NOT NULL`

//go:embed training.py
var polarsScript string

// trainingRun is the standard events and their labels, in files.
type trainingRun struct {
	*bench
	*workload
	labels     int
	labelsPath string
	ours       *lookback
	// answer is Lookback's checksum, which every timed run must give.
	answer string
}

func (trainingSuite) Run(b *bench) (err error) {
	r := &trainingRun{bench: b, labels: b.Events / 5, labelsPath: filepath.Join(b.dir, "labels.csv")}
	if r.workload, err = b.generate(); err != nil {
		return err
	}
	if err := r.load(); err != nil {
		return err
	}
	b.startTable()
	err = b.compare(trainingJob, func() (float64, error) {
		return b.profiled(r.ours, "training", r.checked(r.runLookback))
	}, peer{duckPeer, r.checked(r.runDuckDB)}, peer{polarsPeer, r.checked(r.runPolars)})
	printAlone("peak anonymous memory", humanize.IBytes(uint64(r.ours.peak.Load())))
	return err
}

func (r *trainingRun) load() error {
	random := rand.New(rand.NewPCG(2027, 2))
	err := writeLines(r.labelsPath, r.labels, func(line []byte, _ int) []byte {
		line = r.time(random).AppendFormat(append(append(line, r.key(random)...), ','), timeLayout)
		return strconv.AppendInt(append(line, ','), random.Int64N(2), 10)
	})
	if err == nil {
		r.ours, err = r.startLookback()
	}
	if err == nil {
		r.answer, err = r.psql(r.ours.url, streamDefinition, viewDefinition, "CREATE TABLE labels (user_id text, ts timestamptz, label integer)",
			copyCommand("transactions", r.path), copyCommand("labels", r.labelsPath), "CHECKPOINT", trainingQuery)
	}
	return err
}

// checked counts a run's time only if its answer agrees.
func (r *trainingRun) checked(run func() (answer string, seconds float64, err error)) func() (float64, error) {
	return func() (float64, error) {
		answer, seconds, err := run()
		if err == nil {
			err = sameRows(r.answer, answer)
		}
		return float64(r.labels) / seconds, err
	}
}

func (r *trainingRun) runLookback() (string, float64, error) {
	start := time.Now()
	answer, err := r.psql(r.ours.url, trainingQuery)
	return answer, time.Since(start).Seconds(), err
}

const eventColumns = "amount: 'double', merchant: 'text'"

// duckTable reads a file that has a key, a time and then more columns.
func duckTable(name, path, more string) string {
	return fmt.Sprintf("CREATE TABLE %s AS FROM read_csv('%s', header = false, columns = {user_id: 'text', ts: 'timestamp', %s})", name, path, more)
}

// runDuckDB times the query alone, over tables in memory.
func (r *trainingRun) runDuckDB() (string, float64, error) {
	return answerAndTime(r.run("duckdb", "-list", "-noheader", "-init", os.DevNull, "-bail",
		"-c", duckTable("events", r.path, eventColumns), "-c", duckTable("labels", r.labelsPath, "label: 'integer'"), "-c", ".timer on", "-c", duckQuery))
}

func (r *trainingRun) runPolars() (string, float64, error) {
	return answerAndTime(r.run("python3", "-c", polarsScript, r.path, r.labelsPath))
}

var timedAnswer = regexp.MustCompile(`(?m)^(.*\|.*)\nRun Time \(s\): real ([\d.]+)`)

func answerAndTime(output string, err error) (string, float64, error) {
	if err != nil {
		return "", 0, err
	}
	found := timedAnswer.FindStringSubmatch(output)
	if found == nil {
		return "", 0, fmt.Errorf("the peer printed no answer and time:\n%s", output)
	}
	seconds, err := strconv.ParseFloat(found[2], 64)
	return strings.TrimSpace(found[1]), seconds, err
}
