package engine

import (
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// alteration is an ALTER STREAM in progress. It rewrites no row: a column keeps its place among the stored values for good.
type alteration struct {
	*session
	ctx context.Context
	at  moment
	// stream is the next version.
	stream *catalog.Relation
	// proofs are what must hold of the rows already stored.
	proofs []proof
}

type proof struct {
	condition string
	failure   error
}

func (s *session) alterStream(ctx context.Context, node *ast.AlterStream, at moment) error {
	if node.IfExists && s.catalog().Named(node.Name.Name) == nil {
		s.noteAbsent("stream", node.Name.Name)
		return nil
	}
	old, err := s.resolveOwn(node.Name, catalog.Stream, 0)
	if err != nil {
		return err
	}
	a := &alteration{session: s, ctx: ctx, at: at, stream: old.Clone()}
	for _, change := range node.Changes {
		if err := a.apply(change); err != nil {
			return types.AsError(err).At(change.Pos())
		}
	}
	if err := checkColumns(a.stream); err != nil || slices.Equal(a.stream.Columns, old.Columns) && len(a.stream.Values) == len(old.Values) {
		return err
	}
	if err := a.checkSinksKeepTheirKeys(old); err != nil {
		return err
	}
	next := a.stream
	err = s.change(ctx, editUnderSameViews(s.schema(), old, func(r *catalog.Relation) {
		r.Version, r.Shape, r.Values, r.Checks = old.Version+1, next.Shape, next.Values, next.Checks
	}), at)
	for i := 0; i < len(a.proofs) && err == nil; i++ {
		err = a.prove(a.proofs[i])
	}
	return err
}

// checkSinksKeepTheirKeys refuses a change after which a delete would not match the record that it is for.
func (a *alteration) checkSinksKeepTheirKeys(old *catalog.Relation) error {
	was, is := old.Columns[old.Key], a.stream.Columns[a.stream.Key]
	for _, r := range a.catalog().Dependents(old.ID) {
		if r.Kind == catalog.Sink && (was.Name != is.Name || was.Type != is.Type) {
			return errWouldBreak("changing the KEY column "+was.Name, r).
				WithHint("Its name and type are part of each record's key. Drop the sink, and create it again with a new topic.")
		}
	}
	return nil
}

func (a *alteration) apply(change ast.Change) error {
	switch change := change.(type) {
	case *ast.AddColumn:
		return a.add(change)
	case *ast.DropColumn:
		if change.IfExists && a.stream.ColumnNamed(change.Name) == catalog.NoColumn {
			a.notice(types.SuccessfulCompletion, "column %q of relation %q does not exist, skipping", change.Name, a.stream.Name)
			return nil
		}
		return a.withColumn(change.Name, func(i int) error { return a.dropColumn(i, change.Cascade) })
	case *ast.RenameColumn:
		return a.withColumn(change.From, func(i int) error { return a.rename(i, change.To) })
	case *ast.RetypeColumn:
		return a.withColumn(change.Name, func(i int) error { return a.widen(i, change.Type) })
	}
	return types.Unsupported("this change")
}

func (a *alteration) withColumn(name string, change func(int) error) error {
	ordinals, err := planner.ResolveColumns(a.stream, []ast.Ident{{Name: name}})
	if err != nil {
		return withoutPosition(err)
	}
	return change(ordinals[0])
}

func (a *alteration) errTaken(name string) error {
	return types.Errorf(types.DuplicateColumn, "column %q of relation %q already exists", name, a.stream.Name)
}

func (a *alteration) add(node *ast.AddColumn) error {
	r := a.stream
	switch taken := r.ColumnNamed(node.Name) != catalog.NoColumn; {
	case taken && node.IfNotExists:
		a.notice(types.DuplicateColumn, "column %q of relation %q already exists, skipping", node.Name, r.Name)
		return nil
	case taken:
		return a.errTaken(node.Name)
	case node.Key || node.EventTime || node.EventID:
		return errBadColumn(node, "a stream's KEY, EVENT TIME and EVENT ID are fixed when it is created")
	}
	checks := len(r.Checks)
	if err := a.defineColumns(r, []ast.ColumnDef{node.ColumnDef}, node.Checks); err != nil {
		return err
	}
	column := &r.Columns[len(r.Columns)-1]
	missing, err := a.defaultOf(column)
	column.Value, r.Values = len(r.Values), append(r.Values, catalog.Value{Type: column.Type, Added: true, Missing: missing})
	if column.NotNull && missing == nil {
		a.proofs = append(a.proofs, proof{"false", types.Errorf(types.NotNullViolation, "column %q of relation %q contains null values", column.Name, r.Name)})
	}
	for _, check := range r.Checks[checks:] {
		a.proofs = append(a.proofs, proof{check.Condition, types.Errorf(types.CheckViolation, "check constraint %q of relation %q is violated by some row", check.Name, r.Name)})
	}
	return err
}

// defaultOf returns what the rows already stored read in a new column, or nil for NULL.
func (a *alteration) defaultOf(column *catalog.Column) (*[]byte, error) {
	e, err := planner.NewRowBinder(a.planningContext(nil, false), nil, "").Default(column)
	if err != nil {
		return nil, err
	}
	if plan.IsVolatile(e) {
		return nil, types.Unsupported("adding a column with a volatile default").WithHint("The rows already stored all read one value.")
	}
	value, err := eval.Constant(e, a.rowEnv(a.at, nil))
	if err != nil || value.IsNull(0) {
		return nil, err
	}
	return new(types.BinaryFormatter(column.Type)([]byte{}, value, 0, time.UTC)), nil
}

func (a *alteration) prove(p proof) error {
	nodes, err := sql.Parse("SELECT FROM " + sql.QuoteIdent(a.stream.Name) + " WHERE NOT (" + p.condition + "\n) LIMIT 1")
	if err != nil {
		return err
	}
	planned, err := a.plan(nodes[0], nil, false)
	if err != nil {
		return err
	}
	violations, err := planned.start(a.ctx, a.session, a.at, nil)
	if err != nil {
		return err
	}
	defer violations.Close()
	a.transaction.quiet = append(slices.Clip(a.transaction.quiet), a.stream.Timeline)
	return violations.each(a.ctx, func(*types.Batch) error { return p.failure })
}

func (a *alteration) dropColumn(i int, cascade bool) error {
	r, column := a.stream, a.stream.Columns[i]
	if i == r.Key || i == r.Time || column.EventID {
		return types.Errorf(types.InvalidTableDefinition, "column %q is the KEY, EVENT TIME or EVENT ID of stream %q, and cannot be dropped", column.Name, r.Name)
	}
	users, err := a.usersOf(i)
	switch {
	case err != nil:
		return err
	case len(users) > 0 && !cascade:
		return errWouldBreak("dropping column "+column.Name, users[0])
	}
	if err := a.dropCascading(a.ctx, nil, users, a.at); err != nil {
		return err
	}
	r.Columns, r.Values[column.Value].Dropped = slices.Delete(r.Columns, i, i+1), true
	for _, position := range []*int{&r.Key, &r.Time} {
		if *position > i {
			*position--
		}
	}
	r.Checks = slices.DeleteFunc(r.Checks, func(check catalog.Check) bool {
		_, err := a.checkBinder(r).Check(check.Condition)
		return err != nil
	})
	return nil
}

// usersOf returns the views whose queries read a column.
func (a *alteration) usersOf(column int) (users []*catalog.Relation, err error) {
	slot := plan.SlotOf(&a.stream.Shape, column)
	for _, view := range a.catalog().Dependents(a.stream.ID) {
		if view.Connector != nil {
			continue
		}
		query, err := planner.ParseView(view)
		if err != nil {
			return nil, err
		}
		ctx := planningContext(a.catalog().ForView(view), time.UTC)
		bound, err := planner.Bind(ctx, query)
		if err != nil {
			return nil, err
		}
		if planner.ReadsSlot(bound, a.stream.ID, slot) {
			users = append(users, view)
		}
	}
	return users, nil
}

// columnReference matches a name with any qualifiers before it.
var columnReference = regexp.MustCompile(`^(?:(?:"(?:[^"]|"")*"|[\pL\pN_$]+)\s*\.\s*)*(?:"(?:[^"]|"")*"|[\pL\pN_$]+)`)

func (a *alteration) rename(i int, name string) error {
	r := a.stream
	if r.ColumnNamed(name) != catalog.NoColumn {
		return a.errTaken(name)
	}
	r.Columns[i].Name = name
	// A check keeps its text, in which binding now points at each use of the old name.
	for c := range r.Checks {
		for text := &r.Checks[c].Condition; ; {
			_, err := a.checkBinder(r).Check(*text)
			if err == nil {
				break
			}
			at := types.AsError(err).Position - 1
			if types.AsError(err).Code != types.UndefinedColumn || at < 0 || !columnReference.MatchString((*text)[at:]) {
				return types.Unsupported("renaming a column that check " + r.Checks[c].Name + " uses in this way")
			}
			*text = (*text)[:at] + columnReference.ReplaceAllLiteralString((*text)[at:], sql.QuoteIdent(name))
		}
	}
	return nil
}
