// Package maintain keeps materialized views up to date as rows are written.
//
// A view stores no results. It has a timeline of its input's rows, filtered, joined and
// keyed by its grouping, or it shares one. So a write only has to reach each timeline,
// and to prove that every view's expressions can be computed on it.
package maintain

import (
	"math"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
)

// View is a materialized view and its name.
type View struct {
	Name string
	*plan.View
}

// Stage is a plan.Stage and the name of a view that has it.
type Stage struct {
	Name string
	*plan.Stage
}

// Graph is how rows flow between the timelines of one schema. It is immutable once built.
type Graph struct {
	Views []View
	// Stages has one for each derived timeline, after those that it reads. Joins has those that join.
	Stages, Joins []Stage
	// Floors holds the event time before which a timeline's rows are given up, where there is one.
	Floors map[catalog.ID]int64
}

// Add takes in a view, after the views that it reads.
func (g *Graph) Add(view View) {
	g.Views = append(g.Views, view)
	for _, stage := range view.Stages {
		if g.StageOf(stage.Timeline) == nil {
			if g.Stages = append(g.Stages, Stage{view.Name, stage}); stage.Join != nil {
				g.Joins = append(g.Joins, Stage{view.Name, stage})
			}
		}
	}
}

// StageOf returns the stage that makes a timeline, or nil.
func (g *Graph) StageOf(timeline catalog.ID) *Stage {
	if i := slices.IndexFunc(g.Stages, func(s Stage) bool { return s.Timeline == timeline }); i >= 0 {
		return &g.Stages[i]
	}
	return nil
}

// Floor returns the least int64 for a timeline that has none.
func (g *Graph) Floor(timeline catalog.ID) int64 {
	if floor, found := g.Floors[timeline]; found {
		return floor
	}
	return math.MinInt64
}

// Carrying returns the views that carry the share of a stream's dropped rows.
func (g *Graph) Carrying(stream catalog.ID) []View {
	return slices.DeleteFunc(slices.Clone(g.Views), func(v View) bool {
		_, reads := v.Lineage.Streams[stream]
		return !reads || !v.Carries()
	})
}

// Carries reports whether the view keeps a share of rows that retention drops.
func (v View) Carries() bool { return v.Aggregation != nil && v.Aggregation.Carry != nil }
