package maintain

import (
	"context"
	"math"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/storage"
	"github.com/lookbackdb/lookback/storage/pace"
)

// Everything returns the scan of all the visible rows of a timeline that has the given number of values.
func Everything(timeline catalog.ID, values int) *storage.Scan {
	return &storage.Scan{
		Timeline: storage.TimelineID(timeline), Columns: storage.AllColumns(values),
		KnownAt: storage.Uncommitted, Earliest: math.MinInt64, Latest: math.MaxInt64,
	}
}

// eachRows passes all the rows of a scan to visit.
func eachRows(ctx context.Context, scanner *storage.Scanner, snapshot *storage.Snapshot, scan *storage.Scan, visit func(*storage.Rows) error) error {
	defer scanner.Close()
	var pacer pace.Pacer
	defer pacer.Close()
	err := scanner.Open(snapshot, scan)
	for ; err == nil; pacer.GiveWay() {
		var rows *storage.Rows
		if rows, err = scanner.NextRows(); rows == nil {
			break
		}
		if err = ctx.Err(); err == nil {
			err = visit(rows)
		}
	}
	return err
}

// eachStretch calls visit with each longest stretch of rows that pass a test.
func eachStretch(rows *storage.Rows, test func(row int) bool, visit func(*storage.Rows) error) error {
	for lo := 0; lo < len(rows.Times); lo++ {
		hi := lo
		for hi < len(rows.Times) && test(hi) {
			hi++
		}
		if hi-lo == len(rows.Times) {
			return visit(rows)
		}
		if hi > lo {
			if err := visit(rows.Slice(lo, hi)); err != nil {
				return err
			}
		}
		lo = hi
	}
	return nil
}
