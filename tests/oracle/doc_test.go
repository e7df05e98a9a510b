// Package oracle_test holds views to the one rule: a view read AS OF T equals its SELECT over the rows
// whose event time is at most T. A seeded history of writes, rollbacks, flushes, merges and restarts runs
// against views of every shape, each with every aggregate. Reads must equal a naive recomputation in
// math/big, bit for bit, and what PostgreSQL returns for the same SELECT.
//
// `go test ./tests/oracle -seeds 100` tries more histories, and `-seed N` starts from another.
package oracle_test
