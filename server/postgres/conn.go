package postgres

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// requestTimeout bounds connecting, and each request that has no reason to wait.
const requestTimeout = 10 * time.Second

// sessionSettings fixes how values are spelled, whatever the database and the role have set, and lifts the
// limits that a long snapshot would meet. With row_security off, a policy is an error and never hides rows.
const sessionSettings = `SELECT pg_catalog.set_config(name, wanted, false) FROM pg_catalog.pg_settings JOIN (VALUES
	('datestyle', 'ISO, MDY'), ('intervalstyle', 'postgres'), ('timezone', 'UTC'), ('extra_float_digits', '3'), ('bytea_output', 'hex'),
	('lc_monetary', 'C'), ('row_security', 'off'), ('statement_timeout', '0'), ('lock_timeout', '0'), ('transaction_timeout', '0'),
	('idle_in_transaction_session_timeout', '0'), ('idle_session_timeout', '0'),
	('client_encoding', CASE pg_catalog.current_setting('server_encoding') WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END)
) AS ours (lowered, wanted) ON pg_catalog.lower(name) = lowered`

// conn is a session upstream. It uses only the simple protocol, which is all that a replication session has.
type conn struct{ *pgconn.PgConn }

type connKind bool

const (
	ordinary    connKind = false
	replication connKind = true
)

func (a *address) connect(ctx context.Context, kind connKind) (conn, error) {
	config, err := blankConfig()
	if err != nil {
		return conn{}, err
	}
	config.Host, config.Port, config.Database, config.User, config.Password = a.host, a.port, a.database, a.user, a.password
	config.ChannelBinding, config.RuntimeParams = a.channelBinding, map[string]string{"application_name": "lookback"}
	if kind == replication {
		config.RuntimeParams["replication"] = "database"
	}
	if a.sslMode != "disable" {
		config.TLSConfig = a.tls.Clone()
		config.TLSConfig.ServerName, config.TLSConfig.InsecureSkipVerify = a.host, a.sslMode != "verify-full"
	}
	if a.sslMode == "prefer" {
		config.Fallbacks = []*pgconn.FallbackConfig{{Host: a.host, Port: a.port}}
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var c conn
	if c.PgConn, err = pgconn.ConnectConfig(ctx, config); err != nil {
		failure := upstreamError(err)
		hide := strings.NewReplacer(`"`+a.user+`"`, "(hidden)", `"`+a.database+`"`, "(hidden)")
		failure.Message, failure.Detail = "could not connect to the "+hide.Replace(failure.Message), hide.Replace(failure.Detail)
		return conn{}, failure
	}
	if err := c.exec(ctx, sessionSettings); err != nil {
		c.close()
		return conn{}, err
	}
	return c, nil
}

// blankConfig returns a configuration that owes nothing to this server's environment or files.
// pgconn accepts only one that it has parsed, so each setting that it would look for is given.
func blankConfig() (*pgconn.Config, error) {
	text := `host=none port=1 dbname=none user=none password=none connect_timeout=0 sslmode=disable sslrootcert='' sslcert='' sslkey=''
		sslcertmode=allow sslnegotiation=postgres target_session_attrs=any min_protocol_version=3.0 max_protocol_version=3.0
		channel_binding=prefer require_auth=''`
	if os.Getenv("PGSERVICE") == "" {
		return pgconn.ParseConfig(text)
	}
	// A service cannot be unset, only replaced by an empty one.
	file, err := os.CreateTemp("", "lookback-service-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	if _, err = file.WriteString("[none]\n"); errors.Join(err, file.Close()) != nil {
		return nil, errors.New("could not write a temporary file")
	}
	return pgconn.ParseConfig(text + " service=none servicefile=" + quoted(file.Name(), `\'`))
}

func (c conn) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	// The socket is closed whether or not the goodbye was sent.
	_ = c.Close(ctx)
}

// query returns the rows of the last statement as text, with NULL as the empty string.
func (c conn) query(ctx context.Context, sql string) (rows [][]string, err error) {
	results, err := c.Exec(ctx, sql).ReadAll()
	if err != nil {
		return nil, upstreamError(err)
	}
	for _, values := range results[len(results)-1].Rows {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = string(value)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (c conn) exec(ctx context.Context, sql string) error {
	_, err := c.query(ctx, sql)
	return err
}

// scan reads the first row of a query into some strings, which it leaves alone if there is none.
func (c conn) scan(ctx context.Context, sql string, into ...*string) error {
	rows, err := c.query(ctx, sql)
	for i := 0; len(rows) > 0 && i < len(into); i++ {
		*into[i] = rows[0][i]
	}
	return err
}

// yes is how PostgreSQL spells true.
const yes = "t"

// literal quotes a string, whatever standard_conforming_strings is.
func literal(s string) string { return "E" + quoted(s, `''`) }

func quoted(s, quote string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, quote).Replace(s) + "'"
}

func identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func literals(values []string) string {
	values = slices.Clone(values)
	for i, value := range values {
		values[i] = literal(value)
	}
	return strings.Join(values, ", ")
}
