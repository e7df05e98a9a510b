package ledger

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/jackc/pgx/v5"
)

// Schema has a view of each way that one is kept: on the stream's timeline, regrouped, filtered, joined, windowed and layered.
const Schema = `
	CREATE STREAM events (account bigint KEY, ts timestamptz EVENT TIME, batch bigint, amount bigint, padding bytea);
	CREATE STREAM receipts (batch bigint KEY, ts timestamptz EVENT TIME, size bigint EVENT ID);
	CREATE STREAM ticks (k integer KEY, ts timestamptz EVENT TIME) WITH (retention = '8h');
	CREATE MATERIALIZED VIEW ticks_ever AS SELECT k, count(*) AS n FROM ticks GROUP BY k;
	CREATE MATERIALIZED VIEW by_account AS
		SELECT account, count(*) AS n, sum(amount) AS total, count(*) OVER LAST '100m' AS recent FROM events GROUP BY account;
	CREATE MATERIALIZED VIEW by_batch AS SELECT batch, count(*) AS n, sum(amount) AS total FROM events GROUP BY batch;
	CREATE MATERIALIZED VIEW overall AS SELECT count(*) AS n, sum(amount) AS total FROM events;
	CREATE MATERIALIZED VIEW odd AS SELECT account, ts, batch, amount FROM events WHERE amount % 2 = 1;
	CREATE MATERIALIZED VIEW hourly AS SELECT window_start, count(*) AS n, sum(amount) AS total FROM TUMBLE(events, ts, '1h') GROUP BY window_start;
	CREATE MATERIALIZED VIEW receipted AS SELECT e.account, e.ts, e.amount, r.size FROM events e ASOF LEFT JOIN receipts r ON e.batch = r.batch AND e.ts >= r.ts;
	CREATE MATERIALIZED VIEW by_size AS SELECT size, count(*) AS n, sum(amount) AS total FROM receipted GROUP BY size`

// recomputation is a query for groups, each with a count and a total, and what an event adds to which group.
type recomputation struct {
	query string
	share func(event) (group, n, total int64)
}

func recomputations(defined state) []recomputation {
	all := []recomputation{
		{"SELECT account, n, total FROM by_account", func(e event) (_, _, _ int64) { return e.account, 1, e.amount }},
		{"SELECT batch, n, total FROM by_batch", func(e event) (_, _, _ int64) { return e.batch, 1, e.amount }},
		{"SELECT 0, n, total FROM overall WHERE n > 0", func(e event) (_, _, _ int64) { return 0, 1, e.amount }},
		{"SELECT batch, count(*), sum(amount) FROM odd GROUP BY 1", func(e event) (_, _, _ int64) { return e.batch, e.amount % 2, e.amount % 2 * e.amount }},
		{"SELECT extract(hour FROM window_start AT TIME ZONE 'UTC'), n, total FROM hourly", func(e event) (_, _, _ int64) { return e.minute / 60, 1, e.amount }},
		{"SELECT coalesce(size, 1), n, total FROM by_size", func(e event) (_, _, _ int64) { return sizeOf(e.batch), 1, e.amount }},
		{"SELECT batch, size, 0 FROM receipts", func(e event) (_, _, _ int64) { return e.batch, min(sizeOf(e.batch)-1, 1), 0 }},
		{"SELECT account, recent, 0 FROM by_account AS OF TIMESTAMP '2020-01-01 02:00Z' WHERE recent > 0", func(e event) (_, _, _ int64) {
			if e.minute > 20 && e.minute <= 120 {
				return e.account, 1, 0
			}
			return 0, 0, 0
		}},
	}
	for number, modulus := range defined {
		all = append(all, recomputation{
			fmt.Sprint("SELECT remainder, n, total FROM defined_", number), func(e event) (_, _, _ int64) { return e.amount % modulus, 1, e.amount },
		})
	}
	return all
}

func checkViews(ctx context.Context, conn *pgx.Conn, events []event, defined state) error {
	type aggregates struct{ n, total int64 }
	for _, view := range recomputations(defined) {
		want, got := map[int64]aggregates{}, map[int64]aggregates{}
		for _, e := range events {
			if group, n, total := view.share(e); n > 0 {
				want[group] = aggregates{want[group].n + n, want[group].total + total}
			}
		}
		var group int64
		var found aggregates
		rows, _ := conn.Query(ctx, view.query, pgx.QueryExecModeExec)
		tag, err := pgx.ForEachRow(rows, []any{&group, &found.n, &found.total}, func() error {
			got[group] = found
			return nil
		})
		if err != nil {
			return fmt.Errorf("%s: %w", view.query, err)
		}
		if !maps.Equal(got, want) || tag.RowsAffected() != int64(len(want)) {
			return broken("%s gave %d rows\n%v, and recomputation\n%v", view.query, tag.RowsAffected(), got, want)
		}
	}
	return nil
}

// CheckSnapshot reads one total by six paths in one statement, and the clock.
func (l *Ledger) CheckSnapshot(ctx context.Context, conn *pgx.Conn) error {
	var now time.Time
	var totals []int64
	err := conn.QueryRow(ctx, `SELECT now(), ARRAY[
		(SELECT coalesce(sum(amount), 0) FROM events), (SELECT coalesce(total, 0) FROM overall),
		(SELECT coalesce(sum(total), 0) FROM by_account), (SELECT coalesce(sum(total), 0) FROM by_batch),
		(SELECT coalesce(sum(total), 0) FROM hourly), (SELECT coalesce(sum(total), 0) FROM by_size)]::bigint[]`).Scan(&now, &totals)
	if err != nil {
		return fmt.Errorf("read: %w", err)
	}
	if now.Before(l.latest) {
		return broken("the clock ran back from %v to %v", l.latest, now)
	}
	l.latest = now
	for _, total := range totals {
		if total != totals[0] {
			return broken("one statement read different totals from the views: %v", totals)
		}
	}
	return nil
}
