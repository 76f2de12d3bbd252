-- Changes to a tracked table carry over to its history, in the same transaction.
CREATE TABLE t (id int PRIMARY KEY, v int, note varchar(5));
INSERT INTO t VALUES (1, 10, 'a'), (2, 20, 'b');
> count 2
ALTER TABLE t ADD SYSTEM VERSIONING;
\mark t0

-- An added column gives a version only to rows where it is not NULL.
ALTER TABLE t ADD w int;
UPDATE t SET w = 5 WHERE id = 1;
> count 1
ALTER TABLE t ADD flag boolean DEFAULT true;
SELECT * FROM t FOR SYSTEM_TIME ALL ORDER BY id, dbt_valid_from;
> id | v | note | w | flag
> 1 | 10 | a | NULL | NULL
> 1 | 10 | a | 5 | NULL
> 1 | 10 | a | 5 | t
> 2 | 20 | b | NULL | NULL
> 2 | 20 | b | NULL | t

BEGIN;
UPDATE t SET v = 11 WHERE id = 1;
> count 1
ALTER TABLE t RENAME v TO amount;
ALTER TABLE t DROP flag, ALTER note TYPE text, ALTER id TYPE bigint;
ALTER TABLE t RENAME id TO code;
UPDATE t SET note = 'a longer note' WHERE code = 2;
> count 1
COMMIT;
SELECT * FROM t FOR SYSTEM_TIME AS OF :t0 ORDER BY code;
> code | amount | note | w
> 1 | 10 | a | NULL
> 2 | 20 | b | NULL
SELECT code, amount, note, flag, dbt_valid_from = max(dbt_valid_from) OVER () AS latest FROM t_snapshot WHERE flag OR dbt_valid_to IS NULL ORDER BY code, dbt_valid_from;
> code | amount | note | flag | latest
> 1 | 10 | a | t | f
> 1 | 11 | a | NULL | t
> 2 | 20 | b | t | f
> 2 | 20 | a longer note | NULL | t

-- Past values are converted as the present ones are, and kept under another name where one does not convert.
ALTER TABLE t ALTER amount TYPE text;
UPDATE t SET amount = 'ten' WHERE code = 1;
> count 1
UPDATE t SET amount = '10' WHERE code = 1;
> count 1
ALTER TABLE t ALTER amount TYPE numeric(4,0) USING amount::numeric * 2;
> warning: some past values of amount do not convert exactly to numeric(4,0), so public.t_snapshot keeps all of them in amount_old
SELECT amount, amount_old FROM t_snapshot WHERE code = 1 ORDER BY dbt_valid_from;
> amount | amount_old
> 20 | 10
> 20 | 10
> 20 | 10
> 22 | 11
> NULL | ten
> 20 | 10

-- An enum can be replaced and dropped.
CREATE TYPE mood AS ENUM ('ok', 'sad');
ALTER TABLE t ADD mood mood DEFAULT 'sad';
UPDATE t SET mood = 'ok';
> count 2
ALTER TYPE mood RENAME TO old_mood; CREATE TYPE mood AS ENUM ('ok'); ALTER TABLE t ALTER mood DROP DEFAULT, ALTER mood TYPE mood USING mood::text::mood; DROP TYPE old_mood;
> warning: some past values of mood do not convert exactly to public.mood, so public.t_snapshot keeps all of them in mood_old
SELECT DISTINCT mood, mood_old FROM t_snapshot ORDER BY 1, 2;
> mood | mood_old
> ok | ok
> NULL | sad
> NULL | NULL

-- Renaming, moving and giving away the table, and DDL in a DO block.
CREATE SCHEMA moved;
GRANT ALL ON SCHEMA moved, public TO owner;
ALTER TABLE t RENAME TO u;
ALTER TABLE u SET SCHEMA moved;
ALTER TABLE t_snapshot RENAME TO u_history;
ALTER TABLE moved.u OWNER TO owner;
DO $$ BEGIN ALTER TABLE moved.u DROP mood; END $$;
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t VALUES (7);
> count 1
\connect owner owner
UPDATE moved.u SET w = 6 WHERE code = 1;
> count 1
SELECT code, w FROM moved.u FOR SYSTEM_TIME AS OF now() ORDER BY code;
> code | w
> 1 | 6
> 2 | NULL
SHOW SYSTEM VERSIONING;
> table_name | history_table | unique_key | strategy | updated_at | check_cols | hard_deletes | other_options
proxy> moved.u | public.u_history | code | check | NULL | all | invalidate | {}
trigger> moved.u | public.u_history | code | check | NULL | all | invalidate | {"capture": "trigger"}

-- What would break tracking is refused.
ALTER TABLE moved.u DROP code;
> error 2BP01: the system versioning of moved.u depends on (code) as its unique_key
>   Hint: First run ALTER TABLE moved.u SET SYSTEM VERSIONING (unique_key = '...'), or DROP SYSTEM VERSIONING.
ALTER TABLE moved.u DROP CONSTRAINT t_pkey;
> error 2BP01: the system versioning of moved.u depends on (code) as its unique_key
>   Hint: First run ALTER TABLE moved.u SET SYSTEM VERSIONING (unique_key = '...'), or DROP SYSTEM VERSIONING.
ALTER TABLE moved.u ADD dbt_valid_from date;
> error 42701: moved.u has a column named dbt_valid_from, which its history needs for dbt_valid_from
>   Hint: Rename the column, or give dbt's another name with dbt_valid_from = 'other_name'.
DROP TABLE u_history;
> error 2BP01: the history table of moved.u cannot be dropped while that table is tracked
>   Hint: Run ALTER TABLE moved.u DROP SYSTEM VERSIONING first.
ALTER TABLE moved.u SET SYSTEM VERSIONING (unique_key = 'code');
ALTER TABLE moved.u DROP CONSTRAINT t_pkey;
UPDATE moved.u SET code = 1;
> error 23505: duplicate key in moved.u: more than one row has (code) = (1)
>   Hint: A tracked table needs one row a key. Remove the duplicate, or choose another unique_key.

-- A migration that is rolled back leaves no trace.
BEGIN;
ALTER TABLE moved.u DROP w;
UPDATE moved.u SET note = 'lost';
> count 2
ROLLBACK;
UPDATE moved.u SET w = 7 WHERE code = 1;
> count 1

-- The history outlives its table, whose rows end with it.
BEGIN;
UPDATE moved.u SET w = 8;
> count 2
DROP TABLE moved.u;
> warning: a tracked table was dropped. Its past stays in public.u_history, which another table can adopt: ADD SYSTEM VERSIONING WITH (history_table = 'public.u_history')
COMMIT;
SELECT max(w), count(*) FILTER (WHERE dbt_valid_to IS NULL) AS open FROM u_history;
> max | open
> 7 | 0
SHOW SYSTEM VERSIONING;
> table_name | history_table | unique_key | strategy | updated_at | check_cols | hard_deletes | other_options

-- A write path that names no table is followed by the repair.
CREATE TABLE narrowed (id int PRIMARY KEY, v int);
ALTER TABLE narrowed ADD SYSTEM VERSIONING;
\direct
ALTER TABLE narrowed DROP v;
\connect unaware owner
DO $$ BEGIN INSERT INTO narrowed VALUES (1); END $$;
> warning: public.narrowed was compared whole, because the keys that changed are not known after DO. To capture keys by trigger, run: ALTER TABLE public.narrowed SET SYSTEM VERSIONING (capture = 'trigger')
> warning: public.narrowed was altered directly, and is not recorded until its owner runs: ALTER TABLE public.narrowed SET SYSTEM VERSIONING (strategy = 'check')
\direct
SELECT id FROM narrowed_snapshot;
> id
> 1
\connect unaware owner

-- A change made directly fails no write. Other roles are warned, and the owner repairs it.
CREATE TABLE s (id int PRIMARY KEY, v int);
GRANT ALL ON s TO writer;
ALTER TABLE s ADD SYSTEM VERSIONING;
INSERT INTO s VALUES (1, 1);
> count 1
\direct
ALTER TABLE s ADD extra int;
\connect first writer
UPDATE s SET v = 2, extra = 2;
> count 1
> warning: public.s was altered directly, and may be recorded only in part until its owner runs: ALTER TABLE public.s SET SYSTEM VERSIONING (strategy = 'check')
\direct
ALTER TABLE s RENAME id TO key;
ALTER TABLE s RENAME TO renamed;
CREATE TABLE s (id int PRIMARY KEY, v int);
INSERT INTO s VALUES (9, 9);
> count 1
\connect second writer
UPDATE renamed SET v = 3;
> count 1
> warning: public.renamed was compared whole, because the keys that changed are not known after a write while its tracking needs repair. To capture keys by trigger, run: ALTER TABLE public.renamed SET SYSTEM VERSIONING (capture = 'trigger')
> warning: public.s was altered directly, and is not recorded until its owner runs: ALTER TABLE public.renamed SET SYSTEM VERSIONING (strategy = 'check')
\connect third owner
UPDATE renamed SET v = 4;
> count 1
SELECT * FROM renamed FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from;
> key | v | extra
> 1 | 1 | NULL
> 1 | 2 | NULL
> 1 | 3 | 2
> 1 | 4 | 2
