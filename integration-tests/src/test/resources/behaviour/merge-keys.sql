-- Needs PostgreSQL 17
-- A MERGE captures its keys, so none of these has a table compared whole.
CREATE TABLE t (id int PRIMARY KEY, v text, matched boolean);
CREATE TABLE child (id int PRIMARY KEY, t int REFERENCES t ON DELETE CASCADE);
INSERT INTO t SELECT g, 'old', g = 3 FROM generate_series(1, 7) g; INSERT INTO child VALUES (1, 1), (2, 2);
> count 7
> count 2
ALTER TABLE t ADD SYSTEM VERSIONING WITH (capture = 'proxy'); ALTER TABLE child ADD SYSTEM VERSIONING;
-- A whole comparison would record this.
\direct
UPDATE t SET v = 'direct' WHERE id = 7;
> count 1
\connect main

MERGE INTO t USING (VALUES (1), (2), (3), (4), (7), (8)) s (n) ON id = CASE WHEN NOT n = 0 THEN n END
WHEN MATCHED AND n = 1 THEN UPDATE SET v = 'new'
WHEN MATCHED AND n = 2 THEN DELETE
WHEN MATCHED AND CASE WHEN matched THEN true END OR n = 0 THEN UPDATE SET id = 30
WHEN MATCHED THEN DO NOTHING
WHEN NOT MATCHED BY SOURCE AND id = 5 THEN UPDATE SET (id, v) = (50, 'no source')
WHEN NOT MATCHED THEN INSERT VALUES (n, 'inserted');
> count 5

-- Its own RETURNING, for the client and for other SQL.
MERGE INTO t AS a USING (VALUES (4)) s (n) ON id = n WHEN MATCHED THEN UPDATE SET id = 40 RETURNING merge_action(), *;
> merge_action | n | id | v | matched
> UPDATE | 4 | 40 | old | f
WITH done AS (
  MERGE INTO t USING (VALUES (6), (9)) s (n) ON id = n WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (n)
  RETURNING merge_action(), t.id)
SELECT * FROM done ORDER BY id;
> merge_action | id
> DELETE | 6
> INSERT | 9
WITH done AS (MERGE INTO t USING (VALUES (9)) s (n) ON id = n WHEN MATCHED THEN UPDATE SET v = 'star' RETURNING t.*) TABLE done;
> id | v | matched
> 9 | star | NULL
WITH done AS (MERGE INTO t USING (VALUES (8)) s (n) ON id = n WHEN MATCHED THEN DELETE) SELECT 1 AS one;
> one
> 1
BEGIN ISOLATION LEVEL REPEATABLE READ;
WITH s (n) AS (VALUES (40)) MERGE INTO t USING s ON id = n WHEN MATCHED THEN UPDATE SET id = 41;
> count 1
COMMIT;
SELECT id, v, dbt_valid_to IS NULL AS open FROM t_snapshot ORDER BY id, dbt_valid_from;
> id | v | open
> 1 | old | f
> 1 | new | t
> 2 | old | f
> 3 | old | f
> 4 | old | f
> 5 | old | f
> 6 | old | f
> 7 | old | t
> 8 | inserted | f
> 9 | NULL | f
> 9 | star | t
> 30 | old | t
> 40 | old | f
> 41 | old | t
> 50 | no source | t
SELECT id, dbt_valid_to IS NULL AS open FROM child_snapshot ORDER BY id;
> id | open
> 1 | t
> 2 | f

-- Its errors are PostgreSQL's.
WITH RECURSIVE s AS (SELECT 1) MERGE INTO t USING s ON true WHEN MATCHED THEN DELETE;
> error 42601: WITH RECURSIVE is not supported for MERGE statement
WITH done AS (MERGE INTO t USING (SELECT) s ON true WHEN MATCHED THEN DELETE) TABLE done;
> error 0A000: WITH query "done" does not have a RETURNING clause
>   Position: 85
MERGE INTO t USING (SELECT) s ON true WHEN MATCHED AND SELECT true THEN UPDATE SET id = -id;
> error 42601: syntax error at or near "SELECT"
>   Position: 56
MERGE INTO t USING (SELECT) s ON true WHEN MATCHED THEN UPDATE SET id = nothing;
> error 42703: column "nothing" does not exist
>   Position: 73
BEGIN READ ONLY;
MERGE INTO t USING (SELECT) s ON true WHEN MATCHED THEN DELETE;
> error 25006: cannot execute MERGE in a read-only transaction
ROLLBACK;

-- A trigger changes the key, and the row moves to another partition.
CREATE TABLE parted (id int PRIMARY KEY, v int) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (10); CREATE TABLE high PARTITION OF parted DEFAULT;
CREATE FUNCTION shift() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.id := NEW.v; RETURN NEW; END';
CREATE TRIGGER shift BEFORE UPDATE ON parted FOR EACH ROW EXECUTE FUNCTION shift();
INSERT INTO parted VALUES (1, 1); ALTER TABLE parted ADD SYSTEM VERSIONING;
> count 1
MERGE INTO parted USING (SELECT) s ON true WHEN MATCHED THEN UPDATE SET v = 11;
> count 1
SELECT id, dbt_valid_to IS NULL AS open FROM parted_snapshot ORDER BY id;
> id | open
> 1 | f
> 11 | t

-- RETURNING would have the policy for reading refuse the new row.
CREATE TABLE inbox (id int PRIMARY KEY); ALTER TABLE inbox ENABLE ROW LEVEL SECURITY; GRANT ALL ON inbox TO writer;
CREATE POLICY reads ON inbox FOR SELECT USING (id < 0); CREATE POLICY adds ON inbox FOR INSERT WITH CHECK (true);
ALTER TABLE inbox ADD SYSTEM VERSIONING;
\connect writer writer
MERGE INTO inbox USING (VALUES (1)) s (n) ON id = n WHEN MATCHED AND id = 1 THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (n);
> count 1
> warning: public.inbox was compared whole, because the keys that changed are not known after a write that row-level security would treat otherwise if it returned keys. To capture keys by trigger, run: ALTER TABLE public.inbox SET SYSTEM VERSIONING (capture = 'trigger')
\connect main
SELECT id FROM inbox_snapshot;
> id
> 1
SNAPSHOT t;
> table_name | inserted | changed | deleted
> public.t | 0 | 1 | 0
