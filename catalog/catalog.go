package catalog

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Catalog is one version of all definitions.
type Catalog struct {
	// relations is in order of creation, so each comes after its inputs.
	relations []*Relation
	byName    map[string]*Relation
	byID      map[ID]*Relation
}

// New returns a catalog of the given relations, each listed after its inputs.
func New(relations ...*Relation) *Catalog {
	c := &Catalog{
		relations: relations,
		byName:    make(map[string]*Relation, len(relations)),
		byID:      make(map[ID]*Relation, len(relations)),
	}
	for _, r := range relations {
		c.byName[r.Name], c.byID[r.ID] = r, r
	}
	return c
}

// Named returns the relation with that name, or nil.
func (c *Catalog) Named(name string) *Relation { return c.byName[name] }

// ByID returns the relation with that ID, or nil.
func (c *Catalog) ByID(id ID) *Relation { return c.byID[id] }

// Relations returns every relation, each after its inputs. The slice is shared.
func (c *Catalog) Relations() []*Relation { return c.relations }

// Dependents returns the views that name a relation.
func (c *Catalog) Dependents(id ID) []*Relation {
	var views []*Relation
	for _, r := range c.relations {
		if slices.Contains(r.Inputs, id) {
			views = append(views, r)
		}
	}
	return views
}

// With returns a catalog that also holds r.
func (c *Catalog) With(r *Relation) *Catalog {
	return New(append(slices.Clone(c.relations), r)...)
}

// Without returns a catalog that lacks one relation.
func (c *Catalog) Without(id ID) *Catalog {
	return New(slices.DeleteFunc(slices.Clone(c.relations), func(r *Relation) bool { return r.ID == id })...)
}

// Encode returns the stored form.
func (c *Catalog) Encode() ([]byte, error) { return json.Marshal(c.relations) }

// Decode reads what Encode wrote. No bytes make an empty catalog.
func Decode(data []byte) (*Catalog, error) {
	var relations []*Relation
	if len(data) != 0 {
		if err := json.Unmarshal(data, &relations); err != nil {
			return nil, fmt.Errorf("read the catalog: %w", err)
		}
	}
	return New(relations...), nil
}
