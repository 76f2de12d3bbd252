-- A role that owned a tracked table can be retired in the usual ways.
DO $$ BEGIN CREATE ROLE leaver; EXCEPTION WHEN duplicate_object OR unique_violation THEN END $$;
CREATE VIEW needing_leaver AS SELECT count(*) AS objects FROM pg_shdepend JOIN pg_database d ON d.oid = dbid WHERE datname = current_database() AND refobjid = to_regrole('leaver');
CREATE TABLE kept (id int PRIMARY KEY, v int); ALTER TABLE kept OWNER TO leaver; ALTER TABLE kept ADD SYSTEM VERSIONING;
INSERT INTO kept VALUES (1, 1);
> count 1
REASSIGN OWNED BY leaver TO owner;
TABLE needing_leaver;
> objects
> 0
UPDATE kept SET v = 2;
> count 1
SELECT id, v FROM kept FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from;
> id | v
> 1 | 1
> 1 | 2

-- DROP OWNED takes the history too. The next table of that name has nothing to do with either.
CREATE TABLE notes (id int PRIMARY KEY); ALTER TABLE notes OWNER TO leaver; ALTER TABLE notes ADD SYSTEM VERSIONING;
DROP OWNED BY leaver;
TABLE needing_leaver;
> objects
> 0
SELECT source_name FROM hindsight.tracking WHERE ended_at IS NULL;
> source_name
> public.kept
CREATE TABLE notes (id int PRIMARY KEY, body text);
SELECT to_regclass('notes_snapshot') IS NULL AS untracked;
> untracked
> t
