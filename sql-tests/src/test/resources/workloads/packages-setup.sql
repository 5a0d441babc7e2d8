-- Debian's package index as a graph: a few libraries are needed by most packages.
-- DuckDB reads it from the file that `apt-cache dumpavail > target/Packages` writes.
CREATE MACRO field(entry, name) AS
  NULLIF(regexp_extract(entry, '(?m)^' || name || ': (.*)$', 1), '');

CREATE TABLE entries AS
SELECT CAST(row_number() OVER () AS INTEGER) AS id, entry
FROM (SELECT unnest(string_split(replace(content, chr(10) || ' ', ' '), chr(10) || chr(10))) AS entry
      FROM read_text('target/Packages'))
WHERE entry LIKE 'Package: %';

CREATE TABLE packages AS
SELECT id, field(entry, 'Package') AS name, field(entry, 'Section') AS sect,
  trim(split_part(field(entry, 'Maintainer'), '<', 1)) AS maintainer,
  CAST(field(entry, 'Size') AS BIGINT) AS bytes,
  CAST(field(entry, 'Installed-Size') AS INTEGER) AS installed,
  left(field(entry, 'Description'), 80) AS summary
FROM entries;

CREATE TABLE relations AS
SELECT DISTINCT id AS package, kind,
  unnest(regexp_extract_all(field(entry, kind), '(?:^|[,|] )([a-z0-9][a-z0-9.+-]+)', 1)) AS target
FROM entries, (VALUES ('Depends'), ('Recommends'), ('Suggests'), ('Breaks')) kinds (kind)
ORDER BY ALL;

CREATE TABLE edges AS
SELECT DISTINCT r.package AS s, p.id AS d
FROM relations r JOIN packages p ON r.target = p.name
WHERE kind = 'Depends'
ORDER BY ALL;

CREATE TABLE tags AS
SELECT id AS package, unnest(regexp_extract_all(field(entry, 'Tag'), '[^, ]+')) AS tag
FROM entries;

DROP TABLE entries;
