SELECT * FROM people JOIN teams USING (team);
SELECT * FROM people LEFT JOIN teams USING (team);
SELECT * FROM people RIGHT JOIN teams USING (team);
SELECT * FROM people FULL JOIN teams USING (team);
SELECT * FROM people p FULL JOIN teams t ON p.team = t.team AND pay > 90;
SELECT * FROM people FULL JOIN teams ON false;
SELECT * FROM people CROSS JOIN teams;
SELECT * FROM people p LEFT JOIN (SELECT * FROM teams WHERE team > 99) t ON p.team = t.team;
SELECT * FROM (SELECT * FROM teams WHERE team > 99) t RIGHT JOIN people p ON p.team = t.team;
SELECT count(*) FROM twins a JOIN twins b ON a.f = b.f AND a.n = b.n AND a.i = b.i AND a.j = b.j;

-- Many batches on both sides.
SELECT a.i, b.i FROM many a JOIN many b ON a.k = b.k AND a.s = b.s;
SELECT a.i, b.s FROM many a FULL JOIN many b ON a.k = b.k + 500 AND a.x < b.x - 60;
SELECT a.i, b.i FROM many a LEFT JOIN many b ON a.i = b.k * 3;

-- The smaller side is on the left.
SELECT name, i FROM people JOIN lots ON team = k;
SELECT name, i FROM people LEFT JOIN lots ON team = k AND i > 30000 + id * 1500;
SELECT count(*), count(name), sum(i), sum(id) FROM people RIGHT JOIN lots ON team = k AND id < i;
SELECT count(*), count(s), sum(m.i), sum(l.i) FROM many m FULL JOIN lots l ON m.k = l.k - 100 AND m.i < l.i;

-- One key has more rows than fit, and so does a side with no keys.
SELECT count(*), sum(a.i), sum(b.i) FROM (SELECT * FROM many WHERE i < 60) a FULL JOIN many b ON a.i % 3 = b.i % 2 AND a.k > b.k;
SELECT count(*), sum(a.i), sum(b.i) FROM (SELECT * FROM many WHERE i < 1100) a LEFT JOIN (SELECT * FROM many WHERE i < 2100) b ON a.k > b.i + 3;
SELECT i FROM many a WHERE i < 300 AND EXISTS (SELECT FROM many b WHERE b.i > a.i * 20);
SELECT i FROM many a WHERE i < 300 AND NOT EXISTS (SELECT FROM many b WHERE b.i % 2 = a.i % 3 AND b.i > a.i * 20);

SELECT * FROM teams t, LATERAL (SELECT name, pay FROM people WHERE team = t.team ORDER BY pay DESC LIMIT 1) best;
SELECT * FROM teams t LEFT JOIN LATERAL (SELECT i, title FROM many WHERE i <= t.team * 60) m ON i % 2 = 0 AND team < 30;
SELECT i, g, h FROM many, LATERAL generate_series(1, k % 3) g, LATERAL (SELECT g + i OFFSET 0) l(h);

-- ASOF JOIN takes the closest row, and of ties the last.
SELECT a.i, b.i FROM (SELECT * FROM many WHERE i < 200) a ASOF LEFT JOIN many b ON a.s = b.s AND a.k >= b.k
-- in PostgreSQL:
SELECT a.i, b.i FROM (SELECT * FROM many WHERE i < 200) a
LEFT JOIN LATERAL (SELECT i FROM many b WHERE a.s = b.s AND a.k >= b.k ORDER BY k DESC, i DESC LIMIT 1) b ON true;
SELECT a.i, b.i FROM (SELECT * FROM many WHERE i < 200) a ASOF JOIN many b ON a.i % 2 = b.i % 2 AND a.x < b.x
-- in PostgreSQL:
SELECT a.i, b.i FROM (SELECT * FROM many WHERE i < 200) a,
LATERAL (SELECT i FROM many b WHERE a.i % 2 = b.i % 2 AND a.x < b.x ORDER BY x, i DESC LIMIT 1) b;
SELECT id, b.i FROM people ASOF LEFT JOIN many b ON team > b.k AND b.s <> 's' || id * 9
-- in PostgreSQL:
SELECT id, b.i FROM people LEFT JOIN LATERAL (SELECT i FROM many WHERE team > k AND s <> 's' || id * 9 ORDER BY k DESC, i DESC LIMIT 1) b ON true;
SELECT id, g FROM people ASOF LEFT JOIN LATERAL generate_series(id, 35, id) g ON team <= g
-- in PostgreSQL:
SELECT id, (SELECT min(g) FROM generate_series(id, 35, id) g WHERE team <= g) g FROM people;
