package planner

import (
	"math"
	"math/big"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// mirrored gives the comparison that holds with its sides swapped.
var mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}

// anyTime is a window with neither edge, which unlike plan.AllTime reaches into the future.
var anyTime = plan.Window{Oldest: math.MaxInt64, Newest: -math.MaxInt64}

func usesNow(e plan.Expr) bool {
	return plan.Contains(e, func(e plan.Expr) bool {
		_, ok := e.(*plan.Now)
		return ok
	})
}

func errNowBeforeAggregation() error {
	return notIncremental("now() in this place: a row's part in the result would change as time passes").
		WithHint("Before aggregation, now() can only bound the event time in WHERE or FILTER, as in FILTER (WHERE ts > now() - interval '7 days'). " +
			"After it, as in now() - max(ts), it can be used freely.")
}

// windowOf reads a condition that uses now() as one edge of a rolling window.
func windowOf(condition plan.Expr, isTime func(plan.Expr) bool) (plan.Window, error) {
	call, ok := condition.(*plan.Call)
	if !ok || mirrored[call.Fn.Name] == "" || len(call.Args) != 2 {
		return plan.Window{}, errNowBeforeAggregation()
	}
	// Move everything to the left: sum op 0.
	sum := timeSum{isTime: isTime, linear: true}
	sum.add(call.Args[0], 1)
	sum.add(call.Args[1], -1)
	op := call.Fn.Name
	if sum.times < 0 {
		op, sum.times, sum.nows = mirrored[op], -sum.times, -sum.nows
		sum.micros.Neg(&sum.micros)
	}
	switch {
	case !sum.linear || sum.times != 1 || sum.nows != -1:
		return plan.Window{}, errNowBeforeAggregation()
	case sum.hasMonths:
		return plan.Window{}, types.Errorf(types.InvalidParameterValue,
			"a rolling window needs a fixed length, and months and years have none").WithHint("Use days, as in '30d'.")
	}
	// Now it reads: time op now - age.
	age := int64(math.MaxInt64-1) * int64(sum.micros.Sign())
	if sum.micros.BitLen() < 63 {
		age = sum.micros.Int64()
	}
	window := anyTime
	switch op {
	case ">":
		window.Oldest = age - 1
	case ">=":
		window.Oldest = age
	case "<":
		window.Newest = age + 1
	case "<=":
		window.Newest = age
	default:
		window = plan.Window{Oldest: age, Newest: age}
	}
	return window, nil
}

// timeSum is an expression as a multiple of the event time, a multiple of now() and a constant.
type timeSum struct {
	isTime            func(plan.Expr) bool
	times, nows       int64
	micros            big.Int
	linear, hasMonths bool
}

func (s *timeSum) addMicros(count, unit, sign int64) {
	term := big.NewInt(count)
	s.micros.Add(&s.micros, term.Mul(term, big.NewInt(unit*sign)))
}

func (s *timeSum) add(e plan.Expr, sign int64) {
	const dayMicros = 24 * 3600 * 1e6
	switch e := withoutZoneCast(e).(type) {
	case *plan.Now:
		s.nows += sign
	case *plan.Const:
		if s.linear = s.linear && e.Type().Base() == types.IntervalType && !e.Value.IsNull(0); s.linear {
			interval := types.DecodeInterval(e.Value.Bytes(0))
			s.hasMonths = s.hasMonths || interval.Months != 0
			s.addMicros(int64(interval.Days), dayMicros, sign)
			s.addMicros(interval.Micros, 1, sign)
		}
	case *plan.Call:
		s.addCall(e, sign)
	default:
		s.times += sign
		s.linear = s.linear && s.isTime(e)
	}
}

func (s *timeSum) addCall(call *plan.Call, sign int64) {
	if len(call.Args) != 2 {
		s.linear = false
		return
	}
	s.add(call.Args[0], sign)
	switch length, isConst := call.Args[1].(*plan.Const); {
	case call.Fn.Name == "+":
		s.add(call.Args[1], sign)
	case call.Fn.Name == "-":
		s.add(call.Args[1], -sign)
	case call.Fn.Name == "window_floor" && isConst && !length.Value.IsNull(0):
		s.addMicros(length.Value.Ints[0], 1, -sign)
	default:
		s.linear = false
	}
}

// takeWindow splits conditions into the window that those with now() describe, and the rest.
func takeWindow(conditions []plan.Expr, isTime func(plan.Expr) bool) (plan.Window, []plan.Expr, error) {
	edges, rest := partition(splitConditions(conditions), usesNow)
	window := plan.AllTime
	for _, condition := range edges {
		edge, err := windowOf(condition, isTime)
		if err != nil {
			return window, nil, err
		}
		window = window.Intersect(edge)
	}
	return window, rest, nil
}
