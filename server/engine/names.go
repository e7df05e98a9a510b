package engine

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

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
		return nil, errWrongKind(relation, kind)
	}
	return relation, nil
}

func errWrongKind(relation *catalog.Relation, want catalog.Kind) error {
	return types.Errorf(types.WrongObjectType, "%q is not a %s", relation.Name, want).WithDetail("It is a %s.", relation.Kind)
}

// answersTo reports whether a statement about a kind of relation applies to this one. Clients take a stream for a table.
func answersTo(relation *catalog.Relation, kind catalog.Kind) bool {
	return relation.Kind == kind || kind == catalog.Table && relation.Kind == catalog.Stream
}

// noteAbsent is the notice of an IF EXISTS that found nothing.
func (s *session) noteAbsent(kind, name string) {
	s.notice(types.SuccessfulCompletion, "%s %q does not exist, skipping", kind, name)
}
