package apply

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func (r *run) applyRelations() error {
	return each(r.relations, func(d *definition) error {
		if err := r.applyRelation(d); err != nil {
			return err
		}
		r.settled[r.Catalog().Named(d.name.Name).ID] = true
		return nil
	})
}

func (r *run) applyRelation(d *definition) error {
	old := r.Catalog().Named(d.name.Name)
	if old != nil && old.Kind != d.kind {
		change := types.Errorf(types.WrongObjectType, "%s is a %s on the server, and a %s here", old.Name, old.Kind, d.kind)
		if old.Kind == catalog.Stream || old.Kind == catalog.Table {
			return change.WithHint(hintNewName)
		}
		if err := r.clear(append(r.Catalog().Versions(old.Name), old), d, change); err != nil {
			return err
		}
		old = nil
	}
	switch node := d.Statement.(type) {
	case *ast.CreateView:
		return r.applyView(d, *node)
	case *ast.CreateConnector:
		if old != nil {
			return r.applyConnector(d, node, old)
		}
	default:
		if old != nil {
			return r.applyColumns(d, old)
		}
	}
	return r.create(d)
}

func (r *run) create(d *definition) error {
	if err := r.Run(d.Statement); err != nil {
		return err
	}
	return r.noteMade(d)
}

// noteMade reports a relation that has been created or replaced, and gives it what its predecessor had.
func (r *run) noteMade(d *definition) error {
	was, is := r.before.Named(d.name.Name), r.Catalog().Named(d.name.Name)
	switch cause := r.cleared[is.Name]; {
	case was == nil:
		r.noteRelation(Create, is, "")
		return nil
	case cause == is.Name:
		r.noteRelation(Recreate, is, "")
	case cause != "":
		r.noteRelation(Recreate, is, "because "+cause+" changes")
	default:
		r.noteRelation(NewVersion, is, r.describeVersion(was, is))
	}
	return r.inherit(was, is)
}

func (r *run) applyView(d *definition, node ast.CreateView) error {
	node.OrReplace, node.IfNotExists = true, false
	name, old := d.name.Name, r.Catalog().Named(d.name.Name)
	// Version numbers go on rising, also past one that was cleared away.
	if was := r.before.Named(name); r.cleared[name] != "" && node.Materialized && was.Kind == d.kind && len(node.Options) == 0 {
		node.Options = []ast.Option{{At: node.At, Name: "version", Value: strconv.Itoa(was.Version + 1), HasValue: true}}
	}
	if err := r.runClearing(&node, d); err != nil {
		return err
	}
	if view := r.Catalog().Named(name); old != nil && r.cleared[name] == "" && view.Version == old.Version {
		r.noteRelation(Unchanged, view, "")
		return nil
	}
	return r.noteMade(d)
}

func (r *run) describeVersion(was, is *catalog.Relation) string {
	var parts []string
	if is.Kind == catalog.MaterializedView {
		parts = append(parts, fmt.Sprint("version ", is.Version))
	}
	if added := columnsOnlyIn(is, was); added != nil {
		parts = append(parts, "adds "+strings.Join(added, ", "))
	}
	if removed := columnsOnlyIn(was, is); removed != nil {
		parts = append(parts, "removes "+strings.Join(removed, ", "))
	}
	for _, input := range is.Inputs {
		if slices.ContainsFunc(was.Inputs, func(old catalog.Input) bool { return !old.Pinned && old.Name == input.Name && old.ID != input.ID }) && !input.Pinned {
			parts = append(parts, "reads the new "+input.Name)
		}
	}
	return strings.Join(parts, "; ")
}

func columnsOnlyIn(one, other *catalog.Relation) (names []string) {
	for _, column := range one.Columns {
		if other.ColumnNamed(column.Name) == catalog.NoColumn {
			names = append(names, column.Name)
		}
	}
	return names
}

// applyConnector leaves a sink on the version that it started on, as SQL does, unless it may be created again.
func (r *run) applyConnector(d *definition, node *ast.CreateConnector, old *catalog.Relation) error {
	input, err := planner.ResolveVersion(r.Catalog(), node.Relation, node.Version)
	if err != nil {
		return err
	}
	current, differences := r.Catalog().ByID(old.Inputs[0].ID), differingOptions(old.Connector, node)
	if current.ID != input.ID && (current.Name != input.Name || node.Version != 0 || r.options.Recreate) {
		differences = append(differences, "its relation")
	}
	switch {
	case differences != nil:
		change := types.Errorf(types.FeatureNotSupported, "%s differs in %s, which cannot change in place", describe(old), strings.Join(differences, ", "))
		if err := r.clear([]*catalog.Relation{old}, d, change); err != nil {
			return err
		}
		return r.create(d)
	case current.ID != input.ID:
		r.noteRelation(Unchanged, old, "still reads "+nameOf(current)+": --recreate moves it")
	default:
		r.noteRelation(Unchanged, old, "")
	}
	return nil
}

// differingOptions gives only names, since a value may be private.
func differingOptions(old *catalog.Connector, node *ast.CreateConnector) (names []string) {
	if old.System != node.System.Name {
		return []string{"its system"}
	}
	left := slices.Clone(old.Options)
	for _, option := range node.Options {
		if i := slices.Index(left, catalog.ConnectorOption{Name: option.Name, Value: option.Value, Secret: option.Secret}); i >= 0 {
			left = slices.Delete(left, i, i+1)
		} else {
			names = append(names, "option "+option.Name)
		}
	}
	for _, option := range left {
		names = append(names, "option "+option.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
