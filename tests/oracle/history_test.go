package oracle_test

import (
	"context"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

// history is a server, and what it should hold.
type history struct {
	t      *testing.T
	seed   uint64
	rng    *rand.Rand
	clock  *harness.Clock
	server *harness.Server
	conn   *pgx.Conn

	// events are those that conn can see, by time and arrival.
	events []*event
	lastID int64
	// created are the shapes that have views, and waiting the others.
	created, waiting []shape
	// inputs names the views that exist for shapes to read.
	inputs map[string]bool
}

func newHistory(t *testing.T, seed uint64) *history {
	h := &history{t: t, seed: seed, rng: rand.New(rand.NewPCG(seed, 0)), inputs: map[string]bool{}}
	h.clock = harness.NewClock(time.UnixMicro(origin))
	h.server = harness.Start(t, server.Config{Memory: pick[int64](h.rng, 4<<20, 16<<20, 256<<20), Clock: h.clock.Now})
	h.conn, h.waiting = h.server.Connect(t), slices.Clone(shapes)
	h.rng.Shuffle(len(h.waiting), func(i, j int) { h.waiting[i], h.waiting[j] = h.waiting[j], h.waiting[i] })
	h.exec("CREATE STREAM events (" + fmt.Sprintf(eventColumns, "KEY", "EVENT TIME") + ")")
	return h
}

func (h *history) exec(sql string) {
	h.t.Helper()
	h.t.Logf("%.60s", sql)
	harness.Exec(h.t, h.conn, sql)
}

// createViews gives more shapes a materialized view, and a plain one of the same query.
func (h *history) createViews(count int) {
	for _, s := range h.waiting[:count] {
		for _, view := range s.views {
			if !h.inputs[view.name] {
				h.inputs[view.name] = true
				h.exec(fmt.Sprintf("CREATE %s %s AS %s", view.kind, view.name, view.sql))
			}
		}
		h.exec("CREATE MATERIALIZED VIEW " + s.name + " AS " + s.query())
		h.exec("CREATE VIEW plain_" + s.name + " AS " + s.adHocQuery())
	}
	h.created, h.waiting = append(h.created, h.waiting[:count]...), h.waiting[count:]
}

// admit numbers events that are about to be written, and expects them from now on.
func (h *history) admit(events []*event) []*event {
	for _, e := range events {
		h.lastID++
		e.id = h.lastID
	}
	h.events = slices.SortedFunc(slices.Values(slices.Concat(h.events, events)), byTimeAndArrival)
	return events
}

func (h *history) write(events []*event) {
	h.t.Helper()
	h.t.Logf("write %d events", len(events))
	harness.Check(h.t, pick(h.rng, writeMethods...)(harness.Context(h.t), h.conn, "events", h.admit(events)))
}

// load writes events in batches of many sizes, with something happening after each.
func (h *history) load(events []*event) {
	for len(events) > 0 {
		size := min(len(events), 1+h.rng.IntN(pick(h.rng, 1, 5, 50, 300, 1500)))
		batch := events[:size]
		if events = events[size:]; h.rng.IntN(4) == 0 {
			h.writeInTransaction(batch)
		} else {
			h.write(batch)
		}
		switch h.rng.IntN(8) {
		case 0, 1:
			h.exec("CHECKPOINT")
		case 2:
			h.exec("VACUUM")
		case 3:
			h.restart()
		case 4:
			h.writeAndUndo("BEGIN", "ROLLBACK")
		}
		h.checkLive()
	}
}

func (h *history) writeInTransaction(events []*event) {
	h.exec("BEGIN")
	h.write(events[:(len(events)+1)/2])
	h.writeAndUndo("SAVEPOINT p", "ROLLBACK TO p")
	if len(events) > 1 {
		h.write(events[(len(events)+1)/2:])
	}
	h.checkLive()
	h.exec("COMMIT")
}

func (h *history) writeAndUndo(begin, undo string) {
	kept := h.events
	h.exec(begin)
	h.write(randomEvents(h.rng, 1+h.rng.IntN(200)))
	h.checkLive()
	h.exec(undo)
	h.events = kept
}

func (h *history) restart() {
	h.t.Log("restart")
	h.server.Restart()
	h.conn = h.server.Connect(h.t)
}

// loadWhile has several connections write while this one does something else.
// Events of one time go to one writer, so that their order of arrival is known.
func (h *history) loadWhile(events []*event, meanwhile func()) {
	const writers = 3
	h.admit(events)
	ctx, results := harness.Context(h.t), make(chan error, writers)
	for writer := range int64(writers) {
		conn, write := h.server.Connect(h.t), writeMethods[writer]
		share := where(events, func(e *event) bool { return e.ts/minute%writers == writer })
		go func() {
			var err error
			for batch := range slices.Chunk(share, 10) {
				if err == nil {
					err = write(ctx, conn, "events", batch)
				}
			}
			results <- err
		}()
	}
	meanwhile()
	for range writers {
		harness.Check(h.t, <-results)
	}
}

var writeMethods = []func(ctx context.Context, conn *pgx.Conn, relation string, events []*event) error{insertValues, copyCSV, copyBinary}

func insertValues(ctx context.Context, conn *pgx.Conn, relation string, events []*event) error {
	var rows []string
	for _, e := range events {
		rows = append(rows, strings.ReplaceAll("('"+strings.Join(e.cells(), "', '")+"')", "'NULL'", null))
	}
	_, err := conn.Exec(ctx, "INSERT INTO "+relation+" VALUES "+strings.Join(rows, ", "))
	return err
}

func copyCSV(ctx context.Context, conn *pgx.Conn, relation string, events []*event) error {
	var data strings.Builder
	for _, e := range events {
		data.WriteString(strings.Join(e.cells(), ",") + "\n")
	}
	_, err := conn.PgConn().CopyFrom(ctx, strings.NewReader(data.String()), "COPY "+relation+" FROM STDIN (FORMAT csv, NULL 'NULL')")
	return err
}

func copyBinary(ctx context.Context, conn *pgx.Conn, relation string, events []*event) error {
	columns := []string{"id", "k", "ts", "g", "n", "x", "y", "d", "b", "c"}
	_, err := conn.CopyFrom(ctx, pgx.Identifier{relation}, columns, pgx.CopyFromSlice(len(events), func(i int) ([]any, error) {
		e, d := events[i], pgtype.Numeric{}
		if e.cents != nil {
			d = pgtype.Numeric{Int: big.NewInt(*e.cents), Exp: -2, Valid: true}
		}
		return []any{e.id, e.k, time.UnixMicro(e.ts), e.g, e.n, e.x, e.y, d, e.b, e.c}, nil
	}))
	return err
}
