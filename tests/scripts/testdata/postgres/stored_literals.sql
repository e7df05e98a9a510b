-- A literal with no zone, in a plain view or a default, keeps the meaning that it had where it was written.
SET TIME ZONE 'America/New_York';
CREATE VIEW named AS SELECT timestamptz '2026-03-01 12:00' AS noon;
CREATE TABLE t (n int, ts timestamptz DEFAULT '2026-03-01 12:00');
SET TIME ZONE 5.5;
CREATE VIEW numbered AS SELECT timestamptz '2026-03-01 12:00' AS noon;
SET TIME ZONE 'UTC';
INSERT INTO t (n) VALUES (1);
SELECT named.noon, t.ts, numbered.noon FROM named, t, numbered;
> noon | ts | noon
> 2026-03-01 17:00:00+00 | 2026-03-01 17:00:00+00 | 2026-03-01 06:30:00+00
