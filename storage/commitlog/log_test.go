package commitlog_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/commitlog"
)

func reopen(dir string, first uint64, appended ...string) ([]string, error) {
	var records []string
	log, err := commitlog.Open(dir, first, func(record []byte) error {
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

func damage(t *testing.T, dir, text string, shift int) {
	t.Helper()
	path := filepath.Join(dir, "0000000000000001.log")
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	data[bytes.Index(data, []byte(text))+shift] ^= 1
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestRecordsReturnInOrderFromTheFirstSegmentAskedFor(t *testing.T) {
	dir := t.TempDir()
	expect(t, dir, 1, nil, "one", "two")
	expect(t, dir, 1, []string{"one", "two"}, "three")
	expect(t, dir, 1, []string{"one", "two", "three"})
	expect(t, dir, 2, []string{"three"})
}

func TestATornLastRecordIsDropped(t *testing.T) {
	for shift := -12; shift < 3; shift++ {
		dir := t.TempDir()
		expect(t, dir, 1, nil, "one", "two")
		damage(t, dir, "two", shift)
		expect(t, dir, 1, []string{"one"}, "three")
		expect(t, dir, 1, []string{"one", "three"})
	}
}

func TestDamageBeforeTheEndIsAnError(t *testing.T) {
	for shift := -12; shift < 3; shift++ {
		dir := t.TempDir()
		expect(t, dir, 1, nil, "one", "two")
		damage(t, dir, "one", shift)
		if got, err := reopen(dir, 1); err == nil || types.AsError(err).Code != types.DataCorrupted {
			t.Errorf("byte %d: replayed %q, %v; want corruption", shift, got, err)
		}
	}
}

func TestAMissingSegmentIsAnError(t *testing.T) {
	dir := t.TempDir()
	expect(t, dir, 1, nil, "one")
	expect(t, dir, 1, []string{"one"}, "two")
	if err := os.Remove(filepath.Join(dir, "0000000000000001.log")); err != nil {
		t.Fatal(err)
	}
	if got, err := reopen(dir, 1); err == nil || types.AsError(err).Code != types.DataCorrupted {
		t.Errorf("replayed %q, %v; want corruption", got, err)
	}
}
