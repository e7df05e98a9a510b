package codec_test

import (
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/codec"
)

func TestAPagesOnlyValueIsCompressed(t *testing.T) {
	v, value := types.NewVector(types.Text), strings.Repeat("a long document ", 100_000)
	v.AppendString(value)
	encoded := new(codec.Encoder).AppendVector(nil, v)
	reader := codec.NewReader(encoded)
	if decoded := reader.Vector(1); len(encoded) > len(value)/100 || reader.Err() != nil || string(decoded.Bytes(0)) != value {
		t.Errorf("%d bytes took %d, or did not read back: %v", len(value), len(encoded), reader.Err())
	}
}
