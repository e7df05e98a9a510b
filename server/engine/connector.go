package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/feed"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// Driver runs the sources, or the sinks, of one outside system.
type Driver struct {
	Kind catalog.Kind
	// System is the word in CREATE SOURCE or CREATE SINK, in lower case.
	System string
	// DefineSink checks a new sink, given the rows of its feed. Its first progress is a feed.Point, as JSON.
	DefineSink func(options *connector.Options, relation *catalog.Relation, layout *feed.Layout) error
	// Define checks a new source, given the stream that it fills,
	// and may return its first progress. The transaction may yet roll back.
	Define func(ctx context.Context, options *connector.Options, relation *catalog.Relation) (progress []byte, err error)
	// Run works from the task's progress until ctx ends or something fails.
	// After an error it is called again with a new task, unless that is connector.Permanent.
	Run func(ctx context.Context, task *Task) error
	// Release, if set, removes what a connector made in the other system, given its first progress.
	// It is called once the DROP has committed and the last run has ended. Its error is a warning.
	Release func(ctx context.Context, options *connector.Options, initial []byte) error
}

func (e *Engine) driverOf(kind catalog.Kind, system string) (Driver, error) {
	i := slices.IndexFunc(e.connectors.drivers, func(d Driver) bool { return d.Kind == kind && d.System == system })
	if i < 0 {
		return Driver{}, types.Unsupported("a " + string(kind) + " of type " + strings.ToUpper(system))
	}
	return e.connectors.drivers[i], nil
}

func (s *session) createConnector(ctx context.Context, node *ast.CreateConnector, at moment) error {
	kind, inputKind := catalog.Kind(node.Kind), catalog.Kind("")
	if kind == catalog.Source {
		inputKind = catalog.Stream
	}
	driver, err := s.engine.driverOf(kind, node.System.Name)
	if err != nil {
		return types.AsError(err).At(node.System.Pos())
	}
	if free, err := s.claimName(node.Name, 0, node.IfNotExists); !free {
		return err
	}
	input, err := s.resolveOwn(node.Relation, inputKind, node.Version)
	if err != nil {
		return err
	} else if input.Kind != catalog.Stream && input.Kind != catalog.MaterializedView {
		return types.Errorf(types.WrongObjectType, "a sink cannot read %s %q", input.Kind, input.Name).WithHint("It reads a stream or a materialized view.")
	}
	definition := &catalog.Connector{System: driver.System}
	for _, option := range node.Options {
		definition.Options = append(definition.Options, catalog.ConnectorOption{Name: option.Name, Value: option.Value, Secret: option.Secret})
	}
	secrets, err := secretsOf(s.catalog(), definition)
	if options := connector.NewOptions(definition.Options, secrets); err == nil && kind == catalog.Sink {
		definition.Initial, err = s.defineSink(driver, options, input)
	} else if err == nil {
		definition.Initial, err = driver.Define(ctx, options, input)
	}
	if err != nil {
		return err
	}
	id := s.newID()
	relation := &catalog.Relation{
		ID: id, Name: node.Name.Name, Kind: kind, Version: 1, Connector: definition, Inputs: []catalog.Input{{ID: input.ID, Name: input.Name}},
		Shape: catalog.Shape{Key: catalog.NoColumn, Time: catalog.NoColumn}, Timeline: id, Values: []catalog.Value{{Type: types.Bytea}},
	}
	return s.change(ctx, func(current *schema) (*schema, error) {
		if nameTaken(current.catalog, relation.Name, 0) {
			return nil, errExists(relation.Name)
		}
		if r := current.catalog.ByID(input.ID); r == nil || r.Version != input.Version {
			return nil, errChanged(input)
		}
		if _, err := secretsOf(current.catalog, definition); err != nil {
			return nil, err
		}
		return current.with(relation)
	}, at)
}

// alterConnector makes a new version, so that no commit of the running one can follow its own.
func (s *session) alterConnector(ctx context.Context, node *ast.AlterConnector, at moment) error {
	if node.IfExists && s.catalog().Named(node.Name.Name) == nil {
		s.noteAbsent(string(node.Kind), node.Name.Name)
		return nil
	}
	relation, err := s.resolveOwn(node.Name, catalog.Kind(node.Kind), 0)
	if err != nil {
		return err
	}
	definition := *relation.Connector
	definition.Paused, definition.SkipsLost = node.Pause, node.SkipLost
	return s.change(ctx, edit(relation, func(r *catalog.Relation) { r.Version, r.Connector = r.Version+1, &definition }), at)
}

// secretsOf returns the values of the secrets that a connector names.
func secretsOf(c *catalog.Catalog, definition *catalog.Connector) (map[string]string, error) {
	secrets := map[string]string{}
	for _, option := range definition.Options {
		if !option.Secret {
			continue
		}
		value, found := c.Secret(option.Value)
		if !found {
			return nil, errNoSecret(option.Value)
		}
		secrets[option.Value] = value
	}
	return secrets, nil
}

// checkSecretUnused refuses to drop a secret that a connector names.
func checkSecretUnused(c *catalog.Catalog, dropped string) error {
	for _, r := range c.Relations() {
		if r.Connector != nil && slices.ContainsFunc(r.Connector.Options, func(o catalog.ConnectorOption) bool { return o.Secret && o.Value == dropped }) {
			return types.Errorf(types.DependentObjectsStillExist, "cannot drop secret %s because %s %s depends on it", dropped, r.Kind, r.Name).
				WithHint("CREATE OR REPLACE SECRET changes its value.")
		}
	}
	return nil
}
