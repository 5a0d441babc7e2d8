CREATE TABLE nothing (a INTEGER);
CREATE TABLE two (a INTEGER NOT NULL);
INSERT INTO two VALUES (1), (2);

-- A filter on one side of a full join also sees the rows in which that side is padded.
SELECT t.a FROM nothing n FULL JOIN two t ON n.a = t.a WHERE NULLIF(n.a, 1) < 1;
= none
SELECT t.a FROM nothing n FULL JOIN two t ON n.a = t.a WHERE COALESCE(n.a, 5) = 5;
= 1
= 2

-- An aggregate's FILTER over a padded column that is declared NOT NULL.
SELECT MIN(x.a) FILTER (WHERE COALESCE(y.a, 9) > 2) FROM two x LEFT JOIN two y ON y.a = x.a + 1;
= 2
