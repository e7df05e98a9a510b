package scalar

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"math/bits"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("md5({text,bytea})", unary(func(c *call, s []byte) ([]byte, error) {
		sum := md5.Sum(s)
		return hex.AppendEncode(c.buffer(), sum[:]), nil
	}))
	register("sha224(bytea)", digest(sha256.New224))
	register("sha256(bytea)", digest(sha256.New))
	register("sha384(bytea)", digest(sha512.New384))
	register("sha512(bytea)", digest(sha512.New))
	register("get_byte(bytea, int4)", binary(func(_ *call, s []byte, i int64) (int64, error) { return getBits(s, i, 8) }))
	register("get_bit(bytea, int8)", binary(func(_ *call, s []byte, i int64) (int64, error) { return getBits(s, i, 1) }))
	register("set_byte(bytea, int4, int4)", setBits(8))
	register("set_bit(bytea, int8, int4)", setBits(1))
	register("bit_count(bytea)", pure1(func(s []byte) (count int64) {
		for _, b := range s {
			count += int64(bits.OnesCount8(b))
		}
		return count
	}))
}

func digest(newHash func() hash.Hash) factory {
	return stateful(func(*fn.Signature) factory {
		h := newHash()
		return unary(func(c *call, s []byte) ([]byte, error) {
			h.Reset()
			h.Write(s)
			return h.Sum(c.buffer()), nil
		})
	})
}

// getBits reads s as fields of the given width, least significant first within each byte.
func getBits(s []byte, field, width int64) (int64, error) {
	if fields := int64(len(s)) * 8 / width; field < 0 || field >= fields {
		return 0, types.Errorf(types.ArraySubscriptError, "index %d out of valid range, 0..%d", field, fields-1)
	}
	return int64(s[field*width/8]) >> (field * width % 8) & (1<<width - 1), nil
}

func setBits(width int64) factory {
	return ternary(func(c *call, s []byte, field, x int64) ([]byte, error) {
		old, err := getBits(s, field, width)
		if err != nil {
			return nil, err
		}
		if width == 1 && x&^1 != 0 {
			return nil, types.Errorf(types.InvalidParameterValue, "new bit must be 0 or 1")
		}
		result := append(c.buffer(), s...)
		result[field*width/8] ^= byte(old^x) << (field * width % 8)
		return result, nil
	})
}
