package exec

import (
	"slices"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// join loads one input, the build side, into a hash table, and probes it with the other.
// With no keys all rows have the same key, which makes it a nested loop.
//
// A build side too large for memory is split by hash, with the probe side, into smaller
// tasks. One that cannot be split, for want of distinct keys, is loaded a part at a time,
// and its probe side is read once for each part.
type join struct {
	q            *state
	kind         plan.JoinKind
	nearest      *nearest
	left, right  *joinSide
	build, probe *joinSide // nil until chosen
	// rightFirst says that the right side passes its keys to the left.
	rightFirst bool

	// stable, if set, is a side whose table can serve each time that the join is opened.
	stable *joinSide
	reuse  tableReuse

	table *joinTable
	claim spill.Claim
	file  spill.File
	phase joinPhase
	task  joinTask
	tasks []joinTask

	prober
	out types.Batch
}

type joinPhase uint8

const (
	joinLoading joinPhase = iota
	joinProbing
	joinSweeping // yielding the build rows that nothing matched
)

type joinSide struct {
	input   Operator
	keys    *eval.List
	columns []types.Type
	// offset is where its columns start in a joined row.
	offset int
	// kept says that its rows are yielded even if nothing matches them.
	kept  bool
	views []*types.Vector
	// stored holds the side's rows in the table, if it is the build side.
	stored *types.Batch
	ahead  *spill.Spool // the rows read while choosing sides
	joinRows
}

// joinRows is what remains of one side of a task: a spool, and then perhaps the input.
type joinRows struct {
	reader spill.Reader
	rest   vec.Source
	// spooled says that the reader has not reached its end.
	spooled bool
}

func (r *joinRows) start(spool *spill.Spool, rest vec.Source) {
	r.reader.Start(spool)
	r.rest, r.spooled = rest, true
}

func (r *joinRows) Next() (batch *types.Batch, err error) {
	if r.spooled {
		if batch, err = r.reader.Next(); batch != nil || err != nil {
			return batch, err
		}
		r.spooled = false
	}
	if r.rest != nil {
		if batch, err = r.rest.Next(); batch == nil {
			r.rest = nil
		}
	}
	return batch, err
}

func (q *state) newJoin(scope *eval.Scope, n *plan.Join) (Operator, error) {
	if n.Lateral {
		return q.newLateral(scope, n)
	}
	left, err := q.newJoinSide(scope, n.Left, n.LeftKeys)
	if err != nil {
		return nil, err
	}
	right, err := q.newJoinSide(scope, n.Right, n.RightKeys)
	if err != nil {
		return nil, err
	}
	right.offset = len(left.columns)
	left.kept = n.Kind == plan.LeftJoin || n.Kind == plan.FullJoin || n.Kind == plan.AntiJoin
	right.kept = n.Kind == plan.RightJoin || n.Kind == plan.FullJoin
	j := &join{q: q, kind: n.Kind, left: left, right: right, claim: q.newClaim(), file: spill.File{Workspace: &q.workspace}}
	j.table = newJoinTable(plan.Types(n.RightKeys))
	j.table.keysOnly = (n.Kind == plan.SemiJoin || n.Kind == plan.AntiJoin) && len(n.Conditions) == 0 && n.Nearest == nil
	output, both := n.Output(), slices.Concat(n.Left.Output(), n.Right.Output())
	j.out.Columns, j.pairs = make([]*types.Vector, len(output)), newBatch(both)
	if len(n.Conditions) > 0 {
		if j.conditions, err = eval.CompileFilter(scope.Over(both), n.Conditions); err != nil {
			return nil, err
		}
	}
	if n.Nearest != nil {
		j.nearest, err = newNearest(scope, n)
	}
	j.stable = j.stableSide(n)
	_, j.rightFirst = n.Right.(*plan.PassKeys)
	return splitLarge(j, output), err
}

func (q *state) newJoinSide(scope *eval.Scope, node plan.Node, keys []plan.Expr) (*joinSide, error) {
	input, err := q.build(scope, node)
	if err != nil {
		return nil, err
	}
	columns := node.Output()
	s := &joinSide{input: input, columns: plan.Types(columns), views: newBatch(columns).Columns, stored: newBatch(columns)}
	s.ahead = spill.NewSpool(&q.workspace, s.columns)
	s.keys, err = eval.CompileList(scope.Over(columns), keys)
	return s, err
}

// wantsOneMatch reports whether a left row needs only its first match.
func (j *join) wantsOneMatch() bool {
	return j.kind == plan.SemiJoin || j.kind == plan.AntiJoin || j.nearest != nil
}

func (j *join) Open() error {
	if j.reuse == tableKept {
		return j.reopen()
	}
	first, second := j.left, j.right
	if j.rightFirst {
		first, second = second, first
	}
	if err := first.input.Open(); err != nil {
		return err
	}
	return second.input.Open()
}

// chooseSides builds on the right, which keeps the left's order, unless the right is large and the
// left is smaller. There are no statistics, so it finds out by reading both until one ends.
func (j *join) chooseSides() error {
	const headStart = 16 * types.BatchRows
	j.build, j.probe = j.right, j.left
	j.left.start(j.left.ahead, j.left.input)
	j.right.start(j.right.ahead, j.right.input)
	if j.reuse == tableWanted && j.stable == j.left {
		j.build, j.probe = j.left, j.right
	}
	for !j.wantsOneMatch() && j.reuse != tableWanted {
		side, other := j.right, j.left
		if j.right.ahead.Len() > headStart+j.left.ahead.Len() {
			side, other = other, side
		}
		batch, err := j.q.pull(side.input)
		if batch == nil {
			side.rest, j.build, j.probe = nil, side, other
			return err
		}
		if err := side.ahead.Append(batch); err != nil {
			return err
		}
	}
	return nil
}

func (j *join) Next() (batch *types.Batch, err error) {
	if j.build == nil {
		err = j.chooseSides()
	}
	for batch == nil && err == nil {
		switch j.phase {
		case joinLoading:
			if j.task.loaded && !j.nextTask() {
				return nil, nil
			}
			err = j.load()
		case joinProbing:
			batch, err = j.nextProbed()
		case joinSweeping:
			batch = j.nextUnmatched()
		}
	}
	return batch, err
}

// load fills the table with the task's build rows or as many as fit, or else splits the task.
func (j *join) load() error {
	j.table.reset(j.build.stored, j.nearest)
	for fits := true; fits; {
		batch, err := j.q.pull(j.build)
		if err != nil {
			return err
		}
		if j.task.loaded = batch == nil; j.task.loaded {
			j.build.ahead.Reset()
			break
		}
		if err := j.table.add(batch, j.build.keys); err != nil {
			return err
		}
		fits = !j.table.full() && j.claim.Try(j.table.size())
		if !fits && j.reuse == tableWanted {
			j.reuse = tableTooLarge
		}
		if !fits && j.canSplit() {
			return j.split()
		}
		if !fits && j.nearest != nil {
			if err := j.requireTable(); err != nil {
				return err
			}
			fits = true
		}
	}
	if j.reuse == tableWanted {
		j.reuse = tableKept
	}
	j.table.index(j.probe.kept)
	return j.startProbing()
}

func (j *join) startProbing() error {
	if j.table.rows.Len == 0 && !j.probe.kept {
		return nil
	}
	if j.phase, j.table.swept = joinProbing, 0; j.build.kept {
		j.table.matched = vec.Filled(j.table.matched, j.table.rows.Len, false)
	}
	return j.rewindProbe()
}

func (j *join) requireTable() error {
	const what = "the rows of one key of an ASOF JOIN"
	if j.table.full() {
		return spill.OutOfMemory(what)
	}
	return j.claim.Require(j.table.size(), what)
}

func (j *join) Close() {
	if j.build != nil && j.stable != nil && j.reuse == tableUnused {
		j.reuse, j.q.lasting = tableWanted, append(j.q.lasting, j)
	}
	if j.reuse != tableKept {
		j.dropTable()
	}
	j.build, j.probe, j.batch = nil, nil, nil
	j.phase, j.task, j.tasks = joinLoading, joinTask{}, nil
	j.file.Close()
	for _, side := range [...]*joinSide{j.left, j.right} {
		side.ahead.Reset()
		side.input.Close()
	}
}
