package pgwire

import (
	"encoding/binary"
	"io"

	"github.com/lookbackdb/lookback/sql/types"
)

const (
	headerBytes = 5
	// inboxBytes holds any usual exchange, and bulkInboxBytes spreads the cost of reading a COPY.
	inboxBytes     = 8 << 10
	bulkInboxBytes = 256 << 10
	// maxFrameBytes is the longest message that PostgreSQL's clients can send. A longer
	// claim means that the stream is out of step, so it is not worth skipping.
	maxFrameBytes = 1 << 30
)

// inbox cuts the client's bytes into messages. It stands in for pgproto3.Backend,
// which allocates whatever a header claims, and allocates again for each Bind and Query.
// The buffer grows only as bytes arrive, and a body that is not asked for is never held.
type inbox struct {
	source io.Reader
	buf    []byte
	start  int
	// left counts the bytes of the current message that have not been consumed.
	left int
}

func (in *inbox) buffered() int { return len(in.buf) - in.start }

// next skips the rest of the current message, and returns the type of the one after it.
func (in *inbox) next() (byte, error) {
	for in.left > 0 {
		if _, err := in.piece(in.left); err != nil {
			return 0, err
		}
	}
	header, err := in.take(headerBytes)
	if err != nil {
		return 0, err
	}
	length := binary.BigEndian.Uint32(header[1:])
	if length < 4 || length > maxFrameBytes {
		return 0, types.Errorf(types.ProtocolViolation, "invalid message length")
	}
	in.left = int(length) - 4
	return header[0], nil
}

// body returns the current message, borrowed until the next read.
func (in *inbox) body() ([]byte, error) {
	n := in.left
	in.left = 0
	return in.take(n)
}

// piece returns up to limit bytes of the current message, and waits only if none has arrived.
func (in *inbox) piece(limit int) ([]byte, error) {
	if err := in.await(1); err != nil {
		return nil, err
	}
	n := min(limit, in.left, in.buffered())
	in.left -= n
	return in.take(n)
}

func (in *inbox) take(n int) ([]byte, error) {
	if in.buffered() < n {
		if err := in.await(n); err != nil {
			return nil, err
		}
	}
	in.start += n
	return in.buf[in.start-n : in.start : in.start], nil
}

// await reads until n bytes are buffered.
func (in *inbox) await(n int) error {
	for in.buffered() < n {
		if in.start > 0 {
			in.buf, in.start = in.buf[:copy(in.buf, in.buf[in.start:])], 0
		}
		if len(in.buf) == cap(in.buf) {
			in.replace(max(inboxBytes, min(2*len(in.buf), n+inboxBytes)))
		}
		read, err := in.source.Read(in.buf[len(in.buf):cap(in.buf)])
		in.buf = in.buf[:len(in.buf)+read]
		if read == 0 && err != nil {
			return err
		}
	}
	return nil
}

// replace moves to a new buffer, which leaves every borrowed body intact.
func (in *inbox) replace(size int) {
	in.buf, in.start = append(make([]byte, 0, max(size, in.buffered())), in.buf[in.start:]...), 0
}

// trim gives back the memory that a long message took.
func (in *inbox) trim() {
	if cap(in.buf) > bulkInboxBytes && in.buffered() <= inboxBytes {
		in.replace(inboxBytes)
	}
}
