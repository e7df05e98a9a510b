package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/lookbackdb/lookback/server/engine"
)

type restoreCommand struct {
	File string `arg:"" help:"What lookback backup wrote, or - for standard input."`
	Data string `default:"lookback-data" placeholder:"DIR" help:"Folder for the store, which must be absent or empty (default: ${default})."`
}

func (*restoreCommand) Help() string {
	return examples("lookback restore monday.backup --data /var/lib/lookback")
}

func (c *restoreCommand) Run(ctx context.Context) error {
	return withBackup(ctx, c.File, func(name string, backup io.Reader) error {
		findings, err := engine.Restore(ctx, c.Data, name, backup)
		if err == nil {
			fmt.Fprintf(os.Stderr, "Restored and verified %s in %s, as of %s.\n", countRows(findings.Rows), c.Data, spellCommit(findings.Commit))
		}
		return err
	})
}

// withBackup opens a file, or standard input for "-", such that a signal ends even a read that is waiting.
func withBackup(ctx context.Context, path string, read func(name string, backup io.Reader) error) (err error) {
	name, file := "standard input", os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return err
		}
		name = path
	}
	backup, pipe := io.Pipe()
	go func() {
		_, err := io.Copy(pipe, file)
		pipe.CloseWithError(err)
	}()
	defer context.AfterFunc(ctx, func() { pipe.CloseWithError(ctx.Err()) })()
	return orInterrupted(ctx, read(name, backup))
}

func spellCommit(commit int64) string {
	return time.UnixMicro(commit).UTC().Format("2006-01-02 15:04:05.000000 MST")
}
