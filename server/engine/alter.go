package engine

import (
	"cmp"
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

// alteration is an ALTER STREAM or TABLE in progress. It rewrites no row: a column keeps its place among the stored values for good.
type alteration struct {
	*session
	ctx context.Context
	at  moment
	// next is the version that it makes.
	next *catalog.Relation
	// proofs are what must hold of the rows already stored.
	proofs []proof
}

func (s *session) alter(ctx context.Context, node *ast.Alter, at moment) (err error) {
	kind := catalog.Kind(node.Kind)
	if node.IfExists && s.catalog().Named(node.Name.Name) == nil {
		s.noteAbsent(string(kind), node.Name.Name)
		return nil
	}
	if slices.ContainsFunc(node.Changes, setsOptions) {
		if at, err = s.holdFloors(ctx); err != nil {
			return err
		}
	}
	old, err := s.resolveOwn(node.Name, "", 0)
	if err != nil {
		return err
	} else if !answersTo(old, kind) {
		return errWrongKind(old, kind)
	}
	a := &alteration{session: s, ctx: ctx, at: at, next: old.Clone()}
	for _, change := range node.Changes {
		if err := a.apply(change); err != nil {
			return types.AsError(err).At(change.Pos())
		}
	}
	next := a.next
	if err := checkColumns(next); err != nil ||
		slices.Equal(next.Columns, old.Columns) && len(next.Values) == len(old.Values) && slices.Equal(next.Checks, old.Checks) && next.Options.Equal(old.Options) {
		return err
	}
	if err := cmp.Or(a.checkSinksKeepTheirKeys(old), a.checkRetentionFits(old)); err != nil {
		return err
	}
	err = s.change(ctx, editUnderSameViews(s.schema(), old, func(r *catalog.Relation) {
		r.Version, r.Shape, r.Values, r.Checks, r.Options = old.Version+1, next.Shape, next.Values, next.Checks, next.Options
	}), at)
	for i := 0; i < len(a.proofs) && err == nil; i++ {
		err = a.prove(a.proofs[i])
	}
	return err
}

// checkSinksKeepTheirKeys refuses a change after which a delete would not match the record that it is for.
func (a *alteration) checkSinksKeepTheirKeys(old *catalog.Relation) error {
	if old.Key == catalog.NoColumn {
		return nil
	}
	was, is := old.Columns[old.Key], a.next.Columns[a.next.Key]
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
		if change.IfExists && a.next.ColumnNamed(change.Name) == catalog.NoColumn {
			a.notice(types.SuccessfulCompletion, "column %q of relation %q does not exist, skipping", change.Name, a.next.Name)
			return nil
		}
		return a.withColumn(change.Name, func(i int) error { return a.dropColumn(i, change.Cascade) })
	case *ast.RenameColumn:
		return a.withColumn(change.From, func(i int) error { return a.rename(i, change.To) })
	case *ast.RetypeColumn:
		return a.withColumn(change.Name, func(i int) error { return a.widen(i, change.Type) })
	case *ast.SetDefault:
		return a.withColumn(change.Name, func(i int) error { return a.defineDefault(&a.next.Columns[i], change.Default) })
	case *ast.SetNotNull:
		return a.withColumn(change.Name, func(i int) error { return a.setNotNull(i, change.NotNull) })
	case *ast.AddCheck:
		return a.defineProven(nil, []ast.Check{change.Check})
	case *ast.DropCheck:
		return a.dropCheck(change)
	case *ast.SetOptions:
		return a.setOptions(change)
	}
	return types.Unsupported("this change")
}

func (a *alteration) withColumn(name string, change func(int) error) error {
	ordinals, err := planner.ResolveColumns(a.next, []ast.Ident{{Name: name}})
	if err != nil {
		return withoutPosition(err)
	}
	return change(ordinals[0])
}

func (a *alteration) errTaken(name string) error {
	return types.Errorf(types.DuplicateColumn, "column %q of relation %q already exists", name, a.next.Name)
}

func (a *alteration) add(node *ast.AddColumn) error {
	r := a.next
	switch taken := r.ColumnNamed(node.Name) != catalog.NoColumn; {
	case taken && node.IfNotExists:
		a.notice(types.DuplicateColumn, "column %q of relation %q already exists, skipping", node.Name, r.Name)
		return nil
	case taken:
		return a.errTaken(node.Name)
	case node.Key || node.EventTime || node.EventID:
		return errBadColumn(node, "a stream's KEY, EVENT TIME and EVENT ID are fixed when it is created")
	}
	if err := a.defineProven([]ast.ColumnDef{node.ColumnDef}, node.Checks); err != nil {
		return err
	}
	column := &r.Columns[len(r.Columns)-1]
	missing, err := a.defaultOf(column)
	column.Value, r.Values = len(r.Values), append(r.Values, catalog.Value{Type: column.Type, Added: true, Missing: missing})
	if column.NotNull && missing == nil {
		a.requireValue(column)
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

func (a *alteration) checkOrdinary(i int, change string) error {
	if r := a.next; i == r.Key || i == r.Time || r.Columns[i].EventID {
		return types.Errorf(types.InvalidTableDefinition, "column %q is the KEY, EVENT TIME or EVENT ID of stream %q, and cannot %s", r.Columns[i].Name, r.Name, change)
	}
	return nil
}

func (a *alteration) dropColumn(i int, cascade bool) error {
	r, column := a.next, a.next.Columns[i]
	if err := a.checkOrdinary(i, "be dropped"); err != nil {
		return err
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

// checkUnused refuses a change to a column that a view reads.
func (a *alteration) checkUnused(column int, change string) error {
	users, err := a.usersOf(column)
	if len(users) > 0 {
		return errWouldBreak(change+a.next.Columns[column].Name, users[0])
	}
	return err
}

// usersOf returns the views whose queries read a column.
func (a *alteration) usersOf(column int) (users []*catalog.Relation, err error) {
	slot := plan.SlotOf(&a.next.Shape, column)
	for _, view := range a.catalog().Dependents(a.next.ID) {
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
		if planner.ReadsSlot(bound, a.next.ID, slot) {
			users = append(users, view)
		}
	}
	return users, nil
}

// columnReference matches a name with any qualifiers before it.
var columnReference = regexp.MustCompile(`^(?:(?:"(?:[^"]|"")*"|[\pL\pN_$]+)\s*\.\s*)*(?:"(?:[^"]|"")*"|[\pL\pN_$]+)`)

func (a *alteration) rename(i int, name string) error {
	r := a.next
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
