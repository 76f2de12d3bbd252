-- TRUNCATE of a partition captures that partition's keys where it can.
CREATE TABLE t (id int PRIMARY KEY, v int) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);
CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (30) PARTITION BY RANGE (id);
CREATE TABLE teens (v int, id int NOT NULL); ALTER TABLE high ATTACH PARTITION teens FOR VALUES FROM (10) TO (20);
CREATE TABLE untracked ();
INSERT INTO t VALUES (1, 0), (2, 0), (11, 0);
> count 3
ALTER TABLE t ADD SYSTEM VERSIONING;
CREATE VIEW open AS SELECT id, v FROM t_snapshot WHERE dbt_valid_to IS NULL ORDER BY id;
TRUNCATE high, untracked;
TABLE open;
> id | v
> 1 | 0
> 2 | 0

-- A savepoint undoes it, and a write without keys before or after it is still found.
BEGIN;
SAVEPOINT s; TRUNCATE low; ROLLBACK TO s;
COMMIT;
BEGIN;
DO 'BEGIN INSERT INTO t VALUES (12, 0); END';
TRUNCATE low;
COMMIT;
> warning: public.t was compared whole, because the keys that changed are not known after DO. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
BEGIN;
INSERT INTO t VALUES (3, 0);
> count 1
TRUNCATE low;
DO 'BEGIN INSERT INTO t VALUES (13, 0); END';
COMMIT;
> warning: public.t was compared whole, because the keys that changed are not known after DO. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
TABLE open;
> id | v
> 12 | 0
> 13 | 0

-- Above READ COMMITTED it could miss rows.
BEGIN ISOLATION LEVEL REPEATABLE READ;
TRUNCATE teens;
> error 0A000: TRUNCATE of the tracked table public.t cannot be recorded above READ COMMITTED
>   Hint: Use DELETE, or truncate it in autocommit or a READ COMMITTED transaction.
ROLLBACK;

-- A trigger may write anything, and a role may be unable to read the keys.
CREATE FUNCTION refill() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO t VALUES (4, 0); RETURN NULL; END';
CREATE TRIGGER refill AFTER TRUNCATE ON teens EXECUTE FUNCTION refill();
TRUNCATE high;
> warning: public.t was compared whole, because the keys that changed are not known after TRUNCATE. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
TABLE open;
> id | v
> 4 | 0
GRANT TRUNCATE ON low TO writer;
\connect writer writer
TRUNCATE low;
> warning: public.t was compared whole, because the keys that changed are not known after TRUNCATE. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
TRUNCATE teens;
> error 42501: permission denied for table teens
\connect main
TABLE open;
> id | v
