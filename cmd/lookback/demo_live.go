package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
)

// demoShapes gives the console a view of each other shape to show.
const demoShapes = `
CREATE MATERIALIZED VIEW merchant_stats AS
SELECT merchant,
       count(*) OVER LAST '1m' AS txns_1m,
       round(sum(amount) OVER LAST '1h', 2) AS sales_1h,
       max(amount) OVER LAST '24h' AS max_24h
FROM transactions GROUP BY merchant;

CREATE MATERIALIZED VIEW daily_spend AS
SELECT card, window_start, window_end, count(*) AS txns, round(sum(amount), 2) AS spent
FROM TUMBLE(transactions, ts, '1d') GROUP BY card, window_start, window_end;

CREATE MATERIALIZED VIEW card_habits AS
SELECT card, last(merchant) AS last_merchant, round(sum(amount) OVER LAST '6h', 2) AS spent_6h, now() - max(ts) AS idle
FROM transactions GROUP BY card;

CREATE VIEW fraud_features AS
SELECT card, txns_24h, avg_7d, spent_6h, spent_6h > 5 * avg_7d AS spree, last_merchant, idle
FROM card_stats JOIN card_habits USING (card)`

// serveLive points to the console and feeds the stream, until ctx ends.
func serveLive(ctx context.Context, s *server.Server) error {
	conn, err := pgx.Connect(ctx, s.URL())
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, demoShapes); err != nil {
		return err
	}
	fmt.Printf(`
Still serving, with a few more views and a feed of live transactions. Press Ctrl-C to stop and delete the store.

  The console      http://%[1]s/
  One card's past  http://%[1]s/#/explore?view=fraud_features&key.card=c300
  The busiest one  http://%[1]s/#/explore?view=card_stats&key.card=c0&seconds=300
  SQL              psql %[2]s
`, s.HTTPAddr(), s.URL())
	feedTransactions(ctx, conn)
	return nil
}

// feedTransactions outlasts a failure, since the user is free to alter or drop the stream.
func feedTransactions(ctx context.Context, conn *pgx.Conn) {
	const pause, meanBatch = 200 * time.Millisecond, 4
	random, failing := rand.New(rand.NewPCG(3, 3)), false
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		_, err := copyTransactions(ctx, conn, random, 1+random.IntN(2*meanBatch), pause)
		if err != nil && !failing && ctx.Err() == nil {
			fmt.Println("\nThe live feed is held up:", err)
		}
		failing = err != nil
	}
}
