package metrics

import (
	"io/fs"
	"path/filepath"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/storage/disk"
)

// Subject is a running server.
type Subject struct {
	Engine *engine.Engine
	Wire   *pgwire.Server
	Dir    string
	Memory int64
}

// Watch adds what is read from a server at each scrape.
func (m *Metrics) Watch(subject Subject) {
	m.registry.MustRegister(prometheus.CollectorFunc(subject.collect))
}

// scrape takes the samples of one request.
type scrape chan<- prometheus.Metric

// label is a name and its value.
type label [2]string

func (s scrape) add(kind prometheus.ValueType, name, help string, value float64, labels []label) {
	var names, values []string
	for _, l := range labels {
		names, values = append(names, l[0]), append(values, l[1])
	}
	s <- prometheus.MustNewConstMetric(prometheus.NewDesc("lookback_"+name, help, names, nil), kind, value, values...)
}

func (s scrape) gauge(name, help string, value int64, labels ...label) {
	s.add(prometheus.GaugeValue, name, help, float64(value), labels)
}

func (s scrape) seconds(name, help string, value time.Duration, labels ...label) {
	s.add(prometheus.GaugeValue, name+"_seconds", help, value.Seconds(), labels)
}

func (s scrape) counter(name, help string, value int64, labels ...label) {
	s.add(prometheus.CounterValue, name+"_total", help, float64(value), labels)
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func (w Subject) collect(samples chan<- prometheus.Metric) {
	s, survey := scrape(samples), w.Engine.Survey()
	s.relations(survey.State)
	s.sessions(w.Wire.Connections())
	s.gauge("writable", "1 unless the disk is full or a sync has failed.", oneIf(w.Engine.Writable() == nil))

	s.counter("lookup_cache_hits", "Keys of live lookups that were served from the cache.", survey.Lookups.Hits)
	s.counter("lookup_cache_misses", "Keys of live lookups that were computed.", survey.Lookups.Misses)
	s.counter("page_cache_misses", "Pages and blocks of tiles that were read and decoded.", survey.CacheLoads)
	s.gauge("memory_budget_bytes", "The value of --memory.", w.Memory)
	for use, bytes := range map[string]int64{
		"page_cache": survey.Cached, "recent_rows": survey.Resident, "write_buffers": survey.Buffered, "queries": survey.QueryBytes, "lookup_cache": survey.LookupBytes,
	} {
		s.gauge("memory_used_bytes", "Memory that counts against the budget.", bytes, label{"use", use})
	}

	s.gauge("disk_used_bytes", "Disk that the data folder takes.", bytesBeneath(w.Dir))
	if spare, err := survey.Volume.Spare(disk.ForData); err == nil {
		s.gauge("disk_available_bytes", "What can be written before writes are refused.", max(spare, 0))
	}
}

func (s scrape) sessions(connections []pgwire.Connection) {
	states := map[string]int64{"active": 0, "idle": 0, "idle_in_transaction": 0}
	var oldest time.Duration
	for _, c := range connections {
		switch {
		case c.Busy:
			states["active"]++
		case c.Status == pgwire.TxIdle:
			states["idle"]++
		default:
			states["idle_in_transaction"]++
		}
		if !c.TransactionStart.IsZero() {
			oldest = max(oldest, time.Since(c.TransactionStart))
		}
	}
	for state, count := range states {
		s.gauge("sessions", "Open sessions.", count, label{"state", state})
	}
	s.seconds("oldest_transaction", "Age of the oldest open transaction, or 0.", oldest)
}

// bytesBeneath counts blocks, since the store's files are sparse. It passes over those that vanish meanwhile.
func bytesBeneath(dir string) (total int64) {
	const blockBytes = 512
	// The separator makes the walk enter a folder that is given by a link.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, _ fs.DirEntry, _ error) error {
		var stat syscall.Stat_t
		if syscall.Lstat(path, &stat) == nil {
			total += stat.Blocks * blockBytes
		}
		return nil
	})
	return total
}
