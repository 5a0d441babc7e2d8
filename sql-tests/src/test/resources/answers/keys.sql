-- Keys match by value, whatever their types.
CREATE TABLE whole (id INTEGER, small SMALLINT, big BIGINT);
INSERT INTO whole VALUES (1, 0, 0), (2, -3, 9007199254740993), (3, 100, 100), (4, NULL, -9223372036854775807);
CREATE TABLE fraction (id INTEGER, cents DECIMAL(7, 2), wide DECIMAL(38, 10), huge DECIMAL(38, 0));
INSERT INTO fraction VALUES (1, 0, 0.1, 9007199254740992), (2, 0.10, -3, 9007199254740993),
  (3, 100, 100.0000000001, 9999999999999999999999999999), (4, -3, NULL, 100);
CREATE TABLE floating (id INTEGER, x DOUBLE PRECISION, r REAL);
INSERT INTO floating VALUES (1, 0, 0.1), (2, 0.1, 0.5), (3, 0.5, 100),
  (4, CAST('NaN' AS DOUBLE PRECISION), CAST('NaN' AS REAL)), (5, CAST('Infinity' AS DOUBLE PRECISION), NULL),
  (6, CAST('-0.0' AS DOUBLE PRECISION), CAST('-0.0' AS REAL));
CREATE TABLE word (id INTEGER, short VARCHAR(2), long VARCHAR(9), flag BOOLEAN);
INSERT INTO word VALUES (1, 'a', 'a ', TRUE), (2, 'é', 'a', FALSE), (3, '', 'éa', NULL), (4, NULL, '', TRUE), (5, '日本', '日本', NULL);
CREATE TABLE moment (id INTEGER, d DATE, ts TIMESTAMP);
INSERT INTO moment VALUES (1, DATE '1969-07-20', TIMESTAMP '2024-02-29 00:00:00'),
  (2, DATE '2024-02-29', TIMESTAMP '1969-07-20 20:17:00'), (3, NULL, NULL);

SELECT w.id, f.id FROM whole w JOIN fraction f ON w.small = f.cents;
= 1|1
= 2|4
= 3|3
SELECT w.id, f.id FROM whole w JOIN fraction f ON w.big = f.huge;
= 2|2
= 3|4
SELECT w.id, f.id FROM whole w JOIN fraction f ON w.big = f.wide OR w.small = f.wide;
= 2|2
SELECT a.id, b.id FROM fraction a JOIN fraction b ON a.cents = b.wide;
= 2|1
= 4|2
SELECT a.id, b.id FROM fraction a JOIN fraction b ON a.huge = b.cents;
= 4|3
SELECT id FROM fraction WHERE huge IN (SELECT wide FROM fraction);
= none
SELECT id FROM fraction WHERE wide NOT IN (SELECT cents FROM fraction);
= 3
SELECT id FROM whole WHERE small IN (SELECT big FROM whole);
= 1
= 3
SELECT id, (SELECT COUNT(*) FROM fraction f WHERE f.cents = w.small) FROM whole w;
= 1|1
= 2|1
= 3|1
= 4|0
SELECT w.id, f.id FROM whole w JOIN fraction f ON w.small IS NOT DISTINCT FROM f.wide;
= 2|2
= 4|4
SELECT w.id, f.id FROM whole w JOIN fraction f ON w.small = f.cents JOIN whole v ON v.big = f.cents;
= 1|1
= 3|3

SELECT a.id, b.id FROM floating a JOIN floating b ON a.x = b.x;
= 1|1
= 1|6
= 2|2
= 3|3
= 4|4
= 5|5
= 6|1
= 6|6
SELECT a.id, b.id FROM floating a JOIN floating b ON a.x = b.r;
= 1|6
= 3|2
= 4|4
= 6|6
SELECT a.id, b.id FROM floating a JOIN floating b ON a.x <= b.x AND a.x >= b.x AND a.id < b.id;
= 1|6
SELECT f.id, x.id FROM fraction f JOIN floating x ON f.cents = x.x;
= 1|1
= 1|6
= 2|2
SELECT id FROM floating WHERE x NOT IN (SELECT -x FROM floating);
= 2
= 3
= 5
SELECT id FROM floating WHERE x >= ALL (SELECT x FROM floating);
= 4
SELECT COUNT(DISTINCT x), COUNT(DISTINCT r) FROM floating;
= 5|5
SELECT COUNT(*) FROM floating GROUP BY x;
= 1
= 1
= 1
= 1
= 2
SELECT COUNT(*) FROM (SELECT x FROM floating INTERSECT SELECT -x FROM floating) i;
= 2
SELECT id, COUNT(*) OVER (PARTITION BY x), RANK() OVER (ORDER BY x) FROM floating;
= 1|2|1
= 2|1|3
= 3|1|4
= 4|1|6
= 5|1|5
= 6|2|1
SELECT id, (SELECT id FROM floating b WHERE b.x = a.x ORDER BY id LIMIT 1) FROM floating a;
= 1|1
= 2|2
= 3|3
= 4|4
= 5|5
= 6|1
SELECT id, (SELECT COUNT(*) FROM floating b WHERE b.x < a.x) FROM floating a;
= 1|0
= 2|2
= 3|3
= 4|5
= 5|4
= 6|0

SELECT a.id, b.id FROM word a JOIN word b ON a.short = b.long;
= 1|2
= 3|4
= 5|5
SELECT id FROM word WHERE long IN (SELECT short FROM word);
= 2
= 4
= 5
SELECT id FROM word WHERE short IN (SELECT 'a' UNION ALL SELECT 'abc');
= 1
SELECT a.id, b.id FROM word a JOIN word b ON a.short || 'a' = b.long;
= 2|3
= 3|2
SELECT a.id, b.id FROM word a JOIN word b ON a.flag IS NOT DISTINCT FROM b.flag AND a.id < b.id;
= 1|4
= 3|5
SELECT a.id, b.id FROM word a JOIN word b ON a.flag = (b.id > 4) AND b.id >= 4;
= 1|5
= 2|4
= 4|5
SELECT a.id, b.id FROM word a JOIN word b ON (a.short, a.flag) IS NOT DISTINCT FROM (b.long, b.flag);
= 5|5
SELECT a.id, b.id FROM word a JOIN word b ON (a.short, a.id + 1) = (b.long, b.id);
= 1|2
= 3|4

SELECT a.id, b.id FROM moment a JOIN moment b ON a.d IS NOT DISTINCT FROM b.ts;
= 2|1
= 3|3
SELECT id, d IN (SELECT ts FROM moment WHERE id < 3), d < ALL (SELECT ts FROM moment WHERE id < 3) FROM moment;
= 1|false|true
= 2|true|false
= 3|NULL|NULL
SELECT a.id, b.id FROM moment a JOIN moment b ON a.d = CAST(b.ts AS DATE);
= 1|2
= 2|1

-- Decimals compare exactly, also where no type of 38 digits holds both.
CREATE TABLE coarse (w DECIMAL(38, 0));
INSERT INTO coarse VALUES (99999999999999999999999999999999999999), (2), (-10000000000000000000000000000000000000);
CREATE TABLE fine (f DECIMAL(38, 30));
INSERT INTO fine VALUES (2), (2.000000000000000000000000000001);
SELECT COUNT(*), SUM(w) FROM coarse JOIN fine ON w = f;
= 1|2
SELECT COUNT(*) FILTER (WHERE w < f), COUNT(*) FILTER (WHERE w <> f), COUNT(*) FILTER (WHERE w > 1.5) FROM coarse, fine;
= 3|5|4
SELECT COUNT(*) FROM coarse WHERE w NOT IN (SELECT f FROM fine);
= 2
SELECT COUNT(*) FROM coarse WHERE w > ALL (SELECT f FROM fine);
= 1
SELECT COUNT(*) FROM coarse WHERE w IN (0.5, 2.0) OR w BETWEEN 0.25 AND 0.75;
= 1
SELECT COUNT(*) FROM fine WHERE f = 10000000000000000000000000000000000000 OR f IS DISTINCT FROM 1000000000000;
= 2
SELECT COUNT(*) FROM coarse WHERE EXISTS (SELECT MAX(f) FROM fine WHERE f = w GROUP BY f);
= 1
