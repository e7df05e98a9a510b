package commitlog_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/commitlog"
	"github.com/lookbackdb/lookback/storage/disk"
)

func reopen(dir string, first uint64, appended ...string) ([]string, error) {
	var records []string
	log, err := commitlog.Open(disk.NewVolume(dir, nil), dir, first, func(record []byte) error {
		records = append(records, string(record))
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, record := range appended {
		if err := log.Append([]byte(record[:1]), []byte(record[1:])); err != nil {
			return nil, err
		}
	}
	return records, log.Close()
}

func expect(t *testing.T, dir string, first uint64, want []string, appended ...string) {
	t.Helper()
	if got, err := reopen(dir, first, appended...); err != nil || !slices.Equal(got, want) {
		t.Fatalf("replayed %q, %v; want %q", got, err, want)
	}
}

func create(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := commitlog.Create(disk.NewVolume(dir, nil), dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// segment names a file. Each Open starts one, so the first that has records is number 2.
func segment(dir string, number int) string {
	return filepath.Join(dir, fmt.Sprintf("%016x.log", number))
}

func edit(t *testing.T, path string, change func(data []byte) []byte) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, change(data), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func expectDamage(t *testing.T, dir string, number int) {
	t.Helper()
	got, err := reopen(dir, 1)
	if err == nil || types.AsError(err).Code != types.DataCorrupted || !strings.Contains(err.Error(), segment(dir, number)) {
		t.Fatalf("replayed %q, %v; want damage to segment %d", got, err, number)
	}
}

func TestRecordsReturnInOrderFromTheFirstSegmentAskedFor(t *testing.T) {
	dir := create(t)
	expect(t, dir, 1, nil, "one", "two")
	expect(t, dir, 1, []string{"one", "two"}, "three")
	expect(t, dir, 1, []string{"one", "two", "three"})
	expect(t, dir, 3, []string{"three"})
}

// crashInLast appends records, and leaves the last as if its sync had not returned.
func crashInLast(t *testing.T, records ...string) (dir string) {
	dir, before := create(t), create(t)
	expect(t, dir, 1, nil, records...)
	expect(t, before, 1, nil, records[:len(records)-1]...)
	if err := os.Rename(filepath.Join(before, "SYNCED"), filepath.Join(dir, "SYNCED")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestZerosOverRecordsThatWereSyncedAreNoTornWrite(t *testing.T) {
	served := crashInLast(t, "one", "two")
	expect(t, served, 1, []string{"one", "two"})
	acknowledged := create(t)
	expect(t, acknowledged, 1, nil, "one", "two")
	for _, dir := range []string{served, acknowledged} {
		for _, from := range []int{42, 28, 12} {
			edit(t, segment(dir, 2), func(data []byte) []byte { clear(data[from:]); return data })
			expectDamage(t, dir, 2)
		}
		edit(t, segment(dir, 2), func(data []byte) []byte { return data[:12] })
		expectDamage(t, dir, 2)
	}
}

func TestATornLastRecordIsDropped(t *testing.T) {
	for shift := -12; shift < 3; shift++ {
		dir := crashInLast(t, "one", "two")
		edit(t, segment(dir, 2), func(data []byte) []byte {
			clear(data[bytes.Index(data, []byte("two"))+shift:])
			return data
		})
		expect(t, dir, 1, []string{"one"}, "three")
		expect(t, dir, 1, []string{"one", "three"})
	}
}

func TestALastRecordThatLacksSomeSectorsIsDropped(t *testing.T) {
	// The first record's length puts the second's header before, across and after the end of a sector.
	for _, first := range []string{"one", strings.Repeat("a", 482), strings.Repeat("a", 487)} {
		start := 12 + 12 + len(first) + 1
		for sector := start / 512; sector <= (start+12+1500)/512; sector++ {
			dir := crashInLast(t, first, strings.Repeat("b", 1500))
			edit(t, segment(dir, 2), func(data []byte) []byte {
				clear(data[max(start, 512*sector) : 512*(sector+1)])
				return data
			})
			expect(t, dir, 1, []string{first})
		}
	}
}

func TestAFlippedBitIsAnErrorEvenInTheLastRecord(t *testing.T) {
	dir := crashInLast(t, "one", "two\x00")
	const firstMark, lastMark = 27, 44
	for bit := range 8 * lastMark {
		if bit/8 != firstMark {
			flip := func(data []byte) []byte { data[bit/8] ^= 1 << (bit % 8); return data }
			edit(t, segment(dir, 2), flip)
			expectDamage(t, dir, 2)
			edit(t, segment(dir, 2), flip)
		}
	}
	expect(t, dir, 1, []string{"one", "two\x00"})
}

func TestAShortenedSegmentIsAnError(t *testing.T) {
	for number := 2; number <= 3; number++ {
		for _, length := range []int{0, 5, 20, 28, 29, 42} {
			dir := create(t)
			expect(t, dir, 1, nil, "one", "two")
			expect(t, dir, 1, []string{"one", "two"}, "six", "ten")
			edit(t, segment(dir, number), func(data []byte) []byte { return data[:length] })
			expectDamage(t, dir, number)
		}
	}
}

func TestAMissingSegmentIsAnError(t *testing.T) {
	expectDamage(t, t.TempDir(), 1)
	for number := 1; number <= 3; number++ {
		dir := create(t)
		expect(t, dir, 1, nil, "one")
		expect(t, dir, 1, []string{"one"}, "two")
		if err := os.Remove(segment(dir, number)); err != nil {
			t.Fatal(err)
		}
		expectDamage(t, dir, number)
	}
}
