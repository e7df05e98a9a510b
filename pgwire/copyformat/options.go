// Package copyformat reads and writes the data of COPY in PostgreSQL's text, CSV and binary formats.
package copyformat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/sql/types"
)

// Direction says which way a COPY moves data.
type Direction uint8

// The directions.
const (
	From Direction = iota
	To
)

// Option is one entry of COPY's option list, as written.
type Option struct {
	// Name is in lower case.
	Name string
	// Value is the argument, if HasValue.
	Value    string
	HasValue bool
	// Columns is the argument if that is a list, and AllColumns says that it is *.
	Columns    []string
	AllColumns bool
}

type format uint8

const (
	formatText format = iota
	formatCSV
	formatBinary
)

type header uint8

const (
	headerAbsent header = iota
	headerPresent
	headerMatch
)

// Options is a checked option list. The zero value is the text format with its defaults.
type Options struct {
	format format
	header header
	// given holds each option that was written, by name.
	given map[string]Option
}

// NewOptions checks an option list, and refuses what PostgreSQL refuses.
func NewOptions(direction Direction, list []Option) (Options, error) {
	o := Options{given: make(map[string]Option, len(list))}
	for _, option := range list {
		if o.has(option.Name) {
			return Options{}, types.Errorf(types.SyntaxError, "conflicting or redundant options")
		}
		if err := o.add(direction, option); err != nil {
			return Options{}, err
		}
		o.given[option.Name] = option
	}
	if err := o.checkCombination(direction); err != nil {
		return Options{}, err
	}
	return o, nil
}

// BinaryOptions returns the options of the binary format.
func BinaryOptions() Options { return Options{format: formatBinary} }

// Binary reports whether the format is binary.
func (o Options) Binary() bool { return o.format == formatBinary }

func (o *Options) add(direction Direction, option Option) error {
	switch option.Name {
	case "format", "delimiter", "null", "quote", "escape", "encoding", "on_error":
		if !option.HasValue {
			return types.Errorf(types.SyntaxError, "%s requires a parameter", option.Name)
		}
		return o.addValue(option.Name, option.Value)
	case "header":
		return o.addHeader(direction, option)
	case "freeze", "annotated":
		if _, ok := option.boolean(); !ok {
			return types.Errorf(types.SyntaxError, "%s requires a Boolean value", option.Name)
		}
	case "force_quote", "force_not_null", "force_null":
		if len(option.Columns) == 0 && !option.AllColumns {
			return types.Errorf(types.InvalidParameterValue, `argument to option "%s" must be a list of column names`, option.Name)
		}
	case "default", "log_verbosity", "reject_limit":
		return types.Unsupported("the COPY option " + strings.ToUpper(option.Name))
	default:
		return types.Errorf(types.SyntaxError, `option "%s" not recognized`, option.Name)
	}
	return nil
}

func (o *Options) addValue(name, value string) error {
	switch name {
	case "format":
		i := slices.Index([]string{formatText: "text", formatCSV: "csv", formatBinary: "binary"}, value)
		if i < 0 {
			return types.Errorf(types.InvalidParameterValue, `COPY format "%s" not recognized`, value)
		}
		o.format = format(i)
	case "encoding":
		if bare := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(value)); bare != "utf8" && bare != "unicode" {
			return types.Unsupported(`the COPY encoding "` + value + `"`).WithHint("Convert the data to UTF8.")
		}
	case "on_error":
		if !strings.EqualFold(value, "stop") && !strings.EqualFold(value, "reject") {
			return types.Unsupported("COPY with ON_ERROR " + value).WithHint("ON_ERROR reject sends bad rows to lookback.rejected.")
		}
	}
	return nil
}

func (o *Options) addHeader(direction Direction, option Option) error {
	on, ok := option.boolean()
	switch {
	case on:
		o.header = headerPresent
	case ok:
	case !strings.EqualFold(option.Value, "match"):
		return types.Errorf(types.SyntaxError, `header requires a Boolean value or "match"`)
	case direction == To:
		return types.Errorf(types.FeatureNotSupported, `cannot use "%s" with HEADER in COPY TO`, option.Value)
	default:
		o.header = headerMatch
	}
	return nil
}

func (o Option) boolean() (value, ok bool) {
	if !o.HasValue {
		bare := len(o.Columns) == 0 && !o.AllColumns
		return bare, bare
	}
	switch strings.ToLower(o.Value) {
	case "true", "on", "1":
		return true, true
	case "false", "off", "0":
		return false, true
	}
	return false, false
}

// checkCombination applies PostgreSQL's rules in its order, so that the same one is reported.
func (o Options) checkCombination(direction Direction) error {
	const unsupported, invalid = types.FeatureNotSupported, types.InvalidParameterValue
	csv, from := o.format == formatCSV, direction == From
	delimiter, null, quote, escape := o.punctuation()
	freeze, _ := o.given["freeze"].boolean()
	annotated, _ := o.given["annotated"].boolean()
	for _, rule := range []struct {
		broken  bool
		code    types.Code
		message string
	}{
		{o.Binary() && o.has("delimiter"), types.SyntaxError, "cannot specify DELIMITER in BINARY mode"},
		{o.Binary() && o.has("null"), types.SyntaxError, "cannot specify NULL in BINARY mode"},
		{len(delimiter) != 1, unsupported, "COPY delimiter must be a single one-byte character"},
		{strings.ContainsAny(delimiter, "\r\n"), invalid, "COPY delimiter cannot be newline or carriage return"},
		{strings.ContainsAny(null, "\r\n"), invalid, "COPY null representation cannot use newline or carriage return"},
		{!csv && strings.ContainsAny(delimiter, `\.abcdefghijklmnopqrstuvwxyz0123456789`), invalid, `COPY delimiter cannot be "` + delimiter + `"`},
		{o.Binary() && o.header != headerAbsent, unsupported, "cannot specify HEADER in BINARY mode"},
		{!csv && o.has("quote"), unsupported, "COPY QUOTE requires CSV mode"},
		{len(quote) != 1, unsupported, "COPY quote must be a single one-byte character"},
		{csv && delimiter == quote, invalid, "COPY delimiter and quote must be different"},
		{!csv && o.has("escape"), unsupported, "COPY ESCAPE requires CSV mode"},
		{len(escape) != 1, unsupported, "COPY escape must be a single one-byte character"},
		{!csv && o.has("force_quote"), unsupported, "COPY FORCE_QUOTE requires CSV mode"},
		{from && o.has("force_quote"), unsupported, "COPY FORCE_QUOTE cannot be used with COPY FROM"},
		{!csv && o.has("force_not_null"), unsupported, "COPY FORCE_NOT_NULL requires CSV mode"},
		{!from && o.has("force_not_null"), invalid, "COPY FORCE_NOT_NULL cannot be used with COPY TO"},
		{!csv && o.has("force_null"), unsupported, "COPY FORCE_NULL requires CSV mode"},
		{!from && o.has("force_null"), invalid, "COPY FORCE_NULL cannot be used with COPY TO"},
		{strings.Contains(null, delimiter), invalid, "COPY delimiter character must not appear in the NULL specification"},
		{csv && strings.Contains(null, quote), invalid, "CSV quote character must not appear in the NULL specification"},
		{!from && o.has("freeze") && freeze, invalid, "COPY FREEZE cannot be used with COPY TO"},
		{!from && o.Rejects(), invalid, "COPY ON_ERROR cannot be used with COPY TO"},
		{(o.has("annotated") && annotated) != (o.Binary() && o.Rejects()), types.SyntaxError, "in BINARY mode ON_ERROR reject needs ANNOTATED, which has no other use"},
	} {
		if rule.broken {
			return &types.Error{Code: rule.code, Message: rule.message}
		}
	}
	return nil
}

func (o Options) has(name string) bool {
	_, ok := o.given[name]
	return ok
}

func (o Options) value(name, fallback string) string {
	if option, ok := o.given[name]; ok {
		return option.Value
	}
	return fallback
}

func (o Options) punctuation() (delimiter, null, quote, escape string) {
	delimiter, null = "\t", `\N`
	if o.format == formatCSV {
		delimiter, null = ",", ""
	}
	quote = o.value("quote", `"`)
	return o.value("delimiter", delimiter), o.value("null", null), quote, o.value("escape", cmp.Or(quote, `"`))
}

// dialect is the punctuation of the text or CSV format.
type dialect struct {
	csv                      bool
	delimiter, quote, escape byte
	null                     string
}

func (o Options) dialect() dialect {
	delimiter, null, quote, escape := o.punctuation()
	return dialect{csv: o.format == formatCSV, delimiter: delimiter[0], quote: quote[0], escape: escape[0], null: null}
}

// selected says which fields a FORCE option names.
func (o Options) selected(name string, fields []types.Field) ([]bool, error) {
	option := o.given[name]
	chosen := slices.Repeat([]bool{option.AllColumns}, len(fields))
	for _, column := range option.Columns {
		i := slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == column })
		if i < 0 {
			return nil, types.Errorf(types.InvalidColumnReference, `%s column "%s" not referenced by COPY`, strings.ToUpper(name), column)
		}
		if chosen[i] {
			return nil, types.Errorf(types.DuplicateColumn, `column "%s" specified more than once`, column)
		}
		chosen[i] = true
	}
	return chosen, nil
}
