package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
)

// origin is the stored rows that a branch starts from: those of a relation, or of a join.
type origin struct {
	name    string
	source  plan.Source
	lineage plan.Lineage
	// keys has, for each part of the timeline's key, the columns that show it.
	keys []columnSet
	// entity shows the KEY of the stream that the rows stem from.
	entity, notNull columnSet
	// joinedTime is the event time of a join's rows.
	joinedTime *plan.Column
	// fillers spells, for each column that a stream gained later, what its earlier rows read there.
	fillers map[*plan.Column]string
}

// sourceOf returns where a scan's columns are in its relation's timeline.
func sourceOf(scan *plan.Scan) plan.Source {
	source := plan.Source{Timeline: scan.Relation.Timeline, Columns: scan.Columns}
	for _, ordinal := range scan.Ordinals {
		source.Slots = append(source.Slots, plan.SlotOf(&scan.Relation.Shape, ordinal))
	}
	return source
}

func lineageOf(views Views, r *catalog.Relation) plan.Lineage {
	if r.Kind == catalog.MaterializedView {
		return views(r.ID).Lineage
	}
	return plan.StreamLineage(r.ID)
}

func (l *viewLowering) scanOrigin(scan *plan.Scan) (*origin, error) {
	r := scan.Relation
	switch {
	case r.Kind == catalog.Table || r.System:
		return nil, notIncremental(fmt.Sprintf("table %q, which has no history", r.Name)).WithHint("Put its rows in a stream.")
	case !r.Events:
		return nil, notIncremental(fmt.Sprintf("view %q as a plain input: its rows change as time passes", r.Name)).
			WithHint("Join it to a stream: JOIN %s AS OF TIMESTAMP e.ts.", r.Name)
	case scan.AsOf != nil:
		return nil, notIncremental("AS OF on its input").WithHint("Give AS OF when you read the view. To join the latest row of a stream, use ASOF JOIN.")
	}
	o := &origin{name: r.Name, source: sourceOf(scan), lineage: lineageOf(l.views, r), entity: columnSet{}, notNull: columnSet{}}
	o.fillers = map[*plan.Column]string{}
	l.relation.Computed = l.relation.Computed || !r.HoldsRows()
	for i, ordinal := range scan.Ordinals {
		if ordinal == r.Key {
			o.entity.add(scan.Columns[i])
		}
		if ordinal < 0 || r.Columns[ordinal].NeverNull() {
			o.notNull.add(scan.Columns[i])
		}
		if slot := o.source.Slots[i]; r.Kind == catalog.Stream && slot.Kind == plan.SlotValue {
			o.fillers[scan.Columns[i]] = spellFiller(r.Values[slot.Index])
		}
	}
	if r.Key != catalog.NoColumn {
		o.keys = []columnSet{o.entity}
	}
	return o, nil
}

func spellFiller(value catalog.Value) string {
	switch {
	case value.From != nil:
		return fmt.Sprintf("from %d;", *value.From)
	case value.Missing != nil:
		return fmt.Sprintf("missing %x;", *value.Missing)
	}
	return ""
}

// fillersRead spells the fillers under a pipeline that reads the origin's own timeline. They belong in
// the name of its tiles, which outlive an ALTER that is rolled back, when the next may use the slot otherwise.
func (b *branch) fillersRead(p plan.Pipeline, source plan.Source) string {
	var text strings.Builder
	source = source.Only(p.Uses())
	for i, column := range source.Columns {
		if stored, _ := b.resolve(column).(*plan.Column); b.origin.fillers[stored] != "" {
			fmt.Fprintf(&text, "slot %d %s", source.Slots[i].Index, b.origin.fillers[stored])
		}
	}
	return text.String()
}

// slotOf returns where the column is that e merely names.
func (b *branch) slotOf(e plan.Expr) (plan.Slot, bool) {
	column, _ := b.resolve(e).(*plan.Column)
	if i := slices.Index(b.origin.source.Columns, column); i >= 0 {
		return b.origin.source.Slots[i], true
	}
	return plan.Slot{}, false
}

func (b *branch) shows(set columnSet, e plan.Expr) bool {
	column, _ := b.resolve(e).(*plan.Column)
	return set[column]
}

func (b *branch) isEntity(e plan.Expr) bool    { return b.shows(b.origin.entity, e) }
func (b *branch) isNeverNull(e plan.Expr) bool { return b.shows(b.origin.notNull, e) }

func (b *branch) isTime(e plan.Expr) bool {
	slot, found := b.slotOf(e)
	return found && slot.Kind == plan.SlotTime
}

func (b *branch) isArrival(e plan.Expr) bool {
	slot, found := b.slotOf(e)
	return found && slot.Kind == plan.SlotArrival
}

// isKeyedBy reports whether the origin's timeline has exactly these keys.
func (b *branch) isKeyedBy(keys []plan.Expr) bool {
	return slices.EqualFunc(b.origin.keys, keys, func(part columnSet, key plan.Expr) bool { return b.shows(part, withoutWidening(key)) })
}

// inEvery reports whether something holds of e in each branch.
func inEvery(branches []*branch, holds func(*branch, plan.Expr) bool, e plan.Expr) bool {
	return !slices.ContainsFunc(branches, func(b *branch) bool { return !holds(b, e) })
}

func lineageOfAll(branches []*branch) plan.Lineage {
	var all plan.Lineage
	for _, b := range branches {
		all = all.With(b.origin.lineage, 0)
	}
	return all
}

// arrange returns a timeline that has the branches' rows under the given keys, with
// the given columns. It is their own if that will do, and otherwise one derived from them.
func (l *viewLowering) arrange(branches []*branch, keys []plan.Expr, columns []*plan.Column) (source plan.Source, err error) {
	b := branches[0]
	shares := len(branches) == 1 && len(b.pipeline(columnExprs(columns)).Steps) == 0 && b.isKeyedBy(keys)
	source = plan.Source{Timeline: b.origin.source.Timeline, Columns: columns}
	var values []plan.Expr
	for _, column := range columns {
		slot := plan.Slot{Index: len(values)}
		switch {
		case shares:
			slot, _ = b.slotOf(column)
		case inEvery(branches, (*branch).isTime, column):
			slot = plan.Slot{Kind: plan.SlotTime}
		default:
			values = append(values, column)
		}
		source.Slots = append(source.Slots, slot)
	}
	if !shares {
		source.Timeline, err = l.derive(branches, keys, values)
	}
	return source, err
}

// derive adds a stage that fills a timeline from the branches.
func (l *viewLowering) derive(branches []*branch, keys, values []plan.Expr) (catalog.ID, error) {
	stage := &plan.Stage{KeyParts: len(keys), Lineage: lineageOfAll(branches)}
	for _, b := range branches {
		steps := b.pipeline(slices.Concat(keys, values))
		if slices.ContainsFunc(steps.Outputs, usesNow) || slices.ContainsFunc(steps.Steps, func(s plan.Step) bool { return usesNow(s.Expr) }) {
			return 0, errNowBeforeAggregation()
		}
		inlet := plan.Inlet{From: b.origin.source.Only(steps.Uses()), FromName: b.origin.name, Pipeline: steps}
		stage.Inlets = append(stage.Inlets, inlet)
		stage.Signature += fmt.Sprintf("%d by %d: %s\n", inlet.From.Timeline, len(keys), signatureOf(steps, inlet.From))
	}
	return l.addStage(stage), nil
}

func (l *viewLowering) addStage(stage *plan.Stage) catalog.ID {
	if i := slices.IndexFunc(l.view.Stages, func(s *plan.Stage) bool { return s.Signature == stage.Signature }); i >= 0 {
		return l.view.Stages[i].Timeline
	}
	stage.Timeline = l.timeline(stage.Signature)
	l.view.Stages = append(l.view.Stages, stage)
	return stage.Timeline
}

func (l *viewLowering) timeline(signature string) catalog.ID {
	id := l.name(signature)
	l.relation.Timelines = append(l.relation.Timelines, id)
	return id
}

// signatureOf spells a pipeline with each column named by where it comes from.
func signatureOf(p plan.Pipeline, sources ...plan.Source) string {
	names := substitution{}
	for side, source := range sources {
		for i, column := range source.Columns {
			names[column] = &plan.Column{Name: fmt.Sprintf("slot%d_%d_%d", side, source.Slots[i].Kind, source.Slots[i].Index), T: column.T}
		}
	}
	var text strings.Builder
	spell := func(role string, e plan.Expr) {
		fmt.Fprintf(&text, "%s %s %s;", role, e.Type(), plan.FormatExpr(names.apply(e)))
	}
	for i, step := range p.Steps {
		if step.Column == nil {
			spell("where", step.Expr)
		} else {
			names[step.Column] = &plan.Column{Name: fmt.Sprint("step", i), T: step.Column.T}
			spell("let", step.Expr)
		}
	}
	for _, output := range p.Outputs {
		spell("yield", output)
	}
	return text.String()
}
