package planner

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// joinLowering is the part of a viewLowering that concerns one Join. Both
// sides are arranged by the join's key, and the joined rows are stored under it.
type joinLowering struct {
	*viewLowering
	node        *plan.Join
	sides       joinSides
	left, right []*branch
	// view is the right side if that is read AS OF each left row.
	view                *plan.ReadView
	leftKeys, rightKeys []plan.Expr
	kept                *plan.KeptJoin
	lineage             plan.Lineage
	// afterJoin holds the columns that are used above the join.
	afterJoin columnSet
	// joined is the branch that starts from the joined rows.
	joined *branch
}

const joinHint = "Use ASOF JOIN, a time bound such as c.ts BETWEEN t.ts - interval '1h' AND t.ts, or JOIN v AS OF TIMESTAMP t.ts."

func (v *viewLowering) lowerJoin(node *plan.Join) (*branch, error) {
	if node.Kind != plan.InnerJoin && node.Kind != plan.LeftJoin {
		return nil, notIncremental("a RIGHT or FULL join").WithHint("Put the stream whose rows must all be kept on the left of a LEFT JOIN.")
	}
	l := joinLowering{viewLowering: v, node: node, sides: sidesOf(node), afterJoin: maps.Clone(v.mentioned), kept: &plan.KeptJoin{
		Outer: node.Kind == plan.LeftJoin, Nearest: node.Nearest != nil, Reach: anyTime,
	}}
	l.joined = &branch{aliases: substitution{}}
	// The joins below must supply what this one's conditions read.
	for _, slot := range plan.ExprSlots(node) {
		v.mentioned.add(plan.ColumnsOf(*slot)...)
	}
	v.mentioned.add(plan.OuterColumns(node.Right)...)
	for _, stage := range []func() error{l.takeSides, l.takeConditions, l.checkReach, l.arrangeSides} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	return l.finish(), nil
}

// sideOf may return the rows of a fixed-window view. Those are not stored, so the whole view is then computed when it is read.
func (l *joinLowering) sideOf(node plan.Node) ([]*branch, error) {
	branches, err := l.branchesOf(node)
	if err == nil && node == l.node.Left && len(branches) == 1 {
		l.liftWindows(branches[0])
	}
	if err == nil && slices.ContainsFunc(branches, func(b *branch) bool { return b.aggregates() || b.windows != nil }) {
		return nil, notIncremental("a join to an aggregation, or one that depends on fixed windows").
			WithHint("Make a view of it first. Join a fixed-window view as a stream, and any other with JOIN v AS OF TIMESTAMP e.ts.")
	}
	return branches, err
}

// liftWindows takes the left side's fixed windows after the join, if nothing up to there looks at them.
func (l *joinLowering) liftWindows(left *branch) {
	if left.windows == nil || left.windows.Shape == plan.Session {
		return
	}
	reads := func(e plan.Expr) bool { return left.windowColumns().readBy(left.resolve(e)) }
	if slices.ContainsFunc(left.steps, func(s plan.Step) bool { return reads(s.Expr) }) ||
		slices.ContainsFunc(plan.ExprSlots(l.node), func(slot *plan.Expr) bool { return reads(*slot) }) {
		return
	}
	for _, column := range l.node.Left.Output() {
		if reads(column) {
			l.joined.compute(l.ctx, []*plan.Column{column}, []plan.Expr{left.resolve(column)})
			delete(l.afterJoin, column)
		}
	}
	l.joined.windows, left.windows = left.windows, nil
}

func (l *joinLowering) isLeftTime(e plan.Expr) bool { return inEvery(l.left, (*branch).isTime, e) }

func (l *joinLowering) isRightTime(e plan.Expr) bool {
	return l.view == nil && inEvery(l.right, (*branch).isTime, e)
}

// relativeToLeft spells the left row's time as now(), so that a bound on it reads as a rolling window does.
func (l *joinLowering) relativeToLeft(e plan.Expr) plan.Expr {
	return plan.Rewrite(Fold(l.ctx, e), func(e plan.Expr) plan.Expr {
		if _, isColumn := e.(*plan.Column); isColumn && l.isLeftTime(e) {
			return &plan.Now{}
		}
		return nil
	})
}

func (l *joinLowering) takeSides() (err error) {
	if l.left, err = l.sideOf(l.node.Left); err != nil {
		return err
	}
	l.lineage, l.kept.LeftName = lineageOfAll(l.left), l.left[0].origin.name
	scan, _ := l.node.Right.(*plan.Scan)
	if scan != nil && scan.AsOf != nil && scan.Relation.Aggregates && !scan.Relation.Events && !scan.Relation.Computed {
		return l.takeView(scan)
	}
	if l.right, err = l.sideOf(l.node.Right); err != nil {
		return err
	}
	if l.kept.RightName = l.right[0].origin.name; l.node.Lateral {
		return notIncremental("a LATERAL join").WithHint(joinHint)
	}
	return nil
}

func (l *joinLowering) takeView(scan *plan.Scan) error {
	sum := timeSum{isTime: func(plan.Expr) bool { return false }, linear: !usesNow(scan.AsOf)}
	sum.add(l.relativeToLeft(scan.AsOf), -1)
	if !sum.linear || sum.nows != -1 || sum.hasMonths || sum.micros.Sign() < 0 || sum.micros.BitLen() > 61 || scan.KnownAt != nil || l.kept.Nearest {
		return notIncremental("a view joined at any time but the left row's, or a fixed length before it").
			WithHint("Write JOIN %s AS OF TIMESTAMP e.ts.", scan.Relation.Name)
	}
	used := &plan.Scan{Relation: scan.Relation}
	for i, column := range scan.Columns {
		if l.mentioned[column] {
			used.Columns, used.Ordinals = append(used.Columns, column), append(used.Ordinals, scan.Ordinals[i])
		}
	}
	l.view = viewRead(l.views, used)
	a, oldest := l.view.Aggregation, int64(0)
	for _, call := range a.Calls {
		oldest = max(oldest, call.Window.Oldest)
	}
	if a.Rows.Oldest != math.MaxInt64 {
		oldest = max(oldest, a.Rows.Oldest)
	}
	l.kept.View, l.kept.RightName = a, scan.Relation.Name
	l.kept.Reach = plan.Window{Newest: sum.micros.Int64(), Oldest: plan.Before(oldest, -sum.micros.Int64())}
	l.kept.Right = plan.Source{Timeline: a.Source.Timeline, Columns: used.Columns}
	for _, ordinal := range used.Ordinals {
		l.kept.Right.Slots = append(l.kept.Right.Slots, plan.Slot{Index: ordinal})
	}
	l.lineage = l.lineage.With(l.views(scan.Relation.ID).Lineage, l.kept.Reach.Oldest)
	return nil
}

// takeConditions sorts the conditions into the key, the bounds in time and the rest.
func (l *joinLowering) takeConditions() error {
	for _, condition := range splitConditions(l.node.Conditions) {
		if usesNow(condition) {
			return errNowBeforeAggregation()
		}
		if edge, err := windowOf(l.relativeToLeft(condition), l.isRightTime); err == nil {
			l.kept.Reach = l.kept.Reach.Intersect(edge)
		} else if !l.takeKey(condition) {
			l.kept.Conditions = append(l.kept.Conditions, Fold(l.ctx, condition))
		}
	}
	if l.view != nil {
		return l.orderKeysAsView()
	}
	var ofRight []plan.Expr
	ofRight, l.kept.Conditions = partition(l.kept.Conditions, func(e plan.Expr) bool { return !l.readsLeft(e) })
	for _, b := range l.right {
		if err := b.extend(l.ctx, &plan.Filter{Conditions: ofRight}); err != nil {
			return err
		}
	}
	if n := l.node.Nearest; n != nil {
		symbol := map[bool]string{false: ">=", true: ">"}[n.Strict]
		edge, err := windowOf(l.relativeToLeft(&plan.Call{Fn: &fn.Signature{Name: symbol}, Args: []plan.Expr{n.Left, n.Right}}), l.isRightTime)
		right := newColumnSet(l.node.Right.Output()...)
		if err != nil || n.Forward || edge.Newest < 0 || slices.ContainsFunc(l.kept.Conditions, right.readBy) {
			return notIncremental("this ASOF JOIN").WithHint("It may have equalities, conditions on one side, and a look back in event time, as in e.ts >= p.ts.")
		}
		l.kept.Reach = l.kept.Reach.Intersect(edge)
	}
	// Looking ahead, a joined row is later than the left row that it needs.
	l.lineage = plan.Lineage{}.With(l.lineage, -l.kept.Reach.Newest).With(lineageOfAll(l.right), l.kept.Reach.Oldest)
	return nil
}

func (l *joinLowering) readsLeft(e plan.Expr) bool {
	return newColumnSet(l.node.Left.Output()...).readBy(e)
}

func (l *joinLowering) takeKey(condition plan.Expr) bool {
	call, ok := callNamed(condition, "=", 2)
	if !ok {
		return false
	}
	left, right, ok := l.sides.split(call)
	if ok {
		left, right, ok = inOneType(left, right)
	}
	if ok && l.view != nil {
		part := l.viewKeyPart(right)
		ok = part >= 0 && !slices.ContainsFunc(l.rightKeys, func(e plan.Expr) bool { return l.viewKeyPart(e) == part })
	}
	if !ok {
		return false
	}
	left, right = withoutWidening(Fold(l.ctx, left)), withoutWidening(Fold(l.ctx, right))
	l.leftKeys, l.rightKeys = append(l.leftKeys, left), append(l.rightKeys, right)
	// NULL is a key like any other in a timeline, but it joins nothing. Keeping it out of the right side spares pairing such rows.
	nullable := right
	if l.view != nil {
		nullable = left
	}
	neverNull := inEvery(l.left, (*branch).isNeverNull, left) || l.view == nil && inEvery(l.right, (*branch).isNeverNull, right)
	if notNull, err := fn.ResolveOperator("IS NOT NULL", []types.Type{nullable.Type()}); err == nil && !neverNull {
		l.kept.Conditions = append(l.kept.Conditions, &plan.Call{Fn: notNull, Args: []plan.Expr{nullable}})
	}
	return true
}

func (l *joinLowering) viewKeyPart(e plan.Expr) int {
	column, _ := withoutWidening(e).(*plan.Column)
	return slices.IndexFunc(columnsOfView(l.view).keys, func(part columnSet) bool { return part[column] })
}

func (l *joinLowering) orderKeysAsView() error {
	ordered := make([]plan.Expr, len(l.view.Aggregation.Groups))
	if len(l.leftKeys) < len(ordered) {
		return notIncremental(fmt.Sprintf("a join to view %q that is not on all of its grouping columns", l.kept.RightName))
	}
	for i, key := range l.rightKeys {
		ordered[l.viewKeyPart(key)] = l.leftKeys[i]
	}
	l.leftKeys = ordered
	return nil
}

func (l *joinLowering) checkReach() error {
	reach := l.kept.Reach
	switch length, stream := l.lineage.Retention(l.ctx.Catalog); {
	case l.view == nil && !l.kept.Nearest && (reach.Oldest == anyTime.Oldest || reach.Newest == anyTime.Newest):
		return notIncremental("a join with no bound in time: every row could change with any new one").WithHint(joinHint)
	case l.kept.Outer && reach.Newest < 0:
		return notIncremental("an outer join that looks ahead: a row could be unmatched now and matched later").
			WithHint("Use an inner join, or put the later stream on the left.")
	case l.joined.windows != nil && reach.Newest < 0:
		return notIncremental("fixed windows on the left of a join that looks ahead: a joined row has the later time").
			WithHint("Make a view of the join, and take the windows of that.")
	case length <= 0:
		return types.Errorf(types.InvalidParameterValue, "the join looks back further than stream %q keeps its rows", stream.Name).
			WithHint("Bound the join in time to less than the stream's retention.")
	}
	return nil
}

// stored lists the columns of one side that the query uses after the join.
func (l *joinLowering) stored(side plan.Node) []*plan.Column {
	columns, _ := partition(side.Output(), func(c *plan.Column) bool { return l.afterJoin[c] })
	return columns
}

func (l *joinLowering) arrangeSides() (err error) {
	needed := plan.Pipeline{Outputs: l.kept.Conditions}.Uses()
	columnsOf := func(side plan.Node) []*plan.Column {
		columns, _ := partition(side.Output(), func(c *plan.Column) bool { return l.afterJoin[c] || needed[c] })
		return columns
	}
	if l.kept.Left, err = l.arrange(l.left, l.leftKeys, columnsOf(l.node.Left)); err == nil && l.view == nil {
		l.kept.Right, err = l.arrange(l.right, l.rightKeys, columnsOf(l.node.Right))
	}
	return err
}

// finish adds the join's stage, and returns the branch that starts from its rows.
func (l *joinLowering) finish() *branch {
	k := l.kept
	o := &origin{name: k.LeftName + " joined to " + k.RightName, entity: columnSet{}, notNull: columnSet{}}
	for _, key := range l.leftKeys {
		part := columnSet{}
		if column, ok := key.(*plan.Column); ok {
			part.add(column)
		}
		o.keys = append(o.keys, part)
	}
	for _, column := range slices.Concat(l.stored(l.node.Left), l.stored(l.node.Right)) {
		slot, ofLeft := plan.Slot{Index: 1 + len(k.Values)}, l.readsLeft(column)
		switch {
		case ofLeft && l.isLeftTime(column) && k.Reach.Newest >= 0, !ofLeft && l.isRightTime(column) && k.Reach.Oldest <= 0 && !k.Outer:
			slot = plan.Slot{Kind: plan.SlotTime}
		case ofLeft && inEvery(l.left, (*branch).isArrival, column):
			slot = plan.Slot{Kind: plan.SlotArrival}
		default:
			k.Values = append(k.Values, column)
		}
		o.source.Columns, o.source.Slots = append(o.source.Columns, column), append(o.source.Slots, slot)
		if ofLeft && inEvery(l.left, (*branch).isEntity, column) {
			o.entity.add(column)
		}
		if ofLeft && inEvery(l.left, (*branch).isNeverNull, column) {
			o.notNull.add(column)
		}
	}
	o.joinedTime = &plan.Column{Name: joinedTimeName, T: types.TimestampTZ}
	o.source.Columns, o.source.Slots = append(o.source.Columns, o.joinedTime), append(o.source.Slots, plan.Slot{Kind: plan.SlotTime})
	steps := plan.Pipeline{Outputs: slices.Concat(k.Conditions, k.Values)}
	stage := &plan.Stage{Join: k, Signature: fmt.Sprintf("join %d to %d within %v %v %v, %d conditions: %s",
		k.Left.Timeline, k.Right.Timeline, k.Reach, k.Nearest, k.Outer, len(k.Conditions), signatureOf(steps, k.Left, k.Right))}
	if l.view != nil {
		stage.Signature += fmt.Sprint(" of view ", l.view.Relation.ID)
	}
	o.source.Timeline = l.addStage(stage)
	stage.Lineage = l.lineage.With(plan.Lineage{Joins: []catalog.ID{o.source.Timeline}}, 0)
	o.lineage = stage.Lineage
	l.joined.origin = o
	return l.joined
}
