package pgwire

import (
	"slices"

	"github.com/lookbackdb/lookback/pgwire/copyformat"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/headroom"
)

// Headroom implements [Client].
func (c *conn) Headroom() *headroom.Account { return c.received.Account }

// reserveInput claims memory for input, which is held as it came, as text or values, and as what is made of those.
func (c *conn) reserveInput(bytes int) error {
	const copies = 3
	return c.received.Raise(c.activity.ctx, copies*bytes, "a long message or row")
}

// reserveMessage makes room for the current message. Until there is some, the message waits in the client.
func (c *conn) reserveMessage() error {
	if c.in.left <= inboxBytes {
		return nil
	}
	return c.reserveInput(c.in.left)
}

// reserveRows makes room to send a batch. A row too large for a batch comes alone.
func (c *conn) reserveRows(batch *types.Batch) error {
	if batch.Len != 1 {
		return nil
	}
	size := 0
	for _, column := range batch.Columns {
		if len(column.Spans) != 0 {
			size += int(column.Spans[0].Len)
		}
	}
	switch {
	case size <= headroom.Free:
		return nil
	case size > types.MaxRowBytes:
		return copyformat.ResultRowTooLong()
	}
	err := c.sending.Raise(c.activity.ctx, size, "a row of the result")
	if err == nil {
		c.out.buf = slices.Grow(c.out.buf, size+flushBytes)
	}
	return err
}

func (c *conn) releaseHeadroom() {
	c.received.Release()
	c.sending.Release()
}
