package engine

import (
	"context"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func (s *session) createView(ctx context.Context, node *ast.CreateView, at moment) error {
	if node.OrReplace && s.schema().catalog.Named(node.Name.Name) != nil {
		return types.Unsupported("replacing a view").WithHint("Drop it and create it again, in one transaction.")
	}
	if create, err := s.claimName(node.Name, node.IfNotExists); !create {
		return err
	}
	if err := refuseOptions(node.Options); err != nil {
		return err
	}
	relation, view, err := s.defineView(node)
	if err != nil {
		return err
	}
	return s.create(ctx, relation, view, at)
}

// defineView returns a view's definition and, if it is materialized, its plan.
func (s *session) defineView(node *ast.CreateView) (relation *catalog.Relation, view *plan.View, err error) {
	id := s.newID()
	if node.Materialized {
		relation, view, err = s.lowerView(node.Query, id)
	} else {
		relation, err = s.bindPlainView(node.Query)
	}
	if err != nil {
		return nil, nil, err
	}
	relation.ID, relation.Name, relation.Query = id, node.Name.Name, node.Text
	return relation, view, renameColumns(relation, node.Columns)
}

// lowerView plans a materialized view, on another's timeline if that one is derived in the same way.
func (s *session) lowerView(query *ast.Query, id catalog.ID) (*catalog.Relation, *plan.View, error) {
	ctx := planningContext(s.schema().catalog, time.UTC)
	relation, view, err := planner.LowerView(ctx, query, id)
	if err == nil && view.Derivation != nil {
		if shared := s.schema().timelineLike(view.Derivation); shared != 0 {
			return planner.LowerView(ctx, query, shared)
		}
	}
	return relation, view, err
}

func (s *session) bindPlainView(query *ast.Query) (*catalog.Relation, error) {
	bound, err := planner.Bind(s.planningContext(nil, false), query)
	if err != nil {
		return nil, err
	}
	return planner.RelationOf(bound, catalog.View), checkParamCount(bound.Params, 0)
}

func renameColumns(relation *catalog.Relation, names []ast.Ident) error {
	if len(names) > len(relation.Columns) {
		return types.Errorf(types.SyntaxError, "%q is given more column names than it has columns", relation.Name).At(names[len(relation.Columns)].Pos())
	}
	for i, name := range names {
		relation.Columns[i].Name = name.Name
	}
	return nil
}
