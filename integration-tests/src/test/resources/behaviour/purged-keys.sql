-- A key whose versions are all purged is kept nowhere else.
CREATE TABLE t (email text PRIMARY KEY);
ALTER TABLE t ADD SYSTEM VERSIONING;
INSERT INTO t VALUES ('gone'), ('live'), ('lately gone');
> count 3
INSERT INTO t VALUES ('never seen'); DELETE FROM t WHERE email IN ('gone', 'never seen');
> count 1
> count 2
\mark t1
DELETE FROM t WHERE email = 'lately gone';
> count 1
DELETE HISTORY FROM t BEFORE SYSTEM_TIME :t1;
> count 1
SELECT k1 FROM hindsight.key_locks_1 ORDER BY 1;
> k1
> lately gone
> live

-- It stays for as long as an older snapshot could write the key again, unaware that its version has gone.
\connect old
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT count(*) FROM t;
> count
> 1
\connect main
DELETE FROM t;
> count 1
DELETE HISTORY FROM t BEFORE SYSTEM_TIME now();
> count 2
\connect old
INSERT INTO t VALUES ('live');
> count 1
COMMIT;
> error 40001: could not serialize access due to concurrent update
\connect main
DELETE HISTORY FROM t BEFORE SYSTEM_TIME now();
SELECT k1 FROM hindsight.key_locks_1;
> k1
