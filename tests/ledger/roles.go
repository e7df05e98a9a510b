package ledger

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
)

// definer backfills, replaces and drops views, each together with a table. Its state maps a view's number to its modulus.
type definer struct{}

const definedViews = 2

func (definer) next(random *rand.Rand, views state) step {
	number, modulus := random.Int64N(definedViews), 2+random.Int64N(50)
	const view = `MATERIALIZED VIEW defined_%[1]d AS
		SELECT amount %% %[2]d AS remainder, count(*) AS n, sum(amount) AS total FROM events GROUP BY amount %% %[2]d;`
	_, exists := views[number]
	views[number] = modulus
	switch {
	case !exists:
		return script("backfill", "CREATE "+view+"CREATE TABLE modulus_%[1]d AS SELECT %[2]d AS modulus", number, modulus)
	case random.IntN(3) == 0:
		return script("backfill", "CREATE OR REPLACE "+view+"TRUNCATE modulus_%[1]d; INSERT INTO modulus_%[1]d VALUES (%[2]d)", number, modulus)
	}
	delete(views, number)
	return script("DROP", "DROP MATERIALIZED VIEW defined_%[1]d; DROP TABLE modulus_%[1]d", number)
}

func (definer) observe(ctx context.Context, conn *pgx.Conn) (state, error) {
	views := state{}
	for number := range int64(definedViews) {
		var view, table bool
		err := conn.QueryRow(ctx, "SELECT to_regclass($1) IS NOT NULL, to_regclass($2) IS NOT NULL",
			fmt.Sprint("defined_", number), fmt.Sprint("modulus_", number)).Scan(&view, &table)
		if err == nil && view != table {
			err = broken("of view %d and its table, only one exists", number)
		}
		if err == nil && view {
			var modulus int64
			err = conn.QueryRow(ctx, fmt.Sprintf("SELECT (SELECT modulus FROM modulus_%d)", number), pgx.QueryExecModeSimpleProtocol).Scan(&modulus)
			views[number] = modulus
		}
		if err != nil {
			return nil, err
		}
	}
	return views, nil
}

// ticker adds an hour at a time to a stream with a retention. Its state is the hours, which a running count must remember.
type ticker struct{}

const ticksPerHour = 60

func (ticker) next(_ *rand.Rand, hours state) step {
	hours[0]++
	return script("retention", `INSERT INTO ticks SELECT i %% 2, timestamptz '1900-01-01' + %d * interval '1h' + i * interval '1s' FROM generate_series(1, %d) i`,
		hours[0], ticksPerHour)
}

func (ticker) observe(ctx context.Context, conn *pgx.Conn) (state, error) {
	var ticks int64
	if err := conn.QueryRow(ctx, "SELECT coalesce(sum(n), 0) FROM ticks_ever").Scan(&ticks); err != nil || ticks == 0 {
		return state{}, err
	}
	if ticks%ticksPerHour != 0 {
		return nil, broken("%d ticks are not whole hours", ticks)
	}
	return state{0: ticks / ticksPerHour}, nil
}

// janitor keeps flushes and merges under way. It changes no answer.
type janitor struct{ vacuums bool }

func (j janitor) next(random *rand.Rand, _ state) step {
	// The pause lets the log grow, so that recovery has something to replay.
	time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond)
	if j.vacuums && random.IntN(2) == 0 {
		return script("VACUUM", "VACUUM")
	}
	return script("CHECKPOINT", "CHECKPOINT")
}

func (janitor) observe(context.Context, *pgx.Conn) (state, error) { return state{}, nil }
