package plan

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// FormatExpr spells e as SQL, with every cast and each constant's type. Columns go by name alone.
func FormatExpr(e Expr) string { return new(printer).expr(e) }

// FormatExprQuoting is FormatExpr with each column's and function's name spelled by quote, so that none reads as a keyword.
func FormatExprQuoting(e Expr, quote func(string) string) string {
	p := printer{names: map[*Column]string{}, quoteFunction: quote}
	for _, column := range ColumnsOf(e) {
		p.names[column] = quote(column.Name)
	}
	return p.expr(e)
}

// printer spells expressions and nodes.
type printer struct {
	// names, if set, tells apart the columns that have one name: k, k#2.
	names map[*Column]string
	uses  map[string]int
	// subplans numbers the plans of subqueries and shared queries, from 1.
	subplans      map[Node]int
	lets          map[*Column]string
	quoteFunction func(string) string
}

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

func quoteName(name string) string {
	if plainName.MatchString(name) && name != "true" && name != "false" {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func (p *printer) column(c *Column) string {
	if name, ok := p.lets[c]; ok {
		return name
	}
	name, ok := p.names[c]
	if ok {
		return name
	}
	name = quoteName(c.Name)
	if p.names != nil {
		if p.uses[c.Name]++; p.uses[c.Name] > 1 {
			name += "#" + strconv.Itoa(p.uses[c.Name])
		}
		p.names[c] = name
	}
	return name
}

func (p *printer) subplan(n Node) int {
	if p.subplans == nil {
		p.subplans = map[Node]int{}
	}
	if p.subplans[n] == 0 {
		p.subplans[n] = len(p.subplans) + 1
	}
	return p.subplans[n]
}

func join[T any](items []T, separator string, spell func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = spell(item)
	}
	return strings.Join(parts, separator)
}

func (p *printer) list(exprs []Expr) string { return join(exprs, ", ", p.expr) }

func (p *printer) expr(e Expr) string {
	switch e := e.(type) {
	case *Column:
		return p.column(e)
	case *Const:
		return formatConst(e.Value)
	case *Param:
		return "$" + strconv.Itoa(e.Index+1)
	case *Now:
		return "now()"
	case *Call:
		return p.call(e)
	case *Logic:
		if e.Or {
			return join(e.Args, " OR ", p.operand)
		}
		return join(e.Args, " AND ", p.operand)
	case *Case:
		return "CASE " + join(e.Whens, " ", func(when When) string {
			return "WHEN " + p.expr(when.Condition) + " THEN " + p.expr(when.Result)
		}) + " ELSE " + p.expr(e.Else) + " END"
	case *Coalesce:
		return "COALESCE(" + p.list(e.Args) + ")"
	case *Quantified:
		quantifier := "ANY"
		if e.All {
			quantifier = "ALL"
		}
		return fmt.Sprintf("%s %s %s (%s)", p.operand(e.Left), e.Op.Name, quantifier, p.expr(e.Array))
	case *Let:
		return p.let(e)
	case *Subquery:
		prefix := [...]string{SubqueryScalar: "", SubqueryExists: "EXISTS", SubqueryArray: "ARRAY"}[e.Kind]
		return fmt.Sprintf("%s(subquery %d)", prefix, p.subplan(e.Plan))
	}
	return fmt.Sprintf("%T", e)
}

func (p *printer) let(e *Let) string {
	if p.lets == nil {
		p.lets = map[*Column]string{}
	}
	if p.lets[e.Column] == "" {
		p.lets[e.Column] = "@" + strconv.Itoa(len(p.lets)+1)
	}
	return fmt.Sprintf("(LET %s := %s IN %s)", p.lets[e.Column], p.operand(e.Value), p.expr(e.Body))
}

// operand spells e so that it can stand beside an operator.
func (p *printer) operand(e Expr) string {
	switch e := e.(type) {
	case *Call:
		if !isOperator(e.Fn.Name) {
			return p.call(e)
		}
	case *Const:
		if text := formatConst(e.Value); text[0] != '-' {
			return text
		}
	case *Logic, *Quantified:
	default:
		return p.expr(e)
	}
	return "(" + p.expr(e) + ")"
}

func isOperator(name string) bool { return name[0] < 'a' || name[0] > 'z' }

func (p *printer) call(e *Call) string {
	switch name := e.Fn.Name; {
	case name == fn.CastName:
		return p.operand(e.Args[0]) + "::" + e.Fn.Result.String()
	case name == fn.AssignName && e.Fn.Result.Mod == 0:
		return p.operand(e.Args[0]) + "::" + e.Fn.Result.String()
	case name == fn.AssignName:
		return "assign(" + p.expr(e.Args[0]) + " AS " + e.Fn.Result.String() + ")"
	case name == "array_construct" && len(e.Args) > 0:
		return "ARRAY[" + p.list(e.Args) + "]"
	case !isOperator(name):
		if p.quoteFunction != nil {
			name = p.quoteFunction(name)
		}
		return name + "(" + p.list(e.Args) + ")"
	case len(e.Args) == 2:
		return p.operand(e.Args[0]) + " " + name + " " + p.operand(e.Args[1])
	case strings.HasPrefix(name, "IS "):
		return p.operand(e.Args[0]) + " " + name
	default:
		return name + " " + join(e.Args, ", ", p.operand)
	}
}

func formatConst(v *types.Vector) string {
	switch {
	case v.IsNull(0):
		return "NULL::" + v.Type.String()
	case v.Type == types.Bool:
		return strconv.FormatBool(v.Ints[0] != 0)
	case v.Type == types.Int4:
		return strconv.FormatInt(v.Ints[0], 10)
	}
	text := string(types.TextFormatter(v.Type)(nil, v, 0, time.UTC))
	return "'" + strings.ReplaceAll(text, "'", "''") + "'::" + v.Type.String()
}
