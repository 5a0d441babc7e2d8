-- Names, types and clauses that a parser, validator or converter can get wrong around joins and subqueries.
CREATE TABLE dept (id INTEGER NOT NULL, name VARCHAR(10), budget INTEGER);
INSERT INTO dept VALUES (1, 'ops', 30), (2, 'lab', 5), (3, 'art', NULL), (4, NULL, 0);
CREATE TABLE emp (id INTEGER NOT NULL, dept INTEGER, pay INTEGER, boss INTEGER);
INSERT INTO emp VALUES (1, 1, 10, NULL), (2, 1, 20, 1), (3, 2, 20, 1), (4, 3, NULL, 3), (5, NULL, 5, 3);
CREATE TABLE task (emp INTEGER, dept INTEGER, hours INTEGER);
INSERT INTO task VALUES (1, 1, 4), (1, 2, 4), (3, 2, 0), (3, 2, NULL), (NULL, 1, 7), (9, 9, 1);
CREATE TABLE nobody (id INTEGER, pay INTEGER NOT NULL);

-- Names
SELECT id FROM dept WHERE id IN (SELECT budget FROM task);
= none
SELECT id FROM emp WHERE dept IN (SELECT dept FROM dept);
= 1
= 2
= 3
= 4
SELECT id FROM emp WHERE EXISTS (SELECT 1 FROM emp m WHERE m.boss = emp.id);
= 1
= 3
SELECT e.id FROM emp e WHERE e.pay > (SELECT MIN(e.budget) FROM dept e WHERE e.id < 3);
= 1
= 2
= 3
SELECT pay AS id FROM emp e WHERE EXISTS (SELECT 1 FROM task WHERE emp = id);
= 10
= 20
SELECT pay AS dept, COUNT(*) FROM emp GROUP BY dept, pay;
= 10|1
= 20|1
= 20|1
= 5|1
= NULL|1
SELECT MAX(pay) AS pay FROM emp GROUP BY dept HAVING MAX(pay) > 10 AND MIN(pay) < 20;
= 20
SELECT dept + 1 AS dept FROM emp GROUP BY dept HAVING dept = 1;
= 2
SELECT COUNT(*) AS id FROM emp e GROUP BY e.id HAVING EXISTS (SELECT 1 FROM dept WHERE id = e.id + 2);
= 1
= 1
SELECT -id AS id FROM emp ORDER BY id LIMIT 1;
= -5
SELECT * FROM (SELECT * FROM dept d JOIN emp e ON e.dept = d.id) x WHERE pay = 10;
= 1|ops|30|1|1|10|NULL
SELECT x.* FROM (SELECT d.id, e.id FROM dept d JOIN emp e ON e.dept = d.id) x (a, b) WHERE a = b;
= 1|1
SELECT id, (SELECT COUNT(*) FROM (SELECT * FROM (SELECT d.id AS k FROM task) a WHERE k > 2) b) FROM dept d;
= 1|0
= 2|0
= 3|6
= 4|6
SELECT id FROM dept d WHERE EXISTS (SELECT d.* FROM emp WHERE dept = d.id);
= 1
= 2
= 3
WITH emp AS (SELECT id + 1 AS id FROM emp) SELECT id FROM dept WHERE id NOT IN (SELECT id FROM emp);
= 1
WITH a AS (SELECT id FROM dept), b AS (SELECT id FROM a WHERE id NOT IN (SELECT dept FROM task)) SELECT * FROM a LEFT JOIN b USING (id) WHERE b.id IS NULL;
= 1
= 2
SELECT id FROM dept d WHERE id IN (WITH t AS (SELECT dept FROM emp WHERE pay <= d.budget) SELECT dept FROM t);
= 1
SELECT id, (WITH t AS (SELECT d.id AS k) SELECT (SELECT COUNT(*) FROM emp, t WHERE dept = t.k)) FROM dept d;
= 1|2
= 2|1
= 3|1
= 4|0

-- Nesting of joins
SELECT d.id, e.id FROM ((dept d JOIN emp e ON e.dept = d.id)) WHERE e.id > 2;
= 2|3
= 3|4
SELECT d.id, t.hours FROM (dept d CROSS JOIN nobody n) FULL JOIN task t ON t.dept = d.id WHERE hours > 4;
= NULL|7
SELECT COUNT(*) FROM dept d, emp e FULL JOIN task t ON t.emp = e.id, nobody n RIGHT JOIN dept z ON FALSE;
= 144
SELECT d.id, x.hours FROM nobody n RIGHT JOIN dept d ON n.id = d.id, LATERAL (SELECT MAX(hours) AS hours FROM task WHERE n.pay IS NULL AND dept = d.id) x;
= 1|7
= 2|4
= 3|NULL
= 4|NULL

-- Grouping
SELECT dept + 1, (SELECT COUNT(*) FROM task) FROM emp GROUP BY dept + 1;
= 2|6
= 3|6
= 4|6
= NULL|6
SELECT e.dept, (SELECT MAX(x) FROM (SELECT e.dept + hours AS x FROM task) t) FROM emp e GROUP BY e.dept;
= 1|8
= 2|9
= 3|10
= NULL|NULL
SELECT dept FROM emp e GROUP BY dept ORDER BY (SELECT budget FROM dept WHERE id = e.dept) NULLS LAST LIMIT 1;
= 2
SELECT dept FROM emp e GROUP BY dept HAVING MAX(pay) >= ALL (SELECT hours * 5 FROM task WHERE dept = e.dept);
= 3
= NULL
SELECT dept FROM emp e GROUP BY dept HAVING (dept, COUNT(*)) IN (SELECT dept, COUNT(hours) - 1 FROM task GROUP BY dept);
= 2
SELECT dept, SUM(pay) / (SELECT SUM(pay) FROM emp WHERE dept = 2) FROM emp GROUP BY dept;
= 1|1
= 2|1
= 3|NULL
= NULL|0
SELECT dept, SUM(SUM(pay)) OVER (), (SELECT name FROM dept WHERE id = e.dept) FROM emp e GROUP BY dept;
= 1|55|ops
= 2|55|lab
= 3|55|art
= NULL|55|NULL
SELECT 1 FROM emp HAVING EXISTS (SELECT 1 FROM nobody) OR COUNT(*) = 5;
= 1
SELECT (SELECT COUNT(*) FROM task) FROM emp GROUP BY ();
= 6
SELECT id, (SELECT COUNT(*) FROM emp GROUP BY d.id) FROM dept d;
= 1|5
= 2|5
= 3|5
= 4|5
SELECT id, (SELECT COUNT(*) FROM nobody GROUP BY d.id) FROM dept d;
= 1|NULL
= 2|NULL
= 3|NULL
= 4|NULL
SELECT COUNT(DISTINCT (SELECT name FROM dept WHERE id = e.dept)), COUNT((SELECT budget FROM dept WHERE id = e.dept)) FROM emp e;
= 3|3
SELECT d.id, COUNT(DISTINCT e.pay), COUNT(DISTINCT t.hours), SUM(t.hours) FROM dept d LEFT JOIN emp e ON e.dept = d.id LEFT JOIN task t ON t.emp = e.id GROUP BY d.id;
= 1|2|1|8
= 2|1|1|0
= 3|0|0|NULL
= 4|0|0|NULL
SELECT id, (SELECT SUM(d.id + pay) FROM emp), (SELECT MAX(budget) FROM dept x WHERE x.id <> d.id) FROM dept d;
= 1|59|5
= 2|63|30
= 3|67|30
= 4|71|30
SELECT dept, boss, GROUPING(dept, boss), COUNT(*) FROM emp WHERE id IN (SELECT emp FROM task) GROUP BY GROUPING SETS ((dept), (boss), (), ());
= 1|NULL|1|1
= 2|NULL|1|1
= NULL|1|2|1
= NULL|NULL|2|1
= NULL|NULL|3|2
= NULL|NULL|3|2
SELECT id, (SELECT COUNT(*) FROM (SELECT 1 FROM emp WHERE dept = d.id GROUP BY CUBE (pay, boss)) g) FROM dept d;
= 1|7
= 2|4
= 3|4
= 4|1
SELECT id, (SELECT STRING_AGG(name, '+' ORDER BY id) FROM dept WHERE id < d.id) FROM dept d;
= 1|NULL
= 2|ops
= 3|ops+lab
= 4|ops+lab+art
SELECT id, (SELECT EVERY(pay > 10) FROM emp WHERE dept = d.id), (SELECT BOOL_OR(pay > 10) FROM emp WHERE dept = d.id) FROM dept d;
= 1|false|true
= 2|true|true
= 3|NULL|NULL
= 4|NULL|NULL
SELECT id, (SELECT VAR_POP(pay) FROM emp WHERE dept = d.id) FROM dept d;
= 1|25
= 2|0
= 3|NULL
= 4|NULL
SELECT id FROM dept d WHERE budget > (SELECT AVG(pay) FROM emp WHERE id <= d.id + 2);
= 1

-- Types
SELECT id FROM dept WHERE id IN (SELECT '1');
= 1
SELECT id FROM dept WHERE name NOT IN (SELECT CAST(id AS VARCHAR(3)) FROM emp);
= 1
= 2
= 3
SELECT id, CASE WHEN id = 1 THEN 'x' ELSE 'long' END FROM dept WHERE 'x' IN (SELECT CASE WHEN boss IS NULL THEN 'x' ELSE 'long' END FROM emp);
= 1|x
= 2|long
= 3|long
= 4|long
SELECT d.id, v.label FROM dept d JOIN (VALUES ('ops', 'a'), ('lab', 'bbb'), ('x', NULL)) v (name, label) USING (name);
= 1|a
= 2|bbb
SELECT d.id, v.k FROM dept d FULL JOIN (VALUES (1), (2.5), (NULL)) v (k) ON v.k = d.id;
= 1|1
= 2|NULL
= 3|NULL
= 4|NULL
= NULL|2.5
= NULL|NULL
SELECT d.id, n.z FROM dept d LEFT JOIN (SELECT NULL AS z) n ON n.z IS NULL WHERE d.id = 1;
= 1|NULL
SELECT id, (SELECT NULL), (SELECT NULL FROM emp WHERE id = d.id) IS NULL FROM dept d;
= 1|NULL|true
= 2|NULL|true
= 3|NULL|true
= 4|NULL|true
SELECT id FROM dept WHERE id NOT IN (SELECT NULL);
= none
SELECT id, id > ALL (SELECT CAST(NULL AS INTEGER)), NULL = ALL (SELECT id FROM nobody) FROM dept;
= 1|NULL|true
= 2|NULL|true
= 3|NULL|true
= 4|NULL|true
SELECT id FROM dept WHERE (id, NULL) NOT IN (SELECT dept, hours FROM task);
= 3
= 4
SELECT id FROM dept WHERE (id, name) IN (SELECT 1.0, 'ops' UNION ALL SELECT 2.4, 'lab');
= 1
SELECT id FROM dept WHERE id + 0.5 NOT IN (SELECT pay / 2.0 FROM emp WHERE pay IS NOT NULL);
= 1
= 3
= 4
SELECT id FROM dept WHERE CAST(id AS BIGINT) + 4294967296 IN (SELECT dept FROM emp);
= none
SELECT id FROM dept WHERE TRUE IN (SELECT pay > budget FROM emp);
= 2
= 4
SELECT id FROM dept WHERE (budget > 1) = ALL (SELECT pay > 1 FROM emp WHERE id < 3);
= 1
= 2

-- Forms of subquery
SELECT id FROM dept WHERE id IN ((SELECT dept FROM emp));
= 1
= 2
= 3
SELECT id FROM dept WHERE id IN ((SELECT MIN(dept) FROM emp), (SELECT MAX(dept) FROM emp));
= 1
= 3
SELECT id FROM dept WHERE id NOT IN (2, (SELECT MAX(pay) FROM nobody));
= none
SELECT id FROM dept WHERE id IN ((SELECT dept FROM emp) EXCEPT (SELECT dept FROM task));
= 3
SELECT id FROM dept WHERE id = ((SELECT 1 FROM emp) UNION (SELECT 1));
= 1
SELECT id FROM dept WHERE id = ANY (VALUES (1), (3));
= 1
= 3
SELECT id FROM dept WHERE id != ALL (SELECT dept FROM task);
= 3
= 4
SELECT id FROM dept d WHERE NOT id IN (SELECT dept FROM task) AND NOT EXISTS (SELECT 1 FROM emp WHERE dept = d.id);
= 4
SELECT id FROM dept d WHERE EXISTS (SELECT 1 FROM emp WHERE dept = d.id) IS FALSE;
= 4
SELECT id FROM dept d WHERE EXISTS (SELECT 1 FROM emp WHERE dept = d.id) <> EXISTS (SELECT 1 FROM task WHERE dept = d.id);
= 3
SELECT id, CASE (SELECT COUNT(*) FROM emp WHERE dept = d.id) WHEN 0 THEN 'none' WHEN 1 THEN 'one' ELSE 'many' END FROM dept d;
= 1|many
= 2|one
= 3|one
= 4|none
SELECT id, NULLIF((SELECT COUNT(*) FROM emp WHERE dept = d.id), 0) FROM dept d;
= 1|2
= 2|1
= 3|1
= 4|NULL
SELECT id FROM dept d WHERE name LIKE (SELECT SUBSTRING(name FROM 1 FOR 1) || '%' FROM dept WHERE id = 3 - d.id OR id = d.id * 5);
= none
SELECT id FROM dept d WHERE (SELECT MAX(pay) FROM emp WHERE dept = d.id) IS NOT DISTINCT FROM budget;
= 3
SELECT id FROM dept d WHERE (id, budget) < (SELECT 2, 9);
= 1
= 2
SELECT id FROM dept d WHERE id NOT BETWEEN (SELECT MIN(boss) FROM emp WHERE dept = d.id) AND 2;
= 3
= 4
SELECT id FROM dept d WHERE id IN (SELECT d.id FROM emp WHERE boss = d.id);
= 1
= 3
SELECT id FROM dept d WHERE budget NOT IN (SELECT d.id * 5 - 5);
= 1
= 4
SELECT id FROM dept d WHERE id IN (SELECT DISTINCT dept FROM emp ORDER BY dept LIMIT 1 OFFSET 1);
= 2
SELECT id FROM dept d WHERE EXISTS (SELECT 1 FROM emp WHERE dept = d.id UNION ALL SELECT 1 FROM task WHERE dept = d.id OFFSET 4);
= none
SELECT id, (SELECT pay FROM emp WHERE dept = d.id UNION SELECT budget ORDER BY 1 LIMIT 1) FROM dept d;
= 1|10
= 2|5
= 3|NULL
= 4|0
SELECT id, (SELECT pay FROM emp WHERE id < 3 ORDER BY (SELECT COUNT(*) FROM task WHERE emp = emp.id AND dept = d.id), id DESC LIMIT 1) FROM dept d;
= 1|20
= 2|20
= 3|20
= 4|20
SELECT id, (SELECT SUM(pay) OVER () FROM emp WHERE dept = d.id LIMIT 1) FROM dept d;
= 1|30
= 2|20
= 3|NULL
= 4|NULL
SELECT id, (SELECT FIRST_VALUE(id) OVER w FROM emp WINDOW w AS (PARTITION BY d.id ORDER BY ABS(id - d.id)) LIMIT 1) FROM dept d;
= 1|1
= 2|2
= 3|3
= 4|4
SELECT id, (SELECT NTILE(2) OVER (ORDER BY id) FROM emp WHERE dept = d.id ORDER BY id DESC LIMIT 1) FROM dept d;
= 1|2
= 2|1
= 3|1
= 4|NULL
SELECT id FROM (SELECT id, ROW_NUMBER() OVER (ORDER BY id DESC) AS n FROM emp) e WHERE n <= (SELECT COUNT(*) FROM task WHERE hours > e.n);
= 3
= 4
= 5
SELECT id FROM dept d WHERE id > 3 OR id IN (SELECT boss FROM emp WHERE dept = d.id) UNION ALL SELECT id FROM emp d WHERE NOT EXISTS (SELECT 1 FROM dept WHERE id = d.dept);
= 1
= 3
= 4
= 5
SELECT id FROM (SELECT id FROM dept ORDER BY id DESC) d WHERE id IN (SELECT dept FROM emp ORDER BY pay) ORDER BY id LIMIT 2;
= 1
= 2
