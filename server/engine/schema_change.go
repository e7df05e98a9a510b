package engine

import (
	"context"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
)

func (s *session) change(ctx context.Context, change schemaChange, at moment) error {
	return s.transaction.change(ctx, change, maintain.Backfill{Committed: at.committed})
}

// edit returns the change of one relation, which must still have the version that was read.
func edit(relation *catalog.Relation, edit func(*catalog.Relation)) schemaChange {
	return func(current *schema) (*schema, error) {
		r := current.catalog.ByID(relation.ID)
		if r == nil || r.Version != relation.Version {
			return nil, errChanged(relation)
		}
		r = r.Clone()
		edit(r)
		return current.with(r)
	}
}

// editUnderSameViews is edit for a change that was worked out for the views that read the relation in a schema.
func editUnderSameViews(read *schema, relation *catalog.Relation, change func(*catalog.Relation)) schemaChange {
	return func(current *schema) (*schema, error) {
		if err := checkNoNewViews(read, current, relation); err != nil {
			return nil, err
		}
		// TRUNCATE keeps a table's version, but its rows are no longer those that were checked.
		if r := current.catalog.ByID(relation.ID); r != nil && r.Timeline != relation.Timeline {
			return nil, errChanged(relation)
		}
		return edit(relation, change)(current)
	}
}

func checkNoNewViews(read, current *schema, relation *catalog.Relation) error {
	for _, view := range current.catalog.Downstream(relation.ID) {
		if known := read.catalog.ByID(view.ID); known == nil || known.Version != view.Version {
			return errConcurrent("created view %q on %s %q", view.Name, relation.Kind, relation.Name)
		}
	}
	return nil
}

// checkSameInputs makes sure that nothing which a view reads, however indirectly, has changed between two schemas.
func checkSameInputs(read, current *schema, view *catalog.Relation, checked map[catalog.ID]bool) error {
	for _, input := range view.Inputs {
		if checked[input.ID] {
			continue
		}
		checked[input.ID] = true
		old, r := read.catalog.ByID(input.ID), current.catalog.ByID(input.ID)
		if r == nil || r.Version != old.Version || r.History != old.History {
			return errChanged(old)
		}
		if err := checkSameInputs(read, current, r, checked); err != nil {
			return err
		}
	}
	return nil
}

// editObjects returns the change of definitions other than relations. The edit is given the catalog that it changes.
func editObjects(edit func(*catalog.Catalog, *catalog.Objects) error) schemaChange {
	return func(current *schema) (*schema, error) {
		var err error
		edited := current.catalog.WithObjects(func(o *catalog.Objects) { err = edit(current.catalog, o) })
		if err != nil {
			return nil, err
		}
		return newSchema(edited, current.plans)
	}
}

// changeHistory keeps an erasure and a rise of the floor apart, since the rise would carry the erased rows' share.
func changeHistory(read *schema, stream *catalog.Relation, change func(*catalog.History)) schemaChange {
	edited := editUnderSameViews(read, stream, func(r *catalog.Relation) { change(&r.History) })
	return func(current *schema) (*schema, error) {
		next, err := edited(current)
		if err != nil {
			return nil, err
		}
		was, is := read.catalog.ByID(stream.ID).History, current.catalog.ByID(stream.ID).History
		if is != was && next.catalog.ByID(stream.ID).History.Floor != was.Floor {
			return nil, errConcurrent("erased rows of stream %q, or gave some up for retention", stream.Name)
		}
		return next, nil
	}
}

func errChanged(relation *catalog.Relation) error {
	return errConcurrent("dropped or changed %s %q", relation.Kind, relation.Name)
}
