-- All of this is done by an owner who is no superuser.
DO $$ BEGIN EXECUTE format('GRANT CREATE ON DATABASE %I TO owner', current_database()); END $$;
GRANT ALL ON SCHEMA public TO owner, other_owner;
\connect owner owner
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO writer;
ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
CREATE TABLE t (id int PRIMARY KEY, v text, secret text);
REVOKE ALL ON t FROM writer;
GRANT INSERT, UPDATE (v) ON t TO writer;
GRANT SELECT (id, v) ON t TO ann;
ALTER TABLE t ADD SYSTEM VERSIONING;

-- A role that can only write gets its versions, and cannot touch them.
\connect writer writer
INSERT INTO t VALUES (1, 'a', 's');
> count 1
> warning: public.t was compared whole, because the keys that changed are not known after a role that may not read its key. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
UPDATE t SET v = 'b';
> count 1
> warning: public.t was compared whole, because the keys that changed are not known after a role that may not read its key. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
SELECT * FROM t FOR SYSTEM_TIME ALL;
> error 42501: permission denied for table t_snapshot
DELETE FROM t_snapshot;
> error 42501: permission denied for table t_snapshot
DELETE FROM hindsight.periods;
> error 42501: permission denied for table periods
UPDATE hindsight.own_tracking SET ended_at = now();
ALTER TABLE t DROP SYSTEM VERSIONING;
> error 42501: must be owner of table public.t to change its system versioning
>   Hint: Run the statement as owner, or as a member of that role.
-- Calling the recording directly records what is true, at no time of the caller's choosing.
\direct
UPDATE t SET v = 'c';
> count 1
\connect writer
SELECT hindsight.record_1(true, locks_only => true) = ARRAY['t'::regclass::oid::bigint] AS locked, hindsight.record_1(true, '2001-01-01');
> locked | record_1
proxy> t | {0,1,0}
trigger> t | {0,0,0}
\connect owner
SELECT v, dbt_valid_from > now() - interval '1 hour' AS recent FROM t_snapshot ORDER BY dbt_valid_from;
> v | recent
> a | t
> b | t
> c | t

-- The past obeys the source's grants as they are now.
\connect ann ann
SELECT id, v FROM t FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from;
> id | v
> 1 | a
> 1 | b
> 1 | c
SELECT secret FROM t FOR SYSTEM_TIME ALL;
> error 42501: permission denied for table t_snapshot
SELECT * FROM t FOR SYSTEM_TIME ALL;
> error 42501: permission denied for table t_snapshot
SELECT secret FROM t_snapshot;
> error 42501: permission denied for table t_snapshot
\connect owner
REVOKE ALL ON t FROM ann;
\connect ann
SELECT id FROM t FOR SYSTEM_TIME ALL;
> error 42501: permission denied for table t_snapshot
SELECT id FROM t_snapshot;
> error 42501: permission denied for table t_snapshot
\direct
GRANT SELECT ON t TO bob;
\connect bob bob
SELECT count(*) FROM t FOR SYSTEM_TIME ALL;
> count
> 3
\direct
REVOKE SELECT ON t FROM bob;
\connect bob_again bob
SELECT count(*) FROM t FOR SYSTEM_TIME ALL;
> error 42501: permission denied for table t_snapshot

-- A second owner tracks its own tables.
\connect other other_owner
CREATE TABLE mine (id int PRIMARY KEY);
ALTER TABLE mine ADD SYSTEM VERSIONING;
INSERT INTO mine VALUES (1);
> count 1
SELECT * FROM mine FOR SYSTEM_TIME ALL;
> id
> 1

-- Row security decides who reads a version, and never which rows a write touches.
\connect owner
CREATE TABLE docs (id int PRIMARY KEY, tenant text, v int);
INSERT INTO docs VALUES (1, 'ann', 1), (2, 'ann', 1), (3, 'ann', 1), (4, 'bob', 1);
> count 4
GRANT ALL ON docs TO ann, bob;
ALTER TABLE docs ADD SYSTEM VERSIONING;
ALTER TABLE docs ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON docs FOR SELECT USING (EXISTS (SELECT WHERE docs.tenant = current_user));
CREATE POLICY anyone_updates ON docs FOR UPDATE USING (true);
CREATE POLICY anyone_inserts ON docs FOR INSERT WITH CHECK (true);
DELETE FROM docs WHERE id = 2;
> count 1
UPDATE docs SET tenant = 'bob' WHERE id = 3;
> count 1
\connect ann
UPDATE docs SET v = 2;
> count 3
> warning: public.docs was compared whole, because the keys that changed are not known after a write that row-level security would treat otherwise if it returned keys. To capture keys by trigger, run: ALTER TABLE public.docs SET SYSTEM VERSIONING (capture = 'trigger')
UPDATE docs SET v = 3 WHERE id > 0;
> count 1
INSERT INTO docs VALUES (5, 'bob', 1);
> count 1
> warning: public.docs was compared whole, because the keys that changed are not known after a write that row-level security would treat otherwise if it returned keys. To capture keys by trigger, run: ALTER TABLE public.docs SET SYSTEM VERSIONING (capture = 'trigger')
SELECT * FROM docs FOR SYSTEM_TIME ALL ORDER BY id, v;
> id | tenant | v
> 1 | ann | 1
> 1 | ann | 2
> 1 | ann | 3
> 2 | ann | 1
SELECT count(*) FROM docs_snapshot;
> count
> 4
\connect bob
SELECT * FROM docs FOR SYSTEM_TIME ALL ORDER BY id, v;
> id | tenant | v
> 3 | bob | 1
> 3 | bob | 2
> 4 | bob | 1
> 4 | bob | 2
> 5 | bob | 1

-- Where one policy governs reads and writes alike, a write returns its keys as usual.
\connect owner
CREATE TABLE notes (id int PRIMARY KEY, tenant text DEFAULT current_user);
GRANT ALL ON notes TO ann;
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON notes USING (tenant = current_user);
ALTER TABLE notes ADD SYSTEM VERSIONING;
\connect ann
INSERT INTO notes VALUES (1);
> count 1
INSERT INTO notes VALUES (2, 'bob');
> error 42501: new row violates row-level security policy for table "notes"
DELETE FROM notes;
> count 1
SELECT * FROM notes FOR SYSTEM_TIME ALL;
> id | tenant
> 1 | ann

-- Under FORCE, only a role that bypasses row security can tell a hidden row from a deleted one.
\connect owner
ALTER TABLE docs FORCE ROW LEVEL SECURITY;
> error 42501: public.docs forces row-level security on its owner, so hidden rows would be recorded as deleted
>   Hint: Run the statement as a role with BYPASSRLS, or use NO FORCE ROW LEVEL SECURITY.
ALTER TABLE docs DROP SYSTEM VERSIONING;
ALTER TABLE docs FORCE ROW LEVEL SECURITY;
ALTER TABLE docs ADD SYSTEM VERSIONING;
> error 42501: public.docs forces row-level security on its owner, so hidden rows would be recorded as deleted
>   Hint: Run the statement as a role with BYPASSRLS, or use NO FORCE ROW LEVEL SECURITY.
\connect main
ALTER TABLE docs ADD SYSTEM VERSIONING;
\connect ann
UPDATE docs SET v = 4 WHERE id = 1;
> count 1
SELECT v FROM docs FOR SYSTEM_TIME AS OF now();
> v
> 4
