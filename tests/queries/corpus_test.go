package queries

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A corpus file holds queries, each ended by a semicolon at the end of a line. Where
// PostgreSQL needs other words, they follow this line. A query with an ORDER BY must
// order its rows fully. Queries may read the tables of tables.with, which become CTEs.
const inPostgres = "\n-- in PostgreSQL:\n"

var (
	comment   = regexp.MustCompile(`(?m)^--.*\n`)
	firstWith = regexp.MustCompile(`^WITH (RECURSIVE )?`)
)

func statements(t *testing.T, path string) []string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(text), ";\n"), ";\n")
}

func plain(text string) string { return strings.TrimSpace(comment.ReplaceAllString(text, "")) }

// withTables puts before a query the definition of each table that it names.
func withTables(query string, tables []string) string {
	var used []string
	for _, table := range tables {
		name, _, _ := strings.Cut(plain(table), "(")
		if regexp.MustCompile(`\b` + name + `\b`).MatchString(query) {
			used = append(used, plain(table))
		}
	}
	if len(used) == 0 {
		return query
	}
	if start := firstWith.FindString(query); start != "" {
		return start + strings.Join(used, ",\n") + ",\n" + query[len(start):]
	}
	return "WITH " + strings.Join(used, ",\n") + "\n" + query
}

func TestCorpus(t *testing.T) {
	tables := statements(t, "testdata/tables.with")
	paths, err := filepath.Glob("testdata/*.sql")
	if err != nil || len(paths) == 0 {
		t.Fatal("no corpus", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			conn := connect(t)
			for _, statement := range statements(t, path) {
				ours, theirs, differs := strings.Cut(statement, inPostgres)
				if !differs {
					theirs = ours
				}
				want := askPostgres(t.Context(), conn, withTables(plain(theirs), tables))
				if fails := strings.Contains(statement, "-- fails\n"); fails != (want.err != nil) {
					t.Errorf("%s\nPostgreSQL's error is %v", theirs, want.err)
				} else if problem := check(t, withTables(plain(ours), tables), want, optimized, lifted); problem != "" {
					t.Errorf("%s\n%s", strings.TrimSpace(ours), problem)
				}
			}
		})
	}
}
