// Package connector holds what sources and sinks share whatever is at their other end:
// the reading of their options, the text of their rejected rows, and the state that the system views show.
package connector

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/types"
)

// Options reads a connector's options. Its first error sticks, so a caller
// asks for every option that it knows and then calls Err once.
type Options struct {
	given   []catalog.ConnectorOption
	secrets map[string]string
	known   []string
	err     error
}

// NewOptions returns a reader of options, given the values of the secrets that they name.
func NewOptions(given []catalog.ConnectorOption, secrets map[string]string) *Options {
	return &Options{given: given, secrets: secrets}
}

func (o *Options) find(name string) *catalog.ConnectorOption {
	if !slices.Contains(o.known, name) {
		o.known = append(o.known, name)
	}
	if i := slices.IndexFunc(o.given, func(option catalog.ConnectorOption) bool { return option.Name == name }); i >= 0 {
		return &o.given[i]
	}
	return nil
}

// Has reports whether an option was given.
func (o *Options) Has(name string) bool { return o.find(name) != nil }

// IsSecret reports whether an option was given as a SECRET.
func (o *Options) IsSecret(name string) bool { return o.Has(name) && o.find(name).Secret }

// Text returns an option that may show in messages and logs, so it cannot be a SECRET.
func (o *Options) Text(name, otherwise string) string {
	switch option := o.find(name); {
	case option == nil:
	case option.Secret:
		o.Fail(types.Errorf(types.InvalidParameterValue, "option %q cannot be a SECRET", name).WithHint("Its value shows in messages. Write it out."))
	default:
		return option.Value
	}
	return otherwise
}

// Required is Text for an option that has no default.
func (o *Options) Required(name string) string {
	value := o.Text(name, "")
	if value == "" {
		o.Fail(types.Errorf(types.InvalidParameterValue, "option %q is required", name))
	}
	return value
}

// Private returns an option that may be written out or be a SECRET, or nothing. The caller keeps it out of messages.
func (o *Options) Private(name string) string {
	if o.IsSecret(name) {
		return o.secrets[o.find(name).Value]
	}
	return o.Text(name, "")
}

// Secret is Private for an option that must be a SECRET.
func (o *Options) Secret(name string) string {
	if o.Has(name) && !o.IsSecret(name) {
		o.Fail(types.Errorf(types.InvalidParameterValue, "option %q must be given as a SECRET", name).
			WithHint("Store the value with CREATE SECRET name, and write %s = SECRET name.", name))
	}
	return o.Private(name)
}

// Choice returns one of some lower-case words, by default the first.
func (o *Options) Choice(name string, words ...string) string {
	word := strings.ToLower(o.Text(name, words[0]))
	if !slices.Contains(words, word) {
		o.Invalid(name, "Use one of: "+strings.Join(words, ", ")+".")
		return words[0]
	}
	return word
}

// Bool returns a switch.
func (o *Options) Bool(name string, otherwise bool) bool {
	if !o.Has(name) {
		return otherwise
	}
	on, err := types.ParseBool([]byte(o.Text(name, "")))
	if err != nil {
		o.Invalid(name, "Use true or false.")
		return otherwise
	}
	return on
}

// Duration returns a fixed length of time that is not negative.
func (o *Options) Duration(name string, otherwise time.Duration) time.Duration {
	if !o.Has(name) {
		return otherwise
	}
	length, err := types.ParseInterval([]byte(o.Text(name, "")))
	micros, fixed := length.FixedMicros()
	if err != nil || !fixed || micros < 0 || micros > math.MaxInt64/int64(time.Microsecond) {
		o.Invalid(name, "Use a fixed length of time, such as '500ms' or '1h'.")
		return otherwise
	}
	return time.Duration(micros) * time.Microsecond
}

// Invalid fails on an option's value, which it does not repeat.
func (o *Options) Invalid(name, hint string) {
	o.Fail(types.Errorf(types.InvalidParameterValue, "invalid value for option %q", name).WithHint("%s", hint))
}

// Fail records an error, unless there is one already.
func (o *Options) Fail(err error) { o.err = cmp.Or(o.err, err) }

// Err returns what is wrong with the options. One that nobody asked for comes first, since a misspelling explains the rest.
func (o *Options) Err() error {
	for i, option := range o.given {
		switch {
		case !slices.Contains(o.known, option.Name):
			return types.Errorf(types.InvalidParameterValue, "unrecognized option %q", option.Name).
				WithHint("The options are: %s.", strings.Join(slices.Sorted(slices.Values(o.known)), ", "))
		case o.find(option.Name) != &o.given[i]:
			return types.Errorf(types.InvalidParameterValue, "option %q specified more than once", option.Name)
		}
	}
	return o.err
}
