package limits_test

import (
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	gotypes "go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lookbackdb/lookback/tests/harness"
)

var tableRow = regexp.MustCompile("(?m)^\\| .+ \\| (.+) \\| `(Max\\w+)` \\|$")

func TestTheTableHasEveryLimitAndItsValue(t *testing.T) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "../../sql/types/limits.go", nil, 0)
	harness.Check(t, err)
	limits, err := (&gotypes.Config{Importer: importer.ForCompiler(files, "gc", exportData)}).Check("types", files, []*ast.File{file}, nil)
	harness.Check(t, err)
	page, err := os.ReadFile("../../docs/limits.md")
	harness.Check(t, err)
	shown := map[string]string{}
	for _, row := range tableRow.FindAllStringSubmatch(string(page), -1) {
		shown[row[2]] = row[1]
	}
	for _, name := range limits.Scope().Names() {
		if want := spell(limits.Scope().Lookup(name).(*gotypes.Const)); shown[name] != want {
			t.Errorf("docs/limits.md has %q for %s, which is %s", shown[name], name, want)
		}
		delete(shown, name)
	}
	for name := range shown {
		t.Errorf("docs/limits.md has %s, which is no limit", name)
	}
}

func exportData(path string) (io.ReadCloser, error) {
	file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(file)))
}

func spell(limit *gotypes.Const) string {
	value, _ := constant.Int64Val(limit.Val())
	switch {
	case limit.Type().String() == "time.Duration":
		return humanize.Ftoa(time.Duration(value).Minutes()) + " minutes"
	case strings.HasSuffix(limit.Name(), "Bytes"):
		return strings.Replace(humanize.IBytes(uint64(value)), ".0", "", 1)
	}
	return humanize.Comma(value)
}
