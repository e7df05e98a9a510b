package pgwire_test

import (
	"bytes"
	"context"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/pgwire/copyformat"
	"github.com/lookbackdb/lookback/sql/types"
)

// fakeBackend has a few one-word statements (see fakeStatement.Execute) and a counter for a database.
// It fails the test if a result is leaked, closed twice or open at a commit.
type fakeBackend struct {
	tb                          testing.TB
	committed, sessions, asleep atomic.Int64
	produced                    atomic.Int64
}

func (b *fakeBackend) Connect(client pgwire.Client, parameters map[string]string) (pgwire.Session, error) {
	if parameters["user"] == "refused" {
		return nil, types.Errorf(types.InvalidAuthorization, "refused")
	}
	b.sessions.Add(1)
	client.ReportSetting("database", parameters["database"])
	s := &fakeSession{backend: b, client: client, status: pgwire.TxIdle}
	s.lookup = s.newLookup()
	return s, nil
}

type fakeSession struct {
	backend  *fakeBackend
	client   pgwire.Client
	status   pgwire.TxStatus
	pending  int64
	poisoned bool
	open     int
	script   []byte
	lookup   *fakeResult
}

func (s *fakeSession) Script(ctx context.Context, text []byte) (pgwire.Script, error) {
	s.script = text
	return s, nil
}

func (s *fakeSession) IdleLimit(bool) time.Duration { return 0 }

func (s *fakeSession) Remaining() int { return min(len(s.script), 1) }

func (s *fakeSession) Next(ctx context.Context) (pgwire.Result, error) {
	var text []byte
	if text, s.script, _ = bytes.Cut(s.script, []byte(";")); string(text) == "lookup" {
		return s.lookup.start(), nil
	}
	statement, err := s.Prepare(ctx, string(text)+" ", nil)
	if err != nil {
		return nil, err
	}
	return statement.Execute(ctx, nil)
}

func (s *fakeSession) Prepare(_ context.Context, text string, params []types.Type) (pgwire.Statement, error) {
	if at := strings.IndexByte(text, '?'); at >= 0 {
		return nil, types.Errorf(types.SyntaxError, "message").At(at).WithDetail("detail").WithHint("hint").Within("where")
	}
	statement := &fakeStatement{session: s, empty: text == ""}
	statement.verb, statement.argument, _ = strings.Cut(strings.TrimSpace(text), " ")
	switch statement.verb {
	case "rows", "rows_then_panic", "altered":
		statement.fields = []types.Field{{Name: "n", Type: types.Int8}}
	case "lookup":
		statement.params, statement.fields = []types.Type{types.Text}, s.lookup.fields
	case "echo":
		for _, t := range params {
			if t == types.Unknown {
				t = types.Text
			}
			statement.params, statement.fields = append(statement.params, t), append(statement.fields, types.Field{Name: "p", Type: t})
		}
	}
	return statement, nil
}

func (s *fakeSession) Sync(ctx context.Context) error {
	if s.status != pgwire.TxIdle {
		return nil
	}
	if s.open != 0 {
		s.backend.tb.Errorf("%d results are open at a commit", s.open)
	}
	return s.commit(ctx)
}

func (s *fakeSession) commit(ctx context.Context) error {
	if s.status = pgwire.TxIdle; s.poisoned {
		return types.Errorf(types.SerializationFailure, "poisoned")
	}
	if ctx.Err() == nil {
		s.backend.committed.Add(s.pending)
	}
	s.pending = 0
	return ctx.Err()
}

func (s *fakeSession) Fail() {
	if s.pending, s.poisoned = 0, false; s.status == pgwire.TxOpen {
		s.status = pgwire.TxFailed
	}
}

func (s *fakeSession) Status() pgwire.TxStatus { return s.status }
func (s *fakeSession) Zone() *time.Location    { return time.UTC }

func (s *fakeSession) Close() {
	if s.open != 0 {
		s.backend.tb.Errorf("%d results are open at the end of a session", s.open)
	}
	s.backend.sessions.Add(-1)
}

func (s *fakeSession) newLookup() *fakeResult {
	r := &fakeResult{session: s, tag: "SELECT", batch: types.NewBatch(types.Text, types.Int8, types.Int8)}
	r.batch.Columns[0].AppendString("u1234")
	r.batch.Columns[1].AppendInt(3)
	r.batch.Columns[2].AppendInt(170_000)
	for i := range 6 {
		r.batch.Columns = append(r.batch.Columns, &types.Vector{Type: types.Float8, Floats: []float64{1234.56 / float64(i+1)}})
	}
	for i, column := range r.batch.Columns {
		r.fields = append(r.fields, types.Field{Name: "feature_" + strconv.Itoa(i), Type: column.Type})
	}
	r.batch.Len = 1
	return r
}

type fakeStatement struct {
	session        *fakeSession
	verb, argument string
	empty          bool
	params         []types.Type
	fields         []types.Field
}

func (f *fakeStatement) Params() []types.Type  { return f.params }
func (f *fakeStatement) Fields() []types.Field { return f.fields }

func (f *fakeStatement) UTCParams() []int { return nil }

func (f *fakeStatement) Execute(ctx context.Context, params []*types.Vector) (pgwire.Result, error) {
	s := f.session
	switch {
	case f.empty:
		return nil, nil
	case s.status == pgwire.TxFailed && f.verb != "rollback":
		return nil, types.Errorf(types.InFailedTransaction, "aborted")
	case f.verb == "lookup" && s.open == 0:
		return s.lookup.start(), nil
	}
	r := &fakeResult{session: s, fields: f.fields, tag: strings.ToUpper(f.verb)}
	switch f.verb {
	case "rows", "rows_then_panic":
		r.rows, _ = strconv.ParseInt(f.argument, 10, 64)
		r.tag, r.panics = "SELECT", f.verb != "rows"
	case "echo":
		r.batch = &types.Batch{Columns: params, Len: 1}
	case "altered":
		r.fields = []types.Field{{Name: "n", Type: types.Text}}
	default:
		if err := f.command(ctx); err != nil {
			return nil, err
		}
	}
	return r.start(), nil
}

func (f *fakeStatement) command(ctx context.Context) error {
	switch s := f.session; f.verb {
	case "write":
		s.pending++
	case "poison":
		s.poisoned = true
	case "begin":
		s.status = pgwire.TxOpen
	case "commit":
		return s.commit(ctx)
	case "rollback":
		s.status, s.pending = pgwire.TxIdle, 0
	case "notice":
		s.client.Notice("WARNING", types.Errorf(types.Warning, "bad \x00\xff bytes"))
	case "deallocate":
		if f.argument == "all" {
			s.client.DeallocateAll()
		} else if !s.client.Deallocate(f.argument) {
			return types.Errorf(types.InvalidStatementName, "absent")
		}
	case "sleep":
		s.backend.asleep.Add(1)
		defer s.backend.asleep.Add(-1)
		<-ctx.Done()
		return ctx.Err()
	case "panic":
		panic("a bug")
	case "load", "unload":
		return f.copy(ctx)
	default:
		return types.Errorf(types.DivisionByZero, "fails")
	}
	return nil
}

// copy moves one bigint column. "load nothing" and "load failing" end before reading.
func (f *fakeStatement) copy(ctx context.Context) error {
	s, fields := f.session, []types.Field{{Name: "n", Type: types.Int8}}
	if f.verb == "unload" {
		options, err := copyformat.NewOptions(copyformat.To, []copyformat.Option{{Name: "format", Value: f.argument, HasValue: true}})
		if err != nil {
			return err
		}
		writer, err := s.client.CopyOut(fields, options)
		if err != nil {
			return err
		}
		if err := writer.Write(&types.Batch{Columns: []*types.Vector{{Type: types.Int8, Ints: []int64{1, 2}}}, Len: 2}); err != nil {
			return err
		}
		return writer.Finish()
	}
	reader, err := s.client.CopyIn("t", fields, pgwire.CopyOptions{})
	if err == nil && f.argument == "failing" {
		err = types.Errorf(types.DiskFull, "full")
	}
	for err == nil && f.argument != "nothing" {
		var batch *types.Batch
		if batch, err = reader.Next(ctx); batch == nil {
			break
		}
		for _, n := range batch.Columns[0].Ints {
			s.pending += n
		}
	}
	return err
}

// fakeResult yields its batch if it has one, and otherwise counts up to rows, three to a batch.
type fakeResult struct {
	session    *fakeSession
	fields     []types.Field
	tag        string
	batch      *types.Batch
	rows, sent int64
	panics     bool
}

func (r *fakeResult) start() *fakeResult {
	r.session.open++
	r.sent = 0
	return r
}

func (r *fakeResult) Fields() []types.Field { return r.fields }
func (r *fakeResult) Close()                { r.session.open-- }

func (r *fakeResult) Next(context.Context) (*types.Batch, error) {
	if r.batch != nil && r.sent == 0 {
		r.sent++
		return r.batch, nil
	}
	if r.sent >= r.rows {
		if r.panics {
			// A batch that lacks its column panics in the middle of a DataRow.
			return &types.Batch{Len: 1}, nil
		}
		return nil, nil
	}
	batch := types.NewBatch(types.Int8)
	for ; batch.Len < 3 && r.sent < r.rows; batch.Len++ {
		r.sent++
		batch.Columns[0].AppendInt(r.sent)
	}
	r.session.backend.produced.Store(r.sent)
	return batch, nil
}

func (r *fakeResult) AppendTag(dst []byte, sent int64) []byte {
	if dst = append(dst, r.tag...); r.fields == nil {
		return dst
	}
	return strconv.AppendInt(append(dst, ' '), sent, 10)
}
