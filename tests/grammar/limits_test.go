package grammar

import (
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/types"
)

// TestLimits repeats the two parts of each text that are between bars.
func TestLimits(t *testing.T) {
	const tooComplex, tooLong = types.StatementTooComplex, types.TooManyColumns
	for _, c := range []struct {
		text           string
		works, refused int
		code           types.Code
	}{
		{"SELECT |(|1|)|", 1000, 100_000, tooComplex},
		{"SELECT |(|a| OR b)|", 1000, 100_000, tooComplex},
		{"SELECT |a OR |a||", 9000, 100_000, tooComplex},
		{"SELECT |1 + |1||", 1000, 2000, tooComplex},
		{"SELECT |+-|1||", 500, 1_000_000, tooComplex},
		{"SELECT |NOT |a||", 1000, 100_000, tooComplex},
		{"SELECT |f(|a|)|", 1000, 100_000, tooComplex},
		{"SELECT a|[1]|||", 1000, 20_000, tooComplex},
		{"SELECT ARRAY|[|1|]|", 1000, 100_000, tooComplex},
		{"SELECT CASE |WHEN a THEN b |END||", 5000, 100_000, tooComplex},
		{"SELECT a IN (|1, |1)||", 10_000, 300_000, tooComplex},
		{"SELECT |a, |a||", 1000, 100_000, tooLong},
		{"SELECT |(SELECT |1|)|", 90, 100_000, tooComplex},
		{"|(|SELECT 1|)|", 90, 100_000, tooComplex},
		{"|SELECT 1 UNION ALL |SELECT 1||", 1000, 20_000, tooComplex},
		{"SELECT FROM a| CROSS JOIN b|||", 1000, 20_000, tooComplex},
		{"SELECT FROM a| JOIN b|| ON c|", 1000, 100_000, tooComplex},
		{"SELECT FROM |(|a CROSS JOIN b|)|", 500, 100_000, tooComplex},
		{"SELECT 0x|f|||", 1000, 100_000, types.ProgramLimitExceeded},
		{"INSERT INTO t VALUES (1|::int|)||", 1000, 100_000, tooComplex},
		{"|END;|||", 1000, 300_000, types.ProgramLimitExceeded},
		{"|;|||", 1000, types.MaxTokens + 1, types.ProgramLimitExceeded},
	} {
		t.Run(c.text, func(t *testing.T) {
			parts := strings.Split(c.text, "|")
			parse := func(n int) error {
				_, err := sql.Parse(parts[0] + strings.Repeat(parts[1], n) + parts[2] + strings.Repeat(parts[3], n) + parts[4])
				return err
			}
			if err := parse(c.works); err != nil {
				t.Errorf("%d times: %v", c.works, err)
			}
			if err := parse(c.refused); err == nil || types.AsError(err).Code != c.code {
				t.Errorf("%d times: got %v, want %s", c.refused, err, c.code)
			}
		})
	}
}

// TestPlainRowsBypassTiDB counts allocations, of which TiDB would make dozens for each cell.
func TestPlainRowsBypassTiDB(t *testing.T) {
	const row, cells, rows = "('a', -1.5, NULL, $1, '1'::int, CAST(1 AS real), date '2026-01-01', DEFAULT)", 8, 5000
	text := "INSERT INTO t VALUES " + strings.Repeat(row+",", rows-1) + row
	allocations := testing.AllocsPerRun(1, func() {
		if _, err := sql.Parse(text); err != nil {
			t.Fatal(err)
		}
	})
	if perCell := allocations / (cells * rows); perCell > 4 {
		t.Errorf("%.1f allocations a cell", perCell)
	}
}

func TestInvalidEncoding(t *testing.T) {
	for text, shown := range map[string]string{
		"SELECT 'a\x00'": "0x00", "SELECT 1 -- \xff": "0xff", "SELECT '\xc3('": "0xc3 0x28", `SELECT E'\xe2\x82'`: "0xe2 0x82", `SELECT E'\0'`: "0x00",
	} {
		_, parseErr := sql.Parse(text)
		for _, err := range []error{parseErr, new(sql.Fingerprint).Scan([]byte(text))} {
			if err == nil || types.AsError(err).Code != types.CharacterNotInRepertoire || !strings.HasSuffix(err.Error(), ": "+shown) {
				t.Errorf("%q: got %v, want a complaint about %s", text, err, shown)
			}
		}
	}
}
