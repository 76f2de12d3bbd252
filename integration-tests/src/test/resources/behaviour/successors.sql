-- A history follows its table's name.
\direct
GRANT ALL ON SCHEMA public TO owner, other_owner; DO $$ BEGIN EXECUTE format('GRANT CREATE ON DATABASE %I TO owner', current_database()); END $$;
\connect dbt owner
CREATE TABLE m AS SELECT 1 AS id, 10 AS v UNION ALL SELECT 2, 20; GRANT SELECT ON m TO ann;
ALTER TABLE m ADD SYSTEM VERSIONING WITH (unique_key = 'id');
CREATE VIEW mv AS SELECT id, v FROM m; ALTER VIEW mv ADD SYSTEM VERSIONING WITH (unique_key = 'id');
\mark t0

-- dbt builds a table model. The rows that stay the same get no version.
BEGIN;
CREATE TABLE m__dbt_tmp AS SELECT 1 AS id, 10 AS v UNION ALL SELECT 2, 21 UNION ALL SELECT 3, 30;
ALTER TABLE m RENAME TO m__dbt_backup;
ALTER TABLE m__dbt_tmp RENAME TO m;
GRANT SELECT ON m TO ann;
COMMIT;
DROP TABLE IF EXISTS m__dbt_backup CASCADE;
SELECT *, dbt_valid_to IS NULL AS open FROM m FOR SYSTEM_TIME ALL ORDER BY id, dbt_valid_from;

-- Then the view that went with the backup, and then the view again.
BEGIN; CREATE VIEW mv__dbt_tmp AS SELECT id, v FROM m; ALTER TABLE mv__dbt_tmp RENAME TO mv; COMMIT;
SNAPSHOT mv;
BEGIN; CREATE VIEW mv__dbt_tmp AS SELECT id, v, 'x' AS tag FROM m WHERE id < 3; ALTER TABLE mv RENAME TO mv__dbt_backup; ALTER TABLE mv__dbt_tmp RENAME TO mv; COMMIT;
DROP VIEW mv__dbt_backup CASCADE;
SNAPSHOT mv;
SELECT id, v FROM mv FOR SYSTEM_TIME AS OF :t0 ORDER BY id;
ALTER VIEW mv DROP SYSTEM VERSIONING; DROP VIEW mv;

-- Around Hindsight, a reader gets the true past before any repair, and a SNAPSHOT can come before the drop.
\direct
SET ROLE owner;
BEGIN; CREATE TABLE m__dbt_tmp AS SELECT 1 AS id, 10 AS v, 'new' AS w UNION ALL SELECT 4, 40, NULL; ALTER TABLE m RENAME TO m__dbt_backup; ALTER TABLE m__dbt_tmp RENAME TO m; GRANT SELECT ON m TO ann; COMMIT;
\connect reader ann
SET default_transaction_read_only = on; SET hindsight.as_of = :t0;
SELECT * FROM m ORDER BY id;
\connect scheduler owner
VERIFY SYSTEM VERSIONING m;
SNAPSHOT m DRY RUN;
SNAPSHOT m;
\direct
DROP TABLE m__dbt_backup CASCADE;
\connect afterwards owner
VERIFY SYSTEM VERSIONING;

-- While the table is dropped around Hindsight, its history waits for the next one.
\direct
DROP TABLE m;
\connect between owner
SNAPSHOT;
CREATE TABLE scratch (i int); DROP TABLE scratch;
\direct
CREATE TABLE m AS SELECT 1 AS id, 10 AS v, 'new' AS w UNION ALL SELECT 4, 41, NULL; GRANT SELECT ON m TO ann;
\connect early_reader ann
SET hindsight.as_of = :t0;
SELECT * FROM m;
\connect next owner
SNAPSHOT m;

-- Dropped and made in one transaction, it changes only what differs. In two, its rows were gone between.
CREATE TABLE d (id int PRIMARY KEY, v int); ALTER TABLE d ADD SYSTEM VERSIONING WITH (retention = '1 year');
INSERT INTO d VALUES (1, 1), (2, 2);
BEGIN; DROP TABLE d; CREATE TABLE d (id int PRIMARY KEY, v int); INSERT INTO d VALUES (1, 1), (2, 3); COMMIT;
SELECT *, dbt_valid_to IS NULL AS open FROM d FOR SYSTEM_TIME ALL ORDER BY id, dbt_valid_from;
DROP TABLE d;
\mark gone
CREATE TABLE IF NOT EXISTS d (id bigint PRIMARY KEY, v int); GRANT ALL ON d TO writer;
\connect app writer
INSERT INTO d VALUES (1, 1);
SELECT (SELECT count(*) FROM d FOR SYSTEM_TIME AS OF :gone) AS between, (SELECT count(*) FROM d FOR SYSTEM_TIME AS OF now()) AS after;
\connect next
SHOW SYSTEM VERSIONING;

-- A drop that is rolled back to a savepoint closes nothing.
BEGIN; SAVEPOINT s; DROP TABLE d; ROLLBACK TO s; COMMIT;
VERIFY SYSTEM VERSIONING d;

-- A shadow table is swapped in by two statements of their own.
CREATE TABLE d_shadow (LIKE d INCLUDING ALL); INSERT INTO d_shadow TABLE d;
ALTER TABLE d RENAME TO d_prev;
ALTER TABLE d_shadow RENAME TO d;
UPDATE d SET v = 5; UPDATE d_prev SET v = 6;
SELECT v FROM d FOR SYSTEM_TIME BETWEEN :gone AND now() ORDER BY dbt_valid_from;
DROP TABLE d_prev;

-- A rename follows the table: past a view that keeps the old name alive, and once the table has been written.
BEGIN; ALTER TABLE d RENAME TO e; CREATE VIEW d AS TABLE e; COMMIT;
UPDATE e SET v = 7;
DROP VIEW d; CREATE TABLE d (id bigint PRIMARY KEY, v int);
SELECT v FROM e FOR SYSTEM_TIME AS OF now();
SELECT v FROM d FOR SYSTEM_TIME AS OF now();

-- Two tracked tables that trade names each keep their own.
ALTER TABLE d ADD SYSTEM VERSIONING WITH (history_table = 'other_history'); INSERT INTO d VALUES (9, 9);
BEGIN; ALTER TABLE d RENAME TO x; ALTER TABLE e RENAME TO d; ALTER TABLE x RENAME TO e; COMMIT;
SELECT 'd' AS name, * FROM d FOR SYSTEM_TIME AS OF now() UNION ALL SELECT 'e', * FROM e FOR SYSTEM_TIME AS OF now();

-- A table that lacks the key is made all the same, and shows that it is not recorded.
DROP TABLE m; CREATE TABLE m AS SELECT 1 AS code;
VERIFY SYSTEM VERSIONING m;
ALTER TABLE m ADD SYSTEM VERSIONING WITH (unique_key = 'code', history_table = 'm_by_code');
VERIFY SYSTEM VERSIONING m;

-- Another role's table never gets the history.
\direct
RESET ROLE; DROP TABLE e; SET ROLE other_owner; CREATE TABLE e (id bigint PRIMARY KEY, v int);
\connect stranger other_owner
INSERT INTO e VALUES (5, 5);
SELECT * FROM e FOR SYSTEM_TIME ALL;
SELECT * FROM other_history;
ALTER TABLE e ADD SYSTEM VERSIONING;
SELECT * FROM e FOR SYSTEM_TIME ALL;
\connect last owner
SELECT id, v FROM other_history;
