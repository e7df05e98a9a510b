package planner_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

var rewriteScripts = flag.Bool("rewrite-plans", false, "write the actual results into testdata/*.plans")

// TestPlanScripts runs testdata/*.plans. Each block is a statement, a line of dashes, and its
// optimized plan or its error. There is no evaluator, so calls on constants show unfolded.
func TestPlanScripts(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/*.plans"))(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			ctx := &planner.Context{
				Catalog:      testCatalog(t),
				Zone:         must(types.LoadZone("Asia/Tokyo"))(t),
				LiftLiterals: filepath.Base(path) == "lifted.plans",
			}
			var actual []string
			for block := range strings.SplitSeq(strings.TrimSpace(string(must(os.ReadFile(path))(t))), "\n\n") {
				head, want, _ := strings.Cut(block+"\n", "\n----\n")
				statement := head
				for strings.HasPrefix(statement, "#") {
					_, statement, _ = strings.Cut(statement, "\n")
				}
				got := strings.Join(describeStatement(t, ctx, statement), "\n") + "\n"
				if got != want && !*rewriteScripts {
					t.Errorf("%s\ngot:\n%swant:\n%s", statement, got, want)
				}
				actual = append(actual, head+"\n----\n"+got)
			}
			if *rewriteScripts {
				if err := os.WriteFile(path, []byte(strings.Join(actual, "\n")), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func describeStatement(t *testing.T, ctx *planner.Context, text string) []string {
	t.Helper()
	root, fields, facts, err := bindText(ctx, text)
	if err != nil {
		return describeError(text, types.AsError(err))
	}
	output := slices.Clone(root.Output())
	root = must(planner.Optimize(ctx, root))(t)
	lines := explain(root)
	if !slices.Equal(root.Output(), output) {
		t.Errorf("%s: optimizing changed the output", text)
	}
	if outer := plan.OuterColumns(root); len(outer) > 0 {
		t.Errorf("%s: nothing makes column %s", text, outer[0].Name)
	}
	if again := explain(must(planner.Optimize(ctx, root))(t)); !slices.Equal(again, lines) {
		t.Errorf("%s: optimizing again gave\n%s", text, strings.Join(again, "\n"))
	}
	var columns []string
	for _, field := range fields {
		columns = append(columns, field.Name+" "+field.Type.String())
	}
	if len(columns) > 0 {
		lines = append(lines, "columns: "+strings.Join(columns, ", "))
	}
	return append(lines, describeFacts(facts)...)
}

func bindText(ctx *planner.Context, text string) (root plan.Node, fields []types.Field, facts planner.Facts, err error) {
	statements, err := sql.Parse(text)
	if err != nil {
		return nil, nil, facts, err
	}
	if node, ok := statements[0].(*ast.Insert); ok {
		insert, err := planner.BindInsert(ctx, node)
		if err != nil {
			return nil, nil, facts, err
		}
		if insert.Returning != nil {
			fields = insert.Returning.Fields
		}
		return insert.Root, fields, insert.Facts, nil
	}
	query, err := planner.Bind(ctx, statements[0].(*ast.Query))
	if err != nil {
		return nil, nil, facts, err
	}
	return query.Root, query.Fields, query.Facts, nil
}

func describeFacts(facts planner.Facts) []string {
	var lines []string
	flagged := func(line string, set bool, words string) string {
		if set {
			return line + words
		}
		return line
	}
	for i, t := range facts.Params {
		lines = append(lines, flagged(fmt.Sprintf("$%d: %s", i+1, t), slices.Contains(facts.UTCParams, i), " in UTC"))
	}
	for i, literal := range facts.Literals {
		line := fmt.Sprintf("$%d: literal %d as %s", len(facts.Params)+i+1, literal.Ordinal, literal.Type)
		lines = append(lines, flagged(flagged(line, literal.UTC, " in UTC"), literal.Negated, " negated"))
	}
	for _, warning := range facts.Warnings {
		lines = append(lines, "WARNING: "+warning.Message)
	}
	if facts.UsesZone {
		lines = append(lines, "depends on the zone")
	}
	return lines
}

func describeError(text string, err *types.Error) []string {
	lines := []string{fmt.Sprintf("ERROR %s: %s", err.Code, err.Message)}
	if err.Position > 0 {
		rest := text[err.Position-1:]
		lines = append(lines, "at: "+strings.TrimSpace(rest[:min(len(rest), 20)]))
	}
	if err.Detail != "" {
		lines = append(lines, "detail: "+err.Detail)
	}
	if err.Hint != "" {
		lines = append(lines, "hint: "+err.Hint)
	}
	return lines
}

func explain(root plan.Node) []string {
	return plan.Explain(root, func(plan.Node) string { return "" })
}
