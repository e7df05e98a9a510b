package planner

import (
	"maps"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
)

// Role is what a column does to tell a relation's rows apart. It is empty for a feature or any other value.
type Role string

// The roles, as lookback.columns spells them.
const (
	RoleKey         Role = "key"
	RoleEventTime   Role = "event time"
	RoleWindowStart Role = "window start"
	RoleWindowEnd   Role = "window end"
)

// Trace says what a relation's columns are for and where they come from, so that a tool can go from a key to its events.
type Trace struct {
	// Roles and Origins have an entry for each column.
	Roles   []Role
	Origins [][]Origin
	// Events are the nearest relations upstream that show an event time.
	Events []*catalog.Relation
}

// Tracer makes traces under one catalog. It only describes: no plan depends on it.
type Tracer struct {
	ctx    *Context
	traces map[catalog.ID]*Trace
}

// NewTracer returns a tracer that checks no privileges.
func NewTracer(ctx *Context) *Tracer { return &Tracer{ctx: ctx, traces: map[catalog.ID]*Trace{}} }

// Trace gives no role or origin where it finds none, as for a plain view that no longer binds.
func (t *Tracer) Trace(r *catalog.Relation) *Trace {
	if known := t.traces[r.ID]; known != nil {
		return known
	}
	trace := &Trace{Roles: make([]Role, len(r.Columns)), Origins: make([][]Origin, len(r.Columns))}
	t.traces[r.ID] = trace
	if r.Query != "" {
		t.traceView(r, trace)
	}
	if r.Events && !r.Aggregates && !r.Computed {
		clear(trace.Roles)
		for column, role := range map[int]Role{r.Key: RoleKey, r.Time: RoleEventTime} {
			if column != catalog.NoColumn {
				trace.Roles[column] = role
			}
		}
	}
	return trace
}

func (t *Tracer) traceView(view *catalog.Relation, trace *Trace) {
	query, err := ParseView(view)
	if err != nil {
		return
	}
	bound, err := Bind(&Context{Catalog: t.ctx.Catalog.ForView(view), Zone: t.ctx.Zone, Evaluate: t.ctx.Evaluate}, query)
	if err != nil || len(bound.Fields) != len(view.Columns) {
		return
	}
	f := &flow{Tracer: t, links: map[*plan.Column]*link{}, origins: map[*plan.Column][]Origin{}, events: map[catalog.ID]*catalog.Relation{}}
	var nodes []plan.Node
	plan.WalkNodes(bound.Root, func(n plan.Node) { nodes = append(nodes, n) })
	// A join may compare what the joins under it have merged.
	for _, node := range slices.Backward(nodes) {
		f.note(node)
	}
	for i, column := range bound.Root.Output()[:len(view.Columns)] {
		trace.Roles[i], trace.Origins[i] = f.roleOf(column), f.originsOf(column)
	}
	for _, id := range slices.Sorted(maps.Keys(f.events)) {
		trace.Events = append(trace.Events, f.events[id])
	}
}

// flow is how values pass through one bound query.
type flow struct {
	*Tracer
	links   map[*plan.Column]*link
	origins map[*plan.Column][]Origin
	events  map[catalog.ID]*catalog.Relation
}

// link is what is known of one column.
type link struct {
	// from computes it, with one expression for each arm of a UNION.
	from []plan.Expr
	// equals are the columns that a join compares it with. leader is one of them from further left.
	equals []*plan.Column
	leader *plan.Column
	// role and origins are set where the column starts.
	role    Role
	origins []Origin
	grouped bool
	inTable bool
}

func (f *flow) link(column *plan.Column) *link {
	if f.links[column] == nil {
		f.links[column] = new(link)
	}
	return f.links[column]
}

func (f *flow) note(node plan.Node) {
	switch n := node.(type) {
	case *plan.Scan:
		f.noteScan(n)
	case *plan.Project:
		f.noteSources(n.Columns, n.Exprs)
	case *plan.Shared:
		f.noteSources(n.Columns, columnExprs(n.Query.Output()))
	case *plan.Append:
		for _, arm := range n.Inputs {
			f.noteSources(n.Columns, columnExprs(arm.Output()))
		}
	case *plan.Aggregate:
		f.noteSources(n.Groups, n.Keys)
		for _, group := range n.Groups {
			f.link(group).grouped = true
		}
	case *plan.Windows:
		f.link(n.Start).role, f.link(n.End).role = RoleWindowStart, RoleWindowEnd
	case *plan.Join:
		f.noteJoin(n)
	}
}

func (f *flow) noteJoin(join *plan.Join) {
	isKey := func(column *plan.Column) bool { return f.roleOf(column) == RoleKey }
	rightKeys := newColumnSet(slices.DeleteFunc(slices.Clone(join.Right.Output()), func(column *plan.Column) bool { return !isKey(column) })...)
	for i := range join.LeftKeys {
		f.noteEqual(join, join.LeftKeys[i], join.RightKeys[i])
	}
	for _, condition := range splitConditions(join.Conditions) {
		if call, ok := callNamed(condition, "=", 2); ok {
			f.noteEqual(join, call.Args[0], call.Args[1])
		}
	}
	if slices.ContainsFunc(join.Left.Output(), isKey) {
		return
	}
	// A table has no key, and takes that of the first keyed relation that is joined to it.
	for _, column := range join.Left.Output() {
		if l := f.link(column); l.inTable && slices.ContainsFunc(l.equals, func(other *plan.Column) bool { return rightKeys[other] }) {
			l.role = RoleKey
		}
	}
}

func (f *flow) noteSources(columns []*plan.Column, exprs []plan.Expr) {
	for i, column := range columns {
		if exprs[i] != column {
			f.link(column).from = append(f.link(column).from, exprs[i])
		}
	}
}

func (f *flow) noteEqual(join *plan.Join, a, b plan.Expr) {
	left, right := f.shownBy(a), f.shownBy(b)
	onLeft := newColumnSet(join.Left.Output()...)
	if onLeft[right] {
		left, right = right, left
	}
	if left != nil && right != nil && onLeft[left] && !onLeft[right] {
		f.link(left).equals, f.link(right).equals = append(f.link(left).equals, right), append(f.link(right).equals, left)
		f.link(right).leader = left
	}
}

// shownBy returns the column that e merely shows, or nil. FULL JOIN USING shows its two through COALESCE.
func (f *flow) shownBy(e plan.Expr) *plan.Column {
	if merged, ok := e.(*plan.Coalesce); ok && len(merged.Args) == 2 {
		if left, right := f.shownBy(merged.Args[0]), f.shownBy(merged.Args[1]); left != nil && slices.Contains(f.link(left).equals, right) {
			return left
		}
	}
	column, _ := withoutWidening(e).(*plan.Column)
	return column
}

func (f *flow) roleOf(column *plan.Column) Role {
	if column == nil {
		return ""
	}
	l := f.link(column)
	role := l.role
	if l.leader != nil {
		role = f.roleOf(l.leader)
	} else if len(l.from) > 0 {
		role = f.roleOf(f.shownBy(l.from[0]))
	}
	if l.grouped && role != RoleWindowStart && role != RoleWindowEnd {
		return RoleKey
	}
	return role
}
