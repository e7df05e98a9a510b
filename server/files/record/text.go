package record

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lookbackdb/lookback/sql/types"
)

func openText(data io.Reader, release func(), options Options) (Reader, error) {
	decoder := transform.Transformer(transform.Nop)
	if options.Encoding != "" {
		encoding, err := htmlindex.Get(options.Encoding)
		if err != nil {
			return nil, fmt.Errorf("--encoding %q is not known: try windows-1252, utf-16le or shift_jis", options.Encoding)
		} else if encoding != unicode.UTF8 {
			decoder = encoding.NewDecoder()
		}
	}
	decoded := buffered(transform.NewReader(data, unicode.BOMOverride(decoder)))
	start, _ := decoded.Peek(bufferBytes)
	t := text{scanner: bufio.NewScanner(decoded), release: release, layout: Layout{Unit: "line"}, line: 1}
	t.scanner.Buffer(make([]byte, 2*bufferBytes), types.MaxMessageBytes)
	first := bytes.TrimSpace(start)
	if f := options.Format; f == JSON || f == JSONLines || f == "" && len(first) > 0 && (first[0] == '{' || first[0] == '[') {
		return openJSON(t, first), nil
	}
	return openDelimited(t, start, options)
}

// text is what the readers of text files share.
type text struct {
	scanner *bufio.Scanner
	release func()
	layout  Layout
	record  Record
	// line is where the unread text starts.
	line int64
}

func (t *text) Layout() *Layout { return &t.layout }

func (t *text) Raw() []byte { return t.scanner.Bytes() }

func (t *text) Close() { t.release() }

// scan moves to the next record.
func (t *text) scan() error {
	more := t.scanner.Scan()
	switch err := t.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return errAtLine(t.line, "a record is longer than the limit of %d MiB: look for a quote that is never closed", types.MaxMessageBytes>>20)
	case err != nil:
		return err
	case !more:
		return io.EOF
	}
	return nil
}
