package ast

// CreateSecret is CREATE [OR REPLACE] SECRET Name AS 'Value'.
type CreateSecret struct {
	At
	OrReplace, IfNotExists bool
	Name, Value            string
}

// DropSecret is DROP SECRET.
type DropSecret struct {
	At
	IfExists bool
	Names    []Ident
}

func (*CreateSecret) statement() {}
func (*DropSecret) statement()   {}

// RoleOptions are the options of CREATE ROLE and ALTER ROLE. Nil means not written.
type RoleOptions struct {
	Login, Superuser *bool
	// Password is empty for PASSWORD NULL.
	Password *string
}

// CreateRole is CREATE ROLE, or CREATE USER, which has gained LOGIN unless it says otherwise.
type CreateRole struct {
	At
	Name string
	RoleOptions
	InRoles []Ident
}

// AlterRole is ALTER ROLE or ALTER USER. Here and wherever a role is named, an empty name is CURRENT_USER.
type AlterRole struct {
	At
	Name Ident
	RoleOptions
}

// DropRole is DROP ROLE or DROP USER.
type DropRole struct {
	At
	IfExists bool
	Names    []Ident
}

// Grant is GRANT or REVOKE of privileges, which are "select", "insert", "update", "delete" or "all".
// No Relations means ALL TABLES IN SCHEMA public. Among Roles, "public" stands for everyone.
type Grant struct {
	At
	Revoke     bool
	Privileges []Ident
	Relations  []Name
	Roles      []Ident
}

// GrantRole is GRANT or REVOKE of membership.
type GrantRole struct {
	At
	Revoke          bool
	Groups, Members []Ident
}

func (*CreateRole) statement() {}
func (*AlterRole) statement()  {}
func (*DropRole) statement()   {}
func (*Grant) statement()      {}
func (*GrantRole) statement()  {}
