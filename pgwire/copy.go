package pgwire

import (
	"errors"
	"io"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/pgwire/copyformat"
	"github.com/lookbackdb/lookback/sql/types"
)

// CopyOptions is the checked option list of a COPY, from [copyformat.NewOptions].
type CopyOptions = copyformat.Options

func copyFormats(fields []types.Field, options CopyOptions) (overall byte, columns []uint16) {
	if options.Binary() {
		overall = pgproto3.BinaryFormat
	}
	return overall, slices.Repeat([]uint16{uint16(overall)}, len(fields))
}

// CopyIn implements [Client].
func (c *conn) CopyIn(table string, fields []types.Field, options CopyOptions) (CopyReader, error) {
	source := &copyInSource{conn: c}
	reader, err := copyformat.NewReader(source, table, fields, options, c.session.Zone())
	if err != nil {
		return nil, err
	}
	if options.Binary() {
		fields = reader.Fields()
	}
	reader.OnLongRow(c.reserveInput)
	overall, columns := copyFormats(fields, options)
	c.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: columns})
	if err := c.flush(); err != nil {
		return nil, err
	}
	// The text of the running query is borrowed from the old buffer.
	c.in.replace(bulkInboxBytes)
	c.copyIn = source
	// Clients send a Sync behind the Execute of a COPY and expect no answer to it,
	// so it has to be consumed before the statement has a chance to fail.
	for source.err == nil && !source.started {
		source.err = source.nextMessage()
	}
	return reader, nil
}

// finishCopyIn discards the data that a statement left unread, which may yet end in a CopyFail.
func (c *conn) finishCopyIn() error {
	source := c.copyIn
	if source == nil {
		return nil
	}
	c.copyIn = nil
	_, err := io.Copy(io.Discard, source)
	return err
}

// copyInSource joins CopyData messages into one stream. Only CopyDone gives io.EOF.
type copyInSource struct {
	conn    *conn
	started bool
	err     error
}

// Read takes all the data that has arrived, and waits only if there is none.
func (s *copyInSource) Read(p []byte) (int, error) {
	in, n := &s.conn.in, 0
	for s.err == nil && n < len(p) && (n == 0 || in.buffered() >= headerBytes) {
		if s.err = s.conn.activity.ctx.Err(); s.err != nil {
			break
		}
		if in.left == 0 {
			s.err = s.nextMessage()
		} else if piece, err := in.piece(len(p) - n); err != nil {
			s.err = s.lose(err)
		} else {
			n += copy(p[n:], piece)
		}
	}
	if n > 0 {
		return n, nil
	}
	return 0, s.err
}

// nextMessage leaves a body unread only if it is data.
func (s *copyInSource) nextMessage() error {
	c := s.conn
	kind, err := c.in.next()
	if err != nil {
		return s.lose(err)
	}
	switch kind {
	case msgCopyData:
		s.started = true
		return nil
	case msgCopyDone, msgCopyFail, msgFlush, msgSync:
	default:
		return s.lose(types.Errorf(types.ProtocolViolation, "unexpected message type 0x%02X during COPY from stdin", kind))
	}
	m, err := c.readMessage()
	switch {
	case err != nil:
		return s.lose(err)
	case kind == msgCopyDone:
		return io.EOF
	case kind == msgCopyFail:
		return types.Errorf(types.QueryCanceled, "COPY from stdin failed: %s", m.text())
	}
	return nil
}

// lose ends the connection. It never passes on io.EOF, which would commit a truncated load.
func (s *copyInSource) lose(err error) error {
	s.conn.abort(err)
	if known, ok := errors.AsType[*types.Error](err); ok {
		return known
	}
	return types.Errorf(types.ConnectionFailure, "connection lost during COPY from stdin: %v", err)
}

// CopyOut implements [Client].
func (c *conn) CopyOut(fields []types.Field, options CopyOptions) (CopyWriter, error) {
	encoder, err := copyformat.NewEncoder(fields, options, c.session.Zone())
	if err != nil {
		return nil, err
	}
	overall, columns := copyFormats(fields, options)
	c.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: columns})
	w := &copyOutWriter{conn: c, encoder: encoder}
	w.sendIfAny(encoder.AppendHeader(nil))
	return w, c.flush()
}

// copyOutWriter sends each row as one CopyData message.
type copyOutWriter struct {
	conn    *conn
	encoder *copyformat.Encoder
}

// Write sends the batch at once, since the next may be long in coming.
func (w *copyOutWriter) Write(batch *types.Batch) error {
	c := w.conn
	if err := c.activity.ctx.Err(); err != nil {
		return err
	}
	if err := c.reserveRows(batch); err != nil {
		return err
	}
	for row := range batch.Len {
		buf, err := w.encoder.AppendRow(c.out.begin(msgCopyData), batch, row)
		if err != nil {
			return err
		}
		c.out.end(buf)
		if err := c.flushIfFull(); err != nil {
			return err
		}
	}
	return c.flush()
}

func (w *copyOutWriter) Finish() error {
	w.sendIfAny(w.encoder.AppendTrailer(nil))
	w.conn.send(&pgproto3.CopyDone{})
	return w.conn.fatal
}

func (w *copyOutWriter) sendIfAny(data []byte) {
	if len(data) > 0 {
		w.conn.send(&pgproto3.CopyData{Data: data})
	}
}
