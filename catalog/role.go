package catalog

import "slices"

// Role is a user, or a group of them.
type Role struct {
	ID               ID
	Name             string
	Login, Superuser bool `json:",omitzero"`
	// Verifier checks a password, in PostgreSQL's SCRAM-SHA-256 form. It is empty if there is none.
	Verifier string `json:",omitzero"`
	// MemberOf lists the roles whose grants this one shares.
	MemberOf []ID `json:",omitempty"`
}

// Administers reports whether the role is a superuser that can log in.
func (r *Role) Administers() bool { return r.Login && r.Superuser }

// RequiresPasswords reports whether every user needs a password, which is so once a superuser has one.
func (o *Objects) RequiresPasswords() bool {
	return slices.ContainsFunc(o.Roles, func(r *Role) bool { return r.Administers() && r.Verifier != "" })
}

// The superuser that a new store has. Its ID is above every number that the store hands out.
const (
	FirstRoleName    = "lookback"
	firstRoleID   ID = 1 << 62
)

// Public is the role that stands for everyone in a Grant.
const Public ID = 0

// PublicName is how a statement names Public.
const PublicName = "public"

// Privileges is a set of things that can be done to a relation.
type Privileges uint8

// The privileges.
const (
	Select Privileges = 1 << iota
	Insert
	Update
	Delete
	AllPrivileges = Select | Insert | Update | Delete
)

// privilegeNames is in the order of the bits.
var privilegeNames = []string{"select", "insert", "update", "delete"}

// PrivilegesNamed returns those that a word of GRANT stands for.
func PrivilegesNamed(word string) Privileges {
	if i := slices.Index(privilegeNames, word); i >= 0 {
		return 1 << i
	} else if word == "all" {
		return AllPrivileges
	}
	return 0
}

// Names returns the word for each privilege.
func (p Privileges) Names() []string {
	return Except(privilegeNames, func(name string) bool { return p&PrivilegesNamed(name) == 0 })
}

// Grantable returns the relations that ALL TABLES IN SCHEMA public stands for.
func (c *Catalog) Grantable() []*Relation {
	return c.where(func(r *Relation) bool { return !r.System && r.Owner == 0 && !r.Superseded && r.Connector == nil })
}

// Grant gives privileges on the relation with a name, in all its versions, until that is dropped.
type Grant struct {
	Relation   string
	Role       ID
	Privileges Privileges
}

// RoleNamed returns the role with that name, or nil.
func (o *Objects) RoleNamed(name string) *Role {
	return o.findRole(func(r *Role) bool { return r.Name == name })
}

// RoleByID returns the role with that ID, or nil.
func (o *Objects) RoleByID(id ID) *Role { return o.findRole(func(r *Role) bool { return r.ID == id }) }

func (o *Objects) findRole(matches func(*Role) bool) *Role {
	if i := slices.IndexFunc(o.Roles, matches); i >= 0 {
		return o.Roles[i]
	}
	return nil
}

// Memberships returns a role and those that it is a member of, however indirectly.
func (o *Objects) Memberships(role *Role) []ID {
	ids := []ID{role.ID}
	for i := 0; i < len(ids); i++ {
		for _, id := range o.RoleByID(ids[i]).MemberOf {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// Rights is what one session may do under one catalog. The zero value may do nothing.
type Rights struct {
	Superuser bool
	// Owner marks the session's temporary tables, or is 0.
	Owner   int64
	granted map[string]Privileges
}

// RightsOf returns the rights of a role.
func (o *Objects) RightsOf(role *Role) Rights {
	rights := Rights{Superuser: role.Superuser, granted: map[string]Privileges{}}
	roles := o.Memberships(role)
	for _, grant := range o.Grants {
		if grant.Role == Public || slices.Contains(roles, grant.Role) {
			rights.granted[grant.Relation] |= grant.Privileges
		}
	}
	return rights
}

// On returns the privileges held on a relation.
func (r *Rights) On(relation *Relation) Privileges {
	switch {
	case relation.Owner != 0 && relation.Owner != r.Owner:
		return 0
	case r.Superuser || relation.Owner != 0:
		return AllPrivileges
	case relation.System && relation.Timeline == 0:
		// Its rows are computed for whoever reads it.
		return Select
	}
	return r.granted[relation.Name]
}
