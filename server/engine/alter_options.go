package engine

import (
	"errors"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func alterableOptions() []string { return []string{"index", "max_lateness", "retention"} }

func setsOptions(change ast.Change) bool {
	_, sets := change.(*ast.SetOptions)
	return sets
}

func (a *alteration) setOptions(node *ast.SetOptions) error {
	if !node.Reset {
		return readOptions(a.next, node.Options, alterableOptions()...)
	}
	for _, option := range node.Options {
		switch options := &a.next.Options; {
		case option.HasValue:
			return types.Errorf(types.SyntaxError, "RESET must not include values for parameters").At(option.Pos())
		case option.Name == "index":
			options.NoIndex = false
		case option.Name == "max_lateness":
			options.MaxLateness = nil
		case option.Name == "retention":
			options.Retention = 0
		default:
			return errNoOption(a.next, option, alterableOptions()).At(option.Pos())
		}
	}
	return nil
}

// checkRetentionFits refuses a retention under which a view or a sink could not have been created, or would be kept in another way.
func (a *alteration) checkRetentionFits(old *catalog.Relation) error {
	switch retention := a.next.Options.Retention; {
	case retention == old.Options.Retention:
		return nil
	case retention == 0 && old.History.ExpiredAt != 0:
		// A running aggregate would then be planned as if it had every row.
		return types.Errorf(types.ObjectNotInPrerequisiteState, "stream %q has given up rows, and so must keep a retention", old.Name).
			WithHint("Set a very long one, such as '36500d'.")
	}
	retained := old.Clone()
	retained.Options = a.next.Options
	changed, err := a.schema().with(retained)
	if err != nil {
		return err
	}
	for _, r := range changed.catalog.Downstream(old.ID) {
		if err := a.checkStillRuns(changed, r); err != nil {
			return errWouldBreak("that retention", r).WithDetail("%s", types.AsError(err).Message)
		}
	}
	return nil
}

func (a *alteration) checkStillRuns(changed *schema, r *catalog.Relation) error {
	c := changed.catalog
	switch r.Kind {
	case catalog.MaterializedView:
		_, err := replan(c, changed.planOf, r)
		if errors.Is(err, errOtherTimelines) {
			return types.Errorf(types.FeatureNotSupported, "Its running aggregates are kept in one way with a retention, and in another without.")
		}
		return err
	case catalog.Sink:
		secrets, err := secretsOf(c, r.Connector)
		if err == nil {
			_, err = a.engine.newFollower(0, changed, c.ByID(r.Inputs[0].ID), connector.NewOptions(r.Connector.Options, secrets))
		}
		return err
	}
	return nil
}
