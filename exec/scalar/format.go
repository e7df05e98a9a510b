package scalar

import (
	"bytes"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("concat(any...)", withPrinter(func(p *printer, c *call) ([]byte, error) { return p.concat(c, 0, nil) }))
	register("concat_ws(text, any...)", withPrinter(func(p *printer, c *call) ([]byte, error) {
		if c.args[0].IsNull(c.row) {
			return nil, errNull
		}
		return p.concat(c, 1, c.args[0].Bytes(c.row))
	}))
	register("format(text, any...?)", withPrinter((*printer).format))
	register("quote_ident(text)", pure1(sql.QuoteIdent))
	quoteLiteral := unary(func(c *call, s []byte) ([]byte, error) {
		return appendLiteral(c.buffer(), s, c.args[0].IsNull(c.row)), nil
	})
	register("{quote_literal,quote_nullable}(text)", quoteLiteral)
	register("{quote_literal,quote_nullable}(anyelement)", onText(quoteLiteral))
	for name, base := range map[string]int{"to_hex": 16, "to_oct": 8, "to_bin": 2} {
		register(name+"({int4,int8})", unary(func(c *call, x int64) ([]byte, error) {
			return strconv.AppendUint(c.buffer(), uint64(x)&(uint64(maxInt(c.sig.Args[0]))<<1|1), base), nil
		}))
	}
}

func appendLiteral(dst, text []byte, null bool) []byte {
	if null {
		return append(dst, "NULL"...)
	}
	if bytes.Contains(text, backslash) {
		dst = append(dst, 'E')
	}
	dst = append(dst, '\'')
	for _, b := range text {
		if dst = append(dst, b); b == '\'' || b == '\\' {
			dst = append(dst, b)
		}
	}
	return append(dst, '\'')
}

// printer gives the output text of arguments of any type.
type printer struct {
	formatters   []types.Formatter
	text, quoted []byte
}

func withPrinter(f func(*printer, *call) ([]byte, error)) factory {
	return stateful(func(sig *fn.Signature) factory {
		p := new(printer)
		for _, t := range sig.Args {
			p.formatters = append(p.formatters, types.TextFormatter(t))
		}
		return nullary(func(c *call) ([]byte, error) { return f(p, c) })
	})
}

// print returns an argument's text, which lasts until the next call, and whether it is NULL.
func (p *printer) print(c *call, arg int) (text []byte, null bool) {
	if c.args[arg].IsNull(c.row) {
		return nil, true
	}
	p.text = p.formatters[arg](p.text[:0], c.args[arg], c.row, c.zone())
	return p.text, false
}

func (p *printer) concat(c *call, first int, separator []byte) (result []byte, err error) {
	var before []byte
	result = c.buffer()
	for arg := first; arg < len(c.args) && err == nil; arg++ {
		if text, null := p.print(c, arg); !null {
			result, err = c.extend(result, before, text)
			before = separator
		}
	}
	return result, err
}

func (p *printer) format(c *call) (result []byte, err error) {
	if c.args[0].IsNull(c.row) {
		return nil, errNull
	}
	result = c.buffer()
	for rest, nextArg := c.args[0].Bytes(c.row), 1; ; {
		text, after, found := bytes.Cut(rest, []byte("%"))
		if result, err = c.extend(result, text); err != nil || !found {
			return result, err
		}
		if len(after) > 0 && after[0] == '%' {
			result, rest = append(result, '%'), after[1:]
			continue
		}
		s := specifier{rest: after}
		if s.parse(); s.err != nil {
			return nil, s.err
		}
		if result, err = p.convert(c, result, &s, &nextArg); err != nil {
			return nil, err
		}
		rest = s.rest
	}
}

// take prints the argument at a position, or the next one if that is 0.
func (p *printer) take(c *call, position int, nextArg *int) (text []byte, null bool, err error) {
	if position == 0 {
		position = *nextArg
	}
	if *nextArg = position + 1; position >= len(c.args) {
		return nil, false, types.Errorf(types.InvalidParameterValue, "too few arguments for format()")
	}
	text, null = p.print(c, position)
	return text, null, nil
}

func (p *printer) convert(c *call, result []byte, s *specifier, nextArg *int) ([]byte, error) {
	if s.widthFromArg {
		text, null, err := p.take(c, s.widthPosition, nextArg)
		if err == nil && !null {
			err = s.setWidth(text)
		}
		if err != nil {
			return nil, err
		}
	}
	text, null, err := p.take(c, s.position, nextArg)
	switch {
	case err != nil:
		return nil, err
	case s.kind == 'I' && null:
		return nil, types.Errorf(types.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier")
	case s.kind == 'I':
		p.quoted = append(p.quoted[:0], sql.QuoteIdent(string(text))...)
		text = p.quoted
	case s.kind == 'L':
		p.quoted = appendLiteral(p.quoted[:0], text, null)
		text = p.quoted
	}
	padding := max(s.width-utf8.RuneCount(text), 0)
	if err := c.fits(len(result) + len(text) + padding); err != nil {
		return nil, err
	}
	if s.leftAligned {
		return appendRepeated(append(result, text...), space, int64(padding)), nil
	}
	return append(appendRepeated(result, space, int64(padding)), text...), nil
}

// specifier is what follows a % in format(): [position$][-][width | *[position$]]kind.
type specifier struct {
	position, width, widthPosition int
	leftAligned, widthFromArg      bool
	kind                           byte

	rest []byte
	err  error
}

func (s *specifier) fail(code types.Code, format string, args ...any) {
	if s.rest = nil; s.err == nil {
		s.err = types.Errorf(code, format, args...)
	}
}

func (s *specifier) accept(b byte) bool {
	found := len(s.rest) > 0 && s.rest[0] == b
	s.rest = s.rest[boolInt(found):]
	return found
}

func (s *specifier) number() (n int, found bool) {
	for ; len(s.rest) > 0 && s.rest[0]-'0' < 10; found = true {
		if n, s.rest = n*10+int(s.rest[0]-'0'), s.rest[1:]; n > math.MaxInt32 {
			s.fail(types.NumericValueOutOfRange, "number is out of range")
		}
	}
	return n, found
}

func (s *specifier) checkPosition(n int) int {
	if n == 0 {
		s.fail(types.InvalidParameterValue, "format specifies argument 0, but arguments are numbered from 1")
	}
	return n
}

func (s *specifier) parse() {
	n, found := s.number()
	if found && !s.accept('$') {
		s.width = n
	} else {
		if found {
			s.position = s.checkPosition(n)
		}
		s.parseWidth()
	}
	switch kind, _ := utf8.DecodeRune(s.rest); {
	case len(s.rest) == 0:
		s.fail(types.InvalidParameterValue, "unterminated format() type specifier")
	case kind == 's' || kind == 'I' || kind == 'L':
		s.kind, s.rest = s.rest[0], s.rest[1:]
	default:
		s.fail(types.InvalidParameterValue, `unrecognized format() type specifier "%c"`, kind)
	}
}

func (s *specifier) parseWidth() {
	for s.accept('-') {
		s.leftAligned = true
	}
	s.widthFromArg = s.accept('*')
	switch n, found := s.number(); {
	case !s.widthFromArg:
		s.width = n
	case found && s.accept('$'):
		s.widthPosition = s.checkPosition(n)
	case found:
		s.fail(types.InvalidParameterValue, `width argument position must be ended by "$"`)
	}
}

func (s *specifier) setWidth(text []byte) error {
	width := types.NewVector(types.Int4)
	if err := types.TextParser(types.Int4)(width, text, nil); err != nil {
		return err
	}
	s.width, s.leftAligned = int(magnitude(width.Ints[0])), s.leftAligned || width.Ints[0] < 0
	if s.width > math.MaxInt32 {
		return types.Errorf(types.NumericValueOutOfRange, "number is out of range")
	}
	return nil
}
