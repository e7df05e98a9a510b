package expressions

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// corpus holds the lists in testdata by heading. An argument heading is filed once for each name.
type corpus map[string][]string

var visible = strings.NewReplacer("∅", "", "␣", " ", "␤", "\n")

func loadCorpus(t *testing.T) corpus {
	paths, err := filepath.Glob("testdata/*.txt")
	check(t, err)
	c := corpus{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		check(t, err)
		var headings []string
		for line := range strings.SplitSeq(string(data), "\n") {
			if line == "" || strings.HasPrefix(line, "# ") {
				continue
			}
			if next := parseHeading(line); next != nil {
				headings = next
				continue
			}
			for item := range strings.SplitSeq(line, " ¦ ") {
				for _, heading := range headings {
					c[heading] = append(c[heading], visible.Replace(item))
				}
			}
		}
	}
	return c
}

func parseHeading(line string) (headings []string) {
	words := strings.Split(strings.TrimSuffix(line, "]"), " ")
	switch words[0] {
	case "[values", "[spelling", "[approximate", "[ambiguous", "[since", "[syntax", "[incomparable":
		return []string{line[1 : len(line)-1]}
	case "[argument":
		for _, name := range words[3:] {
			headings = append(headings, fmt.Sprintf("argument %s %s %s", words[1], words[2], name))
		}
	}
	return headings
}

func (c corpus) lists(heading, item string) bool { return slices.Contains(c[heading], item) }

// comparable reports whether a server of the given version can check a name or an overload.
func (c corpus) comparable(item string, major int) bool {
	for version := major + 1; version <= 18; version++ {
		if c.lists(fmt.Sprint("since ", version), item) {
			return false
		}
	}
	return !c.lists("incomparable", item)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
