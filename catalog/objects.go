package catalog

import "slices"

// Objects is every definition that is not a relation. Its slices are shared between catalogs, so an edit replaces them.
type Objects struct {
	Roles   []*Role  `json:",omitempty"`
	Grants  []Grant  `json:",omitempty"`
	Secrets []Secret `json:",omitempty"`
	// DecoyKey is random. The salts shown to unknown users are made from it.
	DecoyKey string `json:",omitzero"`
}

// Secret is a value that a definition can name and no statement can read.
type Secret struct {
	Name  string
	Value string
}

// WithObjects returns a catalog whose objects have been edited.
func (c *Catalog) WithObjects(edit func(*Objects)) *Catalog {
	changed := *c.contents
	edit(&changed.Objects)
	return &Catalog{contents: &changed}
}

// Except returns a copy of a list without the items that match.
func Except[T any](list []T, matches func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), matches)
}

// Secret returns the value of a secret, which must not reach a result, an error or a log.
func (o *Objects) Secret(name string) (value string, found bool) {
	for _, secret := range o.Secrets {
		if secret.Name == name {
			return secret.Value, true
		}
	}
	return "", false
}
