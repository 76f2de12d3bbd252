-- A damaged history is not trusted, and damaged state stops nothing else.
CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1), (2, 2);
CREATE TABLE pattern (id int, v int, dbt_scd_id text, dbt_updated_at timestamptz, dbt_valid_from timestamptz, dbt_valid_to timestamptz);

-- Histories that cannot work.
CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE heir (dbt_scd_id text, dbt_valid_from timestamptz, dbt_valid_to timestamptz) INHERITS (parent);
ALTER TABLE parent ADD SYSTEM VERSIONING WITH (history_table = 'heir');
CREATE TABLE keyed (LIKE pattern, PRIMARY KEY (id));
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'keyed');
CREATE TABLE closed (LIKE pattern); ALTER TABLE closed ALTER dbt_valid_to SET NOT NULL;
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'closed');
CREATE TABLE ruled (LIKE pattern); CREATE RULE quiet AS ON UPDATE TO ruled DO INSTEAD NOTHING;
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'ruled');
CREATE TABLE tied (LIKE pattern, FOREIGN KEY (id) REFERENCES t);
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'tied');
DROP TABLE tied;
CREATE UNLOGGED TABLE fleeting (LIKE pattern);
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'fleeting');
CREATE TABLE hollow (LIKE pattern) PARTITION BY RANGE (dbt_valid_from);
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'hollow');

-- An edit is reported by any route, and stands in the way of RESTORE until the owner accepts it.
ALTER TABLE t ADD SYSTEM VERSIONING;
\mark t0
UPDATE t SET v = 3 WHERE id = 1;
UPDATE t_snapshot SET v = 9 WHERE false;
VERIFY SYSTEM VERSIONING t;
DO $$ BEGIN UPDATE t_snapshot SET v = 9 WHERE v = 1; END $$;
VERIFY SYSTEM VERSIONING t;
RESTORE TABLE t TO SYSTEM_TIME :t0;
ALTER TABLE t SET SYSTEM VERSIONING (strategy = 'check');
RESTORE TABLE t TO SYSTEM_TIME :t0;

-- Hindsight's own writes are no edits.
BEGIN; DO $$ BEGIN END $$; ERASE HISTORY FROM t WHERE id = 7; DELETE HISTORY FROM t BEFORE SYSTEM_TIME '2001-01-01'; COMMIT;

-- Once it was emptied, the times before are not covered.
\mark t1
TRUNCATE t_snapshot;
RESTORE TABLE t TO SYSTEM_TIME :t1;
SNAPSHOT t;
RESTORE TABLE t TO SYSTEM_TIME :t1;
\mark t2
UPDATE t SET v = 4;
RESTORE TABLE t TO SYSTEM_TIME :t2;

-- The same for a DELETE around Hindsight, of a table that was empty at first, and with a write in between.
CREATE TABLE e (id int PRIMARY KEY, v int); ALTER TABLE e ADD SYSTEM VERSIONING;
\mark empty
INSERT INTO e VALUES (1, 1), (2, 2);
RESTORE TABLE e TO SYSTEM_TIME :empty DRY RUN;
\mark t3
\direct
DELETE FROM e_snapshot;
\connect main
UPDATE e SET v = 5 WHERE id = 1;
RESTORE TABLE e TO SYSTEM_TIME :t3;
\quiet
SNAPSHOT e;
RESTORE TABLE e TO SYSTEM_TIME :t3;

-- A test cleaner empties every table of every schema. Any role's next write is recorded.
GRANT ALL ON t TO writer;
\direct
DO $$ BEGIN EXECUTE (SELECT 'TRUNCATE ' || string_agg(format('%I.%I', schemaname, tablename), ', ') FROM pg_tables WHERE schemaname IN ('public', 'hindsight')); END $$;
\connect app writer
BEGIN; INSERT INTO t VALUES (1, 1); COMMIT;
\mark t4
UPDATE t SET v = 2;
RESTORE TABLE t TO SYSTEM_TIME :t4;
RESTORE TABLE t TO SYSTEM_TIME :t2;

-- Missing functions are made anew, and until then hold no other table up.
\direct
SET client_min_messages = warning; DROP FUNCTION hindsight.fit; DROP TABLE hindsight.periods CASCADE;
\connect bystander writer
CREATE TEMPORARY TABLE other (i int); INSERT INTO other VALUES (1); DROP TABLE other;
UPDATE t SET v = 3;
SELECT * FROM t FOR SYSTEM_TIME ALL;
\connect mender
UPDATE t SET v = 4;
SELECT v FROM t FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from;

-- Something that only looks like a declaration is passed over.
CREATE FUNCTION hindsight_tracks_nothing() RETURNS text LANGUAGE sql AS $$ SELECT '{"id": }' $$;
SHOW SYSTEM VERSIONING;
DROP FUNCTION hindsight_tracks_nothing;

-- A role that owned a tracked table is free once the table and its history are gone.
GRANT CREATE ON SCHEMA public TO other_owner;
\connect leaver other_owner
CREATE TABLE l (email text, v int); GRANT SELECT ON l TO bob; ALTER TABLE l ADD SYSTEM VERSIONING WITH (unique_key = 'lower(email)');
ALTER TABLE l ENABLE ROW LEVEL SECURITY; ALTER TABLE l ADD w int;
DROP TABLE l;
DROP TABLE l_snapshot;
\connect mender
REVOKE CREATE ON SCHEMA public FROM other_owner;
SELECT pg_describe_object(classid, objid, objsubid) FROM pg_shdepend
WHERE refobjid IN ('other_owner'::regrole, 'bob'::regrole) AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database());

-- Dropping the schema ends all tracking.
SET client_min_messages = warning; DROP SCHEMA hindsight CASCADE;
UPDATE t SET v = 5;
SHOW SYSTEM VERSIONING;
