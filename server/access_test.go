package server

import (
	"log/slog"
	"strings"
	"testing"
)

func TestWhichAddressesAreExposed(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1:0": false, "127.8.8.8:0": false, "[::1]:0": false, "[::ffff:127.0.0.1]:0": false,
		":0": true, "0.0.0.0:0": true, "[::]:0": true, "192.0.2.1:0": true,
	} {
		if resolved, err := resolve(address); err != nil || isExposed(resolved) != want {
			t.Errorf("%s: exposed should be %v (error %v)", address, want, err)
		}
	}
}

// The port is held on loopback, so nothing can be bound whatever is decided.
func TestAStoreNeedsAPasswordToListenBeyondLoopback(t *testing.T) {
	holder, err := Start(Config{Dir: t.TempDir(), Listen: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = holder.Close() }()
	_, port, _ := strings.Cut(holder.Addr(), ":")
	if _, err := Start(Config{Dir: t.TempDir(), Listen: "0.0.0.0:" + port}); err == nil || !strings.Contains(err.Error(), "LOOKBACK_PASSWORD") {
		t.Errorf("the refusal does not say what to do: %v", err)
	}
}

func TestTLSIsOfferedBeyondLoopback(t *testing.T) {
	for _, exposed := range []bool{false, true} {
		config, err := new(Access).wireConfig(exposed, slog.Default())
		if err != nil || config.RequireTLS || (config.Certificate != nil) != exposed {
			t.Errorf("exposed %v: got %+v, error %v", exposed, config, err)
		}
	}
	for _, access := range []Access{{TLSCert: "cert.pem"}, {TLSKey: "key.pem"}, {TLSCert: "absent.pem", TLSKey: "absent.pem"}} {
		if _, err := access.wireConfig(false, slog.Default()); err == nil {
			t.Errorf("%+v was accepted", access)
		}
	}
}
