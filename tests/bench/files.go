package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

type filesSuite struct{}

// Run times `lookback export` and `lookback load` for each format, beside psql's \copy of the same rows.
func (filesSuite) Run(b *bench) error {
	w, err := b.generate()
	if err != nil {
		return err
	}
	server, err := b.startLookback()
	if err != nil {
		return err
	}
	const checksum = "SELECT count(*), sum(amount), min(ts), max(ts), sum(length(user_id || merchant)) FROM "
	want, err := b.psql(server.url, streamDefinition, copyCommand("transactions", w.path), checksum+"transactions")
	if err != nil {
		return err
	}
	client := func(arguments ...string) (float64, error) {
		start := time.Now()
		if output, err := exec.CommandContext(b.ctx, server.command.Path, append(arguments, "--url", server.url)...).CombinedOutput(); err != nil {
			return 0, fmt.Errorf("lookback %s: %w\n%s", arguments[0], err, output)
		}
		return time.Since(start).Seconds(), nil
	}
	fmt.Printf("%d events.\n\n| format | MB | out, M rows/s | spread | in, M rows/s | spread |\n|---|---|---|---|---|---|\n", b.Events)
	for _, format := range []string{"psql", "csv", "tsv", "csv.gz", "csv.zst", "jsonl", "json", "parquet"} {
		if !b.wants(format) {
			continue
		}
		path := filepath.Join(b.dir, "exported."+format)
		export := func() (float64, error) { return client("export", "SELECT * FROM transactions", path) }
		load := func() (float64, error) { return client("load", "loaded", path) }
		if format == "psql" {
			export = func() (float64, error) { return b.seconds(server.url, `\copy transactions TO '`+path+`' CSV`) }
			load = func() (float64, error) { return b.seconds(server.url, copyCommand("loaded", path)) }
		}
		samples, err := b.alternate(export, func() (float64, error) {
			if _, err := b.psql(server.url, "CREATE STREAM loaded (user_id text KEY, ts timestamptz EVENT TIME, amount float8, merchant text)"); err != nil {
				return 0, err
			}
			seconds, loadErr := load()
			got, err := b.psql(server.url, checksum+"loaded", "DROP STREAM loaded")
			if err = errors.Join(loadErr, err); err == nil && got != want {
				err = fmt.Errorf("%s: loaded %s, exported %s", format, got, want)
			}
			return seconds, err
		})
		info, statErr := os.Stat(path)
		if err := errors.Join(err, statErr, os.Remove(path)); err != nil {
			return err
		}
		millions, out, in := float64(b.Events)/1e6, samples[0], samples[1]
		fmt.Printf("| %s | %.0f | %.2f | %.0f%% | %.2f | %.0f%% |\n",
			format, float64(info.Size())/1e6, millions/out.median(), 100*out.spread(), millions/in.median(), 100*in.spread())
	}
	return nil
}
