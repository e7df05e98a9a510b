package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5/pgconn"
)

// clientFlags says which server a client command talks to.
type clientFlags struct {
	URL string `placeholder:"URL" help:"Connection string. Without one: the PG* variables, and then 127.0.0.1:5477."`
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
	config, err := pgconn.ParseConfig(settings)
	if failure, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		// The driver quotes the text, and cannot always find the password in one that is malformed.
		failure.ConnString = "--url"
		if f.URL == "" {
			failure.ConnString = "PG*"
		}
	}
	// That is the tail of a password, which a failure to connect would print.
	if err == nil && strings.Contains(f.URL, "://") && strings.Contains(config.Host+config.Database, "@") {
		return nil, errors.New("--url has an @ in its host or database: in a password, write @ as %40 and / as %2F")
	}
	return config, err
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
