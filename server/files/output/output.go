// Package output writes rows as CSV, TSV, JSON and Parquet, in forms that package record reads back.
package output

import (
	"fmt"
	"io"
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
)

// Writer writes one file.
type Writer interface {
	Write(batch *types.Batch) error
	// Finish completes the file. It is not called after an error.
	Finish() error
}

// CheckNames refuses a result whose columns a reader could not tell apart.
func CheckNames(fields []types.Field) error {
	for i, field := range fields {
		if slices.ContainsFunc(fields[:i], func(f types.Field) bool { return f.Name == field.Name }) {
			return fmt.Errorf("the result has two columns named %q: rename one with AS", field.Name)
		}
	}
	return nil
}

// flushBytes is how much text is gathered for one write.
const flushBytes = 256 << 10

// lines is a text file of one line a row.
type lines struct {
	out       io.Writer
	buffer    []byte
	appendRow func(dst []byte, batch *types.Batch, row int) []byte
	ending    string
}

func (l *lines) Write(batch *types.Batch) error {
	for row := range batch.Len {
		if l.buffer = l.appendRow(l.buffer, batch, row); len(l.buffer) >= flushBytes {
			if _, err := l.out.Write(l.buffer); err != nil {
				return err
			}
			l.buffer = l.buffer[:0]
		}
	}
	return nil
}

func (l *lines) Finish() error {
	_, err := l.out.Write(append(l.buffer, l.ending...))
	return err
}
