package metrics

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

func (s scrape) relations(state *system.State) {
	for _, r := range state.Relations() {
		switch {
		case r.System:
		case r.Kind == catalog.Stream:
			s.stream(state, r)
		case r.Kind == catalog.MaterializedView:
			s.gauge("view_bytes", "Size of what a version of a materialized view derives.", state.Bytes(r), label{"view", r.Name}, label{"version", strconv.Itoa(r.Version)})
		case r.Connector != nil:
			s.connector(r, state.Connector(r))
		}
	}
	for _, b := range state.Backfills {
		// Two sessions may be building views of one name.
		labels := []label{{"view", b.View.Name}, {"pid", strconv.Itoa(int(b.ProcessID))}}
		s.add(prometheus.GaugeValue, "backfill_progress_ratio", "How much of a view has been built.", min(1, float64(b.Done.Load())/float64(max(1, b.Total))), labels)
	}
}

func (s scrape) stream(state *system.State, r *catalog.Relation) {
	name, counters, timeline := label{"stream", r.Name}, state.Counters(r.ID), storage.TimelineID(r.Timeline)
	s.counter("rows_in", "Rows committed to a stream by INSERT, COPY and sources.", counters.Stored, name)
	s.counter("rows_duplicate", "Rows skipped as repeats of an EVENT ID.", counters.Repeated, name)
	for cause, rows := range counters.Rejected {
		s.counter("rows_rejected", "Rows sent to lookback.rejected.", rows, name, label{"reason", system.Cause(cause).String()})
	}
	s.gauge("stream_rows", "Rows that a stream stores, removed ones included.", state.Snapshot.Rows(timeline), name)
	s.gauge("stream_bytes", "Size of a stream.", state.Bytes(r), name)
	if watermark := state.Snapshot.Watermark(timeline); !types.IsInfinite(watermark) {
		s.add(prometheus.GaugeValue, "stream_watermark_timestamp_seconds", "Latest event time of a stream.", float64(watermark)/1e6, []label{name})
	}
}

// connector leaves out a lag that is not known, since 0 would say that all is well.
func (s scrape) connector(r *catalog.Relation, status connector.Status) {
	kind := string(r.Kind)
	name := label{kind, r.Name}
	for _, state := range []connector.State{connector.Starting, connector.Running, connector.Retrying, connector.Paused, connector.Failed} {
		s.gauge(kind+"_state", "1 for the state that a "+kind+" is in.", oneIf(status.State == state), name, label{"state", string(state)})
	}
	s.counter(kind+"_rows", "Rows that a "+kind+" has moved.", status.Rows, name)
	switch unit := system.LagUnit(r); {
	case status.Lag == connector.UnknownLag:
	case r.Kind == catalog.Sink:
		s.seconds("sink_lag", "Age of what a sink has delivered, or 0 if nothing is newer.", time.Duration(status.Lag)*time.Millisecond, name)
	default:
		s.gauge("source_lag_"+unit, "The "+unit+" that a source has yet to read.", status.Lag, name)
	}
}
