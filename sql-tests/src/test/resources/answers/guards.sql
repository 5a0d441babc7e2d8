CREATE TABLE t (k INTEGER, x INTEGER);
INSERT INTO t VALUES (1, 0), (2, 5), (3, 2), (4, NULL);
CREATE TABLE u (k INTEGER);
INSERT INTO u VALUES (2), (3), (7);

-- A condition on one input also guards the key that is computed from it.
SELECT t.k, u.k FROM t LEFT JOIN u ON t.x <> 0 AND 10 / t.x = u.k;
= 1|NULL
= 2|2
= 3|NULL
= 4|NULL
SELECT COUNT(*), COUNT(t.k), COUNT(u.k) FROM u FULL JOIN t ON t.x <> 0 AND 10 / t.x = u.k;
= 6|4|3
SELECT k FROM t WHERE NOT EXISTS (SELECT 1 FROM u WHERE t.x <> 0 AND u.k = 10 / t.x);
= 1
= 3
= 4
SELECT k FROM t WHERE k = 1 OR EXISTS (SELECT 1 FROM u WHERE t.x <> 0 AND u.k = 10 / t.x);
= 1
= 2

-- The guard may be in WHERE, in HAVING, on a window or in FILTER.
SELECT t.k FROM t JOIN u ON t.k = u.k AND 10 / t.x > 2 WHERE t.x <> 0;
= 3
SELECT x FROM (SELECT x FROM t GROUP BY x HAVING MIN(x) > 0) WHERE 10 / x > 2;
= 2
SELECT x FROM (SELECT x, MAX(k) OVER (PARTITION BY x) AS m FROM t) WHERE m > 1 AND 10 / x > 2;
= 2
SELECT SUM(10 / x) FILTER (WHERE x <> 0), COUNT(DISTINCT 10 / x) FILTER (WHERE x > 2) FROM t;
= 7|1

-- A join guards the select list and the arguments of aggregates. In a condition, CASE does.
SELECT 10 / x FROM t JOIN u ON t.k = u.k;
= 2
= 5
SELECT SUM(10 / x) FROM t JOIN u ON t.k = u.k;
= 7
SELECT t.k FROM t JOIN u ON t.k = u.k WHERE CASE WHEN x <> 0 THEN 10 / x END > 2;
= 3
