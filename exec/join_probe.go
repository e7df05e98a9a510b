package exec

import (
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// prober is a join's progress through one batch of its probe side.
type prober struct {
	conditions *eval.Filter // nil if there are none
	pairs      *types.Batch // what conditions read

	batch   *types.Batch
	row     int // the first that has candidates left
	found   []candidates
	matched []bool

	matches, spare rowPairs
	pending, first []int32
}

// rowPairs pairs rows of the probe batch, which ascend, with rows of the table.
type rowPairs struct{ probe, build []int32 }

func (p *rowPairs) truncate(n int) { p.probe, p.build = p.probe[:n], p.build[:n] }

func (p *rowPairs) add(probe int, build int32) {
	p.probe, p.build = append(p.probe, int32(probe)), append(p.build, build)
}

// nextProbed returns the next joined rows, or nil if this step found none.
func (j *join) nextProbed() (*types.Batch, error) {
	if j.batch == nil || j.row == j.batch.Len {
		if err := j.nextProbeBatch(); j.batch == nil || err != nil {
			return nil, err
		}
	}
	lo, match := j.row, j.matchAll
	if j.wantsOneMatch() {
		match = j.matchFirst
	}
	if err := match(); err != nil {
		return nil, err
	}
	for _, row := range j.matches.probe {
		j.matched[row] = true
	}
	if j.build.kept {
		for _, row := range j.matches.build {
			j.table.matched[row] = true
		}
	}
	if j.kind == plan.AntiJoin {
		j.matches.truncate(0)
	}
	if j.probe.kept && j.task.loaded {
		j.padUnmatched(lo, j.row)
	}
	if j.out.Len = len(j.matches.probe); j.out.Len == 0 {
		return nil, nil
	}
	j.emit(j.probe, j.batch, j.matches.probe)
	if j.kind != plan.SemiJoin && j.kind != plan.AntiJoin {
		j.emit(j.build, j.table.rows, j.matches.build)
	}
	return &j.out, nil
}

func (j *join) nextProbeBatch() (err error) {
	if j.batch, err = j.q.pull(j.probe); j.batch == nil {
		j.phase = joinSweeping
		return err
	}
	keys, err := j.probe.keys.Eval(j.batch)
	if err != nil {
		return err
	}
	j.row, j.found = 0, j.table.find(j.found, keys, j.batch.Len)
	if j.task.matched == nil {
		j.matched = vec.Filled(j.matched, j.batch.Len, false)
	} else {
		j.matched, j.task.unread = j.task.unread[:j.batch.Len], j.task.unread[j.batch.Len:]
	}
	if j.nearest != nil {
		return j.nearest.narrow(j.found, j.table.order, j.batch)
	}
	return nil
}

// offer pairs a probe row with at most n of its candidates, and reports whether it has more.
func (j *join) offer(row, n int) bool {
	c := &j.found[row]
	hi := min(c.hi, c.lo+int32(n))
	for _, candidate := range j.table.order[c.lo:hi] {
		j.matches.add(row, candidate)
	}
	c.lo = hi
	return hi < c.hi
}

// matchAll tries a batch's worth of pairs.
func (j *join) matchAll() error {
	j.matches.truncate(0)
	for j.row < j.batch.Len && !j.offer(j.row, types.BatchRows-len(j.matches.probe)) {
		j.row++
	}
	return j.applyConditions()
}

// matchFirst finds the first match of every row of the batch. Rows
// offer more candidates with each round, so few are tried in vain.
func (j *join) matchFirst() error {
	const none = -1
	j.first, j.pending = vec.Filled(j.first, j.batch.Len, none), j.pending[:0]
	for row, c := range j.found {
		if c.lo < c.hi && !j.matched[row] {
			j.pending = append(j.pending, int32(row))
		}
	}
	for each := 1; len(j.pending) > 0; {
		j.matches.truncate(0)
		for _, row := range j.pending {
			j.offer(int(row), each)
		}
		if err := j.applyConditions(); err != nil {
			return err
		}
		for i, row := range j.matches.probe {
			if j.first[row] == none {
				j.first[row] = j.matches.build[i]
			}
		}
		pending := j.pending[:0]
		for _, row := range j.pending {
			if c := j.found[row]; j.first[row] == none && c.lo < c.hi {
				pending = append(pending, row)
			}
		}
		j.pending, each = pending, min(2*each, 1+2*types.BatchRows/(1+len(pending)))
	}
	j.matches.truncate(0)
	for row, match := range j.first {
		if match != none {
			j.matches.add(row, match)
		}
	}
	j.row = j.batch.Len
	return nil
}

func (j *join) applyConditions() error {
	if err := j.q.interrupted(); err != nil || j.conditions == nil || len(j.matches.probe) == 0 {
		return err
	}
	for _, i := range j.conditions.Columns() {
		if at := i - j.probe.offset; at >= 0 && at < len(j.probe.columns) {
			vec.Gather(j.pairs.Columns[i], j.batch.Columns[at], j.matches.probe)
		} else {
			vec.Gather(j.pairs.Columns[i], j.table.rows.Columns[i-j.build.offset], j.matches.build)
		}
	}
	j.pairs.Len = len(j.matches.probe)
	passed, err := j.conditions.Select(j.pairs)
	for to, from := range passed {
		j.matches.probe[to], j.matches.build[to] = j.matches.probe[from], j.matches.build[from]
	}
	j.matches.truncate(len(passed))
	return err
}

// padUnmatched pairs each unmatched row of [lo, hi) with the table's row of NULLs, in its place among the matches.
func (j *join) padUnmatched(lo, hi int) {
	old, next := j.matches, 0
	j.matches, j.spare = j.spare, old
	j.matches.truncate(0)
	for row := lo; row <= hi; row++ {
		for ; next < len(old.probe) && int(old.probe[next]) == row; next++ {
			j.matches.add(row, old.build[next])
		}
		if row < hi && !j.matched[row] {
			j.matches.add(row, int32(j.table.rows.Len))
		}
	}
}

// emit fills one side's columns of the output.
func (j *join) emit(side *joinSide, from *types.Batch, rows []int32) {
	columns := from.Columns
	if side == j.build || !isEveryRow(rows, from.Len) {
		vec.GatherAll(side.views, columns, rows)
		columns = side.views
	}
	copy(j.out.Columns[side.offset:], columns)
}

func isEveryRow(rows []int32, n int) bool {
	for i, row := range rows {
		if int(row) != i {
			return false
		}
	}
	return len(rows) == n
}

// nextUnmatched returns the next rows of the table that a right or full join keeps, or nil at their end.
func (j *join) nextUnmatched() *types.Batch {
	t, rows := j.table, j.pending[:0]
	for ; j.build.kept && t.swept < t.rows.Len && len(rows) < types.BatchRows; t.swept++ {
		if !t.matched[t.swept] {
			rows = append(rows, int32(t.swept))
		}
	}
	if j.pending, j.out.Len = rows, len(rows); len(rows) == 0 {
		j.phase = joinLoading
		return nil
	}
	j.emit(j.build, t.rows, rows)
	for i, view := range j.probe.views {
		vec.Nulls(view, j.probe.columns[i], len(rows))
	}
	copy(j.out.Columns[j.probe.offset:], j.probe.views)
	return &j.out
}
