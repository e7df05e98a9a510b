package storage

import "context"

// Abandon closes the store as a crash would leave it: with no checkpoint.
func (s *Store) Abandon() error {
	s.stop()
	s.background.Wait()
	return s.closeFiles()
}

// BreakLog makes the next write to the log fail.
func (s *Store) BreakLog() error { return s.log.Close() }

// Reclaim gives back all dead space, with no checkpoint first.
func (s *Store) Reclaim(ctx context.Context) error {
	_, err := s.reclaimAll(ctx, 0)
	return err
}

// Flush is a checkpoint with no merge after it.
func (s *Store) Flush(ctx context.Context) error { return s.checkpoint(ctx) }

// CountRuns counts those of a timeline.
func (s *Snapshot) CountRuns(id TimelineID) int { return len(s.runs(id)) }
