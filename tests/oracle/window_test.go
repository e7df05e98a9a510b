package oracle_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// window is the rows that an aggregate sees at time t, by time and arrival.
type window struct {
	rows       []*event
	t          int64
	x, y, n, d *sample
	xy, yn     *pairs
	sortedY    []float64
	c          []string
}

func colID(e *event) *int64  { return &e.id }
func colN(e *event) *int64   { return e.n }
func colD(e *event) *int64   { return e.cents }
func colX(e *event) *float64 { return e.x }
func colY(e *event) *float64 { return e.y }
func colC(e *event) *string  { return e.c }

func newWindow(rows []*event, t int64) *window {
	w := &window{rows: rows, t: t, c: present(rows, colC)}
	w.x, w.y = newSample(floats(rows, colX), 1), newSample(floats(rows, colY), 1)
	w.n, w.d = newSample(floats(rows, colN), 1), newSample(floats(rows, colD), 100)
	xy := where(rows, func(e *event) bool { return e.x != nil && e.y != nil })
	yn := where(rows, func(e *event) bool { return e.y != nil && e.n != nil })
	w.xy, w.yn = newPairs(floats(xy, colX), floats(xy, colY)), newPairs(floats(yn, colY), floats(yn, colN))
	w.sortedY = slices.Sorted(slices.Values(w.y.values))
	return w
}

func where(rows []*event, keep func(*event) bool) []*event {
	return slices.DeleteFunc(slices.Clone(rows), func(e *event) bool { return !keep(e) })
}

func present[T any](rows []*event, column func(*event) *T) (values []T) {
	for _, e := range rows {
		if value := column(e); value != nil {
			values = append(values, *value)
		}
	}
	return values
}

func floats[T int64 | float64](rows []*event, column func(*event) *T) (values []float64) {
	for _, value := range present(rows, column) {
		values = append(values, float64(value))
	}
	return values
}

func sumOf(rows []*event, column func(*event) *int64) (sum *int64) {
	for _, value := range present(rows, column) {
		sum = cmp.Or(sum, new(int64))
		*sum += value
	}
	return sum
}

const (
	least    = -1
	greatest = 1
)

// extreme returns the row at one end of a column's order, or a row of NULLs. NaN is greatest.
// A tie goes to the earliest row for the least, and to the latest for the greatest.
func extreme[T cmp.Ordered](rows []*event, column func(*event) *T, end int) *event {
	var best *event
	for _, e := range rows {
		if column(e) == nil {
			continue
		}
		if best == nil || cmp.Or(compareValues(*column(e), *column(best)), greatest) == end {
			best = e
		}
	}
	return cmp.Or(best, new(event))
}

func compareValues[T cmp.Ordered](a, b T) int {
	if a != a || b != b {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(a, b)
}

// extremeX takes -0 to be less than 0, so that the order of the rows does not matter.
func (w *window) extremeX(end int) string {
	x := extreme(w.rows, colX, end).x
	for _, other := range w.x.values {
		if other == *x && math.Signbit(other) == (end == least) {
			return floatText(other)
		}
	}
	return spell(x)
}

// anyIs is bool_or for true and bool_and for false.
func (w *window) anyIs(wanted bool) string {
	values := present(w.rows, func(e *event) *bool { return e.b })
	if len(values) == 0 {
		return null
	}
	return spell(new(slices.Contains(values, wanted) == wanted))
}

func arrayOf[T any](rows []*event, column func(*event) *T) string {
	var elements []string
	for _, e := range rows {
		elements = append(elements, spell(column(e)))
	}
	return enclose("{", elements, ",", "}")
}

func enclose(open string, elements []string, separator, end string) string {
	if len(elements) == 0 {
		return null
	}
	return open + strings.Join(elements, separator) + end
}

func tally[T comparable](values []T) map[T]int {
	counts := map[T]int{}
	for _, value := range values {
		counts[value]++
	}
	return counts
}

// commonest returns the most frequent values of c, and of equally frequent ones the least.
func (w *window) commonest(k int) []string {
	counts := tally(w.c)
	values := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	return values[:min(k, len(values))]
}

// histogram is jsonb, which puts shorter keys first.
func (w *window) histogram() string {
	counts := tally(w.c)
	var fields []string
	for _, value := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }) {
		fields = append(fields, fmt.Sprintf("%q: %d", value, counts[value]))
	}
	return enclose("{", fields, ", ", "}")
}

func (w *window) buckets(low, high float64) string {
	if len(w.sortedY) == 0 {
		return null
	}
	below, belowHigh := sort.SearchFloat64s(w.sortedY, low), sort.SearchFloat64s(w.sortedY, high)
	return fmt.Sprintf("{%d,%d,%d}", below, belowHigh-below, len(w.sortedY)-belowHigh)
}

func (w *window) percentile(q float64) string {
	if len(w.sortedY) == 0 {
		return null
	}
	position := float64(q * float64(len(w.sortedY)-1))
	low, high := w.sortedY[int(position)], w.sortedY[int(math.Ceil(position))]
	return floatText(low + float64((position-math.Floor(position))*(high-low)))
}

// digestAllows holds a quantile of y to the contract: exact up to 1,000 rows, and then within 1% in rank, or 0.1% in the tails.
func (w *window) digestAllows(q float64, got string) bool {
	x, err := strconv.ParseFloat(got, 64)
	if got == w.percentile(q) || err == nil && floatText(x) == w.percentile(q) {
		return true
	}
	allowed, n := 0.01, float64(len(w.sortedY))
	if q <= 0.01 || q >= 0.99 {
		allowed = 0.001
	}
	below, upTo := sort.SearchFloat64s(w.sortedY, x), sort.SearchFloat64s(w.sortedY, math.Nextafter(x, math.Inf(1)))
	return err == nil && len(w.rows) > 1000 && float64(below)/n <= q+allowed && float64(upTo)/n >= q-allowed
}

func (w *window) digestAllowsAll(got string, fractions ...float64) bool {
	var object map[string]json.Number
	if len(w.sortedY) == 0 || json.Unmarshal([]byte(got), &object) != nil {
		return len(w.sortedY) == 0 && got == null
	}
	return len(object) == len(fractions) &&
		!slices.ContainsFunc(fractions, func(q float64) bool { return !w.digestAllows(q, object[floatText(q)].String()) })
}

// decayAllows cannot ask for the last bit, since the weights are irrational.
func (w *window) decayAllows(halfLife int64, got string) bool {
	var sum, size float64
	for _, e := range w.rows {
		if e.y != nil {
			term := *e.y * math.Exp2(float64(e.ts-w.t)/float64(halfLife))
			sum, size = sum+term, size+math.Abs(term)
		}
	}
	if len(w.sortedY) == 0 {
		return got == null
	}
	return near(got, sum, 1e-12*size)
}

func near(got string, want, tolerance float64) bool {
	x, err := strconv.ParseFloat(got, 64)
	return err == nil && math.Abs(x-want) <= tolerance
}
