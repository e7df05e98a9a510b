package headroom_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/headroom"
)

const mib = 1 << 20

// Each session grows in steps while it holds what it has, which would deadlock a plain semaphore.
func TestSessionsThatGrowAllFinishWithinTheBound(t *testing.T) {
	const most, shared = 10, 4
	pool := headroom.NewPool(most*mib, shared*mib, time.Minute)
	var held atomic.Int64
	var sessions sync.WaitGroup
	for range 50 {
		sessions.Go(func() {
			claim := headroom.Claim{Account: pool.NewAccount()}
			defer claim.Release()
			for size := 1; size <= most; size++ {
				if err := claim.Raise(t.Context(), size*mib, "a test"); err != nil || held.Add(1) > most+shared {
					t.Errorf("%d MiB are held: %v", held.Load(), err)
				}
				time.Sleep(10 * time.Microsecond)
			}
			held.Add(-most)
		})
	}
	sessions.Wait()
}

func TestAWaitEnds(t *testing.T) {
	pool := headroom.NewPool(10*mib, mib, 10*time.Millisecond)
	first, second := headroom.Claim{Account: pool.NewAccount()}, headroom.Claim{Account: pool.NewAccount()}
	if err := first.Raise(t.Context(), 5*mib, "a test"); err != nil {
		t.Fatal(err)
	}
	if err := second.Raise(t.Context(), 5*mib, "a test"); err == nil || types.AsError(err).Code != types.OutOfMemory {
		t.Errorf("with nothing given back: got %v", err)
	}
	pool = headroom.NewPool(10*mib, 0, time.Hour)
	first, second = headroom.Claim{Account: pool.NewAccount()}, headroom.Claim{Account: pool.NewAccount()}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := errors.Join(first.Raise(t.Context(), mib, "a test"), second.Raise(ctx, mib, "a test")); !errors.Is(err, context.Canceled) {
		t.Errorf("once canceled: got %v", err)
	}
}
