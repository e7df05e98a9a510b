// Package grammar tests package sql from outside. The differential tests hold it to PostgreSQL's
// own parser, which needs cgo: they require the same tree or a clear refusal, and the same error
// for invalid text.
package grammar
