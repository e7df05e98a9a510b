package planner

import (
	"cmp"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// systemSchemas hold relations whose names in the catalog start with the schema's.
var systemSchemas = []string{"pg_catalog", "information_schema", "lookback"}

func isUserSchema(schema string) bool { return schema == "public" || schema == "pg_temp" }

// ResolveRelation returns the relation that a name in a statement stands for.
// One outside the public schema is found in the catalog as schema.name.
func ResolveRelation(c *catalog.Catalog, name ast.Name) (*catalog.Relation, error) {
	written := name.Schema + "." + name.Name
	var relation *catalog.Relation
	switch {
	case name.Schema == "":
		written, relation = name.Name, cmp.Or(c.Named(name.Name), c.Named("pg_catalog."+name.Name))
	case name.Schema == "public":
		relation = c.Lasting(name.Name)
	case name.Schema == "pg_temp":
		if r := c.Named(name.Name); r != nil && r.Owner != 0 {
			relation = r
		}
	case slices.Contains(systemSchemas, name.Schema):
		relation = c.Lasting(written)
	}
	if relation == nil {
		return nil, errorAt(name, types.UndefinedTable, "relation %q does not exist", written)
	}
	return relation, nil
}

// ResolveVersion returns one version of a materialized view or, for version 0, whatever has the name.
func ResolveVersion(c *catalog.Catalog, name ast.Name, version int) (*catalog.Relation, error) {
	relation, err := ResolveRelation(c, name)
	if err != nil || version == 0 {
		return relation, err
	}
	if relation.Kind != catalog.MaterializedView {
		return nil, errorAt(name, types.WrongObjectType, "%q is a %s, and only a materialized view keeps its earlier versions", relation.Name, relation.Kind)
	}
	for _, r := range c.Versions(relation.Name) {
		if r.Version == version {
			return r, nil
		}
	}
	return nil, errorAt(name, types.UndefinedTable, "materialized view %q has no version %d", relation.Name, version).
		WithHint("lookback.versions lists those that it has.")
}

// ResolveType returns the type that a name in a statement stands for.
func ResolveType(name ast.TypeName) (types.Type, error) {
	if name.Schema != "" {
		return types.Unknown, errorAt(name, types.UndefinedObject, "type %q does not exist", name.Schema+"."+name.Name)
	}
	t, err := types.TypeByName(name.Name, name.Mods, name.Array)
	return t, located(err, name)
}

// ResolveColumns returns the positions of the columns that an INSERT or a COPY lists, or of all if it lists none.
func ResolveColumns(relation *catalog.Relation, names []ast.Ident) ([]int, error) {
	var ordinals []int
	for _, name := range names {
		ordinal := relation.ColumnNamed(name.Name)
		if ordinal == catalog.NoColumn {
			return nil, errorAt(name, types.UndefinedColumn, "column %q of relation %q does not exist", name.Name, relation.Name)
		}
		if slices.Contains(ordinals, ordinal) {
			return nil, errorAt(name, types.DuplicateColumn, "column %q specified more than once", name.Name)
		}
		ordinals = append(ordinals, ordinal)
	}
	if len(names) == 0 {
		for i := range relation.Columns {
			ordinals = append(ordinals, i)
		}
	}
	return ordinals, nil
}
