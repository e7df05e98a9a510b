package ledger

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// A batch is the rows of one transaction. Its number says who wrote it and how, and so what all of its values are.
const (
	batchesPerWriter = 1 << 32
	accountsPerBatch = 3
	// A writer keeps at most this many batches, so that an audit stays quick.
	mostBatches = 24
)

// The shapes of a batch.
const (
	oneRow = iota
	small
	// large is too large for the log of a server with 64 MiB, and cannot be compressed.
	large
	shapes
)

var epoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

type event struct{ account, minute, batch, amount int64 }

func sizeOf(batch int64) int64 {
	return [shapes]int64{oneRow: 1, small: 2 + batch*7%40, large: 400}[batch%shapes]
}

// eventsOf returns a batch's rows, in order, after UPDATEs that have added raise to each amount.
func eventsOf(batch, raise int64) []event {
	events := make([]event, sizeOf(batch))
	for i := range int64(len(events)) {
		events[i] = event{batch*accountsPerBatch + i%accountsPerBatch, i, batch, (batch+i*i)%1000 + raise}
	}
	return events
}

func (e event) padding() []byte {
	var seed [32]byte
	binary.BigEndian.PutUint64(seed[:], uint64(e.batch*1000+e.minute))
	padding := make([]byte, [shapes]int{oneRow: 8, small: 50, large: 2500}[e.batch%shapes])
	_, _ = rand.NewChaCha8(seed).Read(padding) // it never fails
	return padding
}

func (e event) values() []any {
	return []any{e.account, epoch.Add(time.Duration(e.minute) * time.Minute), e.batch, e.amount, e.padding()}
}

// writer adds, changes and removes batches. Its state maps each to its raise.
type writer struct {
	number, written int64
	// last is the batch of the latest step.
	last int64
}

func (w *writer) next(random *rand.Rand, batches state) step {
	choice := random.IntN(20)
	if len(batches) >= mostBatches || len(batches) > 0 && choice < 5 {
		w.last = slices.Sorted(maps.Keys(batches))[random.IntN(len(batches))]
		return change(random, w.last, batches)
	}
	w.written++
	w.last = (w.number*batchesPerWriter + w.written) * shapes
	batch := w.last
	switch {
	case choice < 11:
		batches[batch] = 0
		return step{"INSERT", func(ctx context.Context, conn *pgx.Conn) error {
			_, err := conn.Exec(ctx, "INSERT INTO events (account, ts, batch, amount, padding) VALUES ($1, $2, $3, $4, $5)", eventsOf(batch, 0)[0].values()...)
			return err
		}}
	case choice < 16:
		w.last += small
		batches[w.last] = 0
		return load("COPY", w.last, nil)
	case choice < 19:
		w.last += large
		batches[w.last] = 0
		return load("large COPY", w.last, nil)
	}
	w.last += large
	return load("aborted COPY", w.last, errAbort)
}

func change(random *rand.Rand, batch int64, batches state) step {
	const unreceipt = "; DELETE FROM receipts WHERE batch = %[2]d"
	const accounts = "account IN (%[1]d, %[1]d + 1, %[1]d + 2)"
	choice := random.IntN(6)
	if choice < 2 {
		batches[batch]++
		return script("UPDATE", "UPDATE events SET amount = amount + 1 WHERE "+accounts, batch*accountsPerBatch)
	}
	if delete(batches, batch); choice == 2 {
		return script("ERASE", "ERASE FROM events WHERE "+accounts+unreceipt, batch*accountsPerBatch, batch)
	}
	return script("DELETE", "DELETE FROM events WHERE "+accounts+unreceipt, batch*accountsPerBatch, batch)
}

var errAbort = errors.New("rolled back on purpose")

// load writes a batch and its receipt in one transaction, which commits if ending is nil.
func load(kind string, batch int64, ending error) step {
	return step{kind, func(ctx context.Context, conn *pgx.Conn) error {
		err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			events := eventsOf(batch, 0)
			_, err := tx.CopyFrom(ctx, pgx.Identifier{"events"}, []string{"account", "ts", "batch", "amount", "padding"},
				pgx.CopyFromSlice(len(events), func(i int) ([]any, error) { return events[i].values(), nil }))
			if err == nil {
				_, err = tx.Exec(ctx, "INSERT INTO receipts VALUES ($1, $2, $3)", batch, epoch, len(events))
			}
			if err != nil {
				return err
			}
			return ending
		})
		if errors.Is(err, errAbort) {
			return nil
		}
		return err
	}}
}

// witness checks that another connection sees the last step at once, through the lookup cache and through a derived timeline.
func (w *writer) witness(ctx context.Context, conn *pgx.Conn, batches state) error {
	var want, got [2]int64
	if raise, exists := batches[w.last]; exists {
		for _, e := range eventsOf(w.last, raise) {
			if want[0] += e.amount; e.account == w.last*accountsPerBatch {
				want[1] += e.amount
			}
		}
	}
	err := conn.QueryRow(ctx, `SELECT coalesce((SELECT total FROM by_batch WHERE batch = $1), 0), coalesce((SELECT total FROM by_account WHERE account = $2), 0)`,
		w.last, w.last*accountsPerBatch).Scan(&got[0], &got[1])
	if err == nil && got != want {
		return broken("after its commit, another connection read totals %v for batch %d, not %v", got, w.last, want)
	}
	return err
}

func (w *writer) observe(ctx context.Context, conn *pgx.Conn) (state, error) {
	const perWriter = batchesPerWriter * shapes
	rows, _ := conn.Query(ctx, "SELECT account, ts, batch, amount, padding FROM events WHERE account >= $1 AND account < $2",
		w.number*perWriter*accountsPerBatch, (w.number+1)*perWriter*accountsPerBatch)
	found := map[int64][]event{}
	var e event
	var at time.Time
	var padding []byte
	_, err := pgx.ForEachRow(rows, []any{&e.account, &at, &e.batch, &e.amount, &padding}, func() error {
		if e.minute = int64(at.Sub(epoch) / time.Minute); !bytes.Equal(padding, e.padding()) {
			return broken("row %v has other bytes than were written", e)
		}
		found[e.batch] = append(found[e.batch], e)
		return nil
	})
	if err != nil {
		return nil, err
	}
	batches := state{}
	for batch, events := range found {
		slices.SortFunc(events, func(a, b event) int { return int(a.minute - b.minute) })
		batches[batch] = events[0].amount - eventsOf(batch, 0)[0].amount
		if !slices.Equal(events, eventsOf(batch, batches[batch])) {
			return nil, broken("batch %d is there in part: %d rows for %d", batch, len(events), sizeOf(batch))
		}
	}
	return batches, nil
}
