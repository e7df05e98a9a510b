// Package installed decides what becomes of a test that needs an outside program.
// Without the program the test is skipped, except in CI, where it fails.
package installed

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Require ends the test if err says that something is not installed.
func Require(tb testing.TB, err error) {
	tb.Helper()
	switch {
	case err == nil:
	case os.Getenv("CI") == "true":
		tb.Fatal(err)
	default:
		tb.Skip(err)
	}
}

// Program returns the path of a program in PATH.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	Require(tb, err)
	return path
}

// Client returns the path that tests/clients/install.sh gives a client, such as PYTHON.
func Client(tb testing.TB, name string) string {
	tb.Helper()
	path := os.Getenv("LOOKBACK_TEST_" + name)
	if _, err := os.Stat(path); err != nil {
		Require(tb, fmt.Errorf(`LOOKBACK_TEST_%s is missing: run eval "$(tests/clients/install.sh DIR)"`, name))
	}
	return path
}
