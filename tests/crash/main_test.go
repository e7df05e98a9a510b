// Package crash_test kills the server, cuts its power, fails its writes and fills its disk, and audits what is left.
package crash_test

import (
	"errors"
	"flag"
	"slices"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/ledger"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of the first store; each next store takes the next")
	kills = flag.Int("kills", 12, "how many times to kill the server at work, besides the kills during recovery")
)

var program harness.Program

func TestMain(m *testing.M) {
	defer program.Remove()
	m.Run()
}

func serve(t *testing.T, dir string) *harness.Process {
	t.Helper()
	return program.Serve(t, dir, "--memory", "64MiB")
}

// work starts the actors, and returns once some steps have been acknowledged or one has failed.
func work(t *testing.T, books *ledger.Ledger, url string, steps int) *ledger.Activity {
	t.Helper()
	target, activity := books.Steps()+int64(steps), books.Start(t.Context(), url)
	harness.Eventually(t, "the actors have made progress", func() bool { return books.Steps() >= target || activity.Errors() != nil })
	return activity
}

// expectOnly fails for a broken promise, and for an error whose SQLSTATE is not listed. A lost connection has the state "".
func expectOnly(t *testing.T, failures []error, states ...string) {
	t.Helper()
	for _, err := range failures {
		if errors.Is(err, ledger.ErrBroken) || !slices.Contains(states, harness.SQLState(err)) {
			t.Fatal(err)
		}
	}
}

func audit(t *testing.T, books *ledger.Ledger, url string) {
	t.Helper()
	conn := harness.Connect(t, url)
	defer conn.Close(t.Context())
	harness.Check(t, books.Audit(harness.Context(t), conn))
}
