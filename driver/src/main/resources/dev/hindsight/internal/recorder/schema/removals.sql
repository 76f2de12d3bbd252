-- What purges and erasures have taken from a history.

-- Versions that ended before this time may be gone.
CREATE TABLE IF NOT EXISTS hindsight.purge_horizons (
  history      text NOT NULL CHECK (cardinality(parse_ident(history)) = 2),
  before       timestamptz NOT NULL,
  history_oid  oid NOT NULL DEFAULT 0,
  installation text NOT NULL DEFAULT ''
);
ALTER TABLE hindsight.purge_horizons REPLICA IDENTITY FULL;
-- Each query of the past reads this table. Under enable_seqscan = off, one that had to scan it would be compiled.
CREATE INDEX IF NOT EXISTS purge_horizons_all ON hindsight.purge_horizons (history_oid, installation, history, before);

-- Users' views depend on this.
CREATE OR REPLACE VIEW hindsight.purges AS
SELECT (CASE WHEN installation = (SELECT hindsight.installation()) AND pg_catalog.pg_relation_filenode(history_oid) IS NOT NULL
             THEN history_oid ELSE hindsight.relation(history) END)::regclass AS history,
       before
FROM hindsight.purge_horizons;

CREATE OR REPLACE FUNCTION hindsight.log_purge(history regclass, horizon timestamptz) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT has_table_privilege(hindsight.role(), history, 'DELETE') THEN
    RAISE insufficient_privilege USING MESSAGE = format('permission denied for table %s', history);
  END IF;
  PERFORM hindsight.bind(true);
  WITH earlier AS (
    DELETE FROM hindsight.purge_horizons h
    WHERE h.history_oid = log_purge.history AND h.installation = hindsight.installation() RETURNING h.before)
  INSERT INTO hindsight.purge_horizons
  SELECT log_purge.history, greatest(horizon, max(before)), log_purge.history, hindsight.installation() FROM earlier;
END $$;

-- Users' views depend on this.
CREATE OR REPLACE FUNCTION hindsight.refuse_purged(history regclass, earliest text) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
  RAISE object_not_in_prerequisite_state USING
    MESSAGE = pg_catalog.format('that time has been purged from %s: the earliest that it covers is %s', history, earliest),
    HINT = 'Ask for a later time, or read what is left with FOR SYSTEM_TIME ALL.';
END $$;

-- Holds no key and no value.
CREATE TABLE IF NOT EXISTS hindsight.erasure_log (
  erased_at  timestamptz NOT NULL,
  source     text NOT NULL,            -- the table's present name
  table_name text NOT NULL,
  role       text NOT NULL,
  actor      text,
  keys       bigint NOT NULL,
  live_keys  bigint NOT NULL,
  versions   bigint NOT NULL
);
ALTER TABLE hindsight.erasure_log REPLICA IDENTITY FULL;

CREATE OR REPLACE VIEW hindsight.erasures WITH (security_barrier) AS
SELECT erased_at, table_name, role, actor, keys, live_keys, versions FROM hindsight.erasure_log
WHERE pg_catalog.has_table_privilege(hindsight.relation(source), 'SELECT')
   OR pg_catalog.has_table_privilege('hindsight.erasure_log'::regclass, 'SELECT');

CREATE OR REPLACE FUNCTION hindsight.log_erasure(source regclass, keys bigint, live_keys bigint, versions bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT pg_has_role(session_user, (SELECT relowner FROM pg_class WHERE oid = source), 'MEMBER') THEN
    RAISE insufficient_privilege USING MESSAGE = format('must be owner of table %s', source);
  END IF;
  INSERT INTO hindsight.erasure_log
  VALUES (clock_timestamp(), source::text, source::text, hindsight.role(), hindsight.actor(), keys, live_keys, versions);
  PERFORM hindsight.bind(true);
  UPDATE hindsight.periods p SET erased_at = clock_timestamp()
  WHERE live_keys > 0 AND p.ended_at IS NULL AND hindsight.relation(p.source_name) = log_erasure.source;
END $$;

-- A live row whose past was erased looks as if it had not existed, and a restore would delete it.
CREATE OR REPLACE FUNCTION hindsight.may_delete_since(tracking_id integer, at timestamptz) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  present hindsight.periods := (hindsight.entry(tracking_id)).period;
BEGIN
  IF EXISTS (SELECT FROM hindsight.periods_of(present) p WHERE p.erased_at > at) THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('the past of live rows of %s has been erased since, so RESTORE cannot tell which rows to delete',
                       present.source::regclass),
      HINT = 'Leave out the rows that DRY RUN would delete with WHERE, and delete those that you want gone yourself.';
  END IF;
  RETURN true;
END $$;
