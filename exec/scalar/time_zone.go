package scalar

import (
	"time"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/calendar"
)

func init() {
	register("date::{timestamp,timestamptz}", unary(func(c *call, days int64) (int64, error) {
		return midnight(days, zoneOf(c.sig.Result, c.env))
	}))
	register("{timestamp,timestamptz}::date", unary(func(c *call, micros int64) (int64, error) {
		if types.IsInfinite(micros) {
			return micros, nil
		}
		days, _ := localDay(micros, zoneOf(c.sig.Args[0], c.env))
		return types.CheckDate(days)
	}))
	register("timestamp::timestamptz\ntimestamptz::timestamp\ntimezone({timestamp,timestamptz})", throughSessionZone)
	register("timezone(text, {timestamp,timestamptz})", stateful(throughNamedZone))
	register("timezone(interval, {timestamp,timestamptz})", binary(throughOffset))
}

// zoneOf returns the zone whose calendar applies to values of a type.
func zoneOf(t types.Type, env *Env) *time.Location {
	if t.Kind == types.KindTimestampTZ {
		return env.Zone
	}
	return time.UTC
}

// localDay returns the day and the time of day on a zone's clocks.
func localDay(micros int64, zone *time.Location) (days, clock int64) {
	return calendar.FloorDiv(calendar.ToLocal(zone, micros), calendar.Day)
}

func midnight(days int64, zone *time.Location) (int64, error) {
	if types.IsInfinite(days) {
		return days, nil
	}
	micros, err := types.TimestampAt(days, 0, zone)
	if err != nil {
		return 0, types.Errorf(types.DatetimeFieldOverflow, "date out of range for timestamp")
	}
	return micros, nil
}

// throughZone turns an instant into a zone's clock reading, or the reverse, as the wanted type says.
func throughZone(micros int64, zone *time.Location, want types.Type) (int64, error) {
	switch {
	case types.IsInfinite(micros):
		return micros, nil
	case want.Kind == types.KindTimestamp:
		return types.CheckTimestamp(calendar.ToLocal(zone, micros))
	}
	return types.CheckTimestamp(calendar.ToUTC(zone, micros))
}

func throughSessionZone(sig *fn.Signature) Kernel {
	same := identity(sig)
	convert := unary(func(c *call, micros int64) (int64, error) { return throughZone(micros, c.zone(), sig.Result) })(sig)
	return func(env *Env, args []*types.Vector, rows int, out *types.Vector) error {
		if env.Zone == time.UTC {
			return same(env, args, rows, out)
		}
		return convert(env, args, rows, out)
	}
}

func throughNamedZone(sig *fn.Signature) factory {
	var zones lastLookup[*time.Location]
	return binary(func(_ *call, name []byte, micros int64) (int64, error) {
		zone, err := zones.get(name, types.ZoneByName)
		if err != nil && !types.IsInfinite(micros) {
			return 0, err
		}
		return throughZone(micros, zone, sig.Result)
	})
}

func throughOffset(c *call, east types.Interval, micros int64) (int64, error) {
	switch {
	case types.IsInfinite(micros):
		return micros, nil
	case east.IsInf():
		return 0, types.Errorf(types.InvalidParameterValue, `interval time zone "%s" must be finite`, east)
	case east.Months != 0 || east.Days != 0:
		return 0, types.Errorf(types.InvalidParameterValue, `interval time zone "%s" must not include months or days`, east)
	}
	offset := east.Micros / calendar.Second * calendar.Second
	if c.sig.Result.Kind == types.KindTimestampTZ {
		offset = -offset
	}
	return addMicros(micros, offset)
}

// lastLookup remembers what one name meant, since an argument that names a zone, a unit or a template is nearly always constant.
type lastLookup[T any] struct {
	name  string
	value T
	valid bool
}

func (l *lastLookup[T]) get(name []byte, find func(string) (T, error)) (_ T, err error) {
	if !l.valid || l.name != string(name) {
		l.name = string(name)
		l.value, err = find(l.name)
		l.valid = err == nil
	}
	return l.value, err
}

// withZoneArgument gives f the zone that an argument names or, if the call stops short of it, that of the result's type.
func withZoneArgument(arg int, f func(*call, *time.Location) (int64, error)) factory {
	return stateful(func(sig *fn.Signature) factory {
		var zones lastLookup[*time.Location]
		return nullary(func(c *call) (int64, error) {
			if arg >= len(c.args) {
				return f(c, zoneOf(sig.Result, c.env))
			}
			zone, err := zones.get(c.args[arg].Bytes(c.row), types.ZoneByName)
			if err != nil {
				return 0, err
			}
			return f(c, zone)
		})
	})
}
