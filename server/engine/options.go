package engine

import (
	"math"
	"slices"
	"strconv"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// readOptions applies a WITH clause to a relation, given the options that its kind has.
func readOptions(relation *catalog.Relation, options []ast.Option, allowed ...string) error {
	for i, option := range options {
		var err error
		switch {
		case !slices.Contains(allowed, option.Name):
			err = errNoOption(relation, option, allowed)
		case slices.ContainsFunc(options[:i], func(earlier ast.Option) bool { return earlier.Name == option.Name }):
			err = types.Errorf(types.InvalidParameterValue, "parameter %q specified more than once", option.Name)
		default:
			err = readOption(relation, option)
		}
		if err != nil {
			return types.AsError(err).At(option.Pos())
		}
	}
	return nil
}

func errNoOption(relation *catalog.Relation, option ast.Option, allowed []string) *types.Error {
	return types.Errorf(types.InvalidParameterValue, "unrecognized parameter %q", option.Name).WithHint("A %s has the options %q.", relation.Kind, allowed)
}

func readOption(relation *catalog.Relation, option ast.Option) (err error) {
	invalid := func(hint string) error {
		return types.Errorf(types.InvalidParameterValue, "invalid value for option %q: %q", option.Name, option.Value).WithHint("%s", hint)
	}
	switch option.Name {
	case "version":
		if relation.Version, err = strconv.Atoi(option.Value); err != nil || relation.Version < 1 || relation.Version > math.MaxInt32/2 {
			return invalid("A version is a whole number from 1.")
		}
	case "index":
		indexed, err := readSwitch(option.Value)
		if relation.Options.NoIndex = option.HasValue && !indexed; option.HasValue && err != nil {
			return invalid("Use true or false.")
		}
	case "max_lateness", "retention":
		length, err := types.ParseInterval([]byte(option.Value))
		micros, fixed := length.FixedMicros()
		if err != nil || !fixed || micros < 0 || micros > math.MaxInt64/2 || micros == 0 && option.Name == "retention" {
			return invalid("Use a fixed length of time, such as '1h' or '90d'. Months and years have none.")
		}
		if option.Name == "retention" {
			relation.Options.Retention = micros
		} else {
			relation.Options.MaxLateness = &micros
		}
	}
	return nil
}
