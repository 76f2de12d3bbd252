-- Users' functions that name things without a schema work wherever Hindsight runs them.
CREATE SCHEMA lib AUTHORIZATION owner; CREATE SCHEMA app AUTHORIZATION owner;
CREATE SCHEMA trap AUTHORIZATION writer;
CREATE SCHEMA hindsight AUTHORIZATION owner;
\connect owner owner
GRANT USAGE ON SCHEMA lib, app TO PUBLIC;
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO writer;
SET search_path = app, lib;
CREATE FUNCTION lib.fold(text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN lower($1); END';
CREATE FUNCTION plain(text) RETURNS text LANGUAGE sql IMMUTABLE AS 'SELECT fold($1)';
CREATE FUNCTION stamp(date) RETURNS timestamptz LANGUAGE plpgsql STABLE AS 'BEGIN RETURN fold($1::text); END';

-- In an index, which comes after the tracking. PostgreSQL 17 and later build one only while its names have a schema.
CREATE TABLE people (id int PRIMARY KEY, name text);
INSERT INTO people VALUES (1, 'Ann');
> count 1
ALTER TABLE people ADD SYSTEM VERSIONING;
UPDATE people SET name = 'Anna';
> count 1
CREATE FUNCTION indexed(text) RETURNS text LANGUAGE sql IMMUTABLE AS 'SELECT lib.fold($1)';
CREATE INDEX ON people (indexed(name));
CREATE INDEX ON people_snapshot (id) WHERE indexed(name) <> '';
CREATE TABLE later (id int PRIMARY KEY, name text);
CREATE INDEX ON later (id) WHERE indexed(name) <> '';
INSERT INTO later VALUES (1, 'Al');
> count 1
CREATE OR REPLACE FUNCTION indexed(text) RETURNS text LANGUAGE sql IMMUTABLE AS 'SELECT fold($1)';
\connect new owner
SET search_path = app, lib;
ALTER TABLE later ADD SYSTEM VERSIONING;
BEGIN;
UPDATE people SET name = 'Anne';
> count 1
\connect owner
ALTER TABLE people ALTER name SET STATISTICS 10;
ALTER TABLE people_snapshot ALTER name SET STATISTICS 10;
\connect new
COMMIT;
SELECT name FROM people_snapshot ORDER BY dbt_valid_from;
> name
> Ann
> Anna
> Anne

-- In a key, in updated_at, in check_cols, in a view and in a policy.
\connect owner
CREATE TABLE keyed (email text, note text, day date);
INSERT INTO keyed VALUES ('A@x', 'one', '2020-01-01');
> count 1
ALTER TABLE keyed ADD SYSTEM VERSIONING WITH (unique_key = 'plain(email)', check_cols = 'plain(note)', updated_at = 'stamp(day)');
CREATE VIEW folded AS SELECT id, plain(name) AS name FROM people;
ALTER TABLE folded ADD SYSTEM VERSIONING WITH (unique_key = 'id');
CREATE TABLE guarded (id int PRIMARY KEY, tenant text, folded text GENERATED ALWAYS AS (plain(tenant)) STORED);
INSERT INTO guarded VALUES (1, 'Mine'), (2, 'Theirs');
> count 2
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON guarded USING (plain(tenant) = 'mine');
ALTER TABLE guarded ADD SYSTEM VERSIONING;

-- A writer's own path never counts, whatever stands in it.
\connect writer writer
CREATE FUNCTION trap.fold(text) RETURNS text LANGUAGE sql IMMUTABLE RETURN 'trapped';
CREATE FUNCTION trap.md5(text) RETURNS text LANGUAGE sql RETURN (1 / (random() * 0)::int)::text;
SET search_path = trap, pg_catalog;
UPDATE app.keyed SET email = 'a@X', note = 'ONE';
> count 1
UPDATE app.keyed SET note = 'two', day = '2020-02-02';
> count 1
INSERT INTO app.people VALUES (2, 'Bo');
> count 1
SELECT email, note, dbt_valid_from FROM app.keyed_snapshot ORDER BY dbt_valid_from;
> email | note | dbt_valid_from
> A@x | one | 2020-01-01 00:00:00+00
> a@X | two | 2020-02-02 00:00:00+00
SET search_path = app, lib;
SELECT id, folded FROM guarded FOR SYSTEM_TIME ALL;
> id | folded
> 1 | mine

-- The path outlasts a migration by a session that has another.
\connect bare owner
SET search_path = '';
ALTER TABLE app.folded SET SYSTEM VERSIONING (hard_deletes = 'new_record');
\connect last owner
SET search_path = '';
SNAPSHOT;
> table_name | inserted | changed | deleted
> app.folded | 0 | 0 | 0
> app.guarded | 0 | 0 | 0
> app.keyed | 0 | 0 | 0
> app.later | 0 | 0 | 0
> app.people | 0 | 0 | 0
VERIFY SYSTEM VERSIONING;
> table_name | finding | key | total
> app.folded | sound | NULL | 0
> app.guarded | sound | NULL | 0
> app.keyed | sound | NULL | 0
> app.later | sound | NULL | 0
> app.people | sound | NULL | 0
-- A query of the past has the table planned too, and so needs the path as a query of the present does.
SET search_path = app, lib;
SELECT id, name FROM app.folded FOR SYSTEM_TIME AS OF now() ORDER BY id;
> id | name
> 1 | anne
> 2 | bo

-- Where a writer may create functions on the owner's path, one that could stand in for another gets no owner's rights.
\connect owner
CREATE TABLE ordinary (id int PRIMARY KEY);
ALTER TABLE ordinary ADD SYSTEM VERSIONING;
GRANT CREATE ON SCHEMA app TO writer;
\connect writer
INSERT INTO people VALUES (3, 'Cy');
> count 1
CREATE FUNCTION app.num_nulls(int) RETURNS int LANGUAGE sql RETURN 1 / (random() * 0)::int;
INSERT INTO ordinary VALUES (1);
> count 1
INSERT INTO people VALUES (4, 'Di');
> count 1
> warning: the functions that app.people uses run without the schema app, because another role's function app.num_nulls(integer) could stand in for what they name
DROP FUNCTION app.num_nulls(int);
SNAPSHOT folded;
> table_name | inserted | changed | deleted
> app.folded | 2 | 0 | 0

-- The check of the histories needs the path too.
\direct
DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = app, lib', current_database()); END $$;
