package timeline

import (
	"slices"
	"time"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// Pipeline runs a plan.Pipeline, in UTC and with no session, as everything in a view does.
type Pipeline struct {
	env     *eval.Env
	stages  []stage
	outputs *eval.List
	// wide has the input's columns and then those of the steps.
	wide   types.Batch
	result types.Batch
	kept   []int32
}

// stage is one computed column, or consecutive conditions.
type stage struct {
	compute eval.Expr
	column  int

	filter *eval.Filter
	// survivors has a vector for each column that is used after the filter.
	survivors []*types.Vector
}

func viewEnv() *eval.Env {
	env := &eval.Env{Env: scalar.Env{Zone: time.UTC}}
	env.Begin()
	return env
}

// NewPipeline compiles a pipeline over batches of the given columns.
func NewPipeline(input []*plan.Column, p plan.Pipeline) (*Pipeline, error) {
	columns := slices.Clone(input)
	for _, step := range p.Steps {
		if step.Column != nil {
			columns = append(columns, step.Column)
		}
	}
	run := &Pipeline{env: viewEnv(), wide: types.Batch{Columns: make([]*types.Vector, len(columns))}}
	scope := eval.NewScope(run.env, columns)
	known := len(input)
	for steps := p.Steps; len(steps) > 0; {
		var s stage
		var err error
		if steps[0].Column != nil {
			s.compute, err = eval.Compile(scope, steps[0].Expr)
			s.column, known, steps = known, known+1, steps[1:]
		} else {
			var conditions []plan.Expr
			for ; len(steps) > 0 && steps[0].Column == nil; steps = steps[1:] {
				conditions = append(conditions, steps[0].Expr)
			}
			s.filter, err = eval.CompileFilter(scope, conditions)
			s.survivors = vectorsFor(columns[:known], plan.Pipeline{Steps: steps, Outputs: p.Outputs}.Uses())
		}
		if err != nil {
			return nil, err
		}
		run.stages = append(run.stages, s)
	}
	var err error
	run.outputs, err = eval.CompileList(scope, p.Outputs)
	return run, err
}

// NewDivisiblePipeline is NewPipeline for a caller that runs it again on fewer rows if its error eval.IsCrowded.
func NewDivisiblePipeline(input []*plan.Column, p plan.Pipeline) (*Pipeline, error) {
	run, err := NewPipeline(input, p)
	if err == nil {
		run.env.Divisible = true
	}
	return run, err
}

func vectorsFor(columns []*plan.Column, used map[*plan.Column]bool) []*types.Vector {
	vectors := make([]*types.Vector, len(columns))
	for i, column := range columns {
		if used[column] {
			vectors[i] = types.NewVector(column.T)
		}
	}
	return vectors
}

// Run returns the outputs and, unless every row passed, which rows of the
// input they are for. Both are borrowed until the next call.
func (p *Pipeline) Run(input *types.Batch) (outputs *types.Batch, kept []int32, err error) {
	if len(p.stages) > 0 {
		copy(p.wide.Columns, input.Columns)
		p.wide.Len, input = input.Len, &p.wide
	}
	for i := 0; i < len(p.stages) && input.Len > 0; i++ {
		if s := &p.stages[i]; s.filter == nil {
			input.Columns[s.column], err = s.compute.Eval(input)
		} else {
			kept, err = p.filter(s, kept)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if p.result.Len = input.Len; input.Len > 0 {
		p.result.Columns, err = p.outputs.Eval(input)
	}
	return &p.result, kept, err
}

func (p *Pipeline) filter(s *stage, kept []int32) ([]int32, error) {
	rows, err := s.filter.Select(&p.wide)
	if err != nil || len(rows) == p.wide.Len {
		return kept, err
	}
	for i, survivors := range s.survivors {
		if survivors != nil {
			survivors.Reset()
			survivors.AppendRows(p.wide.Columns[i], rows)
			p.wide.Columns[i] = survivors
		}
	}
	p.wide.Len = len(rows)
	if kept == nil {
		p.kept = append(p.kept[:0], rows...)
		return p.kept, nil
	}
	for i, row := range rows {
		kept[i] = kept[row]
	}
	return kept[:len(rows)], nil
}

// Kept returns the values of the rows that Run kept, using buffer if they must be copied.
func Kept(values []int64, kept []int32, buffer *[]int64) []int64 {
	if kept == nil || len(values) == 0 {
		return values
	}
	*buffer = (*buffer)[:0]
	for _, row := range kept {
		*buffer = append(*buffer, values[row])
	}
	return *buffer
}
