package engine

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/lookbackdb/lookback/sql/types"
)

var errInvalidValue = types.Errorf(types.InvalidParameterValue, "invalid value")

func anyValue(_ *settings, value string) (string, error) { return value, nil }

func oneOf(values ...string) func(*settings, string) (string, error) {
	return func(_ *settings, value string) (string, error) {
		if i := slices.IndexFunc(values, func(v string) bool { return strings.EqualFold(v, value) }); i >= 0 {
			return values[i], nil
		}
		return "", types.Unsupported(value).WithHint("Use %s.", values[0])
	}
}

// only accepts one value, in any of its spellings.
func only(spellings ...string) func(*settings, string) (string, error) {
	return func(s *settings, value string) (string, error) {
		_, err := oneOf(spellings...)(s, value)
		return spellings[0], err
	}
}

// readEncoding allows SQL_ASCII, which asks for no conversion.
func readEncoding(s *settings, value string) (string, error) {
	if strings.EqualFold(value, "SQL_ASCII") {
		return "SQL_ASCII", nil
	}
	return only("UTF8", "UTF-8", "UTF_8", "UNICODE")(s, strings.Trim(value, "'"))
}

func readSearchPath(_ *settings, value string) (string, error) {
	if !slices.Contains(strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' || r == '"' }), "public") {
		return "", types.Unsupported(value).WithHint("Every relation is in the schema public.")
	}
	return value, nil
}

func readMessageLevel(s *settings, value string) (string, error) {
	levels := []string{"debug5", "debug4", "debug3", "debug2", "debug1", "debug", "log", "info", "notice", "warning", "error"}
	level := slices.Index(levels, strings.ToLower(value))
	if level < 0 {
		return "", errInvalidValue
	}
	s.showsNotices, s.showsWarnings = level <= slices.Index(levels, "notice"), level <= slices.Index(levels, "warning")
	return levels[level], nil
}

func readIsolation(value string) (string, error) {
	switch level := strings.ToLower(value); level {
	case readCommitted, repeatableRead, "read uncommitted":
		return level, nil
	case "serializable":
		return "", types.Unsupported("SERIALIZABLE").WithHint("Use READ COMMITTED or REPEATABLE READ.")
	}
	return "", errInvalidValue
}

func readTimeout(s *settings, value string) (spelled string, err error) {
	s.timeout, spelled, err = readDuration(value)
	return spelled, err
}

type timeUnit struct {
	name   string
	length time.Duration
}

var timeUnits = []timeUnit{
	{"d", 24 * time.Hour}, {"h", time.Hour}, {"min", time.Minute}, {"s", time.Second}, {"ms", time.Millisecond}, {"us", time.Microsecond},
}

// readDuration reads a number and a unit, by default milliseconds. It spells the result in the largest unit that is exact.
func readDuration(value string) (length time.Duration, spelled string, _ error) {
	value = strings.TrimSpace(value)
	digits := strings.TrimRightFunc(value, unicode.IsLetter)
	unit := slices.IndexFunc(timeUnits, func(u timeUnit) bool { return u.name == cmp.Or(value[len(digits):], "ms") })
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil || unit < 0 {
		return 0, "", errInvalidValue
	}
	switch milliseconds := math.RoundToEven(number * float64(timeUnits[unit].length) / float64(time.Millisecond)); {
	case milliseconds < 0 || milliseconds > math.MaxInt32:
		return 0, "", errInvalidValue
	case milliseconds == 0:
		return 0, "0", nil
	default:
		length = time.Duration(milliseconds) * time.Millisecond
	}
	exact := timeUnits[slices.IndexFunc(timeUnits, func(u timeUnit) bool { return length%u.length == 0 })]
	return length, strconv.Itoa(int(length/exact.length)) + exact.name, nil
}

func readSwitch(value string) (bool, error) {
	on, err := types.ParseBool([]byte(value))
	if err != nil {
		return false, errInvalidValue
	}
	return on, nil
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
