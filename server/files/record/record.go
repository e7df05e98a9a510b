// Package record reads CSV, TSV, JSON and Parquet files as records of named cells. It leaves what a cell means to package cell.
package record

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/lookbackdb/lookback/sql/types"
)

// Format is a kind of file. The empty one is not known yet.
type Format string

// The formats. JSON is one array, and JSONLines one object a line; a reader of either takes both.
const (
	CSV       Format = "csv"
	TSV       Format = "tsv"
	JSON      Format = "json"
	JSONLines Format = "jsonl"
	Parquet   Format = "parquet"
)

// Compression is how a whole file is packed. The empty one is none.
type Compression string

// The compressions.
const (
	Gzip Compression = "gzip"
	Zstd Compression = "zstd"
)

// ByExtension returns what a file's name says of it.
func ByExtension(path string) (Format, Compression) {
	path = strings.ToLower(path)
	compression := map[string]Compression{".gz": Gzip, ".gzip": Gzip, ".zst": Zstd, ".zstd": Zstd}[filepath.Ext(path)]
	if compression != "" {
		path = strings.TrimSuffix(path, filepath.Ext(path))
	}
	return map[string]Format{
		".csv": CSV, ".tsv": TSV, ".tab": TSV, ".json": JSON, ".jsonl": JSONLines, ".ndjson": JSONLines, ".parquet": Parquet, ".pq": Parquet,
	}[filepath.Ext(path)], compression
}

// Options settles what a file would otherwise have to show.
type Options struct {
	Format Format
	// Encoding is that of a text file with no byte-order mark, if not UTF-8.
	Encoding  string
	Delimiter byte
	// NoQuotes makes a double quote an ordinary character.
	NoQuotes bool
	// Header names the columns of a file that has no line for that.
	Header []string
	// Expected recognises the names that tell a header from a title above it.
	Expected func(name string) bool
}

// Kind says how a cell was written.
type Kind uint8

// The kinds of cell.
const (
	Null Kind = iota
	// Bare and Quoted are fields of a delimited file.
	Bare
	Quoted
	// String is text by the file's own account: a string in JSON or Parquet.
	String
	// Literal is any other JSON value, as its source.
	Literal
	// Typed is the one row of its column's Value.
	Typed
)

// Cell is one value of a record.
type Cell struct {
	Kind Kind
	Text []byte
}

// Column describes the cells at one position.
type Column struct {
	// Name is empty under a blank header.
	Name string
	// Type is Unknown unless the file declares one.
	Type  types.Type
	Value *types.Vector
	// Unreadable says why all of the column's cells are Null, if they are.
	Unreadable error
}

// Record is one row of a file.
type Record struct {
	// Cells has one for each column known so far.
	Cells []Cell
	// Place is the number of its first line, or of the row where there are no lines.
	Place int64
	// Fault says that the record is malformed, though the next can be read.
	Fault error
}

// Layout is what opening a file found.
type Layout struct {
	// Columns grows as a JSON file is read, since any record may bring a new key.
	Columns []Column
	Grows   bool
	// Typed says that the file declares the type of each column.
	Typed bool
	// Unit is what a record's Place counts.
	Unit string
	// Delimiter is 0 unless the file is delimited. Skipped counts the lines above its header.
	Delimiter byte
	Skipped   int64
}

// Reader reads one file. What it returns is borrowed until the next record.
type Reader interface {
	Layout() *Layout
	// Next returns io.EOF after the last record.
	Next() (*Record, error)
	// Raw returns the last record as it was written.
	Raw() []byte
	Close()
}

func errAtLine(line int64, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}

// formulaStarts are the characters with which a cell is a formula to a spreadsheet.
const formulaStarts = "=+-@\t\r"

// NeedsGuard reports whether text is exported behind an apostrophe: it would be a formula,
// or looks like one that is guarded already. Taking one apostrophe off thus always restores it.
func NeedsGuard(text []byte) bool {
	for _, c := range text {
		if c != '\'' {
			return strings.IndexByte(formulaStarts, c) >= 0
		}
	}
	return false
}

// Unguarded returns the text of a cell without the apostrophe that an export put before it.
func (c Cell) Unguarded() []byte {
	if c.Kind == Quoted && len(c.Text) > 1 && c.Text[0] == '\'' && NeedsGuard(c.Text) {
		return c.Text[1:]
	}
	return c.Text
}
