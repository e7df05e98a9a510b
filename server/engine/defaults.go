package engine

import (
	"time"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/types"
)

// Defaults computes the default values of a task's stream, for one goroutine.
type Defaults struct {
	engine *Engine
	env    *eval.Env
	exprs  []eval.Expr
	oneRow types.Batch
}

// NewDefaults returns the defaults of the stream's columns. Their now() is the time of the last Begin.
func (t *Task) NewDefaults() (*Defaults, error) {
	d := &Defaults{engine: t.engine, env: t.engine.newTaskSession().rowEnv(moment{}, nil), oneRow: types.Batch{Len: 1}}
	binder := planner.NewRowBinder(planningContext(schemaOf(t.engine.store.Latest()).catalog, time.UTC), nil, "")
	for i := range t.Relation.Columns {
		bound, err := binder.Default(&t.Relation.Columns[i])
		if err != nil {
			return nil, err
		}
		compiled, err := eval.Compile(eval.NewScope(d.env, nil), bound)
		if err != nil {
			return nil, err
		}
		d.exprs = append(d.exprs, compiled)
	}
	return d, nil
}

// Begin moves now() to the server's time, and returns that.
func (d *Defaults) Begin() (now int64) {
	_, d.env.Now = d.engine.store.Read()
	d.env.Begin()
	return d.env.Now
}

// Append adds a column's default to a vector.
func (d *Defaults) Append(dst *types.Vector, column int) error {
	value, err := d.exprs[column].Eval(&d.oneRow)
	if err == nil {
		dst.AppendRow(value, 0)
	}
	return err
}
