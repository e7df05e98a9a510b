package system

import (
	"math"
	"time"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/types"
)

// peer is a session, as another sees it.
type peer struct {
	pgwire.Connection
	// hidden says that it is another role's, of which only the user and the database show.
	hidden bool
}

func peers(state *State) (all []peer) {
	for _, c := range state.Connections() {
		if state.Rights.Superuser || c.User == state.Session.User() {
			all = append(all, peer{Connection: c})
		} else {
			all = append(all, peer{pgwire.Connection{ProcessID: c.ProcessID, User: c.User, Database: c.Database, TLS: c.TLS}, true})
		}
	}
	return all
}

func (p peer) state() string {
	switch {
	case p.hidden:
		return ""
	case p.Busy:
		return "active"
	case p.Status == pgwire.TxOpen:
		return "idle in transaction"
	case p.Status == pgwire.TxFailed:
		return "idle in transaction (aborted)"
	}
	return "idle"
}

func (p peer) query() string {
	if p.hidden {
		return "<insufficient privilege>"
	}
	return sql.Redact(p.Query)
}

func peerTime(name string, value func(peer) time.Time) column[peer] {
	return number(name, types.TimestampTZ, func(p peer) int64 {
		if value(p).IsZero() {
			return math.MinInt64
		}
		return value(p).UnixMicro()
	})
}

var activity = newTable("lookback.activity", peers,
	number("pid", types.Int4, func(p peer) int64 { return int64(p.ProcessID) }),
	text("user_name", func(p peer) string { return p.User }),
	text("database", func(p peer) string { return p.Database }),
	text("client", func(p peer) string { return p.Address }),
	boolean("tls", func(p peer) bool { return p.TLS }),
	text("state", peer.state),
	text("query", peer.query),
	peerTime("connected_at", func(p peer) time.Time { return p.Start }),
	peerTime("transaction_started_at", func(p peer) time.Time { return p.TransactionStart }),
	peerTime("query_started_at", func(p peer) time.Time { return p.QueryStart }),
)
