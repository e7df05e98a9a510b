package system

import (
	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/types"
)

type dependency struct{ view, input *catalog.Relation }

func dependenciesOf(state *State) (found []dependency) {
	for _, view := range state.Relations() {
		for _, input := range view.Inputs {
			if input := state.Catalog.ByID(input.ID); state.Sees(input) {
				found = append(found, dependency{view, input})
			}
		}
	}
	return found
}

var dependencies = newTable("lookback.dependencies", dependenciesOf,
	text("view", func(d dependency) string { return d.view.Name }),
	number("version", types.Int4, func(d dependency) int64 { return int64(d.view.Version) }),
	text("input", func(d dependency) string { return d.input.Name }),
	number("input_version", types.Int4, func(d dependency) int64 { return int64(d.input.Version) }),
)

// upstream is where the rows come from. A source depends on the stream that it fills, so there they flow the other way.
func (d dependency) upstream() *catalog.Relation {
	if d.view.Kind == catalog.Source {
		return d.view
	}
	return d.input
}

func (d dependency) downstream() *catalog.Relation {
	if d.view.Kind == catalog.Source {
		return d.input
	}
	return d.view
}

var lineage = newTable("lookback.lineage", dependenciesOf,
	append(lineageEnd("upstream", dependency.upstream), lineageEnd("downstream", dependency.downstream)...)...)

func lineageEnd(name string, end func(dependency) *catalog.Relation) []column[dependency] {
	return []column[dependency]{
		text(name, func(d dependency) string { return end(d).Name }),
		text(name+"_kind", func(d dependency) string { return string(end(d).Kind) }),
		number(name+"_version", types.Int4, func(d dependency) int64 { return int64(end(d).Version) }),
	}
}
