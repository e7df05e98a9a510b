package console

import (
	"cmp"
	"context"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/sql/lex"
	"github.com/lookbackdb/lookback/sql/types"
)

const mostNotices = 100

// outcome is what a script came to. Its statements run as in psql: one by one, up to the first that fails.
type outcome struct {
	Results []*result    `json:"results"`
	Notices []*complaint `json:"notices"`
	Error   *complaint   `json:"error,omitzero"`
	// Transaction is the protocol's letter: I for none, T for an open one and E for a failed one.
	Transaction  string  `json:"transaction"`
	Milliseconds float64 `json:"milliseconds"`
}

func (c *connection) run(ctx context.Context, script string) *outcome {
	defer c.cancelWhen(ctx)()
	c.notices = []*complaint{}
	out, room, began := &outcome{Results: []*result{}}, mostScriptBytes, time.Now()
	if err := types.CheckText([]byte(script)); err != nil {
		out.Error, script = complaintOf(err), ""
	}
	for _, at := range statementsOf(script) {
		if ctx.Err() != nil {
			out.Error = complaintOf(types.Errorf(types.QueryCanceled, "canceling statement due to user request"))
			break
		}
		r := &result{Rows: [][]*string{}, room: &room}
		err := c.execute(script[at.start:at.end], r)
		if err == nil || len(r.Rows) > 0 {
			out.Results = append(out.Results, r)
		}
		if err != nil {
			if r.Tag, out.Error = "", complaintOf(err); out.Error.Position > 0 {
				out.Error.Position += utf8.RuneCountInString(script[:at.start])
			}
			break
		}
	}
	out.Notices, out.Transaction, out.Milliseconds = c.notices, string(c.wire.TxStatus()), time.Since(began).Seconds()*1000
	return out
}

type span struct{ start, end int }

// statementsOf cuts a script at its semicolons. What the lexer refuses goes whole to the server, which says why.
func statementsOf(script string) (statements []span) {
	var lexer lex.Lexer
	var token lex.Token
	start, empty := 0, true
	for err := lexer.Reset([]byte(script)); ; {
		if err == nil {
			err = lexer.Next(&token)
		}
		switch {
		case err != nil:
			return append(statements, span{start, len(script)})
		case token.Kind != lex.End && (token.Kind != lex.Symbol || token.Value[0] != ';'):
			if empty {
				start, empty = token.Offset, false
			}
			continue
		case !empty:
			statements = append(statements, span{start, token.End})
		}
		if start, empty = token.End, true; token.Kind == lex.End {
			return statements
		}
	}
}

// execute uses the extended protocol, in which the server stops at the row cap with no harm to a write or a transaction.
func (c *connection) execute(statement string, r *result) error {
	c.send(&pgproto3.Parse{Query: statement}, &pgproto3.Bind{}, &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{MaxRows: mostRows + 1}, &pgproto3.Flush{})
	finish := []pgproto3.FrontendMessage{&pgproto3.Close{ObjectType: 'P'}, &pgproto3.Sync{}}
	var failure error
	for {
		message, err := c.wire.ReceiveMessage(context.Background())
		if err != nil {
			c.close()
			return err
		}
		switch m := message.(type) {
		case *pgproto3.RowDescription:
			r.describe(m.Fields)
		case *pgproto3.DataRow:
			r.add(m.Values)
		case *pgproto3.CopyData:
			r.addCopied(m.Data)
		case *pgproto3.CopyInResponse:
			c.send(&pgproto3.CopyFail{Message: "the console has no standard input. Use lookback load or psql"})
		case *pgproto3.ReadyForQuery:
			return failure
		case *pgproto3.ErrorResponse:
			failure = cmp.Or(failure, error(pgconn.ErrorResponseToPgError(m)))
		case *pgproto3.CommandComplete:
			r.Tag = string(m.CommandTag)
		}
		switch message.(type) {
		case *pgproto3.CommandComplete, *pgproto3.PortalSuspended, *pgproto3.EmptyQueryResponse, *pgproto3.ErrorResponse:
			// The commit at Sync can still fail, and that must not be answered with a second Sync.
			c.send(finish...)
			finish = nil
		}
	}
}

// send leaves a failure to the next read, which may yet find the server's reason.
func (c *connection) send(messages ...pgproto3.FrontendMessage) {
	for _, message := range messages {
		c.wire.Frontend().Send(message)
	}
	_ = c.wire.Frontend().Flush()
}
