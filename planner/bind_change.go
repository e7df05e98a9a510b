package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// ResolveTarget returns the stream or table that a statement writes to. verb is as in "cannot insert into".
func ResolveTarget(c *catalog.Catalog, table *ast.Table, verb string) (*catalog.Relation, error) {
	target, err := ResolveRelation(c, table.Name)
	switch {
	case err != nil:
		return nil, err
	case target.Kind != catalog.Stream && target.Kind != catalog.Table:
		return nil, types.Errorf(types.WrongObjectType, "cannot %s %s %q", verb, target.Kind, target.Name).WithHint("Write to a stream that it reads.")
	case target.System && (target.Timeline == 0 || verb != deleteVerb):
		return nil, types.Errorf(types.InsufficientPrivilege, "cannot %s system view %q", verb, target.Name)
	case table.AsOf != nil || table.Version != 0:
		return nil, unsupportedAt(table, "AS OF or VERSION on the target of a write")
	}
	return target, nil
}

const deleteVerb = "delete from"

// BindDelete binds a DELETE. The plan yields each row's columns and then its arrival number.
func BindDelete(ctx *Context, node *ast.Delete) (*Write, error) {
	return bindChange(ctx, deleteVerb, catalog.Delete, &ast.Update{With: node.With, Table: node.Table, From: node.Using, Where: node.Where, Returning: node.Returning})
}

// BindUpdate binds an UPDATE. The plan yields what that of a DELETE does, and then the new row's columns.
func BindUpdate(ctx *Context, node *ast.Update) (*Write, error) {
	return bindChange(ctx, "update", catalog.Update, node)
}

func bindChange(ctx *Context, verb string, privilege catalog.Privileges, node *ast.Update) (*Write, error) {
	target, err := ResolveTarget(ctx.Catalog, node.Table, verb)
	if err == nil {
		err = ctx.authorize(target, privilege)
	}
	if err != nil {
		return nil, err
	}
	return bindStatement(ctx, func(b *binder) (*Write, error) {
		rows, err := b.rootScope().withTables(node.With, func(s *scope) (*result, error) { return s.newLevel().bindChangedRows(target, node) })
		if err != nil {
			return nil, err
		}
		return b.finishWrite(&Write{Target: target, Root: rows.node}, node.Table.Alias.Name, node.Returning)
	})
}

func (s *scope) bindChangedRows(target *catalog.Relation, node *ast.Update) (*result, error) {
	// The schema keeps a WITH query of the same name from standing in for the target.
	table := *node.Table
	if target.Owner != 0 {
		table.Schema = "pg_temp"
	} else if table.Schema == "" {
		table.Schema = "public"
	}
	s.changed = &table
	from, err := s.bindFrom(append([]ast.Relation{&table}, node.From...))
	if err != nil {
		return nil, err
	}
	s = s.seeing(from.items)
	leaf := from.node
	for len(plan.Inputs(leaf)) > 0 {
		leaf = plan.Inputs(leaf)[0]
	}
	scan := leaf.(*plan.Scan)
	if !target.Events {
		scan.Columns, scan.Ordinals = append(scan.Columns, &plan.Column{Name: "_arrival", T: types.Int8}), append(scan.Ordinals, plan.ArrivalOrdinal)
	}
	old, arrival := from.items[0].fields, scan.Columns[len(scan.Columns)-1]
	where, err := s.in(WhereClause).bindConditions("WHERE", node.Where)
	if err != nil {
		return nil, err
	}
	input := filtered(from.node, where)
	if len(node.From) > 0 {
		input = &plan.Distinct{Input: input, Keys: []plan.Expr{arrival}}
	}
	fields := append(slices.Clone(old), field{name: arrival.Name, value: arrival})
	if len(node.Set) > 0 {
		changed, err := s.bindAssignments(target, old, node.Set)
		if err != nil {
			return nil, err
		}
		fields = append(fields, changed...)
	}
	return &result{node: project(input, fields)}, s.authorizeUses(target, scan.Columns)
}

// authorizeUses asks to read the target of a write, if the statement has named any of its columns.
func (b *binder) authorizeUses(target *catalog.Relation, columns []*plan.Column) error {
	for _, use := range b.uses {
		if column, ok := use.value.(*plan.Column); ok && slices.Contains(columns, column) {
			return b.ctx.authorize(target, catalog.Select)
		}
	}
	return nil
}

func (s *scope) bindAssignments(target *catalog.Relation, old []field, assignments []ast.Assignment) ([]field, error) {
	changed, assigned := slices.Clone(old), map[int]bool{}
	for _, assignment := range assignments {
		ordinals, err := ResolveColumns(target, []ast.Ident{assignment.Column})
		if err != nil {
			return nil, err
		}
		i := ordinals[0]
		if assigned[i] {
			return nil, errorAt(assignment.Column, types.SyntaxError, "multiple assignments to same column %q", assignment.Column.Name)
		}
		assigned[i] = true
		if changed[i].value, err = s.in(SetClause).bindStoredValue(assignment.Value, &target.Columns[i]); err != nil {
			return nil, err
		}
	}
	return changed, nil
}

// BindErase binds an ERASE. The plan yields the keys to erase, whether or not any row has them.
func BindErase(ctx *Context, node *ast.Erase) (*Write, error) {
	target, err := ResolveTarget(ctx.Catalog, node.Table, "erase from")
	if err != nil {
		return nil, err
	}
	if target.Kind != catalog.Stream {
		return nil, types.Errorf(types.WrongObjectType, "%q is a table, and ERASE applies to streams", target.Name).WithHint("Use DELETE.")
	}
	return bindStatement(ctx, func(b *binder) (*Write, error) {
		row := b.rowBinder(target, node.Table.Alias.Name)
		condition, err := row.scope.in(WhereClause).bindAs("WHERE", node.Where, types.Bool)
		if err != nil {
			return nil, err
		}
		key := row.Columns[target.Key]
		term := readColumns{all: newColumnSet(row.Columns...)}.keyTerm(condition, newColumnSet(key))
		if term == nil {
			return nil, errorAt(startOf(node.Where), types.FeatureNotSupported, "ERASE removes whole entities, so its condition can only give the KEY").
				WithHint("Write WHERE %[1]s = ... or WHERE %[1]s IN (...). To remove some events, use DELETE.", key.Name)
		}
		keys := &plan.Column{Name: key.Name, T: term.Value.Type().Elem()}
		bound := &Write{Target: target, Root: projectOne(oneRow(), term.Value)}
		if term.Any {
			unnest, err := row.scope.callFunction("unnest", term.Value)
			if err != nil {
				return nil, err
			}
			bound.Root = &plan.Expand{Input: oneRow(), Columns: []*plan.Column{keys}, Calls: []*plan.Call{unnest.(*plan.Call)}}
		}
		return b.finishWrite(bound, "", nil)
	})
}
