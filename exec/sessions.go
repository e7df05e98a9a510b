package exec

import (
	"slices"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// sessions is SESSION. It reads rows in order of partition and time, and spools
// each session's until its end is known, so a session can be of any length.
type sessions struct {
	Operator // yields the input's columns, the partition and the time
	q        *state
	gap      int64
	width    int

	// bounds has the start, end and number of rows of each session in rows.
	rows, bounds         *spill.Spool
	rowsRead, boundsRead spill.Reader
	read                 bool

	partition        keyChange
	key              []byte
	start, end, size int64
	ended            *types.Batch

	listed       *types.Batch // the part of bounds at hand
	next         int
	starts, ends types.Vector
	out          types.Batch
}

func (q *state) newSessions(scope *eval.Scope, n *plan.Windows) (Operator, error) {
	hasTime, err := fn.ResolveOperator("IS NOT NULL", []types.Type{n.Time.Type()})
	if err != nil {
		return nil, err
	}
	node, keys := extend(n.Input, append(slices.Clone(n.Partition), n.Time))
	sorted := &plan.Sort{Input: &plan.Filter{Input: node, Conditions: []plan.Expr{&plan.Call{Fn: hasTime, Args: []plan.Expr{keys[len(keys)-1]}}}}}
	for _, key := range keys {
		sorted.Keys = append(sorted.Keys, plan.SortKey{Expr: key})
	}
	input, err := q.build(scope, sorted)
	columns, bounds := plan.Types(n.Input.Output()), []types.Type{types.Int8, types.Int8, types.Int8}
	return &sessions{
		Operator: input, q: q, gap: n.Size, width: len(columns), ended: types.NewBatch(bounds...),
		rows: spill.NewSpool(&q.workspace, columns), bounds: spill.NewSpool(&q.workspace, bounds),
		starts: types.Vector{Type: n.Start.T}, ends: types.Vector{Type: n.End.T},
	}, err
}

func (s *sessions) add(batch *types.Batch) error {
	last := len(batch.Columns) - 1
	s.ended.Reset()
	for row, time := range batch.Columns[last].Ints {
		if err := checkWindowTime(time, s.gap); err != nil {
			return err
		}
		s.key = s.key[:0]
		for _, column := range batch.Columns[s.width:last] {
			s.key = types.AppendKey(s.key, column, row)
		}
		if s.partition.to(s.key) || time >= s.end {
			s.endSession()
			s.start = time
		}
		s.end, s.size = time+s.gap, s.size+1
	}
	if err := s.bounds.Append(s.ended); err != nil {
		return err
	}
	return s.rows.Append(batch)
}

func (s *sessions) endSession() {
	if s.size > 0 {
		for i, x := range [...]int64{s.start, s.end, s.size} {
			s.ended.Columns[i].AppendInt(x)
		}
		s.ended.Len, s.size = s.ended.Len+1, 0
	}
}

func (s *sessions) readInput() error {
	if err := s.q.drain(s.Operator, s.add); err != nil {
		return err
	}
	s.Operator.Close()
	s.ended.Reset()
	s.endSession()
	s.read = true
	s.rowsRead.Start(s.rows)
	s.boundsRead.Start(s.bounds)
	return s.bounds.Append(s.ended)
}

func (s *sessions) Next() (*types.Batch, error) {
	if !s.read {
		if err := s.readInput(); err != nil {
			return nil, err
		}
	}
	batch, err := s.rowsRead.Next()
	if batch == nil {
		return nil, err
	}
	s.starts.Ints, s.ends.Ints = vec.Sized(s.starts.Ints, batch.Len), vec.Sized(s.ends.Ints, batch.Len)
	for row := range batch.Len {
		if s.size == 0 {
			if err := s.nextSession(); err != nil {
				return nil, err
			}
		}
		s.starts.Ints[row], s.ends.Ints[row], s.size = s.start, s.end, s.size-1
	}
	s.out.Columns, s.out.Len = append(append(s.out.Columns[:0], batch.Columns...), &s.starts, &s.ends), batch.Len
	return &s.out, nil
}

func (s *sessions) nextSession() (err error) {
	if s.listed == nil || s.next == s.listed.Len {
		if s.listed, err = s.boundsRead.Next(); err != nil {
			return err
		}
		s.next = 0
	}
	columns := s.listed.Columns
	s.start, s.end, s.size = columns[0].Ints[s.next], columns[1].Ints[s.next], columns[2].Ints[s.next]
	s.next++
	return nil
}

func (s *sessions) Close() {
	s.read, s.partition.seen, s.size, s.listed = false, false, 0, nil
	s.rows.Reset()
	s.bounds.Reset()
	s.Operator.Close()
}
