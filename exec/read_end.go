package exec

// endGoal is how a sort by time, of which few rows are wanted, stops the read below it.
type endGoal struct {
	// wanted is the sort's limit, and taken counts the rows that have reached it.
	wanted, taken int64
}

// endReader is a read with a plan.End, or an Operator that hands on each row of one before it asks for more.
// It is told of the goal right after Open, if at all.
type endReader interface{ readEnd(*endGoal) }

func passEnd(op Operator, goal *endGoal) {
	if r, ok := op.(endReader); ok {
		r.readEnd(goal)
	}
}

func (f *filter) readEnd(goal *endGoal)   { passEnd(f.Operator, goal) }
func (p *project) readEnd(goal *endGoal)  { passEnd(p.input, goal) }
func (s *splitter) readEnd(goal *endGoal) { passEnd(s.Operator, goal) }
func (m *measured) readEnd(goal *endGoal) { passEnd(m.Operator, goal) }

func (r *readRows) readEnd(goal *endGoal) {
	if r.End != nil {
		r.end.goal = goal
	}
}

// endSlices is a read's progress from one end of a key's rows, or of all rows, in ever longer slices of time.
// Once the sort has enough rows from whole slices, none further from the end can displace them.
type endSlices struct {
	goal *endGoal // nil to read everything at once
	// rows is about the size of the slice in hand, and enough is the count of rows taken that ends the read.
	rows, enough int64
}

const endGrowth, mostEndRows = 8, 1 << 40

// firstSlice narrows the scan of the next key.
func (r *readRows) firstSlice() error {
	r.scan.Earliest, r.scan.Latest = r.earliest, r.latest
	if r.end.goal == nil {
		return nil
	}
	r.end.rows = min(r.end.goal.wanted, mostEndRows)
	r.end.enough = r.end.goal.taken + r.end.rows
	return r.scan.NarrowToEnd(r.q.Snapshot, r.end.rows, r.End.Latest)
}

// needsSlice reports whether the sort is short of rows, and the key may have more.
func (r *readRows) needsSlice() bool {
	if r.end.goal == nil || r.nextKey == 0 || r.end.goal.taken >= r.end.enough {
		return false
	}
	if r.End.Latest {
		return r.scan.Earliest > r.earliest
	}
	return r.scan.Latest < r.latest
}

func (r *readRows) nextSlice() error {
	if r.End.Latest {
		r.scan.Earliest, r.scan.Latest = r.earliest, r.scan.Earliest-1
	} else {
		r.scan.Earliest, r.scan.Latest = r.scan.Latest+1, r.latest
	}
	r.end.rows = min(endGrowth*r.end.rows, mostEndRows)
	return r.scan.NarrowToEnd(r.q.Snapshot, r.end.rows, r.End.Latest)
}
