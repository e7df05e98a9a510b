package system

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
)

// role is a role with its OID.
type role struct {
	*catalog.Role
	oid uint32
}

type roleList []role

// roles lists every role. A user who was let in with no role is listed too.
// Relations have no owners, so the first superuser stands as the owner of all.
func (d *directory) roles() (list roleList) {
	all := d.Catalog.Roles
	if user := d.Session.User(); d.Catalog.RoleNamed(user) == nil {
		all = append(slices.Clone(all), &catalog.Role{ID: firstID, Name: user, Login: true, Superuser: d.Rights.Superuser})
	}
	owner := max(0, slices.IndexFunc(all, func(r *catalog.Role) bool { return r.Superuser }))
	for i, r := range all {
		if list = append(list, role{r, firstUserOID + uint32(r.ID%userOIDs)}); i == owner {
			list[i].oid = ownerOID
		}
	}
	return list
}

// where returns the first role that matches, or one with no name.
func (list roleList) where(matches func(role) bool) role {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		return list[i]
	}
	return role{Role: new(catalog.Role)}
}

func (list roleList) byOID(oid uint32) role {
	return list.where(func(r role) bool { return r.oid == oid })
}
func (list roleList) byID(id catalog.ID) role {
	return list.where(func(r role) bool { return r.ID == id })
}
func (list roleList) byName(name string) role {
	return list.where(func(r role) bool { return r.Name == name })
}

func roleRows(d *directory) (rows []row) {
	for _, r := range d.roles() {
		super := strconv.FormatBool(r.Superuser)
		rows = append(rows, row{"oid": digits(r.oid), "rolname": r.Name, "rolsuper": super, "rolcreaterole": super, "rolcanlogin": strconv.FormatBool(r.Login)})
	}
	return rows
}

func membershipRows(d *directory) (rows []row) {
	roles := d.roles()
	for _, member := range roles {
		for _, id := range member.MemberOf {
			group := roles.byID(id)
			rows = append(rows, row{"oid": digits(d.claimPart(member.oid, group.Name)), "roleid": digits(group.oid), "member": digits(member.oid)})
		}
	}
	return rows
}

// privileges is in the order of the letters of an aclitem.
var privileges = []struct {
	letter, name string
	bit          catalog.Privileges
}{{"a", "insert", catalog.Insert}, {"r", "select", catalog.Select}, {"w", "update", catalog.Update}, {"d", "delete", catalog.Delete}}

// accessList returns a relation's aclitems: none if nothing is granted, and otherwise the owner's first.
func (d *directory) accessList(c *class, roles roleList) (items []string) {
	owner := roles.byOID(ownerOID).Name
	for _, grant := range d.Catalog.Grants {
		if grant.Relation != c.Name || c.Owner != 0 {
			continue
		}
		if items == nil {
			items = []string{accessItem(owner, catalog.AllPrivileges, owner)}
		}
		items = append(items, accessItem(roles.byID(grant.Role).Name, grant.Privileges, owner))
	}
	return items
}

func accessItem(grantee string, granted catalog.Privileges, grantor string) string {
	item := quoteRole(grantee) + "="
	for _, p := range privileges {
		if granted&p.bit != 0 {
			item += p.letter
		}
	}
	return item + "/" + quoteRole(grantor)
}

func quoteRole(name string) string {
	if strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_") == "" {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
