package engine

import (
	"strings"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// useSettings puts settings in force, and tells the client what changed.
func (s *session) useSettings(next *settings) {
	if next == s.settings {
		return
	}
	for _, known := range knownSettings {
		key := strings.ToLower(known.name)
		if known.reported && (s.settings == nil || s.settings.values[key] != next.values[key]) {
			s.client.ReportSetting(known.name, next.values[key])
		}
	}
	s.settings = next
}

// Setting returns a value as SHOW and current_setting give it.
func (s *session) Setting(name string) (string, error) {
	switch name = strings.ToLower(name); {
	case name == "is_superuser":
		return onOff(s.rights.Superuser), nil
	case name == "transaction_read_only":
		return onOff(s.block.readOnly), nil
	case name == "transaction_isolation" && s.block.repeatable:
		return repeatableRead, nil
	case name == "transaction_isolation":
		return readCommitted, nil
	}
	value, known := s.settings.values[name]
	if !known {
		return "", errUnknownSetting(name)
	}
	return value, nil
}

func (s *session) set(node *ast.Set) (string, error) {
	if node.Local && s.block.status == pgwire.TxIdle && s.script.total <= 1 {
		s.warn(errOutsideBlock("SET LOCAL"))
	}
	value := s.initial.values[node.Name]
	if len(node.Values) > 0 {
		value = strings.Join(node.Values, ", ")
	}
	return "SET", s.changeSetting(node.Name, value, node.Local)
}

func (s *session) changeSetting(name, value string, local bool) error {
	switch name {
	case "transaction_isolation":
		return s.setModes(ast.TransactionModes{Isolation: value})
	case "transaction_read_only":
		on, err := readSwitch(value)
		if err != nil {
			return err
		}
		return s.setModes(ast.TransactionModes{ReadOnly: on, ReadWrite: !on})
	}
	current, err := s.settings.with(name, value)
	if err != nil {
		return err
	}
	if s.useSettings(current); !local {
		s.block.after, err = s.block.after.with(name, value)
	}
	return err
}

func (s *session) reset(name string) (string, error) {
	if name != "all" {
		return "RESET", s.changeSetting(name, s.initial.values[name], false)
	}
	s.useSettings(s.initial)
	s.block.after = s.initial
	return "RESET", nil
}

func (s *session) setTransaction(node *ast.SetTransaction) (_ string, err error) {
	modes := node.Modes
	if !node.Session {
		return "SET", s.setModes(modes)
	}
	if modes.Isolation != "" {
		err = s.changeSetting("default_transaction_isolation", modes.Isolation, false)
	}
	if err == nil && (modes.ReadOnly || modes.ReadWrite) {
		err = s.changeSetting("default_transaction_read_only", onOff(modes.ReadOnly), false)
	}
	return "SET", err
}

func showFields(name string) []types.Field {
	if name == "all" {
		return textFields("name", "setting")
	}
	if known, err := findSetting(name); err == nil {
		name = known.name
	}
	return textFields(name)
}

func (s *session) show(name string) (pgwire.Result, error) {
	result := newTextResult("SHOW", showFields(name))
	if name == "all" {
		for _, known := range knownSettings {
			result.addRow(known.name, s.settings.values[strings.ToLower(known.name)])
		}
		return result, nil
	}
	value, err := s.Setting(name)
	result.addRow(value)
	return result, err
}
