package planner

// Clause is the place where an expression stands, which decides what it may hold.
type Clause uint8

// The places where an expression can stand.
const (
	SelectClause Clause = iota
	WhereClause
	DefaultClause
	CheckClause
	CopyWhereClause
	SetClause
	ExecuteClause
	returningClause
	havingClause
	groupByClause
	onClause
	fromClause
	functionClause
	asOfClause
	limitClause
	offsetClause
	valuesClause
	insertClause
	filterClause
	windowClause
	frameClause
	lengthClause
)

// clauseRules says what a clause allows. Its names are those of PostgreSQL's messages.
type clauseRules struct {
	name                      string
	aggregates, windows, sets bool
	// lifts says that the values of its literals do not shape the plan.
	lifts bool
	// standalone, if set, names a clause that may hold no subquery and no parameter.
	standalone string
}

var clauses = [...]clauseRules{
	SelectClause:    {aggregates: true, windows: true, sets: true},
	WhereClause:     {name: "WHERE", lifts: true},
	DefaultClause:   {name: "DEFAULT expressions", standalone: "DEFAULT expression"},
	CheckClause:     {name: "check constraints", standalone: "check constraint"},
	CopyWhereClause: {name: "COPY FROM WHERE conditions", standalone: "COPY FROM WHERE condition"},
	SetClause:       {name: "UPDATE"},
	ExecuteClause:   {name: "EXECUTE parameters", standalone: "EXECUTE parameter"},
	returningClause: {name: "RETURNING"},
	havingClause:    {name: "HAVING", aggregates: true},
	groupByClause:   {name: "GROUP BY", sets: true},
	onClause:        {name: "JOIN conditions", lifts: true},
	fromClause:      {name: "FROM clause of their own query level"},
	functionClause:  {name: "functions in FROM"},
	asOfClause:      {name: "AS OF", lifts: true},
	limitClause:     {name: "LIMIT", lifts: true},
	offsetClause:    {name: "OFFSET", lifts: true},
	valuesClause:    {name: "VALUES"},
	insertClause:    {name: "VALUES", lifts: true},
	filterClause:    {name: "FILTER"},
	windowClause:    {name: "window definitions", aggregates: true},
	frameClause:     {name: "window frames"},
	lengthClause:    {name: "the length of a window"},
}
