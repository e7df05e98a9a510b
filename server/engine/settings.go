package engine

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
)

// settings is the value of every setting. It is immutable, so a transaction restores one by pointer.
type settings struct {
	// values is keyed by name in lower case.
	values map[string]string

	zone                        *time.Location
	timeout, idleTimeout        time.Duration
	limitsAnyIdle               bool
	readOnly, repeatable        bool
	showsNotices, showsWarnings bool
}

// setting describes one of PostgreSQL's settings, as far as Lookback has it.
type setting struct {
	name, initial string
	// reported says that clients track it.
	reported bool
	// read checks a value, stores its meaning in s and returns its usual spelling. It is nil for a constant.
	read func(s *settings, value string) (string, error)
}

// The isolation levels that Lookback has.
const (
	readCommitted  = "read committed"
	repeatableRead = "repeatable read"
)

var knownSettings = []setting{
	{"application_name", "", true, anyValue},
	{"bytea_output", "hex", false, only("hex")},
	{"client_encoding", "UTF8", true, readEncoding},
	{"client_min_messages", "notice", false, readMessageLevel},
	{"DateStyle", "ISO, MDY", true, only("ISO, MDY", "ISO", "ISO,MDY", "MDY", "ISO, US")},
	{"default_table_access_method", "heap", false, only("heap")},
	{"default_transaction_isolation", readCommitted, false, func(s *settings, value string) (string, error) {
		level, err := readIsolation(value)
		s.repeatable = level == repeatableRead
		return level, err
	}},
	{"default_transaction_read_only", "off", true, func(s *settings, value string) (spelled string, err error) {
		s.readOnly, err = readSwitch(value)
		return onOff(s.readOnly), err
	}},
	{"extra_float_digits", "1", false, oneOf("1", "2", "3")},
	{"idle_in_transaction_session_timeout", automatic, false, readIdleTimeout},
	{"in_hot_standby", "off", true, nil},
	{"integer_datetimes", "on", true, nil},
	{"IntervalStyle", "postgres", true, only("postgres")},
	{"is_superuser", "on", true, nil},
	// Nothing is compiled just in time. asyncpg turns it off while it reads the catalog.
	{"jit", "off", false, oneOf("off", "on")},
	// Nothing waits for a lock, so no limit is ever reached.
	{"lock_timeout", "0", false, anyValue},
	{"max_identifier_length", "63", false, nil},
	{"max_index_keys", "32", false, nil},
	{"password_encryption", "scram-sha-256", false, only("scram-sha-256")},
	{"search_path", `"$user", public`, false, readSearchPath},
	{"server_encoding", "UTF8", true, nil},
	{"server_version", "17.0 (Lookback)", true, nil},
	{"server_version_num", "170000", false, nil},
	{"session_authorization", "", true, nil},
	{"standard_conforming_strings", "on", true, only("on")},
	{"statement_timeout", "0", false, readTimeout},
	// Every commit is synced, which meets whatever is asked for.
	{"synchronous_commit", "on", false, anyValue},
	{"TimeZone", "UTC", true, func(s *settings, value string) (_ string, err error) {
		if s.zone, err = types.LoadZone(value); err != nil {
			return "", err
		}
		return s.zone.String(), nil
	}},
}

// findSetting also finds any name with a dot in it, which is an application's own.
func findSetting(name string) (setting, error) {
	if i := slices.IndexFunc(knownSettings, func(s setting) bool { return strings.EqualFold(s.name, name) }); i >= 0 {
		return knownSettings[i], nil
	}
	if strings.Contains(name, ".") {
		return setting{name: name, read: anyValue}, nil
	}
	return setting{}, errUnknownSetting(name)
}

func errUnknownSetting(name string) error {
	return types.Errorf(types.UndefinedObject, "unrecognized configuration parameter %q", name)
}

// with returns the settings with one changed.
func (s *settings) with(name, value string) (*settings, error) {
	known, err := findSetting(name)
	switch {
	case err != nil:
		return nil, err
	case known.read == nil:
		return nil, types.Errorf(types.CantChangeRuntimeParameter, "parameter %q cannot be changed", known.name)
	case len(s.values) >= types.MaxSettings || len(value) > types.MaxSettingBytes:
		return nil, types.Errorf(types.ProgramLimitExceeded, "a session can have %d settings of at most %d bytes", types.MaxSettings, types.MaxSettingBytes)
	}
	changed := *s
	changed.values = maps.Clone(s.values)
	if changed.values[strings.ToLower(name)], err = known.read(&changed, value); err != nil {
		failure := types.AsError(err)
		if failure.Code == types.FeatureNotSupported {
			failure.Message = known.name + " = " + strconv.Quote(value) + " is not supported"
		} else {
			failure.Message = "invalid value for parameter " + strconv.Quote(known.name) + ": " + strconv.Quote(value)
		}
		return nil, failure
	}
	return &changed, nil
}

// startupSettings reads a client's start-up parameters, and the -c name=value words of its options.
func startupSettings(parameters map[string]string) (_ *settings, err error) {
	s := &settings{values: map[string]string{}, zone: time.UTC, showsNotices: true, showsWarnings: true}
	for _, known := range knownSettings {
		s.values[strings.ToLower(known.name)] = known.initial
	}
	s.values["session_authorization"] = parameters["user"]
	const escapedSpace = "\x00"
	for _, word := range strings.Fields(strings.ReplaceAll(parameters["options"], `\ `, escapedSpace)) {
		if word = strings.TrimPrefix(strings.TrimPrefix(word, "-c"), "--"); word != "" && err == nil {
			name, value, _ := strings.Cut(strings.ReplaceAll(word, escapedSpace, " "), "=")
			s, err = s.with(strings.ReplaceAll(name, "-", "_"), value)
		}
	}
	for name, value := range parameters {
		if name != "user" && name != "database" && name != "options" && err == nil {
			s, err = s.with(name, value)
		}
	}
	return s, err
}
