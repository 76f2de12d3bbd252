-- A transaction's versions share one instant, taken at its commit, and only its net effect counts.
CREATE TABLE t (id int PRIMARY KEY, v int);
CREATE TABLE u (id int PRIMARY KEY, v int);
INSERT INTO t VALUES (1, 10);
> count 1
ALTER TABLE t ADD SYSTEM VERSIONING; ALTER TABLE u ADD SYSTEM VERSIONING;

BEGIN;
UPDATE t SET v = 11;
> count 1
UPDATE t SET v = 12;
> count 1
INSERT INTO u VALUES (1, 1), (2, 2);
> count 2
DELETE FROM u WHERE id = 2;
> count 1
\mark t1
-- History holds committed states only.
SELECT v FROM t FOR SYSTEM_TIME AS OF clock_timestamp();
> v
> 10
COMMIT;
SELECT v FROM t FOR SYSTEM_TIME AS OF :t1;
> v
> 10
SELECT v FROM t FOR SYSTEM_TIME ALL ORDER BY v;
> v
> 10
> 12
SELECT u.id, u.dbt_valid_from = t.dbt_valid_from AS same_instant FROM u_snapshot u, t_snapshot t WHERE t.v = 12;
> id | same_instant
> 1 | t

-- What is rolled back leaves nothing.
BEGIN;
UPDATE t SET v = 13;
> count 1
ROLLBACK;
START TRANSACTION;
UPDATE t SET v = 14;
> count 1
SAVEPOINT s;
INSERT INTO t VALUES (2, 20);
> count 1
SELECT 1 / 0;
> error 22012: division by zero
UPDATE t SET v = 0;
> error 25P02: current transaction is aborted, commands ignored until end of transaction block
ROLLBACK TO s;
INSERT INTO t VALUES (3, 30);
> count 1
END;
BEGIN;
UPDATE t SET v = 0;
> count 2
SELECT 1 / 0;
> error 22012: division by zero
COMMIT;
SELECT id, v FROM t FOR SYSTEM_TIME ALL ORDER BY id, v;
> id | v
> 1 | 10
> 1 | 12
> 1 | 14
> 3 | 30

-- Every way to commit, at every isolation level.
BEGIN ISOLATION LEVEL REPEATABLE READ;
UPDATE t SET v = 15 WHERE id = 1;
> count 1
COMMIT AND CHAIN;
UPDATE t SET v = 16 WHERE id = 1;
> count 1
/* done */ commit work;
BEGIN ISOLATION LEVEL SERIALIZABLE;
UPDATE t SET v = 17 WHERE id = 1;
> count 1
PREPARE TRANSACTION :database;
COMMIT PREPARED :database;
SELECT v FROM t FOR SYSTEM_TIME ALL WHERE id = 1 AND v > 14 ORDER BY dbt_valid_from;
> v
> 15
> 16
> 17

-- A string of statements is one transaction, unless it says otherwise.
UPDATE t SET v = 18 WHERE id = 1; SELECT v FROM t WHERE id = 1; UPDATE t SET v = 19 WHERE id = 1;
> count 1
> v
> 18
> count 1
UPDATE t SET v = 20 WHERE id = 1; SELECT 1 / 0;
> error 22012: division by zero
BEGIN; UPDATE t SET v = 21 WHERE id = 1; COMMIT; UPDATE t SET v = 22 WHERE id = 1; SELECT nope;
> error 42703: column "nope" does not exist
>   Position: 9
UPDATE t SET v = 23 WHERE id = 1; BEGIN; UPDATE t SET v = 24 WHERE id = 1;
> count 1
> count 1
ROLLBACK;
SELECT v FROM t FOR SYSTEM_TIME ALL WHERE id = 1 AND v > 17 ORDER BY dbt_valid_from;
> v
> 19
> 21
CREATE TABLE w (id int PRIMARY KEY); ALTER TABLE w ADD SYSTEM VERSIONING; INSERT INTO w VALUES (1);
> count 1
SELECT * FROM w FOR SYSTEM_TIME ALL;
> id
> 1

-- RESET ALL wipes the settings that hold the keys.
BEGIN;
UPDATE t SET v = 25 WHERE id = 1;
> count 1
RESET ALL;
UPDATE t SET v = 31 WHERE id = 3;
> count 1
COMMIT;
SELECT id, v FROM t FOR SYSTEM_TIME AS OF now() ORDER BY id;
> id | v
> 1 | 25
> 3 | 31

-- A deferred check that fails takes the versions with it, and ends the transaction.
CREATE TABLE child (id int PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, t int REFERENCES t DEFERRABLE INITIALLY DEFERRED);
ALTER TABLE child ADD SYSTEM VERSIONING;
BEGIN;
INSERT INTO child VALUES (1, 99);
> count 1
COMMIT;
> error 23503: insert or update on table "child" violates foreign key constraint "child_t_fkey"
>   Detail: Key (t)=(99) is not present in table "t".
BEGIN;
INSERT INTO child VALUES (1, 1), (1, 3);
> count 2
DELETE FROM child WHERE t = 1;
> count 1
COMMIT;
SELECT * FROM child FOR SYSTEM_TIME ALL;
> id | t
> 1 | 3

-- Hindsight's errors abort a transaction, as PostgreSQL's do.
BEGIN;
UPDATE t SET v = 26 WHERE id = 1;
> count 1
SELECT * FROM t FOR SYSTEM_TIME;
> error 42601: syntax error at line 1, column 32: expected ALL or AS or BETWEEN or FROM or CONTAINED or DIFF, but found the end of the statement
>   Hint: Write FOR SYSTEM_TIME AS OF x, FROM a TO b, BETWEEN [SYMMETRIC] a AND b, CONTAINED IN (a, b), ALL or DIFF FROM a TO b.
SELECT * FROM t FOR SYSTEM_TIME ALL;
> error 25P02: current transaction is aborted, commands ignored until end of transaction block
COMMIT;
SELECT v FROM t WHERE id = 1;
> v
> 25

-- Tracking is as transactional as any other DDL.
CREATE TABLE x (id int PRIMARY KEY);
BEGIN;
SAVEPOINT s;
ALTER TABLE x ADD SYSTEM VERSIONING;
INSERT INTO x VALUES (1);
> count 1
ROLLBACK TO s;
INSERT INTO x VALUES (2);
> count 1
COMMIT;
SELECT to_regclass('x_snapshot');
> to_regclass
> NULL
BEGIN READ ONLY;
SELECT count(*) FROM w FOR SYSTEM_TIME AS OF now();
> count
> 1
UPDATE w SET id = 2;
> error 25006: cannot execute UPDATE in a read-only transaction
ROLLBACK;
