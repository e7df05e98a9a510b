package scalar

import (
	"strings"
	"unicode"

	"github.com/lookbackdb/lookback/exec/scalar/pattern"
	"github.com/lookbackdb/lookback/sql/fn"
)

func init() {
	register("{~~,!~~}($, $) for text bytea\n{~~*,!~~*}(text, text)", stateful(like))
	register("like_escape($, $) for text bytea", binary(func(c *call, p, escape []byte) ([]byte, error) {
		return pattern.AppendLikeEscaped(c.buffer(), p, escape, c.countsBytes())
	}))
	register("similar_to_escape(text, text?)", unary(func(c *call, p []byte) ([]byte, error) {
		return pattern.AppendSimilar(c.buffer(), p, c.bytesOr(1, backslash))
	}))
	register("{~,!~,~*,!~*}(text, text)", stateful(func(sig *fn.Signature) factory {
		negated, ignoreCase := matchOperator(sig)
		var cache regexpCache
		return binary(func(_ *call, s, expression []byte) (bool, error) {
			re, err := cache.compile(expression, pattern.Options{IgnoreCase: ignoreCase})
			if err != nil {
				return false, err
			}
			matched, err := re.Match(s)
			return matched != negated, err
		})
	}))
}

var backslash = []byte(`\`)

func matchOperator(sig *fn.Signature) (negated, ignoreCase bool) {
	return strings.HasPrefix(sig.Name, "!"), strings.HasSuffix(sig.Name, "*")
}

func like(sig *fn.Signature) factory {
	negated, ignoreCase := matchOperator(sig)
	var lowerText, lowerPattern []byte
	return binary(func(c *call, s, p []byte) (bool, error) {
		if ignoreCase {
			lowerText, lowerPattern = appendInCase(lowerText[:0], s, unicode.LowerCase), appendInCase(lowerPattern[:0], p, unicode.LowerCase)
			s, p = lowerText, lowerPattern
		}
		matched, err := pattern.Like(s, p, c.countsBytes())
		return matched != negated, err
	})
}

// regexpCache keeps the last expression, which is nearly always the same for every row.
type regexpCache struct {
	expression string
	options    pattern.Options
	compiled   *pattern.Regexp
}

func (r *regexpCache) compile(expression []byte, options pattern.Options) (*pattern.Regexp, error) {
	if r.compiled == nil || r.expression != string(expression) || r.options != options {
		compiled, err := pattern.Compile(expression, options)
		if err != nil {
			return nil, err
		}
		*r = regexpCache{string(expression), options, compiled}
	}
	return r.compiled, nil
}
