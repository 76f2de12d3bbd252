-- The keys of a table's or a partition's own rows. It runs with its caller's rights.
CREATE FUNCTION hindsight.keys_1(relation regclass) RETURNS SETOF text
LANGUAGE plpgsql SET row_security = off SET jit = off
SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY'
AS $body1$
BEGIN
  PERFORM set_config('search_path', hindsight.relation_path(1, relation), true);
  RETURN QUERY EXECUTE
    $body$SELECT batch FROM (SELECT btrim(array_agg(key)::text, '{}') FROM (SELECT *, row_number() OVER () FROM (SELECT ROW(s.id)::hindsight.key_1::text FROM ONLY $body$ || relation || $body$ AS s) AS keys) AS numbered (key, n) GROUP BY n / 10000) AS batches (batch)$body$;
END
$body1$;

-- Before a TRUNCATE, whose role need not be able to read the table.
CREATE FUNCTION hindsight.capture_all_1(relation regclass) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $body$
DECLARE
  -- NULL if the tracking is later than this transaction's snapshot.
  is_part boolean := hindsight.is_part_of(relation, (hindsight.entry(1)).period.source);
BEGIN
  IF NOT is_part THEN
    RETURN;
  ELSIF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    -- It removes rows that were committed after the snapshot, whose versions this transaction cannot see.
    RAISE feature_not_supported USING
      MESSAGE = format('TRUNCATE of the tracked table %s cannot be recorded above READ COMMITTED', 'public.accounts'),
      HINT = 'Use DELETE, or truncate it in autocommit or a READ COMMITTED transaction.';
  ELSIF is_part AND hindsight.queues_before_truncate() THEN
    PERFORM hindsight.enqueue(1, batch, false) FROM hindsight.keys_1(relation) AS batch;
  END IF;
END
$body$;
GRANT EXECUTE ON FUNCTION hindsight.capture_all_1 TO PUBLIC;

-- For a transaction that is recorded row by row: takes back what it has recorded for these keys so far, so that only
-- its net effect counts. It runs with its caller's rights.
CREATE FUNCTION hindsight.undo_versions_1(keys hindsight.key_1[], clock timestamp with time zone) RETURNS void
LANGUAGE plpgsql SET jit = off AS $body$
#variable_conflict use_variable
BEGIN
  DELETE FROM public.accounts_snapshot AS h USING unnest(keys) AS k
  WHERE h.id = k.k1 AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND h.dbt_valid_from = clock AND hindsight.is_own_row(h.xmin);
  UPDATE public.accounts_snapshot AS h
  SET dbt_valid_to = NULL::timestamp with time zone
  FROM unnest(keys) AS k
  WHERE h.id = k.k1 AND COALESCE(h.dbt_valid_to, 'infinity') = clock AND hindsight.is_own_row(h.xmin);
END
$body$;

CREATE OR REPLACE FUNCTION public.hindsight_writes_accounts() RETURNS trigger
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
AS $body$
DECLARE
  keys text;
  old_keys text;
  tracking regproc;
BEGIN
  BEGIN
    -- This fails if the tracking is not in this database, and what follows can fail if the table was altered directly.
    tracking := 'hindsight.capture_all_1'::regproc;
    IF current_setting('session_replication_role') = 'replica' THEN
      IF hindsight.is_subscribed('public.accounts_snapshot') THEN
        RETURN NULL;
      END IF;
      PERFORM hindsight.check_deferring();
    END IF;

    IF TG_LEVEL = 'STATEMENT' AND TG_OP = 'UPDATE' THEN
      SELECT btrim(ARRAY(SELECT ROW(s.id)::hindsight.key_1 FROM new_rows AS s LIMIT 10000)::text, '{}'),
             btrim(ARRAY(SELECT ROW(s.id)::hindsight.key_1 FROM old_rows AS s LIMIT 10000)::text, '{}')
      INTO keys, old_keys;
    ELSIF TG_LEVEL = 'ROW' THEN
      keys := CASE WHEN TG_OP <> 'DELETE' THEN btrim(ARRAY[ROW(NEW.id)::hindsight.key_1]::text, '{}') END;
      old_keys := CASE WHEN TG_OP <> 'INSERT' THEN btrim(ARRAY[ROW(OLD.id)::hindsight.key_1]::text, '{}') END;
    ELSIF TG_OP = 'INSERT' THEN
      keys := btrim(ARRAY(SELECT ROW(s.id)::hindsight.key_1 FROM new_rows AS s LIMIT 10000)::text, '{}');
    ELSIF TG_OP = 'DELETE' THEN
      keys := btrim(ARRAY(SELECT ROW(s.id)::hindsight.key_1 FROM old_rows AS s LIMIT 10000)::text, '{}');
    ELSIF TG_WHEN = 'BEFORE' THEN
      PERFORM hindsight.capture_all_1(TG_RELID);
    ELSE
      PERFORM hindsight.enqueue(1, '', true) WHERE NOT hindsight.queues_before_truncate();
    END IF;

    IF TG_LEVEL = 'STATEMENT' AND greatest(octet_length(keys), octet_length(old_keys)) >= 40000 - 1 THEN
      IF TG_OP = 'UPDATE' THEN
        PERFORM hindsight.enqueue(1, batch, false)
        FROM (SELECT btrim(array_agg(key)::text, '{}') FROM (SELECT *, row_number() OVER () FROM (
          SELECT ROW(s.id)::hindsight.key_1::text FROM new_rows AS s
          UNION ALL (SELECT ROW(s.id)::hindsight.key_1::text FROM old_rows AS s
                     EXCEPT SELECT ROW(s.id)::hindsight.key_1::text FROM new_rows AS s)
        ) AS keys) AS numbered (key, n) GROUP BY n / 10000) AS batches (batch);
      ELSIF TG_OP = 'INSERT' THEN
        PERFORM hindsight.enqueue(1, batch, false)
        FROM (SELECT btrim(array_agg(key)::text, '{}') FROM (SELECT *, row_number() OVER () FROM (SELECT ROW(s.id)::hindsight.key_1::text FROM new_rows AS s) AS keys) AS numbered (key, n) GROUP BY n / 10000) AS batches (batch);
      ELSE
        PERFORM hindsight.enqueue(1, batch, false)
        FROM (SELECT btrim(array_agg(key)::text, '{}') FROM (SELECT *, row_number() OVER () FROM (SELECT ROW(s.id)::hindsight.key_1::text FROM old_rows AS s) AS keys) AS numbered (key, n) GROUP BY n / 10000) AS batches (batch);
      END IF;
      RETURN NULL;
    END IF;
  EXCEPTION WHEN syntax_error_or_access_rule_violation OR invalid_schema_name OR data_exception THEN
    IF to_regproc('hindsight.capture_all_1') IS NULL THEN
      -- As hindsight.warn_or_refuse, which may be missing too.
      IF nullif(current_setting('hindsight.strict', true), '')::boolean THEN
        RAISE object_not_in_prerequisite_state USING
          MESSAGE = format('%s was restored or replaced directly, so its writes would not be recorded, and hindsight.strict is on', TG_RELID::regclass),
          HINT = format('Have its owner run SNAPSHOT %s.', TG_RELID::regclass);
      END IF;
      RAISE WARNING '%.% was restored or replaced directly, and is not recorded until its owner runs: SNAPSHOT %.%',
        quote_ident(TG_TABLE_SCHEMA), quote_ident(TG_TABLE_NAME), quote_ident(TG_TABLE_SCHEMA), quote_ident(TG_TABLE_NAME);
    ELSE
      PERFORM hindsight.enqueue(1, '', true);
    END IF;
    RETURN NULL;
  END;

  -- Outside the block, where a write would take a subtransaction's id.
  IF keys <> '' OR old_keys <> '' THEN
    keys := hindsight.queue_keys(1, concat_ws(',', keys, nullif(old_keys, keys)));
  END IF;
  RETURN NULL;
END
$body$;