package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5/pgconn"
)

// clientFlags says which server a client command talks to.
type clientFlags struct {
	URL string `help:"Connection string. Without one: the PG* variables, and then 127.0.0.1:5477."`
}

func (f clientFlags) config() (*pgconn.Config, error) {
	settings := f.URL
	if settings == "" && os.Getenv("PGSERVICE") == "" {
		if os.Getenv("PGHOST") == "" {
			settings += " host=127.0.0.1"
		}
		if os.Getenv("PGPORT") == "" {
			settings += " port=5477"
		}
	}
	return pgconn.ParseConfig(settings)
}

// orInterrupted hides whatever a signal made fail first.
func orInterrupted(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

func printNote(note string) { fmt.Fprintln(os.Stderr, "lookback: "+note) }

func countRows(rows int64) string {
	if rows == 1 {
		return "1 row"
	}
	return humanize.Comma(rows) + " rows"
}
