package oracle_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/lookbackdb/lookback/tests/harness"
)

const (
	null   = harness.Null
	second = int64(time.Second / time.Microsecond)
	minute = 60 * second
	hour   = 60 * minute
	// Events fall in the span that follows origin, 2026-03-01 00:00 UTC.
	origin = 1772323200 * second
	span   = 4 * hour

	eventColumns = "id bigint, k text %s, ts timestamptz %s, g text, n integer, x double precision, y double precision, d numeric, b boolean, c text"
)

var keys = []string{"busy", "steady", "a:b", "a", "", "rare"}

// event is a row of the stream. A nil field is NULL.
type event struct {
	// id rises with arrival.
	id int64
	k  string
	ts int64
	// g is a second thing to group by.
	g *string
	n *int64
	// x is any float. y is a small multiple of 1/4, which PostgreSQL too can sum exactly.
	x, y *float64
	// cents is the numeric column d, times 100.
	cents *int64
	b     *bool
	c     *string
}

func byTimeAndArrival(a, b *event) int {
	return cmp.Or(cmp.Compare(a.ts, b.ts), cmp.Compare(a.id, b.id))
}

func (e *event) isTrue() bool { return e.b != nil && *e.b }

// cells spells the columns as results are spelled.
func (e *event) cells() []string {
	return []string{
		fmt.Sprint(e.id), e.k, timeText(e.ts), spell(e.g), spell(e.n), spell(e.x), spell(e.y), centsText(e.cents), spell(e.b), spell(e.c),
	}
}

func spell[T any](value *T) string {
	if value == nil {
		return null
	}
	switch v := any(*value).(type) {
	case float64:
		return floatText(v)
	case bool:
		return strconv.FormatBool(v)[:1]
	}
	return fmt.Sprint(*value)
}

// floatText is PostgreSQL's spelling, but for where the exponent starts.
func floatText(x float64) string {
	switch {
	case math.IsInf(x, 1):
		return "Infinity"
	case math.IsInf(x, -1):
		return "-Infinity"
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

func centsText(cents *int64) string {
	if cents == nil {
		return null
	}
	return strconv.FormatFloat(float64(*cents)/100, 'f', 2, 64)
}

func timeText(micros int64) string {
	return time.UnixMicro(micros).UTC().Format("2006-01-02 15:04:05.999999+00")
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func sometimesNull[T any](rng *rand.Rand, value T) *T {
	if rng.IntN(8) == 0 {
		return nil
	}
	return &value
}

// randomEvents returns events in their order of arrival, with no ids yet.
func randomEvents(rng *rand.Rand, count int) []*event {
	events := make([]*event, count)
	for i := range events {
		events[i] = randomEvent(rng)
	}
	switch jitter := map[*event]int64{}; rng.IntN(3) {
	case 0:
		for _, e := range events {
			jitter[e] = rng.Int64N(pick(rng, 1, 1, 1, minute, hour))
		}
		slices.SortFunc(events, func(a, b *event) int { return cmp.Compare(a.ts+jitter[a], b.ts+jitter[b]) })
	case 1:
		slices.SortFunc(events, func(a, b *event) int { return cmp.Compare(b.ts, a.ts) })
	}
	return events
}

func randomEvent(rng *rand.Rand) *event {
	e := &event{
		k: keys[0], ts: origin + rng.Int64N(span),
		g:     sometimesNull(rng, pick(rng, "c", "b:c", "B:C", "")),
		n:     sometimesNull(rng, pick(rng, rng.Int64N(7)-3, rng.Int64N(3000), math.MaxInt32-rng.Int64N(2))),
		y:     sometimesNull(rng, float64(rng.IntN(pick(rng, 8, 4000))-2)/4),
		cents: sometimesNull(rng, rng.Int64N(2_000_000)-500_000),
		b:     sometimesNull(rng, rng.IntN(3) > 0),
		c:     sometimesNull(rng, fmt.Sprint("c", rng.IntN(1+rng.IntN(12)))),
	}
	if share := rng.IntN(1000); share >= 650 {
		e.k = keys[1+min((share-650)/250, 1)+max(share-950, 0)/20+max(share-990, 0)/5]
	}
	// Round times make ties, and land on the edges of windows or just beside them.
	if rng.IntN(2) == 0 {
		e.ts += pick[int64](rng, 0, 0, 0, 1, -1) - e.ts%pick(rng, minute, 5*minute)
	}
	e.x = sometimesNull(rng, randomFloat(rng, e))
	return e
}

// randomFloat stays where a variance cannot overflow. Its oddities are kept to a few stretches of time, so that most windows have none.
func randomFloat(rng *rand.Rand, e *event) float64 {
	switch age := (e.ts - origin) / (10 * minute); {
	case age == 17 && rng.IntN(40) == 0:
		return pick(rng, math.NaN(), math.Inf(1), math.Inf(1), math.Inf(-1))
	case age%8 == 2 && rng.IntN(6) == 0:
		return pick(rng, 1e150, -1e150, 5e37, -5e37, 4e-41, 1e-150, 5e-324, 1<<53, math.Copysign(0, -1))
	case e.k == "steady":
		return 1e9 + rng.Float64()
	}
	return pick(rng, rng.NormFloat64(), math.Round(rng.Float64()*1e4)/100, 0)
}
