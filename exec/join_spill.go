package exec

import (
	"github.com/lookbackdb/lookback/exec/keyset"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
)

const (
	// joinFanOut is the number of tasks that one is split into, and maxJoinDepth how often.
	// Together they divide a build side by a million.
	joinFanOut   = 32
	maxJoinDepth = 4
)

// joinTask is some rows of both sides, which match no others. The first task is both inputs, and has no spools.
type joinTask struct {
	build, probe *spill.Spool
	depth        int
	// loaded says that the last build rows have been read.
	loaded bool
	// matched is set if the build rows take several loads. It has an entry for
	// each probe row, and unread those of the rows to come in this pass.
	matched, unread []bool
}

func (j *join) nextTask() bool {
	last := len(j.tasks) - 1
	if last < 0 {
		return false
	}
	j.task, j.tasks = j.tasks[last], j.tasks[:last]
	j.build.start(j.task.build, nil)
	j.probe.start(j.task.probe, nil)
	return true
}

func (j *join) canSplit() bool {
	t := j.table
	if len(t.keys.Keys) == 0 || j.task.matched != nil {
		return false
	}
	return j.task.depth == 0 || j.task.depth < maxJoinDepth && t.keys.Len() > 1 && (t.rows.Len >= types.BatchRows || j.nearest != nil && t.size() > vec.BatchBytes)
}

// split replaces the task, whose first build rows are in the table, with smaller ones.
func (j *join) split() error {
	hasher := keyset.NewHasher(vec.Types(j.table.keys.Keys))
	builds, probes := j.newScatter(j.build, hasher), j.newScatter(j.probe, hasher)
	var part types.Batch
	for lo, rows := 0, j.table.rows; lo < rows.Len; lo += part.Len {
		hi := vec.Fit(rows.Columns, lo, min(rows.Len, lo+types.BatchRows), vec.BatchBytes)
		if err := builds.add(vec.Slice(&part, rows, lo, hi)); err != nil {
			return err
		}
	}
	for _, s := range []*scatter{builds, probes} {
		if err := s.finish(j.q); err != nil {
			return err
		}
	}
	for i := range joinFanOut {
		j.tasks = append(j.tasks, joinTask{build: builds.spools[i], probe: probes.spools[i], depth: j.task.depth + 1})
	}
	j.task.loaded = true
	return nil
}

// rewindProbe readies the probe side for a pass over the table just loaded.
func (j *join) rewindProbe() error {
	task := &j.task
	if task.loaded && task.matched == nil {
		return nil
	}
	if task.probe == nil {
		task.probe = j.file.NewSpool(j.probe.columns)
		if err := j.q.drain(j.probe, task.probe.Append); err != nil {
			return err
		}
	}
	if task.matched == nil {
		task.matched = make([]bool, task.probe.Len())
	}
	task.unread = task.matched
	j.probe.start(task.probe, nil)
	return nil
}

// scatter deals one side's rows out to spools by the hash of their keys.
type scatter struct {
	side   *joinSide
	hasher *keyset.Hasher
	spools [joinFanOut]*spill.Spool
	rows   [joinFanOut][]int32
	view   *types.Batch
}

func (j *join) newScatter(side *joinSide, hasher *keyset.Hasher) *scatter {
	s := &scatter{side: side, hasher: hasher, view: types.NewBatch(side.columns...)}
	for i := range s.spools {
		s.spools[i] = j.file.NewSpool(side.columns)
	}
	return s
}

func (s *scatter) add(batch *types.Batch) error {
	keys, err := s.side.keys.Eval(batch)
	if err != nil {
		return err
	}
	for row, hash := range s.hasher.Hash(keys, batch.Len) {
		to := hash >> 32 % joinFanOut
		s.rows[to] = append(s.rows[to], int32(row))
	}
	for i, rows := range s.rows {
		if err := s.spools[i].Append(choose(s.view, batch, rows)); err != nil {
			return err
		}
		s.rows[i] = rows[:0]
	}
	return nil
}

// finish deals out the rest of the side.
func (s *scatter) finish(q *state) error {
	if err := q.drain(s.side, s.add); err != nil {
		return err
	}
	s.side.ahead.Reset()
	for _, spool := range s.spools {
		if err := spool.Finish(); err != nil {
			return err
		}
	}
	return nil
}
