package calendar

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // so that zones work on a machine without a zone database
)

// Offset returns the microseconds by which a zone is east of UTC at an instant. A nil zone is UTC.
func Offset(zone *time.Location, utc int64) int64 {
	if zone == time.UTC || zone == nil {
		return 0
	}
	return lookUpOffset(zone, utc)
}

func lookUpOffset(zone *time.Location, utc int64) int64 {
	_, seconds := time.UnixMicro(utc).In(zone).Zone()
	return int64(seconds) * Second
}

// ToLocal returns what the zone's clocks read at an instant.
func ToLocal(zone *time.Location, utc int64) int64 { return utc + Offset(zone, utc) }

// ToUTC returns the instant at which the zone's clocks read local. As in PostgreSQL, a reading
// that occurs twice takes the offset after the change, and one that is skipped the offset before.
func ToUTC(zone *time.Location, local int64) int64 {
	if zone == time.UTC || zone == nil {
		return local
	}
	before, after := lookUpOffset(zone, local-Day), lookUpOffset(zone, local+Day)
	if before == after || lookUpOffset(zone, local-after) == after {
		return local - after
	}
	return local - before
}

// FixedOffset returns the offset of a zone that never changes it.
func FixedOffset(zone *time.Location) (int64, bool) {
	if zone == time.UTC || zone == nil {
		return 0, true
	}
	start, end := time.Unix(0, 0).In(zone).ZoneBounds()
	return lookUpOffset(zone, 0), start.IsZero() && end.IsZero()
}

// zones caches the database's zones by lower-case name. Only real zones enter, so it stays small.
var zones sync.Map

var (
	zoneName  = regexp.MustCompile(`^[a-z][a-z0-9_+-]{0,30}(/[a-z0-9_+-]{1,30}){0,2}$`)
	zoneWord  = regexp.MustCompile(`[a-z]+`)
	posixZone = regexp.MustCompile(`^(<[^>]{0,30}>|[a-z]{0,30})([+-]?)(\d{1,3})(?::(\d\d?)(?::(\d\d?))?)?$`)
)

// Zone returns a zone of the IANA database, named in any case, or a POSIX fixed
// zone such as UTC+3, whose offset counts west. It returns nil if there is none.
func Zone(name string) *time.Location {
	name = strings.ToLower(name)
	if name == "utc" {
		return time.UTC
	}
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location)
	}
	// "Local" and "localtime" would make a result depend on the machine.
	if zoneName.MatchString(name) && !strings.HasPrefix(name, "local") {
		for _, spelling := range []string{zoneWord.ReplaceAllStringFunc(name, capitalize), strings.ToUpper(name)} {
			if zone, err := time.LoadLocation(spelling); err == nil {
				zones.Store(name, zone)
				return zone
			}
		}
	}
	return fixedPOSIXZone(name)
}

// capitalize spells one word of a zone's name as the database does, which Go cannot list.
func capitalize(word string) string {
	const irregular = "of es au US GMT UTC UCT GB ACT NSW LHI IN McMurdo ComodRivadavia " +
		"DumontDUrville DeNoronha BajaNorte BajaSur EasterIsland"
	for spelling := range strings.FieldsSeq(irregular) {
		if strings.EqualFold(word, spelling) {
			return spelling
		}
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

const maxOffsetHours = 167

func fixedPOSIXZone(name string) *time.Location {
	parts := posixZone.FindStringSubmatch(name)
	if parts == nil {
		return nil
	}
	hours, _ := strconv.Atoi(parts[3])
	minutes, _ := strconv.Atoi(parts[4]) // 0 if absent
	seconds, _ := strconv.Atoi(parts[5])
	if hours > maxOffsetHours || minutes > 59 || seconds > 60 {
		return nil
	}
	east := hours*3600 + minutes*60 + seconds
	if parts[2] != "-" {
		east = -east
	}
	return time.FixedZone(strings.ToUpper(name), east)
}

// ZoneAtHours returns the zone that is a number of hours east, under PostgreSQL's name for it, or nil.
func ZoneAtHours(hours float64) *time.Location {
	if !(math.Abs(hours) < maxOffsetHours+1) {
		return nil
	}
	east := int(hours * 3600)
	offset := string(AppendOffset(nil, int64(east)*Second, false))
	opposite := "-"
	if east < 0 {
		opposite = "+"
	}
	return time.FixedZone(fmt.Sprintf("<%s>%s%s", offset, opposite, offset[1:]), east)
}

// Abbreviation returns the zone of a lower-case abbreviation in common use, or nil.
func Abbreviation(name string) *time.Location { return abbreviations()[name] }

// abbreviations follow PostgreSQL's default set where one has several meanings: CST is American and IST is Israel's.
var abbreviations = sync.OnceValue(func() map[string]*time.Location {
	byMinutesEast := map[int]string{
		-600: "hst", -540: "akst", -480: "pst akdt", -420: "mst pdt", -360: "cst mdt", -300: "est cdt cot pet act",
		-240: "ast edt bot", -210: "nst", -180: "adt brt bra uyt clst", -150: "ndt", -120: "brst",
		0: "z zulu ut utc uct gmt wet", 60: "cet met mez bst wat wetdst", 120: "cest cetdst mest mesz eet sast ist",
		180: "eest eetdst eat idt", 210: "irt", 270: "aft", 300: "pkt uzt mvt", 345: "npt", 360: "bdt btt", 390: "mmt",
		420: "ict", 480: "awst hkt myt pht cct", 540: "jst kst", 570: "acst", 600: "aest chut pgt", 630: "acdt",
		660: "aedt", 720: "nzst nzt fjt", 780: "nzdt",
	}
	all := map[string]*time.Location{"msk": Zone("Europe/Moscow"), "sgt": Zone("Asia/Singapore"), "art": Zone("America/Buenos_Aires")}
	for minutes, names := range byMinutesEast {
		for name := range strings.FieldsSeq(names) {
			all[name] = time.FixedZone(strings.ToUpper(name), minutes*60)
		}
	}
	all["utc"] = time.UTC
	return all
})

// ZoneName returns the abbreviation in force at an instant.
func ZoneName(zone *time.Location, utc int64) string {
	name, _ := time.UnixMicro(utc).In(zone).Zone()
	// A fixed zone goes by its whole POSIX spelling, of which only the start is the abbreviation.
	if bracketed, ok := strings.CutPrefix(name, "<"); ok {
		name, _, _ = strings.Cut(bracketed, ">")
	} else if end := strings.IndexAny(name, "+-0123456789"); end > 0 {
		name = name[:end]
	}
	return name
}
