package scripts_test

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/tests/harness"
)

type protocol string

const (
	simple   protocol = "simple"
	extended protocol = "extended"
	binary   protocol = "binary"
)

// exchange sends one step and spells the answer as a script does.
type exchange struct {
	t        *testing.T
	conn     *pgconn.PgConn
	protocol protocol
	step     *step

	// sent is the text that an error's position counts in.
	sent   string
	fields []pgproto3.FieldDescription
	// copying says that the statement's result is COPY data, and copyFormat of which kind.
	copying    bool
	copyFormat byte
	copied     []byte

	notices, lines []string
	// tags has the tag of every statement that succeeded, and plain says that lines has nothing else.
	tags  []string
	plain bool
}

func (e *exchange) run(ctx context.Context) {
	e.plain = true
	for e.send(); ; {
		message, err := e.conn.ReceiveMessage(ctx)
		if err != nil {
			e.t.Fatalf("line %d: %v", e.step.line, err)
		}
		if _, ready := message.(*pgproto3.ReadyForQuery); ready {
			break
		}
		e.receive(message)
	}
	e.plain = e.plain && e.notices == nil
	e.lines = strings.Split(strings.Join(append(e.notices, e.lines...), "\n"), "\n")
	for i, line := range e.lines {
		e.lines[i] = strings.ReplaceAll(strings.TrimRight(line, " "), "\t", tabMark)
	}
}

func (e *exchange) send() {
	wire := e.conn.Frontend()
	if e.sent = strings.Join(e.step.statements, ";\n"); e.protocol == simple {
		for i, param := range slices.Backward(e.step.params) {
			if param != harness.Null {
				param = "'" + strings.ReplaceAll(param, "'", "''") + "'"
			}
			e.sent = strings.ReplaceAll(e.sent, fmt.Sprint("$", i+1), param)
		}
		wire.Send(&pgproto3.Query{String: e.sent})
		harness.Check(e.t, wire.Flush())
		return
	}
	bind := &pgproto3.Bind{Parameters: make([][]byte, len(e.step.params))}
	for i, param := range e.step.params {
		if param != harness.Null {
			bind.Parameters[i] = []byte(param)
		}
	}
	if e.protocol == binary {
		bind.ResultFormatCodes = []int16{pgproto3.BinaryFormat}
	}
	for _, statement := range e.step.statements {
		wire.Send(&pgproto3.Parse{Query: statement})
		wire.Send(bind)
		wire.Send(&pgproto3.Describe{ObjectType: 'P'})
		wire.Send(&pgproto3.Execute{})
	}
	wire.Send(&pgproto3.Sync{})
	harness.Check(e.t, wire.Flush())
}

// sendData cuts the data without regard to lines or characters, as a client may.
func (e *exchange) sendData() {
	wire := e.conn.Frontend()
	for piece := range slices.Chunk(e.step.data, map[protocol]int{simple: 1 << 16, extended: 7, binary: 1}[e.protocol]) {
		wire.Send(&pgproto3.CopyData{Data: piece})
	}
	if wire.Send(&pgproto3.CopyDone{}); e.protocol != simple {
		wire.Send(&pgproto3.Sync{})
	}
	harness.Check(e.t, wire.Flush())
}

func (e *exchange) receive(message pgproto3.BackendMessage) {
	switch m := message.(type) {
	case *pgproto3.RowDescription:
		e.fields, e.plain = slices.Clone(m.Fields), false
		var names []string
		for _, field := range m.Fields {
			names = append(names, string(field.Name))
		}
		e.lines = append(e.lines, strings.Join(names, " | "))
	case *pgproto3.DataRow:
		var cells []string
		for i, value := range m.Values {
			cells = append(cells, e.spell(e.fields[i], value))
		}
		e.lines = append(e.lines, strings.Join(cells, " | "))
	case *pgproto3.CopyInResponse:
		e.sendData()
	case *pgproto3.CopyOutResponse:
		e.copying, e.copyFormat, e.plain = true, m.OverallFormat, false
	case *pgproto3.CopyData:
		e.copied = append(e.copied, m.Data...)
	case *pgproto3.CommandComplete:
		e.complete(string(m.CommandTag))
	case *pgproto3.NoticeResponse:
		e.notices = append(e.notices, e.report((*pgproto3.ErrorResponse)(m))...)
	case *pgproto3.ErrorResponse:
		// How much of a result comes before its error is not promised.
		e.lines, e.plain = append(slices.Clone(e.tags), e.report(m)...), false
	}
}

func (e *exchange) complete(tag string) {
	switch {
	case e.copying && e.copyFormat == pgproto3.BinaryFormat:
		for piece := range slices.Chunk(e.copied, 32) {
			e.lines = append(e.lines, hex.EncodeToString(piece))
		}
	case len(e.copied) > 0:
		e.lines = append(e.lines, strings.TrimSuffix(string(e.copied), "\n"))
	}
	if e.fields == nil {
		e.lines = append(e.lines, tag)
	}
	e.tags, e.fields, e.copying, e.copied = append(e.tags, tag), nil, false, nil
}

// spell turns a binary value into text with the server's own codecs. Other tests hold those to PostgreSQL.
func (e *exchange) spell(field pgproto3.FieldDescription, value []byte) string {
	switch {
	case (field.Format == pgproto3.BinaryFormat) != (e.protocol == binary):
		return "in the wrong format"
	case value == nil:
		return harness.Null
	case e.protocol != binary:
		return string(value)
	}
	t, _ := types.TypeByOID(field.DataTypeOID)
	zone, err := types.LoadZone(e.conn.ParameterStatus("TimeZone"))
	harness.Check(e.t, err)
	vector := types.NewVector(t)
	harness.Check(e.t, types.BinaryParser(t)(vector, value, zone))
	return string(types.TextFormatter(t)(nil, vector, 0, zone))
}

// report shows a position as the first words that it points at.
func (e *exchange) report(m *pgproto3.ErrorResponse) []string {
	lines := []string{m.Severity + " " + m.Code + ": " + m.Message}
	if sent := []rune(e.sent); m.Position > 0 {
		words := strings.Fields(string(sent[min(int(m.Position)-1, len(sent)):]))
		lines = append(lines, "  AT: "+strings.Join(words[:min(2, len(words))], " "))
	}
	for _, part := range [][2]string{{"DETAIL", m.Detail}, {"HINT", m.Hint}, {"CONTEXT", m.Where}} {
		if part[1] != "" {
			lines = append(lines, "  "+part[0]+": "+strings.ReplaceAll(part[1], "\n", "\n    "))
		}
	}
	return lines
}
