package system

import (
	"math"
	"slices"
	"strconv"

	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// castReference converts to or from regclass and its kin.
func castReference(c *call) error {
	from, to := c.sig.Args[0], c.sig.Result
	var oid uint32
	switch {
	case from == types.Int8 && (c.integer(0) < 0 || c.integer(0) > math.MaxUint32):
		return types.Errorf(types.NumericValueOutOfRange, "OID out of range")
	case from.IsReference() || from.Layout() == types.LayoutInt:
		oid = c.oid(0)
	case c.text(0) != "-":
		number, err := strconv.ParseUint(c.text(0), 10, 32)
		if oid = uint32(number); err != nil {
			if oid, err = c.oidOf(to, c.text(0)); err != nil {
				return err
			}
		}
	}
	switch {
	case to.IsReference():
		c.out.AppendReference(oid, c.nameOf(to, oid))
	case to == types.Int4:
		c.out.AppendInt(int64(int32(oid)))
	default:
		c.out.AppendInt(int64(oid))
	}
	return nil
}

// toReference is to_regclass and its kin, which give NULL for what does not exist.
func toReference(c *call) error {
	if oid, err := c.oidOf(c.sig.Result, c.text(0)); err == nil {
		c.out.AppendReference(oid, c.nameOf(c.sig.Result, oid))
	}
	return nil
}

// oidOf looks up an object by its name as a statement would spell it.
func (d *directory) oidOf(kind types.Type, text string) (uint32, error) {
	if kind == types.RegType {
		name, err := sql.ParseType(text)
		if err != nil {
			return 0, err
		}
		t, err := planner.ResolveType(name)
		if err != nil {
			failure := types.AsError(err)
			failure.Position = 0
			return 0, failure
		}
		return t.OID(), nil
	}
	name, err := sql.ParseName(text)
	if err != nil {
		return 0, err
	}
	switch kind {
	case types.RegClass:
		if c := d.find(name.Schema, name.Name); c != nil {
			return c.oid, nil
		}
		if name.Schema != "" {
			name.Name = name.Schema + "." + name.Name
		}
		return 0, types.Errorf(types.UndefinedTable, "relation %q does not exist", name.Name)
	case types.RegProc:
		return procNamed(name.Name)
	case types.RegNamespace:
		return d.schemaNamed(name.Name)
	}
	r, err := d.roleNamed(name.Name)
	return r.oid, err
}

func (d *directory) schemaNamed(name string) (uint32, error) {
	if !slices.Contains(d.schemas(), name) {
		return 0, types.Errorf(types.InvalidSchemaName, "schema %q does not exist", name)
	}
	return schemaOIDs[name], nil
}

func (d *directory) roleNamed(name string) (role, error) {
	r := d.roles().byName(name)
	if r.Name == "" {
		return r, types.Errorf(types.UndefinedObject, "role %q does not exist", name)
	}
	return r, nil
}

func procNamed(name string) (uint32, error) {
	all := procs()
	switch i := slices.IndexFunc(all, func(p fn.Declaration) bool { return p.Name == name }); {
	case inputFunctions[name] != 0:
		return inputFunctions[name], nil
	case i < 0:
		return 0, types.Errorf(types.UndefinedFunction, "function %q does not exist", name)
	case i+1 < len(all) && all[i+1].Name == name:
		return 0, types.Errorf(types.AmbiguousFunction, "more than one function named %q", name)
	default:
		return uint32(firstProcOID + i), nil
	}
}

// nameOf is the inverse of oidOf. It returns nothing where there is no such object.
func (d *directory) nameOf(kind types.Type, oid uint32) string {
	switch kind {
	case types.RegClass:
		if c := d.classWith(oid); c != nil {
			return d.spell(c)
		}
	case types.RegType:
		return typeName(oid, -1)
	case types.RegProc:
		if p := procByOID(oid); p != nil {
			return p.Name
		}
		return keyOf(inputFunctions, oid)
	case types.RegNamespace:
		return keyOf(schemaOIDs, oid)
	case types.RegRole:
		if name := d.roles().byOID(oid).Name; name != "" {
			return sql.QuoteIdent(name)
		}
	}
	return ""
}

func typeName(oid uint32, modifier int32) string {
	if t, known := typeByOID(oid); known {
		t.Mod = max(modifier, -1) + 1
		return t.String()
	}
	return keyOf(polymorphicOIDs, oid)
}

func keyOf(oids map[string]uint32, oid uint32) string {
	for name := range oids {
		if oids[name] == oid {
			return name
		}
	}
	return ""
}
