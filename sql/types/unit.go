package types

import "strings"

// Unit is a unit of time, as intervals, date_trunc and extract name them.
type Unit uint8

// The units, from the shortest.
const (
	NoUnit Unit = iota
	Microsecond
	Millisecond
	Second
	Minute
	Hour
	Day
	Week
	Month
	Quarter
	Year
	Decade
	Century
	Millennium
)

// UnitByName returns the unit with a lower-case name. As in PostgreSQL, only ten letters count.
func UnitByName(name string) Unit { return unitNames[name[:min(len(name), 10)]] }

var unitNames = func() map[string]Unit {
	names := map[string]Unit{}
	for unit, spellings := range []string{
		Microsecond: "us usec usecs usecond useconds microsecon",
		Millisecond: "ms msec msecs msecond mseconds millisecon",
		Second:      "s sec secs second seconds",
		Minute:      "m min mins minute minutes",
		Hour:        "h hr hrs hour hours",
		Day:         "d day days",
		Week:        "w week weeks",
		Month:       "mon mons month months",
		Quarter:     "qtr quarter",
		Year:        "y yr yrs year years",
		Decade:      "dec decs decade decades",
		Century:     "c cent century centuries",
		Millennium:  "mil mils millennia millennium",
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			names[spelling] = Unit(unit)
		}
	}
	return names
}()

// Interval returns one of the unit.
func (u Unit) Interval() Interval { return unitLengths[u] }

var unitLengths = [...]Interval{
	Microsecond: {Micros: 1}, Millisecond: {Micros: 1e3}, Second: {Micros: 1e6}, Minute: {Micros: 60e6}, Hour: {Micros: 3600e6},
	Day: {Days: 1}, Week: {Days: 7},
	Month: {Months: 1}, Quarter: {Months: 3}, Year: {Months: 12}, Decade: {Months: 120}, Century: {Months: 1200},
	Millennium: {Months: 12000},
}
