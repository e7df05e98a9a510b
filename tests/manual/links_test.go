package manual_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
)

var (
	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`\]\(([^)#:\s]*)(?:#([^)\s]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
	// sourcePath finds a path in the repository, and the name in that file which may follow it in brackets.
	sourcePath = regexp.MustCompile("`((?:\\.ci|cmd|server|pgwire|exec|planner|storage|catalog|sql|tests)/[\\w./*-]+)`(?: \\(`([\\w.]+)`\\))?")

	repository = os.DirFS(root)
)

func allPages(t *testing.T) []string {
	pages, err := fs.Glob(repository, "docs/*.md")
	harness.Check(t, err)
	return append(pages, "README.md", "CHANGELOG.md")
}

func prose(t *testing.T, page string) string { return codeBlock.ReplaceAllString(read(t, page), "") }

// anchors spells a page's headings as GitHub does.
func anchors(t *testing.T, page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestEveryLinkResolves(t *testing.T) {
	for _, page := range allPages(t) {
		for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

func TestTheCodeThatPagesNameExists(t *testing.T) {
	for _, page := range allPages(t) {
		for _, match := range sourcePath.FindAllStringSubmatch(prose(t, page), -1) {
			file, name := path.Clean(match[1]), match[2]
			if found, _ := fs.Glob(repository, file); len(found) == 0 {
				t.Errorf("%s: there is no %s", page, file)
			} else if name != "" && path.Ext(file) == ".go" && !declaration(name).MatchString(read(t, file)) {
				t.Errorf("%s: %s does not declare %s", page, file, name)
			}
		}
	}
}

// declaration matches that of a function, a type or, for Type.method, a method.
func declaration(name string) *regexp.Regexp {
	if receiver, method, isMethod := strings.Cut(name, "."); isMethod {
		return regexp.MustCompile(`(?m)^func \(\w+ \*?` + receiver + `\) ` + method + `\(`)
	}
	return regexp.MustCompile(`(?m)^(?:func|type) ` + name + `\b`)
}
