package system

import (
	"maps"
	"slices"
	"strconv"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/storage"
)

// The access methods, by which psql's \d+ and \dt+ tell a stream from a table.
const heapMethod, streamMethod = "2", "14002"

func accessMethodRows(*directory) []row {
	return []row{{"oid": heapMethod, "amname": "heap"}, {"oid": streamMethod, "amname": "stream"}}
}

func namespaceRows(d *directory) (rows []row) {
	for _, name := range d.schemas() {
		rows = append(rows, row{"oid": digits(schemaOIDs[name]), "nspname": name})
	}
	return rows
}

func classRows(d *directory) (rows []row) {
	roles := d.roles()
	for _, c := range d.classes() {
		r := row{
			"oid": digits(c.oid), "relname": c.name, "relnamespace": digits(schemaOIDs[c.schema]), "relkind": c.kind(),
			"relnatts": digits(len(c.Columns)), "relchecks": digits(len(c.Checks)), "relacl": arrayOf(d.accessList(c, roles)),
		}
		switch {
		case c.Kind == catalog.Stream:
			r["relam"], r["reloptions"] = streamMethod, arrayOf(streamOptions(c.Relation))
		case c.kind() == "v":
			r["relreplident"] = "n"
		default:
			r["relam"] = heapMethod
		}
		if c.Owner != 0 {
			r["relpersistence"] = "t"
		}
		if c.HoldsRows() {
			r["reltuples"] = digits(d.Snapshot.Rows(storage.TimelineID(c.Timeline)))
		}
		rows = append(rows, r)
	}
	return rows
}

func streamOptions(r *catalog.Relation) []string {
	options := []string{"key=" + r.Columns[r.Key].Name, "event_time=" + r.Columns[r.Time].Name}
	if id := r.EventID(); id != catalog.NoColumn {
		options = append(options, "event_id="+r.Columns[id].Name)
	}
	if r.Options.NoIndex {
		options = append(options, "index=false")
	}
	if lateness := r.Options.MaxLateness; lateness != nil {
		options = append(options, "max_lateness="+plan.FormatLength(*lateness))
	}
	if r.Options.Retention != 0 {
		options = append(options, "retention="+plan.FormatLength(r.Options.Retention))
	}
	return options
}

func attributeRows(d *directory) (rows []row) {
	for _, c := range d.classes() {
		for i, column := range c.Columns {
			t := column.Type
			r := row{
				"attrelid": digits(c.oid), "attname": column.Name, "attnum": digits(i + 1), "atttypid": digits(t.OID()),
				"attlen": digits(t.WireSize()), "atttypmod": digits(t.TypMod()), "attbyval": strconv.FormatBool(byValue(t)),
				"attalign": alignment(t), "attstorage": storageOf(t), "attcollation": collationOf(t),
				"attnotnull": strconv.FormatBool(column.NotNull && c.Query == ""), "atthasdef": strconv.FormatBool(column.Default != ""),
			}
			if t.Array && c.Query == "" {
				r["attndims"] = "1"
			}
			rows = append(rows, r)
		}
	}
	return rows
}

func defaultRows(d *directory) (rows []row) {
	for _, c := range d.classes() {
		for i, column := range c.Columns {
			if column.Default != "" {
				rows = append(rows, row{"oid": digits(d.claimPart(c.oid, column.Name)), "adrelid": digits(c.oid), "adnum": digits(i + 1), "adbin": column.Default})
			}
		}
	}
	return rows
}

func constraintRows(d *directory) (rows []row) {
	for _, oid := range slices.Sorted(maps.Keys(d.allChecks())) {
		k := d.checks[oid]
		rows = append(rows, row{
			"oid": digits(oid), "conname": k.Name, "connamespace": digits(schemaOIDs[k.of.schema]),
			"conrelid": digits(k.of.oid), "conbin": k.Condition,
		})
	}
	return rows
}

func descriptionRows(d *directory) (rows []row) {
	for _, c := range d.classes() {
		if c.Comment != "" {
			rows = append(rows, row{"objoid": digits(c.oid), "description": c.Comment})
		}
		for i, column := range c.Columns {
			if column.Comment != "" {
				rows = append(rows, row{"objoid": digits(c.oid), "objsubid": digits(i + 1), "description": column.Comment})
			}
		}
	}
	return rows
}

func settingRows(d *directory) (rows []row) {
	for _, s := range d.Session.Settings() {
		r := row{"name": s.Name, "setting": s.Value, "boot_val": s.Initial, "reset_val": s.Reset, "context": "user", "source": "default"}
		if s.Constant {
			r["context"] = "internal"
		} else if s.Value != s.Initial {
			r["source"] = "session"
		}
		rows = append(rows, r)
	}
	return rows
}
