-- A damaged history is not trusted, and damaged state stops nothing else.
CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1), (2, 2);
> count 2
CREATE TABLE pattern (id int, v int, dbt_scd_id text, dbt_updated_at timestamptz, dbt_valid_from timestamptz, dbt_valid_to timestamptz);

-- Histories that cannot work.
CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE heir (dbt_scd_id text, dbt_valid_from timestamptz, dbt_valid_to timestamptz) INHERITS (parent);
ALTER TABLE parent ADD SYSTEM VERSIONING WITH (history_table = 'heir');
> error 42809: public.heir cannot hold the history of public.parent: one of them is a part of the other, or of its parent
>   Hint: Run NO INHERIT or DETACH PARTITION, or choose another history_table.
CREATE TABLE keyed (LIKE pattern, PRIMARY KEY (id));
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'keyed');
> error 42809: public.keyed cannot hold the history of public.t: its index keyed_pkey allows a row only one version
>   Hint: Drop it, or choose another history_table.
CREATE TABLE closed (LIKE pattern); ALTER TABLE closed ALTER dbt_valid_to SET NOT NULL;
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'closed');
> error 42809: public.closed cannot hold the history of public.t: its column dbt_valid_to does not take NULL
>   Hint: Run DROP NOT NULL on that column, or choose another history_table.
CREATE TABLE ruled (LIKE pattern); CREATE RULE quiet AS ON UPDATE TO ruled DO INSTEAD NOTHING;
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'ruled');
> error 42809: public.ruled cannot hold the history of public.t: its rule quiet rewrites what is written to it
>   Hint: Drop the rule, or choose another history_table.
CREATE TABLE tied (LIKE pattern, FOREIGN KEY (id) REFERENCES t);
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'tied');
> error 42809: public.tied cannot hold the history of public.t: its foreign key tied_id_fkey ties past versions to rows that may go
>   Hint: Drop that constraint, or choose another history_table.
DROP TABLE tied;
CREATE UNLOGGED TABLE fleeting (LIKE pattern);
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'fleeting');
> error 42809: public.fleeting cannot hold the history of public.t: it is unlogged or temporary, so a crash would empty it
>   Hint: Run SET LOGGED, or choose another history_table.
CREATE TABLE hollow (LIKE pattern) PARTITION BY RANGE (dbt_valid_from);
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'hollow');
> error 42809: public.hollow cannot hold the history of public.t: it is partitioned, and has no partition
>   Hint: Give it partitions for all versions, or choose another history_table.
CREATE TABLE checked (LIKE pattern, CHECK (dbt_valid_to IS NULL));
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'checked');
> error 42809: public.checked cannot hold the history of public.t: its check checked_dbt_valid_to_check keeps versions from being open or closed
>   Hint: Drop that constraint, or choose another history_table.

-- DDL on a history is no more trusted than a write.
CREATE TABLE a (id int PRIMARY KEY, v int, w int); INSERT INTO a VALUES (1, 1, 1); ALTER TABLE a ADD SYSTEM VERSIONING;
> count 1
\mark whole
ALTER TABLE a_snapshot DROP v;
> warning: public.a_snapshot has lost its column v, whose past is now NULL and is not restored
RESTORE TABLE a TO SYSTEM_TIME :whole;
> inserted | updated | deleted
> 0 | 0 | 0
> warning: these columns were added or converted since, and are not restored: v
ALTER TABLE a_snapshot ALTER w TYPE int USING w * 100;
> warning: the history of public.a was edited, so RESTORE refuses it until its owner runs: ALTER TABLE public.a SET SYSTEM VERSIONING (strategy = 'check')
RESTORE TABLE a TO SYSTEM_TIME :whole;
> error 55000: the history of public.a was edited at <time>, so it may not tell what the table held
>   Hint: Check it with VERIFY SYSTEM VERSIONING. Its owner accepts it as it is with ALTER TABLE public.a SET SYSTEM VERSIONING (strategy = 'check').

-- A declaration that was dropped comes back with the next write.
\direct
DROP FUNCTION hindsight_tracks_a;
\connect next_writer
UPDATE a SET w = 2;
> count 1
SELECT to_regproc('hindsight_tracks_a');
> to_regproc
> hindsight_tracks_a
ALTER TABLE a DROP SYSTEM VERSIONING;
\connect main

-- An edit is reported by any write path, and stands in the way of RESTORE until the owner accepts it.
ALTER TABLE t ADD SYSTEM VERSIONING;
\mark t0
UPDATE t SET v = 3 WHERE id = 1;
> count 1
UPDATE t_snapshot SET v = 9 WHERE false;
> warning: public.t_snapshot is the history of public.t, whose past a write to it can make wrong
VERIFY SYSTEM VERSIONING t;
> table_name | finding | key | total
> public.t | sound | NULL | 0
DO $$ BEGIN UPDATE t_snapshot SET v = 9 WHERE v = 1; END $$;
> warning: the history of public.t was edited, so RESTORE refuses it until its owner runs: ALTER TABLE public.t SET SYSTEM VERSIONING (strategy = 'check')
VERIFY SYSTEM VERSIONING t;
> table_name | finding | key | total
> public.t | history that was edited | NULL | 1
RESTORE TABLE t TO SYSTEM_TIME :t0;
> error 55000: the history of public.t was edited at <time>, so it may not tell what the table held
>   Hint: Check it with VERIFY SYSTEM VERSIONING. Its owner accepts it as it is with ALTER TABLE public.t SET SYSTEM VERSIONING (strategy = 'check').
ALTER TABLE t SET SYSTEM VERSIONING (strategy = 'check');
RESTORE TABLE t TO SYSTEM_TIME :t0;
> inserted | updated | deleted
> 0 | 1 | 0

-- Hindsight's own writes are no edits.
BEGIN; DO $$ BEGIN END $$; ERASE HISTORY FROM t WHERE id = 7; DELETE HISTORY FROM t BEFORE SYSTEM_TIME '2001-01-01'; COMMIT;
> key | versions | live_row
> warning: public.t was compared whole, because the keys that changed are not known after ERASE HISTORY. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')

-- Once it was emptied, the times before are not covered.
\mark t1
TRUNCATE t_snapshot;
> warning: public.t_snapshot is the history of public.t, whose past a write to it can make wrong
RESTORE TABLE t TO SYSTEM_TIME :t1;
> error 55000: the history of public.t has lost its oldest versions, so it covers no time
>   Hint: Load it from a backup. Or run SNAPSHOT public.t, and it covers the times from then on.
SNAPSHOT t;
> table_name | inserted | changed | deleted
> public.t | 2 | 0 | 0
RESTORE TABLE t TO SYSTEM_TIME :t1;
> error 55000: the history of public.t does not cover <time>, because it was emptied since
>   Hint: Give a time at which it was tracked: from <time> to now.
\mark t2
UPDATE t SET v = 4;
> count 2
RESTORE TABLE t TO SYSTEM_TIME :t2;
> inserted | updated | deleted
> 0 | 2 | 0

-- The same for a DELETE directly, of a table that was empty at first, and with a write in between.
CREATE TABLE e (id int PRIMARY KEY, v int); ALTER TABLE e ADD SYSTEM VERSIONING;
\mark empty
INSERT INTO e VALUES (1, 1), (2, 2);
> count 2
RESTORE TABLE e TO SYSTEM_TIME :empty DRY RUN;
> change | id | changed_columns | old_v | new_v
> delete | 1 | {v} | 1 | NULL
> delete | 2 | {v} | 2 | NULL
\mark t3
\direct
DELETE FROM e_snapshot;
> count 2
\connect main
UPDATE e SET v = 5 WHERE id = 1;
> count 1
RESTORE TABLE e TO SYSTEM_TIME :t3;
> error 55000: the history of public.e does not cover <time>, because it was emptied since
>   Hint: Give a time at which it was tracked: from <time> to now.
\quiet
SNAPSHOT e;
RESTORE TABLE e TO SYSTEM_TIME :t3;
> error 55000: the history of public.e does not cover <time>, because it was emptied since
>   Hint: Give a time at which it was tracked: from <time> to now.

-- A test cleaner empties every table of every schema. Any role's next write is recorded.
GRANT ALL ON t TO writer;
\direct
DO $$ BEGIN EXECUTE (SELECT 'TRUNCATE ' || string_agg(format('%I.%I', schemaname, tablename), ', ') FROM pg_tables WHERE schemaname IN ('public', 'hindsight')); END $$;
\connect app writer
BEGIN; INSERT INTO t VALUES (1, 1); COMMIT;
> count 1
\mark t4
UPDATE t SET v = 2;
> count 1
RESTORE TABLE t TO SYSTEM_TIME :t4;
> inserted | updated | deleted
> 0 | 1 | 0
RESTORE TABLE t TO SYSTEM_TIME :t2;
> error 55000: the history of public.t does not cover <time>, because it was emptied since
>   Hint: Give a time at which it was tracked: from <time> to now.

-- Missing functions are made again, and until then hold no other table up.
\direct
SET client_min_messages = warning; DROP FUNCTION hindsight.schema_match; DROP TABLE hindsight.periods CASCADE;
\connect bystander writer
CREATE TEMPORARY TABLE other (i int); INSERT INTO other VALUES (1); DROP TABLE other;
> count 1
UPDATE t SET v = 3;
proxy> count 1
proxy> warning: t has a history, and is not recorded until its owner runs SNAPSHOT
trigger> error 42704: type "hindsight.periods" does not exist
SELECT * FROM t FOR SYSTEM_TIME ALL;
> error 55000: t is tracked, but the schema hindsight is missing or incomplete
>   Hint: If a restore is under way, wait for its end. Otherwise have the table's owner run SNAPSHOT, with the right to create that schema.
\connect mender
UPDATE t SET v = 4;
> count 1
SELECT v FROM t FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from;
> v
> 1
> 2
> 1
> 4

-- Something that only looks like a declaration is passed over.
CREATE FUNCTION hindsight_tracks_nothing() RETURNS text LANGUAGE sql AS $$ SELECT '{"id": }' $$;
SHOW SYSTEM VERSIONING;
> table_name | history_table | unique_key | strategy | updated_at | check_cols | hard_deletes | other_options
proxy> public.e | public.e_snapshot | id | check | NULL | all | invalidate | {}
proxy> public.t | public.t_snapshot | id | check | NULL | all | invalidate | {}
trigger> public.e | public.e_snapshot | id | check | NULL | all | invalidate | {"capture": "trigger"}
trigger> public.t | public.t_snapshot | id | check | NULL | all | invalidate | {"capture": "trigger"}
DROP FUNCTION hindsight_tracks_nothing;

-- A role that owned a tracked table is free once the table and its history are gone.
GRANT CREATE ON SCHEMA public TO other_owner;
\connect leaver other_owner
CREATE TABLE l (email text, v int); GRANT SELECT ON l TO bob; ALTER TABLE l ADD SYSTEM VERSIONING WITH (unique_key = 'lower(email)');
ALTER TABLE l ENABLE ROW LEVEL SECURITY; ALTER TABLE l ADD w int;
DROP TABLE l;
> warning: a tracked table was dropped. Its past stays in public.l_snapshot, which another table can adopt: ADD SYSTEM VERSIONING WITH (history_table = 'public.l_snapshot')
DROP TABLE l_snapshot;
\connect mender
REVOKE CREATE ON SCHEMA public FROM other_owner;
SELECT pg_describe_object(classid, objid, objsubid) FROM pg_shdepend
WHERE refobjid IN ('other_owner'::regrole, 'bob'::regrole) AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database());
> pg_describe_object

-- A table with an option of a later release is refused, and other tables are not.
CREATE TABLE later (id int PRIMARY KEY); ALTER TABLE later ADD SYSTEM VERSIONING;
UPDATE hindsight.periods SET options = options || '{"of_tomorrow": "on"}' WHERE source_name = 'public.later';
> count 1
\connect newcomer
INSERT INTO later VALUES (1);
> error 55000: public.later has the option of_tomorrow, which this release does not know
>   Hint: Upgrade this Hindsight to the release that set the option.
CREATE TABLE beside (id int); ALTER TABLE beside ADD v int; DROP TABLE beside;
UPDATE t SET v = v;
> count 1
UPDATE hindsight.periods SET options = options - 'of_tomorrow' WHERE source_name = 'public.later';
> count 1

-- Dropping the schema ends all tracking.
SET client_min_messages = warning; DROP SCHEMA hindsight CASCADE;
UPDATE t SET v = 5;
> count 1
SHOW SYSTEM VERSIONING;
> table_name | history_table | unique_key | strategy | updated_at | check_cols | hard_deletes | other_options
