package maintain

import (
	"context"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// Operators is a Graph compiled for one transaction after another. One goroutine uses it.
type Operators struct {
	Graph   *Graph
	Txn     *storage.Txn
	pool    *spill.Pool
	writers map[catalog.ID]*Writer
	joins   map[catalog.ID]*join
}

// NewOperators compiles nothing until it is needed. The pool bounds the states of the views that joins read.
func NewOperators(graph *Graph, txn *storage.Txn, pool *spill.Pool) *Operators {
	return &Operators{Graph: graph, Txn: txn, pool: pool, writers: map[catalog.ID]*Writer{}, joins: map[catalog.ID]*join{}}
}

// Writer sends rows to a timeline and on to all that are fed from it. Joins catch up afterwards.
type Writer struct {
	txn      *storage.Txn
	timeline storage.TimelineID
	checks   []*check
	carriers []*carrier
	inlets   []downstream
}

type downstream struct {
	*inlet
	to *Writer
}

// Writer returns the writer of a timeline.
func (o *Operators) Writer(timeline catalog.ID) (*Writer, error) {
	if w := o.writers[timeline]; w != nil {
		return w, nil
	}
	w, checked := &Writer{txn: o.Txn, timeline: storage.TimelineID(timeline)}, map[string]bool{}
	for _, view := range o.Graph.Views {
		if view.Timeline != timeline {
			continue
		}
		checks, err := newChecks(view, checked)
		if err != nil {
			return nil, err
		}
		if w.checks = append(w.checks, checks...); view.Carries() {
			c, err := newCarrier(o.Txn, view, o.Graph.Floor(timeline))
			if err != nil {
				return nil, err
			}
			w.carriers = append(w.carriers, c)
		}
	}
	for _, stage := range o.Graph.Stages {
		for branch := range stage.Inlets {
			if stage.Inlets[branch].From.Timeline != timeline {
				continue
			}
			in, err := newInlet(stage, branch)
			if err != nil {
				return nil, err
			}
			to, err := o.Writer(stage.Timeline)
			if err != nil {
				return nil, err
			}
			w.inlets = append(w.inlets, downstream{in, to})
		}
	}
	o.writers[timeline] = w
	return w, nil
}

// Try returns the error that Add would find in the rows' values, and writes nothing.
func (w *Writer) Try(rows *storage.Rows) error {
	if len(rows.Times) == 0 {
		return nil
	}
	if err := runChecks(w.checks, rows); err != nil {
		return err
	}
	for _, in := range w.inlets {
		if err := in.apply(rows, in.to.Try); err != nil {
			return err
		}
	}
	return nil
}

// Branches reports whether Add may write to one timeline and then find a bad row on the way to another.
func (w *Writer) Branches() bool { return len(w.inlets) > 0 }

// Carries reports whether Add may fail after Try has passed, as it adds late rows to the states kept past retention.
func (w *Writer) Carries() bool {
	return len(w.carriers) > 0 || slices.ContainsFunc(w.inlets, func(in downstream) bool { return in.to.Carries() })
}

// Add writes rows. After an error the transaction holds some of them, and must be rolled back.
func (w *Writer) Add(ctx context.Context, rows *storage.Rows) error {
	if len(rows.Times) == 0 {
		return nil
	}
	if err := runChecks(w.checks, rows); err != nil {
		return err
	}
	for _, c := range w.carriers {
		if err := c.addLate(ctx, rows); err != nil {
			return err
		}
	}
	for _, in := range w.inlets {
		if err := in.apply(rows, func(derived *storage.Rows) error { return in.to.Add(ctx, derived) }); err != nil {
			return err
		}
	}
	return w.txn.Add(ctx, w.timeline, rows)
}

// Remove takes rows out, given copies of them.
func (w *Writer) Remove(ctx context.Context, rows *storage.Rows) error {
	if len(rows.Times) == 0 {
		return nil
	}
	for _, in := range w.inlets {
		// A row on which an inlet fails was removed before the view existed, and never reached it.
		err := in.applyExcusing(rows, func(int) (bool, error) { return true, nil },
			func(derived *storage.Rows) error { return in.to.Remove(ctx, derived) })
		if err != nil {
			return err
		}
	}
	return w.txn.Remove(ctx, w.timeline, rows)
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
