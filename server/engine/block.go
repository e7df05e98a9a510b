package engine

import (
	"context"
	"slices"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// block is the client's side of a transaction: BEGIN, savepoints and COMMIT.
// Outside BEGIN, the statements up to the next Sync are one transaction.
type block struct {
	status pgwire.TxStatus
	// started says that a statement has read or written.
	started              bool
	readOnly, repeatable bool
	// snapshot is the one that every statement of a REPEATABLE READ transaction reads.
	snapshot *storage.Snapshot
	// before is the settings that a rollback restores, and after those that a commit keeps.
	before, after *settings
	savepoints    []namedSavepoint
}

type namedSavepoint struct {
	name string
	savepoint
	settings, after *settings
	readOnly        bool
	// portals marks those that were open.
	portals int64
}

func (b *block) reset(current *settings) {
	*b = block{status: pgwire.TxIdle, before: current, after: current, readOnly: current.readOnly, repeatable: current.repeatable}
}

func errInFailedTransaction() error {
	return types.Errorf(types.InFailedTransaction, "current transaction is aborted, commands ignored until end of transaction block")
}

func (s *session) Status() pgwire.TxStatus { return s.block.status }

func (s *session) Sync(ctx context.Context) error {
	defer s.endExchange()
	if s.block.status != pgwire.TxIdle {
		s.transaction.releaseFirst()
		return nil
	}
	return s.commit(ctx)
}

func (s *session) Fail() {
	defer s.endExchange()
	switch {
	case s.block.status == pgwire.TxIdle:
		s.rollback()
	case len(s.block.savepoints) == 0:
		s.transaction.rollback()
		fallthrough
	default:
		s.block.status = pgwire.TxFailed
	}
}

func (s *session) commit(ctx context.Context) error {
	dropped := s.transaction.droppedConnectors()
	err := s.spoolCursors(ctx)
	if err == nil {
		err = s.transaction.commit(ctx)
	}
	if err != nil {
		s.rollback()
		return err
	}
	for _, d := range dropped {
		s.releaseConnector(d)
	}
	s.endBlock(s.block.after)
	return nil
}

func (s *session) rollback() {
	s.abandonCursors()
	s.transaction.rollback()
	s.endBlock(s.block.before)
}

func (s *session) endBlock(kept *settings) {
	s.useSettings(kept)
	s.block.reset(kept)
	s.cursors.unspooled = nil
}

// checkWritable refuses a command in a read-only transaction.
func (s *session) checkWritable(command string) error {
	if s.block.readOnly {
		return types.Errorf(types.ReadOnlyTransaction, "cannot execute %s in a read-only transaction", command)
	}
	return nil
}

// checkNoBlock refuses a command that cannot be rolled back.
func (s *session) checkNoBlock(command string) error {
	if s.block.status != pgwire.TxIdle {
		return types.Errorf(types.ActiveTransaction, "%s cannot run inside a transaction block", command)
	}
	return nil
}

func (s *session) begin(node *ast.Begin) (string, error) {
	if s.block.status == pgwire.TxOpen {
		s.warn(types.Errorf(types.ActiveTransaction, "there is already a transaction in progress"))
	}
	if err := s.setModes(node.Modes); err != nil {
		return "", err
	}
	if s.block.status = pgwire.TxOpen; node.Start {
		return "START TRANSACTION", nil
	}
	return "BEGIN", nil
}

func (s *session) setModes(modes ast.TransactionModes) error {
	if modes.Isolation != "" {
		level, err := readIsolation(modes.Isolation)
		if err != nil {
			return err
		}
		if repeatable := level == repeatableRead; repeatable != s.block.repeatable {
			if s.block.started {
				return types.Errorf(types.ActiveTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query")
			}
			s.block.repeatable = repeatable
		}
	}
	s.block.readOnly = modes.ReadOnly || s.block.readOnly && !modes.ReadWrite
	return nil
}

// end runs COMMIT or ROLLBACK.
func (s *session) end(ctx context.Context, commit bool) (string, error) {
	if s.block.status == pgwire.TxIdle {
		s.warn(types.Errorf(types.NoActiveTransaction, "there is no transaction in progress"))
	}
	if commit && s.block.status != pgwire.TxFailed {
		return "COMMIT", s.commit(ctx)
	}
	s.rollback()
	return "ROLLBACK", nil
}

func errOutsideBlock(command string) *types.Error {
	return types.Errorf(types.NoActiveTransaction, "%s can only be used in transaction blocks", command)
}

func (s *session) savepoint(ctx context.Context, name string) (string, error) {
	b := &s.block
	if b.status == pgwire.TxIdle {
		return "", errOutsideBlock("SAVEPOINT")
	}
	point, err := s.transaction.savepoint(ctx)
	if err == nil {
		b.savepoints = append(b.savepoints, namedSavepoint{name, point, s.settings, b.after, b.readOnly, s.client.PortalMark()})
	}
	return "SAVEPOINT", err
}

func (s *session) findSavepoint(command, name string) (int, error) {
	if s.block.status == pgwire.TxIdle {
		return 0, errOutsideBlock(command)
	}
	for i, point := range slices.Backward(s.block.savepoints) {
		if point.name == name {
			return i, nil
		}
	}
	return 0, types.Errorf(types.InvalidSavepoint, "savepoint %q does not exist", name)
}

func (s *session) release(name string) (string, error) {
	i, err := s.findSavepoint("RELEASE SAVEPOINT", name)
	if err == nil {
		s.block.savepoints = slices.Delete(s.block.savepoints, i, len(s.block.savepoints))
	}
	return "RELEASE", err
}

func (s *session) rollbackTo(name string) (string, error) {
	i, err := s.findSavepoint("ROLLBACK TO SAVEPOINT", name)
	if err != nil {
		return "", err
	}
	b := &s.block
	point := b.savepoints[i]
	s.client.ClosePortalsSince(point.portals)
	s.transaction.rollbackTo(point.savepoint)
	s.useSettings(point.settings)
	b.status, b.after, b.readOnly = pgwire.TxOpen, point.after, point.readOnly
	b.savepoints = slices.Delete(b.savepoints, i+1, len(b.savepoints))
	return "ROLLBACK", nil
}
