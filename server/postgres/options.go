package postgres

import (
	"cmp"
	"crypto/tls"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
)

// sourceOptions is a source's options.
type sourceOptions struct {
	address
	table string
	// publication is one that the user made, or empty if the source makes its own.
	publication           string
	snapshot, insertsOnly bool
	// original is empty while the source is being defined.
	original connector.Names
}

// address is where the upstream is and how to get in. None of it may show in a message.
type address struct {
	host, database, user, password string
	port                           uint16
	sslMode, channelBinding        string
	tls                            *tls.Config
}

func readSourceOptions(o *connector.Options) (*sourceOptions, error) {
	s := &sourceOptions{
		address: readAddress(o), table: o.Required("table"), publication: o.Text("publication", ""),
		snapshot: o.Bool("snapshot", true), insertsOnly: o.Choice("changes", "all", "inserts") == "inserts",
	}
	return s, o.Err()
}

// readAddress parses the URL itself, because libpq's syntax can name the server's own files and sockets.
func readAddress(o *connector.Options) address {
	const form = "Use postgres://user:password@host:port/database, with one host reached over TCP, and percent-encode any special characters."
	a := address{tls: o.TLS()}
	if !o.Has("url") {
		o.Required("url")
	}
	u, err := url.Parse(o.Private("url"))
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" || u.Fragment != "" {
		o.Invalid("url", form)
		return a
	}
	a.password, _ = u.User.Password()
	a.host, a.user = u.Hostname(), u.User.Username()
	a.database = cmp.Or(strings.TrimPrefix(u.Path, "/"), a.user)
	port, err := strconv.ParseUint(cmp.Or(u.Port(), "5432"), 10, 16)
	if a.port = uint16(port); err != nil || port == 0 || a.host == "" || a.user == "" ||
		strings.ContainsAny(a.host, `/\,`) || strings.ContainsRune(a.user+a.password+a.database, 0) {
		o.Invalid("url", form)
	}
	if a.password != "" && !o.IsSecret("url") {
		o.Fail(types.Errorf(types.InvalidParameterValue, `option "url" has a password, so it must be given as a SECRET`).
			WithHint("Store the URL with CREATE SECRET name, and write url = SECRET name."))
	}
	a.readParameters(o, u.RawQuery)
	return a
}

func (a *address) readParameters(o *connector.Options, query string) {
	parameters, err := url.ParseQuery(query)
	take := func(name string, words ...string) string {
		word := cmp.Or(parameters.Get(name), words[0])
		if !slices.Contains(words, word) || len(parameters[name]) > 1 {
			o.Invalid("url", "Its "+name+" is one of: "+strings.Join(words, ", ")+".")
		}
		parameters.Del(name)
		return word
	}
	modes := []string{"prefer", "disable", "require", "verify-full"}
	if a.tls.RootCAs != nil {
		modes = []string{"verify-full"}
	}
	a.sslMode, a.channelBinding = take("sslmode", modes...), take("channel_binding", "prefer", "disable", "require")
	if err != nil || len(parameters) > 0 {
		o.Invalid("url", "It takes only the parameters sslmode and channel_binding. Certificates go in tls_ca, tls_certificate and tls_key.")
	}
}
