package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/lookbackdb/lookback/exec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// analyze runs the plan to its end, discards the rows, and describes it with what it did.
func (p *planned) analyze(ctx context.Context, s *session, node *ast.Explain, at moment, params []*types.Vector, planning time.Duration) ([]string, error) {
	options, err := readExplainOptions(node)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	query, profile, err := exec.NewProfiledQuery(p.root)
	if err != nil {
		return nil, err
	}
	run := &running{planned: p, query: query}
	p.idle = run
	if err := p.drain(ctx, s, at, params); err != nil {
		return nil, err
	}
	elapsed := time.Since(start)
	written := &exec.Stats{Rows: run.outcome.count, Loops: 1, Elapsed: elapsed}
	lines := p.describe(s, func(n plan.Node) string { return options.note(profile[n]) }, options.note(written))
	if lookups := query.Lookups(); lookups.Hits+lookups.Misses > 0 {
		lines = append(lines, fmt.Sprintf("Lookup Cache: hits=%d misses=%d", lookups.Hits, lookups.Misses))
	}
	if options.summary {
		lines = append(lines, "Planning Time: "+milliseconds(planning), "Execution Time: "+milliseconds(elapsed))
	}
	return lines, nil
}

func (p *planned) drain(ctx context.Context, s *session, at moment, params []*types.Vector) error {
	result, err := p.execute(ctx, s, at, params)
	if err != nil {
		return err
	}
	defer result.Close()
	for {
		if batch, err := result.Next(ctx); batch == nil {
			return err
		}
	}
}

func (o explainOptions) note(stats *exec.Stats) string {
	switch {
	case stats == nil:
		return ""
	case stats.Loops == 0:
		return "  (never executed)"
	}
	note := fmt.Sprintf("  (rows=%d loops=%d", stats.Rows, stats.Loops)
	if o.timing {
		note += " time=" + milliseconds(stats.Elapsed)
	}
	if stats.SpilledBytes > 0 {
		note += fmt.Sprintf(" spilled=%d kB", stats.SpilledBytes>>10)
	}
	return note + ")"
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.3f ms", d.Seconds()*1000) }
