package planner

import "github.com/lookbackdb/lookback/planner/plan"

// readOneEnd spares a lookup that is sorted by time and limited, such as a key's last ten events, from reading the rest.
func readOneEnd(limit *plan.Limit) {
	below := limit.Input
	if project, ok := below.(*plan.Project); ok {
		below = project.Input
	}
	sort, ok := below.(*plan.Sort)
	if !ok || limit.Count == nil || limit.Offset != nil || !isAtom(limit.Count) {
		return
	}
	key, below := sort.Keys[0].Expr, sort.Input
	if project, ok := below.(*plan.Project); ok {
		key, below = newSubstitution(project.Columns, project.Exprs).apply(key), project.Input
	}
	column, _ := key.(*plan.Column)
	if read, ok := below.(*plan.ReadRows); ok && len(read.Keys) > 0 && columnsOfRows(read).times[column] {
		read.End = &plan.End{Count: limit.Count, Latest: sort.Keys[0].Descending}
	}
}
