package engine

import (
	"context"
	"strings"
)

func (s *session) discard(ctx context.Context, target string) (string, error) {
	if target == "all" {
		if err := s.checkNoBlock("DISCARD ALL"); err != nil {
			return "", err
		}
		s.client.ClosePortalsSince(0)
		s.client.DeallocateAll()
		if _, err := s.reset("all"); err != nil {
			return "", err
		}
	}
	if s.plans = (planCache{}); target == "all" || target == "temp" {
		if err := s.dropTemporary(ctx); err != nil {
			return "", err
		}
	}
	return "DISCARD " + strings.ToUpper(target), nil
}

func (s *session) deallocate(name string) (string, error) {
	if name == "" {
		s.client.DeallocateAll()
		return "DEALLOCATE ALL", nil
	}
	if !s.client.Deallocate(name) {
		return "", errNotPrepared(name)
	}
	return "DEALLOCATE", nil
}
