-- Where Impala's dialect is easy to get wrong. The rows follow its manual and its source code.
-- connect: sql_dialect=IMPALA
CREATE TABLE n (i INT, b BOOLEAN, x DOUBLE, d DECIMAL(5,2), s STRING, t TIMESTAMP);
INSERT INTO n VALUES (2, true, 2.7, 2.70, '1.5', TIMESTAMP '2023-02-28 10:00:00'), (0, false, -2.7, -2.50, ' 12', NULL),
  (NULL, NULL, NULL, NULL, NULL, NULL);
CREATE TABLE one (i INT);
INSERT INTO one VALUES (1), (2);

SELECT cast(x AS INT), cast(d AS INT), cast(s AS INT), cast(s AS DOUBLE), cast(b AS DOUBLE), cast(b AS STRING) FROM n;
= 2|3|NULL|1.5|1|1
= -2|-3|12|12|0|0
= NULL|NULL|NULL|NULL|NULL|NULL
SELECT 4 / i, x / i, 4 % i, x % i IS NULL, 5 DIV i FROM n;
= 2|1.35|0|false|2
= Infinity|-Infinity|NULL|true|NULL
= NULL|NULL|NULL|true|NULL
SELECT d / i FROM n;
! Division by zero
SELECT 2 + 3 * 4 DIV 5, -7 DIV 2, 1 + 6 & 3, ~5, 20 DIV 3 DIV 2, 2 * 7 % 4 DIV 2;
= 4|-3|3|-6|3|1
SELECT ! 7 DIV 2 = 3, FALSE || 7 DIV 2 = 3;
= false|true
SELECT i / 2 / 2 / 2 / i / i / i / i / i / i / i / i / i / i / i / i / i / i / i / i / i / i / i / i FROM one WHERE i = 1;
= 0.125
SELECT i / (SELECT count(*) FROM one), sum(i) / count(*), sum(i / 4) OVER (ORDER BY i + 1) FROM one GROUP BY i;
= 0.5|1|0.25
= 1|2|0.75
SELECT i / 2, count(*) FROM one GROUP BY i / 2 HAVING i / 2 > 0.5 ORDER BY i / 2;
= 1|1
SELECT DISTINCT year(t) + 1 FROM n WHERE t IS NOT NULL ORDER BY year(t) + 1;
= 2024
SELECT o.i, n.b FROM one o JOIN n ON n.b = o.i;
= 1|true
SELECT i FROM one WHERE i IN (SELECT b FROM n) OR true > i;
= 1
SELECT i FROM one UNION SELECT b FROM n;
= 0
= 1
= 2
= NULL
SELECT add_months(t, 1), months_sub(t, 1), t + INTERVAL 1 MONTH, add_months(cast(t AS DATE), 12) FROM n WHERE i = 2;
= 2023-03-31 10:00:00.0|2023-01-31 10:00:00.0|2023-03-28 10:00:00.0|2024-02-29
SELECT t + INTERVAL 5 MILLISECONDS, t - INTERVAL i + 1 MICROSECONDS, t + INTERVAL 1000 DAYS, milliseconds_add(t, 1) FROM n WHERE i = 2;
= 2023-02-28 10:00:00.005|2023-02-28 09:59:59.999997|2025-11-24 10:00:00.0|2023-02-28 10:00:00.001
SELECT to_utc_timestamp('2024-03-10 02:30:00', 'America/New_York'), cast('2024-02-30' AS TIMESTAMP), year('x'), datediff(NULL, now());
= NULL|NULL|NULL|NULL
SELECT from_timestamp(cast('2024-01-05 01:02:03.25' AS TIMESTAMP), 'yyyy-M-dTHH:mm:ss.SSS'), to_timestamp('2024-13', 'yyyy-MM'), from_unixtime(-1);
= 2024-1-5T01:02:03.250|NULL|1969-12-31 23:59:59
SELECT unix_timestamp('2024-02-30', 'yyyy-MM-dd'), unix_timestamp(cast('1970-01-02' AS DATE)), from_unixtime(4102444800), to_date('2024-01-05 10:00:00');
= NULL|86400|2100-01-01 00:00:00|2024-01-05
SELECT trunc(now(), 'fortnight');
! TRUNC takes
SELECT initcap("o'neil mc-x"), instr('abc', ''), instr('abcb', 'b', -1), instr('abc', 'b', 0), locate('b', 'abc', -1), instr(NULL, 'a');
= O'neil Mc-x|0|4|0|0|NULL
SELECT substr('abc', -4), substr('abc', 2, -1), substr('abc', -2, 5), substr('abc', 9), strleft('abc', -1), strright('abc', 9), substr(NULL, 1);
= ||bc|||abc|NULL
SELECT concat_ws('-', NULL, 'a', NULL, '', 'b', NULL), concat_ws(NULL, 'a'), concat('a'), 'a' || 'b' || 'c';
= a--b|NULL|a|abc
SELECT COUNT(*) FROM (VALUES ('a')) t (s) WHERE concat_ws('-', s, NULL) = 'a';
= 1
SELECT regexp_extract('abcd', 'ab|abc', 0), regexp_extract('ab', '(a)', 2), regexp_replace('abc', 'b*', '-'), 'a_b' LIKE 'a\_b', 'axb' LIKE 'a\_b';
= abc||-a-c-|true|false
SELECT parse_url('ftp://u:p@h:21/a/b?ab=1&b=2#c', 'HOST'), parse_url('ftp://h/a?ab=1&b=2#c', 'QUERY', 'b'), parse_url('http://h', 'PATH'), parse_url('h/a', 'HOST');
= h|2||NULL
SELECT sqrt(-1), ln(0), log(2, 8), pmod(7, -3), round(-2.5), greatest('a', 'b');
= NaN|-Infinity|3|-2|-3|b
SELECT appx_median(i), group_concat(s), ndv(s), stddev(i) FROM n WHERE i > 5;
= NULL|NULL|0|NULL
SELECT appx_median(i), count(DISTINCT i, i) FROM one;
= 2|2

-- USING compares with the table just before it, and a star shows both columns.
SELECT a.i, c.i FROM one a LEFT JOIN n USING (i) LEFT JOIN one c USING (i);
= 1|NULL
= 2|2
SELECT * FROM one a JOIN one b ON a.i < b.i JOIN one c USING (i);
= 1|2|2
-- Joins go from left to right, whatever the commas.
SELECT a.i, b.i, c.i FROM one a, one b RIGHT JOIN one c ON a.i = 2 AND b.i = 2 AND c.i = 2;
= NULL|NULL|1
= 2|2|2
-- A LIMIT after the last UNION is that of its own SELECT.
SELECT i FROM one UNION ALL SELECT i FROM one ORDER BY i DESC LIMIT 1;
= 1
= 2
= 2
VALUES ((1, 'a'), (2, 'b'));
= 1|a
= 2|b
