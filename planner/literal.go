package planner

import (
	"slices"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// Literal says how a literal that was lifted out of a plan becomes its parameter.
type Literal struct {
	// Ordinal is the index in sql.Fingerprint's literals. One literal may be listed twice, with two types.
	Ordinal int
	Negated bool
	Type    types.Type
	// UTC says that the text is read in UTC, not in the session's zone.
	UTC bool
}

// Parse appends the literal's value to dst. If it fails, the cached plan does not serve the
// statement: bind it anew, which gives the error with its position, or a plan that has none.
func (l Literal) Parse(dst *types.Vector, text []byte, zone *time.Location) error {
	if l.UTC || zone == nil {
		zone = time.UTC
	}
	// An exact number has no negative zero to give to a float.
	if l.Negated && !isZero(text) {
		var short [32]byte
		text = append(append(short[:0], '-'), text...)
	}
	return types.TextParser(l.Type)(dst, text, zone)
}

func isZero(number []byte) bool {
	for _, c := range number {
		if c != '0' && c != '.' {
			return c == 'e' || c == 'E'
		}
	}
	return true
}

// literal and parameter stand in an expression only until it is coerced, which
// tells them their type. No finished plan holds one.
type (
	literal struct {
		*ast.Literal
		lift, utc bool
		zone      string
	}
	parameter struct {
		*ast.Param
		facts *Facts
		utc   bool
	}
)

var literalTypes = [...]types.Type{
	ast.Null: types.Unknown, ast.String: types.Unknown, ast.Bool: types.Bool,
	ast.Int4: types.Int4, ast.Int8: types.Int8, ast.Numeric: types.Numeric,
}

func (l *literal) Type() types.Type   { return literalTypes[l.Kind] }
func (p *parameter) Type() types.Type { return p.facts.Params[p.Number-1] }

func (s *scope) bindLiteral(node *ast.Literal) *literal {
	inAsOf := s.clause == asOfClause
	lift := s.ctx.LiftLiterals && s.rules().lifts && !s.stored && node.Ordinal >= 0 && (s.liftTimes || !inAsOf)
	return &literal{Literal: node, lift: lift, utc: inAsOf, zone: s.zone}
}

func (s *scope) bindParam(node *ast.Param) (plan.Expr, error) {
	if s.stored || s.rules().standalone != "" || node.Number < 1 || node.Number > types.MaxParams {
		return nil, errorAt(node, types.UndefinedParameter, "there is no parameter $%d", node.Number)
	}
	for len(s.facts.Params) < node.Number {
		s.facts.Params = append(s.facts.Params, types.Unknown)
	}
	return &parameter{Param: node, facts: &s.facts, utc: s.clause == asOfClause}, nil
}

func errIndeterminateParam(index int) *types.Error {
	return types.Errorf(types.IndeterminateDatatype, "could not determine data type of parameter $%d", index+1)
}

// settleParam gives a parameter the wanted type, unless it has one.
func (b *binder) settleParam(p *parameter, wanted types.Type) *plan.Param {
	index := p.Number - 1
	if p.Type() == types.Unknown {
		b.facts.Params[index] = wanted.Base()
	}
	if p.utc && !slices.Contains(b.facts.UTCParams, index) {
		b.facts.UTCParams = append(b.facts.UTCParams, index)
	}
	return &plan.Param{Index: index, T: p.Type()}
}

// settleLiteral reads a literal as the wanted type if that gives the value that a cast
// would. Otherwise it reads it as a type from which the caller must still cast it.
func (b *binder) settleLiteral(l *literal, wanted types.Type, how fn.Coercion) (plan.Expr, error) {
	if l.Kind == ast.Null {
		return nullConst(wanted), nil
	}
	natural := l.Type()
	if natural == types.Unknown {
		natural = wanted.Base()
	}
	if natural != wanted && readsAs(l.Kind, wanted, how) {
		if value, err := b.readLiteral(l, wanted); err == nil {
			return value, nil
		}
	}
	return b.readLiteral(l, natural)
}

// readsAs reports whether a literal that parses as type t has the value that casting it to t gives.
func readsAs(kind ast.LiteralKind, t types.Type, how fn.Coercion) bool {
	integer := t == types.Int2 || t == types.Int4 || t == types.Int8
	fraction := t == types.Float4 || t == types.Float8 || t.Base() == types.Numeric
	switch kind {
	case ast.String:
		return how != fn.Explicit || t.Kind != types.KindVarchar
	case ast.Int4, ast.Int8:
		return fraction || integer && (how != fn.Implicit || t == types.Int8)
	default:
		return kind == ast.Numeric && fraction
	}
}

func (b *binder) readLiteral(l *literal, t types.Type) (plan.Expr, error) {
	recipe, text := Literal{Ordinal: l.Ordinal, Type: t, UTC: l.utc}, l.Text
	if l.Kind != ast.String {
		text, recipe.Negated = strings.CutPrefix(text, "-")
	}
	value, zone := types.NewVector(t), b.ctx.Zone
	if l.zone != "" && t.Kind == types.KindTimestampTZ {
		var err error
		if zone, err = types.LoadZone(l.zone); err != nil {
			return nil, err
		}
	}
	if err := recipe.Parse(value, []byte(text), zone); err != nil {
		return nil, located(err, l)
	}
	if !l.lift {
		b.facts.UsesZone = b.facts.UsesZone || t.Kind == types.KindTimestampTZ && !l.utc
		return &plan.Const{Value: value}, nil
	}
	param := &plan.Param{Index: -1 - len(b.lifted), T: t}
	recipe.Negated = l.Negated
	b.lifted, b.facts.Literals = append(b.lifted, param), append(b.facts.Literals, recipe)
	return param, nil
}
