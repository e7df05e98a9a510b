package oracle_test

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// randomTime is most often one that puts some event on the edge of a window, or a microsecond from it.
func (h *history) randomTime() int64 {
	if h.rng.IntN(5) == 0 {
		return origin - 10*minute + h.rng.Int64N(span+2*hour)
	}
	return pick(h.rng, h.events...).ts + pick[int64](h.rng, 0, 5, 10, 30, 60, 90, 120)*minute + pick[int64](h.rng, 0, 0, -1, 1)
}

// checkByKey looks up one group by its whole key, and some by the first part of theirs.
func (h *history) checkByKey(x *expectation, from string) {
	h.t.Helper()
	if x.key == nil {
		h.check(x, nil, "SELECT * FROM "+from)
		return
	}
	key := x.key(pick(h.rng, h.events...))
	var conditions []string
	var args []any
	for i, part := range key {
		if part == null {
			conditions = append(conditions, fmt.Sprintf("key%d IS NULL", i))
		} else {
			args = append(args, part)
			conditions = append(conditions, fmt.Sprintf("key%d = $%d", i, len(args)))
		}
	}
	h.check(x, func(other []string) bool { return slices.Equal(other[:len(key)], key) },
		"SELECT * FROM "+from+" WHERE "+strings.Join(conditions, " AND "), args...)
	some := []string{pick(h.rng, keys[1:]...), pick(h.rng, keys[1:]...), "b:c", "absent"}
	h.check(x, func(other []string) bool { return slices.Contains(some, other[0]) }, "SELECT * FROM "+from+" WHERE key0 = ANY($1)", some)
}

// checkLive moves the clock on and reads a view by key. It favours the first few, so that what the server caches of them is put to use.
func (h *history) checkLive() {
	h.t.Helper()
	// The server's clock may be ahead by a second and by a microsecond a commit.
	now := h.clock.Now().UnixMicro() + 2*second + h.rng.Int64N(4*minute)
	if h.rng.IntN(2) == 0 {
		now += minute - now%minute
	}
	h.clock.Set(time.UnixMicro(now))
	s := h.created[h.rng.IntN(pick(h.rng, 2, len(h.created)))]
	h.checkByKey(h.expect(s, now), s.name)
}

// checkAsOf reads a shape at one time in every way.
func (h *history) checkAsOf(s shape, t int64) {
	h.t.Helper()
	x, asOf := h.expect(s, t), " AS OF TIMESTAMP '"+timeText(t)+"'"
	h.check(x, nil, "SELECT * FROM "+s.name+" AS OF TIMESTAMP $1", time.UnixMicro(t))
	h.checkByKey(x, s.name+asOf)
	h.check(x, nil, pick(h.rng, "SELECT * FROM plain_"+s.name, s.adHocQuery())+asOf)
	if s.split != nil {
		h.checkByWindow(x, s.name+asOf)
	}
}

// checkByWindow bounds the starts or the ends of fixed windows, most often at one that exists.
func (h *history) checkByWindow(x *expectation, from string) {
	h.t.Helper()
	column, bounds := len(x.keys)+h.rng.IntN(2), []string{timeText(h.randomTime())}
	for _, g := range x.groups {
		bounds = append(bounds, g.key[column])
	}
	slices.Sort(bounds)
	// Times as timeText spells them sort as text.
	low, high := pick(h.rng, bounds...), pick(h.rng, bounds...)
	low, high = min(low, high), max(low, high)
	for condition, holds := range map[string]func(string) bool{
		"key%[1]d >= $1 AND key%[1]d < $2": func(at string) bool { return at >= low && at < high },
		"key%[1]d > $1 AND key%[1]d <= $2": func(at string) bool { return at > low && at <= high },
	} {
		h.check(x, func(key []string) bool { return holds(key[column]) }, "SELECT * FROM "+from+" WHERE "+fmt.Sprintf(condition, column), low, high)
	}
}

// checkPointInTime joins a shape to labels that each have their own time, in no order and with repeats.
func (h *history) checkPointInTime(s shape) {
	h.t.Helper()
	var moments []time.Time
	for range 4 {
		moments = append(moments, time.UnixMicro(h.randomTime()))
	}
	moments = append(moments, moments[0])
	key, on := pick(h.rng, keys...), "true"
	var wanted func([]string) bool
	if len(s.keys) > 0 && s.keys[0] == "k" {
		on, wanted = "f.key0 = l.k", func(other []string) bool { return other[0] == key }
	}
	sql := "SELECT l.n, f.* FROM (SELECT *, $2::text AS k FROM unnest($1::timestamptz[]) WITH ORDINALITY l (at, n)) l JOIN " +
		s.name + " f AS OF TIMESTAMP l.at ON " + on
	rows := map[string][][]string{}
	for _, row := range read(h.t, h.conn, sql, moments, key).rows {
		rows[row[0]] = append(rows[row[0]], row[1:])
	}
	for i, at := range moments {
		h.checkResult(h.expect(s, at.UnixMicro()), wanted, rows[fmt.Sprint(i+1)], fmt.Sprint("label ", i+1, " of ", moments, " for ", key))
	}
}
