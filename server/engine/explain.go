package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

var explainFields = textFields("QUERY PLAN")

func (s *session) explain(ctx context.Context, node *ast.Explain, at moment, params []*types.Vector) (pgwire.Result, error) {
	if _, err := readExplainOptions(node); err != nil {
		return nil, err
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

// explainOptions says which of the figures of ANALYZE to show.
type explainOptions struct{ timing, summary bool }

func readExplainOptions(node *ast.Explain) (explainOptions, error) {
	options := explainOptions{timing: true, summary: true}
	for _, option := range node.Options {
		on, err := readSwitch(option.Value)
		on = on || !option.HasValue
		switch option.Name {
		case "timing":
			options.timing = on
		case "summary":
			options.summary = on
		case "format":
			if option.Value != "text" {
				return options, types.Unsupported("EXPLAIN in format " + option.Value).At(option.Pos())
			}
			continue
		// These ask for or leave out figures that the plan does not have.
		case "verbose", "costs", "settings", "buffers", "wal", "memory", "generic_plan", "serialize":
			continue
		default:
			return options, types.Errorf(types.SyntaxError, "unrecognized EXPLAIN option %q", option.Name).At(option.Pos())
		}
		if option.HasValue && err != nil {
			return options, types.Errorf(types.SyntaxError, "%s requires a Boolean value", option.Name).At(option.Pos())
		}
	}
	return options, nil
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
		return p.describe(s, func(plan.Node) string { return "" }, ""), nil
	}
	return p.analyze(ctx, s, node, at, params, time.Since(start))
}

// describe puts a note after each node, and one after the write, if there is one.
func (p *planned) describe(s *session, note func(plan.Node) string, writeNote string) []string {
	lines := plan.Explain(p.root, note)
	if p.write == nil {
		return lines
	}
	head := []string{fmt.Sprintf("Write to %s %s", p.write.target.Kind, p.write.target.Name) + writeNote}
	for _, view := range p.schema.catalog.Dependents(p.write.target.ID) {
		if view.Kind == catalog.MaterializedView && s.privilegesOn(view) != 0 {
			head = append(head, "  Keeps view: "+view.Name)
		}
	}
	for _, line := range lines {
		head = append(head, "  "+line)
	}
	if p.write.rest != nil {
		head = append(head, fmt.Sprintf("  Values %d more rows, planned as they are written", p.write.rest.Rows))
	}
	return head
}
