//go:build cgo

package grammar

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/pganalyze/pg_query_go/v6/parser"

	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

var (
	seed  = flag.Uint64("seed", 1, "seed of the random texts")
	texts = flag.Int("texts", 4000, "random texts of each kind")
)

type outcome string

const (
	agreed        outcome = "same tree"
	bothRefused   outcome = "same error"
	otherError    outcome = "other error"
	refusedValid  outcome = "valid but refused"
	postgresLater outcome = "refused by PostgreSQL after parsing"
	notComparable outcome = "not comparable"
)

var (
	// Unlike PostgreSQL, pg_query takes a parameter for a typed literal's string, and $1a for $1 a.
	oracleIsLaxer = regexp.MustCompile(`^trailing junk after parameter|^syntax error at or near "\$\d+"`)
	// Mutation can stumble on our own syntax.
	ownSyntax = regexp.MustCompile(`^(SHOW CREATE|(COMMENT ON|DROP) stream)`)
	// Here PostgreSQL's grammar takes no unreserved keyword. We fail later, on an unknown zone or unit.
	beforeZoneOrUnit = regexp.MustCompile(`(^SET TIME ZONE|extract \() $`)
)

// mayAccept reports whether a text that pg_query refuses is one that we accept on purpose.
func mayAccept(text string, refusal error) bool {
	e, ok := errors.AsType[*parser.Error](refusal)
	// Unlike PostgreSQL, pg_query says this of (SELECT LIMIT 1) OFFSET 1.
	return ok && (e.Message == "multiple limit options not allowed" || ownSyntax.MatchString(text) ||
		beforeZoneOrUnit.MatchString(string([]rune(text)[:max(e.Cursorpos, 1)-1])))
}

// laterErrors are those that PostgreSQL raises only when it analyses a statement.
var laterErrors = regexp.MustCompile(`^(DEFAULT is not allowed|there is no parameter|improper qualified name|` +
	`multiple default values|conflicting NULL|number of columns does not|column name must be|analyze requires)`)

// locatedByPostgres reports whether PostgreSQL's tree has the node's offset.
func locatedByPostgres(node ast.Node) bool {
	switch node.(type) {
	case ast.Param, ast.ColumnRef, ast.Operator, ast.And, ast.Or, ast.Between, ast.In, ast.Quantified,
		ast.Subquery, ast.Case, ast.Collate, ast.Row, ast.Array, ast.Call, ast.Name:
		return true
	}
	return false
}

// compare fails the test on another tree, an unclear refusal, or invalid text that is accepted.
func compare(t *testing.T, text string) outcome {
	t.Helper()
	got, err := sql.Parse(text)
	want, wantErr := pg.Parse(text)
	if err != nil && oracleIsLaxer.MatchString(err.Error()) || err == nil && mayAccept(text, wantErr) {
		return notComparable
	}
	if err == nil && wantErr != nil {
		t.Errorf("%s\naccepted, but PostgreSQL says: %v", text, wantErr)
		return otherError
	}
	if err != nil {
		return compareErrors(t, text, types.AsError(err), wantErr)
	}
	if len(got) != len(want.Stmts) {
		t.Fatalf("%s\n%d statements, want %d", text, len(got), len(want.Stmts))
	}
	for i, raw := range want.Stmts {
		if tree := statement(raw.Stmt); tree != nil {
			if ours, theirs := show(got[i], locatedByPostgres), show(tree, locatedByPostgres); ours != theirs {
				t.Errorf("%s\n got %s\nwant %s", text, ours, theirs)
			}
		}
	}
	checkLiterals(t, text, got)
	return agreed
}

func compareErrors(t *testing.T, text string, got *types.Error, wantErr error) outcome {
	t.Helper()
	want, invalid := errors.AsType[*parser.Error](wantErr)
	switch {
	case got.Code == types.InternalError:
		t.Errorf("%s\n%v", text, got)
	case invalid && got.Message == want.Message && (want.Cursorpos == 0 || characterPosition(text, got) == want.Cursorpos):
		return bothRefused
	case invalid && got.Message == want.Message && strings.HasPrefix(want.Message, "multiple "):
		// PostgreSQL points at the start of the repeated clause's expression, and we at its operator.
		return bothRefused
	case laterErrors.MatchString(got.Message):
		return postgresLater
	case invalid:
		t.Logf("%s\n got %s at %d\nwant %s at %d", text, got, got.Position, want.Message, want.Cursorpos)
		return otherError
	case got.Code != types.FeatureNotSupported:
		t.Errorf("%s\nvalid, but refused with %s at %d: %v", text, got.Code, got.Position, got)
	}
	t.Logf("%s\n%v", text, got)
	return refusedValid
}

func characterPosition(text string, err *types.Error) int {
	return utf8.RuneCountInString(text[:max(err.Position, 1)-1]) + 1
}

// compareRandom requires that few of the texts get another error, or are refused though valid.
func compareRandom(t *testing.T, tolerated float64, draw func(*generator) string) {
	t.Parallel()
	g, counts := newGenerator(t), map[outcome]int{}
	for range *texts {
		counts[compare(t, draw(g))]++
	}
	t.Log(counts)
	if counts[agreed] == 0 || float64(counts[refusedValid]+counts[otherError]) > tolerated*float64(*texts) {
		t.Errorf("too far from PostgreSQL: %v", counts)
	}
}

func TestRandomTexts(t *testing.T) {
	for rule, prefix := range map[string]string{"mix": "SELECT ", "expr": "SELECT ", "query": "", "change": "", "command": ""} {
		t.Run(rule, func(t *testing.T) {
			compareRandom(t, 0.005, func(g *generator) string { return prefix + strings.Join(g.draw(nil, rule, 2+g.IntN(5)), " ") })
		})
		t.Run("mutated "+rule, func(t *testing.T) {
			compareRandom(t, 0.03, func(g *generator) string { return prefix + strings.Join(g.mutate(g.draw(nil, rule, 2+g.IntN(4))), " ") })
		})
	}
}

// TestRandomCharacters joins fragments with no spaces, so that the lexer decides where tokens end.
func TestRandomCharacters(t *testing.T) {
	for name, fragments := range map[string]string{
		"numbers":   `0 1 9 _ . .. e E + - x 0x 0o 0b f $1 é ,`,
		"operators": `1 a + - * / < > = ! ~ @ ? % ^ | -- /* */ :: ( ) \n`,
		"strings":   `' ' '' a \ E' \' \x4 \101 \u00e9 \ud83d \ude00 \U0001F600 \v $$ $a$ " \n \s --`,
		"unicode":   `U&' U&' ' ' U&" " \0061 \+01F600 \d83d \de00 \\ !0061 a \sUESCAPE\s'!' \s`,
	} {
		t.Run(name, func(t *testing.T) {
			pieces, blanks := strings.Fields(fragments), strings.NewReplacer(`\n`, "\n", `\s`, " ")
			compareRandom(t, 0.02, func(g *generator) string {
				text := "SELECT "
				for range 1 + g.IntN(7) {
					text += blanks.Replace(pieces[g.IntN(len(pieces))])
				}
				return text
			})
		})
	}
}

func TestLongNamesAreCut(t *testing.T) {
	for length := 60; length < 66; length++ {
		name := strings.Repeat("A", length) + "é€"
		if got := compare(t, fmt.Sprintf(`SELECT %s, "%[1]s", U&"%[1]s"`, name)); got != agreed {
			t.Errorf("%d letters: %s", length, got)
		}
	}
}

// TestKeywords tries each of PostgreSQL's keywords wherever a name can stand.
func TestKeywords(t *testing.T) {
	keywords := 0
	for _, token := range pg.Token_name {
		word := strings.ToLower(strings.TrimSuffix(token, "_P"))
		scan, err := pg.Scan(word)
		if err != nil || scan.Tokens[0].KeywordKind == pg.KeywordKind_NO_KEYWORD {
			continue
		}
		keywords++
		if quoted := sql.QuoteIdent(word) != word; quoted != (scan.Tokens[0].KeywordKind != pg.KeywordKind_UNRESERVED_KEYWORD) {
			t.Errorf("QuoteIdent gives %s", sql.QuoteIdent(word))
		}
		for _, form := range []string{"SELECT ?", "SELECT 1 ?", "SELECT ?(1)", "SELECT ? 'x'", "SELECT 1::?", "SELECT t.?", "SELECT FROM ?", "SELECT FROM t ?", "?"} {
			compare(t, strings.Replace(form, "?", word, 1))
		}
	}
	if keywords < 400 {
		t.Errorf("only %d keywords were tried", keywords)
	}
}

func TestClientStatements(t *testing.T) {
	corpus, err := os.ReadFile("../../../shared/data/client_sql.jsonl")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the statements captured from clients are not in ../shared/data")
	} else if err != nil {
		t.Fatal(err)
	}
	indexes := regexp.MustCompile(`(?i)^(create index|alter table \w+ add primary key)`)
	for line := range strings.Lines(string(corpus)) {
		var sent struct{ SQL string }
		if err := json.Unmarshal([]byte(line), &sent); err != nil {
			t.Fatal(err)
		}
		if got := compare(t, sent.SQL); got != agreed && !indexes.MatchString(sent.SQL) {
			t.Errorf("%s\n%s", sent.SQL, got)
		}
	}
}
