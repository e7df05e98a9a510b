package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/lookbackdb/lookback/server/files"
	"github.com/lookbackdb/lookback/server/files/cell"
	"github.com/lookbackdb/lookback/server/files/record"
)

type loadCommand struct {
	Stream  string      `arg:"" help:"Stream or table to load."`
	Files   []string    `arg:"" optional:"" help:"CSV, TSV, JSON or Parquet files, plain, gzip or zstd. None, or -, is standard input."`
	Client  clientFlags `embed:""`
	Create  bool        `and:"create" help:"Create the stream, with types inferred from the files."`
	Key     string      `and:"create" placeholder:"COLUMN" help:"With --create, the KEY."`
	Time    string      `and:"create" placeholder:"COLUMN" help:"With --create, the EVENT TIME."`
	Where   string      `placeholder:"SQL" help:"Load only the rows for which this condition on the stream's columns is true."`
	OnError string      `enum:"stop,reject" default:"stop" help:"stop loads nothing if a row is bad; reject sends such rows to lookback.rejected."`

	Rename        map[string]string `group:"Columns" mapsep:"none" placeholder:"THEIRS=OURS" help:"Match a column of the files to one of the stream. Repeat for more."`
	Header        []string          `group:"Columns" placeholder:"NAME" help:"Names of the columns, for files with no header."`
	IgnoreUnknown bool              `group:"Columns" help:"Leave out columns that the stream lacks."`
	AllowMissing  bool              `group:"Columns" help:"Store the default, or NULL, in columns that the files lack."`

	Format    record.Format `group:"Files" enum:",csv,tsv,json,jsonl,parquet" default:"" placeholder:"FORMAT" help:"csv, tsv, json, jsonl or parquet. By default the extension or the contents say."`
	Delimiter string        `group:"Files" placeholder:"CHAR" help:"One character, or tab. By default the header shows it."`
	NoQuotes  bool          `group:"Files" help:"Read double quotes as ordinary characters."`
	Encoding  string        `group:"Files" placeholder:"NAME" help:"Encoding of text with no byte-order mark, such as windows-1252, if not UTF-8."`

	Decimal   string   `group:"Values" placeholder:"MARK" help:"The decimal mark: a point or a comma."`
	DateOrder string   `group:"Values" enum:",dmy,mdy,ymd" default:"" placeholder:"ORDER" help:"dmy, mdy or ymd, for dates such as 03/04/2026."`
	EpochUnit string   `group:"Values" enum:",s,ms,us,ns,excel" default:"" placeholder:"UNIT" help:"s, ms, us, ns or excel, for times given as numbers."`
	Timezone  string   `group:"Values" default:"UTC" help:"Zone of times written with none."`
	Null      []string `group:"Values" sep:"none" placeholder:"TEXT" help:"Text that means NULL in every column. Repeat for more."`
	Trim      bool     `group:"Values" help:"Take the spaces off both ends of text."`
	Verbatim  bool     `group:"Values" help:"Keep the apostrophe that export puts before a formula."`
}

func (c *loadCommand) Validate() error {
	if c.Delimiter == "tab" || c.Delimiter == `\t` {
		c.Delimiter = "\t"
	}
	switch {
	case len(c.Delimiter) > 1 || strings.ContainsAny(c.Delimiter, "\"\r\n"):
		return errors.New("--delimiter must be one ASCII character other than a quote or a line end")
	case c.Decimal != "" && c.Decimal != "." && c.Decimal != ",":
		return errors.New("--decimal must be . or a comma")
	case len(c.Files) == 0 && term.IsTerminal(int(os.Stdin.Fd())):
		return errors.New("name the files to load, or pipe one in")
	case len(c.Files) == 0:
		c.Files = []string{"-"}
	}
	return nil
}

func firstByte(text string) byte { return (text + "\x00")[0] }

func (c *loadCommand) Run(ctx context.Context) error {
	config, err := c.Client.config()
	if err != nil {
		return err
	}
	load := &files.Load{
		Stream: c.Stream, Paths: c.Files, Create: c.Create, Key: c.Key, Time: c.Time, Where: c.Where, Reject: c.OnError == "reject",
		Rename: c.Rename, IgnoreUnknown: c.IgnoreUnknown, AllowMissing: c.AllowMissing, Zone: c.Timezone,
		Records: record.Options{Format: c.Format, Encoding: c.Encoding, Delimiter: firstByte(c.Delimiter), NoQuotes: c.NoQuotes, Header: c.Header},
		Cells: cell.Options{
			Decimal: firstByte(c.Decimal), DateOrder: c.DateOrder, EpochUnit: c.EpochUnit, Nulls: c.Null, Trim: c.Trim, Verbatim: c.Verbatim,
		},
	}
	bar := startProgress(&load.Done, &load.Total)
	load.Note = bar.note
	loaded, err := load.Run(ctx, config)
	if bar.stop(); err != nil {
		return orInterrupted(ctx, err)
	}
	if loaded.Definition != "" {
		fmt.Println(loaded.Definition)
	}
	fmt.Printf("Loaded %s into %s.\n", countRows(loaded.Stored), c.Stream)
	if loaded.Rejected > 0 {
		fmt.Printf("Rejected %s: see lookback.rejected.\n", countRows(loaded.Rejected))
	}
	if rest := loaded.Read - loaded.Stored - loaded.Rejected; rest > 0 {
		fmt.Printf("Left out %s, by --where or as repeats of an EVENT ID.\n", countRows(rest))
	}
	return nil
}
