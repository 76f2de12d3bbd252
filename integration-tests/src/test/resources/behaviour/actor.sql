-- track_actor.
CREATE TABLE t (id int PRIMARY KEY, v int); GRANT ALL ON t TO ann, bob;
INSERT INTO t VALUES (1, 10);
> count 1
ALTER TABLE t ADD SYSTEM VERSIONING;
ALTER TABLE t SET SYSTEM VERSIONING (track_actor = 'true', hard_deletes = 'new_record');
\connect ann ann
SET hindsight.actor = 'web: o''brien';
UPDATE t SET v = 11;
> count 1
BEGIN;
SET LOCAL hindsight.actor = 'support-7';
DELETE FROM t;
> count 1
COMMIT;
RESET hindsight.actor;
INSERT INTO t VALUES (2, 20);
> count 1
\connect main
SET ROLE bob;
UPDATE t SET v = 21;
> count 1
SELECT *, hindsight_opened_role, hindsight_opened_actor, hindsight_closed_role, hindsight_closed_actor FROM t FOR SYSTEM_TIME ALL ORDER BY v;
> id | v | hindsight_opened_role | hindsight_opened_actor | hindsight_closed_role | hindsight_closed_actor
> 1 | 10 | NULL | NULL | ann | web: o'brien
> 1 | 11 | ann | web: o'brien | ann | support-7
> 2 | 20 | ann | NULL | bob | NULL
> 2 | 21 | bob | NULL | NULL | NULL
RESET ROLE;
SELECT hindsight_opened_role, hindsight_opened_actor FROM t_snapshot WHERE dbt_is_deleted = 'True';
> hindsight_opened_role | hindsight_opened_actor
> ann | support-7

-- Turned off, it keeps what it has recorded.
ALTER TABLE t SET SYSTEM VERSIONING (track_actor = false);
UPDATE t SET v = 22;
> count 1
SELECT v, hindsight_opened_role, hindsight_closed_role FROM t_snapshot WHERE id = 2 ORDER BY v;
> v | hindsight_opened_role | hindsight_closed_role
> 20 | ann | bob
> 21 | bob | NULL
> 22 | NULL | NULL
ALTER TABLE t SET SYSTEM VERSIONING (track_actor = 'yes');
> error 22023: "yes" is not a value of track_actor
>   Hint: Did you mean true? The choices are false, true.
