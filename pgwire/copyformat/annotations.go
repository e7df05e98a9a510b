package copyformat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/sql/types"
)

// With ON_ERROR reject, each row that a Reader returns has these columns after its own. In the text and
// CSV formats the Reader fills them. In the binary format the client does, and says so with ANNOTATED.
const (
	// Origin is where the row came from, or NULL for its line of the COPY.
	Origin = iota
	// Payload is the row as it was written.
	Payload
	// Fault says why the row could not be read, if it could not. Such a row has NULL for each value that is not known.
	Fault
)

var annotations = [...]types.Field{
	Origin:  {Name: "origin", Type: types.Bytea},
	Payload: {Name: "payload", Type: types.Bytea},
	Fault:   {Name: "fault", Type: types.Bytea},
}

// Annotated returns fields with the annotations after them.
func Annotated(fields []types.Field) []types.Field { return slices.Concat(fields, annotations[:]) }

// Rejects reports whether bad rows are set aside, rather than fail the COPY.
func (o Options) Rejects() bool { return strings.EqualFold(o.value("on_error", ""), "reject") }

// Fields describes the columns of the batches.
func (r *Reader) Fields() []types.Field { return r.target.fields }

// parseAnnotating appends a row whatever the line holds.
func (d *lineDecoder) parseAnnotating(t *target, line []byte, plain bool) {
	s, width := &d.splitter, len(d.splitter.cells)
	notes := t.batch.Columns[width:]
	notes[Origin].AppendNull()
	notes[Payload].AppendBytes(line)
	fault, known := s.split(line, plain), 0
	if fault == nil {
		if known = s.count; known != width {
			fault = fmt.Errorf("the line has %d fields, not %d", known, width)
		}
	}
	for i, column := range t.batch.Columns[:width] {
		if i < known && !d.isNull(i, s.value(i)) {
			if err := t.parsers[i](column, s.value(i), t.zone); err != nil && fault == nil {
				fault = fmt.Errorf("column %s: %w", t.fields[i].Name, err)
			}
		}
		if column.Len() == t.batch.Len {
			column.AppendNull()
		}
	}
	if fault == nil {
		notes[Fault].AppendNull()
	} else {
		notes[Fault].AppendString(fault.Error())
	}
}
