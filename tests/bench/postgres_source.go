package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/tests/pgtest"
)

type postgresSourceSuite struct{}

// postgresSourceRun has the standard workload in a table upstream, and a Lookback with the standard view that follows it.
type postgresSourceRun struct {
	*bench
	*workload
	upstream string
	ours     *lookback
	// watcher is a connection to ours.
	watcher *pgx.Conn
}

func (postgresSourceSuite) Run(b *bench) (err error) {
	r := &postgresSourceRun{bench: b}
	if r.workload, err = b.generate(); err != nil {
		return err
	}
	upstream, err := pgtest.Launch(map[string]string{"wal_level": "logical", "max_wal_size": "16GB", "checkpoint_timeout": "1h", "autovacuum": "off"})
	if err != nil {
		return err
	}
	defer upstream.Stop()
	r.upstream = upstream.URL()
	if _, err := b.psql(r.upstream, "CREATE TABLE history (user_id text, ts timestamptz, amount float8, merchant text)", copyCommand("history", r.path),
		"CREATE TABLE transactions AS TABLE history", "ALTER TABLE transactions REPLICA IDENTITY FULL", "CREATE PUBLICATION peer FOR TABLE transactions", "VACUUM"); err != nil {
		return err
	}
	b.startTable()
	if err := b.compare("snapshot, rows/s", r.snapshot, peer{"psql, `COPY TO` /dev/null", r.copyOut}); err != nil {
		return err
	}
	small := max(1, b.Events/20)
	for _, job := range []struct {
		name, sql string
		rows      int
	}{
		{"catch up, one transaction, rows/s", "INSERT INTO transactions TABLE history", b.Events},
		{"catch up, one row a transaction, rows/s", fmt.Sprintf(`DO $$ DECLARE h history; BEGIN
			FOR h IN TABLE history LIMIT %d LOOP INSERT INTO transactions VALUES (h.*); COMMIT; END LOOP; END $$`, small), small},
	} {
		if !b.wants(job.name) {
			continue
		}
		if err := r.compareCatchUp(job.name, job.sql, job.rows); err != nil {
			return err
		}
	}
	if err := r.delay(); err != nil {
		return err
	}
	fmt.Printf("Lookback's anonymous memory peaked at %s.\n", humanize.IBytes(uint64(r.ours.peak.Load())))
	return nil
}

func (r *postgresSourceRun) stored() (rows int, err error) {
	var failure *string
	if err = r.watcher.QueryRow(r.ctx, "SELECT rows, last_error FROM lookback.sources").Scan(&rows, &failure); failure != nil {
		err = errors.New(*failure)
	}
	return rows, err
}

// rateOf times a command until the source has stored some rows in all, and the merges that they make due are done.
func (r *postgresSourceRun) rateOf(job, command string, before, added int) (float64, error) {
	return r.profiled(r.ours, job, func() (float64, error) {
		start := time.Now()
		_, err := r.watcher.Exec(r.ctx, command)
		for rows := 0; err == nil && rows < before+added; time.Sleep(2 * time.Millisecond) {
			rows, err = r.stored()
		}
		if err == nil {
			_, err = r.watcher.Exec(r.ctx, "CHECKPOINT")
		}
		return float64(added) / time.Since(start).Seconds(), errors.Join(err, r.check())
	})
}

func (r *postgresSourceRun) check() error {
	const digest = "SELECT count(*), max(ts), sum(round(amount * 100)) FROM transactions"
	got, err := r.psql(r.ours.url, digest)
	want, upstreamErr := r.psql(r.upstream, digest)
	if err = errors.Join(err, upstreamErr); err == nil && got != want {
		err = fmt.Errorf("the stream has %s, and the table %s", got, want)
	}
	return err
}

func (r *postgresSourceRun) snapshot() (rate float64, err error) {
	if r.ours != nil {
		_, err = r.watcher.Exec(r.ctx, "DROP SOURCE feed")
		err = errors.Join(err, r.watcher.Close(r.ctx), r.ours.remove())
	}
	if err == nil {
		r.ours, err = r.startLookback()
	}
	if err == nil {
		_, err = r.psql(r.ours.url, streamDefinition, viewDefinition)
	}
	if err == nil {
		r.watcher, err = pgx.Connect(r.ctx, r.ours.url)
	}
	if err != nil {
		return 0, err
	}
	return r.rateOf("snapshot", "CREATE SOURCE feed INTO transactions FROM POSTGRES (url = '"+r.upstream+"', table = 'transactions')", 0, r.Events)
}

func (r *postgresSourceRun) copyOut() (float64, error) {
	seconds, err := r.seconds(r.upstream, `\copy transactions TO '/dev/null'`)
	return float64(r.Events) / seconds, err
}

// compareCatchUp times the reading of a backlog, beside a client that throws the same changes away.
func (r *postgresSourceRun) compareCatchUp(job, sql string, rows int) error {
	var end string
	return r.compare(job, func() (float64, error) {
		before, err := r.stored()
		if err == nil {
			_, err = r.watcher.Exec(r.ctx, "ALTER SOURCE feed PAUSE")
		}
		if err == nil {
			end, err = r.psql(r.upstream, `DO $$ BEGIN PERFORM pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = 'peer';
				PERFORM pg_create_logical_replication_slot('peer', 'pgoutput'); END $$`, sql, "CHECKPOINT", "SELECT pg_current_wal_lsn()")
		}
		if err != nil {
			return 0, err
		}
		return r.rateOf(job, "ALTER SOURCE feed RESUME", before, rows)
	}, peer{"pg_recvlogical to /dev/null", func() (float64, error) {
		start := time.Now()
		_, err := r.run("pg_recvlogical", "-d", r.upstream, "--slot=peer", "--start", "--endpos="+end, "--no-loop", "--file=/dev/null", "--fsync-interval=0",
			"-o", "proto_version=1", "-o", "publication_names=peer")
		return float64(rows) / time.Since(start).Seconds(), err
	}})
}

// delay times single rows, from the end of the upstream's commit until they can be read.
func (r *postgresSourceRun) delay() error {
	writer, err := pgx.Connect(r.ctx, r.upstream)
	if err != nil {
		return err
	}
	defer writer.Close(r.ctx)
	delays := make([]time.Duration, 500)
	for i := range delays {
		_, err = writer.Exec(r.ctx, "INSERT INTO transactions VALUES ('timed', now(), 1, '')")
		start := time.Now()
		for count := 0; err == nil && count <= i; time.Sleep(100 * time.Microsecond) {
			err = r.watcher.QueryRow(r.ctx, "SELECT count(*) FROM transactions WHERE user_id = 'timed'").Scan(&count)
		}
		if delays[i] = time.Since(start).Round(100 * time.Microsecond); err != nil {
			return err
		}
	}
	slices.Sort(delays)
	fmt.Printf("\nFrom commit upstream to visible: p50 %v, p99 %v.\n", delays[len(delays)/2], delays[len(delays)*99/100])
	return nil
}
