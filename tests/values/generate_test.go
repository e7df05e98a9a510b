package values

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
)

var (
	valuesFlag = flag.Int("values", 200, "values to draw for each type")
	seedFlag   = flag.Uint64("seed", 1, "seed of the random values")
)

type generator struct{ *rand.Rand }

func newGenerator(t types.Type) generator {
	return generator{rand.New(rand.NewPCG(*seedFlag, uint64(t.OID())))}
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// repeated joins up to most results of next.
func (g generator) repeated(most int, separator string, next func() string) string {
	parts := make([]string, g.IntN(most+1))
	for i := range parts {
		parts[i] = next()
	}
	return strings.Join(parts, separator)
}

func (g generator) digits(most int) string {
	return g.repeated(most, "", func() string { return g.pick("0", "0", "1", "2", "4", "5", "7", "9", "9") })
}

func (g generator) inputs(t types.Type) []string {
	inputs := make([]string, *valuesFlag)
	for i := range inputs {
		inputs[i] = g.input(t)
	}
	return inputs
}

// input draws text that is nearly always valid, and often equal or close to another draw.
func (g generator) input(t types.Type) string {
	if t.Array {
		quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
		return "{" + g.repeated(3, ",", func() string {
			element := `"` + quote.Replace(g.input(t.Elem())) + `"`
			return g.pick("NULL", element, element, element)
		}) + "}"
	}
	switch t.Kind {
	case types.KindBool:
		return g.pick("t", "false", "YES", "off")
	case types.KindInt2, types.KindInt4, types.KindInt8:
		return strconv.FormatInt(int64(g.Uint64())>>(64-1-g.IntN(8*int(t.WireSize()))), 10)
	case types.KindFloat4:
		return g.pick(g.decimal(), fmt.Sprint(math.Float32frombits(g.Uint32())), fmt.Sprint(g.Uint32()>>g.IntN(12)))
	case types.KindFloat8:
		return g.pick(g.decimal(), fmt.Sprint(math.Float64frombits(g.Uint64())), fmt.Sprint(g.Uint64()>>g.IntN(12)))
	case types.KindNumeric:
		return g.decimal()
	case types.KindUUID:
		return fmt.Sprintf("%016x%016x", g.Uint64()>>g.IntN(65), g.Uint64())
	case types.KindBytea:
		return `\x` + g.repeated(4, "", func() string { return g.pick("00", "01", "ff", "5c") })
	case types.KindDate, types.KindTimestamp, types.KindTimestampTZ:
		return g.timestamp()
	case types.KindInterval:
		return g.interval()
	case types.KindJSON, types.KindJSONB:
		return g.json(3)
	}
	return g.repeated(5, "", func() string { return g.pick("a", "b", " ", "é", "😀", `"`, `\`, ",", "{", "null", "\x01") })
}

func (g generator) decimal() string {
	most := 1 + g.IntN(2)*g.IntN(24)
	number := g.pick("", "", "-") + "0" + g.digits(most) + g.pick("", "."+g.digits(most)) + g.pick("", "", fmt.Sprint("e", g.IntN(60)-30))
	if g.IntN(20) == 0 {
		return g.pick("NaN", "Infinity", "-Infinity")
	}
	return number
}

func (g generator) timestamp() string {
	at := time.UnixMicro(g.Int64N(9e15) - 4e15).UTC()
	if g.IntN(2) == 0 { // a Sunday morning in a month when clocks change
		at = time.Date(1995+g.IntN(50), []time.Month{3, 4, 10, 11}[g.IntN(4)], 1+g.IntN(31), g.IntN(4), 15*g.IntN(4), 0, 0, time.UTC)
		at = at.AddDate(0, 0, -int(at.Weekday()))
	}
	date := g.pick("2006-01-02", "2006-01-02", "2006-01-02", "2006-01-02", "20060102", "1/2/2006", "Jan 2, 2006", "2 January 06", "2006.002",
		"02-Jan-2006", "Mon Jan 2 2006")
	clock := g.pick("", " 15:04", " 15:04:05", " 15:04:05.999999", "T15:04:05.000", " 3:04:05 PM", " 150405")
	zone := g.pick("", "", "", "", "Z", "+00", "-08", "+05:30", " -0330", " PST", " Europe/Dublin", " america/sao_paulo", " BC")
	if clock == "" && zone != "" {
		clock = " 00:00"
	}
	return at.Format(date+clock) + zone
}

func (g generator) interval() string {
	number := func() string { return g.pick("", "", "-") + "0" + g.digits(3) + g.pick("", "", ".5"+g.digits(7)) }
	parts := func(units ...string) (text string) {
		for _, unit := range units {
			text += g.pick("", number()+unit)
		}
		return text
	}
	return g.pick(
		g.pick("", "@ ")+parts(" years ", " mon ", "w ", "d ", " hr ", "m ", " seconds ")+g.pick("", "", "ago"),
		parts(" months ", " days ")+fmt.Sprintf("%s%d:%02d:%02d.%s1", g.pick("", "-", "+"), g.IntN(120), g.IntN(60), g.IntN(60), g.digits(6)),
		"P"+parts("Y", "M", "W", "D")+"T"+parts("H", "M", "S"),
		g.pick("1 mon", "30 days", "720:00", "29 days 24h", "-1 day 24h", "0"),
	)
}

func (g generator) json(depth int) string {
	text := func() string {
		return `"` + g.repeated(2, "", func() string { return g.pick("a", "b", "é", `\u00e9`, `\n`, `\"`, `\/`, "]") }) + `"`
	}
	switch choice := g.IntN(4); {
	case depth > 0 && choice == 0:
		return "[" + g.repeated(3, g.pick(",", " , "), func() string { return g.json(depth - 1) }) + "]"
	case depth > 0 && choice == 1:
		return "{ " + g.repeated(3, ",", func() string { return text() + ":" + g.json(depth-1) }) + "}"
	}
	return g.pick("null", "true", "false", text(), text(), g.pick("0", "-0", "1", "-12")+g.pick("", ".0", ".50")+g.pick("", "e2", "E-3"))
}

// damage drops, repeats or replaces one byte.
func (g generator) damage(input string, replacements ...string) string {
	if input == "" {
		return g.pick(replacements...)
	}
	i := g.IntN(len(input))
	return input[:i] + g.pick("", input[i:i+1]+input[i:i+1], g.pick(replacements...)) + input[i+1:]
}
