package system

import (
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/types"
)

// inquiry is the arguments of has_table_privilege and its kin: [role,] object, privileges.
type inquiry struct {
	role   role
	rights catalog.Rights
	// object is the position of that argument.
	object int
	names  []string
}

func (c *call) inquiry() (inquiry, error) {
	q := inquiry{role: c.roles().byName(c.Session.User()), rights: c.Rights, object: len(c.args) - 2}
	if q.object > 0 && c.text(0) != c.Session.User() {
		r, err := c.roleNamed(c.text(0))
		if err != nil {
			return q, err
		}
		q.role, q.rights = r, c.Catalog.RightsOf(r.Role)
	}
	for name := range strings.SplitSeq(strings.ToLower(c.text(q.object+1)), ",") {
		q.names = append(q.names, strings.TrimSpace(name))
	}
	return q, nil
}

// holdsAny reports whether one of the privileges is held. Only a superuser holds a reserved one, or any with the option to grant it.
func (q inquiry) holdsAny(held map[string]bool, reserved ...string) (found bool, _ error) {
	for _, written := range q.names {
		name, grantable := strings.CutSuffix(written, " with grant option")
		holds, known := held[name]
		if !known && !slices.Contains(reserved, name) {
			return false, types.Errorf(types.InvalidParameterValue, "unrecognized privilege type: %q", written)
		}
		found = found || holds && !grantable || q.rights.Superuser
	}
	return found, nil
}

func hasTablePrivilege(c *call) error {
	q, err := c.inquiry()
	if err != nil {
		return err
	}
	r, err := c.class(q.object)
	if r == nil {
		return err
	}
	held := map[string]bool{}
	for _, p := range privileges {
		held[p.name] = q.rights.On(r.Relation)&p.bit != 0
	}
	holds, err := q.holdsAny(held, "truncate", "references", "trigger", "maintain")
	c.out.AppendBool(holds)
	return err
}

// hasRole takes a name that no role has for one of PostgreSQL's own, such as pg_read_all_stats, which psql asks about.
func hasRole(c *call) error {
	q, err := c.inquiry()
	if err != nil {
		return err
	}
	var group role
	if c.sig.Args[q.object] == types.OID {
		group = c.roles().byOID(c.oid(q.object))
	} else if group, err = c.roleNamed(c.text(q.object)); err != nil && !strings.HasPrefix(c.text(q.object), "pg_") {
		return err
	}
	belongs := c.Catalog.RoleByID(q.role.ID) != nil && slices.Contains(c.Catalog.Memberships(q.role.Role), group.ID)
	holds, err := q.holdsAny(map[string]bool{"member": belongs, "usage": belongs}, "set")
	c.out.AppendBool(holds)
	return err
}

func hasOtherPrivilege(c *call) error {
	q, err := c.inquiry()
	if err != nil {
		return err
	}
	held := map[string]bool{"connect": true, "temporary": true, "temp": true}
	if c.sig.Name == "has_schema_privilege" {
		if held = map[string]bool{"usage": true}; c.sig.Args[q.object] == types.Text {
			if _, err := c.schemaNamed(c.text(q.object)); err != nil {
				return err
			}
		}
	}
	holds, err := q.holdsAny(held, "create")
	c.out.AppendBool(holds)
	return err
}
