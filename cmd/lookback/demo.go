package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/term"

	"github.com/lookbackdb/lookback/server"
)

type demoCommand struct {
	Events int `default:"1000000" help:"Card transactions to generate."`
}

func (c *demoCommand) Validate() error {
	const fewest, most = 10_000, 100_000_000
	if c.Events < fewest || c.Events > most {
		return fmt.Errorf("--events must be from %d to %d", fewest, most)
	}
	return nil
}

func (c *demoCommand) Run(ctx context.Context) (err error) {
	const anyLoopbackPort = "127.0.0.1:0"
	stays := term.IsTerminal(int(os.Stdout.Fd()))
	if stays {
		// Closing the terminal is as likely a way out as Ctrl-C, and must not leave the store behind.
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}
	dir, err := os.MkdirTemp("", "lookback-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	config := server.Config{Dir: dir, Listen: anyLoopbackPort, Memory: server.DefaultMemory}
	config.Logger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	if stays {
		config.HTTP.Address = anyLoopbackPort
	}
	s, err := start(config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if err = c.tour(ctx, s.URL()); err == nil && stays {
		err = serveLive(ctx, s)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

const (
	demoStream = `CREATE STREAM transactions (
  card     text KEY,
  ts       timestamptz EVENT TIME,
  amount   double precision,
  merchant text
)`
	demoView = `CREATE MATERIALIZED VIEW card_stats AS
SELECT card,
       count(*)    OVER LAST '2s'  AS burst,
       count(*)    OVER LAST '24h' AS txns_24h,
       round(avg(amount) OVER LAST '7d', 2) AS avg_7d,
       max(amount) OVER LAST '7d'  AS max_7d,
       round(sum(amount), 2)       AS lifetime
FROM transactions GROUP BY card`
	demoLookup = "SELECT * FROM card_stats WHERE card = 'c42'"
	demoBurst  = `INSERT INTO transactions VALUES
  ('c42', now(), 899.00, 'electronics'),
  ('c42', now(), 950.00, 'electronics'),
  ('c42', now(), 999.99, 'gift cards')`
	demoTraining = `SELECT l.fraud, f.*
FROM (VALUES ('c42', now() - interval '2 days', false),
             ('c7',  now() - interval '9 days', false),
             ('c42', now(),                     true)) l (card, ts, fraud)
LEFT JOIN card_stats f AS OF TIMESTAMP l.ts USING (card)`
)

func (c *demoCommand) tour(ctx context.Context, url string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	show := func(comment, statement string) func() error {
		return func() error { return showStatement(ctx, conn, comment, statement) }
	}
	weekAgo := time.Now().UTC().AddDate(0, 0, -7).Format("2006-01-02 15:04Z")
	for _, step := range []func() error{
		show("Events have a key and a time.", demoStream),
		show("Features are aggregates over windows.", demoView),
		func() error { return loadTransactions(ctx, conn, c.Events) },
		show("Live: the features of one card, now.", demoLookup),
		show("Someone goes shopping with it.", demoBurst),
		show("When a write returns, every view has it.", demoLookup),
		func() error { time.Sleep(2 * time.Second); return nil },
		show("Decayed: two seconds later, with no new event, the burst has left its window.", demoLookup),
		show("AS OF: what a model would have been served a week ago.",
			"SELECT * FROM card_stats AS OF TIMESTAMP '"+weekAgo+"' WHERE card = 'c42'"),
		show("A training set: each label with the features of its own moment.", demoTraining),
		func() error { return timeLookups(ctx, url) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
