package timeline

import (
	"slices"

	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// input turns a page's rows into an aggregate's arguments.
type input struct {
	usesOrder bool
	rows      agg.Rows

	// values lists the timeline's values to read. If there is no pipeline, they are the arguments.
	values   []int
	chunk    storage.Chunk
	batcher  *Batcher
	pipeline *Pipeline

	times, arrivals []int64
}

func newInput(source plan.Source, call *plan.WindowedCall) (*input, error) {
	in := &input{usesOrder: call.Fn.UsesOrder}
	steps := call.Pipeline()
	for _, arg := range call.Args {
		if i := slices.IndexFunc(source.Columns, func(c *plan.Column) bool { return c == arg }); i >= 0 && source.Slots[i].Kind == plan.SlotValue {
			in.values = append(in.values, source.Slots[i].Index)
		}
	}
	var err error
	if len(steps.Steps) > 0 || len(in.values) < len(call.Args) {
		source = source.Only(steps.Uses())
		in.batcher = NewBatcher(source)
		in.values = in.batcher.Values
		in.pipeline, err = NewDivisiblePipeline(source.Columns, steps)
	}
	in.chunk.Columns = make([]*types.Vector, len(in.values))
	in.rows.Args = in.chunk.Columns
	return in, err
}

// read fills in.rows from rows [lo, hi) of a page, and returns where they are in it.
func (in *input) read(p *storage.Page, lo, hi int) (from, to int, err error) {
	for i, value := range in.values {
		if in.chunk.Columns[i], err = p.Column(value); err != nil {
			return 0, 0, err
		}
	}
	if in.usesOrder {
		in.rows.Times = p.Times()
		if in.rows.Arrivals, err = p.Arrivals(); err != nil {
			return 0, 0, err
		}
	}
	if in.pipeline == nil {
		return lo, hi, nil
	}
	in.chunk.Page, in.chunk.Lo, in.chunk.Hi = p, lo, hi
	batch, err := in.batcher.OfChunk(&in.chunk)
	if err != nil {
		return 0, 0, err
	}
	args, kept, err := in.pipeline.Run(batch)
	if err != nil {
		return 0, 0, err
	}
	if in.rows.Args = args.Columns; in.usesOrder {
		in.rows.Times = Kept(in.rows.Times[lo:hi], kept, &in.times)
		in.rows.Arrivals = Kept(in.rows.Arrivals[lo:hi], kept, &in.arrivals)
	}
	return 0, args.Len, nil
}
