package exec

import (
	"errors"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
)

// scriptedTask yields one batch, or has a bug, or works until it is halted: no SQL can make a task do the last two.
type scriptedTask struct {
	number  int
	working *atomic.Int64
}

const buggyTask = 3

func (s *scriptedTask) run(halt func() error) (*types.Batch, bool, error) {
	s.working.Add(1)
	defer s.working.Add(-1)
	if s.number == buggyTask {
		panic(errors.New("a bug"))
	}
	for s.number > buggyTask && halt() == nil {
		runtime.Gosched()
	}
	return &types.Batch{Len: s.number}, false, nil
}

func (*scriptedTask) size() int { return 0 }
func (*scriptedTask) close()    {}

func TestPanicInATaskFailsTheReadAndCloseEndsTheRest(t *testing.T) {
	var working atomic.Int64
	q, assigned := new(state), 0
	q.workspace.Context = t.Context()
	c := crew[*scriptedTask]{q: q, claim: q.newClaim()}
	c.newTask = func(*member[*scriptedTask]) (*scriptedTask, error) { return &scriptedTask{working: &working}, nil }
	c.assign = func(s *scriptedTask) (bool, error) {
		assigned++
		s.number = assigned
		return true, nil
	}
	for want := 1; want < buggyTask; want++ {
		if batch, err := c.next(); err != nil || batch.Len != want {
			t.Fatalf("got %v and %v, want the rows of task %d", batch, err, want)
		}
	}
	if _, err := c.next(); err == nil || types.AsError(err).Code != types.InternalError {
		t.Errorf("got %v, want an internal error", err)
	}
	if c.close(); working.Load() != 0 || assigned > buggyTask+maxCrew {
		t.Errorf("%d tasks are at work after close, of %d handed out", working.Load(), assigned)
	}
}
