-- Needs PostgreSQL 18
-- A new expression gives every row another value, although it writes none.
CREATE TABLE t (id int PRIMARY KEY, v int, twice int GENERATED ALWAYS AS (v * 2) VIRTUAL); INSERT INTO t VALUES (1, 1);
> count 1
ALTER TABLE t ADD SYSTEM VERSIONING;
ALTER TABLE t ALTER twice SET EXPRESSION AS (v * 3);
SELECT twice FROM t FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from;
> twice
> 2
> 3
