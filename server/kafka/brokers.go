// Package kafka reads topics into streams, and writes changes to topics.
package kafka

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
)

// requestTimeout bounds one attempt to reach a broker or the registry.
const requestTimeout = 10 * time.Second

// endpoint is the options that a source and a sink share: where the topic is, and how to get in.
// Certificates are given as PEM text, so that no option can make the server read one of its files.
type endpoint struct {
	brokers []string
	topic   string
	tls     *tls.Config
	sasl    sasl.Mechanism
	// registry is nil without a schema_registry.
	registry *sr.Client
}

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// readEndpoint leaves its errors in the options.
func readEndpoint(o *connector.Options) endpoint {
	e := endpoint{brokers: strings.Split(o.Required("brokers"), ","), topic: o.Required("topic")}
	for i, broker := range e.brokers {
		e.brokers[i] = strings.TrimSpace(broker)
		host, port, err := net.SplitHostPort(e.brokers[i])
		if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil || host == "" || strings.ContainsAny(host, "/@") {
			o.Invalid("brokers", "Use host:port, with commas between several.")
		}
	}
	if !topicName.MatchString(e.topic) {
		o.Invalid("topic", "A topic's name has at most 249 letters, digits, dots, dashes and underscores.")
	}
	config := o.TLS()
	if o.Bool("tls", o.Has("tls_ca") || o.Has("tls_certificate")) {
		e.tls = config
	}
	e.sasl, e.registry = readSASL(o), readRegistry(o, config)
	return e
}

func readSASL(o *connector.Options) sasl.Mechanism {
	mechanism := o.Choice("sasl_mechanism", "plain", "scram-sha-256", "scram-sha-512")
	user, password := o.Private("sasl_username"), o.Secret("sasl_password")
	switch {
	case user+password == "" && !o.Has("sasl_mechanism"):
		return nil
	case user == "" || password == "" || !o.Has("sasl_mechanism"):
		o.Fail(types.Errorf(types.InvalidParameterValue, "options sasl_mechanism, sasl_username and sasl_password go together"))
		return nil
	case mechanism == "plain":
		return plain.Auth{User: user, Pass: password}.AsMechanism()
	case mechanism == "scram-sha-256":
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism()
	}
	return scram.Auth{User: user, Pass: password}.AsSha512Mechanism()
}

func readRegistry(o *connector.Options, config *tls.Config) *sr.Client {
	address := o.Text("schema_registry", "")
	user, password := o.Private("schema_registry_username"), o.Secret("schema_registry_password")
	if address+user+password == "" {
		return nil
	}
	if u, err := url.Parse(address); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery+u.Fragment != "" {
		o.Invalid("schema_registry", "Use an http or https URL. A login goes in schema_registry_username and schema_registry_password.")
		return nil
	}
	options := []sr.ClientOpt{sr.URLs(strings.TrimSuffix(address, "/")), sr.HTTPClient(&http.Client{
		// Requests are rare, and an idle connection would outlive its connector.
		Timeout: requestTimeout, Transport: &http.Transport{TLSClientConfig: config.Clone(), DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})}
	if user+password != "" {
		options = append(options, sr.BasicAuth(user, password))
	}
	client, err := sr.NewClient(options...)
	o.Fail(err)
	return client
}

// newClient returns a client of the brokers. It connects when it is first used.
func (e *endpoint) newClient(more ...kgo.Opt) (*kgo.Client, error) {
	options := []kgo.Opt{kgo.SeedBrokers(e.brokers...), kgo.ClientID("lookback"), kgo.DialTimeout(requestTimeout), kgo.DisableClientMetrics()}
	if e.tls != nil {
		options = append(options, kgo.DialTLSConfig(e.tls))
	}
	if e.sasl != nil {
		options = append(options, kgo.SASL(e.sasl))
	}
	return kgo.NewClient(append(options, more...)...)
}
