-- Subqueries in ON, and the common columns of USING and NATURAL.
CREATE TABLE dept (id INTEGER NOT NULL, name VARCHAR(10), budget INTEGER);
INSERT INTO dept VALUES (1, 'ops', 30), (2, 'lab', 5), (3, 'art', NULL), (4, NULL, 0);
CREATE TABLE emp (id INTEGER NOT NULL, dept INTEGER, pay INTEGER, boss INTEGER);
INSERT INTO emp VALUES (1, 1, 10, NULL), (2, 1, 20, 1), (3, 2, 20, 1), (4, 3, NULL, 3), (5, NULL, 5, 3);
CREATE TABLE task (emp INTEGER, dept INTEGER, hours INTEGER);
INSERT INTO task VALUES (1, 1, 4), (1, 2, 4), (3, 2, 0), (3, 2, NULL), (NULL, 1, 7), (9, 9, 1);
CREATE TABLE nobody (id INTEGER, pay INTEGER NOT NULL);

-- A subquery in ON decides matches, and drops no preserved row
SELECT d.id, e.id FROM dept d LEFT JOIN emp e ON e.dept = d.id AND d.id IN (SELECT dept FROM task WHERE hours = 0);
= 1|NULL
= 2|3
= 3|NULL
= 4|NULL
SELECT d.id, e.id FROM dept d LEFT JOIN emp e ON e.dept = d.id AND e.id NOT IN (SELECT emp FROM task WHERE dept = d.id);
= 1|NULL
= 2|NULL
= 3|4
= 4|NULL
SELECT d.id, e.id FROM dept d LEFT JOIN emp e ON e.pay = (SELECT MAX(pay) FROM emp WHERE dept = d.id) AND e.dept = d.id;
= 1|2
= 2|3
= 3|NULL
= 4|NULL
SELECT d.id, e.id FROM dept d LEFT JOIN emp e ON EXISTS (SELECT 1 FROM task WHERE dept = d.id AND emp = e.id);
= 1|1
= 2|1
= 2|3
= 3|NULL
= 4|NULL
SELECT d.id, e.id FROM dept d RIGHT JOIN emp e ON (e.id, d.id) IN (SELECT emp, dept FROM task);
= 1|1
= 2|1
= 2|3
= NULL|2
= NULL|4
= NULL|5
SELECT d.id, e.id FROM dept d FULL JOIN emp e ON e.dept = d.id AND EXISTS (SELECT 1 FROM task WHERE dept = d.id AND emp = e.id);
= 1|1
= 2|3
= 3|NULL
= 4|NULL
= NULL|2
= NULL|4
= NULL|5
SELECT d.id, e.id FROM dept d FULL JOIN emp e ON e.dept = d.id
  AND (SELECT COUNT(*) FROM task WHERE dept = d.id) > (SELECT COUNT(*) FROM task WHERE emp = e.id);
= 1|2
= 2|3
= 3|NULL
= 4|NULL
= NULL|1
= NULL|4
= NULL|5
SELECT d.id, e.id FROM dept d FULL JOIN emp e ON e.dept = d.id AND EXISTS (SELECT 1 FROM nobody);
= 1|NULL
= 2|NULL
= 3|NULL
= 4|NULL
= NULL|1
= NULL|2
= NULL|3
= NULL|4
= NULL|5
SELECT d.id, e.id FROM dept d JOIN emp e ON e.id = (SELECT MIN(emp) FROM task WHERE dept = d.id) OR e.pay = d.budget;
= 1|1
= 2|1
= 2|5
SELECT d.id, e.id, t.hours FROM dept d LEFT JOIN (emp e JOIN task t ON t.emp = e.id
  AND t.hours = (SELECT MAX(hours) FROM task WHERE emp = e.id)) ON t.dept = d.id;
= 1|1|4
= 2|1|4
= 2|3|0
= 3|NULL|NULL
= 4|NULL|NULL
SELECT d.id, e.id, t.hours FROM dept d JOIN emp e ON e.dept = d.id LEFT JOIN task t ON t.emp = e.id
  AND NOT EXISTS (SELECT 1 FROM task u WHERE u.dept = d.id AND u.hours > t.hours);
= 1|1|NULL
= 1|2|NULL
= 2|3|NULL
= 3|4|NULL
SELECT id, (SELECT COUNT(t.emp) FROM emp e LEFT JOIN task t ON t.emp = e.id
  AND EXISTS (SELECT 1 FROM emp m WHERE m.boss = e.id AND m.dept = d.id AND m.pay > t.hours)) FROM dept d;
= 1|2
= 2|2
= 3|0
= 4|0
SELECT d.id, e.id FROM dept d LEFT JOIN emp e ON e.dept + 1 = d.id + 1 AND e.pay >= ALL (SELECT pay FROM emp WHERE dept = d.id);
= 1|2
= 2|3
= 3|NULL
= 4|NULL
SELECT d.id, e.id FROM (SELECT * FROM dept LIMIT 9) d FULL JOIN emp e ON e.dept = d.id
  AND EXISTS (SELECT 1 FROM task WHERE dept = d.id AND emp = e.id);
= 1|1
= 2|3
= 3|NULL
= 4|NULL
= NULL|2
= NULL|4
= NULL|5
SELECT d.id, e.id FROM dept d FULL JOIN (SELECT * FROM emp LIMIT 9) e ON e.dept = d.id
  AND (SELECT COUNT(*) FROM task WHERE dept <= d.id AND emp >= e.id) > 1;
= 1|NULL
= 2|3
= 3|NULL
= 4|NULL
= NULL|1
= NULL|2
= NULL|4
= NULL|5
SELECT d.id, n.id FROM dept d FULL JOIN (SELECT * FROM nobody LIMIT 9) n ON n.id = d.id
  AND d.id IN (SELECT dept FROM emp WHERE pay = n.pay);
= 1|NULL
= 2|NULL
= 3|NULL
= 4|NULL

-- USING and NATURAL
CREATE TABLE red (k INTEGER NOT NULL, r INTEGER);
INSERT INTO red VALUES (1, 1), (2, 2);
CREATE TABLE green (g INTEGER, k BIGINT);
INSERT INTO green VALUES (20, 2), (30, 3), (40, NULL);
CREATE TABLE blue (k DECIMAL(5, 1), b INTEGER, r INTEGER);
INSERT INTO blue VALUES (3.0, 300, NULL), (1.0, 100, 1), (1.5, 150, 2);
SELECT * FROM red FULL JOIN green USING (k);
= 1|1|NULL
= 2|2|20
= 3|NULL|30
= NULL|NULL|40
SELECT * FROM red FULL JOIN green USING (k) FULL JOIN blue USING (k);
= 1.5|NULL|NULL|150|2
= 1|1|NULL|100|1
= 2|2|20|NULL|NULL
= 3|NULL|30|300|NULL
= NULL|NULL|40|NULL|NULL
SELECT * FROM red NATURAL FULL JOIN green NATURAL FULL JOIN blue;
= 1.5|2|NULL|150
= 1|1|NULL|100
= 2|2|20|NULL
= 3|NULL|30|NULL
= 3|NULL|NULL|300
= NULL|NULL|40|NULL
SELECT * FROM red RIGHT JOIN green USING (k) JOIN blue USING (k);
= 3|NULL|30|300|NULL
SELECT * FROM red LEFT JOIN (green FULL JOIN blue USING (k)) USING (k);
= 1|1|NULL|100|1
= 2|2|20|NULL|NULL
SELECT * FROM red JOIN blue USING (r, k);
= 1|1|100
SELECT * FROM red NATURAL JOIN (SELECT 7 AS z) seven;
= 1|1|7
= 2|2|7
SELECT * FROM red JOIN green USING (k), blue WHERE b = 100;
= 2|2|20|1|100|1
SELECT * FROM blue JOIN (red JOIN green USING (k)) ON blue.r = red.r;
= 1.5|150|2|2|2|20
SELECT k, red.k, green.k FROM red FULL JOIN green USING (k);
= 1|1|NULL
= 2|2|2
= 3|NULL|3
= NULL|NULL|NULL
SELECT red.*, green.* FROM red RIGHT JOIN green USING (k);
= 2|2|20|2
= NULL|NULL|30|3
= NULL|NULL|40|NULL
SELECT k, COUNT(*) FROM red FULL JOIN green USING (k) GROUP BY k HAVING k > 1;
= 2|1
= 3|1
SELECT k + 1, SUM(k) FROM red FULL JOIN green USING (k) GROUP BY k + 1;
= 2|1
= 3|2
= 4|3
= NULL|NULL
SELECT g FROM red FULL JOIN green USING (k) ORDER BY k DESC NULLS LAST LIMIT 1;
= 30
SELECT DISTINCT k FROM red FULL JOIN green USING (k) ORDER BY k LIMIT 3;
= 1
= 2
= 3
SELECT k, RANK() OVER (ORDER BY k) FROM red FULL JOIN green USING (k);
= 1|1
= 2|2
= 3|3
= NULL|4
SELECT k FROM red FULL JOIN green USING (k) WHERE k IS NULL OR k NOT IN (SELECT id FROM dept WHERE id < 3);
= 3
= NULL
SELECT k, (SELECT name FROM dept WHERE id = k) FROM red FULL JOIN green USING (k);
= 1|ops
= 2|lab
= 3|art
= NULL|NULL
SELECT k, name FROM red FULL JOIN green USING (k) JOIN dept ON id = k;
= 1|ops
= 2|lab
= 3|art
SELECT k, n FROM red FULL JOIN green USING (k), LATERAL (SELECT COUNT(*) AS n FROM emp WHERE dept = k) x;
= 1|2
= 2|1
= 3|1
= NULL|0
SELECT u.k FROM (SELECT * FROM red NATURAL RIGHT JOIN green) u WHERE u.k > 2;
= 3
SELECT id FROM dept d WHERE EXISTS (SELECT 1 FROM red FULL JOIN green USING (k) WHERE k = d.id);
= 1
= 2
= 3
SELECT * FROM red a (x, y) FULL JOIN green b (z, x) USING (x);
= 1|1|NULL
= 2|2|20
= 3|NULL|30
= NULL|NULL|40
