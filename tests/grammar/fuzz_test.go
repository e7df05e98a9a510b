package grammar

import (
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/types"
)

// FuzzParse requires that any text gets a consistent tree or an error that is the user's.
func FuzzParse(f *testing.F) {
	for _, script := range scripts(f) {
		for line := range strings.Lines(script) {
			if isText(line) {
				f.Add(line)
			}
		}
	}
	f.Add(`WITH c AS (VALUES (E'\u00e9', U&'!0061' UESCAPE '!', 0x_ff)) SELECT f(a) OVER (ROWS 1 PRECEDING) FROM c UNION (TABLE t)`)
	f.Add(`SELECT CASE WHEN a NOT BETWEEN -1 AND b[1:2] THEN ((SELECT $q$x$q$) + 1)::int[] END /* a /* b */ */ IN (1, $2)`)
	f.Fuzz(func(t *testing.T, text string) {
		statements, err := sql.Parse(text)
		if err == nil {
			checkLiterals(t, text, statements)
			checkSources(t, statements)
		} else if e := types.AsError(err); e.Code == types.InternalError || e.Position > len(text)+1 {
			t.Errorf("%q: %v at %d", text, e, e.Position)
		}
	})
}
