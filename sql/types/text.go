package types

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"
	"time"
	"unicode/utf8"
)

// CheckText fails unless text is valid UTF-8 with no zero byte, which keys rely on.
func CheckText(text []byte) error {
	if isPlainASCII(text) || utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRune(text)
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		text = text[size:]
	}
	claimed := bits.LeadingZeros8(^text[0])
	if claimed < 2 || claimed > utf8.UTFMax {
		claimed = 1
	}
	return Errorf(CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": %s`,
		fmt.Sprintf("% #x", text[:min(claimed, len(text))]))
}

// isPlainASCII reports whether every byte is between 1 and 127.
func isPlainASCII(text []byte) bool {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	var seen uint64
	if len(text) < 8 {
		for _, c := range text {
			seen |= uint64(c | (c - 1))
		}
		return seen&highBits == 0
	}
	last := binary.LittleEndian.Uint64(text[len(text)-8:])
	for ; len(text) > 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		seen |= word | (word - ones)
	}
	return (seen|last|(last-ones))&highBits == 0
}

// printable replaces what cannot be sent to a client as text.
func printable(text []byte) string {
	return strings.ToValidUTF8(strings.ReplaceAll(string(text), "\x00", "\uFFFD"), "\uFFFD")
}

// CheckSize fails if a value of the given size is too long, or would make dst too long.
func CheckSize(dst *Vector, size int) error {
	if size > MaxValueBytes || len(dst.Data)+size > MaxVectorBytes {
		return errTooLong(size)
	}
	return nil
}

func errTooLong(size int) error {
	if size > MaxValueBytes {
		return Errorf(ProgramLimitExceeded, "value is too long: the limit is %d bytes", MaxValueBytes)
	}
	return Errorf(ProgramLimitExceeded, "values are too long: the limit is %d bytes for one batch of a column", MaxVectorBytes)
}

// AppendChecked is AppendData for a value that may be too long.
func (v *Vector) AppendChecked(data []byte) error {
	if err := CheckSize(v, len(data)-len(v.Data)); err != nil {
		return err
	}
	v.AppendData(data)
	return nil
}

func parseText(dst *Vector, src []byte, _ *time.Location) error {
	if !isPlainASCII(src) {
		if err := CheckText(src); err != nil {
			return err
		}
	}
	return parseRaw(dst, src, nil)
}

func parseRaw(dst *Vector, src []byte, _ *time.Location) error {
	if err := CheckSize(dst, len(src)); err != nil {
		return err
	}
	dst.AppendBytes(src)
	return nil
}

func formatRaw(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return append(dst, v.Bytes(row)...)
}

// FitText cuts text to the length of varchar(n). Unless explicit, only spaces may be cut.
func FitText(t Type, text []byte, explicit bool) ([]byte, error) {
	length, ok := t.MaxLength()
	if !ok || len(text) <= length {
		return text, nil
	}
	end := 0
	for range length {
		_, size := utf8.DecodeRune(text[end:])
		end += size
	}
	if !explicit && len(bytes.TrimLeft(text[end:], " ")) != 0 {
		return nil, Errorf(StringDataRightTruncation, "value too long for type %s", t.Elem())
	}
	return text[:end], nil
}
