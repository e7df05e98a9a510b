// Package ledger is a seeded workload that remembers what a server acknowledged, and audits a server against that.
//
// Each actor has one connection and changes only what it owns, one transaction at a time. So whatever
// stops the server, an actor's part of the store is in one of two states: the last one acknowledged,
// or the one that it had asked for next. Every view must then equal what Go computes from those states.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/tests/harness"
)

// state is what an actor owns: numbered things, each with a value.
type state map[int64]int64

// step is one transaction.
type step struct {
	kind string
	run  func(context.Context, *pgx.Conn) error
}

// role is what an actor does.
type role interface {
	// next chooses a step, and edits the state to what the step makes it.
	next(*rand.Rand, state) step
	// observe reads the state from a server. It fails if it finds a part of a transaction.
	observe(context.Context, *pgx.Conn) (state, error)
}

type actor struct {
	role
	random       *rand.Rand
	acknowledged state
	// inDoubt is the state after a step that got no clear answer, or nil.
	inDoubt state
	doing   string
}

// Ledger is the actors of one store.
type Ledger struct {
	actors []*actor
	steps  atomic.Int64
	// latest is the greatest now() that the reader has been given.
	latest time.Time
	// Interrupted counts, by kind, the steps that an audit found unanswered.
	Interrupted map[string]int
}

const writers = 3

// New returns the ledger of an empty store, in which the caller runs [Schema].
func New(seed uint64) *Ledger {
	l := &Ledger{Interrupted: map[string]int{}}
	// Without VACUUM, dead runs pile up until merges and the page store's own files come into play.
	roles := []role{definer{}, ticker{}, janitor{vacuums: seed%3 != 0}}
	for number := range int64(writers) {
		roles = append(roles, &writer{number: number})
	}
	for i, role := range roles {
		l.actors = append(l.actors, &actor{role: role, random: rand.New(rand.NewPCG(seed, uint64(i))), acknowledged: state{}})
	}
	return l
}

// Steps returns how many steps have been acknowledged.
func (l *Ledger) Steps() int64 { return l.steps.Load() }

// ErrBroken marks an answer that breaks a promise, as opposed to a refusal or a lost connection.
var ErrBroken = errors.New("broken promise")

func broken(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrBroken, fmt.Sprintf(format, args...))
}

// Activity is the actors at work. Each stops at its first error.
type Activity struct {
	stopping atomic.Bool
	group    sync.WaitGroup
	mu       sync.Mutex
	errors   []error
}

// Start sets the actors to work, beside a reader that checks each snapshot. An audit must follow before the next Start.
func (l *Ledger) Start(ctx context.Context, url string) *Activity {
	a := new(Activity)
	for _, actor := range l.actors {
		a.repeat(ctx, url, func(conn, witness *pgx.Conn) error {
			err := actor.act(ctx, conn, witness)
			if err == nil {
				l.steps.Add(1)
			}
			return err
		})
	}
	a.repeat(ctx, url, func(conn, _ *pgx.Conn) error { return l.CheckSnapshot(ctx, conn) })
	return a
}

func (a *Activity) repeat(ctx context.Context, url string, do func(conn, witness *pgx.Conn) error) {
	a.group.Go(func() {
		var conns [2]*pgx.Conn
		var err error
		for i := 0; i < len(conns) && err == nil; i++ {
			if conns[i], err = pgx.Connect(ctx, url); err == nil {
				defer conns[i].Close(ctx)
			}
		}
		for err == nil && !a.stopping.Load() {
			err = do(conns[0], conns[1])
		}
		if err != nil {
			a.mu.Lock()
			defer a.mu.Unlock()
			a.errors = append(a.errors, err)
		}
	})
}

// Errors returns those that have stopped actors so far.
func (a *Activity) Errors() []error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.errors
}

// Stop lets each actor finish its step, and returns their errors.
func (a *Activity) Stop() []error {
	a.stopping.Store(true)
	a.group.Wait()
	return a.errors
}

// witnessed is a role that can cheaply check its last step from another connection.
type witnessed interface {
	witness(context.Context, *pgx.Conn, state) error
}

func (a *actor) act(ctx context.Context, conn, witness *pgx.Conn) error {
	after := maps.Clone(a.acknowledged)
	step := a.next(a.random, after)
	err := step.run(ctx, conn)
	switch code := harness.SQLState(err); {
	case err == nil:
		a.acknowledged = after
	case code == serializationFailure:
		return nil
	case code == DiskFull:
		return fmt.Errorf("%s: %w", step.kind, err)
	default:
		a.inDoubt, a.doing = after, step.kind
		return fmt.Errorf("%s: %w", step.kind, err)
	}
	if role, can := a.role.(witnessed); can {
		return role.witness(ctx, witness, a.acknowledged)
	}
	return nil
}

// After these two errors, a transaction must have left nothing behind.
const (
	serializationFailure = "40001"
	DiskFull             = "53100"
)

// Audit checks a server on which no actor is at work, and settles the steps in doubt by what it finds.
func (l *Ledger) Audit(ctx context.Context, conn *pgx.Conn) error {
	if err := l.CheckSnapshot(ctx, conn); err != nil {
		return err
	}
	var events []event
	for _, a := range l.actors {
		found, err := a.observe(ctx, conn)
		if err != nil {
			return err
		}
		if !maps.Equal(found, a.acknowledged) && (a.inDoubt == nil || !maps.Equal(found, a.inDoubt)) {
			return broken("%T has\n%v, but was acknowledged\n%v, and left %q in doubt:\n%v", a.role, found, a.acknowledged, a.doing, a.inDoubt)
		}
		if a.inDoubt != nil {
			l.Interrupted[a.doing]++
		}
		a.acknowledged, a.inDoubt, a.doing = found, nil, ""
		if _, writes := a.role.(*writer); writes {
			for batch, raise := range found {
				events = append(events, eventsOf(batch, raise)...)
			}
		}
	}
	return checkViews(ctx, conn, events, l.actors[0].acknowledged)
}

func script(kind, format string, args ...any) step {
	return step{kind, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, fmt.Sprintf(format, args...))
		return err
	}}
}
