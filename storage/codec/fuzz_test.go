package codec_test

import (
	"bytes"
	"math/rand/v2"
	"runtime/metrics"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/codec"
)

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func FuzzColumn(f *testing.F) {
	for _, s := range shapes {
		for _, rows := range []int{3, 150} {
			v, random := types.NewVector(s.t), rand.New(rand.NewPCG(1, 1))
			for row := range rows - 1 {
				s.add(v, random, row)
			}
			v.AppendNull()
			f.Add(uint16(rows), new(codec.Encoder).AppendVector(nil, v))
		}
	}
	f.Fuzz(func(t *testing.T, count uint16, data []byte) {
		rows, before := int(count)%(types.BatchRows+1), allocated()
		reader := codec.NewReader(data)
		v := reader.Vector(rows)
		// No compressor does better than 32,768 to 1.
		if spent := allocated() - before; spent > 16<<20+uint64(len(data))<<16 {
			t.Fatalf("%d bytes took %d of memory", len(data), spent)
		}
		if reader.Err() != nil || v.Size() > 1<<20 {
			return
		}
		encoded := new(codec.Encoder).AppendVector(nil, &v)
		reader = codec.NewReader(encoded)
		again := reader.Vector(rows)
		if v.Len() != rows || reader.Err() != nil || !bytes.Equal(new(codec.Encoder).AppendVector(nil, &again), encoded) {
			t.Fatalf("a column of %d rows, for %d, does not survive being written again", v.Len(), rows)
		}
	})
}
