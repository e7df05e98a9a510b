package timeline

import (
	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// carried is one key's rows in a plan.Carry.
type carried struct {
	keys storage.KeyReader
	rows []carriedRow
}

type carriedRow struct {
	page *storage.Page
	row  int
}

func (c *carried) seek(key []byte) error { return c.take(c.keys.Seek(key)) }

func (c *carried) take(pieces []*storage.Piece, err error) error {
	c.rows = c.rows[:0]
	for i := 0; i < len(pieces) && err == nil; i++ {
		err = pieces[i].Visit(pieces[i].Lo, pieces[i].Hi, nil, c)
	}
	return err
}

func (*carried) AddTile([]byte) {}

func (c *carried) AddRows(page *storage.Page, lo, hi int) error {
	for row := lo; row < hi; row++ {
		c.rows = append(c.rows, carriedRow{page, row})
	}
	return nil
}

func (c *carried) mergeInto(state agg.State, value int) error {
	for _, r := range c.rows {
		states, err := r.page.Column(value)
		if err != nil {
			return err
		}
		state.Merge(states.Bytes(r.row))
	}
	return nil
}

// Share sums up rows as a plan.Carry stores them.
type Share struct {
	parts           []sharePart
	times, arrivals []int64
}

type sharePart struct {
	state    agg.State
	batcher  *Batcher
	pipeline *Pipeline
}

// NewShare returns the share of no rows.
func NewShare(view *plan.Aggregation) (*Share, error) {
	s := new(Share)
	for _, call := range view.Carry.Calls {
		f, err := newFunc(call)
		if err != nil {
			return nil, err
		}
		source := view.Source.Only(call.Pipeline().Uses())
		pipeline, err := NewPipeline(source.Columns, call.Pipeline())
		if err != nil {
			return nil, err
		}
		s.parts = append(s.parts, sharePart{f.NewState(), NewBatcher(source), pipeline})
	}
	return s, nil
}

// Add takes in rows of the view's timeline.
func (s *Share) Add(rows *storage.Rows) error {
	for _, part := range s.parts {
		args, kept, err := part.pipeline.Run(part.batcher.OfRows(rows))
		if err != nil {
			return err
		}
		if args.Len > 0 {
			input := agg.Rows{Args: args.Columns, Times: Kept(rows.Times, kept, &s.times), Arrivals: Kept(rows.Arrivals, kept, &s.arrivals)}
			part.state.Add(&input, 0, args.Len)
		}
	}
	return nil
}

// Merge takes in rows of the carry's timeline.
func (s *Share) Merge(carried *storage.Rows) {
	for i, part := range s.parts {
		for row := range carried.Times {
			part.state.Merge(carried.Columns[i].Bytes(row))
		}
	}
}

// Take returns the values of a row of the carry's timeline, and empties the share.
func (s *Share) Take() []*types.Vector {
	values := make([]*types.Vector, len(s.parts))
	for i, part := range s.parts {
		values[i] = types.NewVector(types.Bytea)
		values[i].AppendData(part.state.Encode(nil))
		part.state.Reset()
	}
	return values
}
