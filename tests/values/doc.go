// Package values holds the input, output, order and keys of every type to a real PostgreSQL.
//
// Inputs are generated from a seed, or listed in testdata/*.txt under a heading that names their
// type, such as [numeric(5,2)] or [text[]]. Items are separated by " ¦ " or by lines. In one, ∅ is
// nothing and ␣ a space. A line that starts with "# " is a comment. No file states a result: each
// input must give PostgreSQL's text and bytes, or its SQLSTATE. Those in refused.txt must fail with 0A000.
//
// To look further than the default run does:
//
//	go test ./tests/values -values 5000 -seed 7
package values
