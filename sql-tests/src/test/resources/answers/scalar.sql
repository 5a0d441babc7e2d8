-- A scalar subquery is NULL without a row, and an error with two only if an outer row asks.
CREATE TABLE dept (id INTEGER NOT NULL, name VARCHAR(10), budget INTEGER);
INSERT INTO dept VALUES (1, 'ops', 30), (2, 'lab', 5), (3, 'art', NULL), (4, NULL, 0);
CREATE TABLE emp (id INTEGER NOT NULL, dept INTEGER, pay INTEGER, boss INTEGER);
INSERT INTO emp VALUES (1, 1, 10, NULL), (2, 1, 20, 1), (3, 2, 20, 1), (4, 3, NULL, 3), (5, NULL, 5, 3);
CREATE TABLE task (emp INTEGER, dept INTEGER, hours INTEGER);
INSERT INTO task VALUES (1, 1, 4), (1, 2, 4), (3, 2, 0), (3, 2, NULL), (NULL, 1, 7), (9, 9, 1);
CREATE TABLE nobody (id INTEGER, pay INTEGER NOT NULL);

-- More than one row
SELECT id, (SELECT pay FROM emp WHERE dept = d.id) FROM dept d;
! more than one row
SELECT id, (SELECT pay FROM emp WHERE dept = d.id) FROM dept d WHERE id > 1;
= 2|20
= 3|NULL
= 4|NULL
SELECT id FROM dept d WHERE id > 1 AND (SELECT pay FROM emp WHERE dept = d.id) = 20;
= 2
SELECT id FROM dept d WHERE (SELECT pay FROM emp WHERE dept = d.id) = 20;
! more than one row
SELECT (SELECT hours FROM task WHERE emp = 1);
! more than one row
SELECT (SELECT DISTINCT hours FROM task WHERE emp = 1);
= 4
SELECT (SELECT pay FROM emp) FROM nobody;
= none
SELECT id FROM nobody WHERE pay = (SELECT pay FROM emp);
= none
SELECT id, CASE WHEN id > 1 THEN (SELECT pay FROM emp WHERE dept = d.id) END FROM dept d;
= 1|NULL
= 2|20
= 3|NULL
= 4|NULL
SELECT id, COALESCE(budget, (SELECT id FROM emp WHERE dept = d.id)) FROM dept d;
= 1|30
= 2|5
= 3|4
= 4|0
SELECT id, CASE WHEN id > 9 THEN (SELECT pay FROM emp) ELSE 0 END FROM dept;
= 1|0
= 2|0
= 3|0
= 4|0
SELECT id, (SELECT pay FROM emp WHERE pay > d.budget + 10) FROM dept d WHERE budget > 9;
= 1|NULL
SELECT d.id, (SELECT pay FROM emp WHERE dept = d.id) FROM dept d JOIN task t ON t.dept = d.id AND t.hours = 0;
= 2|20
SELECT id, (SELECT MAX((SELECT hours FROM task WHERE emp = e.id)) FROM emp e WHERE e.dept = d.id) FROM dept d WHERE id > 2;
= 3|NULL
= 4|NULL
SELECT id, (SELECT MAX((SELECT hours FROM task WHERE emp = e.id)) FROM emp e WHERE e.dept = d.id) FROM dept d;
! more than one row
SELECT id FROM dept d WHERE id > 2 AND EXISTS (SELECT 1 FROM emp e WHERE e.dept = d.id
  AND (SELECT hours FROM task WHERE emp = e.id) IS NULL);
= 3
SELECT id, (SELECT pay FROM emp WHERE dept = d.id LIMIT 2) FROM dept d;
! more than one row
SELECT id, (SELECT COUNT(*) FROM task WHERE dept = d.id GROUP BY emp) FROM dept d WHERE id > 2;
= 3|NULL
= 4|NULL
SELECT id, (SELECT d.id UNION SELECT 2) FROM dept d WHERE id = 2;
= 2|2
SELECT id, (SELECT 8 / hours FROM task WHERE dept = e.dept AND emp = e.id) FROM emp e WHERE id = 1;
= 1|2
SELECT COUNT(*) FROM dept d WHERE (SELECT 1 FROM emp WHERE dept = d.id) IS NOT NULL;
! more than one row

-- No input rows
SELECT id, (SELECT COUNT(*) + d.budget FROM emp WHERE dept = d.id) FROM dept d;
= 1|32
= 2|6
= 3|NULL
= 4|0
SELECT id, (SELECT COUNT(DISTINCT hours) FROM task WHERE dept = d.id) FROM dept d;
= 1|2
= 2|2
= 3|0
= 4|0
SELECT id, (SELECT CASE WHEN MAX(pay) IS NULL THEN 'no' ELSE 'yes' END FROM emp WHERE dept = d.id) FROM dept d;
= 1|yes
= 2|yes
= 3|no
= 4|no
SELECT id, (SELECT 42 FROM emp WHERE dept = d.id HAVING COUNT(*) = 0) FROM dept d;
= 1|NULL
= 2|NULL
= 3|NULL
= 4|42
SELECT id, (SELECT SUM(n) FROM (SELECT COUNT(*) + 1 AS n FROM emp WHERE dept = d.id) c) FROM dept d;
= 1|3
= 2|2
= 3|2
= 4|1
SELECT id, (SELECT COUNT(*) FROM (SELECT MAX(pay) FROM emp WHERE dept = d.id) c) FROM dept d;
= 1|1
= 2|1
= 3|1
= 4|1
SELECT id, (SELECT n FROM (SELECT COUNT(*) AS n FROM emp WHERE dept = d.id) c WHERE n < d.id) FROM dept d;
= 1|NULL
= 2|1
= 3|1
= 4|0
SELECT id, (SELECT COUNT(*) FROM emp WHERE dept = d.id GROUP BY ()) FROM dept d;
= 1|2
= 2|1
= 3|1
= 4|0
SELECT id, (SELECT COUNT(*) FROM emp WHERE dept = d.id LIMIT 1) FROM dept d;
= 1|2
= 2|1
= 3|1
= 4|0
SELECT id, (SELECT COUNT(*) FROM emp WHERE dept = d.id LIMIT 1 OFFSET 1) FROM dept d;
= 1|NULL
= 2|NULL
= 3|NULL
= 4|NULL
SELECT id, (SELECT COUNT(*) FILTER (WHERE pay > d.budget) FROM emp) FROM dept d;
= 1|0
= 2|3
= 3|0
= 4|4
SELECT id, (SELECT COUNT(*) FROM emp WHERE dept = d.id AND FALSE) FROM dept d;
= 1|0
= 2|0
= 3|0
= 4|0
SELECT id, (SELECT MAX(id) FROM emp WHERE dept = d.id) IS NULL, (SELECT pay FROM nobody) IS NULL FROM dept d;
= 1|false|true
= 2|false|true
= 3|false|true
= 4|true|true
SELECT id FROM dept d WHERE (SELECT COUNT(*) FROM emp WHERE dept = d.id) BETWEEN 0 AND 1;
= 2
= 3
= 4
SELECT id FROM dept d WHERE (SELECT COUNT(*) = 0 FROM emp WHERE dept = d.id);
= 4
SELECT id FROM dept d WHERE (SELECT COUNT(*) FROM emp WHERE dept = d.id) = (SELECT COUNT(*) FROM task WHERE dept = d.id);
= 1
= 4
SELECT id, (SELECT AVG(pay) FROM emp WHERE dept = d.id), (SELECT COALESCE(pay, -1) FROM emp WHERE id = d.id + 2) FROM dept d;
= 1|15|20
= 2|20|-1
= 3|NULL|5
= 4|NULL|NULL
SELECT id, (SELECT d.name FROM emp WHERE id = d.id + 3), (SELECT d.budget + 1) FROM dept d;
= 1|ops|31
= 2|lab|6
= 3|NULL|NULL
= 4|NULL|1
SELECT id, (SELECT pay > 10 FROM emp WHERE id = d.id + 2), (SELECT name FROM dept WHERE id = d.id + 1) FROM dept d;
= 1|true|lab
= 2|NULL|art
= 3|false|NULL
= 4|NULL|NULL
SELECT id, (SELECT SUM(pay * d.id) FROM emp WHERE dept + 1 = d.id + 1 OR boss = d.id) FROM dept d;
= 1|50
= 2|40
= 3|15
= 4|NULL

-- Beside the outer query's own grouping
SELECT dept, (SELECT name FROM dept d WHERE d.id = e.dept), SUM(pay) FROM emp e GROUP BY dept;
= 1|ops|30
= 2|lab|20
= 3|art|NULL
= NULL|NULL|5
SELECT boss, dept, (SELECT COUNT(*) FROM task t WHERE t.dept = e.dept AND t.emp = e.boss) FROM emp e GROUP BY boss, dept;
= 1|1|1
= 1|2|1
= 3|3|0
= 3|NULL|0
= NULL|1|0
SELECT dept FROM emp e GROUP BY dept HAVING SUM(pay) > (SELECT budget FROM dept WHERE id = e.dept)
  OR COUNT(*) = (SELECT COUNT(*) FROM task WHERE dept = e.dept);
= 1
= 2
SELECT dept, (SELECT COUNT(*) FROM task WHERE dept IS NOT DISTINCT FROM e.dept) FROM emp e GROUP BY ROLLUP (dept);
= 1|2
= 2|3
= 3|0
= NULL|0
= NULL|0
SELECT dept, SUM((SELECT COUNT(*) FROM task WHERE emp = e.id)) FROM emp e GROUP BY dept;
= 1|2
= 2|2
= 3|0
= NULL|0
SELECT (SELECT name FROM dept WHERE id = e.dept) AS label, COUNT(*) FROM emp e GROUP BY label;
= NULL|1
= art|1
= lab|1
= ops|2
SELECT COUNT(*), (SELECT MAX(hours) FROM task) FROM nobody;
= 0|7
SELECT DISTINCT (SELECT budget FROM dept WHERE id = e.dept) FROM emp e;
= 30
= 5
= NULL
SELECT id FROM dept d ORDER BY (SELECT COUNT(*) FROM task WHERE dept = d.id) DESC LIMIT 1;
= 2
SELECT id, SUM((SELECT COUNT(*) FROM emp WHERE dept = d.id)) OVER (ORDER BY id) FROM dept d;
= 1|2
= 2|3
= 3|4
= 4|4
SELECT id, RANK() OVER (ORDER BY (SELECT COUNT(*) FROM emp WHERE dept = d.id)) FROM dept d;
= 1|4
= 2|2
= 3|2
= 4|1
SELECT * FROM (VALUES ((SELECT MAX(pay) FROM emp)), ((SELECT MIN(pay) FROM nobody))) AS v (x);
= 20
= NULL

-- An aggregate of outer columns alone belongs to the outer query
SELECT dept FROM emp e GROUP BY dept HAVING EXISTS (SELECT 1 FROM dept d WHERE d.budget = SUM(e.pay));
= 1
= NULL
SELECT dept, (SELECT COUNT(*) FROM task WHERE hours < MAX(e.id)) FROM emp e GROUP BY dept;
= 1|2
= 2|2
= 3|2
= NULL|4
SELECT (SELECT MAX(e.pay)) FROM emp e;
= 20

-- No error for a value that no outer row asks about
SELECT id, CASE WHEN budget = 0 THEN 0 ELSE (SELECT MAX(pay) / d.budget FROM emp) END FROM dept d;
= 1|0
= 2|4
= 3|NULL
= 4|0
SELECT id, CASE WHEN budget = 0 THEN 0 ELSE (SELECT MAX(pay / d.budget) FROM emp) END FROM dept d;
= 1|0
= 2|4
= 3|NULL
= 4|0
SELECT id FROM dept d WHERE budget <> 0 AND EXISTS (SELECT 1 FROM emp WHERE pay / d.budget = 4);
= 2
SELECT id, (SELECT SUM(8 / hours) FROM task WHERE dept = d.id) FROM dept d WHERE id = 1;
= 1|3
SELECT id, (SELECT 8 / COUNT(hours) FROM task WHERE dept = d.id) FROM dept d WHERE id < 3;
= 1|4
= 2|4
SELECT id FROM dept d WHERE id < 3 AND 8 / (SELECT COUNT(*) FROM emp WHERE dept = d.id) = 4;
= 1
SELECT d.id, (SELECT MAX(pay / d.budget) FROM emp) FROM dept d JOIN emp e ON e.dept = d.id AND e.id = 3;
= 2|4
SELECT id, CASE WHEN budget > 0 THEN EXISTS (SELECT 1 FROM emp WHERE pay / d.budget = 4) END FROM dept d;
= 1|false
= 2|true
= 3|NULL
= 4|NULL
SELECT id, CASE WHEN budget > 0 THEN 4 IN (SELECT pay / d.budget FROM emp) END FROM dept d;
= 1|NULL
= 2|true
= 3|NULL
= 4|NULL
SELECT id, (SELECT SUM(8 / hours) FROM task WHERE dept = d.id) FROM dept d WHERE name = 'ops' OR name IS NULL;
= 1|3
= 4|NULL
SELECT d.id, (SELECT MAX(pay / d.budget) FROM emp) FROM dept d JOIN emp e ON e.pay < d.budget;
= 1|0
= 1|0
= 1|0
= 1|0
SELECT id, CASE WHEN id > 2 THEN (SELECT MAX((SELECT hours FROM task WHERE emp = e.id)) FROM emp e WHERE e.dept = d.id) END FROM dept d;
= 1|NULL
= 2|NULL
= 3|NULL
= 4|NULL
SELECT id, CASE WHEN id = 1 THEN (SELECT MAX(pay / d.budget) FROM emp) WHEN id = 2 THEN 1 + (SELECT MAX(pay / d.budget) FROM emp) END FROM dept d;
= 1|0
= 2|5
= 3|NULL
= 4|NULL
SELECT id, COALESCE(NULLIF(id, 2), (SELECT MAX(pay / d.budget) FROM emp)) FROM dept d;
= 1|1
= 2|4
= 3|3
= 4|4
