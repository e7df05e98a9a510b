package cell

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/server/files/record"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// Converter appends a cell to a vector as one row, or fails and appends nothing.
type Converter func(dst *types.Vector, cell record.Cell) error

// textReader reads text that is neither blank nor a word for NULL. Exact text was written by a program, with a decimal point.
type textReader func(dst *types.Vector, text []byte, exact bool) error

// Converter returns the converter from a column of the file to a type.
func (f *File) Converter(from record.Column, to types.Type) Converter {
	var convert Converter
	switch {
	case to.Array:
		convert = f.arrayConverter(to)
	case to.Kind == types.KindText || to.Kind == types.KindVarchar:
		convert = f.textConverter(to)
	case to.Kind == types.KindJSON || to.Kind == types.KindJSONB:
		convert = f.jsonConverter(from, to)
	default:
		convert = f.valueConverter(to)
	}
	if len(f.Nulls) > 0 {
		convert = f.withNulls(convert)
	}
	if from.Value != nil {
		convert = f.typedConverter(from, to, convert)
	}
	return convert
}

func (f *File) isNull(cell record.Cell) bool {
	return cell.Kind == record.Null || slices.ContainsFunc(f.Nulls, func(null string) bool { return null == string(cell.Text) })
}

func (f *File) withNulls(convert Converter) Converter {
	return func(dst *types.Vector, cell record.Cell) error {
		if f.isNull(cell) {
			cell = record.Cell{}
		}
		return convert(dst, cell)
	}
}

// typedConverter copies a value that needs no conversion, and takes any other through its text.
func (f *File) typedConverter(from record.Column, to types.Type, convert Converter) Converter {
	same := from.Type == to || from.Type.Base() == to
	switch from.Type {
	case types.Int2, types.Int4:
		same = same || to == types.Int8
	case types.Float4:
		same = same || to == types.Float8
	case types.Timestamp:
		same = f.Zone == time.UTC && (same || to == types.TimestampTZ)
	}
	format, text := types.TextFormatter(from.Type), []byte(nil)
	if from.Type == types.Bytea && (to.Base() == types.Text || to.Base() == types.Varchar) {
		// Old writers mark no string as one.
		format = types.BinaryFormatter(from.Type)
	}
	return func(dst *types.Vector, cell record.Cell) error {
		if cell.Kind != record.Typed {
			return convert(dst, cell)
		} else if same {
			dst.AppendRow(from.Value, 0)
			return nil
		}
		text = format(text[:0], from.Value, 0, time.UTC)
		return convert(dst, record.Cell{Kind: record.Literal, Text: text})
	}
}

var errEncoding = errors.New("it is not UTF-8 text: name the file's encoding, as in --encoding windows-1252")

func (f *File) textConverter(to types.Type) Converter {
	parse := types.TextParser(to)
	return func(dst *types.Vector, cell record.Cell) error {
		text := cell.Text
		if !f.Verbatim {
			text = cell.Unguarded()
		}
		if f.Trim {
			text = bytes.TrimSpace(text)
		}
		if cell.Kind == record.Null || cell.Kind == record.Bare && len(text) == 0 {
			dst.AppendNull()
			return nil
		}
		err := parse(dst, text, nil)
		switch {
		case err == nil || types.AsError(err).Code != types.CharacterNotInRepertoire:
			return err
		case bytes.IndexByte(text, 0) >= 0:
			return errors.New("text cannot hold a NUL character")
		}
		return errEncoding
	}
}

// jsonConverter takes a string in a JSON file for a JSON string, and one in any other file for a document.
func (f *File) jsonConverter(from record.Column, to types.Type) Converter {
	parse := types.TextParser(to)
	return func(dst *types.Vector, cell record.Cell) error {
		if cell.Kind == record.String && from.Value == nil {
			f.scratch = jsondoc.AppendQuoted(f.scratch[:0], cell.Text)
			cell.Text = f.scratch
		}
		if len(cell.Text) == 0 {
			dst.AppendNull()
			return nil
		}
		return parse(dst, cell.Text, nil)
	}
}

// arrayConverter reads JSON's arrays and PostgreSQL's.
func (f *File) arrayConverter(to types.Type) Converter {
	parse, convert, elements := types.TextParser(to), f.Converter(record.Column{}, to.Elem()), types.NewVector(to.Elem())
	var unquoted []byte
	return func(dst *types.Vector, cell record.Cell) error {
		text := bytes.TrimSpace(cell.Text)
		if isMissing(text) {
			dst.AppendNull()
			return nil
		} else if text[0] != '[' || types.CheckJSON(text, true) != nil {
			return parse(dst, text, f.Zone)
		}
		elements.Reset()
		for members := jsondoc.Walk(text); members.Next(); unquoted = unquoted[:0] {
			if elements.Len() == types.MaxArrayLength {
				return types.ErrArrayTooLong()
			} else if err := convert(elements, record.JSONCell(members.Value, &unquoted)); err != nil {
				return err
			}
		}
		return dst.AppendChecked(types.AppendArray(dst.Data, elements, 0, elements.Len()))
	}
}

func (f *File) valueConverter(to types.Type) Converter {
	parse := types.TextParser(to)
	read := func(dst *types.Vector, text []byte, _ bool) error { return parse(dst, text, f.Zone) }
	if isNumeric(to) {
		read = f.numberReader(to)
	} else if isTemporal(to) {
		read = f.timeReader(to)
	}
	// NaN is a value of these types, and to the others what pandas writes for none.
	holdsNaN := to.Layout() == types.LayoutFloat || to.Kind == types.KindNumeric
	return func(dst *types.Vector, cell record.Cell) error {
		text := bytes.TrimSpace(cell.Text)
		if len(text) == 0 || !isDigit(text[0]) && (isMissing(text) || !holdsNaN && bytes.EqualFold(text, []byte("nan"))) {
			dst.AppendNull()
			return nil
		}
		return read(dst, text, cell.Kind == record.Literal)
	}
}

var missingWords = []string{"", "na", "n/a", "#n/a", "<na>", "null", "none", "nat", `\n`}

// isMissing recognises the words for no value in a column that is not text.
func isMissing(text []byte) bool {
	return len(text) <= 4 && slices.ContainsFunc(missingWords, func(word string) bool { return bytes.EqualFold(text, []byte(word)) })
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// cutDigits splits text after its leading digits.
func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}
