package engine

import (
	"context"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// eachOfRest plans the rest of a long INSERT's rows a part at a time, and passes their batches to visit.
func (s *session) eachOfRest(ctx context.Context, rest *ast.Rest, at moment, visit func(*types.Batch) error) error {
	for part, err := range rest.Parts {
		if err == nil {
			err = s.eachOfPart(ctx, part, at, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *session) eachOfPart(ctx context.Context, part *ast.Insert, at moment, visit func(*types.Batch) error) error {
	p, err := s.planFor(part, nil)
	if err != nil {
		return err
	}
	rows, err := p.start(ctx, s, at, nil)
	if err != nil {
		return err
	}
	defer rows.Close()
	return rows.each(ctx, visit)
}
