package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lookbackdb/lookback/server"
)

// A password is never a flag's value, which any user of the machine could read.
const passwordVariable = "LOOKBACK_PASSWORD"

type accessFlags struct {
	PasswordFile   string         `placeholder:"FILE" help:"File with the first password of the superuser \"lookback\". Or set LOOKBACK_PASSWORD."`
	ResetPassword  bool           `help:"Use that password even if the store has one already."`
	TLSCert        string         `name:"tls-cert" placeholder:"FILE" help:"Certificate chain, in PEM."`
	TLSKey         string         `name:"tls-key" placeholder:"FILE" help:"Its private key, in PEM."`
	TLS            server.TLSMode `name:"tls" enum:"auto,required,optional" default:"auto" help:"Whether clients must use TLS: required, optional, or auto, which requires it if a certificate is given."`
	HTTPHost       []string       `name:"http-host" placeholder:"NAME" help:"Further host names under which the console answers, such as a proxy's."`
	MaxConnections int            `default:"1000" help:"Most sessions at once."`
	StartupTimeout time.Duration  `default:"30s" help:"Time that a client has to log in."`
	IdleTimeout    time.Duration  `default:"30m" help:"Time that a transaction may be idle while it pins old data."`
}

func (f *accessFlags) access() (server.Access, error) {
	password, err := f.password()
	switch {
	case err != nil:
	case f.ResetPassword && password == "":
		err = errors.New("--reset-password needs " + passwordVariable + " or --password-file")
	case f.MaxConnections < 1 || f.StartupTimeout <= 0 || f.IdleTimeout <= 0:
		err = errors.New("--max-connections, --startup-timeout and --idle-timeout must be positive")
	}
	return server.Access{
		Password: password, ResetPassword: f.ResetPassword, TLSCert: f.TLSCert, TLSKey: f.TLSKey, TLSMode: f.TLS, HTTPHosts: f.HTTPHost,
		MaxConnections: f.MaxConnections, StartupTimeout: f.StartupTimeout, IdleTimeout: f.IdleTimeout,
	}, err
}

func (f *accessFlags) password() (string, error) {
	password := os.Getenv(passwordVariable)
	switch {
	case f.PasswordFile == "":
		return password, nil
	case password != "":
		return "", errors.New("give " + passwordVariable + " or --password-file, not both")
	}
	return readCredential("password", f.PasswordFile)
}

// readCredential leaves out what an editor adds: a byte-order mark and a line end.
func readCredential(what, path string) (string, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the %s: %w", what, err)
	}
	credential := strings.TrimRight(string(text), "\r\n")
	if credential == "" {
		return "", fmt.Errorf("the %s file %s is empty", what, path)
	}
	return credential, nil
}
