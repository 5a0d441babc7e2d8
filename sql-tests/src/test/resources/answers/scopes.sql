CREATE TABLE a (k INTEGER, x INTEGER);
INSERT INTO a VALUES (1, 10), (2, 20), (3, NULL);
CREATE TABLE b (k INTEGER, y INTEGER);
INSERT INTO b VALUES (1, 10), (1, 11), (2, 5);
CREATE TABLE c (k INTEGER, z INTEGER);
INSERT INTO c VALUES (1, 100), (4, 400);

-- A bare name finds an outer column, though a nearer table has the alias of its own.
SELECT k FROM a t WHERE EXISTS (SELECT 1 FROM b t WHERE t.y = x);
= 1
SELECT k, (SELECT COUNT(*) + x FROM b T WHERE y < x) FROM a t;
= 1|11
= 2|23
= 3|NULL
SELECT k FROM a t WHERE EXISTS (SELECT 1 FROM b t WHERE EXISTS (SELECT x FROM c t WHERE z = x * y));
= 1
= 2
SELECT x, (SELECT SUM(y + x) FROM b t) FROM a t GROUP BY x;
= 10|56
= 20|86
= NULL|NULL
SELECT l.x FROM a t, LATERAL (SELECT x FROM c t WHERE t.k = 4) l;
= 10
= 20
= NULL
SELECT (SELECT y AS x FROM b t GROUP BY x HAVING x > 10) FROM a t WHERE k = 1;
= 11
SELECT k, (SELECT k FROM (SELECT z FROM c WHERE z = 100) a) FROM a FULL JOIN c USING (k);
= 1|1
= 2|2
= 3|3
= 4|4
SELECT k, (SELECT x FROM c t WHERE z = 100) FROM a t GROUP BY k;
! is not being grouped
SELECT (SELECT MAX(x) FROM b t WHERE y = 5) FROM a t;
= 20

-- LATERAL sees all the tables on its left, also those outside its parentheses.
SELECT a.k, s FROM a JOIN (b CROSS JOIN LATERAL (SELECT x + y AS s) l) ON a.k = b.k;
= 1|20
= 1|21
= 2|25
SELECT a.k, s FROM a LEFT JOIN (b JOIN LATERAL (SELECT a.x - b.y AS s) l ON s > 0) ON a.k = b.k;
= 1|NULL
= 2|15
= 3|NULL
SELECT s FROM a JOIN (c JOIN (b CROSS JOIN LATERAL (SELECT x + y + z AS s UNION SELECT x) l) ON b.k = c.k) ON a.k = b.k;
= 10
= 10
= 120
= 121
SELECT x, s FROM a, b JOIN LATERAL (SELECT a.k, x + y AS s) l USING (k);
= 10|20
= 10|21
= 20|25
SELECT s FROM (SELECT x FROM a WHERE k = 2) o CROSS JOIN (b JOIN c USING (k) CROSS JOIN LATERAL (SELECT k + x AS s) l);
= 21
= 21
SELECT * FROM a RIGHT JOIN (b CROSS JOIN LATERAL (SELECT x) l) ON a.k = b.k;
! cannot refer to the join's left side

-- The words of MATCH_RECOGNIZE are names outside it.
CREATE TABLE steps (prev INTEGER, next INTEGER, first INTEGER, last INTEGER, running INTEGER, final INTEGER);
INSERT INTO steps (prev, next, first, last, running, final) VALUES (1, 2, 3, 4, 5, 6), (NULL, 0, 0, 0, 0, 0);
SELECT SUM(next - prev), MAX(last * first), MAX(running + final) FROM steps;
= 1|12|11
SELECT first last FROM steps ORDER BY prev DESC NULLS LAST, last NULLS FIRST FETCH FIRST 1 ROW ONLY;
= 3
SELECT next FROM steps ORDER BY next OFFSET 1 ROW FETCH NEXT 1 ROW ONLY;
= 2

-- In a LATERAL subquery, a bare name is first looked for within the same parentheses.
SELECT a.k, n FROM a JOIN (c CROSS JOIN LATERAL (SELECT k + x AS n) q) ON a.k < c.k;
= 1|14
= 2|24
= 3|NULL
SELECT n FROM a CROSS JOIN b CROSS JOIN ((VALUES 1) v (i) CROSS JOIN LATERAL (SELECT k AS n) q);
! ambiguous

-- An outer column that cannot be NULL where it is read, though it may be further up.
CREATE TABLE solid (id INTEGER NOT NULL);
INSERT INTO solid VALUES (1), (2);
SELECT c.k, q.s FROM solid
LEFT JOIN LATERAL (SELECT SUM(i) AS s FROM (SELECT solid.id AS i, 1 AS g FROM b) GROUP BY g) q ON TRUE
RIGHT JOIN c ON c.k = solid.id;
= 1|3
= 4|NULL
SELECT c.k, q.s FROM solid
JOIN (c CROSS JOIN LATERAL (SELECT SUM(i) AS s FROM (SELECT id AS i, 1 AS g FROM b) GROUP BY g) q) ON c.k = id;
= 1|3
SELECT c.k, id FROM solid t
JOIN a ON a.k = 1 AND 3 = (SELECT SUM(i) FROM (SELECT id AS i, 1 AS g FROM b t) GROUP BY g)
RIGHT JOIN c ON c.k = id;
= 1|1
= 4|NULL

-- And the reverse.
SELECT id, (SELECT SUM(i) FROM (SELECT id AS i, 1 AS g FROM b) GROUP BY g) FROM solid GROUP BY ROLLUP (id);
= 1|3
= 2|6
= NULL|NULL
SELECT c.k, (SELECT SUM(i) FROM (SELECT id AS i, 1 AS g FROM b) GROUP BY g) FROM c LEFT JOIN solid ON c.k = id;
= 1|3
= 4|NULL

-- An aggregate of only outer columns is the nearest outer query's, however they are spelt.
SELECT k FROM b GROUP BY k HAVING EXISTS (SELECT 1 FROM a WHERE x > MAX(y) AND x < 11);
= 2
SELECT (SELECT SUM(y) FILTER (WHERE y > 5) FROM c WHERE z = 100) FROM b;
= 21
SELECT k, (SELECT COUNT(*) + MIN(y) FROM c) FROM b GROUP BY k;
= 1|12
= 2|7
SELECT k, (SELECT (SELECT MAX(x + z)) FROM c) FROM a;
= 1|410
= 2|420
= 3|NULL
SELECT (SELECT MAX(k)) FROM a FULL JOIN c USING (k);
= 4
SELECT k FROM b WHERE EXISTS (SELECT 1 FROM c WHERE z > MAX(y));
! must be in that query's select list, HAVING or ORDER BY

-- A WITH item is found, and hides a table, in any case.
WITH A AS (SELECT k FROM a WHERE k > 2), Later AS (SELECT * FROM a) SELECT * FROM LATER;
= 3
WITH RECURSIVE Up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 3) SELECT SUM(n) FROM UP;
= 6
WITH B AS (SELECT 2 AS k) SELECT k FROM a ORDER BY ABS(k - (SELECT k FROM b)) LIMIT 1;
= 2
SELECT k FROM a ORDER BY (WITH w AS (SELECT -x AS negated) SELECT negated FROM w) LIMIT 1;
= 2

-- UNNEST's argument does not see the alias that follows it.
SELECT (SELECT MAX(e) FROM UNNEST(l) t (e)) FROM (SELECT ARRAY[k, y] AS l FROM b WHERE k = 2) t;
= 5

SELECT a.k, c.k FROM a LEFT JOIN c ON (SELECT a.k = c.k);
= 1|1
= 2|NULL
= 3|NULL

-- Each WHEN compares with the same sorted subquery.
SELECT CASE (SELECT x FROM a ORDER BY a.k LIMIT 1 OFFSET 1) WHEN 10 THEN 'first' WHEN 20 THEN 'second' END;
= second
SELECT CASE (SELECT k FROM a ORDER BY k LIMIT 1 OFFSET 1) WHEN 1 THEN 'first' WHEN 2 THEN 'second' END;
= second

-- After DISTINCT, a sort key with a literal is still the item that it repeats.
SELECT DISTINCT MIN(DATE '2020-1-31') - INTERVAL '4' DAY FROM a GROUP BY k ORDER BY MIN(DATE '2020-1-31') - INTERVAL '4' DAY;
= 2020-01-27

-- After DISTINCT, a subquery in ORDER BY reads only what is selected.
CREATE VIEW pairs AS SELECT * FROM (VALUES (1, 5), (1, 6), (2, 7)) x (k, v);
SELECT DISTINCT k FROM pairs p ORDER BY (SELECT COUNT(*) FROM pairs WHERE v < p.v);
! 'p.v' is not in the select clause
SELECT DISTINCT k FROM pairs ORDER BY (SELECT v) DESC;
! 'pairs.v' is not in the select clause
SELECT DISTINCT k FROM pairs p ORDER BY (SELECT COUNT(*) FROM pairs WHERE k > p.k AND v > 0);
= 2
= 1
SELECT DISTINCT k FROM pairs ORDER BY (SELECT COUNT(*) FROM pairs p LEFT SEMI JOIN pairs ON pairs.v > p.v);
= 1
= 2
SELECT DISTINCT r FROM (SELECT CAST(ROW(k) AS ROW(f INTEGER)) AS r FROM pairs) p ORDER BY (SELECT p.r.f) LIMIT 0;
= none
SELECT DISTINCT k + 1 FROM pairs ORDER BY (SELECT MAX(v) FROM pairs), 1;
= 2
= 3
SELECT DISTINCT k, (SELECT v) FROM pairs ORDER BY 2 DESC LIMIT 1;
= 2|7
