package system

import "github.com/lookbackdb/lookback/catalog"

// Sees reports whether the session may know of a relation, which it may if it holds any privilege on it.
// Every system view that names relations goes by this.
func (s *State) Sees(relation *catalog.Relation) bool { return s.Rights.On(relation) != 0 }

// Relations returns those that the session Sees, the system's and its own temporary tables among them.
func (s *State) Relations() []*catalog.Relation {
	return catalog.Except(s.Catalog.Relations(), func(r *catalog.Relation) bool { return !s.Sees(r) })
}
