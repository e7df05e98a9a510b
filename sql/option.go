package sql

import (
	"strings"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/lex"
	"github.com/lookbackdb/lookback/sql/types"
)

func (p *parser) atUnreservedWord() bool { return p.tok.can(notColumn) || p.tok.can(notFunction) }

// optionValue reads a word, a string or a signed number, as text.
func (p *parser) optionValue() string {
	if p.atUnreservedWord() || p.tok.is("true", "false", "on") || p.tok.kind == lex.String {
		return p.take().text
	}
	return p.signedNumber().Text
}

// bracketedOptions reads (option, ...).
func (p *parser) bracketedOptions(read func(*ast.Option)) (options []ast.Option) {
	p.expect("(")
	p.list(func() {
		option := ast.Option{At: p.pos()}
		read(&option)
		options = append(options, option)
	})
	p.expect(")")
	return options
}

// withOptions reads WITH (name = value, ...) if it is next.
func (p *parser) withOptions() []ast.Option {
	if !p.accept("with") {
		return nil
	}
	return p.parameters()
}

// parameters reads (name = value, ...).
func (p *parser) parameters() []ast.Option {
	return p.bracketedOptions(func(option *ast.Option) {
		option.Name = strings.Join(p.dotted(p.name(notLabel)), ".")
		if option.HasValue = p.accept("="); !option.HasValue {
			return
		}
		if p.tok.can(notLabel) || symbolLevel(&p.tok) != levelNone && !isNumber(p.peek(1).kind) {
			option.Value = p.take().text
		} else {
			option.Value = p.optionValue()
		}
	})
}

// utilityOptions reads the (name value, ...) of EXPLAIN and VACUUM.
func (p *parser) utilityOptions() []ast.Option {
	return p.bracketedOptions(func(option *ast.Option) {
		switch {
		case p.acceptAny("analyze", "analyse"):
			option.Name = "analyze"
		case p.atUnreservedWord() || p.at("format"):
			option.Name = p.take().text
		default:
			p.unexpected()
		}
		if option.HasValue = !p.tok.is(",", ")"); option.HasValue {
			option.Value = p.optionValue()
		}
	})
}

// flags reads those of the given words that are next, in the order given.
func (p *parser) flags(words ...string) (options []ast.Option) {
	for _, word := range words {
		if at := p.pos(); p.accept(word) || word == "analyze" && p.accept("analyse") {
			options = append(options, ast.Option{At: at, Name: word})
		}
	}
	return options
}

func (p *parser) boolean(option ast.Option) bool {
	switch strings.ToLower(option.Value) {
	case "true", "on", "1":
		return true
	case "false", "off", "0":
		return false
	}
	if option.HasValue {
		p.failAt(option.At, types.SyntaxError, "%s requires a Boolean value", option.Name)
	}
	return true
}
