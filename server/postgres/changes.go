package postgres

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"github.com/jackc/pglogrepl"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/server/engine"
)

// changes turns pgoutput's messages about rows into events. It reads
// their values where they lie, since pglogrepl allocates twice for each.
type changes struct {
	*rows
	oid                       uint32
	insertsOnly, takesDeletes bool
	before, after             tuple
}

// tuple is a row in a message, valid until the next one.
type tuple struct {
	values [][]byte
	// unsent lists the values that the upstream stores out of line and left out, because they did not change.
	unsent []int
}

func (s *source) newChanges() *changes {
	takesDeletes := !s.insertsOnly && s.task.Relation.ColumnNamed(opColumn) != catalog.NoColumn
	return &changes{rows: s.newRows(), oid: s.committed.Table, insertsOnly: s.insertsOnly, takesDeletes: takesDeletes}
}

// read takes a tuple off the front of a message, after the byte that says which it is.
func (t *tuple) read(message []byte, width int) (rest []byte, err error) {
	t.values, t.unsent = t.values[:0], t.unsent[:0]
	if len(message) < 3 || int(binary.BigEndian.Uint16(message[1:])) != width {
		return nil, errMalformed()
	}
	rest = message[3:]
	for i := range width {
		if len(rest) == 0 {
			return nil, errMalformed()
		}
		var value []byte
		kind := rest[0]
		switch rest = rest[1:]; {
		case kind == pglogrepl.TupleDataTypeNull:
		case kind == pglogrepl.TupleDataTypeToast:
			t.unsent = append(t.unsent, i)
		case kind == pglogrepl.TupleDataTypeText && len(rest) >= 4 && int64(binary.BigEndian.Uint32(rest)) <= int64(len(rest)-4):
			end := 4 + int(binary.BigEndian.Uint32(rest))
			value, rest = rest[4:end], rest[end:]
		default:
			return nil, errMalformed()
		}
		t.values = append(t.values, value)
	}
	return rest, nil
}

// apply takes an insert, an update or a delete.
func (c *changes) apply(ctx context.Context, in *engine.Intake, message []byte) (err error) {
	const header = 5
	if len(message) <= header {
		return errMalformed()
	}
	kind, rest := pglogrepl.MessageType(message[0]), message[header:]
	if binary.BigEndian.Uint32(message[1:]) != c.oid || c.insertsOnly && kind != pglogrepl.MessageTypeInsert {
		return nil
	} else if c.layout == nil {
		return errMalformed()
	}
	c.before.values = c.before.values[:0]
	if rest[0] != pglogrepl.UpdateMessageTupleTypeNew || kind == pglogrepl.MessageTypeDelete {
		if rest, err = c.before.read(rest, c.width); err != nil {
			return err
		}
	}
	if kind == pglogrepl.MessageTypeDelete {
		return c.addDelete(ctx, in)
	}
	if _, err = c.after.read(rest, c.width); err != nil {
		return err
	}
	what, lacking := insertOp, c.fillUnsent()
	if kind == pglogrepl.MessageTypeUpdate {
		what = updateOp
	}
	if c.changesKey() {
		if err := c.addDelete(ctx, in); err != nil {
			return err
		}
	}
	if lacking != catalog.NoColumn {
		return c.reject(ctx, in, "column "+c.stream.Columns[lacking].Name+": the upstream left out this large value because the update did not change it; "+
			"it is sent once the table has REPLICA IDENTITY FULL", what, c.after.values)
	}
	return c.add(ctx, in, what, c.after.values)
}

func (c *changes) addDelete(ctx context.Context, in *engine.Intake) error {
	if !c.takesDeletes {
		return nil
	}
	return c.add(ctx, in, deleteOp, c.before.values)
}

// fillUnsent takes unsent values from the row as it was, and returns a column of the stream that still lacks one, if any.
// Such a value is never NULL, so a NULL there means that it is not part of the replica identity.
func (c *changes) fillUnsent() (lacking int) {
	lacking = catalog.NoColumn
	for _, i := range c.after.unsent {
		if len(c.before.values) > 0 && c.before.values[i] != nil {
			c.after.values[i] = c.before.values[i]
		} else if column := slices.Index(c.layout, i); column >= 0 {
			lacking = column
		}
	}
	return lacking
}

// changesKey reports whether an update is known to have moved its row to another of the stream's keys.
func (c *changes) changesKey() bool {
	i := c.layout[c.stream.Key]
	return i >= 0 && len(c.before.values) > 0 && c.before.values[i] != nil && !bytes.Equal(c.before.values[i], c.after.values[i])
}

// truncate leaves a note, since the rows that went are not named and so cannot become events.
func (c *changes) truncate(ctx context.Context, in *engine.Intake, message []byte) error {
	// The tables' OIDs follow the kind, their count and some flags.
	const header, oidBytes = 6, 4
	if len(message) < header {
		return errMalformed()
	}
	for rest := message[header:]; len(rest) >= oidBytes; rest = rest[oidBytes:] {
		if binary.BigEndian.Uint32(rest) == c.oid {
			return in.Reject(ctx, engine.Rejection{Reason: "TRUNCATE is not an event: the stream keeps its rows", Origin: c.origin(c.commit)})
		}
	}
	return nil
}

// relation takes the description that comes before a table's first change, and again after it is altered.
func (c *changes) relation(message []byte) error {
	var relation pglogrepl.RelationMessage
	if err := relation.Decode(message[1:]); err != nil {
		return errMalformed()
	} else if relation.RelationID != c.oid {
		return nil
	}
	names := make([]string, len(relation.Columns))
	for i, column := range relation.Columns {
		names[i] = column.Name
	}
	return c.describe(names)
}
