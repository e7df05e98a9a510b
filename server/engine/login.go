package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// ErrNoPassword is why Open refuses to expose a store in which no superuser has a password.
var ErrNoPassword = errors.New("no superuser has a password")

// Verifier returns the one that a user's password must meet, or "" if none is needed.
func (e *Engine) Verifier(user string) string {
	return verifierIn(schemaOf(e.store.Latest()).catalog, user)
}

func verifierIn(c *catalog.Catalog, user string) string {
	if role := c.RoleNamed(user); role != nil && role.Verifier != "" {
		return role.Verifier
	}
	if c.RequiresPasswords() {
		return pgwire.DecoyVerifier(c.DecoyKey, user)
	}
	return ""
}

// RequiresPasswords reports whether every user needs one.
func (e *Engine) RequiresPasswords() bool {
	return schemaOf(e.store.Latest()).catalog.RequiresPasswords()
}

// logIn gives the session its role. It checks the verifier again, since roles may have changed while the client answered.
func (s *session) logIn() error {
	latest := s.engine.store.Latest()
	c := schemaOf(latest).catalog
	switch role := c.RoleNamed(s.user); {
	case verifierIn(c, s.user) != s.client.Verifier():
		return types.Errorf(types.InvalidPassword, "password authentication failed for user %q", s.user)
	case role == nil:
	case !role.Login:
		return types.Errorf(types.InvalidAuthorization, "role %q is not permitted to log in", s.user)
	default:
		s.role = role.ID
	}
	s.refreshRights(latest)
	return nil
}

// secure sets the first password, and makes sure that an exposed server has one.
func (e *Engine) secure(ctx context.Context, options Options) error {
	switch {
	case options.Password != "" && (options.ResetPassword || !e.RequiresPasswords()):
		if err := e.setFirstPassword(ctx, options.Password); err != nil {
			return err
		}
		e.logger.Info("set the password of a superuser", "user", catalog.FirstRoleName)
	case options.Password != "":
		e.logger.Info("the store has its passwords already, so the one given is not used")
	}
	if options.Exposed {
		return e.Expose()
	}
	return nil
}

// Expose is called before listening beyond loopback. It checks that there is a password, and keeps one from then on.
func (e *Engine) Expose() error {
	if e.exposed.Store(true); !e.RequiresPasswords() {
		e.exposed.Store(false)
		return ErrNoPassword
	}
	return nil
}

// setFirstPassword also brings the first role back, if it has been dropped or demoted.
func (e *Engine) setFirstPassword(ctx context.Context, password string) error {
	edit, err := roleEdit(ast.RoleOptions{Login: new(true), Superuser: new(true), Password: &password})
	if err != nil {
		return err
	}
	s := e.newTaskSession()
	defer s.Close()
	at, err := s.startStatement(ctx)
	if err != nil {
		return err
	}
	err = s.changeRoles(ctx, at, func(o *catalog.Objects) error {
		if o.RoleNamed(catalog.FirstRoleName) == nil {
			o.Roles = append(slices.Clip(o.Roles), &catalog.Role{ID: s.newID(), Name: catalog.FirstRoleName})
		}
		return editRole(o, o.RoleNamed(catalog.FirstRoleName), edit)
	})
	if err != nil {
		return err
	}
	return s.commit(ctx)
}
