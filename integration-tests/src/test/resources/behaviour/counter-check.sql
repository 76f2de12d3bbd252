-- Which tables the row-counter check has compared whole, and the cause that it names for each.
GRANT CREATE ON SCHEMA public TO owner; CREATE SCHEMA hindsight AUTHORIZATION owner;
\connect owner owner
CREATE TABLE t (id int PRIMARY KEY, v int); CREATE TABLE u (id int PRIMARY KEY, v int);
INSERT INTO t VALUES (1, 0); INSERT INTO u VALUES (1, 0);
> count 1
> count 1
ALTER TABLE t ADD SYSTEM VERSIONING; ALTER TABLE u ADD SYSTEM VERSIONING;
CREATE FUNCTION bump_t() RETURNS int LANGUAGE sql AS 'UPDATE t SET v = v + 1 WHERE id = 1 RETURNING v';
CREATE FUNCTION bump_u() RETURNS int LANGUAGE sql AS 'UPDATE u SET v = v + 1 WHERE id = 1 RETURNING v';
CREATE FUNCTION idle() RETURNS void LANGUAGE sql AS 'DELETE FROM t WHERE false';

-- Each table gets the statement that wrote it, and not the last one that might have.
BEGIN; SELECT bump_t(); SELECT bump_u(); SELECT idle();
> bump_t
> 1
> bump_u
> 1
> idle
> NULL
COMMIT;
> warning: public.t was compared whole, because the keys that changed are not known after bump_t. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
> warning: public.u was compared whole, because the keys that changed are not known after bump_u. To capture keys by trigger, run: ALTER TABLE public.u SET SYSTEM VERSIONING (capture = 'trigger')

-- A rollback to a savepoint leaves nothing to explain, whether the undone writes had captured their keys or not.
BEGIN; SELECT idle();
> idle
> NULL
INSERT INTO t VALUES (2, 0);
> count 1
SAVEPOINT outside;
UPDATE t SET v = 9;
> count 2
SAVEPOINT inside; SELECT bump_u();
> bump_u
> 2
ROLLBACK TO inside;
SELECT bump_t();
> bump_t
> 10
SAVEPOINT inside;
INSERT INTO t VALUES (3, 0), (1, 0);
> error 23505: duplicate key value violates unique constraint "t_pkey"
>   Detail: Key (id)=(1) already exists.
ROLLBACK TO outside;
INSERT INTO t VALUES (4, 0);
> count 1
ROLLBACK TO outside;
INSERT INTO t VALUES (5, 0);
> count 1
COMMIT;
SELECT * FROM t FOR SYSTEM_TIME AS OF now() ORDER BY id;
> id | v
> 1 | 1
> 2 | 0
> 5 | 0

-- What was written before the savepoint, or after the rollback, is still found.
BEGIN; SELECT bump_t(); SAVEPOINT s; SELECT bump_u(); ROLLBACK TO s;
> bump_t
> 2
> bump_u
> 2
COMMIT;
> warning: public.t was compared whole, because the keys that changed are not known after bump_t. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
BEGIN; SELECT idle(); SAVEPOINT s; SELECT bump_u(); RELEASE s; SAVEPOINT s; ROLLBACK TO s;
> idle
> NULL
> bump_u
> 2
COMMIT;
> warning: public.u was compared whole, because the keys that changed are not known after bump_u. To capture keys by trigger, run: ALTER TABLE public.u SET SYSTEM VERSIONING (capture = 'trigger')

-- So is what a cursor or a deferred trigger writes then, with no statement to start the check.
BEGIN; DECLARE c CURSOR FOR SELECT bump_t(); SAVEPOINT s; ROLLBACK TO s; FETCH c;
> bump_t
> 3
COMMIT;
> warning: public.t was compared whole, because the keys that changed are not known after bump_t. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
BEGIN; DECLARE c CURSOR FOR SELECT bump_t(); SAVEPOINT s; FETCH c;
> bump_t
> 4
COMMIT;
> warning: public.t was compared whole, because the keys that changed are not known after bump_t. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
CREATE TABLE queue (id int);
CREATE FUNCTION later() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM bump_u(); RETURN NULL; END';
CREATE CONSTRAINT TRIGGER later AFTER INSERT ON queue INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION later();
BEGIN; INSERT INTO queue VALUES (1); SAVEPOINT s; SELECT idle(); ROLLBACK TO s;
> count 1
> idle
> NULL
COMMIT;
> warning: public.u was compared whole, because the keys that changed are not known after a deferred trigger. To capture keys by trigger, run: ALTER TABLE public.u SET SYSTEM VERSIONING (capture = 'trigger')
SELECT t.v AS t, u.v AS u FROM t FOR SYSTEM_TIME AS OF now() JOIN u FOR SYSTEM_TIME AS OF now() USING (id);
> t | u
> 4 | 3

-- A view that writes is known under its new name, and a function as it was last replaced.
CREATE VIEW v1 AS SELECT bump_t();
SELECT * FROM v1;
> bump_t
> 5
> warning: public.t was compared whole, because the keys that changed are not known after v1. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
ALTER VIEW v1 RENAME TO v2;
SELECT * FROM v2;
> bump_t
> 6
> warning: public.t was compared whole, because the keys that changed are not known after v2. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
BEGIN; CREATE FUNCTION twice() RETURNS int LANGUAGE sql AS 'SELECT 0'; SELECT twice();
> twice
> 0
CREATE OR REPLACE FUNCTION twice() RETURNS int LANGUAGE sql AS 'SELECT bump_t()'; COMMIT;
SELECT twice();
> twice
> 7
> warning: public.t was compared whole, because the keys that changed are not known after twice. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')

-- Writes that PostgreSQL does not count.
\connect main
BEGIN; SET LOCAL track_counts = off; SELECT bump_u(); SET LOCAL track_counts = on;
> bump_u
> 4
COMMIT;
> warning: public.u was compared whole, because the keys that changed are not known after bump_u, and PostgreSQL may not have counted its rows. To capture keys by trigger, run: ALTER TABLE public.u SET SYSTEM VERSIONING (capture = 'trigger')
CREATE FUNCTION uncounted() RETURNS int SET track_counts = off LANGUAGE sql AS 'SELECT bump_t()';
SELECT uncounted();
> uncounted
> 8
> warning: public.t was compared whole, because the keys that changed are not known after uncounted, and PostgreSQL may not have counted its rows. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
DROP FUNCTION uncounted;

-- An event trigger runs for more than CREATE, ALTER and DROP.
CREATE FUNCTION audit() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN IF tg_tag IN ('COMMENT', 'CREATE INDEX') OR current_query() ~ 'scratch' THEN PERFORM public.bump_u(); END IF; END $$;
CREATE EVENT TRIGGER audit ON ddl_command_end EXECUTE FUNCTION audit();
COMMENT ON TABLE queue IS 'work';
> warning: public.u was compared whole, because the keys that changed are not known after an event trigger. To capture keys by trigger, run: ALTER TABLE public.u SET SYSTEM VERSIONING (capture = 'trigger')
CREATE TEMP TABLE scratch (id int);
> warning: public.u was compared whole, because the keys that changed are not known after an event trigger. To capture keys by trigger, run: ALTER TABLE public.u SET SYSTEM VERSIONING (capture = 'trigger')
CREATE FUNCTION annotate() RETURNS void LANGUAGE sql AS $$ COMMENT ON TABLE queue IS 'more work' $$;
SELECT annotate();
> annotate
> NULL
> warning: public.u was compared whole, because the keys that changed are not known after annotate. To capture keys by trigger, run: ALTER TABLE public.u SET SYSTEM VERSIONING (capture = 'trigger')
DROP EVENT TRIGGER audit;
SELECT v FROM u_snapshot ORDER BY dbt_valid_from;
> v
> 0
> 1
> 2
> 3
> 4
> 5
> 6
> 7
