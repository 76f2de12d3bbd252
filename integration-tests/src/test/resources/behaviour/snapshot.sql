-- SNAPSHOT and VERIFY: writes that went directly.
SNAPSHOT;
> table_name | inserted | changed | deleted
VERIFY SYSTEM VERSIONING;
> table_name | finding | key | total
CREATE TABLE t (id int PRIMARY KEY, v int); CREATE TABLE "U u" (a text, b int, v int); CREATE TABLE plain (id int);
INSERT INTO t VALUES (1, 10), (2, 20), (3, 30); INSERT INTO "U u" VALUES ('x', 1, 1);
> count 3
> count 1
ALTER TABLE t ADD SYSTEM VERSIONING WITH (capture = 'proxy', track_actor = true); ALTER TABLE "U u" ADD SYSTEM VERSIONING WITH (capture = 'proxy', unique_key = 'a, b', hard_deletes = 'ignore');
> warning: no index of public."U u" covers (a, b), so each commit that writes it scans it
\direct
UPDATE t SET v = 11 WHERE id = 1; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (4, 40), (5, 50); UPDATE "U u" SET b = 2;
> count 1
> count 1
> count 2
> count 1
\connect main
VERIFY SYSTEM VERSIONING;
> table_name | finding | key | total
> public."U u" | row without an open version | x|2 | 1
> public.t | open version without a row | 2 | 1
> public.t | row that differs from its open version | 1 | 1
> public.t | row without an open version | 4 | 2
> public.t | row without an open version | 5 | 2
SNAPSHOT DRY RUN;
> table_name | inserted | changed | deleted
> public."U u" | 1 | 0 | 0
> public.t | 2 | 1 | 1
SELECT count(*) FROM t_snapshot;
> count
> 3
SNAPSHOT t, "U u", public.t;
> table_name | inserted | changed | deleted
> public.t | 2 | 1 | 1
> public."U u" | 1 | 0 | 0
SNAPSHOT;
> table_name | inserted | changed | deleted
> public."U u" | 0 | 0 | 0
> public.t | 0 | 0 | 0
VERIFY SYSTEM VERSIONING t;
> table_name | finding | key | total
> public.t | sound | NULL | 0
SELECT id, v, hindsight_opened_actor, hindsight_closed_actor FROM t FOR SYSTEM_TIME ALL ORDER BY id, v;
> id | v | hindsight_opened_actor | hindsight_closed_actor
> 1 | 10 | NULL | SNAPSHOT
> 1 | 11 | SNAPSHOT | NULL
> 2 | 20 | NULL | SNAPSHOT
> 3 | 30 | NULL | NULL
> 4 | 40 | SNAPSHOT | NULL
> 5 | 50 | SNAPSHOT | NULL

-- In a transaction it is recorded at the commit, with the transaction's own writes.
\direct
UPDATE t SET v = 31 WHERE id = 3;
> count 1
\connect main
BEGIN;
SNAPSHOT t;
> table_name | inserted | changed | deleted
> public.t | 0 | 1 | 0
UPDATE t SET v = 32 WHERE id = 3;
> count 1
COMMIT;
SELECT v FROM t FOR SYSTEM_TIME ALL WHERE id = 3 ORDER BY v;
> v
> 30
> 32

-- A table that cannot be recorded does not keep the others from it.
\direct
INSERT INTO "U u" VALUES ('x', 2, 9), (NULL, 3, 3); UPDATE t SET v = 12 WHERE id = 1;
> count 2
> count 1
\connect main
SNAPSHOT "U u" DRY RUN;
> table_name | inserted | changed | deleted
> public."U u" | 0 | 1 | 0
> warning: public."U u" cannot be recorded as it is: row without a key (3)
SNAPSHOT;
> error 23505: duplicate key in public."U u": more than one row has (a, b) = (x|2)
>   Hint: A tracked table needs one row a key. Remove the duplicate, or choose another unique_key.
VERIFY SYSTEM VERSIONING;
> table_name | finding | key | total
> public."U u" | row that differs from its open version | x|2 | 1
> public."U u" | row without a key | 3 | 1
> public."U u" | several rows with one key | x|2 | 1
> public.t | sound | NULL | 0
\direct
DELETE FROM "U u" WHERE v > 1;
> count 2

-- Damage in a history.
CREATE TABLE d (id int PRIMARY KEY, v int); INSERT INTO d VALUES (1, 1), (2, 2), (3, 3);
> count 3
CREATE TABLE d_snapshot AS SELECT id, v, 'x' AS dbt_scd_id, a::timestamp AS dbt_valid_from, b::timestamp AS dbt_valid_to FROM (VALUES
  (1, 1, '2024-01-01', NULL), (1, 1, '2024-01-02', NULL), (2, 0, '2024-01-01', '2024-01-05'), (2, 2, '2024-01-03', NULL),
  (3, 3, '2024-01-09', NULL), (3, 0, '2024-01-05', '2024-01-02')) AS x (id, v, a, b);
> count 6
\connect main
ALTER TABLE d ADD SYSTEM VERSIONING;
> warning: public.d_snapshot is damaged: overlapping versions, for (id) = (2)
> warning: public.d_snapshot is damaged: several open versions, for (id) = (1)
> warning: public.d_snapshot is damaged: version that ends before it starts, for (id) = (3)
VERIFY SYSTEM VERSIONING d;
> table_name | finding | key | total
> public.d | overlapping versions | 2 | 1
> public.d | several open versions | 1 | 1
> public.d | version that ends before it starts | 3 | 1
ALTER TABLE d DROP SYSTEM VERSIONING;

-- A view is recorded by SNAPSHOT alone.
CREATE VIEW big AS SELECT id, v * 2 AS twice FROM t WHERE v > 35;
ALTER VIEW big ADD SYSTEM VERSIONING;
> error 42P10: public.big has no primary key to tell its rows apart by
>   Hint: Add a primary key, or name the key: WITH (unique_key = 'column').
ALTER VIEW big ADD SYSTEM VERSIONING WITH (unique_key = 'id', hard_deletes = 'ignore');
\mark t1
UPDATE t SET v = 41 WHERE id = 4;
> count 1
SNAPSHOT big;
> table_name | inserted | changed | deleted
> public.big | 0 | 1 | 0
SELECT * FROM big FOR SYSTEM_TIME AS OF :t1 ORDER BY id;
> id | twice
> 4 | 80
> 5 | 100
-- dbt builds its models again on every run.
\direct
DROP VIEW big; CREATE VIEW big AS SELECT id, v * 2 AS twice, v FROM t WHERE v > 30;
\connect main
SNAPSHOT big;
> table_name | inserted | changed | deleted
> public.big | 1 | 2 | 0
SELECT * FROM big FOR SYSTEM_TIME ALL ORDER BY id, dbt_valid_from;
> id | twice | v
> 3 | 64 | 32
> 4 | 80 | NULL
> 4 | 82 | NULL
> 4 | 82 | 41
> 5 | 100 | NULL
> 5 | 100 | 50
CREATE VIEW mine WITH (security_barrier) AS SELECT * FROM t;
ALTER VIEW mine ADD SYSTEM VERSIONING WITH (unique_key = 'id');
> error 0A000: public.mine shows each reader different rows, which its history could not do
>   Hint: Track the tables under it, or a view without security_barrier and security_invoker.
CREATE MATERIALIZED VIEW total AS SELECT 1 AS id, sum(v) FROM t;
> count 1
ALTER TABLE total ADD SYSTEM VERSIONING WITH (unique_key = 'id');
DELETE FROM t WHERE id = 1; REFRESH MATERIALIZED VIEW total;
> count 1
SNAPSHOT total;
> table_name | inserted | changed | deleted
> public.total | 0 | 1 | 0

-- A key that has a value even for a row of NULLs, which is how a join shows a deleted one.
CREATE TABLE pairs (a text, b text);
ALTER TABLE pairs ADD SYSTEM VERSIONING WITH (unique_key = 'concat(a, ''-'', b), coalesce(b, '''')');
INSERT INTO pairs VALUES ('x', '1'), ('y', NULL), ('z', '3');
> count 3
\direct
DELETE FROM pairs WHERE a = 'x';
> count 1
\connect main
SNAPSHOT pairs;
> table_name | inserted | changed | deleted
proxy> public.pairs | 0 | 0 | 1
trigger> public.pairs | 0 | 0 | 0
TRUNCATE pairs;
> warning: public.pairs was compared whole, because the keys that changed are not known after TRUNCATE. To capture keys by trigger, run: ALTER TABLE public.pairs SET SYSTEM VERSIONING (capture = 'trigger')
SELECT count(*) AS versions, count(dbt_valid_to) AS closed FROM pairs_snapshot;
> versions | closed
> 3 | 3
ALTER TABLE pairs DROP SYSTEM VERSIONING;

-- Bad input.
SNAPSHOT plain;
> error 55000: plain has no system versioning
>   Hint: Start to record its past with ALTER TABLE plain ADD SYSTEM VERSIONING.
SNAPSHOT missing;
> error 42P01: relation missing does not exist
>   Hint: Check its name, its schema and the search_path.
SNAPSHOT t, 5;
> error 42601: syntax error at line 1, column 13: expected a name, but found "5"
>   Hint: Write SNAPSHOT [t, ...] [DRY RUN] or VERIFY SYSTEM VERSIONING [t, ...].
VERIFY t;
> error 42601: syntax error at line 1, column 8: expected SYSTEM, but found "t"
>   Hint: Write SNAPSHOT [t, ...] [DRY RUN] or VERIFY SYSTEM VERSIONING [t, ...].
GRANT SELECT ON t TO ann;
\connect ann ann
SNAPSHOT big;
> error 42501: this role may not read all of big
>   Hint: Run the statement as its owner, or as a role with SELECT on it that no policy binds.
SNAPSHOT DRY RUN;
> table_name | inserted | changed | deleted
> public.t | 0 | 0 | 0
> warning: public."U u" is left out, because this role may not read all of it
> warning: public.big is left out, because this role may not read all of it
> warning: public.total is left out, because this role may not read all of it
