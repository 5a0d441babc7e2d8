CREATE TABLE t (k INTEGER, v INTEGER, s VARCHAR, n INTEGER NOT NULL);
INSERT INTO t VALUES (1, 10, 'a', 1), (1, 20, 'b', 2), (2, NULL, NULL, 3), (3, 5, 'c', 4);

-- Sets that come out the same each give their rows.
SELECT k, COUNT(*) FROM t WHERE k = 1 GROUP BY CUBE (k, k);
= 1|2
= 1|2
= 1|2
= NULL|2
SELECT k, v, GROUP_ID() FROM t WHERE k = 3 GROUP BY ROLLUP (k, t.k, v);
= 3|5|0
= 3|NULL|0
= 3|NULL|1
= NULL|NULL|0
SELECT k + 1 AS later FROM t WHERE k = 3 GROUP BY GROUPING SETS (ROLLUP (later, k + 1), ());
= 4
= 4
= NULL
= NULL
SELECT k FROM t WHERE k = 3 GROUP BY DISTINCT ROLLUP (k, k);
= 3
= NULL
SELECT COUNT(*) FROM t GROUP BY CUBE (k, v, s, n, k + 1, k + 2, k + 3), CUBE (n + 1, n + 2, n + 3, n + 4, n + 5, n + 6);
! more than 4096 grouping sets

-- An aggregate outside the select list makes one group too.
SELECT 1 FROM t ORDER BY SUM(v);
= 1

-- A key is NULL in the sets that lack it, under its alias too.
SELECT n AS x, COUNT(*) FROM t GROUP BY ROLLUP (x) HAVING ABS(x) IS NULL;
= NULL|4
SELECT n + 1 AS x, COUNT(*) FROM t GROUP BY CUBE (1) HAVING MOD(x, 2) IS NULL;
= NULL|4
SELECT n AS x, COUNT(*) FROM t GROUP BY ROLLUP (x) QUALIFY ABS(x) IS NULL AND RANK() OVER (ORDER BY x) > 0;
= NULL|4

-- A subquery reads only keys, also where a set is repeated.
SELECT k, COUNT(*), SUM(v), MIN(v), (SELECT COUNT(*) FROM t WHERE n < o.n) FROM t o GROUP BY GROUPING SETS (k, k);
! 'o.n' is not being grouped
SELECT k, GROUP_ID() FROM t o GROUP BY ROLLUP (k) HAVING EXISTS (SELECT 1 FROM t WHERE n < o.v);
! 'o.v' is not being grouped
SELECT k, (SELECT COUNT(*) FROM t WHERE n < o.k) FROM t o WHERE k = 3 GROUP BY GROUPING SETS (k, k);
= 3|2
= 3|2
