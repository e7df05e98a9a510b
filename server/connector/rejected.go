package connector

import (
	"encoding/json"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/types"
)

// Text spells a value as lookback.rejected holds it, or returns nil for NULL.
func Text(values *types.Vector, row int) []byte {
	if values.IsNull(row) {
		return nil
	}
	return types.TextFormatter(values.Type)([]byte{}, values, row, time.UTC)
}

// Payload is a JSON object of a stream's columns, for a rejected row that did not come as one piece of text.
func Payload(stream *catalog.Relation, text func(column int) []byte) []byte {
	values := map[string]*string{}
	for i, column := range stream.Columns {
		values[column.Name] = nil
		if value := text(i); value != nil {
			values[column.Name] = new(string(value[:min(len(value), types.MaxRejectedBytes)]))
		}
	}
	// Strings always encode.
	payload, _ := json.Marshal(values)
	return payload
}
