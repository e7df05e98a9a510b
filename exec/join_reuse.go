package exec

import (
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
)

// tableReuse says what has become of the stable side in this execution.
type tableReuse uint8

const (
	tableUnused tableReuse = iota
	tableWanted            // the join has been opened more than once
	tableKept
	tableTooLarge
)

// stableSide returns a side that, in a join that is opened over and over, has the same rows and keys each time.
func (j *join) stableSide(n *plan.Join) *joinSide {
	isStable := func(node plan.Node, keys []plan.Expr) bool {
		keyed, _ := extend(node, keys)
		return j.q.isStable(keyed)
	}
	switch {
	case !j.q.repeating:
	case n.Nearest == nil && isStable(n.Right, n.RightKeys),
		n.Nearest != nil && isStable(n.Right, append([]plan.Expr{n.Nearest.Right}, n.RightKeys...)):
		return j.right
	case !j.wantsOneMatch() && isStable(n.Left, n.LeftKeys):
		return j.left
	}
	return nil
}

// reopen probes the table that was kept.
func (j *join) reopen() error {
	if j.build, j.probe = j.right, j.left; j.stable == j.left {
		j.build, j.probe = j.left, j.right
	}
	j.task.loaded = true
	j.probe.start(j.probe.ahead, j.probe.input)
	if err := j.probe.input.Open(); err != nil {
		return err
	}
	return j.startProbing()
}

func (j *join) release() {
	j.reuse = tableUnused
	j.dropTable()
}

func (j *join) dropTable() {
	if j.claim.Release() {
		j.table.keys.Reset()
		*j.table = joinTable{keys: j.table.keys, keysOnly: j.table.keysOnly}
		vec.Clear(j.left.stored.Columns)
		vec.Clear(j.right.stored.Columns)
	}
}
