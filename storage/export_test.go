package storage

// Abandon closes the store as a crash would leave it: with no checkpoint.
func (s *Store) Abandon() error {
	s.stop()
	s.background.Wait()
	return s.closeFiles()
}
