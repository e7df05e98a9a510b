package grammar

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
)

func fingerprint(t *testing.T, text string) *sql.Fingerprint {
	t.Helper()
	f := new(sql.Fingerprint)
	if err := f.Scan([]byte(text)); err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	return f
}

// checkLiterals requires that each literal of the trees is the one that its ordinal names.
func checkLiterals(t *testing.T, text string, statements []ast.Statement) {
	t.Helper()
	f := fingerprint(t, text)
	if f.Statements != len(statements) {
		t.Errorf("%s\nfingerprint counts %d statements, not %d", text, f.Statements, len(statements))
	}
	visit(reflect.ValueOf(statements), func(literal *ast.Literal) {
		if literal.Ordinal < 0 {
			return
		}
		lifted := f.Literals[literal.Ordinal]
		want := string(lifted.Value)
		if literal.Negated && want != "0" {
			want = "-" + want
		}
		if literal.Text != want || literal.Pos() != lifted.Offset && text[literal.Pos()] != '-' {
			t.Errorf("%s\n%+v is not %q at %d", text, literal, want, lifted.Offset)
		}
	})
}

func TestFingerprintKeys(t *testing.T) {
	// The texts of a group share a key, and no others do.
	groups := [][]string{
		{"SELECT a FROM t WHERE k = 'x'", "select A /* c */ from t where k=E'\\n' -- d", "SELECT a FROM t WHERE k = $$$$"},
		{"SELECT a FROM t WHERE k = 1", "SELECT a FROM t WHERE k = 0x7fff_ffff"},
		{"SELECT a FROM t WHERE k = 2147483649", "SELECT a FROM t WHERE k = 9223372036854775807"},
		{"SELECT a FROM t WHERE k = 1.0", "SELECT a FROM t WHERE k = 1e3", "SELECT a FROM t WHERE k = 9223372036854775809"},
		{"SELECT a FROM t WHERE k = $1"},
		{"SELECT a FROM t WHERE k = $2"},
		{"SELECT -2147483648", "SELECT - 0x80000000"},
		{"SELECT -2147483649"},
		{"SELECT -9223372036854775808"},
		{"SELECT -9223372036854775809"},
		{"SELECT a <> b", "SELECT a != b"},
		{"SELECT ab"},
		{"SELECT a b"},
		{"SELECT null"},
		{`SELECT "null"`, `SELECT U&"n\0075ll"`},
		{`SELECT "NULL"`},
	}
	owners := map[string]int{}
	for i, group := range groups {
		key := fingerprint(t, group[0]).Key
		if other, taken := owners[string(key)]; taken {
			t.Errorf("%q has the key of %q", group[0], groups[other][0])
		}
		owners[string(key)] = i
		for _, text := range group[1:] {
			if !bytes.Equal(fingerprint(t, text).Key, key) {
				t.Errorf("%q and %q have different keys", text, group[0])
			}
		}
	}
}

func TestFingerprintDoesNotAllocate(t *testing.T) {
	text := []byte(`SELECT "A""b", 1_000, 0xFF, 1.5 FROM T WHERE k != 'it''s' OR k IN (E'\u00e9', U&'\0061', $$x$$, $1);`)
	var f sql.Fingerprint
	allocations := testing.AllocsPerRun(10, func() {
		if err := f.Scan(text); err != nil {
			t.Fatal(err)
		}
	})
	if allocations != 0 || len(f.Literals) != 7 {
		t.Errorf("%v allocations for %d literals", allocations, len(f.Literals))
	}
}

const lookup = "SELECT avg_amount_7d, txn_count_30d FROM user_stats WHERE user_id = 'user-123456'"

func BenchmarkFingerprint(b *testing.B) {
	var f sql.Fingerprint
	for text := []byte(lookup); b.Loop(); {
		if err := f.Scan(text); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	const row = "('user-1', '2026-01-01T00:00:00+00:00'::timestamptz, -12.5, NULL)"
	for name, text := range map[string]string{
		"lookup":            lookup,
		"insert 10000 rows": "INSERT INTO t VALUES " + strings.Repeat(row+",", 9999) + row,
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := sql.Parse(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
