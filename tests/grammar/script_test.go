package grammar

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

var update = flag.Bool("update", false, "rewrite the results in testdata/*.trees")

// TestScripts covers what PostgreSQL's tree cannot: Lookback's own syntax, the commands, and the
// wording of refusals. In a script, each text is followed by an indented line with its result.
func TestScripts(t *testing.T) {
	for path, script := range scripts(t) {
		var rewritten strings.Builder
		for line := range strings.Lines(script) {
			if !strings.HasPrefix(line, " ") {
				rewritten.WriteString(line)
			}
			if !isText(line) {
				continue
			}
			got := "  " + result(t, strings.TrimSpace(line)) + "\n"
			rewritten.WriteString(got)
			if !*update && !strings.Contains(script, "\n"+line+got) {
				t.Errorf("%s: %sgives\n%s", path, line, got)
			}
		}
		if *update {
			if err := os.WriteFile(path, []byte(rewritten.String()), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func scripts(tb testing.TB) map[string]string {
	paths, err := filepath.Glob("testdata/*.trees")
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no scripts: %v", err)
	}
	contents := map[string]string{}
	for _, path := range paths {
		script, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		contents[path] = string(script)
	}
	return contents
}

func isText(line string) bool { return !strings.ContainsAny(line[:1], " #\n") }

func result(t *testing.T, text string) string {
	statements, err := sql.Parse(text)
	if err != nil {
		e := types.AsError(err)
		return strings.TrimSpace(fmt.Sprintf("%s at %d: %s  %s", e.Code, e.Position, e.Message, e.Hint))
	}
	checkLiterals(t, text, statements)
	checkSources(t, statements)
	return strings.Trim(show(statements, nowhere), "[]")
}

// checkSources requires that each text which the catalog would store parses to its tree again.
func checkSources(t *testing.T, statements []ast.Statement) {
	t.Helper()
	visit(reflect.ValueOf(statements), func(source *ast.SourceExpr) {
		if again, err := sql.ParseExpr(source.Text); err != nil || show(again, nowhere) != show(source.Expr, nowhere) {
			t.Errorf("%q is not the source of %s: %v", source.Text, show(source.Expr, nowhere), err)
		}
	})
	visit(reflect.ValueOf(statements), func(view *ast.CreateView) {
		if again, err := sql.Parse(view.Text); err != nil || show(again[0], nowhere) != show(view.Query, nowhere) {
			t.Errorf("%q is not the source of %s: %v", view.Text, show(view.Query, nowhere), err)
		}
	})
}

func TestQuoteIdent(t *testing.T) {
	for name, want := range map[string]string{
		"user_id": "user_id", "key": "key", "_a1": "_a1",
		"user": `"user"`, "Abc": `"Abc"`, "1a": `"1a"`, `a"b`: `"a""b"`, "a$": `"a$"`, "é": `"é"`,
	} {
		column, err := sql.ParseExpr(sql.QuoteIdent(name))
		if got := sql.QuoteIdent(name); got != want || err != nil || show(column, nowhere) != fmt.Sprintf("ColumnRef{%q}", name) {
			t.Errorf("QuoteIdent(%q) = %s, want %s: %v", name, got, want, err)
		}
	}
}
