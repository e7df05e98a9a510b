package access_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

// converse sends steps and a Sync, and returns the rows, column names, tags, SQLSTATEs and status that come back.
// A step in lower case is a message, in which the portal "-" is the unnamed one. Any other is a statement to run.
func converse(t *testing.T, conn *pgx.Conn, steps ...string) string {
	wire := conn.PgConn().Frontend()
	for _, step := range steps {
		verb, rest, _ := strings.Cut(step, " ")
		portal, argument, _ := strings.Cut(strings.TrimPrefix(rest, "-"), " ")
		switch verb {
		case "parse":
			wire.Send(&pgproto3.Parse{Query: rest})
		case "prepare":
			wire.Send(&pgproto3.Parse{Name: portal, Query: argument})
		case "bind":
			wire.Send(&pgproto3.Bind{DestinationPortal: portal, PreparedStatement: argument})
		case "describe":
			wire.Send(&pgproto3.Describe{ObjectType: 'P', Name: portal})
		case "close":
			wire.Send(&pgproto3.Close{ObjectType: 'P', Name: portal})
		case "execute":
			limit, err := strconv.ParseUint(argument, 10, 32)
			harness.Check(t, err)
			wire.Send(&pgproto3.Execute{Portal: portal, MaxRows: uint32(limit)})
		default:
			wire.Send(&pgproto3.Parse{Query: step})
			wire.Send(&pgproto3.Bind{})
			wire.Send(&pgproto3.Execute{})
		}
	}
	wire.Send(&pgproto3.Sync{})
	for said := []string(nil); ; {
		switch m := answer(t, wire).(type) {
		case *pgproto3.RowDescription:
			said = append(said, "("+string(m.Fields[0].Name)+")")
		case *pgproto3.DataRow:
			said = append(said, string(m.Values[0]))
		case *pgproto3.PortalSuspended:
			said = append(said, "...")
		case *pgproto3.CommandComplete:
			said = append(said, string(m.CommandTag))
		case *pgproto3.ErrorResponse:
			said = append(said, m.Code)
		case *pgproto3.ReadyForQuery:
			return strings.Join(append(said, string(m.TxStatus)), " ")
		}
	}
}

// Steps are split by commas, and exchanges by semicolons.
var portalConversations = map[string]string{
	"a portal resumes":              "BEGIN, parse FIVE, bind p, execute p 2; execute p 3; execute p 1; execute p 1; COMMIT; execute p 1",
	"a Sync ends one with no block": "parse FIVE, bind p, execute p 2; execute p 2",
	"SQL moves and closes a portal": "BEGIN, parse FIVE, bind p, MOVE 1 p, execute p 1, FETCH 1 p, MOVE ALL p, execute p 1; CLOSE p, execute p 1",
	"the protocol reads a cursor":   "BEGIN, DECLARE c CURSOR FOR FIVE, describe c, execute c 2, FETCH c, execute c 0, FETCH c; close c, FETCH c",
	"they share their names":        "BEGIN, parse FIVE, bind p, DECLARE p CURSOR FOR FIVE",
	"a FETCH is suspended":          "BEGIN, DECLARE c CURSOR FOR FIVE, parse FETCH 3 c, bind f, execute f 1; execute f 0, FETCH c",
	"a FETCH follows its name":      "BEGIN, prepare f FETCH c, DECLARE c CURSOR FOR FIVE, bind - f, describe -, execute - 0, CLOSE c, DECLARE c CURSOR FOR SELECT true AS yes, bind - f, describe -, execute - 0",
	"a portal cannot fetch itself":  "BEGIN, DECLARE p CURSOR FOR FIVE, prepare f FETCH p, CLOSE p, bind p f, CLOSE ALL, execute p 0; ROLLBACK, BEGIN, parse MOVE p, bind p, execute p 0",
	"a portal cannot close itself":  "BEGIN, parse CLOSE p, bind p, execute p 0",
	"a savepoint keeps earlier":     "BEGIN, prepare s FIVE, bind p s, execute p 1, SAVEPOINT a, bind q s, execute q 1, SELECT nothing; execute p 1; ROLLBACK TO a, execute p 1, execute q 1",
	"a held cursor outlives a Sync": "DECLARE c CURSOR WITH HOLD FOR FIVE, execute c 1; execute c 1; SELECT nothing; FETCH ALL c",
	"an error undoes a held cursor": "DECLARE c CURSOR WITH HOLD FOR FIVE, SELECT nothing; FETCH c",
	"statements share their names":  "prepare s FIVE, EXECUTE s, PREPARE t AS FIVE, bind - t, execute - 1; PREPARE s AS FIVE; DEALLOCATE s, bind - s",
	"DISCARD ALL forgets":           "prepare s FIVE; DISCARD ALL; bind - s",
}

func TestPortalsBehaveAsInPostgreSQL(t *testing.T) {
	oracle, lookback := postgres.Server(t), harness.Start(t, server.Config{Memory: 16 << 20})
	for name, conversation := range portalConversations {
		t.Run(name, func(t *testing.T) {
			theirs, ours := oracle.Connect(t), lookback.Connect(t)
			for exchange := range strings.SplitSeq(conversation, "; ") {
				steps := strings.Split(exchange, ", ")
				for i := range steps {
					steps[i] = strings.ReplaceAll(steps[i], "FIVE", "SELECT generate_series(1, 5) AS n")
				}
				wantText(t, exchange, converse(t, ours, steps...), converse(t, theirs, steps...))
			}
		})
	}
}

func TestExecuteCannotLeadToItself(t *testing.T) {
	conn := harness.Start(t, server.Config{Memory: 16 << 20}).Connect(t)
	wantText(t, "answer", converse(t, conn, "prepare loop EXECUTE loop", "EXECUTE loop"), "0A000 I")
}
