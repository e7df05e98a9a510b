package clients_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
)

var (
	snippet = regexp.MustCompile("(?s)```(sql|python|go|java|js)\n(.*?)```")
	// printed finds the comment that says what a snippet prints.
	printed    = regexp.MustCompile(`(?m) (?:--|#|//) (.+)$`)
	extensions = map[string]string{"sql": ".sql", "python": ".py", "go": ".go", "java": ".java", "js": ".js"}
)

func TestTheManualsSnippetsPrintWhatTheySay(t *testing.T) {
	s := newStage(t)
	languages := map[string]bool{}
	for _, match := range snippet.FindAllStringSubmatch(harness.ReadFile(s, "../../docs/clients.md"), -1) {
		language, source := match[1], match[2]
		languages[language] = true
		path := filepath.Join(t.TempDir(), "Main"+extensions[language])
		harness.Check(t, os.WriteFile(path, []byte(source), 0o600))
		s.expect(language, s.runSource(path), printed.FindStringSubmatch(source)[1])
	}
	if len(languages) != len(extensions) {
		t.Errorf("the page has snippets only in %v", languages)
	}
}
