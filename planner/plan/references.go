package plan

import "slices"

// ColumnsOf returns each column that e reads, once, the outer references of its subqueries included.
func ColumnsOf(e Expr) []*Column {
	var r references
	r.addExpr(e)
	return r.free()
}

// OuterColumns returns each column that a plan reads and none of its nodes makes.
func OuterColumns(root Node) []*Column {
	var r references
	r.addPlan(root)
	return r.free()
}

// references finds the columns that are read but not made. A column is
// made in one place only, so the two sets need no scopes.
type references struct {
	read []*Column
	made map[*Column]bool
}

func (r *references) addMade(columns ...*Column) {
	if r.made == nil {
		r.made = map[*Column]bool{}
	}
	for _, column := range columns {
		r.made[column] = true
	}
}

func (r *references) addExpr(e Expr) {
	Walk(e, func(e Expr) bool {
		if subquery, ok := e.(*Subquery); ok {
			r.addPlan(subquery.Plan)
		}
		return r.note(e)
	})
}

func (r *references) note(e Expr) bool {
	switch e := e.(type) {
	case *Column:
		r.read = append(r.read, e)
	case *Let:
		r.addMade(e.Column)
	}
	return true
}

func (r *references) addPlan(root Node) {
	WalkNodes(root, func(n Node) {
		for _, slot := range ExprSlots(n) {
			Walk(*slot, r.note)
		}
		switch n := n.(type) {
		case *Filter, *Join, *Sort, *Limit, *Distinct, *SetOp, *PassKeys:
		case *Project:
			for i, column := range n.Columns {
				if n.Exprs[i] != column {
					r.addMade(column)
				}
			}
		case *Aggregate:
			for i, column := range n.Output() {
				if i >= len(n.Keys) || n.Keys[i] != column {
					r.addMade(column)
				}
			}
		default:
			r.addMade(n.Output()...)
		}
	})
}

func (r *references) free() []*Column {
	if len(r.read) <= 1 && r.made == nil {
		return r.read
	}
	return slices.DeleteFunc(r.read, func(column *Column) bool {
		known := r.made[column]
		r.addMade(column)
		return known
	})
}
