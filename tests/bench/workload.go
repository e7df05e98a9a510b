package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

const (
	workloadSpan = 90 * 24 * time.Hour
	merchants    = 5000
	timeLayout   = "2006-01-02 15:04:05.000000+00"

	streamDefinition = `CREATE STREAM transactions (user_id text KEY, ts timestamptz EVENT TIME, amount float8, merchant text)`
	viewDefinition   = `CREATE MATERIALIZED VIEW user_stats AS SELECT user_id,
		count(*) OVER LAST '1h' AS count_1h, sum(amount) OVER LAST '24h' AS sum_24h,
		avg(amount) OVER LAST '7d' AS avg_7d, min(amount) OVER LAST '7d' AS min_7d,
		count(*) OVER LAST '30d' AS count_30d, sum(amount) OVER LAST '30d' AS sum_30d,
		max(amount) OVER LAST '30d' AS max_30d, stddev(amount) OVER LAST '30d' AS stddev_30d
		FROM transactions GROUP BY user_id`
)

// postgresFeatures is the view's select list, over rows of the 30 days up to a time.
func postgresFeatures(at string) string {
	return fmt.Sprintf(`count(*) FILTER (WHERE ts > %[1]s - interval '1h') AS count_1h,
		sum(amount) FILTER (WHERE ts > %[1]s - interval '24h') AS sum_24h,
		avg(amount) FILTER (WHERE ts > %[1]s - interval '168h') AS avg_7d,
		min(amount) FILTER (WHERE ts > %[1]s - interval '168h') AS min_7d,
		count(*) AS count_30d, sum(amount) AS sum_30d, max(amount) AS max_30d, stddev(amount) AS stddev_30d
		FROM transactions WHERE ts > %[1]s - interval '720h' AND ts <= %[1]s`, at)
}

// workload is a file of events that end about now, so that live windows are full.
type workload struct {
	path       string
	keys       int
	start, end time.Time
}

func (w *workload) key(random *rand.Rand) string {
	r := random.Float64()
	return "u" + strconv.Itoa(int(float64(w.keys)*r*r*r))
}

func (w *workload) time(random *rand.Rand) time.Time {
	return w.start.Add(time.Duration(random.Int64N(workloadSpan.Microseconds())) * time.Microsecond)
}

func someAmount(random *rand.Rand) float64 { return math.Exp(3.5 + random.NormFloat64()) }

// drawKey is a pgbench command that sets :k as key does.
func (w *workload) drawKey() string {
	return fmt.Sprintf("\\set r random(0, 999999999) / 1e9\n\\set k int(%d * :r * :r * :r - 0.4999999)\n", w.keys)
}

func (w *workload) drawTime() string {
	return fmt.Sprintf("\\set t random(%d, %d)\n", w.start.Unix(), w.end.Unix())
}

func (b *bench) generate() (*workload, error) {
	return b.generateEvents(b.Events, (*workload).key, false)
}

// generateWithLargeKey adds as many events again, all of one key.
func (b *bench) generateWithLargeKey() (*workload, error) {
	return b.generateEvents(2*b.Events, func(w *workload, random *rand.Rand) string {
		if random.IntN(2) == 0 {
			return "large"
		}
		return w.key(random)
	}, false)
}

func (b *bench) generateEvents(events int, key func(*workload, *rand.Rand) string, shuffled bool) (*workload, error) {
	end := time.Now().UTC().Truncate(time.Second)
	w := &workload{path: filepath.Join(b.dir, "events.csv"), keys: b.Keys, start: end.Add(-workloadSpan), end: end}
	random, step := rand.New(rand.NewPCG(2027, 1)), workloadSpan/time.Duration(events)
	return w, writeLines(w.path, events, func(line []byte, i int) []byte {
		at := w.start.Add(step*time.Duration(i) + time.Duration(random.Int64N(int64(step))))
		if shuffled {
			at = w.time(random)
		}
		line = at.AppendFormat(append(append(line, key(w, random)...), ','), timeLayout)
		line = strconv.AppendFloat(append(line, ','), someAmount(random), 'f', 2, 64)
		return strconv.AppendInt(append(line, ",m"...), random.Int64N(merchants), 10)
	})
}

func writeLines(path string, count int, appendLine func(dst []byte, i int) []byte) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	for i := 0; i < count && err == nil; i++ {
		_, err = out.Write(append(appendLine(out.AvailableBuffer(), i), '\n'))
	}
	// Synced now, so that writing it back does not fall inside a measurement.
	return errors.Join(err, out.Flush(), file.Sync(), file.Close())
}
