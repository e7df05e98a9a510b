package sql

import (
	"sort"
	"strconv"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// A query or an expression is re-spelled as a sequence of pieces, each a fixed text from the
// table below. No name, literal or operator of the user's is in that text, so nothing depends on
// how MySQL would read one. What a piece stands for travels beside it: a node of ours whose
// children are still missing, and the slots where they belong. TiDB's tree says what the
// children are, and its offsets lead back to the pieces.
//
// What both grammars have is spelled as itself, with brackets added only where they would group
// differently. Everything else is spelled as a call, f(...), of its operands in the order written.
//
//	SELECT a::int + 1 FROM t WHERE b || c LIKE $1 AND NOT d ORDER BY a LIMIT 5
//	SELECT x, f(x) + x FROM t8 WHERE f(x | x, x) AND NOT x ORDER BY x, x, x

// form is a row of the table.
type form uint8

const (
	formStart form = iota
	formLeaf
	formCall
	formSubquery
	formOpen
	formClose
	formComma
	formOr
	formAnd
	formNot
	formCompare
	formBetween
	formBetweenAnd
	formIn
	formOperator
	formAdd
	formMultiply
	formPower
	formSign
	formCase
	formWhen
	formThen
	formElse
	formEnd
	formWith
	formCommonTable
	formSelect
	formFrom
	formNoFrom
	formTable
	formAsOf
	formComputed
	formComputedEnd
	formJoin
	formOn
	formWhere
	formGroupBy
	formHaving
	formWindow
	formSetOp
	formOrderBy
)

// spellings gives each form's text for TiDB and, for an operator, how tightly TiDB binds it.
var spellings = [...]struct {
	text  string
	binds level
}{
	formStart:    {},
	formLeaf:     {text: "x"},   // a column, a literal, a parameter
	formCall:     {text: "f("},  // a call, a cast, a subscript, IS, LIKE, ANY, ARRAY, ...
	formSubquery: {text: "f(("}, // in a call, so that brackets around it are never part of it
	formOpen:     {text: "("},
	formClose:    {text: ")"},
	formComma:    {text: ","},

	formOr:         {" OR ", levelOr},
	formAnd:        {" AND ", levelAnd},
	formNot:        {" NOT ", levelNot},
	formCompare:    {" = ", levelCompare}, // = <> < <= > >=
	formBetween:    {" BETWEEN ", levelPredicate},
	formBetweenAnd: {text: " AND "},
	formIn:         {" IN (", levelPredicate},
	formOperator:   {" | ", levelOperator}, // || -> @> ~ OPERATOR(...) and all the others
	formAdd:        {" + ", levelAdd},      // + -
	formMultiply:   {" * ", levelMultiply}, // * / %
	formPower:      {" ^ ", levelPower},
	formSign:       {" - ", levelSign}, // prefix + -

	formCase: {text: " CASE "},
	formWhen: {text: " WHEN "},
	formThen: {text: " THEN "},
	formElse: {text: " ELSE "},
	formEnd:  {text: " END "},

	// The x after SELECT and ORDER BY carries the clause's node. The other expressions follow it.
	formWith:        {text: "WITH "},
	formCommonTable: {text: "c AS (SELECT "},
	formSelect:      {text: " SELECT x"}, // also VALUES, TABLE and a query in brackets
	formFrom:        {text: " FROM "},
	formNoFrom:      {text: " FROM none"}, // MySQL wants a FROM before HAVING and WINDOW
	formTable:       {text: "t"},          // followed by the number of the piece
	formAsOf:        {text: " AS OF TIMESTAMP f("},
	formComputed:    {text: "(SELECT x"}, // a subquery, a function or fixed windows in FROM
	formComputedEnd: {text: ") r"},
	formJoin:        {text: " JOIN "}, // every kind
	formOn:          {text: " ON f("}, // every join has one, so that none is ambiguous
	formWhere:       {text: " WHERE "},
	formGroupBy:     {text: " GROUP BY "},
	formHaving:      {text: " HAVING "},
	formWindow:      {text: " WINDOW w AS (PARTITION BY f("},
	formSetOp:       {text: " UNION"},      // also INTERSECT and EXCEPT
	formOrderBy:     {text: " ORDER BY x"}, // also LIMIT, OFFSET and a closing AS OF
}

// slots are the places for a node's children, in the order written. A nil slot is for a child
// that is already in place.
type slots []*ast.Expr

func (s slots) withEach(list []ast.Expr) slots {
	for i := range list {
		s = append(s, &list[i])
	}
	return s
}

type piece struct {
	form           form
	previous, next int32
	node           ast.Node
	slots          slots
}

// place is the index of a piece.
type place = int32

// spelling is a linked list of pieces, since a postfix form wraps what is already spelled.
type spelling struct {
	pieces []piece
	last   place
	// total counts the pieces of the whole text.
	total int
	// starts says where each piece begins in the rendered text, in order.
	starts []pieceStart
	text   []byte
}

type pieceStart struct{ offset, place int32 }

func (s *spelling) reset() {
	s.pieces, s.last = append(s.pieces[:0], piece{form: formStart}), 0
}

func (s *spelling) render() string {
	s.text, s.starts = s.text[:0], s.starts[:0]
	for at := s.pieces[0].next; at != 0; at = s.pieces[at].next {
		f := s.pieces[at].form
		s.starts = append(s.starts, pieceStart{offset: int32(len(s.text)), place: at})
		s.text = append(s.text, spellings[f].text...)
		if f == formTable {
			s.text = strconv.AppendInt(s.text, int64(at), 10)
		}
	}
	return string(s.text)
}

// pieceAt returns the piece that holds an offset of the rendered text.
func (s *spelling) pieceAt(offset int) *piece {
	after := sort.Search(len(s.starts), func(i int) bool { return int(s.starts[i].offset) > offset })
	return &s.pieces[s.starts[after-1].place]
}

// insert adds a piece after another, in front of any that were added there before.
func (p *parser) insert(after place, f form) place {
	s := &p.out
	if s.total++; len(s.pieces) == types.MaxQueryTokens {
		p.fail(types.Errorf(types.StatementTooComplex, "query has more than %d tokens", types.MaxQueryTokens).
			WithHint("Pass a long list as one array parameter.").At(p.tok.Offset))
	} else if s.total == types.MaxTextQueryTokens {
		p.fail(types.Errorf(types.ProgramLimitExceeded, "queries and expressions of the text have more than %d tokens", types.MaxTextQueryTokens).
			WithHint("Send less at a time.").At(p.tok.Offset))
	}
	at, next := place(len(s.pieces)), s.pieces[after].next
	s.pieces = append(s.pieces, piece{form: f, previous: after, next: next})
	s.pieces[after].next = at
	if after == s.last {
		s.last = at
	} else {
		s.pieces[next].previous = at
	}
	return at
}

func (p *parser) emit(f form) place { return p.insert(p.out.last, f) }

// attach says what a piece stands for.
func (p *parser) attach(at place, node ast.Node, children ...*ast.Expr) {
	p.out.pieces[at].node, p.out.pieces[at].slots = node, children
}

// leaf spells a node that has no children to wait for.
func (p *parser) leaf(node ast.Expr) { p.attach(p.emit(formLeaf), node) }

// closeCall ends the call that starts at open.
func (p *parser) closeCall(open place, node ast.Node, children ...*ast.Expr) {
	p.emit(formClose)
	p.attach(open, node, children...)
}

// separate goes before each item of a list. It adds a comma unless the list has just opened.
func (p *parser) separate() {
	switch p.out.pieces[p.out.last].form {
	case formCall, formIn, formWith, formFrom, formAsOf, formOn, formGroupBy, formWindow:
	default:
		p.emit(formComma)
	}
}
