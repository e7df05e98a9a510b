package main

import (
	"context"
	"fmt"
	"os"

	"github.com/lookbackdb/lookback/server/files"
	"github.com/lookbackdb/lookback/server/files/record"
)

type exportCommand struct {
	Query       string             `arg:"" help:"A query, such as 'SELECT * FROM events'."`
	File        string             `arg:"" default:"-" help:"File to write, or - for standard output."`
	Client      clientFlags        `embed:""`
	Format      record.Format      `enum:",csv,tsv,json,jsonl,parquet" default:"" placeholder:"FORMAT" help:"csv, tsv, json, jsonl or parquet. By default the extension says, and standard output is csv."`
	Compression record.Compression `enum:",gzip,zstd" default:"" placeholder:"NAME" help:"gzip or zstd. By default .gz or .zst says, and Parquet uses Snappy."`
	Verbatim    bool               `help:"In CSV and TSV, put no apostrophe before text that a spreadsheet would run as a formula."`
}

func (c *exportCommand) Run(ctx context.Context) error {
	config, err := c.Client.config()
	if err != nil {
		return err
	}
	export := files.Export{Query: c.Query, Path: c.File, Format: c.Format, Compression: c.Compression, Verbatim: c.Verbatim, Note: printNote}
	rows, err := export.Run(ctx, config)
	if err == nil && c.File != "-" {
		fmt.Fprintf(os.Stderr, "Wrote %s to %s.\n", countRows(rows), c.File)
	}
	return orInterrupted(ctx, err)
}
