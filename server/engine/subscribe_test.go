package engine

import (
	"iter"
	"log/slog"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
)

// A cut-off runs on a timer's goroutine, where nothing else would catch a panic. No statement can put one there.
func TestAPanicInACutOffFailsOnlyItsSubscription(t *testing.T) {
	var log strings.Builder
	e := &Engine{logger: slog.New(slog.NewTextHandler(&log, nil))}
	sub := &subscription{session: &session{engine: e}, follower: new(Follower)}
	sub.next, sub.stop = iter.Pull(func(yield func(*types.Batch) bool) {
		yield(nil)
		panic("a bug")
	})
	sub.next()
	sub.cutOff()
	if _, more := sub.next(); more || types.AsError(sub.err).Code != types.InternalError || !strings.Contains(log.String(), "a bug") {
		t.Errorf("it goes on: %v; its error is %v; the log says %q", more, sub.err, &log)
	}
	if !sub.mu.TryLock() {
		t.Error("it is left locked")
	}
}
