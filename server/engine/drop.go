package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func (s *session) drop(ctx context.Context, node *ast.Drop, at moment) error {
	kind := catalog.Kind(node.Kind)
	var named []*catalog.Relation
	for _, name := range node.Names {
		relation, err := s.resolveOwn(name, "", node.Version)
		switch missing := err != nil && types.AsError(err).Code == types.UndefinedTable; {
		case missing && node.IfExists:
			s.noteAbsent(string(kind), name.Name)
		case missing && node.Version == 0:
			return types.Errorf(types.UndefinedTable, "%s %q does not exist", kind, name.Name)
		case err != nil:
			return err
		case !answersTo(relation, kind):
			return types.Errorf(types.WrongObjectType, "%q is not a %s", relation.Name, kind).
				WithHint("Use DROP %s to remove a %s.", strings.ToUpper(string(relation.Kind)), relation.Kind)
		case kind == catalog.MaterializedView && node.Version == 0:
			named = append(named, s.catalog().Versions(relation.Name)...)
		default:
			named = append(named, relation)
		}
	}
	if node.Version != 0 && len(named) == 1 {
		if err := s.change(ctx, stepDown(named[0]), at); err != nil {
			return err
		}
	}
	if _, reasons := withDependents(s.catalog(), named); len(reasons) > 0 && !node.Cascade {
		return types.Errorf(types.DependentObjectsStillExist, "cannot drop %s %s because other objects depend on it", kind, named[0].Name).
			WithDetail("%s", strings.Join(reasons, "\n")).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	}
	return s.dropCascading(ctx, named, nil, at)
}

// withDependents returns some relations and then the views that need them, with the reason for each of those.
func withDependents(c *catalog.Catalog, relations []*catalog.Relation) (all []*catalog.Relation, reasons []string) {
	all = slices.Clone(relations)
	for _, view := range c.Relations() {
		input := slices.IndexFunc(all, func(r *catalog.Relation) bool { return view.Reads(r.ID) })
		if input >= 0 && !slices.ContainsFunc(all, func(r *catalog.Relation) bool { return r.ID == view.ID }) {
			reasons = append(reasons, fmt.Sprintf("%s %s depends on %s %s", view.Kind, view.Name, all[input].Kind, all[input].Name))
			all = append(all, view)
		}
	}
	return all, reasons
}

// dropCascading drops relations that the user named and others that follow from the statement, with all that needs them.
func (s *session) dropCascading(ctx context.Context, named, implied []*catalog.Relation, at moment) error {
	doomed, _ := withDependents(s.catalog(), slices.Concat(named, implied))
	s.noteCascade(doomed[len(named):])
	return s.dropAll(ctx, doomed, at)
}

// noteCascade sends one notice, however many views are dropped.
func (s *session) noteCascade(views []*catalog.Relation) {
	if len(views) == 0 || !s.settings.showsNotices {
		return
	}
	lines := make([]string, len(views))
	for i, view := range views {
		lines[i] = fmt.Sprintf("drop cascades to %s %s", view.Kind, view.Name)
	}
	notice := types.Errorf(types.SuccessfulCompletion, "%s", lines[0])
	if len(views) > 1 {
		notice = types.Errorf(types.SuccessfulCompletion, "drop cascades to %d other objects", len(views)).WithDetail("%s", strings.Join(lines, "\n"))
	}
	s.client.Notice("NOTICE", notice)
}

func (s *session) dropAll(ctx context.Context, doomed []*catalog.Relation, at moment) error {
	for _, relation := range slices.Backward(s.catalog().Relations()) {
		if !slices.ContainsFunc(doomed, func(r *catalog.Relation) bool { return r.ID == relation.ID }) {
			continue
		}
		if relation.Kind == catalog.Stream {
			snapshot, err := s.transaction.writes.Over(ctx, at.committed)
			if err == nil {
				err = s.transaction.eraseRejected(ctx, snapshot, relation, nil)
			}
			if err != nil {
				return err
			}
		}
		if err := s.change(ctx, remove(relation), at); err != nil {
			return err
		}
	}
	return nil
}

// previousVersion returns the latest of a materialized view's other versions if it has the name, and otherwise nil.
func previousVersion(c *catalog.Catalog, view *catalog.Relation) *catalog.Relation {
	others := slices.DeleteFunc(c.Versions(view.Name), func(r *catalog.Relation) bool { return r.ID == view.ID })
	if len(others) == 0 || view.Kind != catalog.MaterializedView || c.Named(view.Name).ID != view.ID {
		return nil
	}
	previous := others[len(others)-1].Clone()
	previous.Superseded = false
	return previous
}

// stepDown hands the plain views that read a version by name to the one before it, which is about to have the name again.
func stepDown(view *catalog.Relation) schemaChange {
	return func(current *schema) (*schema, error) {
		if previous := previousVersion(current.catalog, view); previous != nil {
			return followName(current, view.ID, previous.ID)
		}
		return current, nil
	}
}

func remove(relation *catalog.Relation) schemaChange {
	return func(current *schema) (_ *schema, err error) {
		switch c := current.catalog; {
		case c.ByID(relation.ID) == nil:
			return nil, errConcurrent("dropped %s %q", relation.Kind, relation.Name)
		case len(c.Dependents(relation.ID)) > 0:
			return nil, errConcurrent("created a view on %s %q", relation.Kind, relation.Name)
		}
		previous := previousVersion(current.catalog, relation)
		if current, err = current.without(relation.ID); err != nil || previous == nil {
			return current, err
		}
		return current.with(previous)
	}
}
