-- Under added_columns = 'fill', a constant default stands for the column's past.
GRANT CREATE ON SCHEMA public TO owner; CREATE SCHEMA hindsight AUTHORIZATION owner;
\connect app owner
CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1), (2, 2);
> count 2
ALTER TABLE t ADD SYSTEM VERSIONING WITH (added_columns = 'fil');
> error 22023: "fil" is not a value of added_columns
>   Hint: Did you mean fill? The choices are version, fill.
ALTER TABLE t ADD SYSTEM VERSIONING WITH (added_columns = 'fill');
\mark t1
DELETE FROM t WHERE id = 2;
> count 1
SET extra_float_digits = -5;
ALTER TABLE t ADD active boolean NOT NULL DEFAULT false, ADD tags text[] DEFAULT '{a,"b''c"}', ADD third float8 DEFAULT 1 / 3.0;
RESET extra_float_digits;
SELECT id, active, tags, third FROM t FOR SYSTEM_TIME ALL ORDER BY id;
> id | active | tags | third
> 1 | f | {a,b'c} | 0.3333333333333333
> 2 | f | {a,b'c} | 0.3333333333333333
SELECT change, id FROM t FOR SYSTEM_TIME DIFF FROM :t1 TO now();
> change | id
> delete | 2
VERIFY SYSTEM VERSIONING;
> table_name | finding | key | total
> public.t | sound | NULL | 0

-- The history keeps no default, which dbt's inserts would get. RESTORE takes the filled values for the past.
SELECT count(*) FROM pg_attrdef WHERE adrelid = 't_snapshot'::regclass;
> count
> 0
UPDATE t SET active = true;
> count 1
RESTORE TABLE t TO SYSTEM_TIME :t1;
> inserted | updated | deleted
> 1 | 1 | 0
SELECT id, active FROM t ORDER BY id;
> id | active
> 1 | f
> 2 | f

-- Any other default gives each row a version, and its past stays NULL.
ALTER TABLE t DROP tags, DROP third, ADD luck float8 DEFAULT random(), ADD no int GENERATED ALWAYS AS IDENTITY, ADD twice int GENERATED ALWAYS AS (v * 2) STORED;
SELECT count(*), count(luck) AS luck, count(no) AS no, count(twice) AS twice FROM t FOR SYSTEM_TIME ALL;
> count | luck | no | twice
> 7 | 2 | 2 | 2

-- A default that the rows did not get fills nothing. One that they got does, also if it was dropped or the table rewritten.
ALTER TABLE t ADD later int, ALTER later SET DEFAULT 1;
DO $$ BEGIN ALTER TABLE t ADD dropped int DEFAULT 2; ALTER TABLE t ALTER dropped DROP DEFAULT; END $$;
ALTER TABLE t ADD rewritten int DEFAULT 3, ALTER luck TYPE float8 USING luck + 0;
SELECT later, dropped, rewritten, count(*) FROM t FOR SYSTEM_TIME ALL GROUP BY 1, 2, 3;
> later | dropped | rewritten | count
> NULL | 2 | 3 | 7

-- A repair fills a column that was added directly, and records the rows that have changed since.
\direct
ALTER TABLE t ADD plan text DEFAULT 'free'; UPDATE t SET plan = 'paid' WHERE id = 2;
> count 1
trigger> warning: public.t was altered directly, and may be recorded only in part until its owner runs: ALTER TABLE public.t SET SYSTEM VERSIONING (strategy = 'check')
\connect app
SNAPSHOT t;
> table_name | inserted | changed | deleted
> public.t | 0 | 1 | 0
SELECT plan, count(*) FROM t FOR SYSTEM_TIME ALL GROUP BY 1 ORDER BY 1;
> plan | count
> free | 7
> paid | 1

-- Under 'version', the rows get versions for a default that is gone by the end of its statement too.
ALTER TABLE t SET SYSTEM VERSIONING (added_columns = DEFAULT);
DO $$ BEGIN ALTER TABLE t ADD size int DEFAULT 4; ALTER TABLE t ALTER size DROP DEFAULT; END $$;
SELECT size, count(*) FROM t FOR SYSTEM_TIME ALL GROUP BY 1 ORDER BY 1;
> size | count
> 4 | 2
> NULL | 8

-- A history of another owner is filled too.
\connect main
CREATE SCHEMA snapshots AUTHORIZATION other_owner; GRANT USAGE ON SCHEMA snapshots TO owner;
CREATE TABLE u (id int PRIMARY KEY); CREATE TABLE snapshots.u (id int, dbt_scd_id text, dbt_updated_at timestamp, dbt_valid_from timestamp, dbt_valid_to timestamp);
INSERT INTO u VALUES (1);
> count 1
ALTER TABLE u OWNER TO owner; ALTER TABLE snapshots.u OWNER TO other_owner; GRANT SELECT, INSERT, UPDATE ON snapshots.u TO owner;
ALTER TABLE u ADD SYSTEM VERSIONING WITH (history_table = 'snapshots.u', added_columns = 'fill');
\connect app
ALTER TABLE u ADD n int DEFAULT 5;
SELECT * FROM u FOR SYSTEM_TIME ALL;
> id | n
> 1 | 5
