package connector

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
)

// Names gives the name that each column had when the source was created, in their order then.
// Options use those names, and a renamed column goes on reading its field.
type Names []Name

// Name is the name of the column at a place that no ALTER STREAM changes.
type Name struct {
	Place int
	Name  string
}

func placeOf(stream *catalog.Relation, column int) int {
	switch column {
	case stream.Key:
		return -1
	case stream.Time:
		return -2
	}
	return stream.FirstValue(column)
}

// NamesOf returns a stream's names as they are now.
func NamesOf(stream *catalog.Relation) (names Names) {
	for i, column := range stream.Columns {
		names = append(names, Name{placeOf(stream, i), column.Name})
	}
	return names
}

// Former returns the name that one of the stream's columns had, or nothing if it was added later.
func (names Names) Former(stream *catalog.Relation, column int) string {
	if i := slices.IndexFunc(names, func(n Name) bool { return n.Place == placeOf(stream, column) }); i >= 0 {
		return names[i].Name
	}
	return ""
}
