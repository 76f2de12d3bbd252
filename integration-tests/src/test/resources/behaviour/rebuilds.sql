-- Migrations that take several steps, or reach a history by a side door.
CREATE TYPE mood AS ENUM ('calm', 'cross'); CREATE TABLE t (id serial PRIMARY KEY, mood mood); INSERT INTO t (mood) VALUES ('calm');
> count 1
ALTER TABLE t ADD SYSTEM VERSIONING; ALTER TABLE t ADD note text;
SELECT lastval();
> lastval
> 1
DO $$ BEGIN EXECUTE 'DROP TYPE mood CASCADE'; END $$;
> error 2BP01: this would drop a column of public.t_snapshot, and its past values with it
>   Hint: First drop the column from public.t. Its history then keeps the values as text.

-- A primary key may be missing until the commit.
BEGIN;
ALTER TABLE t DROP CONSTRAINT t_pkey;
COMMIT;
> error 2BP01: the system versioning of public.t depends on (id) as its unique_key
>   Hint: First run ALTER TABLE public.t SET SYSTEM VERSIONING (unique_key = '...'), or DROP SYSTEM VERSIONING.
BEGIN;
ALTER TABLE t DROP CONSTRAINT t_pkey;
UPDATE t SET note = 'keyless';
> count 1
ALTER TABLE t ADD PRIMARY KEY (id);
COMMIT;
> warning: public.t was compared whole, because the keys that changed are not known after ALTER. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')

-- A publication of all tables takes the history in too.
SET client_min_messages = error; CREATE PUBLICATION everything FOR ALL TABLES; RESET client_min_messages;
UPDATE t SET mood = 'cross';
> count 1

-- A change directly is repaired by the next write.
\direct
ALTER TABLE t RENAME id TO k;
\connect later
UPDATE t SET note = 'renamed';
> count 1
SELECT * FROM t FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from;
> k | mood | note
> 1 | calm | NULL
> 1 | calm | keyless
> 1 | cross | keyless
> 1 | cross | renamed

-- A table that is made again directly adopts its history.
\direct
DROP TABLE t; CREATE TABLE t (k int PRIMARY KEY, mood mood, note text); INSERT INTO t VALUES (2, 'calm', 'rebuilt');
> count 1
\connect again
INSERT INTO t VALUES (3, 'calm', 'next');
> count 1
SELECT k, note, dbt_valid_to IS NULL AS open FROM t FOR SYSTEM_TIME ALL ORDER BY k, dbt_valid_from;
> k | note | open
> 1 | NULL | f
> 1 | keyless | f
> 1 | keyless | f
> 1 | renamed | f
> 2 | rebuilt | t
> 3 | next | t
\direct
DROP TABLE t_snapshot;
\connect once_more
UPDATE t SET note = 'past lost' WHERE k = 2;
> count 1
> warning: the history table of public.t was dropped directly, and its past with it. public.t_snapshot starts again

-- A table that is swapped in adopts the history, and may still get its ADD.
CREATE TABLE t2 (LIKE t INCLUDING ALL); ALTER TABLE t RENAME TO t_old; ALTER TABLE t2 RENAME TO t; DROP TABLE t_old;
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'public.t_snapshot');
DROP TABLE t;
> warning: a tracked table was dropped. Its past stays in public.t_snapshot, which another table can adopt: ADD SYSTEM VERSIONING WITH (history_table = 'public.t_snapshot')
DROP TYPE mood;
SELECT k, mood, note FROM t_snapshot ORDER BY k;
> k | mood | note
> 2 | calm | rebuilt
> 2 | calm | past lost
> 3 | calm | next

-- A former owner leaves nothing behind that would keep its role from being dropped.
CREATE TABLE u (id int PRIMARY KEY); ALTER TABLE u ADD SYSTEM VERSIONING;
ALTER TABLE u OWNER TO other_owner;
ALTER TABLE u OWNER TO postgres;
SELECT count(*) FROM pg_shdepend
WHERE refobjid = 'other_owner'::regrole AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database());
> count
> 0
