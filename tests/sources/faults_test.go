package sources_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/kafkatest"
)

// breakable is a broker's listener, whose connections fail while it is down.
type breakable struct {
	net.Listener
	down *atomic.Bool
}

type breakableConn struct {
	net.Conn
	down *atomic.Bool
}

func (l breakable) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return breakableConn{conn, l.down}, err
}

func (c breakableConn) Read(into []byte) (int, error) {
	n, err := c.Conn.Read(into)
	if c.down.Load() {
		return 0, errors.Join(net.ErrClosed, c.Close())
	}
	return n, err
}

func TestOutageIsShownAndRetried(t *testing.T) {
	t.Parallel()
	down := new(atomic.Bool)
	f := newFixture(t, kafkatest.StartFake(t, kfake.ListenFn(func(network, address string) (net.Listener, error) {
		listener, err := net.Listen(network, address)
		return breakable{listener, down}, err
	})), 2, eventsStream)
	f.send(0, event("a", 0, 1))
	f.createSource()
	f.awaitNumbers("1")
	for n, during := range []func(){func() {}, f.restart} {
		down.Store(true)
		during()
		f.awaitError("retrying", "")
		f.expect("SELECT lag, last_error_at IS NOT NULL FROM lookback.sources", "NULL|t")
		down.Store(false)
		f.send(int32(n), event("a", 1, n+2))
		f.awaitRecords(n + 2)
		f.await(stateAndLag, "running|0")
	}
	f.awaitNumbers("1 2 3")
}

func TestTopicThatComesLater(t *testing.T) {
	t.Parallel()
	f := newFixture(t, kafkatest.StartFake(t), 1, eventsStream)
	f.topic = "later"
	_, err := f.conn.Exec(harness.Context(t), "CREATE SOURCE feed INTO events FROM KAFKA (start = 'latest', "+f.cluster.Options(f.topic)+")")
	if harness.SQLState(err) != "55000" {
		t.Errorf("the latest offsets of no topic: %v", err)
	}
	f.createSource()
	f.awaitError("retrying", `topic "later" does not exist`)
	harness.Check(t, f.cluster.Fake.CreateTopic(f.topic, 2, nil))
	f.send(1, event("a", 0, 1))
	f.awaitNumbers("1")
}

func TestPurgedOffsetStopsTheSource(t *testing.T) {
	t.Parallel()
	f := newFixture(t, kafkatest.Start(t), 2, eventsStream)
	f.send(0, event("a", 0, 1))
	f.send(1, event("b", 0, 2))
	f.createSource()
	f.awaitNumbers("1 2")
	purge := func(lost, kept int, before int64) {
		f.send(0, event("a", 1, lost), event("a", 2, kept))
		var offsets kadm.Offsets
		offsets.AddOffset(f.topic, 0, before, -1)
		_, err := f.cluster.Admin(t).DeleteRecords(harness.Context(t), offsets)
		harness.Check(t, err)
	}
	f.exec("ALTER SOURCE feed PAUSE")
	purge(3, 4, 2)
	f.exec("ALTER SOURCE feed RESUME")
	f.awaitError("failed", "partition 0, no longer has the offset%RESUME SKIP LOST")
	f.awaitNumbers("1 2")
	f.exec("ALTER SOURCE feed RESUME SKIP LOST")
	f.awaitNumbers("1 2 4")

	// That accepted one loss, not the next.
	f.server.Stop()
	purge(5, 6, 4)
	f.restart()
	f.awaitError("failed", "no longer has the offset")
	f.awaitNumbers("1 2 4")
}

// TestLogCutBackStopsTheSource has the broker say that the log which the source read ended after its first record.
func TestLogCutBackStopsTheSource(t *testing.T) {
	t.Parallel()
	f := newFixture(t, kafkatest.StartFake(t), 1, eventsStream)
	f.send(0, event("a", 0, 1), event("a", 1, 2))
	f.createSource()
	f.awaitNumbers("1 2")
	f.cluster.Fake.ControlKey(kmsg.OffsetForLeaderEpoch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		f.cluster.Fake.KeepControl()
		response := request.ResponseKind().(*kmsg.OffsetForLeaderEpochResponse)
		response.Topics = []kmsg.OffsetForLeaderEpochResponseTopic{{Topic: f.topic, Partitions: []kmsg.OffsetForLeaderEpochResponseTopicPartition{{EndOffset: 1}}}}
		return response, nil, true
	})
	f.restart()
	f.awaitError("failed", "cut back from offset 2 to 1")
	f.awaitNumbers("1 2")
	// What is now at offset 1 counts as another record.
	f.exec("ALTER SOURCE feed RESUME SKIP LOST")
	f.awaitNumbers("1 2 2")
}

func TestRecreatedTopicStopsTheSource(t *testing.T) {
	t.Parallel()
	for _, live := range []bool{true, false} {
		t.Run(fmt.Sprint("live=", live), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, kafkatest.StartFake(t), 1, eventsStream)
			f.send(0, event("a", 0, 1))
			f.createSource()
			if f.awaitNumbers("1"); !live {
				f.server.Stop()
			}
			harness.Check(t, f.cluster.Fake.DeleteTopic(f.topic))
			harness.Check(t, f.cluster.Fake.CreateTopic(f.topic, 1, nil))
			harness.Check(t, f.cluster.Client(t).ProduceSync(harness.Context(t),
				&kgo.Record{Topic: f.topic, Value: []byte(event("a", 1, 2))}, &kgo.Record{Topic: f.topic, Value: []byte(event("a", 2, 3))}).FirstErr())
			if !live {
				f.restart()
			}
			f.awaitError("failed", "was deleted and created again")
			f.awaitNumbers("1")
			f.exec("ALTER SOURCE feed RESUME SKIP LOST")
			f.awaitNumbers("1 2 3")
		})
	}
}

func TestTLSAndSASL(t *testing.T) {
	t.Parallel()
	certificate, key := harness.SelfSigned(t)
	pair, err := tls.X509KeyPair(certificate, key)
	harness.Check(t, err)
	trusted := x509.NewCertPool()
	trusted.AddCert(pair.Leaf)
	config := &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: trusted, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert}
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			cluster := kafkatest.StartFake(t, kfake.TLS(config), kfake.EnableSASL(), kfake.Superuser("PLAIN", "test", "test"), kfake.Superuser(mechanism, "me", "right"))
			cluster.Login = []kgo.Opt{kgo.DialTLSConfig(config), kgo.SASL(plain.Auth{User: "test", Pass: "test"}.AsMechanism())}
			f := newFixture(t, cluster, 1, fmt.Sprintf("%s; CREATE SECRET login AS 'hunter2'; CREATE SECRET pem AS '%s'", eventsStream, key))
			f.send(0, event("a", 0, 1))
			login := fmt.Sprintf("tls_certificate = '%s', tls_key = SECRET pem, sasl_mechanism = '%s', sasl_username = 'me', sasl_password = SECRET login", certificate, mechanism)
			f.createSource(login)
			f.awaitError("retrying", "certificate signed by unknown authority")
			f.exec("DROP SOURCE feed")
			f.createSource(login, fmt.Sprintf("tls_ca = '%s'", certificate))
			f.awaitError("retrying", "")
			if shown := f.text("SHOW CREATE SOURCE feed") + f.text("TABLE lookback.sources"); strings.Contains(shown, "hunter2") || strings.Contains(shown, "PRIVATE") {
				t.Errorf("a secret shows in %s", shown)
			}
			f.exec("CREATE OR REPLACE SECRET login AS 'right'")
			f.awaitNumbers("1")
		})
	}
}
