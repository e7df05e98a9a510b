package crash_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/ledger"
)

// tally counts what the crashes met, to show that they met it.
type tally struct {
	steps       int64
	interrupted map[string]int
	// startUps counts the further kills that came before the server was ready.
	startUps int
}

// crashRepeatedly ends a server at work again and again. After each kill it calls aftermath, and audits a new server.
func (sum *tally) crashRepeatedly(t *testing.T, dir string, seed uint64, crashes int, aftermath func()) {
	random, books := rand.New(rand.NewPCG(seed, 0)), ledger.New(seed)
	program.Path(t)
	start := time.Now()
	server := serve(t, dir)
	startUp := time.Since(start)
	defer func() {
		if server.Kill(); t.Failed() {
			t.Log(server.Log())
		}
	}()
	harness.Exec(t, server.Connect(t), ledger.Schema)
	for range crashes {
		activity := work(t, books, server.URL(), random.IntN(60))
		time.Sleep(time.Duration(random.Int64N(int64(20 * time.Millisecond))))
		expectOnly(t, activity.Errors())
		server.Kill()
		expectOnly(t, activity.Stop(), "")
		if log := server.Log(); strings.Contains(log, "level=ERROR") {
			t.Fatal("the server logged an error")
		}
		for aftermath(); random.IntN(3) == 0; aftermath() {
			// The first half of a start-up is mostly the runtime's.
			sum.killDuringRecovery(t, dir, startUp/2+time.Duration(random.Int64N(int64(startUp/2))))
		}
		start = time.Now()
		server = serve(t, dir)
		startUp = time.Since(start)
		audit(t, books, server.URL())
	}
	sum.steps += books.Steps()
	for kind, count := range books.Interrupted {
		sum.interrupted[kind] += count
	}
}

func (sum *tally) killDuringRecovery(t *testing.T, dir string, after time.Duration) {
	var log strings.Builder
	command := exec.Command(program.Path(t), "serve", "--data", dir, "--listen", "127.0.0.1:0", "--http", "off", "--memory", "64MiB")
	command.Stderr = &log
	harness.Check(t, command.Start())
	time.Sleep(after)
	harness.Check(t, command.Process.Kill())
	if err := command.Wait(); command.ProcessState.Exited() {
		t.Fatalf("the server ended by itself: %v\n%s", err, &log)
	}
	if !strings.Contains(log.String(), "msg=ready") {
		sum.startUps++
	}
}

// overStores spreads crashes over stores with a seed each, since a store's history only grows.
func overStores(t *testing.T, crashes int, run func(t *testing.T, sum *tally, seed uint64, crashes int)) {
	const crashesPerStore = 25
	sum := &tally{interrupted: map[string]int{}}
	for seed, left := *seed, crashes; left > 0; seed, left = seed+1, left-crashesPerStore {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { run(t, sum, seed, min(left, crashesPerStore)) })
	}
	t.Logf("%d crashes at work and %d more during start-up; %d steps acknowledged; steps cut off: %v", crashes, sum.startUps, sum.steps, sum.interrupted)
}

func TestKillLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	overStores(t, *kills, func(t *testing.T, sum *tally, seed uint64, crashes int) {
		sum.crashRepeatedly(t, t.TempDir(), seed, crashes, func() {})
	})
}
