package pattern

import "github.com/lookbackdb/lookback/sql/types"

// Options are the flags of a regular expression.
type Options struct {
	IgnoreCase bool
	// Global asks for every match. It does not affect what matches.
	Global bool
	// literal takes the whole pattern as plain text, and expanded ignores spaces and comments in it.
	literal, expanded bool
	// lineStops keeps . and [^x] from matching a newline, and lineAnchors lets ^ and $ match at one.
	lineStops, lineAnchors bool
	// posix asks for one of the older syntaxes.
	posix bool
}

// ParseOptions reads the flags argument of the regexp functions.
func ParseOptions(flags []byte) (o Options, err error) {
	for _, flag := range string(flags) {
		if flag == 'g' {
			o.Global = true
		} else if !o.set(flag) {
			return o, types.Errorf(types.InvalidParameterValue, `invalid regular expression option: "%c"`, flag)
		}
	}
	return o, nil
}

func (o *Options) set(flag rune) bool {
	switch flag {
	case 'i', 'c':
		o.IgnoreCase = flag == 'i'
	case 'x', 't':
		o.expanded = flag == 'x'
	case 'm', 'n', 'p', 'w', 's':
		o.lineStops, o.lineAnchors = flag != 'w' && flag != 's', flag != 'p' && flag != 's'
	case 'q':
		o.literal = true
	case 'b', 'e':
		o.posix = true
	default:
		return false
	}
	return true
}
