package planner

import (
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// commonTime is the one time, if there is one, at which some streams and views are all read.
type commonTime struct {
	// some says that there is a stream or a view.
	some bool
	// time is nil if they are read live, or at different times.
	time plan.Expr
	// lifted says that the times may differ only in having been lifted into different parameters.
	lifted bool
}

func (t commonTime) with(other commonTime) commonTime {
	switch {
	case !t.some:
		return other
	case !other.some || t.time != nil && plan.Equal(t.time, other.time):
		return t
	}
	compared := t.time != nil && other.time != nil && (hasLifted(t.time) || hasLifted(other.time))
	return commonTime{some: true, lifted: t.lifted || other.lifted || compared}
}

func hasLifted(e plan.Expr) bool {
	return plan.Contains(e, func(e plan.Expr) bool {
		param, ok := e.(*plan.Param)
		return ok && param.Index < 0
	})
}

// levelClock decides what now() means in one level, which is known only once all of FROM is bound.
type levelClock struct {
	common commonTime
	now    plan.Expr
	// asOf is that of the level's scope.
	asOf *readTime
	// standIn is now() until then, and readers are the nodes whose expressions may hold it.
	standIn *plan.Column
	readers []plan.Node
}

// enterLevel makes a bound FROM clause that of the level, and sets the level's clock by it.
func (s *scope) enterLevel(from *source) {
	level, clock := s.level, &s.level.clock
	level.columns, level.events = newColumnSet(from.node.Output()...), from.events
	clock.asOf = s.asOf
	if clock.common = from.time; level.columns.readBy(from.time.time) {
		clock.common.time = nil
	}
	switch outer := &s.outer.level.clock; {
	case clock.common.time != nil:
		clock.now = clock.common.time
	case !clock.common.some && outer.now != nil && outer.asOf == s.asOf:
		clock.now, clock.common.lifted = outer.now, outer.common.lifted
	default:
		clock.now = s.inheritedNow()
	}
	if clock.standIn == nil {
		return
	}
	s.comparedLiftedTimes = s.comparedLiftedTimes || clock.common.lifted
	for _, reader := range clock.readers {
		for _, slot := range plan.ExprSlots(reader) {
			*slot = substitution{clock.standIn: clock.now}.apply(*slot)
		}
	}
}

// inheritedNow is the time of the enclosing AS OF, or else that of the statement.
func (s *scope) inheritedNow() plan.Expr {
	if s.asOf != nil {
		return s.asOf.time
	}
	return &plan.Now{}
}

// now returns the value of now() in this place.
func (s *scope) now() (plan.Expr, error) {
	clock := &s.level.clock
	now := clock.now
	switch {
	case s.clause == asOfClause || s.clause == lengthClause:
		now = s.inheritedNow()
	case now == nil:
		if clock.standIn == nil {
			clock.standIn = &plan.Column{Name: "now", T: types.TimestampTZ}
		}
		now = clock.standIn
	default:
		s.comparedLiftedTimes = s.comparedLiftedTimes || clock.common.lifted
	}
	return now, s.charge(exprSize(now) - 1)
}
