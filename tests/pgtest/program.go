package pgtest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

// ErrNotInstalled says that one of PostgreSQL's programs was not found.
var ErrNotInstalled = errors.New("PostgreSQL is not installed (set LOOKBACK_TEST_PG_BIN to the folder of its programs)")

// FindProgram looks in LOOKBACK_TEST_PG_BIN, then on PATH, then in Debian's folders, newest first.
func FindProgram(name string) (string, error) {
	var candidates []string
	if dir := os.Getenv("LOOKBACK_TEST_PG_BIN"); dir != "" {
		candidates = append(candidates, filepath.Join(dir, name))
	}
	debian, err := filepath.Glob(filepath.Join("/usr/lib/postgresql/*/bin", name))
	if err != nil {
		return "", err
	}
	slices.SortFunc(debian, func(a, b string) int { return cmp.Compare(debianVersion(b), debianVersion(a)) })
	for _, candidate := range slices.Concat(candidates, []string{name}, debian) {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("no %s: %w", name, ErrNotInstalled)
}

// debianVersion reads the version from a program's path, and is 0 if it has none.
func debianVersion(path string) float64 {
	version, _ := strconv.ParseFloat(filepath.Base(filepath.Dir(filepath.Dir(path))), 64)
	return version
}
