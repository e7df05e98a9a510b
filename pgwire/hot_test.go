package pgwire_test

import (
	"bytes"
	"net"
	"sync/atomic"
	"testing"

	"github.com/lookbackdb/lookback/pgwire"
)

// countingListener counts the writes to its connections, and the reads that returned data.
type countingListener struct {
	net.Listener
	reads, writes atomic.Int64
}

func (l *countingListener) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	return countingConn{socket, l}, err
}

type countingConn struct {
	net.Conn
	counts *countingListener
}

func (c countingConn) Read(p []byte) (int, error) {
	defer c.counts.reads.Add(1)
	return c.Conn.Read(p)
}

func (c countingConn) Write(p []byte) (int, error) {
	c.counts.writes.Add(1)
	return c.Conn.Write(p)
}

var lookups = map[string]string{
	"prepared": "Bind - lookup u1234 | Describe P - | Execute - | Sync",
	"binary":   "Bind - lookup in=1 u1234 out=1 | Describe P - | Execute - | Sync",
	"simple":   "Query lookup",
}

// lookupLoop returns a round trip whose client side allocates nothing.
func lookupLoop(tb testing.TB, messages string) (func(), *countingListener) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(tb, err)
	counts := &countingListener{Listener: listener}
	c := serveOn(tb, counts, pgwire.Config{}).connect()
	c.send(scripted(tb, "Parse lookup lookup | Sync"))
	c.expect("ParseComplete Ready(I)")
	request, answer, end := scripted(tb, messages), make([]byte, 4096), []byte("SELECT 1\x00Z\x00\x00\x00\x05I")
	return func() {
		if _, err := c.socket.Write(request); err != nil {
			tb.Fatal(err)
		}
		if n, err := c.socket.Read(answer); !bytes.HasSuffix(answer[:n], end) {
			tb.Fatalf("got %q, %v", answer[:n], err)
		}
	}, counts
}

func TestLookupCostsOneReadOneWriteAndNoAllocation(t *testing.T) {
	for name, messages := range lookups {
		t.Run(name, func(t *testing.T) {
			const runs = 200
			lookup, counts := lookupLoop(t, messages)
			counts.reads.Store(0)
			counts.writes.Store(0)
			// AllocsPerRun makes one more call, to warm up.
			allocations := testing.AllocsPerRun(runs-1, lookup)
			if reads, writes := counts.reads.Load(), counts.writes.Load(); allocations != 0 || reads != runs || writes != runs {
				t.Errorf("%v allocations a lookup, and %d reads and %d writes for %d", allocations, reads, writes, runs)
			}
		})
	}
}

func BenchmarkLookup(b *testing.B) {
	for name, messages := range lookups {
		b.Run(name, func(b *testing.B) {
			lookup, _ := lookupLoop(b, messages)
			for b.Loop() {
				lookup()
			}
		})
	}
}
