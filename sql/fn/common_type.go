package fn

import (
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
)

// category groups the types that may be converted to one another without being asked.
type category uint8

const (
	noCategory category = iota
	boolCategory
	numberCategory
	stringCategory
	datetimeCategory
	timespanCategory
	arrayCategory
	internalCategory
	otherCategory
	pseudoCategory
)

func categoryOf(t types.Type) category {
	if t.Array {
		return arrayCategory
	}
	switch t.Kind {
	case types.KindUnknown:
		return noCategory
	case types.KindBool:
		return boolCategory
	case types.KindInt2, types.KindInt4, types.KindInt8, types.KindFloat4, types.KindFloat8, types.KindNumeric:
		return numberCategory
	case types.KindOID, types.KindRegClass, types.KindRegType, types.KindRegProc, types.KindRegNamespace, types.KindRegRole:
		return numberCategory
	case types.KindText, types.KindVarchar, types.KindName:
		return stringCategory
	case types.KindChar:
		return internalCategory
	case types.KindDate, types.KindTimestamp, types.KindTimestampTZ:
		return datetimeCategory
	case types.KindInterval:
		return timespanCategory
	}
	return otherCategory
}

// preferred reports whether t wins ties within its category.
func preferred(t types.Type) bool {
	return t == types.Bool || t == types.Float8 || t == types.Text || t == types.TimestampTZ || t == types.IntervalType
}

// CommonType returns the one type that the branches of a construct such as CASE, UNION,
// VALUES or COALESCE are coerced to. It keeps a modifier only if all of them have it.
func CommonType(construct string, args []types.Type) (types.Type, error) {
	common := types.Unknown
	for _, arg := range args {
		switch arg = arg.Base(); {
		case arg == types.Unknown || arg == common:
		case common == types.Unknown:
			common = arg
		case categoryOf(arg) != categoryOf(common):
			return types.Unknown, types.Errorf(types.DatatypeMismatch, "%s types %s and %s cannot be matched", construct, common, arg)
		case !preferred(common) && coercible(common, arg) && !coercible(arg, common):
			common = arg
		}
	}
	if common == types.Unknown {
		return types.Text, nil
	}
	for _, arg := range args {
		if !coercible(arg, common) {
			return types.Unknown, types.Errorf(types.CannotCoerce, "%s could not convert type %s to %s", construct, arg.Base(), common)
		}
	}
	if !slices.ContainsFunc(args, func(t types.Type) bool { return t != args[0] }) {
		return args[0], nil
	}
	return common, nil
}
