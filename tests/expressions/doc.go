// Package expressions holds every operator, cast and scalar function to a real PostgreSQL.
//
// Calls are drawn from the signature tables, so a new overload is tested as soon as it is
// declared. Their arguments come from testdata/*.txt, which are lists under these headings:
//
//	[values TYPE]                      values of a type, under its internal name
//	[argument POSITION TYPE NAME...]   values for one argument of some functions, in place of those
//	[spelling NAME]                    how PostgreSQL writes a call, with $1, $2 or $* for the arguments
//	[approximate]                      names whose float results may differ by a few units in the last place
//	[ambiguous]                        names that only the types we lack make ambiguous for an untyped literal
//	[since VERSION]                    names or overloads that older servers lack or answer otherwise
//	[syntax]                           names that stand for syntax, whose arguments the planner types
//	[incomparable]                     names or overloads that PostgreSQL cannot check
//
// Items are separated by " ¦ " or by lines. In one, ∅ is nothing, ␣ a space and ␤ a newline.
// A line that starts with "# " is a comment. Arrays are made from the values of their element type.
//
// To look further than the default run does:
//
//	go test ./tests/expressions -calls 500 -seed 7
package expressions
