package engine

import (
	"context"
	"crypto/rand"
	"regexp"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func errNoRole(name string) *types.Error {
	return types.Errorf(types.UndefinedObject, "role %q does not exist", name)
}

// nameOfRole returns the name that a statement means, which for CURRENT_USER it leaves empty.
func (s *session) nameOfRole(name ast.Ident) string {
	if name.Name == "" {
		return s.user
	}
	return name.Name
}

func (s *session) findRole(ident ast.Ident) (*catalog.Role, error) {
	name := s.nameOfRole(ident)
	role := s.catalog().RoleNamed(name)
	switch {
	case role != nil:
		return role, nil
	case name == s.user:
		return nil, errNoRole(name).WithHint("This session was let in with no role, since no password was set. Use CREATE ROLE ... LOGIN SUPERUSER PASSWORD.")
	}
	return nil, errNoRole(name)
}

// stillThere returns a role as a catalog has it now.
func stillThere(o *catalog.Objects, role *catalog.Role) (*catalog.Role, error) {
	if current := o.RoleByID(role.ID); current != nil {
		return current, nil
	}
	return nil, errConcurrent("dropped role %q", role.Name)
}

// editRole replaces a role by an edited copy.
func editRole(o *catalog.Objects, role *catalog.Role, edit func(*catalog.Role)) error {
	current, err := stillThere(o, role)
	if err != nil {
		return err
	}
	edited := *current
	edit(&edited)
	o.Roles = slices.Clone(o.Roles)
	o.Roles[slices.Index(o.Roles, current)] = &edited
	return nil
}

// changeRoles refuses an edit that would leave nobody to run the server, or let in anybody from the network.
// Like any change it is made again on top of others' commits, so two transactions cannot do so between them.
func (s *session) changeRoles(ctx context.Context, at moment, edit func(*catalog.Objects) error) error {
	return s.change(ctx, editObjects(func(_ *catalog.Catalog, o *catalog.Objects) error {
		if err := edit(o); err != nil {
			return err
		}
		switch {
		case !slices.ContainsFunc(o.Roles, (*catalog.Role).Administers):
			return types.Errorf(types.ObjectInUse, "there must be a superuser that can log in")
		case s.engine.exposed.Load() && !o.RequiresPasswords():
			return types.Errorf(types.ObjectInUse, "there must be a superuser with a password while the server listens beyond loopback").
				WithHint("Give another superuser a password first.")
		case o.DecoyKey == "":
			o.DecoyKey = rand.Text()
		}
		return nil
	}), at)
}

var md5Hash = regexp.MustCompile(`^md5[0-9a-f]{32}$`)

// roleEdit returns what options do to a role. The password goes no further than here.
func roleEdit(options ast.RoleOptions) (_ func(*catalog.Role), err error) {
	var verifier string
	login, superuser, setsPassword := options.Login, options.Superuser, options.Password != nil
	switch {
	case !setsPassword || *options.Password == "":
	case len(*options.Password) > types.MaxPasswordBytes:
		err = types.Errorf(types.ProgramLimitExceeded, "a password can have at most %d bytes", types.MaxPasswordBytes)
	case md5Hash.MatchString(*options.Password):
		err = types.Unsupported("an MD5 password hash").WithHint("Give the password, or a SCRAM-SHA-256 verifier.")
	default:
		verifier, err = pgwire.NewVerifier(*options.Password)
	}
	return func(role *catalog.Role) {
		if login != nil {
			role.Login = *login
		}
		if superuser != nil {
			role.Superuser = *superuser
		}
		if setsPassword {
			role.Verifier = verifier
		}
	}, err
}

// warnIfOpen is for whoever sets a password, and may believe that it keeps others out.
func (s *session) warnIfOpen(options ast.RoleOptions) {
	if options.Password != nil && !s.catalog().RequiresPasswords() {
		s.warn(types.Errorf(types.Warning, "no superuser has a password, so anyone on this machine can connect as one").
			WithHint("Use ALTER ROLE ... PASSWORD on a superuser."))
	}
}

func (s *session) createRole(ctx context.Context, node *ast.CreateRole, at moment) error {
	if node.Name == catalog.PublicName || node.Name == "none" || strings.HasPrefix(node.Name, "pg_") {
		return types.Errorf(types.ReservedName, "role name %q is reserved", node.Name)
	}
	edit, err := roleEdit(node.RoleOptions)
	if err != nil {
		return err
	}
	role := &catalog.Role{ID: s.newID(), Name: node.Name}
	edit(role)
	err = s.changeRoles(ctx, at, func(o *catalog.Objects) error {
		if o.RoleNamed(role.Name) != nil {
			return types.Errorf(types.DuplicateObject, "role %q already exists", role.Name)
		}
		o.Roles = append(slices.Clip(o.Roles), role)
		return nil
	})
	if err != nil {
		return err
	}
	s.warnIfOpen(node.RoleOptions)
	return s.grantRoles(ctx, &ast.GrantRole{Groups: node.InRoles, Members: []ast.Ident{{Name: role.Name}}}, at)
}

func (s *session) alterRole(ctx context.Context, node *ast.AlterRole, at moment) error {
	role, err := s.findRole(node.Name)
	if err != nil {
		return err
	}
	edit, err := roleEdit(node.RoleOptions)
	if err == nil {
		err = s.changeRoles(ctx, at, func(o *catalog.Objects) error { return editRole(o, role, edit) })
	}
	if err == nil {
		s.warnIfOpen(node.RoleOptions)
	}
	return err
}

// dropRoles takes each role's grants and memberships with it. A role owns nothing.
func (s *session) dropRoles(ctx context.Context, node *ast.DropRole, at moment) error {
	for _, name := range node.Names {
		role, err := s.findRole(name)
		switch {
		case err != nil && node.IfExists:
			s.noteAbsent("role", name.Name)
			continue
		case err != nil:
			return err
		case role.ID == s.role:
			return types.Errorf(types.ObjectInUse, "current user cannot be dropped")
		}
		if err := s.changeRoles(ctx, at, func(o *catalog.Objects) error { return removeRole(o, role) }); err != nil {
			return err
		}
	}
	return nil
}

func removeRole(o *catalog.Objects, role *catalog.Role) error {
	for _, member := range o.Roles {
		if slices.Contains(member.MemberOf, role.ID) {
			if err := setMembership(o, role, member, false); err != nil {
				return err
			}
		}
	}
	o.Roles = catalog.Except(o.Roles, func(r *catalog.Role) bool { return r.ID == role.ID })
	o.Grants = catalog.Except(o.Grants, func(g catalog.Grant) bool { return g.Role == role.ID })
	return nil
}
