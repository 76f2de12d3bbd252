CREATE TYPE hindsight.key_1 AS (k1 integer);

CREATE UNLOGGED TABLE hindsight.gate_1 (k1 integer, writer xid8 NOT NULL, PRIMARY KEY (k1)) WITH (fillfactor = 70);

CREATE TYPE hindsight.inputs_1 AS (id integer);

CREATE FUNCTION hindsight.note_1(text, hindsight.inputs_1)
RETURNS boolean LANGUAGE sql
RETURN hindsight.stash('hindsight.' || $1 || '_1',
                       concat('"(', ($2).id, ')"'));

CREATE FUNCTION hindsight.batches_1(whole boolean) RETURNS SETOF hindsight.key_1[] LANGUAGE plpgsql AS $body$#variable_conflict use_variable
DECLARE
  key hindsight.key_1;
  keys hindsight.key_1[] := '{}';
BEGIN
  IF whole THEN
    FOR key IN SELECT k1 FROM hindsight.gate_1 WHERE writer = pg_current_xact_id() LOOP
      keys := keys || key;
      IF cardinality(keys) = 20000 THEN
        RETURN NEXT keys;
        keys := '{}';
      END IF;
    END LOOP;
    IF cardinality(keys) > 0 THEN
      RETURN NEXT keys;
    END IF;
    RETURN;
  END IF;
  IF hindsight.holds_keys('hindsight.written_1') THEN
    FOR part IN 0..hindsight.spilled('hindsight.written_1') LOOP
      RETURN NEXT hindsight.stashed('hindsight.written_1', part)::hindsight.key_1[];
    END LOOP;
  END IF;
  IF hindsight.holds_keys('hindsight.guessed_1') THEN
    RETURN QUERY SELECT hindsight.stashed('hindsight.guessed_1', n)::hindsight.key_1[] FROM generate_series(0, hindsight.spilled('hindsight.guessed_1')) AS n;
  END IF;
  IF hindsight.holds_keys('hindsight.seen_1') THEN
    RETURN QUERY SELECT gone.batch FROM (SELECT hindsight.stashed('hindsight.seen_1', n)::hindsight.key_1[] FROM generate_series(0, hindsight.spilled('hindsight.seen_1')) AS n) AS part (batch), LATERAL (
      SELECT array_agg(k) FROM unnest(part.batch) AS k
      WHERE NOT EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0)) AS gone (batch)
    WHERE gone.batch IS NOT NULL;
  END IF;
END
$body$;

CREATE FUNCTION hindsight.compare_1() RETURNS void SET plan_cache_mode = force_custom_plan SET enable_seqscan = on SET enable_hashagg = on LANGUAGE plpgsql AS $body$BEGIN
  -- TRUNCATE and rewrites ignore snapshots: after another's, an old snapshot sees no rows.
  PERFORM FROM public.accounts WHERE false;
  IF EXISTS (
    SELECT FROM pg_class AS c
    WHERE c.oid = ANY (ARRAY(SELECT relid FROM pg_partition_tree('public.accounts')) || 'public.accounts'::regclass)
      AND c.relfilenode <> pg_relation_filenode(c.oid)
  ) THEN
    RAISE serialization_failure USING
      MESSAGE = format('%s was truncated or rewritten after this transaction began', 'public.accounts'),
      HINT = 'Retry the transaction.';
  END IF;
  IF hindsight.merged_blindly() THEN
    PERFORM FROM public.accounts AS s
    WHERE s.xmax <> '0' AND EXISTS (
      SELECT FROM (SELECT currtid2(s.tableoid::regclass::text, s.ctid) OFFSET 0) AS latest (place), public.accounts AS n
      WHERE n.ctid = latest.place AND n.tableoid = s.tableoid OFFSET 0)
    FOR SHARE OF s SKIP LOCKED;
  END IF;
  INSERT INTO hindsight.gate_1 AS gate
  SELECT DISTINCT k.*, pg_current_xact_id() FROM (
    SELECT COALESCE(s."hindsight k1", h."hindsight k1")
    FROM (SELECT true AS "hindsight present", s.id AS "hindsight k1", s.* FROM public.accounts AS s) AS s
    FULL JOIN (SELECT h.tableoid, h.id AS "hindsight k1", h.* FROM public.accounts_snapshot AS h WHERE COALESCE(h.dbt_valid_to, 'infinity') = 'infinity') AS h ON s."hindsight k1" = h."hindsight k1"
    WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR (s.email IS DISTINCT FROM h.email
             OR s.seen IS DISTINCT FROM h.seen)
  ) AS k (k1)
  WHERE num_nulls(k1) = 0
  ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
END
$body$;

CREATE FUNCTION hindsight.require_keys_1() RETURNS void SET plan_cache_mode = force_custom_plan SET enable_seqscan = on SET enable_hashagg = on LANGUAGE plpgsql AS $body$BEGIN
  IF EXISTS (SELECT FROM public.accounts AS s WHERE s.id IS NULL) THEN
    RAISE not_null_violation USING
      MESSAGE = format('NULL key in %s: a row has no value for (%s)', 'public.accounts', 'id'),
      HINT = 'Every row of a tracked table needs a key. Give it one, or choose another unique_key.';
  END IF;
END
$body$;

CREATE FUNCTION hindsight.order_1(whole boolean, fit text, first_call boolean, gates_only boolean) RETURNS text LANGUAGE plpgsql AS $body$#variable_conflict use_variable
BEGIN
  IF NOT (whole OR hindsight.holds_keys('hindsight.written_1') OR hindsight.holds_keys('hindsight.guessed_1')) THEN
    RETURN NULL;
  END IF;
  IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    IF NOT EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = 1) THEN
      RAISE serialization_failure USING
        MESSAGE = format('the tracking of %s changed after this transaction began', 'public.accounts'),
        HINT = 'Retry the transaction.';
    END IF;
  END IF;

  IF fit IS NULL OR fit NOT IN ('unique', 'exact') THEN
    fit := hindsight.fit(1);
    IF fit <> 'exact' AND NOT gates_only THEN
      RAISE WARNING USING MESSAGE = format(
        '%s was altered directly, and %s until its owner runs: ALTER TABLE %s %s',
        'public.accounts',
        CASE fit WHEN 'broken' THEN 'is not recorded' ELSE 'may be recorded only in part' END,
        (SELECT t.source FROM hindsight.tracking AS t WHERE t.id = 1), 'SET SYSTEM VERSIONING (strategy = ''check'')');
    END IF;
    IF fit = 'broken' THEN
      RETURN NULL;
    END IF;
  END IF;

  IF first_call AND (whole OR hindsight.holds_keys('hindsight.guessed_1') OR hindsight.holds_keys('hindsight.seen_1')) THEN
    IF whole OR hindsight.holds_keys('hindsight.guessed_1') OR EXISTS (SELECT gone.batch FROM (SELECT hindsight.stashed('hindsight.seen_1', n)::hindsight.key_1[] FROM generate_series(0, hindsight.spilled('hindsight.seen_1')) AS n) AS part (batch), LATERAL (
      SELECT array_agg(k) FROM unnest(part.batch) AS k
      WHERE NOT EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0)) AS gone (batch)
    WHERE gone.batch IS NOT NULL) THEN
      PERFORM hindsight.oppose('public.accounts');
    END IF;
  END IF;
  -- A key's gate row lets one transaction at a time record it, and gives a serialization
  -- failure to one whose snapshot is older than the key's last version.
  IF NOT whole THEN
    INSERT INTO hindsight.gate_1 AS gate
    SELECT DISTINCT k.*, pg_current_xact_id()
    FROM hindsight.batches_1(false) AS batch, unnest(batch) AS k
    WHERE num_nulls(k1) = 0
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  ELSIF first_call THEN
    PERFORM hindsight.compare_1();
  END IF;
  RETURN fit;
END
$body$;

CREATE FUNCTION hindsight.confirmed_1() RETURNS bigint SECURITY DEFINER SET row_security = off SET jit = off SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_memoize = off SET enable_hashagg = off LANGUAGE plpgsql AS $body$BEGIN
  RETURN (
    SELECT count(*)
    FROM (SELECT DISTINCT k.* FROM (SELECT hindsight.stashed('hindsight.guessed_1', n)::hindsight.key_1[] FROM generate_series(0, hindsight.spilled('hindsight.guessed_1')) AS n) AS part (batch), unnest(batch) AS k) AS k
    LEFT JOIN LATERAL (
      SELECT true AS "hindsight present", s.* FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0
    ) AS s ON true
    LEFT JOIN LATERAL (
      SELECT h.tableoid, h.* FROM public.accounts_snapshot AS h WHERE h.id = k.k1 AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' LIMIT 1
    ) AS h ON true
    WHERE has_any_column_privilege(hindsight.role(), 'public.accounts', 'SELECT')
      AND CASE WHEN s."hindsight present" THEN h.tableoid IS NULL OR (s.id IS DISTINCT FROM h.id
             OR s.email IS DISTINCT FROM h.email
             OR s.seen IS DISTINCT FROM h.seen)
               ELSE h.tableoid IS NOT NULL
                 OR ROW(k.*)::text IN (SELECT unnest(batch)::text FROM (SELECT hindsight.stashed('hindsight.written_1', n)::hindsight.key_1[] FROM generate_series(0, hindsight.spilled('hindsight.written_1')) AS n) AS part (batch)) END);
END
$body$;

CREATE FUNCTION hindsight.versions_1(keys hindsight.key_1[], clock timestamp with time zone, gated boolean, check_keys boolean, counts bigint[]) RETURNS bigint[] LANGUAGE plpgsql AS $body$#variable_conflict use_variable
DECLARE
  open_keys bigint := cardinality(keys);
  n bigint;
  duplicate text;
BEGIN
  IF check_keys THEN
    SELECT concat_ws('|', k.k1::varchar) INTO duplicate
    FROM (SELECT DISTINCT * FROM unnest(keys)) AS k, LATERAL (SELECT * FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0) AS s
    GROUP BY k.k1 HAVING count(*) > 1 LIMIT 1;
    IF FOUND THEN
      RAISE unique_violation USING
        MESSAGE = format('duplicate key in %s: more than one row has (%s) = (%s)',
                         'public.accounts', 'id', duplicate),
        HINT = 'A tracked table needs one row a key. Remove the duplicate, or choose another unique_key.';
    END IF;
  END IF;

  -- Rows that changed.
  WITH closed AS (
    UPDATE public.accounts_snapshot AS last SET dbt_valid_to = GREATEST(clock, h.dbt_valid_from + interval '1 microseconds')
    FROM unnest(keys) AS k, LATERAL (SELECT * FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0) AS s,
         LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.accounts_snapshot AS h WHERE h.id = k.k1
                  ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
    WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND (s.email IS DISTINCT FROM h.email
             OR s.seen IS DISTINCT FROM h.seen)
    RETURNING s.*, GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') AS "hindsight at"
  )
  INSERT INTO public.accounts_snapshot (id, email, seen, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to)
  SELECT s.id, s.email, s.seen, md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar), s."hindsight at", s."hindsight at", NULL::timestamp with time zone FROM closed AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[2] := counts[2] + n;
    IF n = open_keys THEN
      RETURN counts;
    END IF;
    open_keys := open_keys - n;
  END IF;

  IF gated IS NOT TRUE THEN
    INSERT INTO hindsight.gate_1 AS gate
    SELECT k.*, pg_current_xact_id() FROM (SELECT DISTINCT * FROM unnest(keys)) AS k WHERE num_nulls(k1) = 0
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  END IF;

  -- Rows that are new, or back.
  INSERT INTO public.accounts_snapshot (id, email, seen, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to)
  SELECT s.id, s.email, s.seen, md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar), s."hindsight at", s."hindsight at", NULL::timestamp with time zone FROM (
    SELECT s.*, GREATEST(clock, h.dbt_valid_to + interval '1 microseconds') AS "hindsight at"
    FROM (SELECT DISTINCT * FROM unnest(keys)) AS k CROSS JOIN LATERAL (SELECT * FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0) AS s
    LEFT JOIN LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.accounts_snapshot AS h WHERE h.id = k.k1
                  ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h ON true
    WHERE h.ctid IS NULL OR NOT COALESCE(h.dbt_valid_to, 'infinity') = 'infinity'
  ) AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[1] := counts[1] + n;
    IF n = open_keys THEN
      RETURN counts;
    END IF;
    open_keys := open_keys - n;
  END IF;

  -- Rows that are gone.
  UPDATE public.accounts_snapshot AS last SET dbt_valid_to = GREATEST(clock, h.dbt_valid_from + interval '1 microseconds')
  FROM unnest(keys) AS k,
         LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.accounts_snapshot AS h WHERE h.id = k.k1
                  ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
    WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity'
    AND NOT EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0);
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[3] := counts[3] + n;
    IF n = open_keys THEN
      RETURN counts;
    END IF;
    open_keys := open_keys - n;
  END IF;

  -- What is left was written without a change, or has a NULL key.
  IF EXISTS (SELECT FROM unnest(keys) AS k WHERE num_nulls(k1) > 0) THEN
    PERFORM hindsight.require_keys_1();
  END IF;
  IF hindsight.holds_keys('hindsight.guessed_1') THEN
    -- An erased key must not stay behind in its gate.
    DELETE FROM hindsight.gate_1 AS gate USING unnest(keys) AS k
    WHERE gate.k1 = k.k1 AND NOT EXISTS (SELECT FROM public.accounts_snapshot AS h WHERE h.id = k.k1 OFFSET 0);
  END IF;
  RETURN counts;
END
$body$;

CREATE FUNCTION hindsight.record_1(whole boolean, instant timestamptz DEFAULT NULL, gates_only boolean DEFAULT false) RETURNS bigint[] SECURITY DEFINER SET row_security = off SET jit = off SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_memoize = off SET enable_hashagg = off LANGUAGE plpgsql AS $body$-- Generation 3
#variable_conflict use_variable
DECLARE
  keys hindsight.key_1[] := hindsight.stashed('hindsight.written_1', 0)::hindsight.key_1[];
  counts bigint[];
  fit text;
  gated boolean;
  checked boolean;
  due boolean;
BEGIN
  IF NOT (whole OR gates_only) AND cardinality(keys) = 1 AND to_regclass('public.accounts') IS NOT NULL AND to_regclass('public.accounts_snapshot') IS NOT NULL THEN
    IF (CASE WHEN hindsight.ready_when_planned(1, 'public.accounts', 'public.accounts_snapshot') = 'unique' AND hindsight.spilled('hindsight.written_1') = 0 AND hindsight.wrote_all('1') AND current_setting('transaction_isolation') = 'read committed'
             THEN hindsight.unopposed('public.accounts') AND hindsight.stamping('public.accounts') END) THEN
      instant := CASE WHEN instant BETWEEN now() AND clock_timestamp() THEN instant ELSE clock_timestamp() END;
  -- Rows that changed.
  WITH closed AS (
    UPDATE public.accounts_snapshot AS h SET dbt_valid_to = GREATEST(instant::timestamp with time zone, h.dbt_valid_from + interval '1 microseconds')
    FROM (SELECT (keys[1]).*) AS k, LATERAL (SELECT * FROM public.accounts AS s WHERE s.id = k.k1) AS s
    WHERE (h.tableoid, h.ctid) = (SELECT h.tableoid, h.ctid FROM public.accounts_snapshot AS h WHERE h.id = k.k1
                  ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND (s.email IS DISTINCT FROM h.email
             OR s.seen IS DISTINCT FROM h.seen)
    RETURNING s.*, GREATEST(instant::timestamp with time zone, h.dbt_valid_from + interval '1 microseconds') AS "hindsight at"
  )
  INSERT INTO public.accounts_snapshot (id, email, seen, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to)
  SELECT s.id, s.email, s.seen, md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar), s."hindsight at", s."hindsight at", NULL::timestamp with time zone FROM closed AS s;
  IF FOUND THEN
    RETURN NULL;
  END IF;

  IF gated IS NOT TRUE THEN
    INSERT INTO hindsight.gate_1 AS gate
    SELECT k.*, pg_current_xact_id() FROM (SELECT (keys[1]).*) AS k WHERE num_nulls(k1) = 0
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  END IF;

  -- Rows that are new, or back.
  INSERT INTO public.accounts_snapshot (id, email, seen, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to)
  SELECT s.id, s.email, s.seen, md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar), s."hindsight at", s."hindsight at", NULL::timestamp with time zone FROM (
    SELECT s.*, GREATEST(instant::timestamp with time zone, h.dbt_valid_to + interval '1 microseconds') AS "hindsight at"
    FROM (SELECT (keys[1]).*) AS k CROSS JOIN LATERAL (SELECT * FROM public.accounts AS s WHERE s.id = k.k1) AS s
    LEFT JOIN LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.accounts_snapshot AS h WHERE h.id = k.k1
                  ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h ON true
    WHERE h.ctid IS NULL OR NOT COALESCE(h.dbt_valid_to, 'infinity') = 'infinity'
  ) AS s;
  IF FOUND THEN
    RETURN NULL;
  END IF;

  -- Rows that are gone.
  UPDATE public.accounts_snapshot AS h SET dbt_valid_to = GREATEST(instant::timestamp with time zone, h.dbt_valid_from + interval '1 microseconds')
  FROM (SELECT (keys[1]).*) AS k
    WHERE (h.tableoid, h.ctid) = (SELECT h.tableoid, h.ctid FROM public.accounts_snapshot AS h WHERE h.id = k.k1
                  ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity'
    AND NOT EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1);
  IF FOUND THEN
    RETURN NULL;
  END IF;

  -- What is left was written without a change, or has a NULL key.
  IF EXISTS (SELECT FROM (SELECT (keys[1]).*) AS k WHERE num_nulls(k1) > 0) THEN
    PERFORM hindsight.require_keys_1();
  END IF;
      IF counts[4] > 0 THEN
    RAISE WARNING USING MESSAGE = format(
      '%s changed row(s) of %s got no version, because updated_at did not advance', counts[4], 'public.accounts');
  END IF;
      RETURN NULL;
    END IF;
  END IF;

  IF whole THEN
    -- A migration that is under way replaces this function, which then forwards.
    PERFORM hindsight.await_migrations('public.accounts');
    IF to_regclass('hindsight.gate_1') IS NULL THEN
      IF EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = 1 AND t.ended_at IS NOT NULL) THEN
        RETURN hindsight.record_1(whole, instant, gates_only);
      END IF;
      RAISE serialization_failure USING
        MESSAGE = format('the tracking of %s changed after this transaction began', 'public.accounts'),
        HINT = 'Retry the transaction.';
    END IF;
  END IF;
  IF to_regclass('public.accounts') IS NOT NULL AND to_regclass('public.accounts_snapshot') IS NOT NULL THEN
    fit := hindsight.ready_when_planned(1, 'public.accounts', 'public.accounts_snapshot');
  END IF;
  checked := whole OR fit IS NULL;
  IF checked THEN
    due := hindsight.check_history(1, CASE WHEN instant IS NOT NULL THEN 'none' WHEN whole THEN 'thorough' ELSE 'quick' END);
    whole := whole OR due;
  END IF;
  gated := whole OR fit IS DISTINCT FROM 'unique' OR NOT (hindsight.wrote_all('1') AND current_setting('transaction_isolation') = 'read committed');
  IF NOT gated THEN
    gated := NOT hindsight.unopposed('public.accounts');
  END IF;
  IF gated THEN
    fit := hindsight.order_1(whole, fit, instant IS NULL, gates_only);
    IF fit IS NULL THEN
      RETURN NULL;
    END IF;
  END IF;
  IF gates_only OR NOT hindsight.stamping('public.accounts') THEN
    RETURN NULL;
  END IF;

  instant := CASE WHEN instant BETWEEN now() AND clock_timestamp() THEN instant ELSE clock_timestamp() END;
  counts := '{0,0,0,0}';
  IF gated THEN
    FOR keys IN SELECT * FROM hindsight.batches_1(whole) LOOP
      counts := hindsight.versions_1(keys, instant::timestamp with time zone, true, fit <> 'unique', counts);
    END LOOP;
    IF whole THEN
      PERFORM hindsight.require_keys_1();
    END IF;
    IF checked THEN
      PERFORM hindsight.note_coverage(1, CASE WHEN whole THEN instant END, false);
    END IF;
  ELSE
    FOR part IN 0..hindsight.spilled('hindsight.written_1') LOOP
      counts := hindsight.versions_1(hindsight.stashed('hindsight.written_1', part)::hindsight.key_1[],
                                         instant::timestamp with time zone, false, false, counts);
    END LOOP;
  END IF;
  IF counts[4] > 0 THEN
    RAISE WARNING USING MESSAGE = format(
      '%s changed row(s) of %s got no version, because updated_at did not advance', counts[4], 'public.accounts');
  END IF;
  RETURN counts[:3];
END
$body$;

CREATE FUNCTION hindsight.drift_1() RETURNS TABLE (finding text, key text)
LANGUAGE sql STABLE SET row_security = off SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' AS $body$SELECT * FROM (
SELECT CASE WHEN h.tableoid IS NULL AND (s.id IS NULL) THEN 'row without a key'
            WHEN h.tableoid IS NULL THEN 'row without an open version'
            WHEN s."hindsight present" THEN 'row that differs from its open version'
            WHEN num_nulls(h.id) = 0 THEN 'open version without a row' END,
       CASE WHEN s."hindsight present" THEN concat_ws('|', s.id::varchar) ELSE concat_ws('|', h.id::varchar) END
FROM (SELECT true AS "hindsight present", s.id AS "hindsight k1", s.* FROM public.accounts AS s) AS s
    FULL JOIN (SELECT h.tableoid, h.id AS "hindsight k1", h.* FROM public.accounts_snapshot AS h WHERE COALESCE(h.dbt_valid_to, 'infinity') = 'infinity') AS h ON s."hindsight k1" = h."hindsight k1"
    WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR (s.email IS DISTINCT FROM h.email
             OR s.seen IS DISTINCT FROM h.seen)
UNION ALL
SELECT 'several rows with one key', concat_ws('|', s.id::varchar) FROM public.accounts AS s
WHERE false GROUP BY s.id HAVING count(*) > 1 AND NOT (s.id IS NULL)
) AS found (finding, key) WHERE found.finding IS NOT NULL$body$;
GRANT EXECUTE ON FUNCTION hindsight.drift_1 TO PUBLIC;

CREATE FUNCTION hindsight.damage_1() RETURNS TABLE (finding text, key text)
LANGUAGE sql STABLE SET row_security = off SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' AS $body$SELECT * FROM (
SELECT DISTINCT finding, key FROM (
  SELECT CASE WHEN num_nulls(h.id) > 0 THEN 'version without a key'
              WHEN h.dbt_valid_from IS NULL THEN 'version without a start'
              WHEN COALESCE(h.dbt_valid_to, 'infinity') < h.dbt_valid_from THEN 'version that ends before it starts'
              WHEN COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND lag(COALESCE(h.dbt_valid_to, 'infinity') = 'infinity') OVER versions THEN 'several open versions'
              WHEN lag(COALESCE(h.dbt_valid_to, 'infinity')) OVER versions > h.dbt_valid_from THEN 'overlapping versions' END AS finding,
         concat_ws('|', h.id::varchar) AS key
  FROM public.accounts_snapshot AS h
  WINDOW versions AS (PARTITION BY h.id ORDER BY COALESCE(h.dbt_valid_to, 'infinity'), h.dbt_valid_from)
) AS version
) AS found (finding, key) WHERE found.finding IS NOT NULL$body$;
GRANT EXECUTE ON FUNCTION hindsight.damage_1 TO PUBLIC;

CREATE FUNCTION hindsight.purge_1(horizon timestamptz, batch bigint DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql SET row_security = off SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET plan_cache_mode = force_custom_plan AS $body$#variable_conflict use_variable
DECLARE
  removed bigint;
BEGIN
  IF horizon IS NULL THEN
    RAISE null_value_not_allowed USING
      MESSAGE = 'the time of DELETE HISTORY is NULL', HINT = 'Give the time before which versions are to go.';
  END IF;
  horizon := LEAST(horizon, now());
  PERFORM hindsight.check_history(1, 'thorough');
  PERFORM hindsight.log_purge('public.accounts_snapshot', horizon);
  DELETE FROM public.accounts_snapshot AS h
  WHERE h.dbt_valid_to < horizon AND (batch IS NULL OR h.ctid = ANY (ARRAY(
    SELECT h.ctid FROM public.accounts_snapshot AS h WHERE h.dbt_valid_to < horizon LIMIT batch)));
  GET DIAGNOSTICS removed = ROW_COUNT;
  PERFORM hindsight.note_coverage(1, NULL, true);
  RETURN removed;
END
$body$;
CREATE FUNCTION hindsight.erase_1(keys hindsight.key_1[], dry_run boolean)
RETURNS TABLE (key text, versions bigint, live_row boolean)
LANGUAGE plpgsql SET row_security = off SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' AS $body$#variable_conflict use_variable
DECLARE
  k hindsight.key_1;
  total bigint := 0;
  live bigint := 0;
BEGIN
  IF EXISTS (SELECT FROM unnest(keys) AS e WHERE num_nulls(k1) > 0) THEN
    RAISE not_null_violation USING
      MESSAGE = format('a matching version in %s has a NULL key', 'public.accounts_snapshot'),
      HINT = 'Delete the versions without a key from that table by hand, and erase again.';
  END IF;
  IF NOT dry_run THEN
  PERFORM hindsight.check_history(1, 'thorough');
    PERFORM hindsight.oppose('public.accounts');
    INSERT INTO hindsight.gate_1 AS gate
    SELECT e.*, pg_current_xact_id() FROM unnest(keys) AS e
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  END IF;

  FOR k IN SELECT * FROM unnest(keys) ORDER BY k1 LOOP
    key := concat_ws('|', k.k1::varchar);
    live_row := EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1);
    SELECT count(*) INTO versions FROM public.accounts_snapshot AS h WHERE h.id = k.k1 AND NOT (
      COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1 AND NOT (s.id IS DISTINCT FROM h.id
             OR s.email IS DISTINCT FROM h.email
             OR s.seen IS DISTINCT FROM h.seen)));
    total := total + versions;
    live := live + (live_row AND versions > 0)::integer;
    RETURN NEXT;
    CONTINUE WHEN dry_run;
    DELETE FROM public.accounts_snapshot AS h WHERE h.id = k.k1 AND NOT (
      COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1 AND NOT (s.id IS DISTINCT FROM h.id
             OR s.email IS DISTINCT FROM h.email
             OR s.seen IS DISTINCT FROM h.seen)));
    -- At the commit, a live row gets a version if it has none left, and a gone key loses its gate.
    PERFORM hindsight.stash('hindsight.guessed_1', btrim(ARRAY[k]::text, '{}'));
  END LOOP;

  IF NOT dry_run THEN
    PERFORM hindsight.distrust_counts('public.accounts'),
            hindsight.log_erasure('public.accounts', cardinality(keys), live, total);
  PERFORM hindsight.note_coverage(1, NULL, true);
  END IF;
END
$body$;
REVOKE ALL ON FUNCTION hindsight.purge_1, hindsight.erase_1 FROM PUBLIC;

CREATE FUNCTION hindsight.share_1() RETURNS void LANGUAGE sql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp AS $body2$SELECT hindsight.share(1, 'dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to', 'public.hindsight_visible_0a2d370d671c(public.accounts_snapshot.id) OR public.hindsight_gone_0a2d370d671c(public.accounts_snapshot.id)', $body1$CREATE OR REPLACE FUNCTION public.hindsight_visible_0a2d370d671c(integer) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' AS $body$SELECT EXISTS (SELECT FROM (SELECT $1 AS k1) AS k, public.accounts AS s WHERE s.id = k.k1)$body$;
CREATE OR REPLACE FUNCTION public.hindsight_gone_0a2d370d671c(integer) RETURNS boolean
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' AS $body$SELECT has_any_column_privilege(coalesce(nullif(current_setting('role'), 'none'), session_user), 'public.accounts', 'SELECT')
       AND NOT EXISTS (SELECT FROM (SELECT $1 AS k1) AS k, public.accounts AS s WHERE s.id = k.k1)$body$;
ALTER FUNCTION public.hindsight_visible_0a2d370d671c OWNER TO CURRENT_USER;
ALTER FUNCTION public.hindsight_gone_0a2d370d671c OWNER TO CURRENT_USER;
GRANT EXECUTE ON FUNCTION public.hindsight_visible_0a2d370d671c, public.hindsight_gone_0a2d370d671c TO PUBLIC$body1$)$body2$;

SELECT hindsight.revoke_all('hindsight.gate_1');
GRANT EXECUTE ON FUNCTION hindsight.note_1, hindsight.record_1,
  hindsight.share_1, hindsight.confirmed_1 TO PUBLIC;
