package copyformat

import (
	"errors"
	"io"

	"github.com/lookbackdb/lookback/sql/types"
)

// readBytes is the usual size of the input buffer, which stays in the processor's cache.
const readBytes = 64 << 10

// input is a window on the data that always holds the whole of the current row.
type input struct {
	source io.Reader
	data   []byte
	// start is where the unconsumed data begins.
	start int
	ended bool
	// reserve, unless nil, may refuse a larger buffer.
	reserve func(bytes int) error
}

func (in *input) unread() []byte { return in.data[in.start:] }

// fill reads more, or sets ended. It may move the unread data, so offsets must be relative to start.
func (in *input) fill() error {
	if len(in.unread()) > types.MaxMessageBytes {
		return rowTooLong()
	}
	if in.start > 0 {
		in.data, in.start = in.data[:copy(in.data, in.unread())], 0
	}
	if len(in.data) == cap(in.data) {
		more := max(readBytes, min(len(in.data), types.MaxMessageBytes-len(in.data)))
		if in.reserve != nil {
			if err := in.reserve(len(in.data) + more); err != nil {
				return err
			}
		}
		in.data = append(make([]byte, 0, len(in.data)+more), in.data...)
	}
	n, err := in.source.Read(in.data[len(in.data):cap(in.data)])
	in.data = in.data[:len(in.data)+n]
	if errors.Is(err, io.EOF) {
		in.ended = true
		return nil
	}
	return err
}

// peek returns the next n bytes, or fewer at the end of the data.
func (in *input) peek(n int) ([]byte, error) {
	for len(in.unread()) < n && !in.ended {
		if err := in.fill(); err != nil {
			return nil, err
		}
	}
	return in.unread()[:min(n, len(in.unread()))], nil
}

// take consumes what peek returns.
func (in *input) take(n int) ([]byte, error) {
	data, err := in.peek(n)
	in.start += len(data)
	return data, err
}

// drain discards the rest, since the sender may yet report a failure.
func (in *input) drain() error {
	for in.start = len(in.data); !in.ended; in.start = len(in.data) {
		if err := in.fill(); err != nil {
			return err
		}
	}
	return nil
}

func rowTooLong() error {
	return types.Errorf(types.ProgramLimitExceeded, "a row of COPY data is longer than %d bytes", types.MaxMessageBytes).
		WithHint("Look for an unterminated quote, or check the FORMAT option.")
}

func badFormat(format string, args ...any) *types.Error {
	return types.Errorf(types.BadCopyFileFormat, format, args...)
}
