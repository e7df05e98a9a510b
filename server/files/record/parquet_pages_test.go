package record

import (
	"bytes"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/lookbackdb/lookback/sql/types"
)

func TestALargeColumnIsJudgedByItsPages(t *testing.T) {
	for last, refused := range map[int32]bool{types.MaxParquetPageBytes: false, types.MaxParquetPageBytes + 1: true} {
		file := []byte("PAR1")
		for _, size := range []int32{1 << 20, 1 << 20, last} {
			header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{UncompressedPageSize: size, CompressedPageSize: 5000})
			if err != nil {
				t.Fatal(err)
			}
			file = append(append(file, header...), make([]byte, 5000)...)
		}
		chunk := format.ColumnMetaData{DataPageOffset: 4, TotalCompressedSize: int64(len(file) - 4), TotalUncompressedSize: 2<<20 + int64(last)}
		metadata := &format.FileMetaData{RowGroups: []format.RowGroup{{Columns: []format.ColumnChunk{{MetaData: chunk}}}}}
		if err := checkPageSizes(bytes.NewReader(file), metadata); (err != nil) != refused {
			t.Errorf("a page of %d bytes: got %v", last, err)
		}
	}
}
