//go:build linux

package crash_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/kafkatest"
	"github.com/lookbackdb/lookback/tests/ledger"
)

const reserveMebibytes = 64

var (
	fills      = flag.Int("fills", 5, "how many times to fill each kind of disk in the middle of writes")
	smallDisks = map[string]func(*testing.T, int) *smallDisk{"tmpfs": newTmpfs, "ext4": newExt4}
)

func expectFull(t *testing.T, what string, err error) {
	t.Helper()
	if harness.SQLState(err) != ledger.DiskFull {
		t.Fatalf("%s on a full disk gave %v", what, err)
	}
}

// untilRoom repeats a write until the server has found room for it.
func untilRoom(t *testing.T, write func() error) {
	t.Helper()
	harness.Eventually(t, "writes resume", func() bool {
		err := write()
		if err != nil {
			expectFull(t, "a write", err)
		}
		return err == nil
	})
}

func execute(t *testing.T, conn *pgx.Conn, sql string) func() error {
	return func() error {
		_, err := conn.Exec(t.Context(), sql)
		return err
	}
}

func TestAnotherProgramFillsTheDisk(t *testing.T) {
	t.Parallel()
	for name, newDisk := range smallDisks {
		t.Run(name, func(t *testing.T) {
			disk, books := newDisk(t, 400), ledger.New(*seed)
			server := serve(t, disk.store())
			defer func() {
				if t.Failed() {
					t.Log(server.Log())
				}
			}()
			harness.Exec(t, server.Connect(t), noiseStream("bulk")+ledger.Schema)
			restarts := []func(){
				func() {},
				func() {
					server.Kill()
					disk.fill()
					server = serve(t, disk.store())
				},
				func() {
					if code := server.Stop(syscall.SIGTERM); code != 0 {
						t.Fatalf("on a full disk the server exited with %d", code)
					}
					disk.fill()
					server = serve(t, disk.store())
				},
			}
			for _, restart := range restarts {
				expectOnly(t, work(t, books, server.URL(), 40).Stop())
				// This leaves rows in the log, but no background work.
				conn := server.Connect(t)
				harness.Exec(t, conn, "VACUUM")
				harness.Exec(t, conn, "INSERT INTO receipts VALUES (-1, now(), 0); DELETE FROM receipts WHERE batch = -1")
				disk.fill()
				restart()

				conn = server.Connect(t)
				audit(t, books, server.URL())
				expectFull(t, "a load", loadNoise(t, conn, "bulk", 2))
				expectFull(t, "INSERT", execute(t, conn, "INSERT INTO receipts VALUES (-1, now(), 0)")())
				expectFull(t, "VACUUM", execute(t, conn, "VACUUM")())
				expectFull(t, "a sort", execute(t, conn, "SELECT i FROM generate_series(1, 3000000) i ORDER BY -i OFFSET 2999999")())
				activity := books.Start(t.Context(), server.URL())
				harness.Eventually(t, "an actor is refused", func() bool { return activity.Errors() != nil })
				expectOnly(t, activity.Stop(), ledger.DiskFull)
				audit(t, books, server.URL())

				disk.unfill()
				untilRoom(t, execute(t, conn, "VACUUM"))
			}
			expectOnly(t, work(t, books, server.URL(), 40).Stop())
			server.Kill()
			audit(t, books, serve(t, disk.store()).URL())
		})
	}
}

// The disk fills between the server's look at it and its write, and has room again a moment later.
func TestAnotherProgramFillsTheDiskInTheMiddleOfWrites(t *testing.T) {
	t.Parallel()
	for name, newDisk := range smallDisks {
		t.Run(name, func(t *testing.T) {
			disk, books, random := newDisk(t, 200), ledger.New(*seed), rand.New(rand.NewPCG(*seed, 0))
			server := serve(t, disk.store())
			defer func() {
				if t.Failed() {
					t.Log(server.Log())
				}
			}()
			conn := server.Connect(t)
			harness.Exec(t, conn, noiseStream("bulk")+ledger.Schema)
			for range *fills {
				activity, loaded := work(t, books, server.URL(), random.IntN(10)), make(chan error)
				go func() { loaded <- loadNoise(t, conn, "bulk", 400) }()
				time.Sleep(time.Duration(random.Int64N(int64(100 * time.Millisecond))))
				disk.fill()
				expectFull(t, "a load", <-loaded)
				expectOnly(t, activity.Stop(), ledger.DiskFull)
				audit(t, books, server.URL())
				disk.unfill()
				untilRoom(t, execute(t, conn, "VACUUM"))
				harness.Expect(t, conn, "0", "SELECT count(*) FROM bulk")
			}
			server.Kill()
			audit(t, books, serve(t, disk.store()).URL())
		})
	}
}

// The server's own writes fill the disk here, so nothing outside it will make room.
func TestTheServerMakesRoomOnADiskThatItFilled(t *testing.T) {
	t.Parallel()
	disk := newTmpfs(t, 300)
	server := serve(t, disk.store())
	conn := server.Connect(t)
	harness.Exec(t, conn, noiseStream("kept")+noiseStream("dropped"))
	const keptLoads, loadMebibytes = 12, 6
	for range keptLoads {
		harness.Check(t, loadNoise(t, conn, "kept", loadMebibytes))
	}
	expectFull(t, "a load larger than the disk", loadNoise(t, conn, "dropped", 400))
	harness.Eventually(t, "the failed load's space is back", func() bool { return disk.freeMebibytes() > 200 })

	loads := keptLoads
	for i := 0; ; i++ {
		stream := []string{"dropped", "dropped", "kept"}[i%3]
		if err := loadNoise(t, conn, stream, loadMebibytes); err != nil {
			expectFull(t, "a load", err)
			if disk.freeMebibytes() < reserveMebibytes+2*loadMebibytes && i > 6 {
				break
			}
		} else if stream == "kept" {
			loads++
		}
	}
	server.Kill()
	conn = serve(t, disk.store()).Connect(t)
	harness.Exec(t, conn, "DROP STREAM dropped")
	harness.Eventually(t, "the dropped stream's space is back", func() bool { return disk.freeMebibytes() > 300-loads*loadMebibytes-10 })
	untilRoom(t, func() error { return loadNoise(t, conn, "kept", loadMebibytes) })
	want := fmt.Sprint((loads + 1) * loadMebibytes << 20)
	if got := harness.Text(t, conn, "SELECT sum(length(noise)) FROM kept"); got != want {
		t.Errorf("%s bytes are kept, want %s", got, want)
	}
}

func TestASourceWaitsOutAFullDisk(t *testing.T) {
	t.Parallel()
	disk, cluster := newTmpfs(t, 200), kafkatest.StartFake(t)
	topic, server := cluster.Topic(t, 1), serve(t, disk.store())
	conn := server.Connect(t)
	harness.Exec(t, conn, "CREATE STREAM s (k integer KEY, ts timestamptz EVENT TIME); CREATE SOURCE feed INTO s FROM KAFKA ("+cluster.Options(topic)+", format = 'json')")
	send := func(k int) { cluster.Send(t, topic, 0, fmt.Sprintf(`{"k": %d, "ts": "2020-01-01"}`, k)) }
	send(1)
	harness.Await(t, conn, "1", "SELECT k FROM s")
	disk.fill()
	expectFull(t, "VACUUM", execute(t, conn, "VACUUM")())
	send(2)
	harness.Await(t, conn, "t", "SELECT last_error LIKE '%MiB free%' FROM lookback.sources")
	disk.unfill()
	send(3)
	harness.Await(t, conn, "{1,2,3}|0", "SELECT array_agg(k ORDER BY k), (SELECT count(*) FROM lookback.rejected) FROM s")
}
