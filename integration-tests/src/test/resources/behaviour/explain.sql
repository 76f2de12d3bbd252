-- EXPLAIN ANALYZE runs its statement, so a write in it is recorded. Plans differ between releases,
-- and are left out.
CREATE TABLE t (id int PRIMARY KEY, v text);
ALTER TABLE t ADD SYSTEM VERSIONING;
PREPARE change (text) AS UPDATE t SET v = $1;

\quiet
EXPLAIN ANALYZE INSERT INTO t VALUES (1, 'insert');
\quiet
EXPLAIN (VERBOSE, ANALYZE true, FORMAT json) UPDATE t SET v = 'update' RETURNING *;
\quiet
EXPLAIN ANALYSE VERBOSE WITH moved AS (UPDATE t SET id = 2, v = 'new key' RETURNING id) SELECT * FROM moved;
\quiet
EXPLAIN ANALYZE EXECUTE change('execute');
> warning: public.t was compared whole, because the keys that changed are not known after EXPLAIN. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
\quiet
EXPLAIN ANALYZE CREATE TABLE removed AS WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone;

-- These leave nothing.
\quiet
EXPLAIN INSERT INTO t VALUES (3, 'only planned');
\quiet
EXPLAIN (ANALYZE off) INSERT INTO t VALUES (3, 'only planned');
BEGIN;
\quiet
EXPLAIN ANALYZE INSERT INTO t VALUES (3, 'rolled back');
ROLLBACK;

SELECT id, v, dbt_valid_to IS NULL AS open FROM t_snapshot ORDER BY dbt_valid_from;
> id | v | open
> 1 | insert | f
> 1 | update | f
> 2 | new key | f
> 2 | execute | f
