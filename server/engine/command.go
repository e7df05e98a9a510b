package engine

import (
	"context"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func endsTransaction(node ast.Statement) bool {
	switch node.(type) {
	case *ast.Commit, *ast.Rollback, *ast.RollbackTo:
		return true
	}
	return false
}

// commandFields returns the columns of a command's result, or nil.
func commandFields(node ast.Statement) []types.Field {
	switch node := node.(type) {
	case *ast.Show:
		return showFields(node.Name)
	case *ast.Explain:
		return explainFields
	case *ast.ShowCreate:
		return showCreateFields
	case *ast.Apply:
		return applyFields
	case *ast.Backup:
		return backupFields
	}
	return nil
}

// command runs a statement that has no plan to keep.
func (s *session) command(ctx context.Context, node ast.Statement, params []*types.Vector) (pgwire.Result, error) {
	if s.block.status == pgwire.TxFailed && !endsTransaction(node) {
		return nil, errInFailedTransaction()
	}
	s.refreshRights(s.engine.store.Latest())
	if err := s.checkStatement(node); err != nil {
		return nil, err
	}
	switch node := node.(type) {
	case *ast.Show:
		return s.show(node.Name)
	case *ast.Fetch:
		return s.fetch(ctx, node)
	case *ast.Prepare:
		return s.prepareNamed(node)
	case *ast.Backup:
		return s.backup()
	}
	if tag, err := s.sessionCommand(ctx, node); tag != "" || err != nil {
		return &readyResult{tag: tag}, err
	}
	at, err := s.startStatement(ctx)
	if err != nil {
		return nil, err
	}
	switch node := node.(type) {
	case *ast.Subscribe:
		return s.subscribe(node)
	case *ast.Declare:
		return s.declare(ctx, node, at, params)
	case *ast.Execute:
		return s.executeNamed(ctx, node, at)
	case *ast.Copy:
		return s.copy(ctx, node, at)
	case *ast.Explain:
		return s.explain(ctx, node, at, params)
	case *ast.ShowCreate:
		return s.showCreate(node)
	case *ast.Apply:
		return s.apply(ctx, node)
	}
	return s.define(ctx, node, at, params)
}

// sessionCommand runs a statement that takes no snapshot, and returns its tag. For any other it returns nothing.
func (s *session) sessionCommand(ctx context.Context, node ast.Statement) (string, error) {
	switch node := node.(type) {
	case *ast.Begin:
		return s.begin(node)
	case *ast.Commit:
		return s.end(ctx, true)
	case *ast.Rollback:
		return s.end(ctx, false)
	case *ast.Savepoint:
		return s.savepoint(ctx, node.Name)
	case *ast.Release:
		return s.release(node.Name)
	case *ast.RollbackTo:
		return s.rollbackTo(node.Name)
	case *ast.SetTransaction:
		return s.setTransaction(node)
	case *ast.Set:
		return s.set(node)
	case *ast.Reset:
		return s.reset(node.Name)
	case *ast.Discard:
		return s.discard(ctx, node.Target)
	case *ast.Deallocate:
		return s.deallocate(node.Name)
	case *ast.Close:
		return s.closeCursor(node.Name)
	case *ast.Unlisten:
		// There is no LISTEN to undo.
		return "UNLISTEN", nil
	case *ast.Checkpoint:
		return "CHECKPOINT", s.engine.store.Checkpoint(ctx)
	case *ast.Vacuum:
		return s.vacuum(ctx, node)
	}
	return "", nil
}
