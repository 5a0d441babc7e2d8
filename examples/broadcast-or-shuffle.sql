-- A 2 TB table joined to a 40 GB one, on 20 executors. No data is needed:
--   ./dovetail -f examples/broadcast-or-shuffle.sql

SET EXECUTORS=20;
SET EXPLAIN_LEVEL=EXTENDED;

-- 2^33 rows of 256 bytes.
CREATE EXTERNAL TABLE orders (id BIGINT, customer_id BIGINT, basket VARCHAR);
ALTER TABLE orders SET TBLPROPERTIES ('numRows'='8589934592');
ALTER TABLE orders SET COLUMN STATS id ('numDVs'='8589934592', 'numNulls'='0');
ALTER TABLE orders SET COLUMN STATS customer_id ('numDVs'='167772160', 'numNulls'='0');
ALTER TABLE orders SET COLUMN STATS basket ('numDVs'='8589934592', 'numNulls'='0', 'avgSize'='240');

-- 160 * 2^20 rows of 256 bytes.
CREATE EXTERNAL TABLE customers (id BIGINT, country VARCHAR, history VARCHAR);
ALTER TABLE customers SET TBLPROPERTIES ('numRows'='167772160');
ALTER TABLE customers SET COLUMN STATS id ('numDVs'='167772160', 'numNulls'='0');
ALTER TABLE customers SET COLUMN STATS country ('numDVs'='10', 'numNulls'='0', 'avgSize'='2');
ALTER TABLE customers SET COLUMN STATS history ('numDVs'='167772160', 'numNulls'='0', 'avgSize'='246');

-- A broadcast would send less, but 40 GB is over BROADCAST_BYTES_LIMIT: partitioned.
EXPLAIN SELECT * FROM orders o JOIN customers c ON o.customer_id = c.id;

-- One country is 4 GB: broadcast, and the orders stay where they are.
EXPLAIN SELECT * FROM orders o JOIN customers c ON o.customer_id = c.id WHERE c.country = 'DE';

-- So is a build side of which few columns are read.
EXPLAIN SELECT o.basket, c.country FROM orders o JOIN customers c ON o.customer_id = c.id;

-- A hint overrules the limit.
EXPLAIN SELECT * FROM orders o JOIN /* +BROADCAST */ customers c ON o.customer_id = c.id;

-- Without statistics the default mode decides, and the plan warns.
DROP STATS customers;
EXPLAIN SELECT * FROM orders o JOIN customers c ON o.customer_id = c.id;
