package types

import "time"

// Parser reads one value and appends it to dst as a row, which it copies from src. It enforces
// the type's modifier and UTF-8, and leaves dst as it was if it fails. The zone is the session's.
// Parsers and formatters keep no state, so goroutines may share them.
type Parser func(dst *Vector, src []byte, zone *time.Location) error

// Formatter appends the value of a row that is not NULL to dst.
type Formatter func(dst []byte, v *Vector, row int, zone *time.Location) []byte

var codecs = [...]struct {
	parse, receive Parser
	format, send   Formatter
}{
	KindUnknown:     {parseText, parseText, formatRaw, formatRaw},
	KindBool:        {parseBool, receiveBool, formatBool, sendBool},
	KindInt2:        {integerParser(Int2), receiveInt2, formatInteger, sendInt2},
	KindInt4:        {integerParser(Int4), receiveInt4, formatInteger, sendInt4},
	KindInt8:        {integerParser(Int8), receiveInt8, formatInteger, sendInt8},
	KindFloat4:      {parseFloat4, receiveFloat4, formatFloat4, sendFloat4},
	KindFloat8:      {parseFloat8, receiveFloat8, formatFloat8, sendFloat8},
	KindNumeric:     {parseNumeric, receiveNumeric, formatNumeric, sendNumeric},
	KindText:        {parseText, parseText, formatRaw, formatRaw},
	KindVarchar:     {parseText, parseText, formatRaw, formatRaw},
	KindUUID:        {parseUUID, receiveUUID, formatUUID, formatRaw},
	KindBytea:       {parseBytea, parseRaw, formatBytea, formatRaw},
	KindDate:        {parseDate, receiveDate, formatDate, sendDate},
	KindTimestamp:   {parseTimestamp, receiveTimestamp, formatTimestamp, sendTimestamp},
	KindTimestampTZ: {parseTimestampTZ, receiveTimestamp, formatTimestampTZ, sendTimestamp},
	KindInterval:    {parseInterval, receiveInterval, formatInterval, sendInterval},
	KindJSON:        {parseJSON, parseJSON, formatRaw, formatRaw},
	KindJSONB:       {parseJSONB, receiveJSONB, formatRaw, sendJSONB},

	KindOID:          {parseOID, receiveOID, formatInteger, sendOID},
	KindName:         {parseName, parseName, formatRaw, formatRaw},
	KindChar:         {parseChar, parseChar, formatRaw, sendChar},
	KindRegClass:     {parseOID, receiveOID, formatReference, sendOID},
	KindRegType:      {parseOID, receiveOID, formatReference, sendOID},
	KindRegProc:      {parseOID, receiveOID, formatReference, sendOID},
	KindRegNamespace: {parseOID, receiveOID, formatReference, sendOID},
	KindRegRole:      {parseOID, receiveOID, formatReference, sendOID},
	KindVoid:         {parseVoid, parseVoid, formatRaw, formatRaw},
	KindRecord:       {parseRecord, parseRecord, formatRaw, sendRecord},
}

// TextParser returns the parser of PostgreSQL's text form of t.
func TextParser(t Type) Parser {
	if t.Array {
		return arrayTextParser(t.Elem())
	}
	return fitted(t, codecs[t.Kind].parse)
}

// BinaryParser returns the parser of PostgreSQL's binary form of t.
func BinaryParser(t Type) Parser {
	if t.Array {
		return arrayBinaryParser(t.Elem())
	}
	return fitted(t, codecs[t.Kind].receive)
}

// TextFormatter returns the formatter of PostgreSQL's text form of t.
func TextFormatter(t Type) Formatter {
	if t.Array {
		return arrayTextFormatter(t.Elem())
	}
	return codecs[t.Kind].format
}

// BinaryFormatter returns the formatter of PostgreSQL's binary form of t.
func BinaryFormatter(t Type) Formatter {
	if t.Array {
		return arrayBinaryFormatter(t.Elem())
	}
	return codecs[t.Kind].send
}

// fitted makes parse enforce the modifier of t, if it has one.
func fitted(t Type, parse Parser) Parser {
	if t.Mod == 0 {
		return parse
	}
	return func(dst *Vector, src []byte, zone *time.Location) error {
		row := dst.Len()
		if err := parse(dst, src, zone); err != nil {
			return err
		}
		if t.Layout() == LayoutInt {
			dst.Ints[row] = FitTimestamp(t, dst.Ints[row])
			return nil
		}
		// Take the row back, and write the fitted value over it.
		value := dst.Bytes(row)
		dst.Data, dst.Spans = dst.Data[:dst.Spans[row].Start], dst.Spans[:row]
		dst.Nulls = dst.Nulls[:min(row, len(dst.Nulls))]
		data, err := appendFitted(dst.Data, t, value)
		if err == nil {
			dst.AppendData(data)
		}
		return err
	}
}

func appendFitted(dst []byte, t Type, value []byte) ([]byte, error) {
	switch t.Kind {
	case KindNumeric:
		d, err := DecodeDecimal(value).Fit(t)
		return d.Append(dst), err
	case KindInterval:
		v, err := DecodeInterval(value).Fit(t)
		return v.Append(dst), err
	}
	text, err := FitText(t, value, false)
	return append(dst, text...), err
}
