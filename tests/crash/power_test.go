//go:build linux

package crash_test

import (
	"errors"
	"flag"
	"os"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
)

var cuts = flag.Int("cuts", 6, "how many times to cut the power under a server at work")

func TestAPowerCutLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	overStores(t, *cuts, func(t *testing.T, sum *tally, seed uint64, crashes int) {
		disk := newExt4(t, 1024)
		sum.crashRepeatedly(t, disk.store(), seed, crashes, func() {
			canary, err := os.CreateTemp(disk.root, "canary")
			harness.Check(t, err)
			_, err = canary.WriteString("never synced")
			harness.Check(t, errors.Join(err, canary.Close()))
			disk.cutPower()
			if text, _ := os.ReadFile(canary.Name()); len(text) > 0 {
				t.Fatal("the power cut kept a write that was not synced, so it proves nothing")
			}
		})
	})
}
