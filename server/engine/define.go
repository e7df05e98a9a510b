package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// define runs a statement that changes the catalog.
func (s *session) define(ctx context.Context, node ast.Statement, at moment, params []*types.Vector) (pgwire.Result, error) {
	result := new(readyResult)
	var run func() error
	switch node := node.(type) {
	case *ast.CreateStream:
		result.tag, run = "CREATE STREAM", func() error { return s.createStream(ctx, node, at) }
	case *ast.CreateTable:
		result.tag, run = "CREATE TABLE", func() error { return s.createTable(ctx, node, at) }
	case *ast.CreateTableAs:
		result.tag, run = "CREATE TABLE AS", func() error { return s.createTableAs(ctx, node, at, params, result) }
	case *ast.CreateView:
		if result.tag, run = "CREATE VIEW", func() error { return s.createView(ctx, node, at) }; node.Materialized {
			result.tag = "CREATE MATERIALIZED VIEW"
		}
	case *ast.AlterStream:
		result.tag, run = "ALTER STREAM", func() error { return s.alterStream(ctx, node, at) }
	case *ast.CreateConnector:
		result.tag, run = "CREATE "+strings.ToUpper(string(node.Kind)), func() error { return s.createConnector(ctx, node, at) }
	case *ast.AlterConnector:
		result.tag, run = "ALTER "+strings.ToUpper(string(node.Kind)), func() error { return s.alterConnector(ctx, node, at) }
	case *ast.CreateIndex:
		result.tag, run = "CREATE INDEX", func() error { return s.createIndex(node) }
	case *ast.DropIndex:
		result.tag, run = "DROP INDEX", s.noteNoIndexes
	case *ast.Truncate:
		result.tag, run = "TRUNCATE TABLE", func() error { return s.truncate(ctx, node, at) }
	case *ast.Comment:
		result.tag, run = "COMMENT", func() error { return s.comment(ctx, node, at) }
	case *ast.CreateRole:
		result.tag, run = "CREATE ROLE", func() error { return s.createRole(ctx, node, at) }
	case *ast.AlterRole:
		result.tag, run = "ALTER ROLE", func() error { return s.alterRole(ctx, node, at) }
	case *ast.DropRole:
		result.tag, run = "DROP ROLE", func() error { return s.dropRoles(ctx, node, at) }
	case *ast.Grant:
		result.tag, run = grantTag(node.Revoke), func() error { return s.grant(ctx, node, at) }
	case *ast.GrantRole:
		result.tag, run = grantTag(node.Revoke)+" ROLE", func() error { return s.grantRoles(ctx, node, at) }
	case *ast.CreateSecret:
		result.tag, run = "CREATE SECRET", func() error { return s.createSecret(ctx, node, at) }
	case *ast.DropSecret:
		result.tag, run = "DROP SECRET", func() error { return s.dropSecrets(ctx, node, at) }
	case *ast.Drop:
		result.tag, run = "DROP "+strings.ToUpper(string(node.Kind)), func() error { return s.drop(ctx, node, at) }
	default:
		return nil, types.Unsupported("this statement").At(node.Pos())
	}
	if err := s.checkWritable(result.tag); err != nil {
		return nil, err
	}
	return result, run()
}

func (s *session) change(ctx context.Context, change schemaChange, at moment) error {
	return s.transaction.change(ctx, change, maintain.Backfill{Committed: at.committed})
}

func errExists(name string) error {
	return types.Errorf(types.DuplicateTable, "relation %q already exists", name)
}

// nameTaken looks among a session's temporary tables or, for owner 0, among the rest.
func nameTaken(c *catalog.Catalog, name string, owner int64) bool {
	return slices.ContainsFunc(c.Relations(), func(r *catalog.Relation) bool { return r.Name == name && r.Owner == owner })
}

// claimName reports whether a relation is to be created under a name.
func (s *session) claimName(name ast.Name, owner int64, ifNotExists bool) (bool, error) {
	switch {
	case name.Schema != "" && name.Schema != "public" && (name.Schema != "pg_temp" || owner == 0):
		return false, types.Errorf(types.InvalidSchemaName, "schema %q does not exist, or is not for users' relations", name.Schema).At(name.Pos())
	case !nameTaken(s.catalog(), name.Name, owner):
		return true, nil
	case !ifNotExists:
		return false, errExists(name.Name)
	}
	s.notice(types.DuplicateTable, "relation %q already exists, skipping", name.Name)
	return false, nil
}

// resolveOwn returns a user's relation for a statement that changes it. An empty kind stands for any.
func (s *session) resolveOwn(name ast.Name, kind catalog.Kind, version int) (*catalog.Relation, error) {
	relation, err := s.resolveVisible(name, kind, version)
	if err == nil && !s.rights.Superuser && relation.Owner == 0 {
		return nil, types.Errorf(types.InsufficientPrivilege, "permission denied: only a superuser can change %s %s", relation.Kind, relation.Name)
	}
	return relation, err
}

// resolveVisible returns a user's relation on which the role has some privilege.
func (s *session) resolveVisible(name ast.Name, kind catalog.Kind, version int) (*catalog.Relation, error) {
	relation, err := planner.ResolveVersion(s.catalog(), name, version)
	if err == nil {
		err = s.checkPrivilege(relation, catalog.AllPrivileges)
	}
	switch {
	case err != nil:
		return nil, err
	case relation.System:
		return nil, types.Errorf(types.InsufficientPrivilege, "%q is a system view", relation.Name)
	case kind != "" && relation.Kind != kind:
		return nil, types.Errorf(types.WrongObjectType, "%q is not a %s", relation.Name, kind).WithDetail("It is a %s.", relation.Kind)
	}
	return relation, nil
}

func (s *session) newID() catalog.ID { return catalog.ID(s.engine.store.Reserve(1)) }

func checkColumns(relation *catalog.Relation) error {
	if max(len(relation.Columns), len(relation.Values)) > types.MaxColumns {
		return types.Errorf(types.TooManyColumns, "a relation can have at most %d columns", types.MaxColumns)
	}
	for i, column := range relation.Columns {
		if !column.Type.Storable() && relation.Kind != catalog.View {
			return types.Unsupported("a stored column of type " + column.Type.String()).WithHint("Cast it to text or oid.")
		}
		if relation.ColumnNamed(column.Name) != i {
			return types.Errorf(types.DuplicateColumn, "column %q specified more than once", column.Name).WithHint("Give each column its own name.")
		}
	}
	return nil
}

// create adds a stream or a table.
func (s *session) create(ctx context.Context, relation *catalog.Relation, at moment) error {
	if err := checkColumns(relation); err != nil {
		return err
	}
	relation.ID = s.newID()
	relation.Timeline = relation.ID
	relation.PlaceValues()
	return s.change(ctx, func(current *schema) (*schema, error) {
		if nameTaken(current.catalog, relation.Name, relation.Owner) {
			return nil, errExists(relation.Name)
		}
		return current.with(relation)
	}, at)
}

// edit returns the change of one relation, which must still have the version that was read.
func edit(relation *catalog.Relation, edit func(*catalog.Relation)) schemaChange {
	return func(current *schema) (*schema, error) {
		r := current.catalog.ByID(relation.ID)
		if r == nil || r.Version != relation.Version {
			return nil, errConcurrent("dropped or changed %s %q", relation.Kind, relation.Name)
		}
		r = r.Clone()
		edit(r)
		return current.with(r)
	}
}

// editUnderSameViews is edit for a change that was worked out for the views that read the relation in a schema.
func editUnderSameViews(read *schema, relation *catalog.Relation, change func(*catalog.Relation)) schemaChange {
	return func(current *schema) (*schema, error) {
		if err := checkNoNewViews(read, current, relation); err != nil {
			return nil, err
		}
		return edit(relation, change)(current)
	}
}

func checkNoNewViews(read, current *schema, relation *catalog.Relation) error {
	for _, view := range current.catalog.Downstream(relation.ID) {
		if known := read.catalog.ByID(view.ID); known == nil || known.Version != view.Version {
			return errConcurrent("created view %q on %s %q", view.Name, relation.Kind, relation.Name)
		}
	}
	return nil
}

// checkSameInputs makes sure that nothing which a view reads, however indirectly, has changed between two schemas.
func checkSameInputs(read, current *schema, view *catalog.Relation, checked map[catalog.ID]bool) error {
	for _, input := range view.Inputs {
		if checked[input.ID] {
			continue
		}
		checked[input.ID] = true
		old, r := read.catalog.ByID(input.ID), current.catalog.ByID(input.ID)
		if r == nil || r.Version != old.Version || r.History != old.History {
			return errConcurrent("dropped or changed %s %q", old.Kind, old.Name)
		}
		if err := checkSameInputs(read, current, r, checked); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) comment(ctx context.Context, node *ast.Comment, at moment) error {
	kind := catalog.Kind(node.Kind)
	relation, err := s.resolveOwn(node.Name, "", 0)
	// Clients take a stream for a table.
	if err == nil && (kind != catalog.Table || relation.Kind != catalog.Stream) {
		relation, err = s.resolveOwn(node.Name, kind, 0)
	}
	if err != nil {
		return err
	}
	column := relation.ColumnNamed(node.Column)
	if node.Column != "" && column == catalog.NoColumn {
		return types.Errorf(types.UndefinedColumn, "column %q of relation %q does not exist", node.Column, relation.Name)
	}
	return s.change(ctx, edit(relation, func(r *catalog.Relation) {
		if column == catalog.NoColumn {
			r.Comment = node.Text
		} else {
			r.Columns[column].Comment = node.Text
		}
	}), at)
}
