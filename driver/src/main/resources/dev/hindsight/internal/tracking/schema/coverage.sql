-- What a history no longer holds, and which times it can give back.

-- Versions that ended before this time may be gone.
CREATE TABLE hindsight.purges (history regclass PRIMARY KEY, before timestamptz NOT NULL);

CREATE VIEW hindsight.own_purges WITH (security_barrier, check_option = cascaded) AS
SELECT * FROM hindsight.purges p
WHERE EXISTS (
  SELECT FROM pg_catalog.pg_class c
  WHERE c.oid = p.history AND pg_catalog.pg_has_role(c.relowner, 'USAGE'));

-- Users' views depend on this.
CREATE FUNCTION hindsight.refuse_purged(history regclass, earliest text) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
  RAISE object_not_in_prerequisite_state USING
    MESSAGE = pg_catalog.format('that time has been purged from %s: the earliest that it covers is %s', history, earliest),
    HINT = 'Ask for a later time, or read what is left with FOR SYSTEM_TIME ALL.';
END $$;

-- Refuses a time at which the history cannot tell what the table held. Otherwise gives the present
-- columns that the table had then.
CREATE FUNCTION hindsight.restorable(tracking_id integer, at timestamptz) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  present hindsight.tracking := (SELECT t FROM hindsight.tracking t WHERE t.id = tracking_id);
  past hindsight.tracking := (
    SELECT t FROM hindsight.tracking t
    WHERE t.history = present.history AND t.started_at <= at AND at < coalesce(t.ended_at, clock_timestamp())
    ORDER BY t.id DESC LIMIT 1);
  known text[];
BEGIN
  IF NOT present.complete OR NOT past.complete THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('the history of %s cannot tell what it held, because its settings %s', present.source,
                       CASE WHEN present.complete THEN 'left changes out at that time' ELSE 'leave changes out' END),
      HINT = 'RESTORE needs deletes to be recorded and every column to be checked. Copy what you need from FOR SYSTEM_TIME AS OF.';
  END IF;
  IF past.id IS NULL THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('the history of %s does not cover %s', present.source, coalesce(at::text, 'a NULL time')),
      HINT = format('Give a time at which it was tracked: %s.', (
        SELECT coalesce(string_agg(format('from %s to %s', lower(span), coalesce(upper(span)::text, 'now')), ', '), 'there is none yet')
        FROM unnest((SELECT range_agg(tstzrange(t.started_at, t.ended_at)) FROM hindsight.tracking t
                     WHERE t.history = present.history AND t.started_at < coalesce(t.ended_at, 'infinity'))) AS span));
  END IF;
  IF EXISTS (SELECT FROM pg_inherits JOIN pg_class c ON c.oid = inhparent WHERE c.oid = present.source AND c.relkind = 'r') THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('the history of %s does not tell its own rows from those of the tables that inherit from it', present.source),
      HINT = 'Copy what you need from FOR SYSTEM_TIME AS OF into the right table.';
  END IF;
  known := ARRAY(SELECT name FROM unnest(present.column_names, present.column_since) AS c (name, since) WHERE since <= past.id);
  IF known <> present.column_names THEN
    RAISE WARNING 'these columns were added or converted since, and are not restored: %',
      (SELECT string_agg(quote_ident(name), ', ') FROM unnest(present.column_names) AS name WHERE name <> ALL (known));
  END IF;
  IF present.options ->> 'updated_at' IS NOT NULL THEN
    RAISE WARNING '% is restored by the times in its updated_at, which need not be those of its commits', present.source;
  END IF;
  RETURN known;
END $$;

-- Holds no key and no value.
CREATE TABLE hindsight.erasure_log (
  erased_at  timestamptz NOT NULL,
  source     regclass NOT NULL,
  table_name text NOT NULL,
  role       text NOT NULL,
  actor      text,
  keys       bigint NOT NULL,
  live_keys  bigint NOT NULL,
  versions   bigint NOT NULL
);

CREATE VIEW hindsight.erasures WITH (security_barrier) AS
SELECT erased_at, table_name, role, actor, keys, live_keys, versions FROM hindsight.erasure_log
WHERE pg_catalog.has_table_privilege(source, 'SELECT')
   OR pg_catalog.has_table_privilege('hindsight.erasure_log'::regclass, 'SELECT');

CREATE FUNCTION hindsight.log_erasure(source regclass, keys bigint, live_keys bigint, versions bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT pg_has_role(session_user, (SELECT relowner FROM pg_class WHERE oid = source), 'MEMBER') THEN
    RAISE insufficient_privilege USING MESSAGE = format('must be owner of table %s', source);
  END IF;
  INSERT INTO hindsight.erasure_log
  VALUES (clock_timestamp(), source, source::text, hindsight.role(), hindsight.actor(), keys, live_keys, versions);
END $$;

-- A live row whose past was erased looks as if it had not existed, and a restore would delete it.
CREATE FUNCTION hindsight.may_delete_since(tracking_id integer, at timestamptz) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  erased regclass := (
    SELECT e.source FROM hindsight.erasure_log e JOIN hindsight.tracking t USING (source)
    WHERE t.id = tracking_id AND e.erased_at > at AND e.live_keys > 0 AND has_any_column_privilege(hindsight.role(), e.source, 'SELECT')
    LIMIT 1);
BEGIN
  IF erased IS NOT NULL THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('the past of live rows of %s has been erased since, so RESTORE cannot tell which rows to delete', erased),
      HINT = 'Leave out the rows that DRY RUN would delete with WHERE, and delete those that you want gone yourself.';
  END IF;
  RETURN true;
END $$;
