package catalog

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Catalog is one version of all definitions, as one session or one view's text sees it.
type Catalog struct {
	*contents
	// local holds the names that mean something else here.
	local map[string]*Relation
}

type contents struct {
	// relations has each after its inputs.
	relations []*Relation
	byName    map[string]*Relation
	byID      map[ID]*Relation
	Objects
}

// New returns a catalog of the given relations. They keep their order, except that inputs come first.
func New(relations ...*Relation) *Catalog {
	c := &contents{byName: make(map[string]*Relation, len(relations)), byID: make(map[ID]*Relation, len(relations))}
	for _, r := range relations {
		if c.byID[r.ID] = r; r.Owner == 0 && !r.Superseded {
			c.byName[r.Name] = r
		}
	}
	placed := make(map[*Relation]bool, len(relations))
	var place func(*Relation)
	place = func(r *Relation) {
		if r != nil && !placed[r] {
			placed[r] = true
			for _, input := range r.Inputs {
				place(c.byID[input.ID])
			}
			c.relations = append(c.relations, r)
		}
	}
	for _, r := range relations {
		place(r)
	}
	return &Catalog{contents: c}
}

// Named returns the relation with that name, or nil.
func (c *Catalog) Named(name string) *Relation {
	if r := c.local[name]; r != nil {
		return r
	}
	return c.byName[name]
}

// Lasting is Named, but passes over a temporary table.
func (c *Catalog) Lasting(name string) *Relation {
	if r := c.local[name]; r != nil && r.Owner == 0 {
		return r
	}
	return c.byName[name]
}

// ByID returns the relation with that ID, or nil.
func (c *Catalog) ByID(id ID) *Relation { return c.byID[id] }

// Relations returns every relation, each after its inputs. The slice is shared.
func (c *Catalog) Relations() []*Relation { return c.relations }

// Versions returns the materialized views of one name, oldest first.
func (c *Catalog) Versions(name string) []*Relation {
	versions := c.where(func(r *Relation) bool { return r.Name == name && r.Kind == MaterializedView })
	slices.SortFunc(versions, func(a, b *Relation) int { return a.Version - b.Version })
	return versions
}

// Dependents returns the views that name a relation.
func (c *Catalog) Dependents(id ID) []*Relation {
	return c.where(func(r *Relation) bool { return r.Reads(id) })
}

// Downstream returns the views that read a relation, directly or through others, each after its inputs.
func (c *Catalog) Downstream(id ID) []*Relation {
	reached := map[ID]bool{id: true}
	return c.where(func(r *Relation) bool {
		reads := slices.ContainsFunc(r.Inputs, func(input Input) bool { return reached[input.ID] })
		reached[r.ID] = reached[r.ID] || reads
		return reads
	})
}

// Temporary returns a session's temporary tables.
func (c *Catalog) Temporary(owner int64) []*Relation {
	return c.where(func(r *Relation) bool { return r.Owner == owner })
}

func (c *Catalog) where(test func(*Relation) bool) []*Relation {
	var found []*Relation
	for _, r := range c.relations {
		if test(r) {
			found = append(found, r)
		}
	}
	return found
}

// ForSession returns the catalog with a session's temporary tables in front.
func (c *Catalog) ForSession(owner int64) *Catalog {
	seen := &Catalog{contents: c.contents, local: map[string]*Relation{}}
	for _, table := range c.Temporary(owner) {
		seen.local[table.Name] = table
	}
	return seen
}

// ForView returns the catalog in which a view's text means what it did when the view was created.
func (c *Catalog) ForView(view *Relation) *Catalog {
	seen := &Catalog{contents: c.contents, local: map[string]*Relation{}}
	for _, input := range view.Inputs {
		r := c.byID[input.ID]
		if input.Shape != nil {
			frozen := *r
			r, frozen.Shape = &frozen, *input.Shape
		}
		if !input.Pinned {
			seen.local[input.Name] = r
		}
	}
	return seen
}

// With returns a catalog that has r, in place of any relation with its ID.
func (c *Catalog) With(r *Relation) *Catalog {
	relations := slices.Clone(c.relations)
	if i := slices.Index(relations, c.byID[r.ID]); i >= 0 && r.ID != 0 {
		relations[i] = r
		return c.withRelations(relations)
	}
	return c.withRelations(append(relations, r))
}

func (c *Catalog) withRelations(relations []*Relation) *Catalog {
	changed := New(relations...)
	changed.Objects = c.Objects
	return changed
}

// Without returns a catalog that lacks one relation.
func (c *Catalog) Without(id ID) *Catalog {
	changed := c.withRelations(c.where(func(r *Relation) bool { return r.ID != id }))
	changed.Grants = Except(c.Grants, func(g Grant) bool { return changed.byName[g.Relation] == nil && changed.Versions(g.Relation) == nil })
	return changed
}

// stored is the JSON object that a catalog is stored as.
type stored struct {
	Relations []*Relation
	Objects
}

// Encode returns the stored form, which leaves out what does not outlive the server.
func (c *Catalog) Encode() ([]byte, error) {
	return json.Marshal(stored{c.where(func(r *Relation) bool { return !r.System && r.Owner == 0 }), c.Objects})
}

// Decode reads what Encode wrote, and adds the system's relations. No bytes make a catalog of those alone.
func Decode(data []byte, system ...*Relation) (*Catalog, error) {
	var read stored
	if len(data) != 0 {
		if err := json.Unmarshal(data, &read); err != nil {
			return nil, fmt.Errorf("read the catalog: %w", err)
		}
	}
	if read.Roles == nil {
		read.Roles = []*Role{{ID: firstRoleID, Name: FirstRoleName, Login: true, Superuser: true}}
	}
	c := New(slices.Concat(system, read.Relations)...)
	c.Objects = read.Objects
	return c, nil
}
