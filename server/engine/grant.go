package engine

import (
	"context"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func grantTag(revoke bool) string {
	if revoke {
		return "REVOKE"
	}
	return "GRANT"
}

func (s *session) grant(ctx context.Context, node *ast.Grant, at moment) error {
	var privileges catalog.Privileges
	for _, privilege := range node.Privileges {
		privileges |= catalog.PrivilegesNamed(privilege.Name)
	}
	relations, err := s.grantedRelations(node.Relations)
	if err != nil {
		return err
	}
	for _, name := range node.Roles {
		role := &catalog.Role{ID: catalog.Public}
		if name.Name != catalog.PublicName {
			if role, err = s.findRole(name); err != nil {
				return err
			}
		}
		if err := s.change(ctx, changeGrants(relations, role, privileges, node.Revoke), at); err != nil {
			return err
		}
	}
	return nil
}

// grantedRelations returns the relations with some names or, given none, all of the users' that last.
func (s *session) grantedRelations(names []ast.Name) (relations []*catalog.Relation, _ error) {
	if names == nil {
		return s.catalog().Grantable(), nil
	}
	for _, name := range names {
		relation, err := planner.ResolveRelation(s.catalog(), name)
		switch {
		case err != nil:
			return nil, err
		case relation.Connector != nil:
			return nil, types.Errorf(types.WrongObjectType, "%q is a %s, which only superusers can use", relation.Name, relation.Kind)
		case relation.Owner != 0:
			return nil, types.Unsupported("a privilege on a temporary table").At(name.Pos())
		case relation.System && relation.Timeline == 0:
			return nil, types.Unsupported("a privilege on this system view").WithHint("Every role can read it, and sees only what it may.").At(name.Pos())
		}
		relations = append(relations, relation)
	}
	return relations, nil
}

func changeGrants(relations []*catalog.Relation, role *catalog.Role, privileges catalog.Privileges, revoke bool) schemaChange {
	return editObjects(func(c *catalog.Catalog, o *catalog.Objects) error {
		if _, err := stillThere(o, role); err != nil && role.ID != catalog.Public {
			return err
		}
		grants := slices.Clone(o.Grants)
		for _, relation := range relations {
			if c.ByID(relation.ID) == nil {
				return errConcurrent("dropped %s %q", relation.Kind, relation.Name)
			}
			i := slices.IndexFunc(grants, func(g catalog.Grant) bool { return g.Relation == relation.Name && g.Role == role.ID })
			if i < 0 {
				i, grants = len(grants), append(grants, catalog.Grant{Relation: relation.Name, Role: role.ID})
			}
			if grants[i].Privileges |= privileges; revoke {
				grants[i].Privileges &^= privileges
			}
		}
		o.Grants = slices.DeleteFunc(grants, func(g catalog.Grant) bool { return g.Privileges == 0 })
		return nil
	})
}

func (s *session) grantRoles(ctx context.Context, node *ast.GrantRole, at moment) error {
	for _, groupName := range node.Groups {
		group, err := s.findRole(groupName)
		if err != nil {
			return err
		}
		for _, memberName := range node.Members {
			member, err := s.findRole(memberName)
			if err == nil {
				err = s.changeRoles(ctx, at, func(o *catalog.Objects) error { return setMembership(o, group, member, !node.Revoke) })
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func setMembership(o *catalog.Objects, group, member *catalog.Role, belongs bool) error {
	if _, err := stillThere(o, group); err != nil {
		return err
	}
	if belongs && slices.Contains(o.Memberships(group), member.ID) {
		return types.Errorf(types.InvalidGrantOperation, "role %q is a member of role %q", group.Name, member.Name)
	}
	return editRole(o, member, func(r *catalog.Role) {
		if r.MemberOf = catalog.Except(r.MemberOf, func(id catalog.ID) bool { return id == group.ID }); belongs {
			r.MemberOf = append(r.MemberOf, group.ID)
		}
	})
}
