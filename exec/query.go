// Package exec runs read plans as trees of operators that pull batches from one another.
package exec

import (
	"context"
	"time"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/headroom"
	"github.com/lookbackdb/lookback/storage"
)

// Execution is what differs from one run of a Query to the next.
type Execution struct {
	// Params holds a vector of one row for each parameter. They are borrowed until Close.
	Params   []*types.Vector
	Snapshot *storage.Snapshot
	System   System
	// Cache, unless nil, serves live lookups.
	Cache *timeline.Cache
	// Now is the time of the read, in microseconds.
	Now     int64
	Zone    *time.Location
	Session scalar.Session
	// Pool bounds the memory, unless it is nil.
	Pool *spill.Pool
	// Headroom bounds the memory of large values, unless it is nil.
	Headroom *headroom.Account
	// SpillDir holds temporary files.
	SpillDir string
}

// state is what the operators of one query share.
type state struct {
	Execution
	env       eval.Env
	workspace spill.Workspace

	// held is the memory of subqueries inside expressions.
	held      spill.Claim
	heldBytes int
	// largest is for copies of the largest row that an operator has taken in.
	largest headroom.Claim
	shared  map[plan.Node][]*sharedRows
	// lasting lists what outlives the Close of its operator, until the execution ends.
	lasting []releaser
	rounds  map[*plan.Previous]*recursive
	passed  map[*plan.PassKeys]*passedKeys
	// reads has what each read was last opened for.
	reads map[plan.Node]*access
	// within is set if the query is a worker of another.
	within *rangeWorker
	// repeating says that the node being built is opened once for each outer row or round.
	repeating bool
	profile   Profile // nil unless asked for
	lookups   timeline.CacheCounts
}

type releaser interface{ release() }

// interrupted returns an error once the query is cancelled. Every loop over batches asks.
func (q *state) interrupted() error { return q.workspace.Interrupted() }

func (q *state) newClaim() spill.Claim { return spill.Claim{Workspace: &q.workspace} }

func (q *state) reserve(bytes int) error {
	q.heldBytes += bytes
	return q.held.Require(q.heldBytes, "the values of a subquery or an array")
}

// Query runs one plan any number of times, on one goroutine at a time. It keeps its
// operators between executions, so that a small one allocates nothing. After one that
// grew large buffers it drops them all, and builds them again when next started.
type Query struct {
	state
	plan    plan.Node
	root    Operator
	running bool
	opened  bool
	ended   bool
	// midway stays set if a panic has left the operators in no known state.
	midway bool
	// wanted, unless 0, is the most rows that will be read.
	wanted int64
}

// NewQuery prepares a plan in which every Scan has been lowered.
func NewQuery(node plan.Node) (*Query, error) { return newQuery(node, nil) }

func newQuery(node plan.Node, profile Profile) (*Query, error) {
	q := &Query{plan: node, state: state{profile: profile}}
	if err := q.prepare(); err != nil {
		return nil, err
	}
	return q, nil
}

func (q *Query) prepare() error {
	q.held, q.env.Reserve = q.newClaim(), q.reserve
	return q.buildRoot()
}

func (q *Query) buildRoot() error {
	q.shared, q.rounds, q.passed, q.reads = nil, nil, nil, nil
	scope := eval.NewScope(&q.env, nil)
	scope.Subquery = q.buildSubquery
	root, err := q.build(scope, q.plan)
	if err == nil {
		q.root = root
	}
	return err
}

// Start begins an execution, and ends any that is under way. The work is done by Next.
func (q *Query) Start(execution Execution) error {
	q.Close()
	if q.root == nil {
		if err := q.buildRoot(); err != nil {
			return err
		}
	}
	q.Execution, q.running, q.lookups = execution, true, timeline.CacheCounts{}
	q.env.Params, q.env.Now, q.env.Zone, q.env.Session = q.Params, q.Now, q.Zone, q.Session
	q.env.Headroom.Account, q.largest.Account = q.Headroom, q.Headroom
	q.env.Begin()
	q.workspace.Pool, q.workspace.Dir, q.workspace.Spilled = q.Pool, q.SpillDir, 0
	return nil
}

// Next returns the next rows, borrowed until the next call or Close. It returns nil at the end and after an error.
func (q *Query) Next(ctx context.Context) (batch *types.Batch, err error) {
	if !q.running || q.ended {
		return nil, nil
	}
	q.workspace.Context, q.env.Context, q.midway = ctx, ctx, true
	if err = q.interrupted(); err == nil && !q.opened {
		q.opened = true
		if err = q.root.Open(); err == nil && q.wanted > 0 {
			passLimit(q.root, q.wanted)
		}
	}
	if err == nil {
		batch, err = q.root.Next()
	}
	q.midway = false
	if q.ended = batch == nil || err != nil; q.ended {
		return nil, err
	}
	return batch, nil
}

// Spilled returns the bytes that the last execution wrote to temporary files.
func (q *Query) Spilled() int64 { return q.workspace.Spilled }

// Lookups returns how the cache served the last execution.
func (q *Query) Lookups() timeline.CacheCounts { return q.lookups }

// Close ends the execution, if there is one, and gives back its memory and files.
func (q *Query) Close() {
	if !q.running {
		return
	}
	q.root.Close()
	// Releasing one closes operators, which may add another.
	for i := 0; i < len(q.lasting); i++ {
		q.lasting[i].release()
	}
	q.held.Release()
	q.largest.Release()
	q.env.Headroom.Release()
	if q.Cache != nil {
		q.Cache.Count(q.lookups)
	}
	q.lasting, q.heldBytes = q.lasting[:0], 0
	if q.workspace.Grown || q.env.Grown || q.midway {
		q.root, q.shared, q.lasting, q.rounds, q.passed, q.reads = nil, nil, nil, nil, nil, nil
		q.workspace.Grown, q.midway = false, false
		q.env.Forget()
	}
	q.Execution, q.env.Params, q.workspace.Context, q.env.Context = Execution{}, nil, nil, nil
	q.running, q.opened, q.ended = false, false, false
}
