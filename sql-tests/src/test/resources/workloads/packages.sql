-- Many-to-many joins, and some others, on the tables of packages-setup.sql.

-- paths2
SELECT COUNT(*)
FROM edges a JOIN edges b ON a.d = b.s;

-- paths3
SELECT COUNT(*)
FROM edges a JOIN edges b ON a.d = b.s JOIN edges c ON b.d = c.s;

-- perl-tools
SELECT p.sect, COUNT(*)
FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.d = b.s JOIN edges c ON b.d = c.s JOIN
  packages q ON q.id = c.d
WHERE q.sect = 'perl' AND p.name LIKE '%tool%'
GROUP BY p.sect;

-- triangles
SELECT COUNT(*)
FROM edges a JOIN edges b ON a.d = b.s JOIN edges c ON b.d = c.d AND c.s = a.s;

-- squares
SELECT COUNT(*)
FROM edges a, edges b, edges c, edges e
WHERE a.d = b.s AND c.s = a.s AND c.d = e.s AND e.d = b.d AND a.d < c.d AND MOD(a.s, 10) = 0;

-- used-together
SELECT a.d, b.d, COUNT(*) c
FROM edges a JOIN edges b ON a.s = b.s AND a.d < b.d
GROUP BY a.d, b.d ORDER BY 3 DESC, 1, 2 LIMIT 20;

-- reach
SELECT a.s, COUNT(DISTINCT b.d) c
FROM edges a JOIN edges b ON a.d = b.s
GROUP BY a.s ORDER BY 2 DESC, 1 LIMIT 10;

-- indirect
SELECT COUNT(*)
FROM edges a JOIN edges b ON a.d = b.s
WHERE NOT EXISTS (SELECT 1 FROM edges c WHERE c.s = a.s AND c.d = b.d);

-- optional
SELECT COUNT(*)
FROM edges a JOIN edges b ON a.d = b.s LEFT JOIN edges c ON c.s = a.s AND c.d = b.d LEFT JOIN tags t
  ON t.package = b.d
WHERE c.s IS NULL;

-- tag-pairs
SELECT t1.tag, t2.tag, COUNT(*) c
FROM tags t1 JOIN edges e ON t1.package = e.s JOIN tags t2 ON t2.package = e.d
GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 10;

-- other-tags
SELECT COUNT(*)
FROM tags t1 JOIN edges e ON t1.package = e.s JOIN tags t2 ON t2.package = e.d
WHERE t1.tag <> t2.tag;

-- same-tags
SELECT COUNT(*)
FROM tags t1 JOIN edges e ON t1.package = e.s JOIN tags t2 ON t2.package = e.d
WHERE t1.tag = t2.tag;

-- libraries
SELECT MIN(p.name), MIN(q.name), MIN(t.tag)
FROM packages p, relations d, packages q, tags t, tags u
WHERE p.id = d.package AND d.target = q.name AND t.package = p.id AND u.package = q.id AND u.tag
  LIKE 'role::%' AND q.summary LIKE '%library%' AND d.kind IN ('Depends', 'Recommends') AND p.bytes
  > 100000;

-- games-sound
SELECT MIN(p.name), MIN(q.name)
FROM packages p, packages q, relations d1, relations d2
WHERE p.id = d1.package AND q.id = d2.package AND d1.target = d2.target AND p.sect = 'games' AND
  q.sect = 'sound' AND d1.kind = 'Depends';

-- maintainers
SELECT a.maintainer, COUNT(*), AVG(a.bytes + b.bytes)
FROM packages a JOIN packages b ON a.maintainer = b.maintainer AND a.sect <> b.sect
WHERE a.installed > 1000
GROUP BY a.maintainer;

-- neighbours
SELECT p.sect, AVG(q.bytes), COUNT(*)
FROM packages p JOIN relations a ON p.id = a.package JOIN relations b ON a.target = b.target JOIN
  packages q ON q.id = b.package
WHERE p.sect IN ('games', 'editors', 'shells')
GROUP BY p.sect;

-- unneeded
SELECT sect, COUNT(*)
FROM packages
WHERE name NOT IN (SELECT target FROM relations)
GROUP BY sect;

-- denser
SELECT COUNT(*)
FROM packages a JOIN packages b ON a.bytes < b.bytes AND a.installed > b.installed
WHERE a.sect = 'libs' AND b.sect IN ('libs', 'python');
