package engine

import (
	"context"
	"strings"

	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/sql/fn"
)

// ServerFunction implements scalar.Server.
func (s *session) ServerFunction(ctx context.Context, sig *fn.Signature) scalar.ServerFunction {
	latest, _ := s.engine.store.Read()
	return system.Function(ctx, sig, &system.State{Catalog: s.catalog(), Snapshot: latest, Rights: s.rights, Session: s})
}

// Settings implements system.Session.
func (s *session) Settings() []system.Setting {
	all := make([]system.Setting, len(knownSettings))
	for i, known := range knownSettings {
		key := strings.ToLower(known.name)
		all[i] = system.Setting{
			Name: known.name, Value: s.settings.values[key], Initial: known.initial, Reset: s.initial.values[key], Constant: known.read == nil,
		}
	}
	return all
}

// SetConfig implements system.Session.
func (s *session) SetConfig(name string, value *string, local bool) (string, error) {
	if name = strings.ToLower(name); value == nil {
		value = new(s.initial.values[name])
	}
	if err := s.changeSetting(name, *value, local); err != nil {
		return "", err
	}
	return s.Setting(name)
}
