// Package format holds a store of format 1 that uses every feature, a backup of it, and the answers that both must give.
package format

import (
	"archive/zip"
	"bytes"
	_ "embed" // for the fixture
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
)

var (
	//go:embed testdata/format1.zip
	archive []byte
	//go:embed testdata/answers.txt
	answers string
)

// Unpack returns the folder of a new copy of the store, which is as a killed server left it. The backup lies beside it.
func Unpack(tb testing.TB) (store, backup string) {
	tb.Helper()
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	harness.Check(tb, err)
	dir := tb.TempDir()
	harness.Check(tb, os.CopyFS(dir, files))
	return filepath.Join(dir, "store"), filepath.Join(dir, "backup")
}

// Answer is a query, and its result as [harness.Text] spells it.
type Answer struct{ Query, Rows string }

// Answers returns what the store held when it was made.
func Answers() (list []Answer) {
	for _, entry := range strings.Split("\n"+strings.TrimSuffix(answers, "\n"), "\n> ")[1:] {
		query, rows, _ := strings.Cut(entry, "\n")
		list = append(list, Answer{query, rows})
	}
	return list
}

// Files returns the contents of each file under a folder, by path.
func Files(tb testing.TB, dir string) map[string]string {
	tb.Helper()
	files := map[string]string{}
	harness.Check(tb, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		// A running server may have just removed it.
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		files[path] = string(data)
		return err
	}))
	return files
}

// Flip changes one bit of a file in place.
func Flip(tb testing.TB, path string, offset, bit int) {
	tb.Helper()
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	harness.Check(tb, err)
	var b [1]byte
	_, err = file.ReadAt(b[:], int64(offset))
	harness.Check(tb, err)
	b[0] ^= 1 << bit
	_, err = file.WriteAt(b[:], int64(offset))
	harness.Check(tb, err)
	harness.Check(tb, file.Close())
}

// The needles are text that the store has in one page, in tiles, in tiles that were added later, and in the last record of the log.
const (
	PageNeedle      = "page-needle"
	TileNeedle      = "tile-page-needle"
	LaterTileNeedle = "tiled-later-"
	LogNeedle       = "log-needle"
)

// Holders returns, in order, the files with an extension that hold a needle. There must be one.
func Holders(tb testing.TB, store, extension, needle string) (paths []string) {
	tb.Helper()
	for path, data := range Files(tb, store) {
		if filepath.Ext(path) == extension && strings.Contains(data, needle) {
			paths = append(paths, path)
		}
	}
	if slices.Sort(paths); paths == nil {
		tb.Fatalf("no %s file holds %q", extension, needle)
	}
	return paths
}

// Spoil flips a bit in every copy of a needle in the files with an extension, and returns the last of those files.
func Spoil(tb testing.TB, store, extension, needle string) (spoiled string) {
	tb.Helper()
	files := Files(tb, store)
	for _, spoiled = range Holders(tb, store, extension, needle) {
		data := files[spoiled]
		if needle != TileNeedle {
			data = strings.ReplaceAll(data, TileNeedle, strings.ToUpper(TileNeedle))
		}
		for at := strings.LastIndex(data, needle); at >= 0; at = strings.LastIndex(data[:at], needle) {
			Flip(tb, spoiled, at, 0)
		}
	}
	return spoiled
}
