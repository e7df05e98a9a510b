package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// errMissingItem explains why no FROM item in reach has the name.
func (s *scope) errMissingItem(at ast.Node, name string) error {
	for owner := s; owner != nil; owner = owner.outer {
		for _, item := range owner.level.seen {
			if item.name != name && item.relation != name {
				continue
			}
			err := errorAt(at, types.UndefinedTable, "invalid reference to FROM-clause entry for table %q", name)
			if _, inReach := s.findItem("", item.name); inReach != nil && item.name != name {
				return err.WithHint("Perhaps you meant to reference the table alias %q.", item.name)
			}
			if owner != s && owner.clause == fromClause {
				err.Hint = "To reference that table, you must mark this subquery with LATERAL."
			}
			return err.WithDetail("There is an entry for table %q, but it cannot be referenced from this part of the query.", item.name)
		}
	}
	return errorAt(at, types.UndefinedTable, "missing FROM-clause entry for table %q", name)
}

// errMissingColumn reports a column that is not in reach, with the one or two that are spelled most like it.
func (s *scope) errMissingColumn(ref *ast.ColumnRef) error {
	err := errorAt(ref, types.UndefinedColumn, "column %q does not exist", ref.Name)
	if ref.Table != "" {
		err.Message = fmt.Sprintf("column %s.%s does not exist", ref.Table, ref.Name)
	}
	var closest []string
	least := maxTypos
	for owner := s; owner != nil; owner = owner.outer {
		for _, item := range owner.level.seen {
			for _, f := range item.fields {
				typos := editDistance(f.name, ref.Name)
				if typos > len(ref.Name)/2 {
					continue
				}
				if ref.Table != "" {
					typos += editDistance(item.name, ref.Table)
				}
				if typos == 0 {
					if owner != s && owner.clause == fromClause {
						err.Hint = "To reference that column, you must mark this subquery with LATERAL."
					}
					return err.WithDetail("There is a column named %q in table %q, but it cannot be referenced from this part of the query.",
						f.name, item.name)
				}
				if typos < least {
					closest, least = nil, typos
				}
				if typos == least {
					closest = append(closest, fmt.Sprintf("the column %q", strings.TrimPrefix(item.name+"."+f.name, ".")))
				}
			}
		}
	}
	if len(closest) == 1 || len(closest) == 2 {
		err.Hint = "Perhaps you meant to reference " + strings.Join(closest, " or ") + "."
	}
	return err
}

// maxTypos is the furthest that a suggested name may be from the one written.
const maxTypos = 3

// editDistance counts the characters to insert, delete or replace to make one name of
// the other. Past maxTypos the count is not exact.
func editDistance(from, to string) int {
	a, b := []rune(from), []rune(to)
	if len(a) > len(b)+maxTypos || len(b) > len(a)+maxTypos {
		return maxTypos + 1
	}
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		above := slices.Clone(row)
		row[0] = i + 1
		for j := range b {
			replace := above[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, above[j+1]+1, row[j]+1)
		}
	}
	return row[len(b)]
}
