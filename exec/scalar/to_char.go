package scalar

import (
	"cmp"
	"time"

	"github.com/lookbackdb/lookback/exec/scalar/template"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("to_char({timestamp,timestamptz}, text)", withTemplate(template.CompileTime, timeToChar))
	register("to_char(interval, text)", withTemplate(template.CompileTime, func(c *call, t template.Time, v types.Interval) ([]byte, error) {
		if v.IsInf() || len(c.args[1].Bytes(c.row)) == 0 {
			return nil, errNull
		}
		return t.AppendInterval(c.buffer(), v)
	}))
	register("to_char({int4,int8}, text)", withTemplate(template.CompileNumber, func(c *call, n *template.Number, x int64) ([]byte, error) {
		return n.AppendDecimal(c.buffer(), types.DecimalFromInt(x))
	}))
	register("to_char(numeric, text)", withTemplate(template.CompileNumber, func(c *call, n *template.Number, d types.Decimal) ([]byte, error) {
		return n.AppendDecimal(c.buffer(), d)
	}))
	register("to_char({float4,float8}, text)", withTemplate(template.CompileNumber, func(c *call, n *template.Number, x float64) ([]byte, error) {
		return n.AppendFloat(c.buffer(), x, 8*int(c.sig.Args[0].WireSize()))
	}))
	register("{to_timestamp,to_date}(text, text)", withTemplate(template.CompileTime, timeFromChar))
}

// withTemplate lifts a function of the first argument and the template that the second spells.
func withTemplate[T any, A, R value](compile func(string) (T, error), f func(*call, T, A) (R, error)) factory {
	return stateful(func(*fn.Signature) factory {
		var templates lastLookup[T]
		return binary(func(c *call, a A, text []byte) (r R, err error) {
			compiled, err := templates.get(text, compile)
			if err != nil {
				return r, err
			}
			return f(c, compiled, a)
		})
	})
}

func timeToChar(c *call, t template.Time, micros int64) ([]byte, error) {
	if types.IsInfinite(micros) || len(c.args[1].Bytes(c.row)) == 0 {
		return nil, errNull
	}
	var zone *time.Location
	if c.sig.Args[0].Kind == types.KindTimestampTZ {
		zone = c.zone()
	}
	return t.AppendTimestamp(c.buffer(), micros, zone)
}

func timeFromChar(c *call, t template.Time, text string) (int64, error) {
	parsed, err := t.Parse(text)
	switch {
	case err != nil:
		return 0, err
	case c.sig.Result.Kind == types.KindDate:
		return types.CheckDate(parsed.Days)
	}
	return types.TimestampAt(parsed.Days, parsed.Clock, cmp.Or(parsed.Zone, c.zone()))
}
