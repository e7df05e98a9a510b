package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func (s *session) drop(ctx context.Context, node *ast.Drop, at moment) error {
	if node.Version != 0 {
		return types.Unsupported("VERSION")
	}
	c, kind := s.schema().catalog, catalog.Kind(node.Kind)
	var doomed []*catalog.Relation
	for _, name := range node.Names {
		relation, err := planner.ResolveRelation(c, name)
		switch {
		case err != nil && node.IfExists:
			s.notice(types.SuccessfulCompletion, "%s %q does not exist, skipping", kind, name.Name)
		case err != nil:
			return types.Errorf(types.UndefinedTable, "%s %q does not exist", kind, name.Name)
		case relation.Kind != kind:
			return types.Errorf(types.WrongObjectType, "%q is not a %s", relation.Name, kind).
				WithHint("Use DROP %s to remove a %s.", strings.ToUpper(string(relation.Kind)), relation.Kind)
		default:
			doomed = append(doomed, relation)
		}
	}
	named := len(doomed)
	var reasons []string
	for _, view := range c.Relations() {
		input := slices.IndexFunc(doomed, func(r *catalog.Relation) bool { return slices.Contains(view.Inputs, r.ID) })
		if input >= 0 && !slices.Contains(doomed, view) {
			reasons = append(reasons, fmt.Sprintf("%s %s depends on %s %s", view.Kind, view.Name, doomed[input].Kind, doomed[input].Name))
			doomed = append(doomed, view)
		}
	}
	if len(reasons) > 0 && !node.Cascade {
		return types.Errorf(types.DependentObjectsStillExist, "cannot drop %s %s because other objects depend on it", kind, doomed[0].Name).
			WithDetail("%s", strings.Join(reasons, "\n")).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	}
	s.noteCascade(doomed[named:])
	for _, relation := range slices.Backward(c.Relations()) {
		if slices.Contains(doomed, relation) {
			if err := s.transaction.change(ctx, schemaChange{relation: relation, drops: true}, at.committed); err != nil {
				return err
			}
		}
	}
	return nil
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
