-- Needs PostgreSQL 17
-- MERGE is recorded, whichever of its actions run, and counts as it does in PostgreSQL.
CREATE TABLE t (id int PRIMARY KEY, v text);
CREATE TABLE child (id int PRIMARY KEY, t int REFERENCES t ON DELETE CASCADE);
INSERT INTO t VALUES (1, 'updated'), (2, 'deleted'), (3, 'rekeyed'), (4, 'left'); INSERT INTO child VALUES (1, 2);
> count 4
> count 1
ALTER TABLE t ADD SYSTEM VERSIONING; ALTER TABLE child ADD SYSTEM VERSIONING;
\mark t0

MERGE INTO t USING (VALUES (1), (2), (3), (4), (5)) s (id) ON t.id = s.id
WHEN MATCHED AND s.id = 1 THEN UPDATE SET v = 'new'
WHEN MATCHED AND s.id = 2 THEN DELETE
WHEN MATCHED AND s.id = 3 THEN UPDATE SET id = 30
WHEN MATCHED THEN DO NOTHING
WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'inserted');
> count 4
SELECT id, v, dbt_valid_to IS NULL AS open FROM t_snapshot ORDER BY id, dbt_valid_from;
> id | v | open
> 1 | updated | f
> 1 | new | t
> 2 | deleted | f
> 3 | rekeyed | f
> 4 | left | t
> 5 | inserted | t
> 30 | rekeyed | t
-- All at one instant, the cascade included.
SELECT count(DISTINCT at) FROM (SELECT unnest(ARRAY[dbt_valid_from, dbt_valid_to]) FROM t_snapshot UNION ALL SELECT dbt_valid_to FROM child_snapshot) boundaries (at) WHERE at > :t0;
> count
> 1

-- One that changes nothing records nothing, and neither does one that is rolled back.
MERGE INTO t USING (VALUES (9)) s (id) ON t.id = s.id WHEN MATCHED THEN DELETE;
BEGIN; SAVEPOINT s;
MERGE INTO t USING (VALUES (1)) s (id) ON t.id = s.id WHEN MATCHED THEN DELETE;
> count 1
ROLLBACK TO s; COMMIT;
SELECT count(*) FROM t_snapshot;
> count
> 7

-- The past can be its source, also after a WITH.
WITH past AS (SELECT * FROM t FOR SYSTEM_TIME AS OF :t0)
MERGE INTO t USING past ON t.id = past.id
WHEN MATCHED THEN UPDATE SET v = past.v WHEN NOT MATCHED THEN INSERT VALUES (past.id, past.v);
> count 4
SELECT * FROM t FOR SYSTEM_TIME AS OF now() ORDER BY id;
> id | v
> 1 | updated
> 2 | deleted
> 3 | rekeyed
> 4 | left
> 5 | inserted
> 30 | rekeyed
