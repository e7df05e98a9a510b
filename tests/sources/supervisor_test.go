package sources_test

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/server/engine"
)

// TestSupervisorSurvivesAPanic has a driver of its own, whose progress counts its commits.
func TestSupervisorSurvivesAPanic(t *testing.T) {
	t.Parallel()
	var running atomic.Int32
	driver := engine.Driver{
		Kind: catalog.Source, System: "flaky",
		Define: func(context.Context, *connector.Options, *catalog.Relation) ([]byte, error) { return []byte{0}, nil },
		Run: func(ctx context.Context, task *engine.Task) error {
			defer running.Add(-1)
			if running.Add(1) > 1 {
				t.Error("two runs overlap")
			}
			runs := task.Progress()[0] + 1
			if err := task.Commit(ctx, []byte{runs}, nil); err != nil {
				return err
			}
			switch runs {
			case 1:
				return task.Commit(ctx, []byte{100}, func(*engine.Intake) error { panic("a bug") })
			case 3:
				return connector.Permanent(errors.New("no cure"))
			}
			task.ReportLag(int64(runs))
			<-ctx.Done()
			return ctx.Err()
		},
	}
	f := (&fixture{T: t}).withServer(server.Config{Drivers: []engine.Driver{driver}, Logger: slog.New(slog.DiscardHandler)},
		eventsStream+"; CREATE SOURCE feed INTO events FROM flaky (any = 1)")
	const status = "SELECT state, lag, last_error FROM lookback.sources"
	f.await(status, "running|2|internal error: a bug")
	f.restart()
	f.await(status, "failed|NULL|no cure")
	f.exec("ALTER SOURCE feed RESUME")
	f.await(status, "running|4|no cure")
	if f.server.Stop(); running.Load() != 0 {
		t.Error("a run outlived its server")
	}
}
