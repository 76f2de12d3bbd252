-- The row-counter check: PostgreSQL's counters show writes that no statement's text does.

CREATE OR REPLACE FUNCTION hindsight.confirmed(tracking_id integer) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  total bigint;
BEGIN
  EXECUTE format('SELECT hindsight.confirmed_%s()', tracking_id) INTO total;
  RETURN total;
END $$;

-- For each tracked table, the changed rows for which no key was captured, and the files that hold it.
-- The counters include earlier and rolled-back work, so only a difference means anything.
CREATE OR REPLACE FUNCTION hindsight.row_counters() RETURNS TABLE (id integer, source regclass, uncaptured bigint, files text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
  RETURN QUERY
  WITH RECURSIVE member AS (
    SELECT t.id, t.source, t.source::oid AS relation FROM hindsight.tracking t
    WHERE t.ended_at IS NULL AND NOT t.is_view AND t.id > 0 AND t.source <> 0 AND t.binding <> 'unproven'
    UNION ALL
    SELECT m.id, m.source, i.inhrelid FROM member m JOIN pg_inherits i ON i.inhparent = m.relation
  )
  SELECT m.id, m.source,
         sum(pg_stat_get_xact_tuples_inserted(m.relation) + pg_stat_get_xact_tuples_updated(m.relation)
             + pg_stat_get_xact_tuples_deleted(m.relation))::bigint
           - (SELECT sum(cardinality(hindsight.captured_keys('hindsight.written_' || m.id, part)::text[]))
              FROM generate_series(0, hindsight.last_part('hindsight.written_' || m.id)) AS part)
           - CASE WHEN hindsight.has_captured_keys('hindsight.guessed_' || m.id) THEN hindsight.confirmed(m.id) ELSE 0 END,
         string_agg(pg_relation_filenode(m.relation)::text, ' ' ORDER BY m.relation)
  FROM member m
  GROUP BY m.id, m.source;
END $$;

-- The same count for each history, by tracking id. Hindsight clears the baseline after writes of its own.
CREATE OR REPLACE FUNCTION hindsight.history_writes() RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (SELECT jsonb_object_agg(id, pg_stat_get_xact_tuples_inserted(history) + pg_stat_get_xact_tuples_updated(history)
                                      + pg_stat_get_xact_tuples_deleted(history))
          FROM hindsight.periods WHERE ended_at IS NULL AND installation = (SELECT hindsight.installation()));
END $$;

CREATE OR REPLACE FUNCTION hindsight.find_edits() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  baseline jsonb := nullif(current_setting('hindsight.history_baseline', true), '');
  writes jsonb := CASE WHEN baseline IS NOT NULL THEN hindsight.history_writes() END;
BEGIN
  IF writes <> baseline THEN
    PERFORM hindsight.report_edit(key::integer) FROM jsonb_each(writes) WHERE value <> baseline -> key;
    PERFORM set_config('hindsight.history_baseline', writes::text, true);
  END IF;
END $$;

CREATE OR REPLACE FUNCTION hindsight.merged_blindly() RETURNS boolean LANGUAGE sql
RETURN pg_catalog.current_setting('hindsight.merged', true) = 'true'
  AND pg_catalog.current_setting('transaction_isolation') IN ('repeatable read', 'serializable');

CREATE OR REPLACE FUNCTION hindsight.start_counter_check() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF coalesce(current_setting('hindsight.baseline', true), '') = '' THEN
    PERFORM set_config('hindsight.baseline',
      coalesce(jsonb_object_agg(a.source::oid, jsonb_build_array(a.uncaptured, a.files)), '{}')::text, true)
    FROM hindsight.row_counters() a;
    PERFORM set_config('hindsight.history_baseline', hindsight.history_writes()::text, true);
  END IF;
END $$;

-- The tables that changed since the check began in ways that their captured keys do not explain.
-- A missing baseline went with a savepoint, and the writes with it, unless the caller expects one.
CREATE OR REPLACE FUNCTION hindsight.uncaptured_writes(expected boolean)
RETURNS TABLE (id integer, source text, replaced boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  baseline jsonb := nullif(current_setting('hindsight.baseline', true), '');
BEGIN
  PERFORM hindsight.find_edits();
  RETURN QUERY
  SELECT a.id, a.source::text,
         coalesce(baseline -> a.source::oid::text ->> 1 <> a.files, false) AND EXISTS (
           SELECT FROM pg_locks l
           WHERE l.pid = pg_backend_pid() AND l.mode = 'AccessExclusiveLock'
             AND pg_relation_filenode(l.relation)::text = ANY (string_to_array(a.files, ' ')))
  FROM hindsight.row_counters() a
  WHERE (expected OR baseline IS NOT NULL) AND NOT hindsight.has_triggers(a.id)
    AND (baseline -> a.source::oid::text IS DISTINCT FROM jsonb_build_array(a.uncaptured, a.files)
         OR NOT current_setting('track_counts')::boolean);
END $$;

-- For code that captures keys without writing their rows. They could hide an uncaptured write from the check.
CREATE OR REPLACE FUNCTION hindsight.distrust_counts(source regclass) RETURNS text
LANGUAGE sql SET search_path = pg_catalog, pg_temp
RETURN set_config('hindsight.baseline',
                  (nullif(current_setting('hindsight.baseline', true), '')::jsonb - source::oid::text)::text, true);
