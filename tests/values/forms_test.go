package values

import (
	"os"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
)

var zones = []string{"UTC", "America/New_York", "Australia/Lord_Howe", "asia/kathmandu", "-3.5", "ABC+3"}

func everyType() (all []types.Type) {
	for _, t := range types.Scalars() {
		all = append(all, t, types.ArrayOf(t))
	}
	return all
}

// listed returns the inputs in a file of testdata, by type.
func listed(t testing.TB, name string) map[types.Type][]string {
	data, err := os.ReadFile("testdata/" + name)
	check(t, err)
	visible := strings.NewReplacer("∅", "", "␣", " ")
	inputs := map[types.Type][]string{}
	var current []types.Type
	for block := range strings.SplitSeq(string(data), "\n\n") {
		current = nil
		for line := range strings.SplitSeq(strings.TrimSpace(block), "\n") {
			switch {
			case strings.HasPrefix(line, "# "):
			case current == nil:
				for name := range strings.FieldsSeq(line[1 : len(line)-1]) {
					current = append(current, typeNamed(t, name))
				}
			default:
				for _, typ := range current {
					inputs[typ] = append(inputs[typ], strings.Split(visible.Replace(line), " ¦ ")...)
				}
			}
		}
	}
	return inputs
}

func TestEdgesReadAndPrintAsInPostgreSQL(t *testing.T) {
	for i, zone := range zones {
		o := newOracle(t, zone)
		for typ, inputs := range listed(t, "edges.txt") {
			if i == 0 || typ.Kind == types.KindTimestampTZ {
				o.compare(t, typ, o.compare(t, typ, inputs, textFormat, equal), binaryFormat, equal)
			}
		}
	}
}

func TestWhatOnlyPostgreSQLReadsIsRefused(t *testing.T) {
	o := newOracle(t, "UTC")
	for typ, inputs := range listed(t, "refused.txt") {
		o.compare(t, typ, inputs, textFormat, func(ours, theirs outcome) bool {
			return ours.code == types.FeatureNotSupported && theirs.code == ""
		})
	}
}

func TestGeneratedValuesReadAndPrintAsInPostgreSQL(t *testing.T) {
	run := func(o *oracle, typ types.Type) {
		inputs := newGenerator(typ).inputs(typ)
		valid := o.compare(t, typ, inputs, textFormat, equal)
		if len(valid) < len(inputs)/3 {
			t.Errorf("only %d of %d inputs of %s were valid", len(valid), len(inputs), typ)
		}
		o.compare(t, typ, valid, binaryFormat, equal)
	}
	o := newOracle(t, zones[0])
	for _, typ := range everyType() {
		run(o, typ)
	}
	for _, name := range []string{"numeric(8,3)", "numeric(4,-2)[]", "varchar(4)", "timestamp(0)", "timestamptz(2)", "interval(1)"} {
		run(o, typeNamed(t, name))
	}
	for _, zone := range zones[1:] {
		run(newOracle(t, zone), types.TimestampTZ)
	}
}

// Damaged input may be refused for another reason than PostgreSQL's, or though it is lenient. It may not be misread.
func TestDamagedValuesAreNeverMisread(t *testing.T) {
	o := newOracle(t, zones[1])
	for _, typ := range everyType() {
		g := newGenerator(typ)
		inputs := g.inputs(typ)
		var encoded []string
		for i, input := range inputs {
			encoded = append(encoded, g.damage(o.ours(t, typ, input, textFormat).binary, "\x00", "\x01", "\x7f", "\xff"))
			inputs[i] = g.damage(input, " ", "-", "+", ".", ":", ",", "_", "0", "9", "e", `"`, `\`, "}")
		}
		o.compare(t, typ, inputs, textFormat, func(ours, theirs outcome) bool { return ours.code != "" || ours == theirs })
		o.compare(t, typ, encoded, binaryFormat, func(ours, theirs outcome) bool {
			// The bytes of a NaN may differ, and so may the offset of a zone many thousands of years from now.
			return ours.code != "" || theirs.code == "" && (ours.text == theirs.text || typ.Kind == types.KindTimestampTZ && ours.binary == theirs.binary)
		})
	}
}

func TestTypesAreDescribedAsInPostgreSQL(t *testing.T) {
	conn := postgres.Server(t).Connect(t)
	all := everyType()
	for _, name := range strings.Fields("numeric(7) decimal(5,-2)[] varchar(3) timestamp(0) timestamptz(6)[] interval(2) float(24) float(25)") {
		all = append(all, typeNamed(t, name))
	}
	for _, typ := range all {
		var name, internalName string
		var size int16
		check(t, conn.QueryRow(t.Context(), "SELECT format_type(oid, nullif($2, -1)), typname, typlen FROM pg_type WHERE oid = $1",
			typ.OID(), typ.TypMod()).Scan(&name, &internalName, &size))
		if name != typ.String() || internalName != typ.InternalName() || size != typ.WireSize() {
			t.Errorf("%s (%s, %d bytes) is %s (%s, %d bytes) in PostgreSQL", typ, typ.InternalName(), typ.WireSize(), name, internalName, size)
		}
		if found, _ := types.TypeByOID(typ.OID()); found != typ.Base() {
			t.Errorf("the OID of %s gives %s", typ, found)
		}
	}
}

func TestEveryZoneOfPostgreSQLLoadsInAnyCase(t *testing.T) {
	var names []string
	check(t, postgres.Server(t).Connect(t).QueryRow(t.Context(),
		"SELECT array_agg(name) FROM pg_timezone_names WHERE name !~ '^posix|^right|localtime'").Scan(&names))
	for _, name := range names {
		if zone, err := types.LoadZone(strings.ToLower(name)); err != nil || zone.String() != name {
			t.Errorf("%s loads as %v, %v", name, zone, err)
		}
	}
}
