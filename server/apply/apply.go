// Package apply brings a catalog level with files of definitions. docs/apply.md has the rules.
//
// It decides nothing about what a definition means or whether a change is valid. It runs the statements that a
// person would, in an order that works, and learns from the session what they changed or what stood in their way.
package apply

import (
	"fmt"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/ast"
)

// Session is the transaction in which the definitions are applied.
type Session interface {
	// Parse reads a file. The trees of all files count against the memory of the session.
	Parse(text string) ([]ast.Statement, error)
	// Catalog has the changes so far.
	Catalog() *catalog.Catalog
	// Run runs a definition. If that fails with a Blocker, it has changed nothing.
	Run(ast.Statement) error
	// Drop removes relations, among which are all that depend on them.
	Drop([]*catalog.Relation) error
	// Describe returns what a CREATE STREAM or a CREATE TABLE would make.
	Describe(ast.Statement) (*catalog.Relation, error)
	// Binder binds a relation's checks, or with nil any default.
	Binder(*catalog.Relation) *planner.RowBinder
}

// Action is what is done to one object.
type Action string

// The actions. The last two change nothing: Keep is for what the files lack.
const (
	Create     Action = "create"
	NewVersion Action = "new version"
	Alter      Action = "alter"
	Recreate   Action = "recreate"
	Drop       Action = "drop"
	Unchanged  Action = "unchanged"
	Keep       Action = "keep"
)

// Changes reports whether the action does anything.
func (a Action) Changes() bool { return a != Unchanged && a != Keep }

// Step is one line of a plan. It never holds a secret or a password.
type Step struct {
	Action             Action
	Kind, Name, Detail string
}

// run is one APPLY.
type run struct {
	Session
	*declarations
	options *ast.Apply
	// before is the catalog at the start.
	before *catalog.Catalog
	// cleared gives, for each name that was dropped to make way for a change, what that change was to.
	cleared map[string]string
	// settled has the relations that are as the files say.
	settled map[catalog.ID]bool
	steps   []Step
}

// Run applies the files and returns what it did. After an error the transaction must be rolled back.
func Run(session Session, options *ast.Apply) ([]Step, error) {
	declared, err := read(session, options.Files)
	if err != nil {
		return nil, err
	}
	r := &run{Session: session, declarations: declared, options: options, before: session.Catalog(), cleared: map[string]string{}, settled: map[catalog.ID]bool{}}
	for _, phase := range []func() error{r.applySecrets, r.applyRoles, r.applyRelations, r.dropUndeclared, r.applyAnnotations, r.applyMemberships, r.applyGrants} {
		if err := phase(); err != nil {
			return nil, err
		}
	}
	return r.steps, nil
}

func (r *run) note(action Action, kind, name, detail string) {
	r.steps = append(r.steps, Step{action, kind, name, detail})
}

// noteRelation names the version of a materialized view that is not the current one.
func (r *run) noteRelation(action Action, relation *catalog.Relation, detail string) {
	r.note(action, string(relation.Kind), nameOf(relation), detail)
}

func nameOf(relation *catalog.Relation) string {
	if relation.Superseded {
		return fmt.Sprint(relation.Name, " VERSION ", relation.Version)
	}
	return relation.Name
}

// describe is how a message names a relation.
func describe(relation *catalog.Relation) string {
	return string(relation.Kind) + " " + nameOf(relation)
}
