-- A snapshot of dbt's keeps its owner, and the table's owner can migrate all the same.
CREATE SCHEMA snapshots AUTHORIZATION other_owner; GRANT USAGE ON SCHEMA snapshots TO owner; GRANT CREATE ON SCHEMA public TO owner;
CREATE TABLE t (id int PRIMARY KEY, n int, name text, cents int, at timestamptz); INSERT INTO t VALUES (1, 1, 'a', 150, '2020-06-30 12:00Z');
> count 1
CREATE TABLE snapshots.t (id int, n int, name text, cents int, at timestamp, dbt_scd_id text, dbt_updated_at timestamp, dbt_valid_from timestamp, dbt_valid_to timestamp);
INSERT INTO snapshots.t VALUES (1, 1, 'a', 150, '2020-06-30 14:00', 'x', '2021-01-01', '2021-01-01', NULL);
> count 1
ALTER TABLE t OWNER TO owner; ALTER TABLE snapshots.t OWNER TO other_owner; GRANT SELECT, INSERT, UPDATE ON snapshots.t TO owner;
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'snapshots.t', time_zone = 'Europe/Oslo');

-- ADD has changed no column's type. An instant is held as its wall time, as dbt holds it.
SELECT at, pg_typeof(at) FROM snapshots.t;
> at | pg_typeof
> 2020-06-30 14:00:00 | timestamp without time zone
\connect app owner
SELECT at FROM t FOR SYSTEM_TIME ALL;
> at
> 2020-06-30 12:00:00+00

ALTER TABLE t ADD note text; ALTER TABLE t RENAME id TO code; ALTER TABLE t ALTER n TYPE bigint, DROP name;
ALTER TABLE t ALTER cents TYPE numeric(6,2) USING cents / 100.0;
UPDATE t SET note = 'migrated', n = 5000000000;
> count 1
SELECT * FROM t FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from;
> code | n | cents | at | note
> 1 | 1 | 1.50 | 2020-06-30 12:00:00+00 | NULL
> 1 | 5000000000 | 1.50 | 2020-06-30 12:00:00+00 | migrated

-- A view on the snapshot is named where it stands in the way.
\connect dbt other_owner
CREATE VIEW snapshots.model AS SELECT code FROM snapshots.t;
\connect app
ALTER TABLE t ALTER code TYPE bigint;
> error 0A000: the column code of snapshots.t must change its type too, and is used by the view snapshots.model
>   Hint: Drop the view, run the migration, and make the view again. For a model of dbt, dbt run does that.
\connect dbt
DROP VIEW snapshots.model;
\connect app
ALTER TABLE t ALTER code TYPE bigint;

-- Nobody else can alter it that way.
\connect main
GRANT USAGE ON SCHEMA snapshots TO bob;
\connect bob bob
DO $$ BEGIN EXECUTE (SELECT format('SELECT %s(''add'', ''x'', ''int'', '''')', oid::regproc) FROM pg_proc WHERE proname LIKE 'hindsight\_alter\_%'); END $$;
> error 42501: must be owner of the table whose history is snapshots.t

-- Nothing of Hindsight's stays beside it.
\connect app
ALTER TABLE t DROP SYSTEM VERSIONING;
SELECT tableowner, (SELECT count(*) FROM pg_proc WHERE pronamespace = 'snapshots'::regnamespace) AS functions FROM pg_tables WHERE schemaname = 'snapshots';
> tableowner | functions
> other_owner | 0
\connect main
ALTER TABLE snapshots.t ALTER at TYPE date;
ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'snapshots.t');
> error 42804: the column at has type timestamp with time zone in public.t, and date in snapshots.t
>   Hint: Convert the past values first, with ALTER TABLE snapshots.t ALTER at TYPE timestamp with time zone USING ...
