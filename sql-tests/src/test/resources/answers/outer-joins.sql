-- Outer joins under reordering, push-down, runtime filters and reused partitioning.
CREATE TABLE dept (id INTEGER NOT NULL, name VARCHAR(10), budget INTEGER);
INSERT INTO dept VALUES (1, 'ops', 30), (2, 'lab', 5), (3, 'art', NULL), (4, NULL, 0);
CREATE TABLE emp (id INTEGER NOT NULL, dept INTEGER, pay INTEGER, boss INTEGER);
INSERT INTO emp VALUES (1, 1, 10, NULL), (2, 1, 20, 1), (3, 2, 20, 1), (4, 3, NULL, 3), (5, NULL, 5, 3);
CREATE TABLE task (emp INTEGER, dept INTEGER, hours INTEGER);
INSERT INTO task VALUES (1, 1, 4), (1, 2, 4), (3, 2, 0), (3, 2, NULL), (NULL, 1, 7), (9, 9, 1);
CREATE TABLE nobody (id INTEGER, pay INTEGER NOT NULL);

SELECT d.id, e.id FROM dept d LEFT JOIN emp e ON FALSE;
= 1|NULL
= 2|NULL
= 3|NULL
= 4|NULL
SELECT d.id, n.id FROM nobody n RIGHT JOIN dept d ON TRUE;
= 1|NULL
= 2|NULL
= 3|NULL
= 4|NULL
SELECT d.id, e.id FROM dept d FULL JOIN emp e ON FALSE WHERE d.id = 1 OR e.id = 1;
= 1|NULL
= NULL|1
SELECT d.id, e.id FROM dept d LEFT JOIN emp e ON d.id = 4 AND e.id < 3;
= 1|NULL
= 2|NULL
= 3|NULL
= 4|1
= 4|2
SELECT d.id, e.id FROM dept d LEFT JOIN emp e ON CAST(NULL AS BOOLEAN);
= 1|NULL
= 2|NULL
= 3|NULL
= 4|NULL
SELECT d.id FROM dept d LEFT JOIN emp e ON e.dept = d.id WHERE e.id IS NULL;
= 4
SELECT d.id FROM dept d LEFT JOIN emp e ON e.dept = d.id WHERE e.id IS DISTINCT FROM 1;
= 1
= 2
= 3
= 4
SELECT d.id FROM dept d LEFT JOIN emp e ON e.dept = d.id WHERE e.id = e.id;
= 1
= 1
= 2
= 3
SELECT d.id FROM dept d LEFT JOIN emp e ON e.dept = d.id WHERE CASE WHEN e.id > 0 THEN 0 ELSE 1 END = 1;
= 4
SELECT d.id FROM dept d LEFT JOIN emp e ON e.dept = d.id WHERE d.id IN (e.id, 4);
= 1
= 4
SELECT d.id FROM dept d LEFT JOIN emp e ON e.dept = d.id WHERE d.id NOT BETWEEN e.id AND 3;
= 1
= 2
= 3
= 4
SELECT d.id FROM dept d LEFT JOIN emp e ON e.dept = d.id WHERE e.id > ALL (SELECT pay FROM nobody);
= 1
= 1
= 2
= 3
= 4
SELECT d.id FROM dept d LEFT JOIN emp e ON e.dept = d.id WHERE NULLIF(d.id, e.id) = 4;
= 4
SELECT d.id, COUNT(e.id), COUNT(*), SUM(e.id) FROM dept d LEFT JOIN emp e ON e.dept = d.id GROUP BY d.id;
= 1|2|2|3
= 2|1|1|3
= 3|1|1|4
= 4|0|1|NULL
SELECT d.id, COALESCE(e.id, 0), e.id IS NOT NULL FROM dept d LEFT JOIN emp e ON e.dept = d.id;
= 1|1|true
= 1|2|true
= 2|3|true
= 3|4|true
= 4|0|false
SELECT d.id, c.n FROM dept d LEFT JOIN (SELECT dept, COUNT(*) AS n FROM emp GROUP BY dept) c ON c.dept = d.id WHERE c.n IS NULL OR c.n > 1;
= 1|2
= 4|NULL
SELECT d.id, x.unpaid FROM dept d LEFT JOIN (SELECT dept, pay IS NULL AS unpaid FROM emp) x ON x.dept = d.id;
= 1|false
= 1|false
= 2|false
= 3|true
= 4|NULL
SELECT d.id, x.n FROM dept d LEFT JOIN (SELECT COUNT(*) AS n FROM nobody) x ON x.n = d.budget;
= 1|NULL
= 2|NULL
= 3|NULL
= 4|0
SELECT d.id, x.c FROM dept d LEFT JOIN (VALUES (2)) AS x (c) ON x.c = d.id;
= 1|NULL
= 2|2
= 3|NULL
= 4|NULL
SELECT d.id, e.id, t.hours FROM dept d FULL JOIN emp e ON e.dept = d.id FULL JOIN task t ON t.emp = e.id AND t.dept = d.id;
= 1|1|4
= 1|2|NULL
= 2|3|0
= 2|3|NULL
= 3|4|NULL
= 4|NULL|NULL
= NULL|5|NULL
= NULL|NULL|1
= NULL|NULL|4
= NULL|NULL|7
SELECT d.id, e.id, t.hours FROM dept d LEFT JOIN emp e ON e.dept = d.id RIGHT JOIN task t ON t.emp = COALESCE(e.id, 9);
= 1|1|4
= 1|1|4
= 2|3|0
= 2|3|NULL
= 4|NULL|1
= NULL|NULL|7
SELECT d.id, e.id, t.hours FROM dept d, emp e RIGHT JOIN task t ON t.emp = e.id WHERE d.id = 4;
= 4|1|4
= 4|1|4
= 4|3|0
= 4|3|NULL
= 4|NULL|1
= 4|NULL|7
SELECT d.id, e.id, t.hours FROM dept d CROSS JOIN nobody e RIGHT JOIN task t ON t.emp = e.id WHERE t.hours > 4;
= NULL|NULL|7
SELECT d.id, t.hours FROM dept d LEFT JOIN emp e ON e.dept = d.id JOIN task t ON t.emp IS NOT DISTINCT FROM e.id;
= 1|4
= 1|4
= 2|0
= 2|NULL
= 4|7
SELECT e.dept, COUNT(*) FROM emp e FULL JOIN task t ON t.dept = e.dept GROUP BY e.dept;
= 1|4
= 2|3
= 3|1
= NULL|2
SELECT t.dept, COUNT(*) OVER (PARTITION BY t.dept) FROM dept d LEFT JOIN task t ON t.dept = d.id AND t.hours > 4;
= 1|1
= NULL|3
= NULL|3
= NULL|3
SELECT e.id, t.hours FROM emp e JOIN task t ON t.emp = e.id AND t.dept = e.dept JOIN emp m ON m.dept = t.emp AND m.id = t.dept;
= 1|4
SELECT u.k FROM (SELECT id AS k FROM dept EXCEPT SELECT dept FROM emp) u JOIN emp e ON e.id = u.k;
= 4
SELECT u.k, COUNT(*) FROM (SELECT dept AS k FROM emp UNION ALL SELECT emp FROM task) u JOIN emp e ON e.boss IS NOT DISTINCT FROM u.k GROUP BY u.k;
= 1|8
= 3|6
= NULL|2
SELECT e.id FROM (SELECT id FROM emp ORDER BY id OFFSET 2) e JOIN task t ON t.emp = e.id;
= 3
= 3
SELECT n FROM (SELECT COUNT(*) AS n FROM emp) c JOIN dept d ON d.budget = c.n WHERE FALSE OR d.id = 2;
= 5
SELECT n FROM (SELECT COUNT(*) AS n FROM emp) c WHERE 1 = 0;
= none
SELECT e.id, 8 / t.hours FROM emp e JOIN task t ON t.emp = e.id AND e.id = 1;
= 1|2
= 1|2
SELECT e.id FROM emp e JOIN (SELECT emp, 8 / hours AS share FROM task WHERE hours <> 0) t ON t.share = e.id;
= 1
= 2
= 2
SELECT a.id FROM emp a JOIN emp b ON a.pay = b.pay AND a.id = b.id;
= 1
= 2
= 3
= 5
