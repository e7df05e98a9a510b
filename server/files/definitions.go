package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// definitions gathers files of SQL, each once however many paths lead to it.
type definitions struct {
	files []ast.File
	seen  []fs.FileInfo
	bytes int
	// met counts the files that paths have led to, and whatever was reached a second time.
	met int
}

// readDefinitions reads files, the .sql files beneath folders, and standard input for "-".
func readDefinitions(paths []string) ([]ast.File, error) {
	var d definitions
	for _, path := range paths {
		if err := d.add(path); err != nil {
			return nil, err
		}
	}
	return d.files, nil
}

// add refuses a folder or a pipe that gives nothing, since what it should have defined would be taken for things to drop.
func (d *definitions) add(path string) (err error) {
	met, bytes := d.met, d.bytes
	if path == "-" {
		if err = d.read("stdin", os.Stdin); err == nil && d.bytes == bytes {
			err = errors.New("standard input is empty")
		}
	} else if err = d.visit(path, true); err == nil && d.met == met {
		err = fmt.Errorf("there is no .sql file in %s", path)
	}
	return err
}

// visit follows links, since a definition that was passed over would be taken for one to drop.
func (d *definitions) visit(path string, named bool) error {
	wanted := named || strings.EqualFold(filepath.Ext(path), ".sql")
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case !wanted && !info.IsDir():
		return nil
	case slices.ContainsFunc(d.seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }):
		d.met++
		return nil
	}
	if d.seen = append(d.seen, info); !info.IsDir() {
		d.met++
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return d.read(path, file)
	}
	entries, err := os.ReadDir(path)
	for i := 0; i < len(entries) && err == nil; i++ {
		if name := entries[i].Name(); !strings.HasPrefix(name, ".") {
			err = d.visit(filepath.Join(path, name), false)
		}
	}
	return err
}

// lineEnds makes a string that spans lines the same in every checkout.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (d *definitions) read(name string, file io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), types.MaxDefinitionBytes+1))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if d.bytes += len(data); d.bytes > types.MaxDefinitionBytes {
		return fmt.Errorf("%s: the definitions exceed the limit of %d MiB: is this a file of data?", name, types.MaxDefinitionBytes>>20)
	}
	text := lineEnds.Replace(string(data))
	for i, line := range strings.Split(text, "\n") {
		if types.CheckText([]byte(line)) != nil {
			return fmt.Errorf("%s:%d: this is not UTF-8 text, or has a zero byte: save the file as UTF-8", name, i+1)
		}
	}
	d.files = append(d.files, ast.File{Name: strings.ToValidUTF8(name, "?"), Text: text})
	return nil
}
