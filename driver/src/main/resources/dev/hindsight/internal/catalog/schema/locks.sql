-- Advisory locks. The first of their two numbers stands for a table. The second is 1 for recorders
-- that pass its gates by, 2 for those that need everyone at the gates, above that a recorder's transaction,
-- and below zero the second in which it began to record.

-- Not the bare oid, which applications use for locks of their own. The number is "hind" in ASCII.
CREATE OR REPLACE FUNCTION hindsight.lock_key(source regclass) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN source::oid::integer # 1751740004;

-- Whether this transaction may rely on its row locks alone. It never waits.
CREATE OR REPLACE FUNCTION hindsight.unopposed(source regclass) RETURNS boolean LANGUAGE sql
RETURN CASE WHEN NOT pg_catalog.pg_try_advisory_xact_lock_shared(hindsight.lock_key(source), 1) THEN false
            WHEN pg_catalog.pg_try_advisory_lock(hindsight.lock_key(source), 2)
            THEN pg_catalog.pg_advisory_unlock(hindsight.lock_key(source), 2)
            ELSE false END;

-- Waits until a lock's present holders have let go. Undoing the block releases it again.
CREATE OR REPLACE FUNCTION hindsight.wait_out(key integer, number integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_catalog.pg_advisory_xact_lock(key, number);
  RAISE SQLSTATE 'HS000';
EXCEPTION WHEN SQLSTATE 'HS000' THEN
END $$;

-- For a recorder of rows that it has not locked: sends every other to the gates until it commits.
CREATE OR REPLACE FUNCTION hindsight.oppose(source regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_catalog.pg_advisory_xact_lock_shared(hindsight.lock_key(source), 2);
  PERFORM hindsight.wait_out(hindsight.lock_key(source), 1);
END $$;

-- Tells readers, from before the clock is read until the commit, that versions are on their way, and
-- from which second on. It is always true.
CREATE OR REPLACE FUNCTION hindsight.stamping(source regclass) RETURNS boolean LANGUAGE sql
RETURN pg_catalog.num_nulls(
  pg_catalog.pg_try_advisory_xact_lock_shared(
    hindsight.lock_key(source), (1600000001 - pg_catalog.date_part('epoch', pg_catalog.clock_timestamp()))::integer),
  pg_catalog.pg_try_advisory_xact_lock(
    hindsight.lock_key(source), (pg_catalog.pg_current_xact_id()::text::bigint % 2147483645 + 3)::integer)) = 0;

-- Waits for those that may start by the latest time of a query, which is NULL if it is not known. Gives
-- the time before which a snapshot taken afterwards misses none. Both are seconds since 1970.
CREATE OR REPLACE FUNCTION hindsight.settle(sources regclass[], latest numeric) RETURNS numeric
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  settled numeric := extract(epoch FROM clock_timestamp());
  recorder record;
BEGIN
  FOR recorder IN
    SELECT l.classid::integer AS key, max(l.objid::integer) AS number,
           1600000000 - max(l.objid::integer) FILTER (WHERE l.objid::integer < 0) AS since
    FROM pg_locks l
    WHERE l.locktype = 'advisory' AND l.objsubid = 2 AND l.granted AND l.pid IS DISTINCT FROM pg_backend_pid()
      AND l.classid::integer = ANY (ARRAY(SELECT hindsight.lock_key(source) FROM unnest(sources) AS source))
      AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
    GROUP BY l.classid, l.virtualtransaction
    HAVING max(l.objid::integer) > 2
  LOOP
    IF recorder.since > latest THEN
      settled := least(settled, recorder.since);
    ELSE
      PERFORM hindsight.wait_out(recorder.key, recorder.number);
    END IF;
  END LOOP;
  RETURN settled;
END $$;

-- Takes a writer's lock on a table, if it still has this name.
CREATE OR REPLACE FUNCTION hindsight.await_migrations(source text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF (SELECT relkind IN ('r', 'p') FROM pg_catalog.pg_class WHERE oid = pg_catalog.to_regclass(source)) THEN
    EXECUTE pg_catalog.format('LOCK TABLE %s IN ROW EXCLUSIVE MODE', source::regclass);
  END IF;
EXCEPTION WHEN undefined_table OR invalid_schema_name OR insufficient_privilege THEN
END $$;
