-- connect: fun=spark
-- The body of a lambda means what it would anywhere else. PostgreSQL has no lambdas, so the rows are model-labelled.
CREATE TABLE t (k INTEGER);
INSERT INTO t VALUES (1), (5);

SELECT k, "EXISTS"(ARRAY[k, 2, NULL], x -> x > 4), "EXISTS"(ARRAY[k, 2], x -> x > 4) FROM t;
= 1|NULL|false
= 5|true|true
SELECT k FROM t WHERE "EXISTS"(ARRAY['a', CAST(k AS VARCHAR)], x -> x || 'b' LIKE '5%');
= 5
SELECT k FROM t WHERE "EXISTS"(ARRAY[k, 0], x -> x + x > 3 AND x + x < 11);
= 5
SELECT k FROM t WHERE "EXISTS"(ARRAY[k, 0], x -> 10 / x > 1);
= 1
= 5
SELECT "EXISTS"(CAST(NULL AS INTEGER ARRAY), x -> TRUE);
= NULL
SELECT "EXISTS"(ARRAY[TIMESTAMP '2020-01-01 00:00:00.000001'], x -> x > TIMESTAMP '2020-01-01 00:00:00');
= true
SELECT "EXISTS"(ARRAY[2147483647, k], x -> x + 1 < 0) FROM t;
! overflow
SELECT k FROM t WHERE "EXISTS"(ARRAY[REPEAT('a', 60)], x -> x SIMILAR TO '%a%a%a%a%a%a%a%a%a%a%a%a%a%a%b');
= none
SELECT "EXISTS"(NULL, x -> x > 1);
! needs a type
SELECT "EXISTS"(a, x -> TRUE) FROM (SELECT NULL AS a FROM t);
! needs a type
SELECT "EXISTS"(ARRAY[1], x -> x > (SELECT MIN(k) FROM t));
! subquery is not supported in a lambda
SELECT k FROM t WHERE "EXISTS"(ARRAY[k], x -> x IN (SELECT k FROM t));
! subquery is not supported in a lambda
