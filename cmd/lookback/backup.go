package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/lookbackdb/lookback/server/files"
)

type backupCommand struct {
	File   string      `arg:"" help:"File to write, or - for standard output."`
	Client clientFlags `embed:""`
}

func (*backupCommand) Help() string {
	return examples(
		"lookback backup monday.backup",
		"lookback backup monday.backup --url postgres://lookback@db.internal:5477/lookback",
	)
}

func (c *backupCommand) Run(ctx context.Context) error {
	if c.File == "-" && term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("a backup is binary, and standard output is a terminal: name a file, or redirect it")
	}
	config, err := c.Client.config()
	if err != nil {
		return err
	}
	size, err := files.Backup(ctx, config, c.File)
	if err == nil && c.File != "-" {
		fmt.Fprintf(os.Stderr, "Wrote %s to %s.\n", humanize.IBytes(uint64(size)), c.File)
	}
	return orInterrupted(ctx, err)
}
