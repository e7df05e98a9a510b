package storage

import (
	"fmt"
	"runtime/debug"
)

// survivePanic, deferred by the leader of a group, fails the group, so that those in line behind it go on. If
// the commit had its number then its record may be in the log unpublished, and only a restart can tell.
func (s *Store) survivePanic(group []*commitRequest, err *error) {
	bug := recover()
	if bug == nil {
		return
	}
	s.logger.Error("panic in a commit", "cause", bug, "stack", string(debug.Stack()))
	if *err = fmt.Errorf("panic in a commit: %v", bug); !s.clock.inCommit() {
		return
	}
	*err = s.volume.Stop("publish a commit", *err)
	for _, request := range group {
		s.inDoubt = append(s.inDoubt, request.runs)
	}
	s.editing.Lock()
	defer s.editing.Unlock()
	s.clock.endCommit(s.Latest(), 0)
}
