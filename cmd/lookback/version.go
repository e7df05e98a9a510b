package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Println(version())
	return err
}

// version gives what the Go command stamped: the git tag, or else the commit and its time.
func version() string {
	stamp := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		stamp = build.Main.Version
	}
	return fmt.Sprintf("lookback %s %s %s/%s", stamp, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
