package copyformat

import (
	"encoding/binary"
	"io"

	"github.com/lookbackdb/lookback/sql/types"
)

const (
	binarySignature = "PGCOPY\n\xff\r\n\x00"
	// binaryHeader is the signature with no flags and no extension.
	binaryHeader = binarySignature + "\x00\x00\x00\x00\x00\x00\x00\x00"
	// minusOne is the field count that ends the data, and twice over the length of a NULL.
	minusOne = "\xff\xff"
	flagOIDs = 1 << 16
)

// binaryDecoder reads the binary format.
type binaryDecoder struct {
	*input
	// line counts rows, and rowBytes the data of the current one.
	line     int64
	rowBytes int
}

func (d *binaryDecoder) decode(t *target) error {
	if d.line == 0 {
		if err := d.readHeader(); err != nil {
			return err
		}
	}
	for {
		d.line++
		d.rowBytes = 0
		more, err := d.startRow(len(t.fields))
		if err != nil {
			return t.atLine(err, d.line)
		}
		if !more {
			return io.EOF
		}
		for i, column := range t.batch.Columns {
			if err := d.readValue(column, t.parsers[i], t); err != nil {
				return types.AsError(err).Within("COPY %s, line %d, column %s", t.table, d.line, t.fields[i].Name)
			}
		}
		if t.endRow(d.line, d.rowBytes) {
			return nil
		}
	}
}

// need consumes n bytes, or fails with the complaint.
func (d *binaryDecoder) need(n int, complaint string) ([]byte, error) {
	if data := d.unread(); n <= len(data) {
		d.start += n
		return data[:n], nil
	}
	data, err := d.take(n)
	if err == nil && len(data) < n {
		err = badFormat("%s", complaint)
	}
	return data, err
}

func (d *binaryDecoder) readHeader() error {
	data, err := d.take(len(binarySignature))
	if err != nil {
		return err
	}
	if string(data) != binarySignature {
		return badFormat("COPY file signature not recognized")
	}
	if data, err = d.need(4, "invalid COPY file header (missing flags)"); err != nil {
		return err
	}
	switch flags := binary.BigEndian.Uint32(data); {
	case flags&flagOIDs != 0:
		return badFormat("invalid COPY file header (WITH OIDS)")
	case flags>>16 != 0:
		return badFormat("unrecognized critical flags in COPY file header")
	}
	const missingLength = "invalid COPY file header (missing length)"
	if data, err = d.need(4, missingLength); err != nil {
		return err
	}
	extension := int(int32(binary.BigEndian.Uint32(data)))
	if extension < 0 {
		return badFormat(missingLength)
	}
	for ; extension > 0 && err == nil; extension -= readBytes {
		_, err = d.need(min(extension, readBytes), "invalid COPY file header (wrong length)")
	}
	return err
}

// startRow reads a row's field count. As in PostgreSQL, the data may end without a trailer.
func (d *binaryDecoder) startRow(fields int) (more bool, err error) {
	data, err := d.take(2)
	if err != nil || len(data) < 2 {
		return false, err
	}
	if string(data) == minusOne {
		if data, err = d.peek(1); len(data) > 0 {
			err = badFormat("received copy data after EOF marker")
		}
		return false, err
	}
	if count := int16(binary.BigEndian.Uint16(data)); int(count) != fields {
		return false, badFormat("row field count is %d, expected %d", count, fields)
	}
	return true, nil
}

func (d *binaryDecoder) readValue(column *types.Vector, parse types.Parser, t *target) error {
	const truncated = "unexpected EOF in COPY data"
	data, err := d.need(4, truncated)
	if err != nil {
		return err
	}
	size := int(int32(binary.BigEndian.Uint32(data)))
	switch {
	case size == -1:
		column.AppendNull()
		return nil
	case size < 0:
		return badFormat("invalid field size")
	case size > types.MaxMessageBytes-d.rowBytes:
		return rowTooLong()
	}
	d.rowBytes += size
	if data, err = d.need(size, truncated); err != nil {
		return err
	}
	return parse(column, data, t.zone)
}
