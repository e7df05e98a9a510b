package exec

import (
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// concatenation reads its inputs in turn, with one open at a time.
type concatenation struct {
	inputs  []Operator
	current int
	opened  bool
	wanted  int64 // 0 unless there is a limit
}

func (q *state) newAppend(scope *eval.Scope, n *plan.Append) (Operator, error) {
	c := &concatenation{}
	for _, node := range n.Inputs {
		input, err := q.build(scope, node)
		if err != nil {
			return nil, err
		}
		c.inputs = append(c.inputs, input)
	}
	return c, nil
}

func (c *concatenation) Open() error {
	c.current, c.wanted = 0, 0
	return nil
}

func (c *concatenation) limit(rows int64) { c.wanted = rows }

func (c *concatenation) Next() (*types.Batch, error) {
	for ; c.current < len(c.inputs); c.current++ {
		input := c.inputs[c.current]
		if !c.opened {
			c.opened = true
			if err := input.Open(); err != nil {
				return nil, err
			}
			if c.wanted > 0 {
				passLimit(input, c.wanted)
			}
		}
		batch, err := input.Next()
		if err != nil {
			return nil, err
		}
		if batch != nil {
			c.wanted -= int64(batch.Len)
			return batch, nil
		}
		c.Close()
	}
	return nil, nil
}

func (c *concatenation) Close() {
	if c.opened {
		c.opened = false
		c.inputs[c.current].Close()
	}
}
