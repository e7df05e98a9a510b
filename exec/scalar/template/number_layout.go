package template

import (
	"bytes"

	"github.com/lookbackdb/lookback/sql/types"
)

// layout spreads the digits of one number over a template's positions.
type layout struct {
	*Number
	text     []byte
	sign     byte
	fraction int
	// padding counts the positions before the first digit, position is the current one, and next indexes text.
	padding, position, next int
	// lastKept indexes the last character of text that FM keeps, or is -1 if it drops nothing.
	lastKept int
	// end is the count of positions after which a trailing sign goes.
	end int

	trim, bracket, signFirst, signLast bool
	signWritten, inDigits              bool
}

// layOut prints text, a signed number with the given digits after its point.
func (n *Number) layOut(dst, text []byte, fraction int) ([]byte, error) {
	l := layout{Number: n, sign: '+', fraction: fraction, lastKept: -1, trim: n.has["FM"]}
	if text[0] == '-' {
		l.sign, text = '-', text[1:]
	}
	wholeDigits, _, _ := bytes.Cut(text, []byte("."))
	if l.text, l.padding = text, n.whole+n.shift-len(wholeDigits); l.padding < 0 {
		l.text, l.padding = overflowed(n.whole+n.shift, fraction), 0
	}
	l.prepare()
	for _, it := range n.items {
		switch it.keyword {
		case "":
			dst = append(dst, it.text...)
		case "9", "0", ".":
			var more bool
			if dst, more = l.appendPosition(dst, it.keyword); !more {
				return dst, nil
			}
		case ",":
			dst = l.appendIf(dst, l.inDigits, ',')
		case "MI":
			dst = l.appendIf(dst, l.sign == '-', '-')
		case "PL":
			dst = l.appendIf(dst, l.sign == '+', '+')
		case "SG":
			dst = append(dst, l.sign)
		case "L":
			dst = append(dst, ' ')
		case "TH":
			if l.text[0] == '#' || l.sign == '-' || n.has["."] {
				continue
			}
			if !isDigit(l.text[0]) {
				return nil, types.Errorf(types.InvalidTextRepresentation, `"%s" is not a number`, string(l.text))
			}
			dst = appendOrdinal(dst, l.text, it.text)
		}
	}
	return dst, nil
}

func (l *layout) prepare() {
	whole := l.whole + l.shift
	l.bracket = l.has["PR"] && (!l.trim || l.sign == '-')
	l.signFirst = l.has["S"] && l.signAt >= 0 && l.signAt != whole
	l.signLast = l.has["S"] && !l.signFirst
	l.signWritten = l.has["MI"] || l.has["SG"] || l.trim && l.sign == '+' && !l.has["S"] && !l.has["PL"]
	if l.end = whole + l.fraction; l.signWritten && l.padding == 0 {
		l.end--
	}
	if !l.has["."] {
		return
	}
	l.end++
	if l.trim && bytes.IndexByte(l.text, '.') >= 0 {
		l.lastKept = max(len(bytes.TrimRight(l.text, "0"))-1, min(len(l.text)-1, l.lastZero-l.padding))
	}
}

// appendIf adds c if wanted, and otherwise the space that FM leaves out.
func (l *layout) appendIf(dst []byte, wanted bool, c byte) []byte {
	switch {
	case wanted:
		return append(dst, c)
	case l.trim:
		return dst
	}
	return append(dst, ' ')
}

// appendPosition fills a 9, a 0 or the point. It reports false once a float has run out of digits.
func (l *layout) appendPosition(dst []byte, keyword string) (_ []byte, more bool) {
	// The 0 of 0.5 is dropped, unless FM would then leave no digit at all.
	loneZero := l.firstZero > l.whole && l.next == 0 && l.text[0] == '0' && l.fraction != 0
	endsAtPoint := l.lastKept >= 0 && l.text[l.lastKept] == '.'
	if !l.signWritten && (l.position >= l.padding || l.position == l.firstZero) && (!loneZero || endsAtPoint) {
		dst = l.appendLeadingSign(dst)
	}
	l.inDigits = false
	switch {
	case l.position < l.padding:
		l.inDigits = l.position >= l.firstZero
		dst = l.appendIf(dst, l.inDigits, '0')
	case l.lastKept >= 0 && l.next > l.lastKept && keyword != "0":
	case l.next == len(l.text):
		return dst, false
	case loneZero:
		dst = l.appendIf(dst, endsAtPoint, '0')
	default:
		dst, l.inDigits = append(dst, l.text[l.next]), l.text[l.next] != '.'
	}
	if l.position >= l.padding {
		l.next = min(l.next+1, len(l.text))
	}
	if l.position++; l.position == l.end && l.next != l.lastKept {
		dst = l.appendTrailingSign(dst)
	}
	return dst, true
}

func (l *layout) appendLeadingSign(dst []byte) []byte {
	l.signWritten = !l.signLast
	switch {
	case l.signLast:
		return dst
	case l.signFirst:
		return append(dst, l.sign)
	case l.bracket:
		return l.appendIf(dst, l.sign == '-', '<')
	}
	return l.appendIf(dst, l.sign == '-', '-')
}

func (l *layout) appendTrailingSign(dst []byte) []byte {
	switch {
	case l.bracket && l.signWritten:
		return l.appendIf(dst, l.sign == '-', '>')
	case l.signLast:
		return append(dst, l.sign)
	}
	return dst
}
