// Package layout_test holds the source tree to the table of folders in docs/architecture.md.
package layout_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/lookbackdb/lookback/"

// mayImport gives, for each top-level folder, what it may import besides itself. Each entry covers what is beneath it.
var mayImport = map[string][]string{
	"cmd":     {"server"},
	"server":  {"pgwire", "exec", "planner", "storage", "catalog", "sql"},
	"pgwire":  {"sql/types"},
	"exec":    {"planner", "storage", "catalog", "sql"},
	"planner": {"catalog", "sql"},
	"storage": {"sql/types"},
	"catalog": {"sql"},
	"sql":     {},
}

// onlyImporter gives the one folder that may import a library.
var onlyImporter = map[string]string{
	"github.com/dgraph-io/badger":      "storage",
	"github.com/pingcap/tidb":          "sql",
	"github.com/pganalyze/pg_query_go": "tests",
}

func within(path, root string) bool { return path == root || strings.HasPrefix(path, root+"/") }

func TestImportsFollowTheLayers(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		importer := strings.TrimPrefix(paths[0], module)
		folder, _, _ := strings.Cut(importer, "/")
		allowed, known := mayImport[folder]
		if folder == "tests" {
			continue
		}
		if seen[folder] = true; !known {
			t.Errorf("%s is in no known folder", importer)
		}
		for _, path := range paths[1:] {
			own, isOurs := strings.CutPrefix(path, module)
			if isOurs && !within(own, folder) && !slices.ContainsFunc(allowed, func(root string) bool { return within(own, root) }) {
				t.Errorf("%s imports %s", importer, own)
			}
			for library, only := range onlyImporter {
				if within(path, library) && folder != only {
					t.Errorf("%s imports %s, which is for %s alone", importer, path, only)
				}
			}
		}
	}
	if len(seen) != len(mayImport) {
		t.Errorf("found the folders %v, want %d", seen, len(mayImport))
	}
}
