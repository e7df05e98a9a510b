package scalar

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("encode(bytea, text)", binary(encode))
	register("decode(text, text)", binary(decode))
	register("convert_from(bytea, text)\nconvert_to(text, text)", binary(func(_ *call, s, encoding []byte) ([]byte, error) {
		if !spells(encoding, "utf8") && !spells(encoding, "utf-8") && !spells(encoding, "unicode") {
			return nil, types.Unsupported("an encoding other than UTF8")
		}
		return s, types.CheckText(s)
	}))
}

func spells(name []byte, word string) bool { return bytes.EqualFold(name, []byte(word)) }

func errUnknownEncoding(name []byte) error {
	return types.Errorf(types.InvalidParameterValue, `unrecognized encoding: "%.100s"`, name)
}

func encode(c *call, s, format []byte) ([]byte, error) {
	result := c.buffer()
	switch {
	case spells(format, "hex"):
		if err := c.fits(2 * len(s)); err != nil {
			return nil, err
		}
		return hex.AppendEncode(result, s), nil
	case spells(format, "base64"):
		const lineBytes = 57 // 76 characters
		if err := c.fits(base64.StdEncoding.EncodedLen(len(s)) + len(s)/lineBytes); err != nil {
			return nil, err
		}
		for ; len(s) >= lineBytes; s = s[lineBytes:] {
			result = append(base64.StdEncoding.AppendEncode(result, s[:lineBytes]), '\n')
		}
		return base64.StdEncoding.AppendEncode(result, s), nil
	case spells(format, "escape"):
		for ; len(s) > 0 && len(result) <= types.MaxValueBytes; s = s[1:] {
			switch b := s[0]; {
			case b == 0 || b >= utf8.RuneSelf:
				result = append(result, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
			case b == '\\':
				result = append(result, b, b)
			default:
				result = append(result, b)
			}
		}
		return result, c.fits(len(result))
	}
	return nil, errUnknownEncoding(format)
}

func decode(c *call, s, format []byte) ([]byte, error) {
	switch {
	case spells(format, "hex"):
		return types.DecodeHex(c.buffer(), s)
	case spells(format, "base64"):
		return decodeBase64(c.buffer(), s)
	case spells(format, "escape"):
		return types.DecodeEscapes(c.buffer(), s)
	}
	return nil, errUnknownEncoding(format)
}

// decodeBase64 differs from package base64 in skipping spaces and in reading on after padding.
func decodeBase64(dst, s []byte) ([]byte, error) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	group, digits, keep := 0, 0, 3
	for i, b := range s {
		digit := strings.IndexByte(alphabet, b)
		switch {
		case b == ' ' || b == '\t' || b == '\n' || b == '\r':
			continue
		case b == '=' && keep == 3 && digits < 2:
			return nil, types.Errorf(types.InvalidParameterValue, `unexpected "=" while decoding base64 sequence`)
		case b == '=' && keep == 3:
			keep = digits - 1
		case b != '=' && digit < 0:
			symbol, _ := utf8.DecodeRune(s[i:])
			return nil, types.Errorf(types.InvalidParameterValue, `invalid symbol "%c" found while decoding base64 sequence`, symbol)
		}
		if group, digits = group<<6|max(digit, 0), digits+1; digits == 4 {
			decoded := [3]byte{byte(group >> 16), byte(group >> 8), byte(group)}
			dst, group, digits = append(dst, decoded[:keep]...), 0, 0
		}
	}
	if digits != 0 {
		return nil, types.Errorf(types.InvalidParameterValue, "invalid base64 end sequence").
			WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
	}
	return dst, nil
}
