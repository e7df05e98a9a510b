package system

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql"
)

// Session is the connection that reads PostgreSQL's catalog or calls its functions.
type Session interface {
	User() string
	Database() string
	Settings() []Setting
	// SetConfig changes a setting, or with a nil value resets it, and returns what it then is.
	SetConfig(name string, value *string, local bool) (string, error)
}

// Setting is one row of pg_settings.
type Setting struct {
	Name, Value, Initial, Reset string
	Constant                    bool
}

const (
	catalogSchema   = "pg_catalog"
	publicSchema    = "public"
	temporarySchema = "pg_temp_1"

	ownerOID = 10
	// PostgreSQL keeps the OIDs below firstUserOID for itself, and some clients hold one in a signed integer.
	firstUserOID   = 16384
	userOIDs       = 1<<31 - firstUserOID
	firstSystemOID = 15000
)

var schemaOIDs = map[string]uint32{
	catalogSchema: 11, publicSchema: 2200, "information_schema": 13000, "lookback": 14000, temporarySchema: 14001,
}

// class is a relation as PostgreSQL's catalog shows it.
type class struct {
	*catalog.Relation
	oid          uint32
	schema, name string
}

// directory gives OIDs to what a session may see.
type directory struct {
	*State
	// The rest is filled when first asked for, which many functions never do.
	listed []*class
	byOID  map[uint32]*class
	taken  map[uint32]bool
	checks map[uint32]check
}

type check struct {
	catalog.Check
	of *class
}

func newDirectory(state *State) *directory { return &directory{State: state, taken: map[uint32]bool{}} }

// classWith returns the relation with an OID, or nil.
func (d *directory) classWith(oid uint32) *class {
	d.classes()
	return d.byOID[oid]
}

// classes lists the relations for every table and function of the catalog.
// Each OID is made from the relation's ID, so that it lasts as long as the relation does.
func (d *directory) classes() []*class {
	if d.byOID != nil {
		return d.listed
	}
	d.byOID = map[uint32]*class{}
	oldestFirst := slices.SortedFunc(slices.Values(d.Catalog.Relations()), func(a, b *catalog.Relation) int { return cmp.Compare(a.ID, b.ID) })
	for _, r := range oldestFirst {
		c := &class{Relation: r, schema: publicSchema, name: r.Name}
		switch {
		case r.ID >= firstPostgresID:
			c.oid = uint32(r.ID - firstPostgresID)
		case r.System:
			c.oid = firstSystemOID + uint32(r.ID-firstID)
		default:
			c.oid = d.claim(uint64(r.ID))
		}
		if r.System {
			c.schema, c.name, _ = strings.Cut(r.Name, ".")
		} else if r.Owner != 0 {
			c.schema = temporarySchema
		}
		if d.Sees(r) && !r.Superseded && c.kind() != "" {
			d.listed, d.byOID[c.oid] = append(d.listed, c), c
		}
	}
	return d.listed
}

// claim folds a number into an OID. Of two that meet, which takes two billion rows, the later moves on.
func (d *directory) claim(n uint64) uint32 {
	for ; ; n++ {
		if oid := firstUserOID + uint32(n%userOIDs); !d.taken[oid] {
			d.taken[oid] = true
			return oid
		}
	}
}

// claimPart returns the OID of a named part of something, which has no ID of its own.
func (d *directory) claimPart(whole uint32, name string) uint32 {
	return d.claim(uint64(crc32.Update(whole, crc32.IEEETable, []byte(name))))
}

func (d *directory) allChecks() map[uint32]check {
	if d.checks == nil {
		d.checks = map[uint32]check{}
		for _, c := range d.classes() {
			for _, k := range c.Checks {
				d.checks[d.claimPart(c.oid, k.Name)] = check{k, c}
			}
		}
	}
	return d.checks
}

// kind returns the relkind, which is empty for what clients would not take for a relation.
func (c *class) kind() string {
	switch {
	case c.Kind == catalog.View, c.System && c.schema != catalogSchema && c.Timeline == 0:
		return "v"
	case c.Kind == catalog.MaterializedView:
		return "m"
	case c.Kind == catalog.Stream, c.Kind == catalog.Table:
		return "r"
	}
	return ""
}

// searchPath lists the schemas in which an unqualified name is sought, in order.
var searchPath = []string{temporarySchema, publicSchema, catalogSchema}

// find returns the relation with a name, or nil. The schema may be empty.
func (d *directory) find(schema, name string) *class {
	schemas := []string{schema}
	switch schema {
	case "":
		schemas = searchPath
	case "pg_temp":
		schemas[0] = temporarySchema
	}
	for _, schema := range schemas {
		if i := slices.IndexFunc(d.classes(), func(c *class) bool { return c.name == name && c.schema == schema }); i >= 0 {
			return d.classes()[i]
		}
	}
	return nil
}

func (d *directory) isVisible(c *class) bool { return d.find("", c.name) == c }

// spell returns the shortest name by which a statement finds a relation.
func (d *directory) spell(c *class) string {
	if d.isVisible(c) {
		return sql.QuoteIdent(c.name)
	}
	return c.schema + "." + sql.QuoteIdent(c.name)
}

func (d *directory) hasTemporarySchema() bool { return d.Rights.Owner != 0 }

func (d *directory) schemas() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(schemaOIDs)), func(name string) bool {
		return name == temporarySchema && !d.hasTemporarySchema()
	})
}

func (d *directory) bytes(c *class) int64 {
	if c.Timeline == 0 {
		return 0
	}
	return d.Bytes(c.Relation)
}
