package sql

import (
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
	"github.com/lookbackdb/lookback/sql/types"
)

func (p *parser) atRole() bool { return p.tok.is("role", "user") && !p.at("user", "mapping", "for") }

func (p *parser) roleName() ast.Ident {
	name := ast.Ident{At: p.pos()}
	if !p.acceptAny("current_user", "current_role", "session_user") {
		name.Name = p.name(notColumn)
	}
	return name
}

func (p *parser) roleNames() (names []ast.Ident) {
	p.list(func() { names = append(names, p.roleName()) })
	return names
}

func (p *parser) createRole(at ast.At) ast.Statement {
	isUser := p.take().key == "user"
	node := &ast.CreateRole{At: at, Name: p.name(notColumn)}
	for p.accept("with"); !p.atStatementEnd(); {
		if p.acceptPhrase("in", "role") {
			node.InRoles = p.roleNames()
		} else {
			p.roleOption(&node.RoleOptions)
		}
	}
	if node.Login == nil {
		node.Login = &isUser
	}
	return node
}

func (p *parser) alterRole(at ast.At) ast.Statement {
	p.advance()
	node := &ast.AlterRole{At: at, Name: p.roleName()}
	if p.tok.is("rename", "set", "reset", "in") {
		p.unsupported("ALTER ROLE ... " + strings.ToUpper(p.tok.key))
	}
	for p.accept("with"); !p.atStatementEnd(); {
		p.roleOption(&node.RoleOptions)
	}
	return node
}

func (p *parser) roleOption(options *ast.RoleOptions) {
	at, repeated := p.pos(), false
	switch {
	case p.tok.is("login", "nologin"):
		repeated, options.Login = options.Login != nil, new(p.take().key == "login")
	case p.tok.is("superuser", "nosuperuser"):
		repeated, options.Superuser = options.Superuser != nil, new(p.take().key == "superuser")
	case p.accept("password") || p.acceptPhrase("encrypted", "password"):
		if repeated, options.Password = options.Password != nil, new(""); !p.accept("null") {
			*options.Password = p.expectKind(lex.String).text
		}
	case p.acceptAny("inherit", "nocreatedb", "nocreaterole", "noreplication", "nobypassrls"):
		// Every role is so.
	case p.tok.is("noinherit", "createdb", "createrole", "replication", "bypassrls", "connection", "valid", "role", "admin"):
		p.unsupported("the role option " + strings.ToUpper(p.tok.key))
	default:
		p.unexpected()
	}
	if repeated {
		p.failAt(at, types.SyntaxError, "conflicting or redundant options")
	}
}

// grant reads GRANT or REVOKE.
func (p *parser) grant() ast.Statement {
	at, revoke, preposition := p.pos(), p.take().key == "revoke", "to"
	if revoke {
		preposition = "from"
		p.refuse("grant", "option")
		p.refuse("admin", "option")
	}
	var granted []ast.Ident
	p.list(func() {
		granted = append(granted, ast.Ident{At: p.pos(), Name: p.name(notLabel)})
		if p.accept("privileges"); p.at("(") {
			p.unsupported("a privilege on a column")
		}
	})
	grantees := func() []ast.Ident {
		p.expect(preposition)
		roles := p.roleNames()
		p.refuse("with", "grant", "option")
		p.refuse("with", "admin", "option")
		if revoke {
			p.cascade()
		}
		return roles
	}
	if !p.accept("on") {
		return &ast.GrantRole{At: at, Revoke: revoke, Groups: granted, Members: grantees()}
	}
	// Every role has these, so there is nothing to grant, and no way to revoke them.
	if !revoke && len(granted) == 1 && (granted[0].Name == "usage" && p.accept("schema") || granted[0].Name == "connect" && p.accept("database")) {
		p.idents()
		return &ast.Grant{At: at, Roles: grantees()}
	}
	for _, privilege := range granted {
		if !slices.Contains([]string{"select", "insert", "update", "delete", "all"}, privilege.Name) {
			p.fail(types.Unsupported("the privilege " + strings.ToUpper(privilege.Name)).
				WithHint("The privileges are SELECT, INSERT, UPDATE and DELETE, on relations. A role needs no other to use them.").At(privilege.Pos()))
		}
	}
	return &ast.Grant{At: at, Revoke: revoke, Privileges: granted, Relations: p.grantedRelations(), Roles: grantees()}
}

func (p *parser) grantedRelations() []ast.Name {
	if p.acceptPhrase("all", "tables", "in", "schema") {
		if schema := p.ident(); schema.Name != "public" {
			p.failAt(schema.At, types.InvalidSchemaName, "schema %q does not exist, or is not for users' relations", schema.Name)
		}
		return nil
	}
	// With no name after it, a word such as stream is the name.
	if p.peek(1).can(notColumn) && p.objectKind() == "" && slices.Contains(objectWords, p.tok.key) {
		p.unsupported("a privilege on a " + p.tok.key)
	}
	return p.relationNames()
}
