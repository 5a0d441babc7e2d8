-- Filtered joins on the tables of packages-setup.sql, for the estimates suite.

-- needs1
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s WHERE p.sect = 'games';

-- needs2
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s WHERE p.sect = 'python';

-- needs3
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s WHERE p.installed > 10000;

-- needs4
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s WHERE p.sect = 'libs';

-- needs5
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s WHERE p.sect IN ('net', 'admin');

-- needed1
SELECT COUNT(*) FROM edges a JOIN packages q ON a.d = q.id WHERE q.name LIKE 'lib%';

-- needed2
SELECT COUNT(*) FROM edges a JOIN packages q ON a.d = q.id WHERE q.sect = 'libs';

-- needed3
SELECT COUNT(*) FROM edges a JOIN packages q ON a.d = q.id WHERE q.name LIKE '%-dev';

-- needed4
SELECT COUNT(*) FROM edges a JOIN packages q ON a.d = q.id WHERE q.sect = 'games';

-- needed5
SELECT COUNT(*) FROM edges a JOIN packages q ON a.d = q.id WHERE q.bytes < 20000;

-- both-ends1
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN packages q ON a.d = q.id WHERE p.sect IN ('net', 'admin') AND q.sect = 'libs';

-- both-ends2
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN packages q ON a.d = q.id WHERE p.sect = 'python' AND q.maintainer = 'Debian Perl Group';

-- both-ends3
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN packages q ON a.d = q.id WHERE p.bytes < 20000 AND q.summary LIKE '%server%';

-- both-ends4
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN packages q ON a.d = q.id WHERE p.sect = 'libs' AND q.sect IN ('net', 'admin');

-- both-ends5
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN packages q ON a.d = q.id WHERE p.name LIKE 'lib%' AND q.bytes < 20000;

-- paths1
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.d = b.s WHERE p.sect IN ('net', 'admin');

-- paths2
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.d = b.s WHERE p.name LIKE 'lib%';

-- paths3
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.d = b.s WHERE p.sect = 'libs';

-- paths4
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.d = b.s WHERE p.installed > 10000;

-- paths5
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.d = b.s WHERE p.sect = 'python';

-- path-ends1
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.d = b.s JOIN packages q ON b.d = q.id WHERE p.sect IN ('net', 'admin') AND q.maintainer = 'Debian Perl Group';

-- path-ends2
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.d = b.s JOIN packages q ON b.d = q.id WHERE p.name LIKE '%-dev' AND q.sect = 'python';

-- path-ends3
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.d = b.s JOIN packages q ON b.d = q.id WHERE p.installed > 10000 AND q.sect = 'games';

-- path-ends4
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.d = b.s JOIN packages q ON b.d = q.id WHERE p.sect = 'libs' AND q.bytes < 20000;

-- path-ends5
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.d = b.s JOIN packages q ON b.d = q.id WHERE p.summary LIKE '%server%' AND q.name LIKE 'lib%';

-- siblings1
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.s = b.s WHERE p.installed > 10000;

-- siblings2
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.s = b.s WHERE p.sect = 'python';

-- siblings3
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.s = b.s WHERE p.bytes < 20000;

-- siblings4
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.s = b.s WHERE p.name LIKE '%-dev';

-- siblings5
SELECT COUNT(*) FROM packages p JOIN edges a ON p.id = a.s JOIN edges b ON a.s = b.s WHERE p.name LIKE 'lib%';

-- tagged1
SELECT COUNT(*) FROM tags t JOIN packages p ON t.package = p.id JOIN edges a ON p.id = a.s WHERE t.tag = 'role::program' AND p.summary LIKE '%server%';

-- tagged2
SELECT COUNT(*) FROM tags t JOIN packages p ON t.package = p.id JOIN edges a ON p.id = a.s WHERE t.tag LIKE 'implemented-in::%' AND p.name LIKE '%-dev';

-- tagged3
SELECT COUNT(*) FROM tags t JOIN packages p ON t.package = p.id JOIN edges a ON p.id = a.s WHERE t.tag = 'interface::x11' AND p.name LIKE 'lib%';

-- tagged4
SELECT COUNT(*) FROM tags t JOIN packages p ON t.package = p.id JOIN edges a ON p.id = a.s WHERE t.tag = 'role::program' AND p.installed > 10000;

-- tagged5
SELECT COUNT(*) FROM tags t JOIN packages p ON t.package = p.id JOIN edges a ON p.id = a.s WHERE t.tag LIKE 'implemented-in::%' AND p.sect = 'libs';

-- by-name1
SELECT COUNT(*) FROM relations r JOIN packages q ON r.target = q.name WHERE r.kind = 'Recommends' AND q.maintainer = 'Debian Perl Group';

-- by-name2
SELECT COUNT(*) FROM relations r JOIN packages q ON r.target = q.name WHERE r.kind = 'Suggests' AND q.sect = 'python';

-- by-name3
SELECT COUNT(*) FROM relations r JOIN packages q ON r.target = q.name WHERE r.kind = 'Depends' AND q.sect = 'games';

-- by-name4
SELECT COUNT(*) FROM relations r JOIN packages q ON r.target = q.name WHERE r.kind = 'Recommends' AND q.installed > 10000;

-- by-name5
SELECT COUNT(*) FROM relations r JOIN packages q ON r.target = q.name WHERE r.kind = 'Suggests' AND q.sect IN ('net', 'admin');
