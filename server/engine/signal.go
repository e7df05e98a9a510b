package engine

import (
	"github.com/lookbackdb/lookback/sql/types"
)

// Signal implements scalar.Signaller. A role may signal its own sessions, and a superuser any.
func (s *session) Signal(processID int32, terminate bool) (bool, error) {
	for _, other := range s.client.Connections() {
		switch {
		case other.ProcessID != processID:
		case other.User != s.user && !s.rights.Superuser:
			return false, types.Errorf(types.InsufficientPrivilege, "permission denied to signal the session of another role")
		default:
			s.client.Signal(processID, terminate)
			s.engine.logger.Info("signalled a session", "pid", processID, "user", other.User, "terminate", terminate, "by", s.user)
			return true, nil
		}
	}
	s.warn(types.Errorf(types.Warning, "PID %d is not a session of this server", processID))
	return false, nil
}
