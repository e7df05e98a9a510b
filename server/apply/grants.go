package apply

import (
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// holding is a grant less its privileges.
type holding struct {
	relation string
	role     catalog.ID
}

// applyGrants takes away, if told to drop, only the privileges of roles that the files define or grant to, on relations that they define.
func (r *run) applyGrants() error {
	held, wanted, managed := map[holding]catalog.Privileges{}, map[holding]catalog.Privileges{}, map[catalog.ID]bool{}
	for _, grant := range r.Catalog().Grants {
		held[holding{grant.Relation, grant.Role}] = grant.Privileges
	}
	for _, w := range r.roles {
		managed[r.Catalog().RoleNamed(w.node.Name).ID] = true
	}
	err := each(r.grants, func(node *ast.Grant) error {
		grants, err := r.expand(node)
		if err != nil {
			return err
		}
		missing := false
		for _, grant := range grants {
			key := holding{grant.Relation, grant.Role}
			if grant.Privileges &^= wanted[key]; grant.Privileges == 0 {
				continue
			}
			wanted[key], managed[grant.Role] = wanted[key]|grant.Privileges, true
			lacks := grant.Privileges &^ held[key]
			if lacks != 0 {
				grant.Privileges, missing = lacks, true
			}
			r.note(actionFor(lacks == 0, true), "grant", r.describeGrant(grant), "")
		}
		if !missing {
			return nil
		}
		return r.Run(node)
	})
	for _, grant := range r.Catalog().Grants {
		grant.Privileges &^= wanted[holding{grant.Relation, grant.Role}]
		if err == nil && grant.Privileges != 0 && managed[grant.Role] && r.declares(grant.Relation) {
			err = r.revoke(r.grantStatement(grant, true), "grant", r.describeGrant(grant))
		}
	}
	return err
}

// expand returns a grant for each role and relation of a statement.
func (r *run) expand(node *ast.Grant) (grants []catalog.Grant, _ error) {
	c := r.Catalog()
	var privileges catalog.Privileges
	for _, privilege := range node.Privileges {
		privileges |= catalog.PrivilegesNamed(privilege.Name)
	}
	var relations []*catalog.Relation
	if node.Relations == nil {
		relations = c.Grantable()
	}
	for _, name := range node.Relations {
		relation, err := planner.ResolveRelation(c, name)
		if err != nil {
			return nil, err
		}
		relations = append(relations, relation)
	}
	for _, name := range node.Roles {
		id := catalog.Public
		if err := checkNamed(name); err != nil {
			return nil, err
		} else if role := c.RoleNamed(name.Name); role != nil {
			id = role.ID
		} else if name.Name != catalog.PublicName {
			return nil, types.Errorf(types.UndefinedObject, "role %q does not exist", name.Name).At(name.Pos())
		}
		for _, relation := range relations {
			grants = append(grants, catalog.Grant{Relation: relation.Name, Role: id, Privileges: privileges})
		}
	}
	return grants, nil
}

func checkNamed(role ast.Ident) error {
	if role.Name == "" {
		return types.Errorf(types.FeatureNotSupported, "a definition cannot depend on who applies it").WithHint("Name the role.").At(role.Pos())
	}
	return nil
}

func (r *run) nameOfRole(id catalog.ID) string {
	if id == catalog.Public {
		return catalog.PublicName
	}
	// A role that another transaction has just dropped was there before.
	if role := r.Catalog().RoleByID(id); role != nil {
		return role.Name
	}
	return r.before.RoleByID(id).Name
}

func (r *run) describeGrant(grant catalog.Grant) string {
	return strings.Join(grant.Privileges.Names(), ", ") + " on " + grant.Relation + " to " + r.nameOfRole(grant.Role)
}

func (r *run) grantStatement(grant catalog.Grant, revoke bool) *ast.Grant {
	node := &ast.Grant{Revoke: revoke, Relations: []ast.Name{{Schema: "public", Name: grant.Relation}}, Roles: []ast.Ident{{Name: r.nameOfRole(grant.Role)}}}
	for _, name := range grant.Privileges.Names() {
		node.Privileges = append(node.Privileges, ast.Ident{Name: name})
	}
	return node
}
