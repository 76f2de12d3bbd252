--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: hindsight; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA hindsight;


--
-- Name: inputs_2; Type: TYPE; Schema: hindsight; Owner: -
--

CREATE TYPE hindsight.inputs_2 AS (
	id integer
);


--
-- Name: inputs_3; Type: TYPE; Schema: hindsight; Owner: -
--

CREATE TYPE hindsight.inputs_3 AS (
	email text
);


--
-- Name: inputs_4; Type: TYPE; Schema: hindsight; Owner: -
--

CREATE TYPE hindsight.inputs_4 AS (
	id integer
);


--
-- Name: key_2; Type: TYPE; Schema: hindsight; Owner: -
--

CREATE TYPE hindsight.key_2 AS (
	k1 integer
);


--
-- Name: key_3; Type: TYPE; Schema: hindsight; Owner: -
--

CREATE TYPE hindsight.key_3 AS (
	k1 text
);


--
-- Name: key_4; Type: TYPE; Schema: hindsight; Owner: -
--

CREATE TYPE hindsight.key_4 AS (
	k1 integer
);


--
-- Name: access(regclass, regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.access(source regclass, history regclass) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN md5(ROW(
    ARRAY(SELECT r FROM hindsight.readers(source) r ORDER BY 1),
    ARRAY(SELECT DISTINCT relrowsecurity FROM pg_class WHERE oid = source),
    ARRAY(SELECT ROW(polname, polcmd, polpermissive, polroles, polqual::text)
          FROM pg_policy WHERE polrelid = source ORDER BY polname),
    ARRAY(SELECT DISTINCT relacl::text FROM pg_class WHERE oid = history),
    ARRAY(SELECT attacl::text FROM pg_attribute WHERE attrelid = history AND attacl IS NOT NULL ORDER BY attnum))::text);
END $$;


--
-- Name: activity(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.activity() RETURNS TABLE(id integer, source regclass, unnoted bigint, files text)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET jit TO 'off'
    AS $$
BEGIN
  RETURN QUERY
  WITH RECURSIVE member AS (
    SELECT t.id, t.source, t.source::oid AS relation FROM hindsight.tracking t
    WHERE t.ended_at IS NULL AND NOT t.is_view
    UNION ALL
    SELECT m.id, m.source, i.inhrelid FROM member m JOIN pg_inherits i ON i.inhparent = m.relation
  )
  SELECT m.id, m.source,
         sum(pg_stat_get_xact_tuples_inserted(m.relation) + pg_stat_get_xact_tuples_updated(m.relation)
             + pg_stat_get_xact_tuples_deleted(m.relation))::bigint
           - (SELECT sum(cardinality(hindsight.stashed('hindsight.written_' || m.id, part)::text[]))
              FROM generate_series(0, hindsight.spilled('hindsight.written_' || m.id)) AS part)
           - CASE WHEN hindsight.holds_keys('hindsight.guessed_' || m.id) THEN hindsight.confirmed(m.id) ELSE 0 END,
         string_agg(pg_relation_filenode(m.relation)::text, ' ' ORDER BY m.relation)
  FROM member m
  GROUP BY m.id, m.source;
END $$;


--
-- Name: actor(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.actor() RETURNS text
    LANGUAGE sql STABLE
    RETURN NULLIF(current_setting('hindsight.actor'::text, true), ''::text);


--
-- Name: admit(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.admit(source regclass) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  owner regrole := (SELECT relowner FROM pg_class WHERE oid = source AND relpersistence <> 't');
BEGIN
  IF pg_has_role(session_user, owner, 'MEMBER')
     AND NOT has_schema_privilege(owner, 'hindsight', 'CREATE') THEN
    EXECUTE format('GRANT CREATE ON SCHEMA hindsight TO %s', owner);
  END IF;
END $$;


--
-- Name: await_migrations(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.await_migrations(source text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  IF (SELECT relkind IN ('r', 'p') FROM pg_catalog.pg_class WHERE oid = pg_catalog.to_regclass(source)) THEN
    EXECUTE pg_catalog.format('LOCK TABLE %s IN ROW EXCLUSIVE MODE', source::regclass);
  END IF;
EXCEPTION WHEN undefined_table OR invalid_schema_name OR insufficient_privilege THEN
END $$;


--
-- Name: batches_2(boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.batches_2(whole boolean) RETURNS SETOF hindsight.key_2[]
    LANGUAGE plpgsql
    AS $$#variable_conflict use_variable
DECLARE
  key hindsight.key_2;
  keys hindsight.key_2[] := '{}';
BEGIN
  IF whole THEN
    FOR key IN SELECT k1 FROM hindsight.gate_2 WHERE writer = pg_current_xact_id() LOOP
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
  IF hindsight.holds_keys('hindsight.written_2') THEN
    FOR part IN 0..hindsight.spilled('hindsight.written_2') LOOP
      RETURN NEXT hindsight.stashed('hindsight.written_2', part)::hindsight.key_2[];
    END LOOP;
  END IF;
  IF hindsight.holds_keys('hindsight.guessed_2') THEN
    RETURN QUERY SELECT hindsight.stashed('hindsight.guessed_2', n)::hindsight.key_2[] FROM generate_series(0, hindsight.spilled('hindsight.guessed_2')) AS n;
  END IF;
  IF hindsight.holds_keys('hindsight.seen_2') THEN
    RETURN QUERY SELECT gone.batch FROM (SELECT hindsight.stashed('hindsight.seen_2', n)::hindsight.key_2[] FROM generate_series(0, hindsight.spilled('hindsight.seen_2')) AS n) AS part (batch), LATERAL (
      SELECT array_agg(k) FROM unnest(part.batch) AS k
      WHERE NOT EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0)) AS gone (batch)
    WHERE gone.batch IS NOT NULL;
  END IF;
END
$$;


--
-- Name: batches_3(boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.batches_3(whole boolean) RETURNS SETOF hindsight.key_3[]
    LANGUAGE plpgsql
    AS $$#variable_conflict use_variable
DECLARE
  key hindsight.key_3;
  keys hindsight.key_3[] := '{}';
BEGIN
  IF whole THEN
    FOR key IN SELECT k1 FROM hindsight.gate_3 WHERE writer = pg_current_xact_id() LOOP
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
  IF hindsight.holds_keys('hindsight.written_3') THEN
    FOR part IN 0..hindsight.spilled('hindsight.written_3') LOOP
      RETURN NEXT hindsight.stashed('hindsight.written_3', part)::hindsight.key_3[];
    END LOOP;
  END IF;
  IF hindsight.holds_keys('hindsight.guessed_3') THEN
    RETURN QUERY SELECT hindsight.stashed('hindsight.guessed_3', n)::hindsight.key_3[] FROM generate_series(0, hindsight.spilled('hindsight.guessed_3')) AS n;
  END IF;
  IF hindsight.holds_keys('hindsight.seen_3') THEN
    RETURN QUERY SELECT gone.batch FROM (SELECT hindsight.stashed('hindsight.seen_3', n)::hindsight.key_3[] FROM generate_series(0, hindsight.spilled('hindsight.seen_3')) AS n) AS part (batch), LATERAL (
      SELECT array_agg(k) FROM unnest(part.batch) AS k
      WHERE NOT EXISTS (SELECT FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1)) AS gone (batch)
    WHERE gone.batch IS NOT NULL;
  END IF;
END
$$;


--
-- Name: batches_4(boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.batches_4(whole boolean) RETURNS SETOF hindsight.key_4[]
    LANGUAGE plpgsql
    AS $$#variable_conflict use_variable
DECLARE
  key hindsight.key_4;
  keys hindsight.key_4[] := '{}';
BEGIN
  IF whole THEN
    FOR key IN SELECT k1 FROM hindsight.gate_4 WHERE writer = pg_current_xact_id() LOOP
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
  IF hindsight.holds_keys('hindsight.written_4') THEN
    FOR part IN 0..hindsight.spilled('hindsight.written_4') LOOP
      RETURN NEXT hindsight.stashed('hindsight.written_4', part)::hindsight.key_4[];
    END LOOP;
  END IF;
  IF hindsight.holds_keys('hindsight.guessed_4') THEN
    RETURN QUERY SELECT hindsight.stashed('hindsight.guessed_4', n)::hindsight.key_4[] FROM generate_series(0, hindsight.spilled('hindsight.guessed_4')) AS n;
  END IF;
  IF hindsight.holds_keys('hindsight.seen_4') THEN
    RETURN QUERY SELECT gone.batch FROM (SELECT hindsight.stashed('hindsight.seen_4', n)::hindsight.key_4[] FROM generate_series(0, hindsight.spilled('hindsight.seen_4')) AS n) AS part (batch), LATERAL (
      SELECT array_agg(k) FROM unnest(part.batch) AS k
      WHERE NOT EXISTS (SELECT FROM public.rich AS s WHERE s.id = k.k1)) AS gone (batch)
    WHERE gone.batch IS NOT NULL;
  END IF;
END
$$;


--
-- Name: compare_2(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.compare_2() RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'on'
    SET enable_hashagg TO 'on'
    AS $$BEGIN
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
  INSERT INTO hindsight.gate_2 AS gate
  SELECT DISTINCT k.*, pg_current_xact_id() FROM (
    SELECT COALESCE(s."hindsight k1", h."hindsight k1")
    FROM (SELECT true AS "hindsight present", s.id AS "hindsight k1", s.* FROM public.accounts AS s) AS s
    FULL JOIN (SELECT h.tableoid, h.id AS "hindsight k1", h.* FROM public.accounts_snapshot AS h WHERE COALESCE(h.dbt_valid_to, 'infinity') = 'infinity') AS h ON s."hindsight k1" = h."hindsight k1"
    WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR (s.balance IS DISTINCT FROM h.balance
             OR s.note IS DISTINCT FROM h.note)
  ) AS k (k1)
  WHERE num_nulls(k1) = 0
  ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
END
$$;


--
-- Name: compare_3(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.compare_3() RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'on'
    SET enable_hashagg TO 'on'
    AS $$BEGIN
  -- TRUNCATE and rewrites ignore snapshots: after another's, an old snapshot sees no rows.
  PERFORM FROM public.members WHERE false;
  IF EXISTS (
    SELECT FROM pg_class AS c
    WHERE c.oid = ANY (ARRAY(SELECT relid FROM pg_partition_tree('public.members')) || 'public.members'::regclass)
      AND c.relfilenode <> pg_relation_filenode(c.oid)
  ) THEN
    RAISE serialization_failure USING
      MESSAGE = format('%s was truncated or rewritten after this transaction began', 'public.members'),
      HINT = 'Retry the transaction.';
  END IF;
  IF hindsight.merged_blindly() THEN
    PERFORM FROM public.members AS s
    WHERE s.xmax <> '0' AND EXISTS (
      SELECT FROM (SELECT currtid2(s.tableoid::regclass::text, s.ctid) OFFSET 0) AS latest (place), public.members AS n
      WHERE n.ctid = latest.place AND n.tableoid = s.tableoid OFFSET 0)
    FOR SHARE OF s SKIP LOCKED;
  END IF;
  INSERT INTO hindsight.gate_3 AS gate
  SELECT DISTINCT k.*, pg_current_xact_id() FROM (
    SELECT COALESCE(s."hindsight k1", h."hindsight k1")
    FROM (SELECT true AS "hindsight present", hindsight.term_3_1(s.email) AS "hindsight k1", s.* FROM public.members AS s) AS s
    FULL JOIN (SELECT h.tableoid, hindsight.term_3_1(h.email) AS "hindsight k1", h.* FROM public.members_snapshot AS h WHERE COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True') AS h ON s."hindsight k1" = h."hindsight k1"
    WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR COALESCE(s.at > h.at, s.at IS NOT NULL)
    UNION ALL
    SELECT hindsight.term_3_1(s.email) FROM public.members AS s GROUP BY hindsight.term_3_1(s.email) HAVING count(*) > 1
  ) AS k (k1)
  WHERE num_nulls(k1) = 0
  ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
END
$$;


--
-- Name: compare_4(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.compare_4() RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'on'
    SET enable_hashagg TO 'on'
    AS $$BEGIN
  -- TRUNCATE and rewrites ignore snapshots: after another's, an old snapshot sees no rows.
  PERFORM FROM public.rich WHERE false;
  IF EXISTS (
    SELECT FROM pg_class AS c
    WHERE c.oid = ANY (ARRAY(SELECT relid FROM pg_partition_tree('public.rich')) || 'public.rich'::regclass)
      AND c.relfilenode <> pg_relation_filenode(c.oid)
  ) THEN
    RAISE serialization_failure USING
      MESSAGE = format('%s was truncated or rewritten after this transaction began', 'public.rich'),
      HINT = 'Retry the transaction.';
  END IF;
  INSERT INTO hindsight.gate_4 AS gate
  SELECT DISTINCT k.*, pg_current_xact_id() FROM (
    SELECT COALESCE(s."hindsight k1", h."hindsight k1")
    FROM (SELECT true AS "hindsight present", s.id AS "hindsight k1", s.* FROM public.rich AS s) AS s
    FULL JOIN (SELECT h.tableoid, h.id AS "hindsight k1", h.* FROM public.rich_snapshot AS h WHERE COALESCE(h.dbt_valid_to, 'infinity') = 'infinity') AS h ON s."hindsight k1" = h."hindsight k1"
    WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR (s.balance IS DISTINCT FROM h.balance)
    UNION ALL
    SELECT s.id FROM public.rich AS s GROUP BY s.id HAVING count(*) > 1
  ) AS k (k1)
  WHERE num_nulls(k1) = 0
  ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
END
$$;


--
-- Name: confirmed(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.confirmed(tracking_id integer) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  total bigint;
BEGIN
  EXECUTE format('SELECT hindsight.confirmed_%s()', tracking_id) INTO total;
  RETURN total;
END $$;


--
-- Name: confirmed_2(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.confirmed_2() RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET row_security TO 'off'
    SET jit TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    SET enable_hashagg TO 'off'
    AS $$BEGIN
  RETURN (
    SELECT count(*)
    FROM (SELECT DISTINCT k.* FROM (SELECT hindsight.stashed('hindsight.guessed_2', n)::hindsight.key_2[] FROM generate_series(0, hindsight.spilled('hindsight.guessed_2')) AS n) AS part (batch), unnest(batch) AS k) AS k
    LEFT JOIN LATERAL (
      SELECT true AS "hindsight present", s.* FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0
    ) AS s ON true
    LEFT JOIN LATERAL (
      SELECT h.tableoid, h.* FROM public.accounts_snapshot AS h WHERE h.id = k.k1 AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' LIMIT 1
    ) AS h ON true
    WHERE has_any_column_privilege(hindsight.role(), 'public.accounts', 'SELECT')
      AND CASE WHEN s."hindsight present" THEN h.tableoid IS NULL OR (s.id IS DISTINCT FROM h.id
             OR s.balance IS DISTINCT FROM h.balance
             OR s.note IS DISTINCT FROM h.note)
               ELSE h.tableoid IS NOT NULL
                 OR ROW(k.*)::text IN (SELECT unnest(batch)::text FROM (SELECT hindsight.stashed('hindsight.written_2', n)::hindsight.key_2[] FROM generate_series(0, hindsight.spilled('hindsight.written_2')) AS n) AS part (batch)) END);
END
$$;


--
-- Name: confirmed_3(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.confirmed_3() RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET row_security TO 'off'
    SET jit TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'Europe/Oslo'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '1'
    SET bytea_output TO 'hex'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'on'
    SET enable_hashagg TO 'on'
    AS $$BEGIN
  RETURN (
    SELECT count(*)
    FROM (SELECT DISTINCT k.* FROM (SELECT hindsight.stashed('hindsight.guessed_3', n)::hindsight.key_3[] FROM generate_series(0, hindsight.spilled('hindsight.guessed_3')) AS n) AS part (batch), unnest(batch) AS k) AS k
    LEFT JOIN LATERAL (
      SELECT true AS "hindsight present", s.* FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1
    ) AS s ON true
    LEFT JOIN LATERAL (
      SELECT h.tableoid, h.* FROM public.members_snapshot AS h WHERE hindsight.term_3_1(h.email) = k.k1 AND COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True' LIMIT 1
    ) AS h ON true
    WHERE has_any_column_privilege(hindsight.role(), 'public.members', 'SELECT')
      AND CASE WHEN s."hindsight present" THEN h.tableoid IS NULL OR (s.email IS DISTINCT FROM h.email
             OR s.level IS DISTINCT FROM h.level
             OR s.at IS DISTINCT FROM h.at)
               ELSE h.tableoid IS NOT NULL
                 OR ROW(k.*)::text IN (SELECT unnest(batch)::text FROM (SELECT hindsight.stashed('hindsight.written_3', n)::hindsight.key_3[] FROM generate_series(0, hindsight.spilled('hindsight.written_3')) AS n) AS part (batch)) END);
END
$$;


--
-- Name: confirmed_4(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.confirmed_4() RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET row_security TO 'off'
    SET jit TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'on'
    SET enable_hashagg TO 'on'
    AS $$BEGIN
  RETURN (
    SELECT count(*)
    FROM (SELECT DISTINCT k.* FROM (SELECT hindsight.stashed('hindsight.guessed_4', n)::hindsight.key_4[] FROM generate_series(0, hindsight.spilled('hindsight.guessed_4')) AS n) AS part (batch), unnest(batch) AS k) AS k
    LEFT JOIN LATERAL (
      SELECT true AS "hindsight present", s.* FROM public.rich AS s WHERE s.id = k.k1
    ) AS s ON true
    LEFT JOIN LATERAL (
      SELECT h.tableoid, h.* FROM public.rich_snapshot AS h WHERE h.id = k.k1 AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' LIMIT 1
    ) AS h ON true
    WHERE has_any_column_privilege(hindsight.role(), 'public.rich', 'SELECT')
      AND CASE WHEN s."hindsight present" THEN h.tableoid IS NULL OR (s.id IS DISTINCT FROM h.id
             OR s.balance IS DISTINCT FROM h.balance)
               ELSE h.tableoid IS NOT NULL
                 OR ROW(k.*)::text IN (SELECT unnest(batch)::text FROM (SELECT hindsight.stashed('hindsight.written_4', n)::hindsight.key_4[] FROM generate_series(0, hindsight.spilled('hindsight.written_4')) AS n) AS part (batch)) END);
END
$$;


--
-- Name: damage_2(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.damage_2() RETURNS TABLE(finding text, key text)
    LANGUAGE sql STABLE
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    AS $$SELECT * FROM (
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
) AS found (finding, key) WHERE found.finding IS NOT NULL$$;


--
-- Name: damage_3(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.damage_3() RETURNS TABLE(finding text, key text)
    LANGUAGE sql STABLE
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'Europe/Oslo'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '1'
    SET bytea_output TO 'hex'
    AS $$SELECT * FROM (
SELECT DISTINCT finding, key FROM (
  SELECT CASE WHEN num_nulls(hindsight.term_3_1(h.email)) > 0 THEN 'version without a key'
              WHEN h.dbt_valid_from IS NULL THEN 'version without a start'
              WHEN COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') < h.dbt_valid_from THEN 'version that ends before it starts'
              WHEN COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND lag(COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity') OVER versions THEN 'several open versions'
              WHEN lag(COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity')) OVER versions > h.dbt_valid_from THEN 'overlapping versions' END AS finding,
         concat_ws('|', hindsight.term_3_1(h.email)::varchar) AS key
  FROM public.members_snapshot AS h
  WINDOW versions AS (PARTITION BY hindsight.term_3_1(h.email) ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity'), h.dbt_valid_from)
) AS version
) AS found (finding, key) WHERE found.finding IS NOT NULL$$;


--
-- Name: damage_4(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.damage_4() RETURNS TABLE(finding text, key text)
    LANGUAGE sql STABLE
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    AS $$SELECT * FROM (
SELECT DISTINCT finding, key FROM (
  SELECT CASE WHEN num_nulls(h.id) > 0 THEN 'version without a key'
              WHEN h.dbt_valid_from IS NULL THEN 'version without a start'
              WHEN COALESCE(h.dbt_valid_to, 'infinity') < h.dbt_valid_from THEN 'version that ends before it starts'
              WHEN COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND lag(COALESCE(h.dbt_valid_to, 'infinity') = 'infinity') OVER versions THEN 'several open versions'
              WHEN lag(COALESCE(h.dbt_valid_to, 'infinity')) OVER versions > h.dbt_valid_from THEN 'overlapping versions' END AS finding,
         concat_ws('|', h.id::varchar) AS key
  FROM public.rich_snapshot AS h
  WINDOW versions AS (PARTITION BY h.id ORDER BY COALESCE(h.dbt_valid_to, 'infinity'), h.dbt_valid_from)
) AS version
) AS found (finding, key) WHERE found.finding IS NOT NULL$$;


--
-- Name: default_value(oid, smallint); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.default_value(relation oid, column_number smallint) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "DateStyle" TO 'iso'
    RETURN (SELECT CASE WHEN (a.attidentity <> ''::"char") THEN format('nextval(%L)'::text, pg_get_serial_sequence(((default_value.relation)::regclass)::text, (a.attname)::text)) ELSE COALESCE(pg_get_expr(d.adbin, default_value.relation), pg_get_expr(t.typdefaultbin, (0)::oid)) END AS "coalesce" FROM ((pg_attribute a JOIN pg_type t ON ((t.oid = a.atttypid))) LEFT JOIN pg_attrdef d ON (((d.adrelid = a.attrelid) AND (d.adnum = a.attnum)))) WHERE ((a.attrelid = default_value.relation) AND (a.attnum = default_value.column_number)));


--
-- Name: dismiss(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.dismiss() RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  former regrole;
BEGIN
  FOR former IN
    SELECT a.grantee FROM pg_namespace n, aclexplode(n.nspacl) AS a
    WHERE n.nspname = 'hindsight' AND a.privilege_type = 'CREATE' AND a.grantee NOT IN (0, n.nspowner)
      AND NOT EXISTS (SELECT FROM pg_proc WHERE pronamespace = n.oid AND proowner = a.grantee)
  LOOP
    EXECUTE format('REVOKE CREATE ON SCHEMA hindsight FROM %s', former);
  END LOOP;
END $$;


--
-- Name: distrust_counts(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.distrust_counts(source regclass) RETURNS text
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'pg_temp'
    RETURN set_config('hindsight.baseline'::text, (((NULLIF(current_setting('hindsight.baseline'::text, true), ''::text))::jsonb - ((source)::oid)::text))::text, true);


--
-- Name: drift_2(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.drift_2() RETURNS TABLE(finding text, key text)
    LANGUAGE sql STABLE
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    AS $$SELECT * FROM (
SELECT CASE WHEN h.tableoid IS NULL AND (s.id IS NULL) THEN 'row without a key'
            WHEN h.tableoid IS NULL THEN 'row without an open version'
            WHEN s."hindsight present" THEN 'row that differs from its open version'
            WHEN num_nulls(h.id) = 0 THEN 'open version without a row' END,
       CASE WHEN s."hindsight present" THEN concat_ws('|', s.id::varchar) ELSE concat_ws('|', h.id::varchar) END
FROM (SELECT true AS "hindsight present", s.id AS "hindsight k1", s.* FROM public.accounts AS s) AS s
    FULL JOIN (SELECT h.tableoid, h.id AS "hindsight k1", h.* FROM public.accounts_snapshot AS h WHERE COALESCE(h.dbt_valid_to, 'infinity') = 'infinity') AS h ON s."hindsight k1" = h."hindsight k1"
    WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR (s.balance IS DISTINCT FROM h.balance
             OR s.note IS DISTINCT FROM h.note)
UNION ALL
SELECT 'several rows with one key', concat_ws('|', s.id::varchar) FROM public.accounts AS s
WHERE false GROUP BY s.id HAVING count(*) > 1 AND NOT (s.id IS NULL)
) AS found (finding, key) WHERE found.finding IS NOT NULL$$;


--
-- Name: drift_3(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.drift_3() RETURNS TABLE(finding text, key text)
    LANGUAGE sql STABLE
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'Europe/Oslo'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '1'
    SET bytea_output TO 'hex'
    AS $$SELECT * FROM (
SELECT CASE WHEN h.tableoid IS NULL AND (hindsight.term_3_1(s.email) IS NULL) THEN 'row without a key'
            WHEN h.tableoid IS NULL THEN 'row without an open version'
            WHEN s."hindsight present" THEN 'row that differs from its open version'
            WHEN num_nulls(hindsight.term_3_1(h.email)) = 0 THEN 'open version without a row' END,
       CASE WHEN s."hindsight present" THEN concat_ws('|', hindsight.term_3_1(s.email)::varchar) ELSE concat_ws('|', hindsight.term_3_1(h.email)::varchar) END
FROM (SELECT true AS "hindsight present", hindsight.term_3_1(s.email) AS "hindsight k1", s.* FROM public.members AS s) AS s
    FULL JOIN (SELECT h.tableoid, hindsight.term_3_1(h.email) AS "hindsight k1", h.* FROM public.members_snapshot AS h WHERE COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True') AS h ON s."hindsight k1" = h."hindsight k1"
    WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR COALESCE(s.at > h.at, s.at IS NOT NULL)
UNION ALL
SELECT 'several rows with one key', concat_ws('|', hindsight.term_3_1(s.email)::varchar) FROM public.members AS s
WHERE true GROUP BY hindsight.term_3_1(s.email) HAVING count(*) > 1 AND NOT (hindsight.term_3_1(s.email) IS NULL)
) AS found (finding, key) WHERE found.finding IS NOT NULL$$;


--
-- Name: drift_4(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.drift_4() RETURNS TABLE(finding text, key text)
    LANGUAGE sql STABLE
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    AS $$SELECT * FROM (
SELECT CASE WHEN h.tableoid IS NULL AND (s.id IS NULL) THEN 'row without a key'
            WHEN h.tableoid IS NULL THEN 'row without an open version'
            WHEN s."hindsight present" THEN 'row that differs from its open version'
            WHEN num_nulls(h.id) = 0 THEN 'open version without a row' END,
       CASE WHEN s."hindsight present" THEN concat_ws('|', s.id::varchar) ELSE concat_ws('|', h.id::varchar) END
FROM (SELECT true AS "hindsight present", s.id AS "hindsight k1", s.* FROM public.rich AS s) AS s
    FULL JOIN (SELECT h.tableoid, h.id AS "hindsight k1", h.* FROM public.rich_snapshot AS h WHERE COALESCE(h.dbt_valid_to, 'infinity') = 'infinity') AS h ON s."hindsight k1" = h."hindsight k1"
    WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR (s.balance IS DISTINCT FROM h.balance)
UNION ALL
SELECT 'several rows with one key', concat_ws('|', s.id::varchar) FROM public.rich AS s
WHERE true GROUP BY s.id HAVING count(*) > 1 AND NOT (s.id IS NULL)
) AS found (finding, key) WHERE found.finding IS NOT NULL$$;


--
-- Name: drop_policies(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.drop_policies(history regclass) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  policy name;
BEGIN
  FOR policy IN SELECT polname FROM pg_policy WHERE polrelid = history LOOP
    EXECUTE format('DROP POLICY %I ON %s', policy, history);
  END LOOP;
END $$;


--
-- Name: erase_2(hindsight.key_2[], boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.erase_2(keys hindsight.key_2[], dry_run boolean) RETURNS TABLE(key text, versions bigint, live_row boolean)
    LANGUAGE plpgsql
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    AS $$#variable_conflict use_variable
DECLARE
  k hindsight.key_2;
  total bigint := 0;
  live bigint := 0;
BEGIN
  IF EXISTS (SELECT FROM unnest(keys) AS e WHERE num_nulls(k1) > 0) THEN
    RAISE not_null_violation USING
      MESSAGE = format('a matching version in %s has a NULL key', 'public.accounts_snapshot'),
      HINT = 'Delete the versions without a key from that table by hand, and erase again.';
  END IF;
  IF NOT dry_run THEN
    PERFORM hindsight.oppose('public.accounts');
    INSERT INTO hindsight.gate_2 AS gate
    SELECT e.*, pg_current_xact_id() FROM unnest(keys) AS e
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  END IF;

  FOR k IN SELECT * FROM unnest(keys) ORDER BY k1 LOOP
    key := concat_ws('|', k.k1::varchar);
    live_row := EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1);
    SELECT count(*) INTO versions FROM public.accounts_snapshot AS h WHERE h.id = k.k1 AND NOT (
      COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1 AND NOT (s.id IS DISTINCT FROM h.id
             OR s.balance IS DISTINCT FROM h.balance
             OR s.note IS DISTINCT FROM h.note)));
    total := total + versions;
    live := live + (live_row AND versions > 0)::integer;
    RETURN NEXT;
    CONTINUE WHEN dry_run;
    DELETE FROM public.accounts_snapshot AS h WHERE h.id = k.k1 AND NOT (
      COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1 AND NOT (s.id IS DISTINCT FROM h.id
             OR s.balance IS DISTINCT FROM h.balance
             OR s.note IS DISTINCT FROM h.note)));
    -- At the commit, a live row gets a version if it has none left, and a gone key loses its gate.
    PERFORM hindsight.stash('hindsight.guessed_2', btrim(ARRAY[k]::text, '{}'));
  END LOOP;

  IF NOT dry_run THEN
    PERFORM hindsight.distrust_counts('public.accounts'),
            hindsight.log_erasure('public.accounts', cardinality(keys), live, total);
  END IF;
END
$$;


--
-- Name: erase_3(hindsight.key_3[], boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.erase_3(keys hindsight.key_3[], dry_run boolean) RETURNS TABLE(key text, versions bigint, live_row boolean)
    LANGUAGE plpgsql
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'Europe/Oslo'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '1'
    SET bytea_output TO 'hex'
    AS $$#variable_conflict use_variable
DECLARE
  k hindsight.key_3;
  total bigint := 0;
  live bigint := 0;
BEGIN
  IF EXISTS (SELECT FROM unnest(keys) AS e WHERE num_nulls(k1) > 0) THEN
    RAISE not_null_violation USING
      MESSAGE = format('a matching version in %s has a NULL key', 'public.members_snapshot'),
      HINT = 'Delete the versions without a key from that table by hand, and erase again.';
  END IF;
  IF NOT dry_run THEN
    PERFORM hindsight.oppose('public.members');
    INSERT INTO hindsight.gate_3 AS gate
    SELECT e.*, pg_current_xact_id() FROM unnest(keys) AS e
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  END IF;

  FOR k IN SELECT * FROM unnest(keys) ORDER BY k1 LOOP
    key := concat_ws('|', k.k1::varchar);
    live_row := EXISTS (SELECT FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1);
    SELECT count(*) INTO versions FROM public.members_snapshot AS h WHERE hindsight.term_3_1(h.email) = k.k1 AND NOT (
      COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True' AND EXISTS (SELECT FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1 AND NOT (s.email IS DISTINCT FROM h.email
             OR s.level IS DISTINCT FROM h.level
             OR s.at IS DISTINCT FROM h.at)));
    total := total + versions;
    live := live + (live_row AND versions > 0)::integer;
    RETURN NEXT;
    CONTINUE WHEN dry_run;
    DELETE FROM public.members_snapshot AS h WHERE hindsight.term_3_1(h.email) = k.k1 AND NOT (
      COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True' AND EXISTS (SELECT FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1 AND NOT (s.email IS DISTINCT FROM h.email
             OR s.level IS DISTINCT FROM h.level
             OR s.at IS DISTINCT FROM h.at)));
    -- At the commit, a live row gets a version if it has none left, and a gone key loses its gate.
    PERFORM hindsight.stash('hindsight.guessed_3', btrim(ARRAY[k]::text, '{}'));
  END LOOP;

  IF NOT dry_run THEN
    PERFORM hindsight.distrust_counts('public.members'),
            hindsight.log_erasure('public.members', cardinality(keys), live, total);
  END IF;
END
$$;


--
-- Name: erase_4(hindsight.key_4[], boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.erase_4(keys hindsight.key_4[], dry_run boolean) RETURNS TABLE(key text, versions bigint, live_row boolean)
    LANGUAGE plpgsql
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    AS $$#variable_conflict use_variable
DECLARE
  k hindsight.key_4;
  total bigint := 0;
  live bigint := 0;
BEGIN
  IF EXISTS (SELECT FROM unnest(keys) AS e WHERE num_nulls(k1) > 0) THEN
    RAISE not_null_violation USING
      MESSAGE = format('a matching version in %s has a NULL key', 'public.rich_snapshot'),
      HINT = 'Delete the versions without a key from that table by hand, and erase again.';
  END IF;
  IF NOT dry_run THEN
    PERFORM hindsight.oppose('public.rich');
    INSERT INTO hindsight.gate_4 AS gate
    SELECT e.*, pg_current_xact_id() FROM unnest(keys) AS e
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  END IF;

  FOR k IN SELECT * FROM unnest(keys) ORDER BY k1 LOOP
    key := concat_ws('|', k.k1::varchar);
    live_row := EXISTS (SELECT FROM public.rich AS s WHERE s.id = k.k1);
    SELECT count(*) INTO versions FROM public.rich_snapshot AS h WHERE h.id = k.k1 AND NOT (
      COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND EXISTS (SELECT FROM public.rich AS s WHERE s.id = k.k1 AND NOT (s.id IS DISTINCT FROM h.id
             OR s.balance IS DISTINCT FROM h.balance)));
    total := total + versions;
    live := live + (live_row AND versions > 0)::integer;
    RETURN NEXT;
    CONTINUE WHEN dry_run;
    DELETE FROM public.rich_snapshot AS h WHERE h.id = k.k1 AND NOT (
      COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND EXISTS (SELECT FROM public.rich AS s WHERE s.id = k.k1 AND NOT (s.id IS DISTINCT FROM h.id
             OR s.balance IS DISTINCT FROM h.balance)));
    -- At the commit, a live row gets a version if it has none left, and a gone key loses its gate.
    PERFORM hindsight.stash('hindsight.guessed_4', btrim(ARRAY[k]::text, '{}'));
  END LOOP;

  IF NOT dry_run THEN
    PERFORM hindsight.distrust_counts('public.rich'),
            hindsight.log_erasure('public.rich', cardinality(keys), live, total);
  END IF;
END
$$;


--
-- Name: fit(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.fit(tracking_id integer) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN coalesce((
    SELECT CASE
      WHEN t.source::text <> t.source_name OR t.history::text <> t.history_name
        OR NOT hindsight.shape(t.source) @> t.source_shape
        OR NOT hindsight.shape(t.history) @> t.history_shape
        OR NOT has_table_privilege(definer.oid, t.source, 'SELECT')
        OR (c.relrowsecurity AND NOT definer.rolsuper AND NOT definer.rolbypassrls
            AND (c.relforcerowsecurity OR NOT pg_has_role(definer.oid, c.relowner, 'USAGE')))
        THEN 'broken'
      WHEN cardinality(hindsight.shape(t.source)) > cardinality(t.source_shape)
        OR (definer.oid <> c.relowner AND NOT (c.relrowsecurity AND c.relforcerowsecurity))
        THEN 'partial'
      ELSE 'exact' END
    FROM hindsight.tracking t
    JOIN pg_class c ON c.oid = t.source
    JOIN pg_proc p ON p.proname = ('record_' || t.id)::name
                  AND p.pronamespace = 'hindsight'::regnamespace AND p.prosecdef
    JOIN pg_roles definer ON definer.oid = p.proowner
    WHERE t.id = tracking_id
    ORDER BY p.oid LIMIT 1), 'broken');
END $$;


--
-- Name: fit_when_planned(integer, regclass, regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.fit_when_planned(tracking_id integer, source regclass, history regclass) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
  RETURN CASE WHEN hindsight.fit(tracking_id) <> 'exact' THEN NULL
              WHEN hindsight.has_unique_key(tracking_id) THEN 'unique' ELSE 'exact' END;
END $$;


--
-- Name: gone_2(hindsight.key_2); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.gone_2(hindsight.key_2) RETURNS boolean
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    AS $_$SELECT has_any_column_privilege(hindsight.role(), 'public.accounts', 'SELECT')
       AND NOT EXISTS (SELECT FROM (SELECT ($1).*) AS k, public.accounts AS s WHERE s.id = k.k1)$_$;


--
-- Name: gone_3(hindsight.key_3); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.gone_3(hindsight.key_3) RETURNS boolean
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'Europe/Oslo'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '1'
    SET bytea_output TO 'hex'
    AS $_$SELECT has_any_column_privilege(hindsight.role(), 'public.members', 'SELECT')
       AND NOT EXISTS (SELECT FROM (SELECT ($1).*) AS k, public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1)$_$;


--
-- Name: gone_4(hindsight.key_4); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.gone_4(hindsight.key_4) RETURNS boolean
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    AS $_$SELECT has_any_column_privilege(hindsight.role(), 'public.rich', 'SELECT')
       AND NOT EXISTS (SELECT FROM (SELECT ($1).*) AS k, public.rich AS s WHERE s.id = k.k1)$_$;


--
-- Name: has_unique_key(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.has_unique_key(tracking_id integer) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN (
    SELECT t.key_is_plain AND NOT (c.relkind = 'r' AND c.relhassubclass)
           AND hindsight.key_index(t.source, t.key_columns) IN ('primary', 'unique')
    FROM hindsight.tracking t JOIN pg_class c ON c.oid = t.source WHERE t.id = tracking_id);
END $$;


--
-- Name: holds_keys(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.holds_keys(stash text) RETURNS boolean
    LANGUAGE sql
    RETURN (COALESCE(current_setting((stash || '_0'::text), true), ''::text) <> ''::text);


--
-- Name: key_index(regclass, text[]); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.key_index(source regclass, key_columns text[]) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN coalesce((
    SELECT CASE WHEN i.indisprimary AND i.indnkeyatts = cardinality(key_columns) THEN 'primary'
                WHEN i.indisunique AND i.indnkeyatts <= cardinality(key_columns) THEN 'unique'
                ELSE 'plain' END
    FROM pg_index i,
         LATERAL (SELECT array_agg(a.attname::text) AS names, count(*) AS size
                  FROM pg_attribute a
                  WHERE a.attrelid = source
                    AND a.attnum = ANY (i.indkey[0:least(i.indnkeyatts, cardinality(key_columns)) - 1])
                 ) AS lead
    WHERE i.indrelid = source AND i.indisvalid AND i.indpred IS NULL
      AND lead.names <@ key_columns
      AND (lead.size = cardinality(key_columns) OR (i.indisunique AND lead.size = i.indnkeyatts))
    ORDER BY i.indisprimary DESC, i.indisunique DESC LIMIT 1), 'none');
END $$;


--
-- Name: lock_key(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.lock_key(source regclass) RETURNS integer
    LANGUAGE sql IMMUTABLE
    RETURN (((source)::oid)::integer # 1751740004);


--
-- Name: log_erasure(regclass, bigint, bigint, bigint); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.log_erasure(source regclass, keys bigint, live_keys bigint, versions bigint) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  IF NOT pg_has_role(session_user, (SELECT relowner FROM pg_class WHERE oid = source), 'MEMBER') THEN
    RAISE insufficient_privilege USING MESSAGE = format('must be owner of table %s', source);
  END IF;
  INSERT INTO hindsight.erasure_log
  VALUES (clock_timestamp(), source, source::text, hindsight.role(), hindsight.actor(), keys, live_keys, versions);
END $$;


--
-- Name: may_delete_since(integer, timestamp with time zone); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.may_delete_since(tracking_id integer, at timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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


--
-- Name: merged_blindly(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.merged_blindly() RETURNS boolean
    LANGUAGE sql
    RETURN ((current_setting('hindsight.merged'::text, true) = 'true'::text) AND (current_setting('transaction_isolation'::text) = ANY (ARRAY['repeatable read'::text, 'serializable'::text])));


--
-- Name: next_id(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.next_id() RETURNS integer
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  candidate integer := (SELECT coalesce(max(id), 0) + 1 FROM hindsight.tracking);
BEGIN
  -- The number is "hind" in ASCII.
  WHILE NOT pg_try_advisory_xact_lock(1751740004, candidate) OR to_regproc('hindsight.record_' || candidate) IS NOT NULL LOOP
    candidate := candidate + 1;
  END LOOP;
  RETURN candidate;
END $$;


--
-- Name: note_1(text, anyelement); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.note_1(text, anyelement) RETURNS boolean
    LANGUAGE sql
    AS $$SELECT true$$;


--
-- Name: spill(text, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.spill(stash text, keys text) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  part integer := greatest(hindsight.spilled(stash), 1);
  held text := coalesce(current_setting(stash || '_' || part, true), '');
BEGIN
  IF octet_length(held) > 250000 THEN
    part := part + 1;
    held := '';
  END IF;
  PERFORM set_config(stash || '_' || part, held || keys, true),
          set_config(stash || '_parts', part::text, true);
  RETURN '';
END $$;


--
-- Name: stash(text, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.stash(stash text, key text) RETURNS boolean
    LANGUAGE sql
    RETURN (set_config((stash || '_0'::text), concat(CASE WHEN (octet_length(current_setting((stash || '_0'::text), true)) > 1000) THEN hindsight.spill(stash, current_setting((stash || '_0'::text))) ELSE current_setting((stash || '_0'::text), true) END, ',', key), true) IS NOT NULL);


--
-- Name: note_2(text, hindsight.inputs_2); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.note_2(text, hindsight.inputs_2) RETURNS boolean
    LANGUAGE sql
    RETURN hindsight.stash((('hindsight.'::text || $1) || '_2'::text), concat('"(', ($2).id, ')"'));


--
-- Name: term_3_1(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.term_3_1(email text) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN lower(email);


--
-- Name: note_3(text, hindsight.inputs_3); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.note_3(text, hindsight.inputs_3) RETURNS boolean
    LANGUAGE sql
    RETURN hindsight.stash((('hindsight.'::text || $1) || '_3'::text), btrim((ARRAY[ROW(hindsight.term_3_1(($2).email))::hindsight.key_3])::text, '{}'::text));


--
-- Name: note_4(text, hindsight.inputs_4); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.note_4(text, hindsight.inputs_4) RETURNS boolean
    LANGUAGE sql
    RETURN hindsight.stash((('hindsight.'::text || $1) || '_4'::text), concat('"(', ($2).id, ')"'));


--
-- Name: open_up(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.open_up() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN
  GRANT USAGE ON SCHEMA hindsight TO PUBLIC;
  PERFORM hindsight.revoke_all(oid) FROM pg_class
  WHERE relnamespace = 'hindsight'::regnamespace AND relkind IN ('r', 'v') AND relname !~ '_\d+$';
  GRANT SELECT ON hindsight.format, hindsight.tracking, hindsight.purges, hindsight.erasures TO PUBLIC;
  GRANT SELECT, INSERT, UPDATE ON hindsight.own_tracking, hindsight.own_purges TO PUBLIC;
END $_$;


--
-- Name: oppose(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.oppose(source regclass) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  PERFORM pg_catalog.pg_advisory_xact_lock_shared(hindsight.lock_key(source), 2);
  PERFORM hindsight.wait_out(hindsight.lock_key(source), 1);
END $$;


--
-- Name: order_2(boolean, text, boolean, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.order_2(whole boolean, fit text, first_call boolean, gates_only boolean) RETURNS text
    LANGUAGE plpgsql
    AS $$#variable_conflict use_variable
BEGIN
  IF NOT (whole OR hindsight.holds_keys('hindsight.written_2') OR hindsight.holds_keys('hindsight.guessed_2')) THEN
    RETURN NULL;
  END IF;
  IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    IF NOT EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = 2) THEN
      RAISE serialization_failure USING
        MESSAGE = format('the tracking of %s changed after this transaction began', 'public.accounts'),
        HINT = 'Retry the transaction.';
    END IF;
  END IF;

  IF fit IS NULL OR fit NOT IN ('unique', 'exact') THEN
    fit := hindsight.fit(2);
    IF fit <> 'exact' AND NOT gates_only THEN
      RAISE WARNING USING MESSAGE = format(
        '%s was changed around Hindsight, and %s until its owner runs: ALTER TABLE %s %s',
        'public.accounts',
        CASE fit WHEN 'broken' THEN 'is not recorded' ELSE 'may be recorded only in part' END,
        (SELECT t.source FROM hindsight.tracking AS t WHERE t.id = 2), 'SET SYSTEM VERSIONING (strategy = ''check'')');
    END IF;
    IF fit = 'broken' THEN
      RETURN NULL;
    END IF;
  END IF;

  IF first_call AND (whole OR hindsight.holds_keys('hindsight.guessed_2') OR hindsight.holds_keys('hindsight.seen_2')) THEN
    IF whole OR hindsight.holds_keys('hindsight.guessed_2') OR EXISTS (SELECT gone.batch FROM (SELECT hindsight.stashed('hindsight.seen_2', n)::hindsight.key_2[] FROM generate_series(0, hindsight.spilled('hindsight.seen_2')) AS n) AS part (batch), LATERAL (
      SELECT array_agg(k) FROM unnest(part.batch) AS k
      WHERE NOT EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0)) AS gone (batch)
    WHERE gone.batch IS NOT NULL) THEN
      PERFORM hindsight.oppose('public.accounts');
    END IF;
  END IF;
  -- A key's gate row lets one transaction at a time record it, and gives a serialization
  -- failure to one whose snapshot is older than the key's last version.
  IF NOT whole THEN
    INSERT INTO hindsight.gate_2 AS gate
    SELECT DISTINCT k.*, pg_current_xact_id()
    FROM hindsight.batches_2(false) AS batch, unnest(batch) AS k
    WHERE num_nulls(k1) = 0
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  ELSIF first_call THEN
    PERFORM hindsight.compare_2();
  END IF;
  RETURN fit;
END
$$;


--
-- Name: order_3(boolean, text, boolean, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.order_3(whole boolean, fit text, first_call boolean, gates_only boolean) RETURNS text
    LANGUAGE plpgsql
    AS $$#variable_conflict use_variable
BEGIN
  IF NOT (whole OR hindsight.holds_keys('hindsight.written_3') OR hindsight.holds_keys('hindsight.guessed_3')) THEN
    RETURN NULL;
  END IF;
  IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    IF NOT EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = 3) THEN
      RAISE serialization_failure USING
        MESSAGE = format('the tracking of %s changed after this transaction began', 'public.members'),
        HINT = 'Retry the transaction.';
    END IF;
  END IF;

  IF fit IS NULL OR fit NOT IN ('unique', 'exact') THEN
    fit := hindsight.fit(3);
    IF fit <> 'exact' AND NOT gates_only THEN
      RAISE WARNING USING MESSAGE = format(
        '%s was changed around Hindsight, and %s until its owner runs: ALTER TABLE %s %s',
        'public.members',
        CASE fit WHEN 'broken' THEN 'is not recorded' ELSE 'may be recorded only in part' END,
        (SELECT t.source FROM hindsight.tracking AS t WHERE t.id = 3), 'SET SYSTEM VERSIONING (strategy = ''timestamp'')');
    END IF;
    IF fit = 'broken' THEN
      RETURN NULL;
    END IF;
  END IF;

  IF first_call AND (whole OR hindsight.holds_keys('hindsight.guessed_3') OR hindsight.holds_keys('hindsight.seen_3')) THEN
    IF whole OR hindsight.holds_keys('hindsight.guessed_3') OR EXISTS (SELECT gone.batch FROM (SELECT hindsight.stashed('hindsight.seen_3', n)::hindsight.key_3[] FROM generate_series(0, hindsight.spilled('hindsight.seen_3')) AS n) AS part (batch), LATERAL (
      SELECT array_agg(k) FROM unnest(part.batch) AS k
      WHERE NOT EXISTS (SELECT FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1)) AS gone (batch)
    WHERE gone.batch IS NOT NULL) THEN
      PERFORM hindsight.oppose('public.members');
    END IF;
  END IF;
  -- A key's gate row lets one transaction at a time record it, and gives a serialization
  -- failure to one whose snapshot is older than the key's last version.
  IF NOT whole THEN
    INSERT INTO hindsight.gate_3 AS gate
    SELECT DISTINCT k.*, pg_current_xact_id()
    FROM hindsight.batches_3(false) AS batch, unnest(batch) AS k
    WHERE num_nulls(k1) = 0
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  ELSIF first_call THEN
    PERFORM hindsight.compare_3();
  END IF;
  RETURN fit;
END
$$;


--
-- Name: order_4(boolean, text, boolean, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.order_4(whole boolean, fit text, first_call boolean, gates_only boolean) RETURNS text
    LANGUAGE plpgsql
    AS $$#variable_conflict use_variable
BEGIN
  IF NOT (whole OR hindsight.holds_keys('hindsight.written_4') OR hindsight.holds_keys('hindsight.guessed_4')) THEN
    RETURN NULL;
  END IF;
  IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    IF NOT EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = 4) THEN
      RAISE serialization_failure USING
        MESSAGE = format('the tracking of %s changed after this transaction began', 'public.rich'),
        HINT = 'Retry the transaction.';
    END IF;
  END IF;

  IF fit IS NULL OR fit NOT IN ('unique', 'exact') THEN
    fit := hindsight.fit(4);
    IF fit <> 'exact' AND NOT gates_only THEN
      RAISE WARNING USING MESSAGE = format(
        '%s was changed around Hindsight, and %s until its owner runs: ALTER TABLE %s %s',
        'public.rich',
        CASE fit WHEN 'broken' THEN 'is not recorded' ELSE 'may be recorded only in part' END,
        (SELECT t.source FROM hindsight.tracking AS t WHERE t.id = 4), 'SET SYSTEM VERSIONING (strategy = ''check'')');
    END IF;
    IF fit = 'broken' THEN
      RETURN NULL;
    END IF;
  END IF;

  IF first_call AND (whole OR hindsight.holds_keys('hindsight.guessed_4') OR hindsight.holds_keys('hindsight.seen_4')) THEN
    IF whole OR hindsight.holds_keys('hindsight.guessed_4') OR EXISTS (SELECT gone.batch FROM (SELECT hindsight.stashed('hindsight.seen_4', n)::hindsight.key_4[] FROM generate_series(0, hindsight.spilled('hindsight.seen_4')) AS n) AS part (batch), LATERAL (
      SELECT array_agg(k) FROM unnest(part.batch) AS k
      WHERE NOT EXISTS (SELECT FROM public.rich AS s WHERE s.id = k.k1)) AS gone (batch)
    WHERE gone.batch IS NOT NULL) THEN
      PERFORM hindsight.oppose('public.rich');
    END IF;
  END IF;
  -- A key's gate row lets one transaction at a time record it, and gives a serialization
  -- failure to one whose snapshot is older than the key's last version.
  IF NOT whole THEN
    INSERT INTO hindsight.gate_4 AS gate
    SELECT DISTINCT k.*, pg_current_xact_id()
    FROM hindsight.batches_4(false) AS batch, unnest(batch) AS k
    WHERE num_nulls(k1) = 0
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  ELSIF first_call THEN
    PERFORM hindsight.compare_4();
  END IF;
  RETURN fit;
END
$$;


--
-- Name: purge_2(timestamp with time zone, bigint); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.purge_2(horizon timestamp with time zone, batch bigint DEFAULT NULL::bigint) RETURNS bigint
    LANGUAGE plpgsql
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$#variable_conflict use_variable
DECLARE
  removed bigint;
BEGIN
  IF horizon IS NULL THEN
    RAISE null_value_not_allowed USING
      MESSAGE = 'the time of DELETE HISTORY is NULL', HINT = 'Give the time before which versions are to go.';
  END IF;
  horizon := LEAST(horizon, now());
  INSERT INTO hindsight.own_purges AS p VALUES ('public.accounts_snapshot', horizon)
  ON CONFLICT (history) DO UPDATE SET before = GREATEST(p.before, excluded.before);
  DELETE FROM public.accounts_snapshot AS h
  WHERE h.dbt_valid_to < horizon AND (batch IS NULL OR h.ctid = ANY (ARRAY(
    SELECT h.ctid FROM public.accounts_snapshot AS h WHERE h.dbt_valid_to < horizon LIMIT batch)));
  GET DIAGNOSTICS removed = ROW_COUNT;
  RETURN removed;
END
$$;


--
-- Name: purge_3(timestamp with time zone, bigint); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.purge_3(horizon timestamp with time zone, batch bigint DEFAULT NULL::bigint) RETURNS bigint
    LANGUAGE plpgsql
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'Europe/Oslo'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '1'
    SET bytea_output TO 'hex'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$#variable_conflict use_variable
DECLARE
  removed bigint;
BEGIN
  IF horizon IS NULL THEN
    RAISE null_value_not_allowed USING
      MESSAGE = 'the time of DELETE HISTORY is NULL', HINT = 'Give the time before which versions are to go.';
  END IF;
  horizon := LEAST(horizon, now());
  INSERT INTO hindsight.own_purges AS p VALUES ('public.members_snapshot', horizon)
  ON CONFLICT (history) DO UPDATE SET before = GREATEST(p.before, excluded.before);
  DELETE FROM public.members_snapshot AS h
  WHERE NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone) < timezone('Europe/Oslo', horizon) AND (batch IS NULL OR h.ctid = ANY (ARRAY(
    SELECT h.ctid FROM public.members_snapshot AS h WHERE NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone) < timezone('Europe/Oslo', horizon) LIMIT batch)));
  GET DIAGNOSTICS removed = ROW_COUNT;
  RETURN removed;
END
$$;


--
-- Name: purge_4(timestamp with time zone, bigint); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.purge_4(horizon timestamp with time zone, batch bigint DEFAULT NULL::bigint) RETURNS bigint
    LANGUAGE plpgsql
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$#variable_conflict use_variable
DECLARE
  removed bigint;
BEGIN
  IF horizon IS NULL THEN
    RAISE null_value_not_allowed USING
      MESSAGE = 'the time of DELETE HISTORY is NULL', HINT = 'Give the time before which versions are to go.';
  END IF;
  horizon := LEAST(horizon, now());
  INSERT INTO hindsight.own_purges AS p VALUES ('public.rich_snapshot', horizon)
  ON CONFLICT (history) DO UPDATE SET before = GREATEST(p.before, excluded.before);
  DELETE FROM public.rich_snapshot AS h
  WHERE h.dbt_valid_to < horizon AND (batch IS NULL OR h.ctid = ANY (ARRAY(
    SELECT h.ctid FROM public.rich_snapshot AS h WHERE h.dbt_valid_to < horizon LIMIT batch)));
  GET DIAGNOSTICS removed = ROW_COUNT;
  RETURN removed;
END
$$;


--
-- Name: read_elsewhere(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.read_elsewhere(at text) RETURNS timestamp with time zone
    LANGUAGE sql STABLE PARALLEL SAFE
    SET "TimeZone" TO '<+01>-1'
    RETURN (at)::timestamp with time zone;


--
-- Name: read_in_utc(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.read_in_utc(at text) RETURNS timestamp with time zone
    LANGUAGE sql STABLE PARALLEL SAFE
    SET "TimeZone" TO 'UTC'
    RETURN (at)::timestamp with time zone;


--
-- Name: readers(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.readers(source regclass) RETURNS TABLE(reader text, column_name name)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN QUERY
  SELECT CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END, acl.attname
  FROM (SELECT NULL::name AS attname, coalesce(relacl, acldefault('r', relowner)) AS items
        FROM pg_class WHERE oid = source
        UNION ALL
        SELECT attname, attacl FROM pg_attribute WHERE attrelid = source AND NOT attisdropped) AS acl,
       aclexplode(acl.items) AS a
  WHERE a.privilege_type = 'SELECT';
END $$;


--
-- Name: rebuilt(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.rebuilt() RETURNS TABLE(id integer, successor regclass)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN QUERY
  SELECT t.id, c.oid::regclass
  FROM hindsight.tracking t
  JOIN pg_proc p ON p.proname = ('record_' || t.id)::name AND p.pronamespace = 'hindsight'::regnamespace
  -- Another role's table of that name must not inherit these options, which hold SQL.
  JOIN LATERAL (
    SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relowner = p.proowner AND c.relkind IN ('r', 'p', 'v', 'm')
      AND format('%I.%I', n.nspname, c.relname) = t.source_name
    OFFSET 0) AS c ON true
  WHERE t.ended_at IS NULL AND (SELECT true FROM pg_class WHERE oid = t.source) IS NULL
    AND NOT EXISTS (SELECT FROM hindsight.tracking o WHERE o.ended_at IS NULL AND o.source = c.oid);
END $$;


--
-- Name: record_1(boolean, timestamp with time zone, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.record_1(whole boolean, instant timestamp with time zone DEFAULT NULL::timestamp with time zone, gates_only boolean DEFAULT false) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$BEGIN RETURN hindsight.record_2(true, instant, gates_only); END$$;


--
-- Name: record_2(boolean, timestamp with time zone, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.record_2(whole boolean, instant timestamp with time zone DEFAULT NULL::timestamp with time zone, gates_only boolean DEFAULT false) RETURNS bigint[]
    LANGUAGE plpgsql SECURITY DEFINER
    SET row_security TO 'off'
    SET jit TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_memoize TO 'off'
    SET enable_hashagg TO 'off'
    AS $$-- Generation 2
#variable_conflict use_variable
DECLARE
  keys hindsight.key_2[] := hindsight.stashed('hindsight.written_2', 0)::hindsight.key_2[];
  counts bigint[];
  fit text;
  gated boolean;
BEGIN
  IF NOT (whole OR gates_only) AND cardinality(keys) = 1 AND to_regclass('public.accounts') IS NOT NULL AND to_regclass('public.accounts_snapshot') IS NOT NULL THEN
    IF (CASE WHEN hindsight.fit_when_planned(2, 'public.accounts', 'public.accounts_snapshot') = 'unique' AND hindsight.spilled('hindsight.written_2') = 0 AND hindsight.wrote_all('2') AND current_setting('transaction_isolation') = 'read committed'
             THEN hindsight.unopposed('public.accounts') AND hindsight.stamping('public.accounts') END) THEN
      instant := CASE WHEN instant BETWEEN now() AND clock_timestamp() THEN instant ELSE clock_timestamp() END;
  -- Rows that changed.
  WITH closed AS (
    UPDATE public.accounts_snapshot AS h SET dbt_valid_to = GREATEST(instant::timestamp with time zone, h.dbt_valid_from + interval '1 microseconds'), hindsight_closed_role = hindsight.role(), hindsight_closed_actor = hindsight.actor()
    FROM (SELECT (keys[1]).*) AS k, LATERAL (SELECT * FROM public.accounts AS s WHERE s.id = k.k1) AS s
    WHERE (h.tableoid, h.ctid) = (SELECT h.tableoid, h.ctid FROM public.accounts_snapshot AS h WHERE h.id = k.k1
                  ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND (s.balance IS DISTINCT FROM h.balance
             OR s.note IS DISTINCT FROM h.note)
    RETURNING s.*, GREATEST(instant::timestamp with time zone, h.dbt_valid_from + interval '1 microseconds') AS "hindsight at"
  )
  INSERT INTO public.accounts_snapshot (id, balance, note, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, hindsight_opened_role, hindsight_opened_actor)
  SELECT s.id, s.balance, s.note, md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar), s."hindsight at", s."hindsight at", NULL::timestamp with time zone, hindsight.role(), hindsight.actor() FROM closed AS s;
  IF FOUND THEN
    RETURN NULL;
  END IF;

  IF gated IS NOT TRUE THEN
    INSERT INTO hindsight.gate_2 AS gate
    SELECT k.*, pg_current_xact_id() FROM (SELECT (keys[1]).*) AS k WHERE num_nulls(k1) = 0
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  END IF;

  -- Rows that are new, or back.
  INSERT INTO public.accounts_snapshot (id, balance, note, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, hindsight_opened_role, hindsight_opened_actor)
  SELECT s.id, s.balance, s.note, md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar), s."hindsight at", s."hindsight at", NULL::timestamp with time zone, hindsight.role(), hindsight.actor() FROM (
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
  UPDATE public.accounts_snapshot AS h SET dbt_valid_to = GREATEST(instant::timestamp with time zone, h.dbt_valid_from + interval '1 microseconds'), hindsight_closed_role = hindsight.role(), hindsight_closed_actor = hindsight.actor()
  FROM (SELECT (keys[1]).*) AS k
    WHERE (h.tableoid, h.ctid) = (SELECT h.tableoid, h.ctid FROM public.accounts_snapshot AS h WHERE h.id = k.k1
                  ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity'
    AND NOT EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1);
  IF FOUND THEN
    RETURN NULL;
  END IF;

  -- What is left was written without a change, or has a NULL key.
  IF EXISTS (SELECT FROM (SELECT (keys[1]).*) AS k WHERE num_nulls(k1) > 0) THEN
    PERFORM hindsight.require_keys_2();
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
    IF to_regclass('hindsight.gate_2') IS NULL THEN
      IF EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = 2 AND t.ended_at IS NOT NULL) THEN
        RETURN hindsight.record_2(whole, instant, gates_only);
      END IF;
      RAISE serialization_failure USING
        MESSAGE = format('the tracking of %s changed after this transaction began', 'public.accounts'),
        HINT = 'Retry the transaction.';
    END IF;
  END IF;
  IF to_regclass('public.accounts') IS NOT NULL AND to_regclass('public.accounts_snapshot') IS NOT NULL THEN
    fit := hindsight.fit_when_planned(2, 'public.accounts', 'public.accounts_snapshot');
  END IF;
  gated := whole OR fit IS DISTINCT FROM 'unique' OR NOT (hindsight.wrote_all('2') AND current_setting('transaction_isolation') = 'read committed');
  IF NOT gated THEN
    gated := NOT hindsight.unopposed('public.accounts');
  END IF;
  IF gated THEN
    fit := hindsight.order_2(whole, fit, instant IS NULL, gates_only);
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
    FOR keys IN SELECT * FROM hindsight.batches_2(whole) LOOP
      counts := hindsight.versions_2(keys, instant::timestamp with time zone, true, fit <> 'unique', counts);
    END LOOP;
    IF whole THEN
      PERFORM hindsight.require_keys_2();
      UPDATE hindsight.own_tracking AS t SET started_at = instant
      WHERE t.id = 2 AND t.started_at IS NULL;
    END IF;
  ELSE
    FOR part IN 0..hindsight.spilled('hindsight.written_2') LOOP
      counts := hindsight.versions_2(hindsight.stashed('hindsight.written_2', part)::hindsight.key_2[],
                                         instant::timestamp with time zone, false, false, counts);
    END LOOP;
  END IF;
  IF counts[4] > 0 THEN
    RAISE WARNING USING MESSAGE = format(
      '%s changed row(s) of %s got no version, because updated_at did not advance', counts[4], 'public.accounts');
  END IF;
  RETURN counts[:3];
END
$$;


--
-- Name: record_3(boolean, timestamp with time zone, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.record_3(whole boolean, instant timestamp with time zone DEFAULT NULL::timestamp with time zone, gates_only boolean DEFAULT false) RETURNS bigint[]
    LANGUAGE plpgsql SECURITY DEFINER
    SET row_security TO 'off'
    SET jit TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'Europe/Oslo'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '1'
    SET bytea_output TO 'hex'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'on'
    SET enable_hashagg TO 'on'
    AS $$-- Generation 2
#variable_conflict use_variable
DECLARE
  keys hindsight.key_3[] := hindsight.stashed('hindsight.written_3', 0)::hindsight.key_3[];
  counts bigint[];
  fit text;
  gated boolean;
BEGIN
  IF NOT (whole OR gates_only) AND cardinality(keys) = 1 AND to_regclass('public.members') IS NOT NULL AND to_regclass('public.members_snapshot') IS NOT NULL THEN
    IF (CASE WHEN replace(hindsight.fit_when_planned(3, 'public.members', 'public.members_snapshot'), 'unique', 'exact') = 'unique' AND hindsight.spilled('hindsight.written_3') = 0 AND hindsight.wrote_all('3') AND current_setting('transaction_isolation') = 'read committed'
             THEN hindsight.unopposed('public.members') AND hindsight.stamping('public.members') END) THEN
      instant := CASE WHEN instant BETWEEN now() AND clock_timestamp() THEN instant ELSE clock_timestamp() END;
  -- Rows that changed.
  WITH closed AS (
    UPDATE public.members_snapshot AS h SET dbt_valid_to = CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > h.dbt_valid_from, true) THEN s.at::timestamp without time zone ELSE GREATEST(instant::timestamp without time zone, h.dbt_valid_from + interval '1 microseconds') END
    FROM (SELECT (keys[1]).*) AS k, LATERAL (SELECT * FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1) AS s
    WHERE (h.tableoid, h.ctid) = (SELECT h.tableoid, h.ctid FROM public.members_snapshot AS h WHERE hindsight.term_3_1(h.email) = k.k1
                  ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AND COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True' AND COALESCE(s.at > h.at, s.at IS NOT NULL)
    RETURNING s.*, CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > h.dbt_valid_from, true) THEN s.at::timestamp without time zone ELSE GREATEST(instant::timestamp without time zone, h.dbt_valid_from + interval '1 microseconds') END AS "hindsight at"
  )
  INSERT INTO public.members_snapshot (email, level, at, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, dbt_is_deleted)
  SELECT s.email, s.level, s.at, md5(concat_ws('|', hindsight.term_3_1(s.email)::varchar) || '|' || CASE WHEN s."hindsight at" = s.at::timestamp without time zone THEN s.at::varchar ELSE s."hindsight at"::varchar END), s."hindsight at", s."hindsight at", '9999-12-31 00:00:00'::timestamp without time zone, 'False' FROM closed AS s;
  IF FOUND THEN
    RETURN NULL;
  END IF;

  IF gated IS NOT TRUE THEN
    INSERT INTO hindsight.gate_3 AS gate
    SELECT k.*, pg_current_xact_id() FROM (SELECT (keys[1]).*) AS k WHERE num_nulls(k1) = 0
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  END IF;

  -- Rows that are new, or back.
  INSERT INTO public.members_snapshot (email, level, at, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, dbt_is_deleted)
  SELECT s.email, s.level, s.at, md5(concat_ws('|', hindsight.term_3_1(s.email)::varchar) || '|' || CASE WHEN s."hindsight at" = s.at::timestamp without time zone THEN s.at::varchar ELSE s."hindsight at"::varchar END), s."hindsight at", s."hindsight at", '9999-12-31 00:00:00'::timestamp without time zone, 'False' FROM (
    SELECT s.*, CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), true) THEN s.at::timestamp without time zone ELSE GREATEST(instant::timestamp without time zone, NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone) + interval '1 microseconds') END AS "hindsight at"
    FROM (SELECT (keys[1]).*) AS k CROSS JOIN LATERAL (SELECT * FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1) AS s
    LEFT JOIN LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.members_snapshot AS h WHERE hindsight.term_3_1(h.email) = k.k1
                  ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h ON true
    WHERE h.ctid IS NULL OR NOT COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity'
  ) AS s;
  IF FOUND THEN
    RETURN NULL;
  END IF;
  WITH closed AS (
    UPDATE public.members_snapshot AS h SET dbt_valid_to = CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > h.dbt_valid_from, true) THEN s.at::timestamp without time zone ELSE GREATEST(instant::timestamp without time zone, h.dbt_valid_from + interval '1 microseconds') END
    FROM (SELECT (keys[1]).*) AS k, LATERAL (SELECT * FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1) AS s
    WHERE (h.tableoid, h.ctid) = (SELECT h.tableoid, h.ctid FROM public.members_snapshot AS h WHERE hindsight.term_3_1(h.email) = k.k1
                  ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AND COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND NOT (COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True')
    RETURNING s.*, CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > h.dbt_valid_from, true) THEN s.at::timestamp without time zone ELSE GREATEST(instant::timestamp without time zone, h.dbt_valid_from + interval '1 microseconds') END AS "hindsight at"
  )
  INSERT INTO public.members_snapshot (email, level, at, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, dbt_is_deleted)
  SELECT s.email, s.level, s.at, md5(concat_ws('|', hindsight.term_3_1(s.email)::varchar) || '|' || CASE WHEN s."hindsight at" = s.at::timestamp without time zone THEN s.at::varchar ELSE s."hindsight at"::varchar END), s."hindsight at", s."hindsight at", '9999-12-31 00:00:00'::timestamp without time zone, 'False' FROM closed AS s;
  IF FOUND THEN
    RETURN NULL;
  END IF;

  -- Rows that are gone.
  WITH closed AS (
  UPDATE public.members_snapshot AS h SET dbt_valid_to = GREATEST(instant::timestamp without time zone, h.dbt_valid_from + interval '1 microseconds')
  FROM (SELECT (keys[1]).*) AS k
    WHERE (h.tableoid, h.ctid) = (SELECT h.tableoid, h.ctid FROM public.members_snapshot AS h WHERE hindsight.term_3_1(h.email) = k.k1
                  ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AND COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True'
    AND NOT EXISTS (SELECT FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1)
  RETURNING h.*, GREATEST(instant::timestamp without time zone, h.dbt_valid_from + interval '1 microseconds') AS "hindsight at"
  )
  INSERT INTO public.members_snapshot (email, level, at, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, dbt_is_deleted)
  SELECT s.email, s.level, s.at, md5(concat(s.dbt_scd_id, '|', s."hindsight at"::timestamp)), s."hindsight at", s."hindsight at", '9999-12-31 00:00:00'::timestamp without time zone, 'True' FROM closed AS s;
  IF FOUND THEN
    RETURN NULL;
  END IF;

  -- What is left was written without a change, or has a NULL key.
  IF EXISTS (SELECT FROM (SELECT (keys[1]).*) AS k WHERE num_nulls(k1) > 0) THEN
    PERFORM hindsight.require_keys_3();
  END IF;
  counts[4] := coalesce(counts[4], 0) + (
    SELECT count(*) FROM (SELECT (keys[1]).*) AS k, LATERAL (SELECT * FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1) AS s,
         LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.members_snapshot AS h WHERE hindsight.term_3_1(h.email) = k.k1
                  ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
    WHERE COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True' AND (s.email IS DISTINCT FROM h.email
             OR s.level IS DISTINCT FROM h.level
             OR s.at IS DISTINCT FROM h.at));
      IF counts[4] > 0 THEN
    RAISE WARNING USING MESSAGE = format(
      '%s changed row(s) of %s got no version, because updated_at did not advance', counts[4], 'public.members');
  END IF;
      RETURN NULL;
    END IF;
  END IF;

  IF whole THEN
    -- A migration that is under way replaces this function, which then forwards.
    PERFORM hindsight.await_migrations('public.members');
    IF to_regclass('hindsight.gate_3') IS NULL THEN
      IF EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = 3 AND t.ended_at IS NOT NULL) THEN
        RETURN hindsight.record_3(whole, instant, gates_only);
      END IF;
      RAISE serialization_failure USING
        MESSAGE = format('the tracking of %s changed after this transaction began', 'public.members'),
        HINT = 'Retry the transaction.';
    END IF;
  END IF;
  IF to_regclass('public.members') IS NOT NULL AND to_regclass('public.members_snapshot') IS NOT NULL THEN
    fit := replace(hindsight.fit_when_planned(3, 'public.members', 'public.members_snapshot'), 'unique', 'exact');
  END IF;
  gated := whole OR fit IS DISTINCT FROM 'unique' OR NOT (hindsight.wrote_all('3') AND current_setting('transaction_isolation') = 'read committed');
  IF NOT gated THEN
    gated := NOT hindsight.unopposed('public.members');
  END IF;
  IF gated THEN
    fit := hindsight.order_3(whole, fit, instant IS NULL, gates_only);
    IF fit IS NULL THEN
      RETURN NULL;
    END IF;
  END IF;
  IF gates_only OR NOT hindsight.stamping('public.members') THEN
    RETURN NULL;
  END IF;

  instant := CASE WHEN instant BETWEEN now() AND clock_timestamp() THEN instant ELSE clock_timestamp() END;
  counts := '{0,0,0,0}';
  IF gated THEN
    FOR keys IN SELECT * FROM hindsight.batches_3(whole) LOOP
      counts := hindsight.versions_3(keys, instant::timestamp without time zone, true, fit <> 'unique', counts);
    END LOOP;
    IF whole THEN
      PERFORM hindsight.require_keys_3();
      UPDATE hindsight.own_tracking AS t SET started_at = instant
      WHERE t.id = 3 AND t.started_at IS NULL;
    END IF;
  ELSE
    FOR part IN 0..hindsight.spilled('hindsight.written_3') LOOP
      counts := hindsight.versions_3(hindsight.stashed('hindsight.written_3', part)::hindsight.key_3[],
                                         instant::timestamp without time zone, false, false, counts);
    END LOOP;
  END IF;
  IF counts[4] > 0 THEN
    RAISE WARNING USING MESSAGE = format(
      '%s changed row(s) of %s got no version, because updated_at did not advance', counts[4], 'public.members');
  END IF;
  RETURN counts[:3];
END
$$;


--
-- Name: record_4(boolean, timestamp with time zone, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.record_4(whole boolean, instant timestamp with time zone DEFAULT NULL::timestamp with time zone, gates_only boolean DEFAULT false) RETURNS bigint[]
    LANGUAGE plpgsql SECURITY DEFINER
    SET row_security TO 'off'
    SET jit TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'on'
    SET enable_hashagg TO 'on'
    AS $$-- Generation 2
#variable_conflict use_variable
DECLARE
  keys hindsight.key_4[] := hindsight.stashed('hindsight.written_4', 0)::hindsight.key_4[];
  counts bigint[];
  fit text;
  gated boolean;
BEGIN
  IF NOT (whole OR gates_only) AND cardinality(keys) = 1 AND to_regclass('public.rich') IS NOT NULL AND to_regclass('public.rich_snapshot') IS NOT NULL THEN
    IF (CASE WHEN replace(hindsight.fit_when_planned(4, 'public.rich', 'public.rich_snapshot'), 'unique', 'exact') = 'unique' AND hindsight.spilled('hindsight.written_4') = 0 AND hindsight.wrote_all('4') AND current_setting('transaction_isolation') = 'read committed'
             THEN hindsight.unopposed('public.rich') AND hindsight.stamping('public.rich') END) THEN
      instant := CASE WHEN instant BETWEEN now() AND clock_timestamp() THEN instant ELSE clock_timestamp() END;
  -- Rows that changed.
  WITH closed AS (
    UPDATE public.rich_snapshot AS h SET dbt_valid_to = GREATEST(instant::timestamp with time zone, h.dbt_valid_from + interval '1 microseconds')
    FROM (SELECT (keys[1]).*) AS k, LATERAL (SELECT * FROM public.rich AS s WHERE s.id = k.k1) AS s
    WHERE (h.tableoid, h.ctid) = (SELECT h.tableoid, h.ctid FROM public.rich_snapshot AS h WHERE h.id = k.k1
                  ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND (s.balance IS DISTINCT FROM h.balance)
    RETURNING s.*, GREATEST(instant::timestamp with time zone, h.dbt_valid_from + interval '1 microseconds') AS "hindsight at"
  )
  INSERT INTO public.rich_snapshot (id, balance, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to)
  SELECT s.id, s.balance, md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar), s."hindsight at", s."hindsight at", NULL::timestamp with time zone FROM closed AS s;
  IF FOUND THEN
    RETURN NULL;
  END IF;

  IF gated IS NOT TRUE THEN
    INSERT INTO hindsight.gate_4 AS gate
    SELECT k.*, pg_current_xact_id() FROM (SELECT (keys[1]).*) AS k WHERE num_nulls(k1) = 0
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  END IF;

  -- Rows that are new, or back.
  INSERT INTO public.rich_snapshot (id, balance, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to)
  SELECT s.id, s.balance, md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar), s."hindsight at", s."hindsight at", NULL::timestamp with time zone FROM (
    SELECT s.*, GREATEST(instant::timestamp with time zone, h.dbt_valid_to + interval '1 microseconds') AS "hindsight at"
    FROM (SELECT (keys[1]).*) AS k CROSS JOIN LATERAL (SELECT * FROM public.rich AS s WHERE s.id = k.k1) AS s
    LEFT JOIN LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.rich_snapshot AS h WHERE h.id = k.k1
                  ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h ON true
    WHERE h.ctid IS NULL OR NOT COALESCE(h.dbt_valid_to, 'infinity') = 'infinity'
  ) AS s;
  IF FOUND THEN
    RETURN NULL;
  END IF;

  -- Rows that are gone.
  UPDATE public.rich_snapshot AS h SET dbt_valid_to = GREATEST(instant::timestamp with time zone, h.dbt_valid_from + interval '1 microseconds')
  FROM (SELECT (keys[1]).*) AS k
    WHERE (h.tableoid, h.ctid) = (SELECT h.tableoid, h.ctid FROM public.rich_snapshot AS h WHERE h.id = k.k1
                  ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity'
    AND NOT EXISTS (SELECT FROM public.rich AS s WHERE s.id = k.k1);
  IF FOUND THEN
    RETURN NULL;
  END IF;

  -- What is left was written without a change, or has a NULL key.
  IF EXISTS (SELECT FROM (SELECT (keys[1]).*) AS k WHERE num_nulls(k1) > 0) THEN
    PERFORM hindsight.require_keys_4();
  END IF;
      IF counts[4] > 0 THEN
    RAISE WARNING USING MESSAGE = format(
      '%s changed row(s) of %s got no version, because updated_at did not advance', counts[4], 'public.rich');
  END IF;
      RETURN NULL;
    END IF;
  END IF;

  IF whole THEN
    -- A migration that is under way replaces this function, which then forwards.
    PERFORM hindsight.await_migrations('public.rich');
    IF to_regclass('hindsight.gate_4') IS NULL THEN
      IF EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = 4 AND t.ended_at IS NOT NULL) THEN
        RETURN hindsight.record_4(whole, instant, gates_only);
      END IF;
      RAISE serialization_failure USING
        MESSAGE = format('the tracking of %s changed after this transaction began', 'public.rich'),
        HINT = 'Retry the transaction.';
    END IF;
  END IF;
  IF to_regclass('public.rich') IS NOT NULL AND to_regclass('public.rich_snapshot') IS NOT NULL THEN
    fit := replace(hindsight.fit_when_planned(4, 'public.rich', 'public.rich_snapshot'), 'unique', 'exact');
  END IF;
  gated := whole OR fit IS DISTINCT FROM 'unique' OR NOT (hindsight.wrote_all('4') AND current_setting('transaction_isolation') = 'read committed');
  IF NOT gated THEN
    gated := NOT hindsight.unopposed('public.rich');
  END IF;
  IF gated THEN
    fit := hindsight.order_4(whole, fit, instant IS NULL, gates_only);
    IF fit IS NULL THEN
      RETURN NULL;
    END IF;
  END IF;
  IF gates_only OR NOT hindsight.stamping('public.rich') THEN
    RETURN NULL;
  END IF;

  instant := CASE WHEN instant BETWEEN now() AND clock_timestamp() THEN instant ELSE clock_timestamp() END;
  counts := '{0,0,0,0}';
  IF gated THEN
    FOR keys IN SELECT * FROM hindsight.batches_4(whole) LOOP
      counts := hindsight.versions_4(keys, instant::timestamp with time zone, true, fit <> 'unique', counts);
    END LOOP;
    IF whole THEN
      PERFORM hindsight.require_keys_4();
      UPDATE hindsight.own_tracking AS t SET started_at = instant
      WHERE t.id = 4 AND t.started_at IS NULL;
    END IF;
  ELSE
    FOR part IN 0..hindsight.spilled('hindsight.written_4') LOOP
      counts := hindsight.versions_4(hindsight.stashed('hindsight.written_4', part)::hindsight.key_4[],
                                         instant::timestamp with time zone, false, false, counts);
    END LOOP;
  END IF;
  IF counts[4] > 0 THEN
    RAISE WARNING USING MESSAGE = format(
      '%s changed row(s) of %s got no version, because updated_at did not advance', counts[4], 'public.rich');
  END IF;
  RETURN counts[:3];
END
$$;


--
-- Name: refuse_purged(regclass, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.refuse_purged(history regclass, earliest text) RETURNS boolean
    LANGUAGE plpgsql STABLE PARALLEL SAFE
    AS $$
BEGIN
  RAISE object_not_in_prerequisite_state USING
    MESSAGE = pg_catalog.format('that time has been purged from %s: the earliest that it covers is %s', history, earliest),
    HINT = 'Ask for a later time, or read what is left with FOR SYSTEM_TIME ALL.';
END $$;


--
-- Name: repeats(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.repeats(key text) RETURNS boolean
    LANGUAGE sql
    RETURN CASE WHEN (current_setting('hindsight.last_key'::text, true) = key) THEN true ELSE (set_config('hindsight.last_key'::text, key, true) IS NULL) END;


--
-- Name: require_current(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.require_current(tracking_id integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  t hindsight.tracking := (SELECT t FROM hindsight.tracking t WHERE t.id = tracking_id);
BEGIN
  IF current_setting('transaction_isolation') NOT IN ('repeatable read', 'serializable') THEN
    RETURN;
  END IF;
  EXECUTE format('SELECT count(*) FROM (SELECT FROM %s WHERE xmax <> ''0'' FOR SHARE) AS locked', t.history);
  -- A new constraint is checked against the latest rows. A restore can leave ids from another cluster.
  EXECUTE format(
    'ALTER TABLE hindsight.gate_%s ADD CHECK (pg_visible_in_snapshot(writer, %L) OR writer = %L OR writer > %L)',
    tracking_id, pg_current_snapshot(), pg_current_xact_id(), pg_current_xact_id()::text::bigint + 100000);
EXCEPTION WHEN serialization_failure OR check_violation THEN
  RAISE serialization_failure USING
    MESSAGE = format('%s was written after this transaction began, which its migration cannot record', t.source),
    HINT = 'Retry the transaction, or run the migration under READ COMMITTED.';
END $$;


--
-- Name: require_keys_2(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.require_keys_2() RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'on'
    SET enable_hashagg TO 'on'
    AS $$BEGIN
  IF EXISTS (SELECT FROM public.accounts AS s WHERE s.id IS NULL) THEN
    RAISE not_null_violation USING
      MESSAGE = format('NULL key in %s: a row has no value for (%s)', 'public.accounts', 'id'),
      HINT = 'Every row of a tracked table needs a key. Give it one, or choose another unique_key.';
  END IF;
END
$$;


--
-- Name: require_keys_3(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.require_keys_3() RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'on'
    SET enable_hashagg TO 'on'
    AS $$BEGIN
  IF EXISTS (SELECT FROM public.members AS s WHERE hindsight.term_3_1(s.email) IS NULL) THEN
    RAISE not_null_violation USING
      MESSAGE = format('NULL key in %s: a row has no value for (%s)', 'public.members', 'lower(email)'),
      HINT = 'Every row of a tracked table needs a key. Give it one, or choose another unique_key.';
  END IF;
END
$$;


--
-- Name: require_keys_4(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.require_keys_4() RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'on'
    SET enable_hashagg TO 'on'
    AS $$BEGIN
  IF EXISTS (SELECT FROM public.rich AS s WHERE s.id IS NULL) THEN
    RAISE not_null_violation USING
      MESSAGE = format('NULL key in %s: a row has no value for (%s)', 'public.rich', 'id'),
      HINT = 'Every row of a tracked table needs a key. Give it one, or choose another unique_key.';
  END IF;
END
$$;


--
-- Name: restorable(integer, timestamp with time zone); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.restorable(tracking_id integer, at timestamp with time zone) RETURNS text[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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


--
-- Name: revoke_all(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.revoke_all(relation regclass) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  holder text;
BEGIN
  FOR holder IN
    SELECT DISTINCT CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END
    FROM pg_class c,
         LATERAL (SELECT c.relacl UNION ALL SELECT attacl FROM pg_attribute WHERE attrelid = c.oid) AS acl (items),
         aclexplode(acl.items) AS a
    WHERE c.oid = relation AND a.grantee <> c.relowner
  LOOP
    EXECUTE format('REVOKE ALL ON %s FROM %s CASCADE', relation, holder);
  END LOOP;
END $$;


--
-- Name: role(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.role() RETURNS text
    LANGUAGE sql STABLE
    RETURN COALESCE(NULLIF(current_setting('role'::text), 'none'::text), (SESSION_USER)::text);


--
-- Name: settle(regclass[], numeric); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.settle(sources regclass[], latest numeric) RETURNS numeric
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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


--
-- Name: shape(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.shape(relation regclass) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN ARRAY(
    SELECT concat_ws(' ', quote_ident(attname), format_type(atttypid, atttypmod),
                     nullif(attcollation, 0)::regcollation)
    FROM pg_attribute
    WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped
    ORDER BY attnum);
END $$;


--
-- Name: share(integer, text, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.share(tracking_id integer, version_columns text, still_visible text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  t record;
  source record;
  item record;
BEGIN
  SELECT * INTO STRICT t FROM hindsight.own_tracking WHERE id = tracking_id FOR UPDATE;
  SELECT * INTO STRICT source FROM pg_class WHERE oid = t.source;
  IF t.continued OR t.shared_access = hindsight.access(t.source, t.history) THEN
    RETURN;
  END IF;
  PERFORM hindsight.revoke_all(t.history);
  FOR item IN SELECT * FROM hindsight.readers(t.source) LOOP
    IF item.column_name IS NULL THEN
      EXECUTE format('GRANT SELECT ON %s TO %s', t.history, item.reader);
    ELSIF item.column_name = ANY (t.column_names) THEN
      EXECUTE format('GRANT SELECT (%I, %s) ON %s TO %s', item.column_name, version_columns, t.history, item.reader);
    END IF;
  END LOOP;

  PERFORM hindsight.drop_policies(t.history);
  IF source.relrowsecurity <> (SELECT relrowsecurity FROM pg_class WHERE oid = t.history) THEN
    EXECUTE format('ALTER TABLE %s %s ROW LEVEL SECURITY', t.history,
                   CASE WHEN source.relrowsecurity THEN 'ENABLE' ELSE 'DISABLE' END);
  END IF;
  IF source.relrowsecurity THEN
    -- A version is visible if the policies admit it, and its row is either visible now or gone.
    FOR item IN
      SELECT polname, polpermissive, pg_get_expr(polqual, polrelid) AS qual,
             (SELECT string_agg(CASE r WHEN 0 THEN 'PUBLIC' ELSE r::regrole::text END, ', ')
              FROM unnest(polroles) AS r) AS roles
      FROM pg_policy WHERE polrelid = t.source AND polcmd IN ('r', '*') AND polqual IS NOT NULL
    LOOP
      EXECUTE format('CREATE POLICY %I ON %s AS %s FOR SELECT TO %s USING (EXISTS (SELECT FROM (SELECT %s.*) AS %I WHERE %s))',
                     item.polname, t.history, CASE WHEN item.polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
                     item.roles, t.history, source.relname, item.qual);
    END LOOP;
    EXECUTE format('CREATE POLICY hindsight_still_visible ON %s AS RESTRICTIVE FOR SELECT USING (%s)',
                   t.history, still_visible);
  END IF;
  UPDATE hindsight.own_tracking SET shared_access = hindsight.access(t.source, t.history) WHERE id = tracking_id;
END $$;


--
-- Name: share_2(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.share_2() RETURNS void
    LANGUAGE sql SECURITY DEFINER
    RETURN hindsight.share(2, 'dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, hindsight_opened_role, hindsight_opened_actor, hindsight_closed_role, hindsight_closed_actor'::text, 'EXISTS (SELECT FROM public.accounts AS s WHERE s.id = public.accounts_snapshot.id) OR hindsight.gone_2(ROW(public.accounts_snapshot.id))'::text);


--
-- Name: share_3(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.share_3() RETURNS void
    LANGUAGE sql SECURITY DEFINER
    RETURN hindsight.share(3, 'dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, dbt_is_deleted'::text, 'EXISTS (SELECT FROM public.members AS s WHERE hindsight.term_3_1(s.email) = hindsight.term_3_1(public.members_snapshot.email)) OR hindsight.gone_3(ROW(hindsight.term_3_1(public.members_snapshot.email)))'::text);


--
-- Name: share_4(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.share_4() RETURNS void
    LANGUAGE sql SECURITY DEFINER
    RETURN hindsight.share(4, 'dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to'::text, 'EXISTS (SELECT FROM public.rich AS s WHERE s.id = public.rich_snapshot.id) OR hindsight.gone_4(ROW(public.rich_snapshot.id))'::text);


--
-- Name: spilled(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.spilled(stash text) RETURNS integer
    LANGUAGE sql
    RETURN (COALESCE(NULLIF(current_setting((stash || '_parts'::text), true), ''::text), '0'::text))::integer;


--
-- Name: stamping(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.stamping(source regclass) RETURNS boolean
    LANGUAGE sql
    RETURN (num_nulls(pg_try_advisory_xact_lock_shared(hindsight.lock_key(source), (((1600000001)::double precision - date_part('epoch'::text, clock_timestamp())))::integer), pg_try_advisory_xact_lock(hindsight.lock_key(source), (((((pg_current_xact_id())::text)::bigint % (2147483645)::bigint) + 3))::integer)) = 0);


--
-- Name: stashed(text, integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.stashed(stash text, part integer) RETURNS text
    LANGUAGE sql
    RETURN (('{'::text || substr(COALESCE(current_setting(((stash || '_'::text) || (part)::text), true), ''::text), 2)) || '}'::text);


--
-- Name: unexplained(boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.unexplained(expected boolean) RETURNS TABLE(id integer, source text, replaced boolean)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  baseline jsonb := nullif(current_setting('hindsight.baseline', true), '');
BEGIN
  RETURN QUERY
  SELECT a.id, a.source::text,
         coalesce(baseline -> a.source::oid::text ->> 1 <> a.files, false) AND EXISTS (
           SELECT FROM pg_locks l
           WHERE l.pid = pg_backend_pid() AND l.mode = 'AccessExclusiveLock'
             AND pg_relation_filenode(l.relation)::text = ANY (string_to_array(a.files, ' ')))
  FROM hindsight.activity() a
  WHERE (expected OR baseline IS NOT NULL)
    AND (baseline -> a.source::oid::text IS DISTINCT FROM jsonb_build_array(a.unnoted, a.files)
         OR NOT current_setting('track_counts')::boolean);
END $$;


--
-- Name: unopposed(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.unopposed(source regclass) RETURNS boolean
    LANGUAGE sql
    RETURN CASE WHEN (NOT pg_try_advisory_xact_lock_shared(hindsight.lock_key(source), 1)) THEN false WHEN pg_try_advisory_lock(hindsight.lock_key(source), 2) THEN pg_advisory_unlock(hindsight.lock_key(source), 2) ELSE false END;


--
-- Name: versions_2(hindsight.key_2[], timestamp with time zone, boolean, boolean, bigint[]); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.versions_2(keys hindsight.key_2[], clock timestamp with time zone, gated boolean, check_keys boolean, counts bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$#variable_conflict use_variable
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
    UPDATE public.accounts_snapshot AS last SET dbt_valid_to = GREATEST(clock, h.dbt_valid_from + interval '1 microseconds'), hindsight_closed_role = hindsight.role(), hindsight_closed_actor = hindsight.actor()
    FROM unnest(keys) AS k, LATERAL (SELECT * FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0) AS s,
         LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.accounts_snapshot AS h WHERE h.id = k.k1
                  ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
    WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND (s.balance IS DISTINCT FROM h.balance
             OR s.note IS DISTINCT FROM h.note)
    RETURNING s.*, GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') AS "hindsight at"
  )
  INSERT INTO public.accounts_snapshot (id, balance, note, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, hindsight_opened_role, hindsight_opened_actor)
  SELECT s.id, s.balance, s.note, md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar), s."hindsight at", s."hindsight at", NULL::timestamp with time zone, hindsight.role(), hindsight.actor() FROM closed AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[2] := counts[2] + n;
    IF n = open_keys THEN
      RETURN counts;
    END IF;
    open_keys := open_keys - n;
  END IF;

  IF gated IS NOT TRUE THEN
    INSERT INTO hindsight.gate_2 AS gate
    SELECT k.*, pg_current_xact_id() FROM (SELECT DISTINCT * FROM unnest(keys)) AS k WHERE num_nulls(k1) = 0
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  END IF;

  -- Rows that are new, or back.
  INSERT INTO public.accounts_snapshot (id, balance, note, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, hindsight_opened_role, hindsight_opened_actor)
  SELECT s.id, s.balance, s.note, md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar), s."hindsight at", s."hindsight at", NULL::timestamp with time zone, hindsight.role(), hindsight.actor() FROM (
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
  UPDATE public.accounts_snapshot AS last SET dbt_valid_to = GREATEST(clock, h.dbt_valid_from + interval '1 microseconds'), hindsight_closed_role = hindsight.role(), hindsight_closed_actor = hindsight.actor()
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
    PERFORM hindsight.require_keys_2();
  END IF;
  IF hindsight.holds_keys('hindsight.guessed_2') THEN
    -- An erased key must not stay behind in its gate.
    DELETE FROM hindsight.gate_2 AS gate USING unnest(keys) AS k
    WHERE gate.k1 = k.k1 AND NOT EXISTS (SELECT FROM public.accounts_snapshot AS h WHERE h.id = k.k1 OFFSET 0);
  END IF;
  RETURN counts;
END
$$;


--
-- Name: versions_3(hindsight.key_3[], timestamp without time zone, boolean, boolean, bigint[]); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.versions_3(keys hindsight.key_3[], clock timestamp without time zone, gated boolean, check_keys boolean, counts bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$#variable_conflict use_variable
DECLARE
  open_keys bigint := cardinality(keys);
  n bigint;
  duplicate text;
BEGIN
  IF check_keys THEN
    SELECT concat_ws('|', k.k1::varchar) INTO duplicate
    FROM (SELECT DISTINCT * FROM unnest(keys)) AS k, LATERAL (SELECT * FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1) AS s
    GROUP BY k.k1 HAVING count(*) > 1 LIMIT 1;
    IF FOUND THEN
      RAISE unique_violation USING
        MESSAGE = format('duplicate key in %s: more than one row has (%s) = (%s)',
                         'public.members', 'lower(email)', duplicate),
        HINT = 'A tracked table needs one row a key. Remove the duplicate, or choose another unique_key.';
    END IF;
  END IF;

  -- Rows that changed.
  WITH closed AS (
    UPDATE public.members_snapshot AS last SET dbt_valid_to = CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > h.dbt_valid_from, true) THEN s.at::timestamp without time zone ELSE GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') END
    FROM unnest(keys) AS k, LATERAL (SELECT * FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1) AS s,
         LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.members_snapshot AS h WHERE hindsight.term_3_1(h.email) = k.k1
                  ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
    WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid AND COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True' AND COALESCE(s.at > h.at, s.at IS NOT NULL)
    RETURNING s.*, CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > h.dbt_valid_from, true) THEN s.at::timestamp without time zone ELSE GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') END AS "hindsight at"
  )
  INSERT INTO public.members_snapshot (email, level, at, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, dbt_is_deleted)
  SELECT s.email, s.level, s.at, md5(concat_ws('|', hindsight.term_3_1(s.email)::varchar) || '|' || CASE WHEN s."hindsight at" = s.at::timestamp without time zone THEN s.at::varchar ELSE s."hindsight at"::varchar END), s."hindsight at", s."hindsight at", '9999-12-31 00:00:00'::timestamp without time zone, 'False' FROM closed AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[2] := counts[2] + n;
    IF n = open_keys THEN
      RETURN counts;
    END IF;
    open_keys := open_keys - n;
  END IF;

  IF gated IS NOT TRUE THEN
    INSERT INTO hindsight.gate_3 AS gate
    SELECT k.*, pg_current_xact_id() FROM (SELECT DISTINCT * FROM unnest(keys)) AS k WHERE num_nulls(k1) = 0
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  END IF;

  -- Rows that are new, or back.
  INSERT INTO public.members_snapshot (email, level, at, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, dbt_is_deleted)
  SELECT s.email, s.level, s.at, md5(concat_ws('|', hindsight.term_3_1(s.email)::varchar) || '|' || CASE WHEN s."hindsight at" = s.at::timestamp without time zone THEN s.at::varchar ELSE s."hindsight at"::varchar END), s."hindsight at", s."hindsight at", '9999-12-31 00:00:00'::timestamp without time zone, 'False' FROM (
    SELECT s.*, CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), true) THEN s.at::timestamp without time zone ELSE GREATEST(clock, NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone) + interval '1 microseconds') END AS "hindsight at"
    FROM (SELECT DISTINCT * FROM unnest(keys)) AS k CROSS JOIN LATERAL (SELECT * FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1) AS s
    LEFT JOIN LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.members_snapshot AS h WHERE hindsight.term_3_1(h.email) = k.k1
                  ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h ON true
    WHERE h.ctid IS NULL OR NOT COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity'
  ) AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[1] := counts[1] + n;
    IF n = open_keys THEN
      RETURN counts;
    END IF;
    open_keys := open_keys - n;
  END IF;
  WITH closed AS (
    UPDATE public.members_snapshot AS last SET dbt_valid_to = CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > h.dbt_valid_from, true) THEN s.at::timestamp without time zone ELSE GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') END
    FROM unnest(keys) AS k, LATERAL (SELECT * FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1) AS s,
         LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.members_snapshot AS h WHERE hindsight.term_3_1(h.email) = k.k1
                  ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
    WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid AND COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND NOT (COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True')
    RETURNING s.*, CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > h.dbt_valid_from, true) THEN s.at::timestamp without time zone ELSE GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') END AS "hindsight at"
  )
  INSERT INTO public.members_snapshot (email, level, at, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, dbt_is_deleted)
  SELECT s.email, s.level, s.at, md5(concat_ws('|', hindsight.term_3_1(s.email)::varchar) || '|' || CASE WHEN s."hindsight at" = s.at::timestamp without time zone THEN s.at::varchar ELSE s."hindsight at"::varchar END), s."hindsight at", s."hindsight at", '9999-12-31 00:00:00'::timestamp without time zone, 'False' FROM closed AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[1] := counts[1] + n;
    IF n = open_keys THEN
      RETURN counts;
    END IF;
    open_keys := open_keys - n;
  END IF;

  -- Rows that are gone.
  WITH closed AS (
  UPDATE public.members_snapshot AS last SET dbt_valid_to = GREATEST(clock, h.dbt_valid_from + interval '1 microseconds')
  FROM unnest(keys) AS k,
         LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.members_snapshot AS h WHERE hindsight.term_3_1(h.email) = k.k1
                  ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
    WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid AND COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True'
    AND NOT EXISTS (SELECT FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1)
  RETURNING last.*, GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') AS "hindsight at"
  )
  INSERT INTO public.members_snapshot (email, level, at, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, dbt_is_deleted)
  SELECT s.email, s.level, s.at, md5(concat(s.dbt_scd_id, '|', s."hindsight at"::timestamp)), s."hindsight at", s."hindsight at", '9999-12-31 00:00:00'::timestamp without time zone, 'True' FROM closed AS s;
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
    PERFORM hindsight.require_keys_3();
  END IF;
  counts[4] := coalesce(counts[4], 0) + (
    SELECT count(*) FROM (SELECT DISTINCT * FROM unnest(keys)) AS k, LATERAL (SELECT * FROM public.members AS s WHERE hindsight.term_3_1(s.email) = k.k1) AS s,
         LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.members_snapshot AS h WHERE hindsight.term_3_1(h.email) = k.k1
                  ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
    WHERE COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True' AND (s.email IS DISTINCT FROM h.email
             OR s.level IS DISTINCT FROM h.level
             OR s.at IS DISTINCT FROM h.at));
  IF hindsight.holds_keys('hindsight.guessed_3') THEN
    -- An erased key must not stay behind in its gate.
    DELETE FROM hindsight.gate_3 AS gate USING unnest(keys) AS k
    WHERE gate.k1 = k.k1 AND NOT EXISTS (SELECT FROM public.members_snapshot AS h WHERE hindsight.term_3_1(h.email) = k.k1 OFFSET 0);
  END IF;
  RETURN counts;
END
$$;


--
-- Name: versions_4(hindsight.key_4[], timestamp with time zone, boolean, boolean, bigint[]); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.versions_4(keys hindsight.key_4[], clock timestamp with time zone, gated boolean, check_keys boolean, counts bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$#variable_conflict use_variable
DECLARE
  open_keys bigint := cardinality(keys);
  n bigint;
  duplicate text;
BEGIN
  IF check_keys THEN
    SELECT concat_ws('|', k.k1::varchar) INTO duplicate
    FROM (SELECT DISTINCT * FROM unnest(keys)) AS k, LATERAL (SELECT * FROM public.rich AS s WHERE s.id = k.k1) AS s
    GROUP BY k.k1 HAVING count(*) > 1 LIMIT 1;
    IF FOUND THEN
      RAISE unique_violation USING
        MESSAGE = format('duplicate key in %s: more than one row has (%s) = (%s)',
                         'public.rich', 'id', duplicate),
        HINT = 'A tracked table needs one row a key. Remove the duplicate, or choose another unique_key.';
    END IF;
  END IF;

  -- Rows that changed.
  WITH closed AS (
    UPDATE public.rich_snapshot AS last SET dbt_valid_to = GREATEST(clock, h.dbt_valid_from + interval '1 microseconds')
    FROM unnest(keys) AS k, LATERAL (SELECT * FROM public.rich AS s WHERE s.id = k.k1) AS s,
         LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.rich_snapshot AS h WHERE h.id = k.k1
                  ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
    WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND (s.balance IS DISTINCT FROM h.balance)
    RETURNING s.*, GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') AS "hindsight at"
  )
  INSERT INTO public.rich_snapshot (id, balance, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to)
  SELECT s.id, s.balance, md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar), s."hindsight at", s."hindsight at", NULL::timestamp with time zone FROM closed AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[2] := counts[2] + n;
    IF n = open_keys THEN
      RETURN counts;
    END IF;
    open_keys := open_keys - n;
  END IF;

  IF gated IS NOT TRUE THEN
    INSERT INTO hindsight.gate_4 AS gate
    SELECT k.*, pg_current_xact_id() FROM (SELECT DISTINCT * FROM unnest(keys)) AS k WHERE num_nulls(k1) = 0
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer;
  END IF;

  -- Rows that are new, or back.
  INSERT INTO public.rich_snapshot (id, balance, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to)
  SELECT s.id, s.balance, md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar), s."hindsight at", s."hindsight at", NULL::timestamp with time zone FROM (
    SELECT s.*, GREATEST(clock, h.dbt_valid_to + interval '1 microseconds') AS "hindsight at"
    FROM (SELECT DISTINCT * FROM unnest(keys)) AS k CROSS JOIN LATERAL (SELECT * FROM public.rich AS s WHERE s.id = k.k1) AS s
    LEFT JOIN LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.rich_snapshot AS h WHERE h.id = k.k1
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
  UPDATE public.rich_snapshot AS last SET dbt_valid_to = GREATEST(clock, h.dbt_valid_from + interval '1 microseconds')
  FROM unnest(keys) AS k,
         LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.rich_snapshot AS h WHERE h.id = k.k1
                  ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
    WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity'
    AND NOT EXISTS (SELECT FROM public.rich AS s WHERE s.id = k.k1);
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
    PERFORM hindsight.require_keys_4();
  END IF;
  IF hindsight.holds_keys('hindsight.guessed_4') THEN
    -- An erased key must not stay behind in its gate.
    DELETE FROM hindsight.gate_4 AS gate USING unnest(keys) AS k
    WHERE gate.k1 = k.k1 AND NOT EXISTS (SELECT FROM public.rich_snapshot AS h WHERE h.id = k.k1 OFFSET 0);
  END IF;
  RETURN counts;
END
$$;


--
-- Name: view_query(oid); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.view_query(relation oid) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "DateStyle" TO 'iso'
    RETURN rtrim(pg_get_viewdef(relation), ';'::text);


--
-- Name: wait_out(integer, integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.wait_out(key integer, number integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  PERFORM pg_catalog.pg_advisory_xact_lock(key, number);
  RAISE SQLSTATE 'HS000';
EXCEPTION WHEN SQLSTATE 'HS000' THEN
END $$;


--
-- Name: wall_time(date, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.wall_time(at date, zone text) RETURNS timestamp without time zone
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (at)::timestamp without time zone;


--
-- Name: wall_time(text, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.wall_time(at text, zone text) RETURNS timestamp without time zone
    LANGUAGE plpgsql STABLE PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN
  IF at !~ '^\d+-\d\d-\d\d [+-][\d:]+$' AND hindsight.read_in_utc(at) = hindsight.read_elsewhere(at) THEN
    RETURN timezone(zone, at::timestamptz);
  END IF;
  RETURN at::timestamp;
END $_$;


--
-- Name: wall_time(timestamp without time zone, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.wall_time(at timestamp without time zone, zone text) RETURNS timestamp without time zone
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN at;


--
-- Name: wall_time(timestamp with time zone, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.wall_time(at timestamp with time zone, zone text) RETURNS timestamp without time zone
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN timezone(zone, at);


--
-- Name: wall_time(character varying, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.wall_time(at character varying, zone text) RETURNS timestamp without time zone
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN hindsight.wall_time((at)::text, zone);


--
-- Name: watch(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.watch() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  IF coalesce(current_setting('hindsight.baseline', true), '') = '' THEN
    PERFORM set_config('hindsight.baseline',
      coalesce(jsonb_object_agg(a.source::oid, jsonb_build_array(a.unnoted, a.files)), '{}')::text, true)
    FROM hindsight.activity() a;
  END IF;
END $$;


--
-- Name: wrote_all(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.wrote_all(id text) RETURNS boolean
    LANGUAGE sql
    RETURN (hindsight.holds_keys(('hindsight.written_'::text || id)) AND (NOT hindsight.holds_keys(('hindsight.guessed_'::text || id))) AND (COALESCE(current_setting((('hindsight.seen_'::text || id) || '_0'::text), true), ''::text) = ANY (ARRAY[''::text, current_setting((('hindsight.written_'::text || id) || '_0'::text), true)])) AND (COALESCE(current_setting((('hindsight.seen_'::text || id) || '_parts'::text), true), ''::text) = ''::text));


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: erasure_log; Type: TABLE; Schema: hindsight; Owner: -
--

CREATE TABLE hindsight.erasure_log (
    erased_at timestamp with time zone NOT NULL,
    source regclass NOT NULL,
    table_name text NOT NULL,
    role text NOT NULL,
    actor text,
    keys bigint NOT NULL,
    live_keys bigint NOT NULL,
    versions bigint NOT NULL
);


--
-- Name: erasures; Type: VIEW; Schema: hindsight; Owner: -
--

CREATE VIEW hindsight.erasures WITH (security_barrier='true') AS
 SELECT erasure_log.erased_at,
    erasure_log.table_name,
    erasure_log.role,
    erasure_log.actor,
    erasure_log.keys,
    erasure_log.live_keys,
    erasure_log.versions
   FROM hindsight.erasure_log
  WHERE (has_table_privilege((erasure_log.source)::oid, 'SELECT'::text) OR has_table_privilege(('hindsight.erasure_log'::regclass)::oid, 'SELECT'::text));


--
-- Name: format; Type: TABLE; Schema: hindsight; Owner: -
--

CREATE TABLE hindsight.format (
    version integer NOT NULL
);


--
-- Name: gate_2; Type: TABLE; Schema: hindsight; Owner: -
--

CREATE UNLOGGED TABLE hindsight.gate_2 (
    k1 integer NOT NULL,
    writer xid8 NOT NULL
)
WITH (fillfactor='70');


--
-- Name: gate_3; Type: TABLE; Schema: hindsight; Owner: -
--

CREATE UNLOGGED TABLE hindsight.gate_3 (
    k1 text NOT NULL,
    writer xid8 NOT NULL
)
WITH (fillfactor='70');


--
-- Name: gate_4; Type: TABLE; Schema: hindsight; Owner: -
--

CREATE UNLOGGED TABLE hindsight.gate_4 (
    k1 integer NOT NULL,
    writer xid8 NOT NULL
)
WITH (fillfactor='70');


--
-- Name: purges; Type: TABLE; Schema: hindsight; Owner: -
--

CREATE TABLE hindsight.purges (
    history regclass NOT NULL,
    before timestamp with time zone NOT NULL
);


--
-- Name: own_purges; Type: VIEW; Schema: hindsight; Owner: -
--

CREATE VIEW hindsight.own_purges WITH (security_barrier='true') AS
 SELECT p.history,
    p.before
   FROM hindsight.purges p
  WHERE (EXISTS ( SELECT
           FROM pg_class c
          WHERE ((c.oid = (p.history)::oid) AND pg_has_role(c.relowner, 'USAGE'::text))))
  WITH CASCADED CHECK OPTION;


--
-- Name: tracking; Type: TABLE; Schema: hindsight; Owner: -
--

CREATE TABLE hindsight.tracking (
    id integer NOT NULL,
    replaces integer,
    started_at timestamp with time zone,
    ended_at timestamp with time zone,
    source regclass NOT NULL,
    history regclass NOT NULL,
    options jsonb NOT NULL,
    continued boolean NOT NULL,
    is_view boolean NOT NULL,
    complete boolean NOT NULL,
    key_columns text[] NOT NULL,
    key_is_plain boolean NOT NULL,
    key_is_primary boolean NOT NULL,
    key_index text NOT NULL,
    valid_from_type text NOT NULL,
    valid_to_type text NOT NULL,
    open_end text,
    marks_deletes boolean NOT NULL,
    history_index text,
    index_definition text,
    source_name text NOT NULL,
    history_name text NOT NULL,
    source_shape text[] NOT NULL,
    history_shape text[] NOT NULL,
    column_names text[] NOT NULL,
    column_since integer[] NOT NULL,
    column_numbers integer[] NOT NULL,
    source_oid oid NOT NULL,
    shared_access text
);


--
-- Name: own_tracking; Type: VIEW; Schema: hindsight; Owner: -
--

CREATE VIEW hindsight.own_tracking WITH (security_barrier='true') AS
 SELECT t.id,
    t.replaces,
    t.started_at,
    t.ended_at,
    t.source,
    t.history,
    t.options,
    t.continued,
    t.is_view,
    t.complete,
    t.key_columns,
    t.key_is_plain,
    t.key_is_primary,
    t.key_index,
    t.valid_from_type,
    t.valid_to_type,
    t.open_end,
    t.marks_deletes,
    t.history_index,
    t.index_definition,
    t.source_name,
    t.history_name,
    t.source_shape,
    t.history_shape,
    t.column_names,
    t.column_since,
    t.column_numbers,
    t.source_oid,
    t.shared_access
   FROM hindsight.tracking t
  WHERE pg_has_role(COALESCE(( SELECT pg_class.relowner
           FROM pg_class
          WHERE (pg_class.oid = (t.source)::oid)), ( SELECT min(pg_proc.proowner) AS min
           FROM pg_proc
          WHERE ((pg_proc.proname = (('record_'::text || t.id))::name) AND (pg_proc.pronamespace = ('hindsight'::regnamespace)::oid))), ( SELECT pg_namespace.nspowner
           FROM pg_namespace
          WHERE (pg_namespace.nspname = 'hindsight'::name))), 'USAGE'::text)
  WITH CASCADED CHECK OPTION;


--
-- Name: accounts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.accounts (
    id integer NOT NULL,
    balance integer,
    note text
);


--
-- Name: accounts_snapshot; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.accounts_snapshot (
    id integer,
    balance integer,
    dbt_scd_id text,
    dbt_updated_at timestamp with time zone,
    dbt_valid_from timestamp with time zone,
    dbt_valid_to timestamp with time zone,
    hindsight_opened_role text,
    hindsight_opened_actor text,
    hindsight_closed_role text,
    hindsight_closed_actor text,
    note text
);

ALTER TABLE ONLY public.accounts_snapshot REPLICA IDENTITY FULL;


--
-- Name: members; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.members (
    email text,
    level integer,
    at timestamp without time zone
);


--
-- Name: members_snapshot; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.members_snapshot (
    email text,
    level integer,
    at timestamp without time zone,
    dbt_scd_id text,
    dbt_updated_at timestamp without time zone,
    dbt_valid_from timestamp without time zone,
    dbt_valid_to timestamp without time zone,
    dbt_is_deleted text
);

ALTER TABLE ONLY public.members_snapshot REPLICA IDENTITY FULL;


--
-- Name: members_in_june; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.members_in_june AS
 SELECT members.email,
    members.level
   FROM ( SELECT h.email,
            h.level
           FROM ( SELECT ( SELECT hindsight.wall_time('2024-06-01'::text, 'Europe/Oslo'::text) AS wall_time) AS t1,
                    (NOT (EXISTS ( SELECT
                           FROM public.members members_1
                          WHERE false))) AS permitted) period,
            public.members_snapshot h
          WHERE (period.permitted AND (h.dbt_valid_from <= period.t1) AND ((COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity'::timestamp without time zone) >= period.t1) AND (NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone) IS DISTINCT FROM period.t1)) AND (h.dbt_is_deleted IS DISTINCT FROM 'True'::text) AND (( SELECT hindsight.refuse_purged(p.history, (timezone('Europe/Oslo'::text, p.before))::text) AS refuse_purged
                   FROM hindsight.purges p
                  WHERE (((p.history)::oid = ('public.members_snapshot'::regclass)::oid) AND (timezone('Europe/Oslo'::text, p.before) > period.t1))) IS NULL))) members;


--
-- Name: moment; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.moment (
    at timestamp with time zone
);


--
-- Name: rich; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.rich AS
 SELECT accounts.id,
    accounts.balance
   FROM public.accounts;


--
-- Name: rich_snapshot; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.rich_snapshot (
    id integer,
    balance integer,
    dbt_scd_id text,
    dbt_updated_at timestamp with time zone,
    dbt_valid_from timestamp with time zone,
    dbt_valid_to timestamp with time zone
);

ALTER TABLE ONLY public.rich_snapshot REPLICA IDENTITY FULL;


--
-- Data for Name: erasure_log; Type: TABLE DATA; Schema: hindsight; Owner: -
--

INSERT INTO hindsight.erasure_log VALUES ('2026-12-25 16:28:38.073228+00', 'public.accounts', 'public.accounts', 'postgres', 'teller', 1, 0, 1);


--
-- Data for Name: format; Type: TABLE DATA; Schema: hindsight; Owner: -
--

INSERT INTO hindsight.format VALUES (1);


--
-- Data for Name: gate_2; Type: TABLE DATA; Schema: hindsight; Owner: -
--



--
-- Data for Name: gate_3; Type: TABLE DATA; Schema: hindsight; Owner: -
--

INSERT INTO hindsight.gate_3 VALUES ('ann@x', '1203947');


--
-- Data for Name: gate_4; Type: TABLE DATA; Schema: hindsight; Owner: -
--

INSERT INTO hindsight.gate_4 VALUES (1, '1203951');


--
-- Data for Name: purges; Type: TABLE DATA; Schema: hindsight; Owner: -
--

INSERT INTO hindsight.purges VALUES ('public.members_snapshot', '2024-02-29 23:00:00+00');


--
-- Data for Name: tracking; Type: TABLE DATA; Schema: hindsight; Owner: -
--

INSERT INTO hindsight.tracking VALUES (3, NULL, '2026-12-25 16:28:38.29623+00', NULL, 'public.members', 'public.members_snapshot', '{"strategy": "timestamp", "time_zone": "Europe/Oslo", "unique_key": "lower(email)", "updated_at": "at", "hard_deletes": "new_record", "history_table": "public.members_snapshot", "dbt_valid_to_current": "9999-12-31"}', false, false, true, '{email}', false, false, 'none', 'timestamp without time zone', 'timestamp without time zone', '9999-12-31 00:00:00', true, 'members_snapshot_term_3_1_coalesce_dbt_valid_from_idx', '(hindsight.term_3_1(email), (COALESCE(NULLIF(dbt_valid_to, ''9999-12-31 00:00:00''::timestamp without time zone), ''infinity'')), dbt_valid_from)', 'public.members', 'public.members_snapshot', '{"email text \"default\"","level integer","at timestamp without time zone"}', '{"email text \"default\"","level integer","at timestamp without time zone","dbt_scd_id text \"default\"","dbt_updated_at timestamp without time zone","dbt_valid_from timestamp without time zone","dbt_valid_to timestamp without time zone","dbt_is_deleted text \"default\""}', '{email,level,at}', '{0,0,0}', '{1,2,3}', 30004, 'ae4b817235a9f81993e57b68b9411d07');
INSERT INTO hindsight.tracking VALUES (1, NULL, '2026-12-25 16:28:37.81329+00', '2026-12-25 16:28:37.912132+00', 'public.accounts', 'public.accounts_snapshot', '{"unique_key": "id", "track_actor": "true", "history_table": "public.accounts_snapshot"}', false, false, true, '{id}', true, true, 'primary', 'timestamp with time zone', 'timestamp with time zone', NULL, false, 'accounts_snapshot_id_coalesce_dbt_valid_from_idx', '(id, (COALESCE(dbt_valid_to, ''infinity'')), dbt_valid_from)', 'public.accounts', 'public.accounts_snapshot', '{"id integer","balance integer"}', '{"id integer","balance integer","dbt_scd_id text \"default\"","dbt_updated_at timestamp with time zone","dbt_valid_from timestamp with time zone","dbt_valid_to timestamp with time zone","hindsight_opened_role text \"default\"","hindsight_opened_actor text \"default\"","hindsight_closed_role text \"default\"","hindsight_closed_actor text \"default\""}', '{id,balance}', '{0,0}', '{1,2}', 29844, 'ae4b817235a9f81993e57b68b9411d07');
INSERT INTO hindsight.tracking VALUES (2, 1, '2026-12-25 16:28:37.912132+00', NULL, 'public.accounts', 'public.accounts_snapshot', '{"unique_key": "id", "track_actor": "true", "history_table": "public.accounts_snapshot"}', false, false, true, '{id}', true, true, 'primary', 'timestamp with time zone', 'timestamp with time zone', NULL, false, 'accounts_snapshot_id_coalesce_dbt_valid_from_idx', '(id, (COALESCE(dbt_valid_to, ''infinity'')), dbt_valid_from)', 'public.accounts', 'public.accounts_snapshot', '{"id integer","balance integer","note text \"default\""}', '{"id integer","balance integer","dbt_scd_id text \"default\"","dbt_updated_at timestamp with time zone","dbt_valid_from timestamp with time zone","dbt_valid_to timestamp with time zone","hindsight_opened_role text \"default\"","hindsight_opened_actor text \"default\"","hindsight_closed_role text \"default\"","hindsight_closed_actor text \"default\"","note text \"default\""}', '{id,balance,note}', '{0,0,2}', '{1,2,3}', 29844, 'ae4b817235a9f81993e57b68b9411d07');
INSERT INTO hindsight.tracking VALUES (4, NULL, '2026-12-25 16:28:38.577395+00', NULL, 'public.rich', 'public.rich_snapshot', '{"unique_key": "id", "history_table": "public.rich_snapshot"}', false, true, false, '{id}', true, false, 'none', 'timestamp with time zone', 'timestamp with time zone', NULL, false, 'rich_snapshot_id_coalesce_dbt_valid_from_idx', '(id, (COALESCE(dbt_valid_to, ''infinity'')), dbt_valid_from)', 'public.rich', 'public.rich_snapshot', '{"id integer","balance integer"}', '{"id integer","balance integer","dbt_scd_id text \"default\"","dbt_updated_at timestamp with time zone","dbt_valid_from timestamp with time zone","dbt_valid_to timestamp with time zone"}', '{id,balance}', '{0,0}', '{1,2}', 30058, 'ae4b817235a9f81993e57b68b9411d07');


--
-- Data for Name: accounts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.accounts VALUES (1, 11, NULL);


--
-- Data for Name: accounts_snapshot; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.accounts_snapshot VALUES (1, 10, 'e8802432195180fa1ab543354323268c', '2026-12-25 16:28:37.81329+00', '2026-12-25 16:28:37.81329+00', '2026-12-25 16:28:38.03347+00', 'postgres', NULL, 'postgres', 'teller', NULL);
INSERT INTO public.accounts_snapshot VALUES (1, 11, 'c54ab3dd5ae133b7877c653b9fd5ebc2', '2026-12-25 16:28:38.03347+00', '2026-12-25 16:28:38.03347+00', NULL, 'postgres', 'teller', NULL, NULL, NULL);


--
-- Data for Name: members; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.members VALUES ('ann@x', 3, '2024-09-01 00:00:00');


--
-- Data for Name: members_snapshot; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.members_snapshot VALUES ('ann@x', 2, '2024-02-01 00:00:00', '76e5db5a84246af445aabb6e90281ead', '2024-02-01 00:00:00', '2024-02-01 00:00:00', '2024-09-01 00:00:00', 'False');
INSERT INTO public.members_snapshot VALUES ('ann@x', 3, '2024-09-01 00:00:00', '3c64706e5186132a3ee1d49a81a830cb', '2024-09-01 00:00:00', '2024-09-01 00:00:00', '9999-12-31 00:00:00', 'False');


--
-- Data for Name: moment; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.moment VALUES ('2026-12-25 16:28:37.859568+00');


--
-- Data for Name: rich_snapshot; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.rich_snapshot VALUES (1, 11, '872a441a15caa6e0be958a530c97bfb5', '2026-12-25 16:28:38.577395+00', '2026-12-25 16:28:38.577395+00', NULL);


--
-- Name: gate_2 gate_2_pkey; Type: CONSTRAINT; Schema: hindsight; Owner: -
--

ALTER TABLE ONLY hindsight.gate_2
    ADD CONSTRAINT gate_2_pkey PRIMARY KEY (k1);


--
-- Name: gate_3 gate_3_pkey; Type: CONSTRAINT; Schema: hindsight; Owner: -
--

ALTER TABLE ONLY hindsight.gate_3
    ADD CONSTRAINT gate_3_pkey PRIMARY KEY (k1);


--
-- Name: gate_4 gate_4_pkey; Type: CONSTRAINT; Schema: hindsight; Owner: -
--

ALTER TABLE ONLY hindsight.gate_4
    ADD CONSTRAINT gate_4_pkey PRIMARY KEY (k1);


--
-- Name: purges purges_pkey; Type: CONSTRAINT; Schema: hindsight; Owner: -
--

ALTER TABLE ONLY hindsight.purges
    ADD CONSTRAINT purges_pkey PRIMARY KEY (history);


--
-- Name: tracking tracking_pkey; Type: CONSTRAINT; Schema: hindsight; Owner: -
--

ALTER TABLE ONLY hindsight.tracking
    ADD CONSTRAINT tracking_pkey PRIMARY KEY (id);


--
-- Name: accounts accounts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);


--
-- Name: tracking_history; Type: INDEX; Schema: hindsight; Owner: -
--

CREATE UNIQUE INDEX tracking_history ON hindsight.tracking USING btree (history) WHERE (ended_at IS NULL);


--
-- Name: tracking_source; Type: INDEX; Schema: hindsight; Owner: -
--

CREATE UNIQUE INDEX tracking_source ON hindsight.tracking USING btree (source) WHERE (ended_at IS NULL);


--
-- Name: accounts_snapshot_id_coalesce_dbt_valid_from_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX accounts_snapshot_id_coalesce_dbt_valid_from_idx ON public.accounts_snapshot USING btree (id, COALESCE(dbt_valid_to, 'infinity'::timestamp with time zone), dbt_valid_from);


--
-- Name: members_snapshot_term_3_1_coalesce_dbt_valid_from_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX members_snapshot_term_3_1_coalesce_dbt_valid_from_idx ON public.members_snapshot USING btree (hindsight.term_3_1(email), COALESCE(NULLIF(dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity'::timestamp without time zone), dbt_valid_from);


--
-- Name: rich_snapshot_id_coalesce_dbt_valid_from_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX rich_snapshot_id_coalesce_dbt_valid_from_idx ON public.rich_snapshot USING btree (id, COALESCE(dbt_valid_to, 'infinity'::timestamp with time zone), dbt_valid_from);


--
-- Name: SCHEMA hindsight; Type: ACL; Schema: -; Owner: -
--

GRANT USAGE ON SCHEMA hindsight TO PUBLIC;


--
-- Name: FUNCTION erase_2(keys hindsight.key_2[], dry_run boolean); Type: ACL; Schema: hindsight; Owner: -
--

REVOKE ALL ON FUNCTION hindsight.erase_2(keys hindsight.key_2[], dry_run boolean) FROM PUBLIC;


--
-- Name: FUNCTION erase_3(keys hindsight.key_3[], dry_run boolean); Type: ACL; Schema: hindsight; Owner: -
--

REVOKE ALL ON FUNCTION hindsight.erase_3(keys hindsight.key_3[], dry_run boolean) FROM PUBLIC;


--
-- Name: FUNCTION erase_4(keys hindsight.key_4[], dry_run boolean); Type: ACL; Schema: hindsight; Owner: -
--

REVOKE ALL ON FUNCTION hindsight.erase_4(keys hindsight.key_4[], dry_run boolean) FROM PUBLIC;


--
-- Name: FUNCTION purge_2(horizon timestamp with time zone, batch bigint); Type: ACL; Schema: hindsight; Owner: -
--

REVOKE ALL ON FUNCTION hindsight.purge_2(horizon timestamp with time zone, batch bigint) FROM PUBLIC;


--
-- Name: FUNCTION purge_3(horizon timestamp with time zone, batch bigint); Type: ACL; Schema: hindsight; Owner: -
--

REVOKE ALL ON FUNCTION hindsight.purge_3(horizon timestamp with time zone, batch bigint) FROM PUBLIC;


--
-- Name: FUNCTION purge_4(horizon timestamp with time zone, batch bigint); Type: ACL; Schema: hindsight; Owner: -
--

REVOKE ALL ON FUNCTION hindsight.purge_4(horizon timestamp with time zone, batch bigint) FROM PUBLIC;


--
-- Name: TABLE erasures; Type: ACL; Schema: hindsight; Owner: -
--

GRANT SELECT ON TABLE hindsight.erasures TO PUBLIC;


--
-- Name: TABLE format; Type: ACL; Schema: hindsight; Owner: -
--

GRANT SELECT ON TABLE hindsight.format TO PUBLIC;


--
-- Name: TABLE purges; Type: ACL; Schema: hindsight; Owner: -
--

GRANT SELECT ON TABLE hindsight.purges TO PUBLIC;


--
-- Name: TABLE own_purges; Type: ACL; Schema: hindsight; Owner: -
--

GRANT SELECT,INSERT,UPDATE ON TABLE hindsight.own_purges TO PUBLIC;


--
-- Name: TABLE tracking; Type: ACL; Schema: hindsight; Owner: -
--

GRANT SELECT ON TABLE hindsight.tracking TO PUBLIC;


--
-- Name: TABLE own_tracking; Type: ACL; Schema: hindsight; Owner: -
--

GRANT SELECT,INSERT,UPDATE ON TABLE hindsight.own_tracking TO PUBLIC;


--
-- PostgreSQL database dump complete
--


