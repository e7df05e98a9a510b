package connector

import (
	"crypto/tls"
	"crypto/x509"
)

// TLS reads the options tls_ca, tls_certificate and tls_key. They hold PEM text, so that none can make the server read one of its files.
func (o *Options) TLS() *tls.Config {
	const asText = "Give the PEM text itself, not the name of a file."
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if o.Has("tls_ca") {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(o.Private("tls_ca"))) {
			o.Invalid("tls_ca", asText)
		}
	}
	if certificate, key := o.Private("tls_certificate"), o.Secret("tls_key"); certificate+key != "" {
		pair, err := tls.X509KeyPair([]byte(certificate), []byte(key))
		if config.Certificates = []tls.Certificate{pair}; err != nil {
			o.Invalid("tls_certificate", "It needs the tls_key that matches it. "+asText)
		}
	}
	return config
}
