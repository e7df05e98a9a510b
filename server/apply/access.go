package apply

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// Secrets and roles are never dropped: they are often made apart from the files, and could not be made again from them.

const hintUnsetVariable = "If a template filled this in, its variable may not be set."

func (r *run) applySecrets() error {
	return each(r.secrets, func(node *ast.CreateSecret) error {
		old, exists := r.Catalog().Secret(node.Name)
		action := actionFor(exists, old == node.Value || node.IfNotExists)
		if action != Unchanged && node.Value == "" {
			return types.Errorf(types.InvalidParameterValue, "secret %s is empty", node.Name).WithHint(hintUnsetVariable)
		}
		if r.note(action, "secret", node.Name, ""); action == Unchanged {
			return nil
		}
		return r.Run(&ast.CreateSecret{At: node.At, OrReplace: true, Name: node.Name, Value: node.Value})
	})
}

func (r *run) applyRoles() error {
	return each(r.roles, func(node *ast.CreateRole) error {
		old := r.Catalog().RoleNamed(node.Name)
		if old == nil {
			r.note(Create, "role", node.Name, "")
			return r.Run(&ast.CreateRole{At: node.At, Name: node.Name, RoleOptions: node.RoleOptions})
		}
		change, details := roleChange(old, node.RoleOptions)
		if change.Password != nil && *change.Password == "" {
			return types.Errorf(types.InvalidParameterValue, "role %s would lose its password", node.Name).
				WithHint(hintUnsetVariable + " To take a password away, use ALTER ROLE.")
		}
		if r.note(actionFor(true, details == nil), "role", node.Name, strings.Join(details, ", ")); details == nil {
			return nil
		}
		return r.Run(&ast.AlterRole{At: node.At, Name: ast.Ident{At: node.At, Name: node.Name}, RoleOptions: change})
	})
}

// roleChange leaves the password as it is unless one is written.
func roleChange(old *catalog.Role, wanted ast.RoleOptions) (change ast.RoleOptions, details []string) {
	compare := func(word string, was bool, written *bool) *bool {
		if is := cmp.Or(written, new(false)); *is != was {
			details = append(details, map[bool]string{true: word, false: "NO" + word}[*is])
			return is
		}
		return nil
	}
	change.Login, change.Superuser = compare("LOGIN", old.Login, wanted.Login), compare("SUPERUSER", old.Superuser, wanted.Superuser)
	if password := wanted.Password; password != nil && !pgwire.IsVerifierOf(old.Verifier, *password) {
		change.Password, details = password, append(details, "password")
	}
	return change, details
}

// applyMemberships takes away, if told to drop, only those of the roles that the files define.
func (r *run) applyMemberships() error {
	type membership struct{ member, group string }
	wanted := map[membership]bool{}
	err := each(r.memberships, func(node *ast.GrantRole) error {
		missing := false
		for _, member := range node.Members {
			for _, group := range node.Groups {
				if err := cmp.Or(checkNamed(member), checkNamed(group)); err != nil {
					return err
				}
				m, g := r.Catalog().RoleNamed(member.Name), r.Catalog().RoleNamed(group.Name)
				belongs := m != nil && g != nil && slices.Contains(m.MemberOf, g.ID)
				if key := (membership{member.Name, group.Name}); !wanted[key] {
					r.note(actionFor(belongs, true), "membership", member.Name+" in "+group.Name, "")
					wanted[key], missing = true, missing || !belongs
				}
			}
		}
		if !missing {
			return nil
		}
		return r.Run(node)
	})
	if err != nil {
		return err
	}
	return each(r.roles, func(node *ast.CreateRole) error {
		for _, id := range r.Catalog().RoleNamed(node.Name).MemberOf {
			if group := r.Catalog().RoleByID(id).Name; !wanted[membership{node.Name, group}] {
				revoke := &ast.GrantRole{Revoke: true, Groups: []ast.Ident{{Name: group}}, Members: []ast.Ident{{Name: node.Name}}}
				if err := r.revoke(revoke, "membership", node.Name+" in "+group); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// revoke takes away what the files do not give, if told to drop.
func (r *run) revoke(statement ast.Statement, kind, name string) error {
	if !r.options.Drop {
		r.note(Keep, kind, name, notInFiles)
		return nil
	}
	r.note(Drop, kind, name, "")
	return r.Run(statement)
}
