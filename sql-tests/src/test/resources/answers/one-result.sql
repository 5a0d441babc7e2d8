CREATE TABLE d (n INTEGER);
INSERT INTO d VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
CREATE TABLE t AS SELECT a.n + 10 * b.n + 100 * c.n + 1000 * e.n AS k FROM d a, d b, d c, d e;
CREATE VIEW draws AS SELECT k, RAND() AS r FROM t;
CREATE VIEW one_draw AS WITH w AS (SELECT RAND() AS r) SELECT a.r, b.r AS s FROM w a, w b;

-- Each subquery that is written draws for itself.
SELECT (SELECT RAND()) = (SELECT RAND());
= false
SELECT COUNT(*) FROM d WHERE (SELECT RAND() + n) = (SELECT RAND() + n);
= 0
SELECT (SELECT (SELECT RAND())) = (SELECT (SELECT RAND()));
= false
SELECT COUNT(b.n) FROM d a LEFT JOIN d b ON (SELECT RAND()) = (SELECT RAND());
= 0
SELECT COUNT(*) BETWEEN 2000 AND 3000 FROM (SELECT k FROM t GROUP BY k HAVING RAND() < 0.5) WHERE RAND() < 0.5;
= true
SELECT COUNT(*) BETWEEN 2000 AND 3000 FROM (SELECT k FROM t WHERE RAND() < 0.5) WHERE RAND() < 0.5;
= true

-- It draws once, though BETWEEN, NULLIF and CASE look at it twice.
SELECT COUNT(*) FROM t WHERE k < 200 AND (SELECT RAND() + k) BETWEEN k + 0.6 AND k + 0.4;
= 0
SELECT COUNT(*) FROM t WHERE k < 200 AND NULLIF((SELECT RAND_INTEGER(2) + k), k) = k;
= 0
SELECT COUNT(CASE (SELECT RAND_INTEGER(2) + k) WHEN k THEN 1 WHEN k + 1 THEN 2 END) FROM t WHERE k < 200;
= 200

-- Every reference to a WITH item sees the same rows.
WITH w AS (SELECT k, RAND() AS r FROM t) SELECT COUNT(*) FROM w a JOIN w b ON a.k = b.k AND a.r = b.r;
= 10000
WITH w (i, r) AS (SELECT k, RAND() FROM t)
SELECT COUNT(*) FROM (SELECT i FROM w WHERE r < 0.3 UNION ALL SELECT i FROM w WHERE r >= 0.3);
= 10000
WITH w AS (SELECT k FROM t WHERE RAND() < 0.5) SELECT COUNT(*) FROM w WHERE k NOT IN (SELECT k FROM w);
= 0
WITH w AS (SELECT k FROM t WHERE RAND() < 0.5)
SELECT COUNT(*) FROM w a WHERE NOT EXISTS (SELECT * FROM w b WHERE b.k = a.k);
= 0
WITH w AS (SELECT k FROM t WHERE RAND() < 0.0001) SELECT EXISTS (SELECT * FROM w) = EXISTS (SELECT 1 FROM w);
= true
WITH w AS (SELECT * FROM t TABLESAMPLE BERNOULLI (50)) SELECT * FROM w EXCEPT SELECT * FROM w;
= none
WITH w AS (SELECT k FROM t GROUP BY k LIMIT 50) SELECT COUNT(*) FROM w a JOIN w b USING (k);
= 50
WITH w AS (SELECT * FROM draws) SELECT COUNT(*) FROM w a WHERE r = (SELECT MAX(r) FROM w b WHERE b.k = a.k);
= 10000
WITH w AS (SELECT (SELECT RAND()) AS r) SELECT COUNT(DISTINCT r) FROM (SELECT r FROM w UNION ALL SELECT r FROM w);
= 1
WITH w AS (SELECT RAND() AS r), v AS (SELECT r + 1 AS s FROM w) SELECT a.s = b.s, a.s = r + 1 FROM v a, v b, w;
= true|true
WITH RECURSIVE w AS (SELECT RAND() AS r),
  up (n, r) AS (SELECT 1, r FROM w UNION ALL SELECT n + 1, w.r FROM up, w WHERE n < 5)
SELECT COUNT(*), COUNT(DISTINCT r) FROM up;
= 5|1

-- Also beside a repeated aggregate, which is kept apart from it.
WITH w AS (SELECT RAND() AS r), m AS (SELECT SUM(n) AS s FROM d)
SELECT a.r = b.r, x.s + y.s FROM w a, w b, m x, m y;
= true|90

-- Items that look alike, and the uses of a view, draw for themselves.
WITH v AS (SELECT RAND() AS r), w AS (SELECT RAND() AS r) SELECT a.r = b.r, b.r = c.r, c.r = e.r FROM v a, v b, w c, w e;
= true|false|true
SELECT a.r = a.s, a.r = b.r FROM one_draw a, one_draw b;
= true|false
SELECT COUNT(*) FROM draws a JOIN draws b ON a.r = b.r;
= 0

-- An item that reads an outer row is computed for that row.
SELECT SUM((WITH w AS (SELECT k FROM t WHERE k >= n ORDER BY k LIMIT 1) SELECT a.k + b.k FROM w a, w b)) FROM d;
= 90

-- A shared item computes the columns that some reference reads, and no others.
WITH w AS (SELECT 10 / n AS q, n, n + 10 AS m FROM d ORDER BY n LIMIT 2) SELECT a.n, b.m FROM w a JOIN w b ON a.n = b.n;
= 0|10
= 1|11
WITH w AS (SELECT 10 / n AS q, n FROM d ORDER BY n LIMIT 3) SELECT COUNT(*) FROM w a, w b;
= 9
WITH w AS (SELECT n, n + 10 AS m, n + 20 AS p FROM d ORDER BY n LIMIT 1), v AS (SELECT n, m FROM w LIMIT 1)
SELECT a.n, b.m, w.p FROM v a, v b, w;
= 0|10|20
