package record

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/lookbackdb/lookback/sql/types"
)

// checkPageSizes refuses a file with a page that is too large to decompress, which is done whole.
func checkPageSizes(data io.ReaderAt, metadata *format.FileMetaData) error {
	for _, group := range metadata.RowGroups {
		for i := range group.Columns {
			if chunk := &group.Columns[i].MetaData; chunk.TotalUncompressedSize > types.MaxParquetPageBytes {
				if err := checkPagesOf(data, chunk); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func checkPagesOf(data io.ReaderAt, chunk *format.ColumnMetaData) error {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		start = chunk.DictionaryPageOffset
	}
	pages := bufio.NewReader(io.NewSectionReader(data, start, chunk.TotalCompressedSize))
	headers := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages))
	for {
		var header format.PageHeader
		err := headers.Decode(&header)
		if header.UncompressedPageSize > types.MaxParquetPageBytes {
			return fmt.Errorf("a page of column %s is larger than the limit of %d MiB once decompressed: write the file with smaller pages or row groups",
				strings.Join(chunk.PathInSchema, "."), types.MaxParquetPageBytes>>20)
		}
		if err == nil {
			_, err = pages.Discard(int(header.CompressedPageSize))
		}
		if err != nil {
			return nil //nolint:nilerr // This is the end of the pages, or damage that reading them reports.
		}
	}
}
