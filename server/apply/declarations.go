package apply

import (
	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// declarations is what the files say, sorted by kind.
type declarations struct {
	secrets []written[*ast.CreateSecret]
	roles   []written[*ast.CreateRole]
	// relations has each after those that it reads.
	relations []written[*definition]
	byName    map[string]written[*definition]
	// annotations are comments and indexes.
	annotations []written[ast.Statement]
	memberships []written[*ast.GrantRole]
	grants      []written[*ast.Grant]
	// places says where each object is defined.
	places map[string]place
}

type place interface{ place() string }

// definition is the CREATE of a relation.
type definition struct {
	ast.Statement
	kind catalog.Kind
	name ast.Name
	// inputs are the names that it reads or, for a source, fills.
	inputs []ast.Name
}

func read(session Session, files []ast.File) (*declarations, error) {
	d := &declarations{byName: map[string]written[*definition]{}, places: map[string]place{}}
	total := 0
	for i := range files {
		file := &files[i]
		statements, err := session.Parse(file.Text)
		if err != nil {
			return nil, locate(file, types.AsError(err))
		}
		for _, statement := range statements {
			if err := d.add(file, statement); err != nil {
				return nil, locate(file, types.AsError(err).At(statement.Pos()))
			}
		}
		total += len(statements)
	}
	if total == 0 {
		return nil, types.Errorf(types.InvalidParameterValue, "the files define nothing")
	}
	return d, d.sortRelations()
}

func (d *declarations) add(file *ast.File, statement ast.Statement) error {
	switch node := statement.(type) {
	case *ast.CreateSecret:
		d.secrets = append(d.secrets, written[*ast.CreateSecret]{file, node})
		return d.claim("secret "+node.Name, file, node)
	case *ast.CreateRole:
		d.roles = append(d.roles, written[*ast.CreateRole]{file, node})
		membership := &ast.GrantRole{At: node.At, Groups: node.InRoles, Members: []ast.Ident{{At: node.At, Name: node.Name}}}
		d.memberships = append(d.memberships, written[*ast.GrantRole]{file, membership})
		return d.claim("role "+node.Name, file, node)
	case *ast.Comment:
		d.annotations = append(d.annotations, written[ast.Statement]{file, node})
		return d.claim("the comment on "+commented(node), file, node)
	case *ast.CreateIndex:
		d.annotations = append(d.annotations, written[ast.Statement]{file, node})
		return nil
	case *ast.GrantRole:
		if !node.Revoke {
			d.memberships = append(d.memberships, written[*ast.GrantRole]{file, node})
			return nil
		}
	case *ast.Grant:
		if !node.Revoke {
			d.grants = append(d.grants, written[*ast.Grant]{file, node})
			return nil
		}
	}
	relation := definitionOf(statement)
	if relation == nil {
		return errNotDefinition(statement)
	} else if schema := relation.name.Schema; schema != "" && schema != "public" {
		return types.Errorf(types.InvalidSchemaName, "schema %q is not for definitions that last", schema).At(relation.name.Pos())
	}
	w := written[*definition]{file, relation}
	d.relations, d.byName[relation.name.Name] = append(d.relations, w), w
	return d.claim("relation "+relation.name.Name, file, statement)
}

func (d *declarations) claim(object string, file *ast.File, node ast.Node) error {
	if first := d.places[object]; first != nil {
		return types.Errorf(types.DuplicateObject, "%s is defined twice", object).WithDetail("It is also at %s.", first.place())
	}
	d.places[object] = written[ast.Node]{file, node}
	return nil
}

func (d *declarations) declares(name string) bool { return d.byName[name].node != nil }

func definitionOf(statement ast.Statement) *definition {
	switch node := statement.(type) {
	case *ast.CreateStream:
		return &definition{node, catalog.Stream, node.Name, nil}
	case *ast.CreateTable:
		if !node.Temporary {
			return &definition{node, catalog.Table, node.Name, nil}
		}
	case *ast.CreateView:
		if node.Materialized {
			return &definition{node, catalog.MaterializedView, node.Name, namesIn(node.Query)}
		}
		return &definition{node, catalog.View, node.Name, namesIn(node.Query)}
	case *ast.CreateConnector:
		return &definition{node, catalog.Kind(node.Kind), node.Name, []ast.Name{node.Relation}}
	}
	return nil
}

func errNotDefinition(statement ast.Statement) error {
	hint := "The files can hold CREATE, COMMENT and GRANT. Run other statements with psql."
	switch statement.(type) {
	case *ast.Alter, *ast.AlterRole:
		hint = "Edit the CREATE statement instead, and apply works out the change."
	case *ast.Drop, *ast.Grant, *ast.GrantRole:
		hint = "Leave the definition out instead, and apply with --drop."
	case *ast.Begin, *ast.Commit:
		hint = "Leave it out: all the files are applied in one transaction."
	case *ast.CreateTable:
		hint = "A temporary table would end with the command."
	case *ast.CreateTableAs:
		hint = "Its rows depend on when it is run. List the table's columns, or make it a view."
	}
	return types.Errorf(types.FeatureNotSupported, "this statement is not a definition that can be applied").WithHint("%s", hint)
}
