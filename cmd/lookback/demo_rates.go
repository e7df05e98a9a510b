package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

const (
	demoCards = 20_000
	demoSpan  = 30 * 24 * time.Hour
)

// someCard favours low numbers, so that a few cards are very busy and most are not.
func someCard(random *rand.Rand) string {
	r := random.Float64()
	return "c" + strconv.Itoa(int(demoCards*r*r*r))
}

// copyTransactions spreads generated events over a span of time that ends now.
func copyTransactions(ctx context.Context, conn *pgx.Conn, random *rand.Rand, events int, span time.Duration) (int64, error) {
	merchants, now := []string{"groceries", "fuel", "coffee", "transit", "pharmacy", "restaurant", "books", "electronics"}, time.Now()
	return conn.CopyFrom(ctx, pgx.Identifier{"transactions"}, []string{"card", "ts", "amount", "merchant"},
		pgx.CopyFromSlice(events, func(i int) ([]any, error) {
			age := span / time.Duration(events) * time.Duration(events-i)
			cents := math.Round(2000 * math.Exp(0.7*random.NormFloat64()))
			return []any{someCard(random), now.Add(-age), cents / 100, merchants[random.IntN(len(merchants))]}, nil
		}))
}

func loadTransactions(ctx context.Context, conn *pgx.Conn, events int) error {
	fmt.Printf("\n-- A month of generated history.\nCOPY transactions FROM STDIN (FORMAT binary);\n")
	start := time.Now()
	loaded, err := copyTransactions(ctx, conn, rand.New(rand.NewPCG(1, 1)), events, demoSpan)
	if err == nil {
		elapsed := time.Since(start)
		fmt.Printf("COPY %d\nMeasured: %s events a second, generated, synced to disk and in the view.\n", loaded, perSecond(int(loaded), elapsed))
	}
	return err
}

func timeLookups(ctx context.Context, url string) error {
	const connections, duration = 4, time.Second
	latencies := make([][]time.Duration, connections)
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for i := range latencies {
		group.Go(func() error {
			conn, err := pgx.Connect(ctx, url)
			if err != nil {
				return err
			}
			defer conn.Close(context.WithoutCancel(ctx))
			random := rand.New(rand.NewPCG(2, uint64(i)))
			for done := false; !done && err == nil; done = time.Since(start) > duration || ctx.Err() != nil {
				sent := time.Now()
				// Watching a context costs the driver more than the lookup costs the server.
				_, err = conn.Exec(context.Background(), "SELECT * FROM card_stats WHERE card = $1", someCard(random))
				latencies[i] = append(latencies[i], time.Since(sent))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	elapsed, all := time.Since(start), slices.Concat(latencies...)
	slices.Sort(all)
	fmt.Printf("\nMeasured: %s lookups a second over %d connections; median %d µs, 99th percentile %d µs, round trip included.\n",
		perSecond(len(all), elapsed), connections, all[len(all)/2].Microseconds(), all[len(all)*99/100].Microseconds())
	return nil
}

func perSecond(count int, elapsed time.Duration) string {
	return humanize.Comma(int64(float64(count) / elapsed.Seconds()))
}
