package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

var explainFields = textFields("QUERY PLAN")

func (s *session) explain(ctx context.Context, node *ast.Explain, at moment, params []*types.Vector) (pgwire.Result, error) {
	for _, option := range node.Options {
		// The others ask for or leave out figures that the plan does not have.
		if option.Name == "format" && option.Value != "text" {
			return nil, types.Unsupported("EXPLAIN in format " + option.Value).At(option.Pos())
		}
	}
	var lines []string
	var err error
	named, executes := node.Statement.(*ast.Execute)
	switch view, definesView := node.Statement.(*ast.CreateView); {
	case isPlannable(node.Statement):
		lines, err = s.explainPlan(ctx, node, at, params)
	case executes:
		lines, err = s.explainPrepared(ctx, *node, named, at)
	case definesView && view.Materialized && !node.Analyze:
		lines, err = s.explainView(view)
	default:
		err = types.Unsupported("EXPLAIN of this statement").At(node.Statement.Pos())
	}
	result := newTextResult("EXPLAIN", explainFields)
	for _, line := range lines {
		result.addRow(line)
	}
	return result, err
}

func (s *session) explainView(node *ast.CreateView) ([]string, error) {
	view, err := s.defineView(node)
	if err != nil {
		return nil, err
	}
	if view.Computed {
		return []string{"Computed from the fixed windows of its input when read (time linear in their number)"}, nil
	}
	input := ""
	for _, r := range slices.Backward(s.catalog().Relations()) {
		if r.Timeline == view.Timeline {
			input = r.Name
		}
	}
	return view.plan.Describe(input), nil
}

func (s *session) explainPlan(ctx context.Context, node *ast.Explain, at moment, params []*types.Vector) ([]string, error) {
	start := time.Now()
	p, err := s.planFor(node.Statement, params)
	if err != nil {
		return nil, err
	}
	if !node.Analyze {
		return p.describe(s, nil), nil
	}
	planning, start := time.Since(start), time.Now()
	profile, err := p.analyze(ctx, s, at, params)
	if err != nil {
		return nil, err
	}
	return append(p.describe(s, profile), "Planning Time: "+milliseconds(planning), "Execution Time: "+milliseconds(time.Since(start))), nil
}

// analyze runs the plan to its end and discards the rows.
func (p *planned) analyze(ctx context.Context, s *session, at moment, params []*types.Vector) (exec.Profile, error) {
	query, profile, err := exec.NewProfiledQuery(p.root)
	if err != nil {
		return nil, err
	}
	p.idle = &running{planned: p, query: query}
	result, err := p.execute(ctx, s, at, params)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	for {
		if batch, err := result.Next(ctx); batch == nil {
			return profile, err
		}
	}
}

func (p *planned) describe(s *session, profile exec.Profile) []string {
	lines := plan.Explain(p.root, func(n plan.Node) string {
		stats := profile[n]
		if stats == nil {
			return ""
		}
		note := fmt.Sprintf("  (rows=%d loops=%d time=%s", stats.Rows, stats.Loops, milliseconds(stats.Elapsed))
		if stats.SpilledBytes > 0 {
			note += fmt.Sprintf(" spilled=%d kB", stats.SpilledBytes>>10)
		}
		return note + ")"
	})
	if p.write == nil {
		return lines
	}
	head := []string{fmt.Sprintf("Write to %s %s", p.write.target.Kind, p.write.target.Name)}
	for _, view := range p.schema.catalog.Dependents(p.write.target.ID) {
		if view.Kind == catalog.MaterializedView && s.privilegesOn(view) != 0 {
			head = append(head, "  Keeps view: "+view.Name)
		}
	}
	for _, line := range lines {
		head = append(head, "  "+line)
	}
	return head
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.3f ms", d.Seconds()*1000) }
