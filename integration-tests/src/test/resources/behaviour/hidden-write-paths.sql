-- Writes that neither a statement's target nor a call in its text shows.
CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 10), (2, 20); GRANT ALL ON t TO ann;
> count 2
ALTER TABLE t ADD SYSTEM VERSIONING;
CREATE FUNCTION w() RETURNS int LANGUAGE sql AS 'UPDATE public.t SET v = v + 1 WHERE id = 2 RETURNING v';
WITH u AS (UPDATE t SET v = 11 WHERE id = 1 RETURNING *) SELECT w() FROM u;
> w
> 21
> warning: public.t was compared whole, because the keys that changed are not known after w. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
CREATE MATERIALIZED VIEW m AS SELECT w();
proxy> count 1
trigger> error 42501: cannot fire deferred trigger within security-restricted operation
> warning: public.t was compared whole, because the keys that changed are not known after w. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
REFRESH MATERIALIZED VIEW m;
trigger> error 42P01: relation "m" does not exist
> warning: public.t was compared whole, because the keys that changed are not known after REFRESH. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
CREATE FUNCTION by_default(a int DEFAULT w()) RETURNS int LANGUAGE sql AS 'SELECT a';
SELECT by_default();
> by_default
proxy> 24
trigger> 22
> warning: public.t was compared whole, because the keys that changed are not known after by_default. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
CREATE DOMAIN filled AS int DEFAULT w(); CREATE TABLE s (a int, b filled); GRANT ALL ON s TO ann;
INSERT INTO s (a) VALUES (1);
> count 1
> warning: public.t was compared whole, because the keys that changed are not known after w, which a write to public.s runs. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
CREATE FUNCTION step(int, int) RETURNS int LANGUAGE sql AS 'SELECT w()'; CREATE AGGREGATE fold (int) (sfunc = step, stype = int);
SELECT fold(a) FROM s;
> fold
proxy> 26
trigger> 24
> warning: public.t was compared whole, because the keys that changed are not known after fold. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
SELECT query_to_xml('SELECT w()', true, true, '') IS NOT NULL AS ran;
> ran
> t
> warning: public.t was compared whole, because the keys that changed are not known after query_to_xml. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
ALTER TABLE s ENABLE ROW LEVEL SECURITY; CREATE POLICY audited ON s USING (w() > 0);
\connect ann ann
SELECT a FROM s;
> a
> 1
> warning: public.t was compared whole, because the keys that changed are not known after s. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
\connect main
CREATE FUNCTION log_ddl() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN PERFORM w(); END';
CREATE EVENT TRIGGER logged ON ddl_command_end WHEN TAG IN ('CREATE SEQUENCE') EXECUTE FUNCTION log_ddl();
CREATE SEQUENCE q;
> warning: public.t was compared whole, because the keys that changed are not known after an event trigger. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
DROP EVENT TRIGGER logged;
SELECT string_agg(v::text, ' ' ORDER BY v) FROM t FOR SYSTEM_TIME ALL WHERE id = 2;
> string_agg
proxy> 20 21 22 23 24 25 26 27 28 29
trigger> 20 21 22 23 24 25 26 27
DECLARE c CURSOR WITH HOLD FOR SELECT w();
> error 0A000: a cursor WITH HOLD runs its query inside COMMIT, too late to record what w may write
>   Hint: Leave WITH HOLD out, or select into a temporary table first.

-- A cascade that was expected and did not happen must not stand in for another write.
CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child (id int PRIMARY KEY, parent int REFERENCES parent ON DELETE CASCADE);
INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1, 1); ALTER TABLE child ADD SYSTEM VERSIONING;
> count 1
> count 1
BEGIN;
SET LOCAL session_replication_role = replica;
DELETE FROM parent;
> count 1
RESET session_replication_role;
DO $$ BEGIN INSERT INTO child VALUES (2, NULL); END $$;
COMMIT;
> warning: public.child was compared whole, because the keys that changed are not known after DO. To capture keys by trigger, run: ALTER TABLE public.child SET SYSTEM VERSIONING (capture = 'trigger')

-- DDL in a routine.
CREATE PROCEDURE migrate() LANGUAGE plpgsql AS 'BEGIN ALTER TABLE child DROP parent; UPDATE child SET id = id + 10; END';
CALL migrate();
> warning: public.child was compared whole, because the keys that changed are not known after CALL. To capture keys by trigger, run: ALTER TABLE public.child SET SYSTEM VERSIONING (capture = 'trigger')
CREATE FUNCTION widen() RETURNS int LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'ALTER TABLE child ADD z int DEFAULT 1'; RETURN 1; END $$;
SELECT widen();
> widen
> 1
SELECT * FROM child FOR SYSTEM_TIME AS OF now() ORDER BY id;
> id | z
> 11 | 1
> 12 | 1

-- A transaction that turns read-only, and a table that hides a tracked one.
BEGIN;
UPDATE t SET v = 12 WHERE id = 1;
> count 1
SET TRANSACTION READ ONLY;
COMMIT;
SELECT 1 AS a INTO TEMP child;
> count 1
INSERT INTO child VALUES (2);
> count 1

-- EXTRACT's field is no column, so this write reads none, and no SELECT policy limits it.
CREATE TABLE y (id int PRIMARY KEY, year int); INSERT INTO y VALUES (1, 0), (2, 0); GRANT ALL ON y TO ann;
> count 2
ALTER TABLE y ADD SYSTEM VERSIONING; ALTER TABLE y ENABLE ROW LEVEL SECURITY;
CREATE POLICY reads ON y FOR SELECT USING (id = 1); CREATE POLICY updates ON y FOR UPDATE USING (true);
GRANT INSERT, DELETE ON y_snapshot TO ann;
\connect ann
UPDATE y SET year = 5 WHERE extract(year FROM now()) > 0;
> count 2
> warning: public.y was compared whole, because the keys that changed are not known after a write that row-level security would treat otherwise if it returned keys. To capture keys by trigger, run: ALTER TABLE public.y SET SYSTEM VERSIONING (capture = 'trigger')
DELETE FROM y_snapshot;
> error 42501: permission denied for table y_snapshot
