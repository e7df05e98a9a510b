package apply

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

const notInFiles = "not in the files"

// runClearing runs a statement, clearing away whatever it would break.
func (r *run) runClearing(statement ast.Statement, d *definition) error {
	for {
		err := r.Run(statement)
		if err == nil || types.AsError(err).Blocker == 0 {
			return err
		}
		failure := types.AsError(err)
		if err := r.clear([]*catalog.Relation{r.Catalog().ByID(catalog.ID(failure.Blocker))}, d, failure); err != nil {
			return err
		}
	}
}

// clear drops relations and all that reads them, so that a definition can be applied. Those that the files have are
// created again in their turn. Where that is not allowed it returns the refusal, with the way to allow it.
func (r *run) clear(blockers []*catalog.Relation, d *definition, refusal *types.Error) error {
	var doomed []*catalog.Relation
	for _, blocker := range blockers {
		for _, relation := range append(r.Catalog().Downstream(blocker.ID), blocker) {
			if !slices.Contains(doomed, relation) {
				doomed = append(doomed, relation)
			}
		}
	}
	for _, relation := range slices.Backward(doomed) {
		if hint := r.objectionTo(relation); hint != "" {
			return refusal.WithHint("%s", hint)
		}
	}
	for _, relation := range doomed {
		if relation.Superseded || !r.declares(relation.Name) || r.isStandIn(relation) {
			r.noteRelation(Drop, relation, "because "+d.name.Name+" changes")
		} else {
			r.cleared[relation.Name] = d.name.Name
		}
	}
	return r.Drop(doomed)
}

// isStandIn reports whether an earlier version has the name only because the current one was cleared away.
func (r *run) isStandIn(relation *catalog.Relation) bool { return r.cleared[relation.Name] != "" }

// objectionTo says why a relation may not be cleared away. A plain view that the files have may, since it holds nothing.
func (r *run) objectionTo(relation *catalog.Relation) string {
	switch what := describe(relation); {
	case r.settled[relation.ID]:
		return "The files have " + what + " read an earlier version that must go. Take out its VERSION."
	case !r.declares(relation.Name):
		if !r.options.Drop {
			return "That needs " + what + " dropped, which is not in the files. Add it to them, or use --drop."
		}
	case r.options.Recreate, relation.Kind == catalog.View, relation.Superseded && r.options.Drop:
	case relation.Kind == catalog.Source:
		return "--recreate drops " + what + " and creates it again. It then reads from its start, and may store events a second time."
	case relation.Kind == catalog.Sink:
		return "--recreate drops " + what + " and creates it again. It then starts as a new sink does."
	default:
		return "--recreate drops " + what + " and builds it again, in the same transaction. The old version is then gone."
	}
	return ""
}

// dropUndeclared comes after the new versions, which may no longer need what the old ones read.
func (r *run) dropUndeclared() error {
	c := r.Catalog()
	// neededBy gives, for each relation that must stay, one that the files define and that reads it.
	neededBy := map[catalog.ID]*catalog.Relation{}
	var doomed []*catalog.Relation
	for _, relation := range slices.Backward(c.Relations()) {
		if relation.System || relation.Owner != 0 {
			continue
		}
		user := neededBy[relation.ID]
		switch declared := r.declares(relation.Name); {
		case declared && !relation.Superseded:
			user = relation
		case declared && user != nil:
			r.noteRelation(Keep, relation, describe(user)+" reads it")
		case declared && !r.options.Drop:
			r.noteRelation(Keep, relation, "an earlier version")
		case !r.options.Drop:
			r.noteRelation(Keep, relation, notInFiles)
		case user != nil:
			w := r.byName[user.Name]
			return locate(w.file, types.Errorf(types.DependentObjectsStillExist, "%s needs %s, which is %s", describe(user), describe(relation), notInFiles).
				WithHint("--drop would drop it. Add it to the files, or leave --drop out.").At(w.node.name.Pos()))
		default:
			doomed = append(doomed, relation)
			r.noteRelation(Drop, relation, lossOf(relation))
		}
		for _, input := range relation.Inputs {
			if user != nil {
				neededBy[input.ID] = user
			}
		}
	}
	if doomed == nil {
		return nil
	}
	return r.Drop(doomed)
}

func lossOf(relation *catalog.Relation) string {
	if relation.Kind == catalog.Stream || relation.Kind == catalog.Table {
		return "with all its rows"
	}
	return ""
}

// inherit gives a relation what was lost with the one that it replaces: comments, grants and a pause.
func (r *run) inherit(was, is *catalog.Relation) error {
	name := ast.Name{Schema: "public", Name: is.Name}
	var statements []ast.Statement
	if was.Comment != is.Comment {
		statements = append(statements, &ast.Comment{Name: name, Text: was.Comment})
	}
	for _, column := range was.Columns {
		if column.Comment != "" && is.ColumnNamed(column.Name) != catalog.NoColumn {
			statements = append(statements, &ast.Comment{Name: name, Column: column.Name, Text: column.Comment})
		}
	}
	if was.Kind == is.Kind && was.Connector != nil && was.Connector.Paused {
		statements = append(statements, &ast.AlterConnector{Kind: ast.ObjectKind(is.Kind), Name: name, Pause: true})
	}
	for _, grant := range r.before.Grants {
		if grant.Relation == is.Name && is.Connector == nil && !slices.Contains(r.Catalog().Grants, grant) {
			statements = append(statements, r.grantStatement(grant, false))
		}
	}
	for _, statement := range statements {
		if err := r.Run(statement); err != nil {
			return err
		}
	}
	return nil
}
