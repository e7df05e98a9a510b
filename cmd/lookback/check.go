package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/server/files"
)

type checkCommand struct {
	Path string `arg:"" optional:"" help:"A store's folder, a backup, or - for a backup on standard input. Without one: --data."`
	Data string `default:"lookback-data" placeholder:"DIR" help:"Folder of the store, which no server may have open (default: ${default})."`
}

func (*checkCommand) Help() string {
	return examples(
		"lookback check --data /var/lib/lookback",
		"lookback check monday.backup",
	)
}

func (c *checkCommand) Run(ctx context.Context) error {
	path := cmp.Or(c.Path, c.Data)
	info, err := os.Stat(path)
	if path == "-" || err == nil && !info.IsDir() {
		if err = withBackup(ctx, path, files.VerifyBackup); err == nil {
			fmt.Println("The backup is whole, and its checksums are right.")
		}
		return err
	} else if err != nil {
		return err
	}
	found, err := engine.Check(ctx, path)
	if err != nil {
		return orInterrupted(ctx, err)
	}
	for _, damage := range found.Damage {
		fmt.Println(damage)
	}
	if len(found.Damage) > 0 {
		return fmt.Errorf("the store in %s is damaged: keep the folder, and use lookback restore to make a new one from a backup", path)
	}
	fmt.Printf("The store in %s is sound, as of %s.\nRows: %s. Pages: %s. Tile blocks: %s. Log records: %s.\n", path, spellCommit(found.Commit),
		humanize.Comma(found.Rows), humanize.Comma(found.Pages), humanize.Comma(found.TileBlocks), humanize.Comma(found.LogRecords))
	return nil
}
