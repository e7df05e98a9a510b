// Package maintain keeps materialized views up to date as rows are written.
//
// A view stores no results. It has a timeline of its input's rows, filtered and
// keyed by its grouping, or it shares one. So a write only has to reach each timeline,
// and to prove that every view's expressions can be computed on it.
package maintain

import (
	"context"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// View is a materialized view and its name.
type View struct {
	Name string
	*plan.View
}

// Writer sends rows to a timeline and on to all that derive from it. One goroutine uses it.
type Writer struct {
	timeline storage.TimelineID
	checks   []*check
	feeds    []downstream
}

type downstream struct {
	*feed
	to *Writer
}

// NewWriter compiles the operators below a timeline, given every view.
func NewWriter(timeline catalog.ID, views []View) (*Writer, error) {
	return newWriter(timeline, views, map[catalog.ID]*Writer{})
}

func newWriter(timeline catalog.ID, views []View, made map[catalog.ID]*Writer) (*Writer, error) {
	if w := made[timeline]; w != nil {
		return w, nil
	}
	w := &Writer{timeline: storage.TimelineID(timeline)}
	made[timeline] = w
	fed, checked := map[catalog.ID]bool{}, map[string]bool{}
	for _, view := range views {
		if view.Timeline == timeline {
			checks, err := newChecks(view, checked)
			if err != nil {
				return nil, err
			}
			w.checks = append(w.checks, checks...)
		}
		if view.Derivation == nil || fed[view.Timeline] {
			continue
		}
		fed[view.Timeline] = true
		for branch := range view.Derivation.Feeds {
			if view.Derivation.Feeds[branch].From.Timeline != timeline {
				continue
			}
			f, err := newFeed(view, branch)
			if err != nil {
				return nil, err
			}
			to, err := newWriter(view.Timeline, views, made)
			if err != nil {
				return nil, err
			}
			w.feeds = append(w.feeds, downstream{f, to})
		}
	}
	return w, nil
}

// Add writes rows. After an error the transaction holds some of them, and must be rolled back.
func (w *Writer) Add(ctx context.Context, txn *storage.Txn, rows *storage.Rows) error {
	if err := w.check(rows); err != nil {
		return err
	}
	return w.send(ctx, txn, rows, (*Writer).Add, (*storage.Txn).Add)
}

func (w *Writer) check(rows *storage.Rows) error {
	for _, c := range w.checks {
		if err := c.run(rows); err != nil {
			return err
		}
	}
	return nil
}

// IsBadRow reports whether an error is the fault of a row's values, rather than of the server or the connection.
func IsBadRow(err error) bool {
	if err == nil {
		return false
	}
	switch types.AsError(err).Code[:2] {
	case "0A", "22", "23", "54":
		return true
	}
	return false
}

// Remove takes rows out, given copies of them.
func (w *Writer) Remove(ctx context.Context, txn *storage.Txn, rows *storage.Rows) error {
	return w.send(ctx, txn, rows, (*Writer).Remove, (*storage.Txn).Remove)
}

func (w *Writer) send(ctx context.Context, txn *storage.Txn, rows *storage.Rows,
	forward func(*Writer, context.Context, *storage.Txn, *storage.Rows) error,
	store func(*storage.Txn, context.Context, storage.TimelineID, *storage.Rows) error,
) error {
	for _, f := range w.feeds {
		derived, err := f.apply(rows)
		if err == nil && len(derived.Times) > 0 {
			err = forward(f.to, ctx, txn, derived)
		}
		if err != nil {
			return err
		}
	}
	return store(txn, ctx, w.timeline, rows)
}

// EncodeKeys replaces the contents of keys with each row's key, made of parts.
func EncodeKeys(keys *types.Vector, parts []*types.Vector, rows int) error {
	keys.Reset()
	for row := range rows {
		data := keys.Data
		for _, part := range parts {
			data = types.AppendKey(data, part, row)
		}
		if size := len(data) - len(keys.Data); size > types.MaxKeyBytes {
			return types.Errorf(types.ProgramLimitExceeded, "a key of %d bytes is over the limit of %d", size, types.MaxKeyBytes).
				WithHint("Use a hash of the value, such as md5(), as the key.")
		}
		keys.AppendData(data)
	}
	return nil
}
