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
    ARRAY(SELECT polname FROM pg_policy WHERE polrelid = history ORDER BY polname),
    ARRAY(SELECT DISTINCT relacl::text FROM pg_class WHERE oid = history),
    ARRAY(SELECT attacl::text FROM pg_attribute WHERE attrelid = history AND attacl IS NOT NULL ORDER BY attnum))::text);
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
-- Name: advisory_key(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.advisory_key(source regclass) RETURNS integer
    LANGUAGE sql IMMUTABLE
    RETURN (((source)::oid)::integer # 1751740004);


--
-- Name: alter_history(regclass, text, text, text, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.alter_history(history regclass, action text, name text, argument text, collation_name text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
  type text;
  collate_clause text := coalesce(' COLLATE ' || nullif(collation_name, '')::regcollation, '');
BEGIN
  IF NOT has_table_privilege(hindsight.role(), history, 'UPDATE') OR NOT EXISTS (
    SELECT FROM hindsight.periods p JOIN pg_roles r ON r.rolname = p.owner
    WHERE p.history = alter_history.history AND p.installation = hindsight.installation()
      AND (p.ended_at IS NULL OR p.ended_at >= now() OR p.awaits_successor) AND pg_has_role(hindsight.role(), r.oid, 'USAGE'))
  THEN
    RAISE insufficient_privilege USING MESSAGE = format('must be owner of the table whose history is %s', history);
  END IF;
  IF action IN ('add', 'retype') THEN
    -- The cast refuses anything but the name of a type.
    type := argument::regtype;
    IF argument !~ '^[^;/-]*$' OR (SELECT typtype FROM pg_type WHERE oid = argument::regtype) = 'd' THEN
      RAISE invalid_parameter_value USING MESSAGE = format('%s cannot be the type of a column of %s', type, history);
    END IF;
  END IF;

  CASE action
    WHEN 'dismiss' THEN
      -- The caller then drops itself.
    WHEN 'add' THEN
      EXECUTE format('ALTER TABLE %s ADD %I %s%s', history, name, argument, collate_clause);
    WHEN 'rename' THEN
      EXECUTE format('ALTER TABLE %s RENAME %I TO %I', history, name, argument);
    WHEN 'allow null' THEN
      EXECUTE format('ALTER TABLE %s ALTER %I DROP NOT NULL', history, name);
    WHEN 'retype' THEN
      -- By way of text, unless both types are PostgreSQL's own, because another cast can be anybody's function.
      IF argument::regtype::oid < 16384 AND (SELECT atttypid < 16384 FROM pg_attribute WHERE attrelid = history AND attname = name) THEN
        EXECUTE format('ALTER TABLE %1$s ALTER %2$I TYPE %3$s%4$s USING %2$I::%3$s', history, name, argument, collate_clause);
      ELSIF argument::regtype = 'text'::regtype THEN
        EXECUTE format('ALTER TABLE %1$s ALTER %2$I TYPE text%3$s USING CASE WHEN num_nulls(%2$I) = 0 THEN concat(%2$I) END',
                       history, name, collate_clause);
      ELSE
        RAISE insufficient_privilege USING MESSAGE = format('must be owner of %s to convert %I to %s', history, name, type);
      END IF;
  END CASE;
END $_$;


--
-- Name: await_commits(regclass[], numeric); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.await_commits(sources regclass[], latest numeric) RETURNS numeric
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  complete_before numeric := extract(epoch FROM clock_timestamp());
  recorder record;
BEGIN
  FOR recorder IN
    SELECT l.classid::integer AS key, max(l.objid::integer) AS number,
           1600000000 - max(l.objid::integer) FILTER (WHERE l.objid::integer < 0) AS since
    FROM pg_locks l
    WHERE l.locktype = 'advisory' AND l.objsubid = 2 -- a lock of two numbers
      AND l.granted AND l.pid IS DISTINCT FROM pg_backend_pid()
      AND l.classid::integer = ANY (ARRAY(SELECT hindsight.advisory_key(source) FROM unnest(sources) AS source))
      AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
    GROUP BY l.classid, l.virtualtransaction
    HAVING max(l.objid::integer) >= 3
  LOOP
    IF recorder.since > latest THEN
      complete_before := least(complete_before, recorder.since);
    ELSE
      PERFORM hindsight.wait_out(recorder.key, recorder.number);
    END IF;
  END LOOP;
  RETURN complete_before;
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
-- Name: installation(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.installation() RETURNS text
    LANGUAGE plpgsql STABLE PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN (pg_control_system()).system_identifier || '/' || 'hindsight.periods'::regclass::oid;
END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: periods; Type: TABLE; Schema: hindsight; Owner: -
--

CREATE TABLE hindsight.periods (
    id integer NOT NULL,
    replaces integer,
    started_at timestamp with time zone,
    ended_at timestamp with time zone,
    options jsonb NOT NULL,
    owner text,
    continued boolean NOT NULL,
    inherited boolean DEFAULT false NOT NULL,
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
    primary_key text,
    history_index text,
    index_definition text,
    recorder text,
    source_name text NOT NULL,
    history_name text NOT NULL,
    source_shape text[] NOT NULL,
    history_shape text[] NOT NULL,
    column_names text[] NOT NULL,
    column_since integer[] NOT NULL,
    first_version text,
    emptied_at timestamp with time zone,
    lost_version text,
    edited_at timestamp with time zone,
    erased_at timestamp with time zone,
    rekeyed_at timestamp with time zone,
    awaits_successor boolean DEFAULT false NOT NULL,
    former_name text,
    renamed_at timestamp with time zone,
    installation text DEFAULT hindsight.installation() NOT NULL,
    source oid NOT NULL,
    history oid NOT NULL,
    declaration oid,
    source_oid oid NOT NULL,
    column_numbers integer[] NOT NULL,
    shared_access text,
    CONSTRAINT periods_history_name_check CHECK ((cardinality(parse_ident(history_name)) = 2)),
    CONSTRAINT periods_source_name_check CHECK ((cardinality(parse_ident(source_name)) = 2))
);

ALTER TABLE ONLY hindsight.periods REPLICA IDENTITY FULL;


--
-- Name: awaits_comparison(hindsight.periods); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.awaits_comparison(t hindsight.periods) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT t.started_at IS NULL OR t.emptied_at IS NOT DISTINCT FROM 'infinity'
$$;


--
-- Name: batches_2(boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.batches_2(whole boolean) RETURNS SETOF hindsight.key_2[]
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_variable
DECLARE
  key hindsight.key_2;
  keys hindsight.key_2[] := '{}';
BEGIN
  IF whole THEN
    FOR key IN SELECT k1 FROM hindsight.key_locks_2 WHERE writer = pg_current_xact_id() LOOP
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
  IF hindsight.has_captured_keys('hindsight.written_2') THEN
    FOR part IN 0..hindsight.last_part('hindsight.written_2') LOOP
      RETURN NEXT hindsight.captured_keys('hindsight.written_2', part)::hindsight.key_2[];
    END LOOP;
  END IF;
  IF hindsight.has_captured_keys('hindsight.guessed_2') THEN
    RETURN QUERY
    SELECT hindsight.captured_keys('hindsight.guessed_2', n)::hindsight.key_2[]
    FROM generate_series(0, hindsight.last_part('hindsight.guessed_2')) AS n;
  END IF;
  IF hindsight.has_captured_keys('hindsight.seen_2') THEN
    RETURN QUERY
    SELECT gone.batch
    FROM (
      SELECT hindsight.captured_keys('hindsight.seen_2', n)::hindsight.key_2[]
      FROM generate_series(0, hindsight.last_part('hindsight.seen_2')) AS n
    ) AS part (batch), LATERAL (
      SELECT array_agg(k) FROM unnest(part.batch) AS k
      WHERE NOT EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0)
    ) AS gone (batch)
    WHERE gone.batch IS NOT NULL;
  END IF;
END
$$;


--
-- Name: batches_3(boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.batches_3(whole boolean) RETURNS SETOF hindsight.key_3[]
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_variable
DECLARE
  key hindsight.key_3;
  keys hindsight.key_3[] := '{}';
BEGIN
  IF whole THEN
    FOR key IN SELECT k1 FROM hindsight.key_locks_3 WHERE writer = pg_current_xact_id() LOOP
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
  IF hindsight.has_captured_keys('hindsight.written_3') THEN
    FOR part IN 0..hindsight.last_part('hindsight.written_3') LOOP
      RETURN NEXT hindsight.captured_keys('hindsight.written_3', part)::hindsight.key_3[];
    END LOOP;
  END IF;
  IF hindsight.has_captured_keys('hindsight.guessed_3') THEN
    RETURN QUERY
    SELECT hindsight.captured_keys('hindsight.guessed_3', n)::hindsight.key_3[]
    FROM generate_series(0, hindsight.last_part('hindsight.guessed_3')) AS n;
  END IF;
  IF hindsight.has_captured_keys('hindsight.seen_3') THEN
    RETURN QUERY
    SELECT gone.batch
    FROM (
      SELECT hindsight.captured_keys('hindsight.seen_3', n)::hindsight.key_3[]
      FROM generate_series(0, hindsight.last_part('hindsight.seen_3')) AS n
    ) AS part (batch), LATERAL (
      SELECT array_agg(k) FROM unnest(part.batch) AS k
      WHERE NOT EXISTS (SELECT FROM public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) = k.k1)
    ) AS gone (batch)
    WHERE gone.batch IS NOT NULL;
  END IF;
END
$$;


--
-- Name: batches_4(boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.batches_4(whole boolean) RETURNS SETOF hindsight.key_4[]
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_variable
DECLARE
  key hindsight.key_4;
  keys hindsight.key_4[] := '{}';
BEGIN
  IF whole THEN
    FOR key IN SELECT k1 FROM hindsight.key_locks_4 WHERE writer = pg_current_xact_id() LOOP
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
  IF hindsight.has_captured_keys('hindsight.written_4') THEN
    FOR part IN 0..hindsight.last_part('hindsight.written_4') LOOP
      RETURN NEXT hindsight.captured_keys('hindsight.written_4', part)::hindsight.key_4[];
    END LOOP;
  END IF;
  IF hindsight.has_captured_keys('hindsight.guessed_4') THEN
    RETURN QUERY
    SELECT hindsight.captured_keys('hindsight.guessed_4', n)::hindsight.key_4[]
    FROM generate_series(0, hindsight.last_part('hindsight.guessed_4')) AS n;
  END IF;
  IF hindsight.has_captured_keys('hindsight.seen_4') THEN
    RETURN QUERY
    SELECT gone.batch
    FROM (
      SELECT hindsight.captured_keys('hindsight.seen_4', n)::hindsight.key_4[]
      FROM generate_series(0, hindsight.last_part('hindsight.seen_4')) AS n
    ) AS part (batch), LATERAL (
      SELECT array_agg(k) FROM unnest(part.batch) AS k
      WHERE NOT EXISTS (SELECT FROM public.rich AS s WHERE s.id = k.k1)
    ) AS gone (batch)
    WHERE gone.batch IS NOT NULL;
  END IF;
END
$$;


--
-- Name: bind(boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.bind(wait boolean) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  restored record;
  period hindsight.periods;
  body jsonb;
  here text := hindsight.installation();
BEGIN
  IF current_setting('transaction_read_only')::boolean OR NOT hindsight.is_unbound(wait) THEN
    RETURN;
  END IF;
  IF wait THEN
    PERFORM pg_advisory_xact_lock(7523665854114852452);
  ELSIF NOT pg_try_advisory_xact_lock(7523665854114852452) THEN
    RETURN;
  END IF;

  FOR restored IN SELECT * FROM hindsight.resolved(NULL) r WHERE r.binding = 'restored' LOOP
    period := restored.period;
    CONTINUE WHEN period.source = 0 OR period.history = 0 OR (period.id < 0 AND NOT wait)
      OR NOT has_table_privilege(
        coalesce((SELECT proowner FROM pg_proc WHERE oid = period.declaration), hindsight.history_owner(period.id)), period.history, 'UPDATE');
    period.installation := here;
    period.awaits_successor := false;
    period.column_numbers := ARRAY(
      SELECT attnum FROM pg_attribute WHERE attrelid = period.source AND attname = ANY (period.column_names)
      ORDER BY array_position(period.column_names, attname::text));
    IF cardinality(period.column_numbers) = cardinality(period.column_names) THEN
      period.source_oid := period.source;
    END IF;

    body := hindsight.read_declaration(period.declaration);
    IF body IS NOT NULL THEN
      DELETE FROM hindsight.periods p
      WHERE p.history = period.history AND p.installation = here
         OR parse_ident(p.history_name) = parse_ident(period.history_name)
            AND (p.installation <> here OR pg_table_is_visible(p.history) IS NULL);
      DELETE FROM hindsight.purge_horizons h
      WHERE h.installation = here AND parse_ident(h.history) = parse_ident(period.history_name)
        AND pg_table_is_visible(h.history_oid) IS NULL;
      INSERT INTO hindsight.purge_horizons
      SELECT period.history::regclass, (body ->> 'purged_before')::timestamptz, period.history, here
      WHERE body ->> 'purged_before' IS NOT NULL;
      INSERT INTO hindsight.periods
      SELECT earlier.*
      FROM jsonb_array_elements(body -> 'periods') AS given,
           jsonb_populate_record(period, given || jsonb_build_object(
             'id', given -> 'period', 'ended_at', coalesce(given ->> 'ended_at', '-infinity'), 'installation', here,
             'history', period.history, 'recorder', NULL, 'declaration', NULL, 'replaces', NULL)) AS earlier;
    ELSE
      DELETE FROM hindsight.periods p WHERE p.id = period.id AND p.ended_at IS NULL AND p.installation <> here;
    END IF;
    IF period.id < 0 THEN
      -- Nothing has recorded the table since the dump. The repair that follows starts another period.
      period.id := body ->> 'id';
      period.ended_at := clock_timestamp();
      period.recorder := NULL;
      period.declaration := NULL;
    END IF;
    INSERT INTO hindsight.periods SELECT period.*;
  END LOOP;

  UPDATE hindsight.periods p
  SET installation = here, ended_at = coalesce(ended_at, clock_timestamp()), recorder = NULL, declaration = NULL,
      source = CASE WHEN awaits_successor THEN 0 ELSE coalesce(hindsight.relation(source_name), 0) END,
      history = coalesce(hindsight.relation(history_name), 0), source_oid = 0
  WHERE p.installation <> here;
  UPDATE hindsight.purge_horizons h SET installation = here, history_oid = coalesce(hindsight.relation(h.history), 0)
  WHERE h.installation <> here;
EXCEPTION WHEN serialization_failure THEN
  IF wait THEN
    RAISE;
  END IF;
END $$;


--
-- Name: capture_1(character varying, anyelement); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.capture_1(character varying, anyelement) RETURNS boolean
    LANGUAGE sql
    AS $$SELECT true$$;


--
-- Name: spill_keys(text, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.spill_keys(list text, keys text) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  part integer := greatest(hindsight.last_part(list), 1);
  held text := coalesce(current_setting(list || '_' || part, true), '');
BEGIN
  IF octet_length(held) > 250000 THEN
    part := part + 1;
    held := '';
  END IF;
  PERFORM set_config(list || '_' || part, held || keys, true),
          set_config(list || '_parts', part::text, true);
  RETURN '';
END $$;


--
-- Name: capture_key(text, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.capture_key(list text, key text) RETURNS boolean
    LANGUAGE sql
    RETURN (set_config((list || '_0'::text), concat(CASE WHEN (octet_length(current_setting((list || '_0'::text), true)) > 1000) THEN hindsight.spill_keys(list, current_setting((list || '_0'::text))) ELSE current_setting((list || '_0'::text), true) END, ',', key), true) IS NOT NULL);


--
-- Name: capture_2(text, hindsight.inputs_2); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.capture_2(text, hindsight.inputs_2) RETURNS boolean
    LANGUAGE sql
    RETURN hindsight.capture_key((('hindsight.'::text || $1) || '_2'::text), concat('"(', ($2).id, ')"'));


--
-- Name: term_3_1(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.term_3_1(email text) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN lower(email);


--
-- Name: capture_3(text, hindsight.inputs_3); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.capture_3(text, hindsight.inputs_3) RETURNS boolean
    LANGUAGE sql
    RETURN hindsight.capture_key((('hindsight.'::text || $1) || '_3'::text), btrim((ARRAY[ROW(hindsight.term_3_1(($2).email))::hindsight.key_3])::text, '{}'::text));


--
-- Name: capture_4(text, hindsight.inputs_4); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.capture_4(text, hindsight.inputs_4) RETURNS boolean
    LANGUAGE sql
    RETURN hindsight.capture_key((('hindsight.'::text || $1) || '_4'::text), concat('"(', ($2).id, ')"'));


--
-- Name: captured_keys(text, integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.captured_keys(list text, part integer) RETURNS text
    LANGUAGE sql
    RETURN (('{'::text || substr(COALESCE(current_setting(((list || '_'::text) || (part)::text), true), ''::text), 2)) || '}'::text);


--
-- Name: check_history(integer, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.check_history(tracking_id integer, search text) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  t hindsight.periods := (hindsight.entry(tracking_id)).period;
BEGIN
  IF hindsight.schema_match(tracking_id) = 'broken' THEN
    RETURN false;
  END IF;
  IF (CASE WHEN search = 'thorough' OR (search = 'quick' AND hindsight.is_empty(t.history))
           THEN CASE WHEN hindsight.was_emptied(t) THEN hindsight.lock_period(tracking_id) END END) THEN
    UPDATE hindsight.own_tracking
    SET lost_version = first_version, first_version = NULL, edited_at = NULL, emptied_at = 'infinity'
    WHERE id = tracking_id AND ended_at IS NULL;
    RETURN true;
  END IF;
  RETURN hindsight.awaits_comparison(t);
END $$;


--
-- Name: close_fast_path(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.close_fast_path(source regclass) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
  on_fast_path CONSTANT integer := 1;
  fast_path_closed CONSTANT integer := 2;
BEGIN
  PERFORM pg_catalog.pg_advisory_xact_lock_shared(hindsight.advisory_key(source), fast_path_closed);
  PERFORM hindsight.wait_out(hindsight.advisory_key(source), on_fast_path);
END $$;


--
-- Name: compare_2(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.compare_2() RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'on'
    SET enable_hashagg TO 'on'
    AS $$
BEGIN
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
  -- In some releases MERGE follows another's update where it should fail to serialize, and writes a row that its
  -- snapshot cannot see. Locking the old row, whose successors all are gone or its own, raises that failure.
  IF hindsight.merged_blindly() THEN
    PERFORM FROM public.accounts AS s
    WHERE s.xmax <> '0' AND EXISTS (
      SELECT FROM (SELECT currtid2(s.tableoid::regclass::text, s.ctid) OFFSET 0) AS latest (place), public.accounts AS n
      WHERE n.ctid = latest.place AND n.tableoid = s.tableoid OFFSET 0)
    FOR SHARE OF s SKIP LOCKED;
  END IF;
  INSERT INTO hindsight.key_locks_2 AS key_lock
  SELECT DISTINCT k.*, pg_current_xact_id() FROM (
    SELECT COALESCE(s."hindsight k1", h."hindsight k1")
    FROM (SELECT true AS "hindsight present", s.id AS "hindsight k1", s.* FROM public.accounts AS s) AS s
    FULL JOIN (SELECT h.tableoid, h.id AS "hindsight k1", h.* FROM public.accounts_snapshot AS h WHERE COALESCE(h.dbt_valid_to, 'infinity') = 'infinity') AS h
      ON s."hindsight k1" = h."hindsight k1"
    WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR (s.balance IS DISTINCT FROM h.balance
             OR s.note IS DISTINCT FROM h.note)
  ) AS k (k1)
  WHERE num_nulls(k1) = 0
  ORDER BY k1
  ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE key_lock.writer <> excluded.writer;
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
    AS $$
BEGIN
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
  -- In some releases MERGE follows another's update where it should fail to serialize, and writes a row that its
  -- snapshot cannot see. Locking the old row, whose successors all are gone or its own, raises that failure.
  IF hindsight.merged_blindly() THEN
    PERFORM FROM public.members AS s
    WHERE s.xmax <> '0' AND EXISTS (
      SELECT FROM (SELECT currtid2(s.tableoid::regclass::text, s.ctid) OFFSET 0) AS latest (place), public.members AS n
      WHERE n.ctid = latest.place AND n.tableoid = s.tableoid OFFSET 0)
    FOR SHARE OF s SKIP LOCKED;
  END IF;
  INSERT INTO hindsight.key_locks_3 AS key_lock
  SELECT DISTINCT k.*, pg_current_xact_id() FROM (
    SELECT COALESCE(s."hindsight k1", h."hindsight k1")
    FROM (SELECT true AS "hindsight present", public.hindsight_term_cbf59eff0621(s.email) AS "hindsight k1", s.* FROM public.members AS s) AS s
    FULL JOIN (SELECT h.tableoid, public.hindsight_term_cbf59eff0621(h.email) AS "hindsight k1", h.* FROM public.members_snapshot AS h WHERE COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True') AS h
      ON s."hindsight k1" = h."hindsight k1"
    WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR COALESCE(s.at > h.at, s.at IS NOT NULL)
    UNION ALL
    SELECT public.hindsight_term_cbf59eff0621(s.email) FROM public.members AS s GROUP BY public.hindsight_term_cbf59eff0621(s.email) HAVING count(*) > 1
  ) AS k (k1)
  WHERE num_nulls(k1) = 0
  ORDER BY k1
  ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE key_lock.writer <> excluded.writer;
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
    AS $$
BEGIN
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
  INSERT INTO hindsight.key_locks_4 AS key_lock
  SELECT DISTINCT k.*, pg_current_xact_id() FROM (
    SELECT COALESCE(s."hindsight k1", h."hindsight k1")
    FROM (SELECT true AS "hindsight present", s.id AS "hindsight k1", s.* FROM public.rich AS s) AS s
    FULL JOIN (SELECT h.tableoid, h.id AS "hindsight k1", h.* FROM public.rich_snapshot AS h WHERE COALESCE(h.dbt_valid_to, 'infinity') = 'infinity') AS h
      ON s."hindsight k1" = h."hindsight k1"
    WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR (s.balance IS DISTINCT FROM h.balance)
    UNION ALL
    SELECT s.id FROM public.rich AS s GROUP BY s.id HAVING count(*) > 1
  ) AS k (k1)
  WHERE num_nulls(k1) = 0
  ORDER BY k1
  ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE key_lock.writer <> excluded.writer;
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
    AS $$
BEGIN
  RETURN (
    SELECT count(*)
    FROM (
      SELECT DISTINCT k.* FROM (
        SELECT hindsight.captured_keys('hindsight.guessed_2', n)::hindsight.key_2[]
        FROM generate_series(0, hindsight.last_part('hindsight.guessed_2')) AS n
      ) AS part (batch), unnest(batch) AS k
    ) AS k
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
               ELSE h.tableoid IS NOT NULL OR ROW(k.*)::text IN (
                 SELECT unnest(batch)::text FROM (
                   SELECT hindsight.captured_keys('hindsight.written_2', n)::hindsight.key_2[]
                   FROM generate_series(0, hindsight.last_part('hindsight.written_2')) AS n
                 ) AS part (batch)) END);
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
    AS $$
BEGIN
  RETURN (
    SELECT count(*)
    FROM (
      SELECT DISTINCT k.* FROM (
        SELECT hindsight.captured_keys('hindsight.guessed_3', n)::hindsight.key_3[]
        FROM generate_series(0, hindsight.last_part('hindsight.guessed_3')) AS n
      ) AS part (batch), unnest(batch) AS k
    ) AS k
    LEFT JOIN LATERAL (
      SELECT true AS "hindsight present", s.* FROM public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) = k.k1
    ) AS s ON true
    LEFT JOIN LATERAL (
      SELECT h.tableoid, h.* FROM public.members_snapshot AS h WHERE public.hindsight_term_cbf59eff0621(h.email) = k.k1 AND COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True' LIMIT 1
    ) AS h ON true
    WHERE has_any_column_privilege(hindsight.role(), 'public.members', 'SELECT')
      AND CASE WHEN s."hindsight present" THEN h.tableoid IS NULL OR (s.email IS DISTINCT FROM h.email
             OR s.level IS DISTINCT FROM h.level
             OR s.at IS DISTINCT FROM h.at)
               ELSE h.tableoid IS NOT NULL OR ROW(k.*)::text IN (
                 SELECT unnest(batch)::text FROM (
                   SELECT hindsight.captured_keys('hindsight.written_3', n)::hindsight.key_3[]
                   FROM generate_series(0, hindsight.last_part('hindsight.written_3')) AS n
                 ) AS part (batch)) END);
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
    AS $$
BEGIN
  RETURN (
    SELECT count(*)
    FROM (
      SELECT DISTINCT k.* FROM (
        SELECT hindsight.captured_keys('hindsight.guessed_4', n)::hindsight.key_4[]
        FROM generate_series(0, hindsight.last_part('hindsight.guessed_4')) AS n
      ) AS part (batch), unnest(batch) AS k
    ) AS k
    LEFT JOIN LATERAL (
      SELECT true AS "hindsight present", s.* FROM public.rich AS s WHERE s.id = k.k1
    ) AS s ON true
    LEFT JOIN LATERAL (
      SELECT h.tableoid, h.* FROM public.rich_snapshot AS h WHERE h.id = k.k1 AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' LIMIT 1
    ) AS h ON true
    WHERE has_any_column_privilege(hindsight.role(), 'public.rich', 'SELECT')
      AND CASE WHEN s."hindsight present" THEN h.tableoid IS NULL OR (s.id IS DISTINCT FROM h.id
             OR s.balance IS DISTINCT FROM h.balance)
               ELSE h.tableoid IS NOT NULL OR ROW(k.*)::text IN (
                 SELECT unnest(batch)::text FROM (
                   SELECT hindsight.captured_keys('hindsight.written_4', n)::hindsight.key_4[]
                   FROM generate_series(0, hindsight.last_part('hindsight.written_4')) AS n
                 ) AS part (batch)) END);
END
$$;


--
-- Name: contents(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.contents(OUT revision integer, OUT functions text, OUT relations text) RETURNS record
    LANGUAGE sql IMMUTABLE
    AS $$ SELECT 1, 'access actor admit advisory_key alter_history await_commits await_migrations awaits_comparison bind capture_key captured_keys check_history close_fast_path confirmed covered_since declaration_name declare default_value dismiss distrust_counts drop_policies entry find_edits follow_names has_captured_keys has_keys has_same_owner has_unique_key history_owner history_writes installation is_declared_again is_empty is_unbound key_index labels_changed last_part layout lock_commit_in_progress lock_period log_erasure log_purge match_when_planned may_delete_since may_succeed merged_blindly next_id object_name periods_of read_declaration read_elsewhere read_in_utc readers ready_when_planned record_commit recorder refuse_purged relation renamed_from repair_command repeats report_edit require_current reset_grants resolve resolved restorable revoke_all role row_counters schema_match share spill_keys start_counter_check store_edit try_fast_path uncaptured_writes update_coverage view_query wait_out wall_time was_emptied wrote_all', 'erasure_log erasures format intact_periods open_periods own_tracking periods purge_horizons purges tracking' $$;


--
-- Name: covered_since(hindsight.periods); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.covered_since(present hindsight.periods) RETURNS timestamp with time zone
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    AS $$
DECLARE
  emptied record;
BEGIN
  SELECT emptied_at, lost_version INTO emptied FROM hindsight.periods_of(present)
  WHERE emptied_at IS NOT NULL ORDER BY emptied_at DESC LIMIT 1;
  present.first_version := emptied.lost_version;
  PERFORM set_config('TimeZone', coalesce(present.options ->> 'time_zone', 'UTC'), true);
  RETURN CASE WHEN emptied.emptied_at IS NULL THEN '-infinity'
              WHEN present.options ? 'updated_at' OR hindsight.was_emptied(present) THEN emptied.emptied_at
              ELSE emptied.lost_version::timestamptz END;
END $$;


--
-- Name: damage_2(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.damage_2() RETURNS TABLE(finding text, key text)
    LANGUAGE sql STABLE
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    AS $$
SELECT DISTINCT finding, key FROM (
  SELECT CASE WHEN num_nulls(h.id) > 0 THEN 'version without a key'
              WHEN h.dbt_valid_from IS NULL THEN 'version without a start'
              WHEN COALESCE(h.dbt_valid_to, 'infinity') < h.dbt_valid_from THEN 'version that ends before it starts'
              WHEN COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND lag(COALESCE(h.dbt_valid_to, 'infinity') = 'infinity') OVER versions THEN 'several open versions'
              WHEN lag(COALESCE(h.dbt_valid_to, 'infinity')) OVER versions > h.dbt_valid_from THEN 'overlapping versions' END AS finding,
         concat_ws('|', h.id::varchar) AS key
  FROM public.accounts_snapshot AS h
  WINDOW versions AS (PARTITION BY h.id ORDER BY COALESCE(h.dbt_valid_to, 'infinity'), h.dbt_valid_from)
) AS version WHERE finding IS NOT NULL
$$;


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
    AS $$
SELECT DISTINCT finding, key FROM (
  SELECT CASE WHEN num_nulls(public.hindsight_term_cbf59eff0621(h.email)) > 0 THEN 'version without a key'
              WHEN h.dbt_valid_from IS NULL THEN 'version without a start'
              WHEN COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') < h.dbt_valid_from THEN 'version that ends before it starts'
              WHEN COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND lag(COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity') OVER versions THEN 'several open versions'
              WHEN lag(COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity')) OVER versions > h.dbt_valid_from THEN 'overlapping versions' END AS finding,
         concat_ws('|', public.hindsight_term_cbf59eff0621(h.email)::varchar) AS key
  FROM public.members_snapshot AS h
  WINDOW versions AS (PARTITION BY public.hindsight_term_cbf59eff0621(h.email) ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity'), h.dbt_valid_from)
) AS version WHERE finding IS NOT NULL
$$;


--
-- Name: damage_4(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.damage_4() RETURNS TABLE(finding text, key text)
    LANGUAGE sql STABLE
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    AS $$
SELECT DISTINCT finding, key FROM (
  SELECT CASE WHEN num_nulls(h.id) > 0 THEN 'version without a key'
              WHEN h.dbt_valid_from IS NULL THEN 'version without a start'
              WHEN COALESCE(h.dbt_valid_to, 'infinity') < h.dbt_valid_from THEN 'version that ends before it starts'
              WHEN COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND lag(COALESCE(h.dbt_valid_to, 'infinity') = 'infinity') OVER versions THEN 'several open versions'
              WHEN lag(COALESCE(h.dbt_valid_to, 'infinity')) OVER versions > h.dbt_valid_from THEN 'overlapping versions' END AS finding,
         concat_ws('|', h.id::varchar) AS key
  FROM public.rich_snapshot AS h
  WINDOW versions AS (PARTITION BY h.id ORDER BY COALESCE(h.dbt_valid_to, 'infinity'), h.dbt_valid_from)
) AS version WHERE finding IS NOT NULL
$$;


--
-- Name: declaration_name(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.declaration_name(source_name text) RETURNS name
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT 'hindsight_tracks_' || CASE WHEN octet_length(name) <= 46 THEN name
                                     ELSE left(name, 8) || '_' || left(encode(sha256(textsend(name)), 'hex'), 12) END
  FROM unnest((parse_ident(source_name))[2:]) AS name
$$;


--
-- Name: declare(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.declare(tracking_id integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    AS $_$
DECLARE
  t hindsight.periods;
  history_owner regrole := hindsight.history_owner(tracking_id);
  function text;
  body text;
BEGIN
  UPDATE hindsight.own_tracking p
  SET recorder = hindsight.recorder(p.id),
      primary_key = (SELECT min(conname) FROM pg_constraint WHERE conrelid = p.source AND contype = 'p'),
      owner = coalesce((SELECT pg_get_userbyid(min(relowner)) FROM pg_class WHERE oid = p.source HAVING count(*) > 0), p.owner)
  WHERE p.id = tracking_id AND p.ended_at IS NULL RETURNING p.* INTO t;
  IF NOT FOUND OR history_owner IS NULL OR pg_table_is_visible(t.source) IS NULL THEN
    RETURN;
  END IF;

  function := (SELECT oid::regprocedure FROM pg_proc WHERE oid = t.declaration LIMIT 1);
  IF function IS NULL THEN
    SELECT format('%s.%I()', relnamespace::regnamespace, hindsight.declaration_name(t.source_name)) INTO function
    FROM pg_class WHERE oid = t.source AND has_schema_privilege(history_owner, relnamespace, 'CREATE');
    IF function IS NULL OR to_regprocedure(function) IS NOT NULL THEN
      function := format('hindsight.hindsight_tracks_id%s()', tracking_id);
    END IF;
  END IF;
  body := jsonb_pretty(jsonb_strip_nulls(
    to_jsonb(t) - '{installation, source, history, declaration, source_oid, column_numbers, shared_access,
                    replaces, awaits_successor, former_name, renamed_at}'::text[]
    || jsonb_build_object('purged_before', (SELECT max(before) FROM hindsight.purges WHERE history = t.history))
  ) || jsonb_build_object('periods', ARRAY(
      SELECT jsonb_build_object(
        'period', p.id, 'started_at', p.started_at, 'ended_at', p.ended_at, 'complete', p.complete,
        'column_since', ARRAY(SELECT DISTINCT unnest(p.column_since)),
        'emptied_at', p.emptied_at, 'lost_version', p.lost_version, 'erased_at', p.erased_at, 'rekeyed_at', p.rekeyed_at)
      FROM hindsight.periods p
      WHERE p.history = t.history AND p.installation = t.installation AND p.ended_at IS NOT NULL ORDER BY p.ended_at)));
  EXECUTE format('CREATE OR REPLACE FUNCTION %s RETURNS jsonb LANGUAGE sql AS %L', function,
                 format(E'-- Hindsight tracks a table by this declaration. Do not edit it.\nSELECT $json$%s$json$::jsonb',
                        replace(body, '$', E'\\u0024')));
  IF t.declaration IS DISTINCT FROM function::regprocedure THEN
    EXECUTE format('ALTER FUNCTION %s OWNER TO %s', function, history_owner);
    UPDATE hindsight.own_tracking SET declaration = function::regprocedure WHERE id = tracking_id AND ended_at IS NULL;
  END IF;
END $_$;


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
    SET client_min_messages TO 'warning'
    AS $_$
DECLARE
  schema pg_namespace := (SELECT n FROM pg_namespace n WHERE nspname = 'hindsight' LIMIT 1);
  unused record;
  object text;
BEGIN
  IF NOT pg_try_advisory_xact_lock(7523665854148408173) THEN
    RETURN;
  END IF;
  FOR unused IN
    WITH recorders AS MATERIALIZED (
      SELECT substr(proname, 8)::integer AS id, proowner, prosecdef, proargnames FROM pg_proc
      WHERE proname ~ '^record_\d{1,9}$' AND pronamespace = schema.oid)
    SELECT id, recently_ended, '^[a-z_]*[a-z]_' || id || '(_\d+)?$' AS pattern,
           hindsight.object_name('capture_', id) AS capture, coalesce(proargnames[3], 'locks_only') AS locks_only
    FROM recorders r, LATERAL (
      -- A day is longer than any client keeps calling them.
      SELECT EXISTS (SELECT FROM hindsight.periods p WHERE p.id = r.id AND p.ended_at > now() - interval '1 day')) AS e (recently_ended)
    WHERE id NOT IN (SELECT id FROM hindsight.tracking WHERE ended_at IS NULL)
      AND (prosecdef OR NOT recently_ended
           OR (proowner <> schema.nspowner AND proowner NOT IN (SELECT proowner FROM recorders WHERE prosecdef)))
  LOOP
    FOR object IN
      SELECT statement FROM (
        SELECT 1, 'DROP FUNCTION ' || oid::regprocedure, oid FROM pg_proc
        WHERE pronamespace = schema.oid AND proname ~ unused.pattern
        UNION ALL
        SELECT 2, CASE relkind WHEN 'c' THEN 'DROP TYPE ' ELSE 'DROP TABLE ' END || oid::regclass, oid FROM pg_class
        WHERE relnamespace = schema.oid AND relkind IN ('r', 'c') AND relname ~ unused.pattern
      ) AS o (step, statement, oid) ORDER BY step, oid DESC
    LOOP
      BEGIN
        EXECUTE object;
      EXCEPTION WHEN dependent_objects_still_exist OR undefined_function OR undefined_table OR undefined_object THEN
        -- A history's index or policy needs it, or another transaction has dropped it.
      END;
    END LOOP;
    IF unused.recently_ended THEN
      -- As in table/retired.sql, under the names that the functions had.
      EXECUTE format($stubs$
        CREATE OR REPLACE FUNCTION hindsight.%2$I(varchar, anyelement) RETURNS boolean LANGUAGE sql AS 'SELECT true';
        CREATE OR REPLACE FUNCTION hindsight.record_%1$s(whole boolean, instant timestamptz DEFAULT NULL, %3$I boolean DEFAULT false)
          RETURNS bigint[] LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
        GRANT EXECUTE ON FUNCTION hindsight.%2$I(varchar, anyelement), hindsight.record_%1$s TO PUBLIC$stubs$,
        unused.id, unused.capture, unused.locks_only);
    END IF;
  END LOOP;

  FOR object IN
    SELECT a.grantee::regrole FROM aclexplode(schema.nspacl) AS a
    WHERE a.privilege_type = 'CREATE' AND a.grantee NOT IN (0, schema.nspowner)
      AND NOT EXISTS (SELECT FROM pg_proc WHERE pronamespace = schema.oid AND proowner = a.grantee)
  LOOP
    EXECUTE format('REVOKE CREATE ON SCHEMA hindsight FROM %s', object);
  END LOOP;
END $_$;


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
    AS $$
SELECT * FROM (
  SELECT CASE WHEN h.tableoid IS NULL AND (s.id IS NULL) THEN 'row without a key'
              WHEN h.tableoid IS NULL THEN 'row without an open version'
              WHEN s."hindsight present" THEN 'row that differs from its open version'
              WHEN num_nulls(h.id) = 0 THEN 'open version without a row' END,
         CASE WHEN s."hindsight present" THEN concat_ws('|', s.id::varchar) ELSE concat_ws('|', h.id::varchar) END
  FROM (SELECT true AS "hindsight present", s.id AS "hindsight k1", s.* FROM public.accounts AS s) AS s
  FULL JOIN (SELECT h.tableoid, h.id AS "hindsight k1", h.* FROM public.accounts_snapshot AS h WHERE COALESCE(h.dbt_valid_to, 'infinity') = 'infinity') AS h
    ON s."hindsight k1" = h."hindsight k1"
  WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR (s.balance IS DISTINCT FROM h.balance
             OR s.note IS DISTINCT FROM h.note)
) AS found (finding, key) WHERE found.finding IS NOT NULL
$$;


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
    AS $$
SELECT * FROM (
  SELECT CASE WHEN h.tableoid IS NULL AND (public.hindsight_term_cbf59eff0621(s.email) IS NULL) THEN 'row without a key'
              WHEN h.tableoid IS NULL THEN 'row without an open version'
              WHEN s."hindsight present" THEN 'row that differs from its open version'
              WHEN num_nulls(public.hindsight_term_cbf59eff0621(h.email)) = 0 THEN 'open version without a row' END,
         CASE WHEN s."hindsight present" THEN concat_ws('|', public.hindsight_term_cbf59eff0621(s.email)::varchar) ELSE concat_ws('|', public.hindsight_term_cbf59eff0621(h.email)::varchar) END
  FROM (SELECT true AS "hindsight present", public.hindsight_term_cbf59eff0621(s.email) AS "hindsight k1", s.* FROM public.members AS s) AS s
  FULL JOIN (SELECT h.tableoid, public.hindsight_term_cbf59eff0621(h.email) AS "hindsight k1", h.* FROM public.members_snapshot AS h WHERE COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True') AS h
    ON s."hindsight k1" = h."hindsight k1"
  WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR COALESCE(s.at > h.at, s.at IS NOT NULL)
  UNION ALL
  SELECT 'several rows with one key', concat_ws('|', public.hindsight_term_cbf59eff0621(s.email)::varchar) FROM public.members AS s
  GROUP BY public.hindsight_term_cbf59eff0621(s.email) HAVING count(*) > 1 AND NOT (public.hindsight_term_cbf59eff0621(s.email) IS NULL)
) AS found (finding, key) WHERE found.finding IS NOT NULL
$$;


--
-- Name: drift_4(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.drift_4() RETURNS TABLE(finding text, key text)
    LANGUAGE sql STABLE
    SET row_security TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    AS $$
SELECT * FROM (
  SELECT CASE WHEN h.tableoid IS NULL AND (s.id IS NULL) THEN 'row without a key'
              WHEN h.tableoid IS NULL THEN 'row without an open version'
              WHEN s."hindsight present" THEN 'row that differs from its open version'
              WHEN num_nulls(h.id) = 0 THEN 'open version without a row' END,
         CASE WHEN s."hindsight present" THEN concat_ws('|', s.id::varchar) ELSE concat_ws('|', h.id::varchar) END
  FROM (SELECT true AS "hindsight present", s.id AS "hindsight k1", s.* FROM public.rich AS s) AS s
  FULL JOIN (SELECT h.tableoid, h.id AS "hindsight k1", h.* FROM public.rich_snapshot AS h WHERE COALESCE(h.dbt_valid_to, 'infinity') = 'infinity') AS h
    ON s."hindsight k1" = h."hindsight k1"
  WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR (s.balance IS DISTINCT FROM h.balance)
  UNION ALL
  SELECT 'several rows with one key', concat_ws('|', s.id::varchar) FROM public.rich AS s
  GROUP BY s.id HAVING count(*) > 1 AND NOT (s.id IS NULL)
) AS found (finding, key) WHERE found.finding IS NOT NULL
$$;


--
-- Name: drop_policies(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.drop_policies(history regclass) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  policy name;
  function regprocedure;
  functions regprocedure[] := ARRAY(
    SELECT DISTINCT d.refobjid FROM pg_policy p
    JOIN pg_depend d ON d.classid = p.tableoid AND d.objid = p.oid AND d.refclassid = 'pg_proc'::regclass
    WHERE p.polrelid = history AND p.polname = 'hindsight_still_visible'
      AND (SELECT proname FROM pg_proc WHERE oid = d.refobjid LIMIT 1) ~ '^hindsight_(gone|visible)_');
BEGIN
  FOR policy IN SELECT polname FROM pg_policy WHERE polrelid = history LOOP
    EXECUTE format('DROP POLICY %I ON %s', policy, history);
  END LOOP;
  FOREACH function IN ARRAY functions LOOP
    EXECUTE format('DROP FUNCTION %s', function);
  END LOOP;
END $$;


--
-- Name: entry(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.entry(tracking_id integer, OUT period hindsight.periods, OUT binding text) RETURNS record
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  other record;
BEGIN
  SELECT * INTO period FROM hindsight.intact_periods WHERE id = tracking_id;
  IF FOUND THEN
    binding := 'bound';
  ELSE
    SELECT * INTO other FROM hindsight.resolved(tracking_id);
    period := other.period;
    binding := other.binding;
  END IF;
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
    AS $$
#variable_conflict use_variable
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
    PERFORM hindsight.check_history(2, 'thorough');
    PERFORM hindsight.close_fast_path('public.accounts');
    INSERT INTO hindsight.key_locks_2 AS key_lock
    SELECT e.*, pg_current_xact_id() FROM unnest(keys) AS e
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE key_lock.writer <> excluded.writer;
  END IF;

  FOR k IN SELECT * FROM unnest(keys) ORDER BY k1 LOOP
    key := concat_ws('|', k.k1::varchar);
    live_row := EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1);
    SELECT count(*) INTO versions FROM public.accounts_snapshot AS h
    WHERE h.id = k.k1 AND NOT (
      COALESCE(h.dbt_valid_to, 'infinity') = 'infinity'
      AND EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1 AND NOT (s.id IS DISTINCT FROM h.id
             OR s.balance IS DISTINCT FROM h.balance
             OR s.note IS DISTINCT FROM h.note)));
    total := total + versions;
    live := live + (live_row AND versions > 0)::integer;
    RETURN NEXT;
    CONTINUE WHEN dry_run;
    DELETE FROM public.accounts_snapshot AS h
    WHERE h.id = k.k1 AND NOT (
      COALESCE(h.dbt_valid_to, 'infinity') = 'infinity'
      AND EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1 AND NOT (s.id IS DISTINCT FROM h.id
             OR s.balance IS DISTINCT FROM h.balance
             OR s.note IS DISTINCT FROM h.note)));
    -- At the commit, a live row gets a version if it has none left, and a key without a row loses its lock row.
    PERFORM hindsight.capture_key('hindsight.guessed_2', btrim(ARRAY[k]::text, '{}'));
  END LOOP;

  IF NOT dry_run THEN
    PERFORM hindsight.distrust_counts('public.accounts'),
            hindsight.log_erasure('public.accounts', cardinality(keys), live, total);
    PERFORM hindsight.update_coverage(2, NULL, true);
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
    AS $$
#variable_conflict use_variable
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
    PERFORM hindsight.check_history(3, 'thorough');
    PERFORM hindsight.close_fast_path('public.members');
    INSERT INTO hindsight.key_locks_3 AS key_lock
    SELECT e.*, pg_current_xact_id() FROM unnest(keys) AS e
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE key_lock.writer <> excluded.writer;
  END IF;

  FOR k IN SELECT * FROM unnest(keys) ORDER BY k1 LOOP
    key := concat_ws('|', k.k1::varchar);
    live_row := EXISTS (SELECT FROM public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) = k.k1);
    SELECT count(*) INTO versions FROM public.members_snapshot AS h
    WHERE public.hindsight_term_cbf59eff0621(h.email) = k.k1 AND NOT (
      COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True'
      AND EXISTS (SELECT FROM public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) = k.k1 AND NOT (s.email IS DISTINCT FROM h.email
             OR s.level IS DISTINCT FROM h.level
             OR s.at IS DISTINCT FROM h.at)));
    total := total + versions;
    live := live + (live_row AND versions > 0)::integer;
    RETURN NEXT;
    CONTINUE WHEN dry_run;
    DELETE FROM public.members_snapshot AS h
    WHERE public.hindsight_term_cbf59eff0621(h.email) = k.k1 AND NOT (
      COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True'
      AND EXISTS (SELECT FROM public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) = k.k1 AND NOT (s.email IS DISTINCT FROM h.email
             OR s.level IS DISTINCT FROM h.level
             OR s.at IS DISTINCT FROM h.at)));
    -- At the commit, a live row gets a version if it has none left, and a key without a row loses its lock row.
    PERFORM hindsight.capture_key('hindsight.guessed_3', btrim(ARRAY[k]::text, '{}'));
  END LOOP;

  IF NOT dry_run THEN
    PERFORM hindsight.distrust_counts('public.members'),
            hindsight.log_erasure('public.members', cardinality(keys), live, total);
    PERFORM hindsight.update_coverage(3, NULL, true);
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
    AS $$
#variable_conflict use_variable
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
    PERFORM hindsight.check_history(4, 'thorough');
    PERFORM hindsight.close_fast_path('public.rich');
    INSERT INTO hindsight.key_locks_4 AS key_lock
    SELECT e.*, pg_current_xact_id() FROM unnest(keys) AS e
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE key_lock.writer <> excluded.writer;
  END IF;

  FOR k IN SELECT * FROM unnest(keys) ORDER BY k1 LOOP
    key := concat_ws('|', k.k1::varchar);
    live_row := EXISTS (SELECT FROM public.rich AS s WHERE s.id = k.k1);
    SELECT count(*) INTO versions FROM public.rich_snapshot AS h
    WHERE h.id = k.k1 AND NOT (
      COALESCE(h.dbt_valid_to, 'infinity') = 'infinity'
      AND EXISTS (SELECT FROM public.rich AS s WHERE s.id = k.k1 AND NOT (s.id IS DISTINCT FROM h.id
             OR s.balance IS DISTINCT FROM h.balance)));
    total := total + versions;
    live := live + (live_row AND versions > 0)::integer;
    RETURN NEXT;
    CONTINUE WHEN dry_run;
    DELETE FROM public.rich_snapshot AS h
    WHERE h.id = k.k1 AND NOT (
      COALESCE(h.dbt_valid_to, 'infinity') = 'infinity'
      AND EXISTS (SELECT FROM public.rich AS s WHERE s.id = k.k1 AND NOT (s.id IS DISTINCT FROM h.id
             OR s.balance IS DISTINCT FROM h.balance)));
    -- At the commit, a live row gets a version if it has none left, and a key without a row loses its lock row.
    PERFORM hindsight.capture_key('hindsight.guessed_4', btrim(ARRAY[k]::text, '{}'));
  END LOOP;

  IF NOT dry_run THEN
    PERFORM hindsight.distrust_counts('public.rich'),
            hindsight.log_erasure('public.rich', cardinality(keys), live, total);
    PERFORM hindsight.update_coverage(4, NULL, true);
  END IF;
END
$$;


--
-- Name: find_edits(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.find_edits() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  baseline jsonb := nullif(current_setting('hindsight.history_baseline', true), '');
  writes jsonb := CASE WHEN baseline IS NOT NULL THEN hindsight.history_writes() END;
BEGIN
  IF writes <> baseline THEN
    PERFORM hindsight.report_edit(key::integer) FROM jsonb_each(writes) WHERE value <> baseline -> key;
    PERFORM set_config('hindsight.history_baseline', writes::text, true);
  END IF;
END $$;


--
-- Name: follow_names(integer, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.follow_names(tracking_id integer, new_history boolean) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  t hindsight.periods;
BEGIN
  SELECT * INTO t FROM hindsight.intact_periods WHERE id = tracking_id;
  IF (pg_has_role(hindsight.role(), (SELECT min(relowner) FROM pg_class WHERE oid = t.source), 'USAGE')
      AND has_table_privilege(hindsight.history_owner(tracking_id), t.history, 'UPDATE')) IS NOT TRUE THEN
    RETURN;
  END IF;
  DELETE FROM hindsight.purge_horizons h
  WHERE new_history AND parse_ident(h.history) = parse_ident(t.history_name) AND pg_table_is_visible(h.history_oid) IS NULL;
  UPDATE hindsight.erasure_log e SET source = t.source_name
  WHERE e.source <> t.source_name AND parse_ident(e.source) IN (
    SELECT parse_ident(p.source_name) FROM hindsight.periods p WHERE p.id = t.replaces AND p.history = t.history);
  WITH moved AS (
    DELETE FROM hindsight.purge_horizons h
    WHERE h.history_oid = t.history AND h.installation = t.installation AND h.history <> t.history_name RETURNING h.before)
  INSERT INTO hindsight.purge_horizons SELECT t.history_name, max(before), t.history, t.installation FROM moved HAVING count(*) > 0;
  UPDATE hindsight.periods p SET history_name = t.history_name, awaits_successor = false
  WHERE p.history = t.history AND p.installation = t.installation AND p.ended_at IS NOT NULL
    AND (p.history_name <> t.history_name OR p.awaits_successor);
  -- An ADD with another history_table has decided which history the table has.
  UPDATE hindsight.periods p SET awaits_successor = false
  WHERE p.awaits_successor AND parse_ident(p.source_name) = parse_ident(t.source_name);
END $$;


--
-- Name: has_captured_keys(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.has_captured_keys(list text) RETURNS boolean
    LANGUAGE sql
    RETURN (COALESCE(current_setting((list || '_0'::text), true), ''::text) <> ''::text);


--
-- Name: has_keys(hindsight.periods, timestamp with time zone); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.has_keys(t hindsight.periods, at timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    AS $_$
DECLARE
  key text := (SELECT string_agg(quote_ident(name), ', ') FROM unnest(t.key_columns) AS name);
  keyed boolean;
BEGIN
  PERFORM set_config('TimeZone', coalesce(t.options ->> 'time_zone', 'UTC'), true);
  EXECUTE format(
    'SELECT NOT EXISTS (SELECT FROM %s WHERE %I <= $1 AND $1 < coalesce(%I, ''infinity'')
                        GROUP BY %4$s HAVING count(*) > 1 OR num_nulls(%4$s) > 0)',
    t.history::regclass, coalesce(t.options ->> 'dbt_valid_from', 'dbt_valid_from'),
    coalesce(t.options ->> 'dbt_valid_to', 'dbt_valid_to'), key) INTO keyed USING at;
  RETURN keyed AND t.key_is_plain;
END $_$;


--
-- Name: has_same_owner(oid, oid, text, oid); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.has_same_owner(successor oid, history_owner oid, owner text, history oid) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN EXISTS (
    SELECT FROM pg_class c
    WHERE c.oid = successor AND pg_has_role(history_owner, c.relowner, 'USAGE')
      AND (c.relowner = history_owner OR pg_get_userbyid(c.relowner) = owner
           OR c.relowner IN (SELECT relowner FROM pg_class WHERE oid = history)));
END $$;


--
-- Name: has_unique_key(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.has_unique_key(tracking_id integer) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  t hindsight.periods := (hindsight.entry(tracking_id)).period;
BEGIN
  RETURN t.key_is_plain AND hindsight.key_index(t.source, t.key_columns) IN ('primary', 'unique')
    AND NOT EXISTS (SELECT FROM pg_class WHERE oid = t.source AND relkind = 'r' AND relhassubclass);
END $$;


--
-- Name: history_owner(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.history_owner(tracking_id integer) RETURNS oid
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN (SELECT min(proowner) FROM pg_proc
          WHERE proname = ('record_' || tracking_id)::name AND pronamespace = 'hindsight'::regnamespace AND prosecdef);
END $$;


--
-- Name: history_writes(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.history_writes() RETURNS jsonb
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN (SELECT jsonb_object_agg(id, pg_stat_get_xact_tuples_inserted(history) + pg_stat_get_xact_tuples_updated(history)
                                      + pg_stat_get_xact_tuples_deleted(history))
          FROM hindsight.periods WHERE ended_at IS NULL AND installation = (SELECT hindsight.installation()));
END $$;


--
-- Name: is_declared_again(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.is_declared_again(source_name text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  function name := hindsight.declaration_name(source_name);
  schema name := (parse_ident(source_name))[1];
BEGIN
  RETURN EXISTS (
    SELECT FROM pg_proc f JOIN pg_namespace n ON n.oid = f.pronamespace
    WHERE f.proname = function AND n.nspname = schema
      AND f.oid NOT IN (SELECT coalesce(o.declaration, 0) FROM hindsight.open_periods o));
END $$;


--
-- Name: is_empty(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.is_empty(history regclass) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  empty boolean;
BEGIN
  EXECUTE format('SELECT NOT EXISTS (SELECT FROM %s)', history) INTO empty;
  RETURN empty;
END $$;


--
-- Name: is_unbound(boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.is_unbound(also_without_functions boolean) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN EXISTS (SELECT FROM hindsight.periods WHERE installation <> (SELECT hindsight.installation()))
    OR EXISTS (SELECT FROM hindsight.resolved(NULL) r
               WHERE r.binding = 'restored' AND 0 NOT IN ((r.period).source, (r.period).history)
                 AND ((r.period).id > 0 OR also_without_functions));
END $$;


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
-- Name: labels_changed(text, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.labels_changed(id text, labels text) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  earlier text := nullif(current_setting('hindsight.labels_' || id, true), '');
BEGIN
  IF earlier IS DISTINCT FROM labels AND labels IS NOT NULL THEN
    earlier := set_config('hindsight.labels_' || id, CASE WHEN earlier IS NULL THEN labels ELSE 'changed' END, true);
  END IF;
  RETURN earlier IS NOT DISTINCT FROM 'changed';
END $$;


--
-- Name: last_part(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.last_part(list text) RETURNS integer
    LANGUAGE sql
    RETURN (COALESCE(NULLIF(current_setting((list || '_parts'::text), true), ''::text), '0'::text))::integer;


--
-- Name: layout(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.layout(relation regclass) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN ARRAY(
    SELECT replace(concat_ws(' ', attname, format_type(atttypid, atttypmod), nullif(attcollation, 0)::regcollation), '"', '')
    FROM pg_attribute
    WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped
    ORDER BY attnum);
END $$;


--
-- Name: lock_commit_in_progress(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.lock_commit_in_progress(source regclass) RETURNS boolean
    LANGUAGE sql
    RETURN (num_nulls(pg_try_advisory_xact_lock_shared(hindsight.advisory_key(source), ((((1600000000 + 1))::double precision - date_part('epoch'::text, clock_timestamp())))::integer), pg_try_advisory_xact_lock(hindsight.advisory_key(source), (((((pg_current_xact_id())::text)::bigint % (2147483645)::bigint) + 3))::integer)) = 0);


--
-- Name: lock_keys_2(boolean, text, boolean, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.lock_keys_2(whole boolean, schema_match text, first_call boolean, locks_only boolean) RETURNS text
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_variable
BEGIN
  IF NOT (whole OR hindsight.has_captured_keys('hindsight.written_2') OR hindsight.has_captured_keys('hindsight.guessed_2')) THEN
    RETURN NULL;
  END IF;
  IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    IF NOT EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = 2) THEN
      RAISE serialization_failure USING
        MESSAGE = format('the tracking of %s changed after this transaction began', 'public.accounts'),
        HINT = 'Retry the transaction.';
    END IF;
  END IF;

  IF schema_match IS NULL OR schema_match NOT IN ('unique', 'exact') THEN
    schema_match := hindsight.schema_match(2);
    IF schema_match <> 'exact' AND NOT locks_only THEN
      RAISE WARNING USING MESSAGE = format(
        '%s was altered directly, and %s until its owner runs: ALTER TABLE %s %s',
        'public.accounts',
        CASE schema_match WHEN 'broken' THEN 'is not recorded' ELSE 'may be recorded only in part' END,
        (SELECT t.source FROM hindsight.tracking AS t WHERE t.id = 2), 'SET SYSTEM VERSIONING (strategy = ''check'')');
    END IF;
    IF schema_match = 'broken' THEN
      RETURN NULL;
    END IF;
  END IF;

  -- Row locks do not cover keys whose rows this transaction has not written, so others must lock their keys too.
  IF first_call AND (whole OR hindsight.has_captured_keys('hindsight.guessed_2') OR hindsight.has_captured_keys('hindsight.seen_2')) THEN
    IF whole OR hindsight.has_captured_keys('hindsight.guessed_2') OR EXISTS (
      SELECT gone.batch
      FROM (
        SELECT hindsight.captured_keys('hindsight.seen_2', n)::hindsight.key_2[]
        FROM generate_series(0, hindsight.last_part('hindsight.seen_2')) AS n
      ) AS part (batch), LATERAL (
        SELECT array_agg(k) FROM unnest(part.batch) AS k
        WHERE NOT EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0)
      ) AS gone (batch)
      WHERE gone.batch IS NOT NULL
    ) THEN
      PERFORM hindsight.close_fast_path('public.accounts');
    END IF;
  END IF;
  IF NOT whole THEN
    INSERT INTO hindsight.key_locks_2 AS key_lock
    SELECT DISTINCT k.*, pg_current_xact_id()
    FROM hindsight.batches_2(false) AS batch, unnest(batch) AS k
    WHERE num_nulls(k1) = 0
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE key_lock.writer <> excluded.writer;
  ELSIF first_call THEN
    PERFORM hindsight.compare_2();
  END IF;
  RETURN schema_match;
END
$$;


--
-- Name: lock_keys_3(boolean, text, boolean, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.lock_keys_3(whole boolean, schema_match text, first_call boolean, locks_only boolean) RETURNS text
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_variable
BEGIN
  IF NOT (whole OR hindsight.has_captured_keys('hindsight.written_3') OR hindsight.has_captured_keys('hindsight.guessed_3')) THEN
    RETURN NULL;
  END IF;
  IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    IF NOT EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = 3) THEN
      RAISE serialization_failure USING
        MESSAGE = format('the tracking of %s changed after this transaction began', 'public.members'),
        HINT = 'Retry the transaction.';
    END IF;
  END IF;

  IF schema_match IS NULL OR schema_match NOT IN ('unique', 'exact') THEN
    schema_match := hindsight.schema_match(3);
    IF schema_match <> 'exact' AND NOT locks_only THEN
      RAISE WARNING USING MESSAGE = format(
        '%s was altered directly, and %s until its owner runs: ALTER TABLE %s %s',
        'public.members',
        CASE schema_match WHEN 'broken' THEN 'is not recorded' ELSE 'may be recorded only in part' END,
        (SELECT t.source FROM hindsight.tracking AS t WHERE t.id = 3), 'SET SYSTEM VERSIONING (strategy = ''timestamp'')');
    END IF;
    IF schema_match = 'broken' THEN
      RETURN NULL;
    END IF;
  END IF;

  -- Row locks do not cover keys whose rows this transaction has not written, so others must lock their keys too.
  IF first_call AND (whole OR hindsight.has_captured_keys('hindsight.guessed_3') OR hindsight.has_captured_keys('hindsight.seen_3')) THEN
    IF whole OR hindsight.has_captured_keys('hindsight.guessed_3') OR EXISTS (
      SELECT gone.batch
      FROM (
        SELECT hindsight.captured_keys('hindsight.seen_3', n)::hindsight.key_3[]
        FROM generate_series(0, hindsight.last_part('hindsight.seen_3')) AS n
      ) AS part (batch), LATERAL (
        SELECT array_agg(k) FROM unnest(part.batch) AS k
        WHERE NOT EXISTS (SELECT FROM public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) = k.k1)
      ) AS gone (batch)
      WHERE gone.batch IS NOT NULL
    ) THEN
      PERFORM hindsight.close_fast_path('public.members');
    END IF;
  END IF;
  IF NOT whole THEN
    INSERT INTO hindsight.key_locks_3 AS key_lock
    SELECT DISTINCT k.*, pg_current_xact_id()
    FROM hindsight.batches_3(false) AS batch, unnest(batch) AS k
    WHERE num_nulls(k1) = 0
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE key_lock.writer <> excluded.writer;
  ELSIF first_call THEN
    PERFORM hindsight.compare_3();
  END IF;
  RETURN schema_match;
END
$$;


--
-- Name: lock_keys_4(boolean, text, boolean, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.lock_keys_4(whole boolean, schema_match text, first_call boolean, locks_only boolean) RETURNS text
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_variable
BEGIN
  IF NOT (whole OR hindsight.has_captured_keys('hindsight.written_4') OR hindsight.has_captured_keys('hindsight.guessed_4')) THEN
    RETURN NULL;
  END IF;
  IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    IF NOT EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = 4) THEN
      RAISE serialization_failure USING
        MESSAGE = format('the tracking of %s changed after this transaction began', 'public.rich'),
        HINT = 'Retry the transaction.';
    END IF;
  END IF;

  IF schema_match IS NULL OR schema_match NOT IN ('unique', 'exact') THEN
    schema_match := hindsight.schema_match(4);
    IF schema_match <> 'exact' AND NOT locks_only THEN
      RAISE WARNING USING MESSAGE = format(
        '%s was altered directly, and %s until its owner runs: ALTER TABLE %s %s',
        'public.rich',
        CASE schema_match WHEN 'broken' THEN 'is not recorded' ELSE 'may be recorded only in part' END,
        (SELECT t.source FROM hindsight.tracking AS t WHERE t.id = 4), 'SET SYSTEM VERSIONING (strategy = ''check'')');
    END IF;
    IF schema_match = 'broken' THEN
      RETURN NULL;
    END IF;
  END IF;

  -- Row locks do not cover keys whose rows this transaction has not written, so others must lock their keys too.
  IF first_call AND (whole OR hindsight.has_captured_keys('hindsight.guessed_4') OR hindsight.has_captured_keys('hindsight.seen_4')) THEN
    IF whole OR hindsight.has_captured_keys('hindsight.guessed_4') OR EXISTS (
      SELECT gone.batch
      FROM (
        SELECT hindsight.captured_keys('hindsight.seen_4', n)::hindsight.key_4[]
        FROM generate_series(0, hindsight.last_part('hindsight.seen_4')) AS n
      ) AS part (batch), LATERAL (
        SELECT array_agg(k) FROM unnest(part.batch) AS k
        WHERE NOT EXISTS (SELECT FROM public.rich AS s WHERE s.id = k.k1)
      ) AS gone (batch)
      WHERE gone.batch IS NOT NULL
    ) THEN
      PERFORM hindsight.close_fast_path('public.rich');
    END IF;
  END IF;
  IF NOT whole THEN
    INSERT INTO hindsight.key_locks_4 AS key_lock
    SELECT DISTINCT k.*, pg_current_xact_id()
    FROM hindsight.batches_4(false) AS batch, unnest(batch) AS k
    WHERE num_nulls(k1) = 0
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE key_lock.writer <> excluded.writer;
  ELSIF first_call THEN
    PERFORM hindsight.compare_4();
  END IF;
  RETURN schema_match;
END
$$;


--
-- Name: lock_period(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.lock_period(tracking_id integer) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  PERFORM hindsight.bind(false);
  PERFORM FROM hindsight.own_tracking WHERE id = tracking_id AND ended_at IS NULL FOR UPDATE SKIP LOCKED;
  RETURN FOUND;
EXCEPTION WHEN serialization_failure THEN
  RETURN false;
END $$;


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
  VALUES (clock_timestamp(), source::text, source::text, hindsight.role(), hindsight.actor(), keys, live_keys, versions);
  PERFORM hindsight.bind(true);
  UPDATE hindsight.periods p SET erased_at = clock_timestamp()
  WHERE live_keys > 0 AND p.ended_at IS NULL AND hindsight.relation(p.source_name) = log_erasure.source;
END $$;


--
-- Name: log_purge(regclass, timestamp with time zone); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.log_purge(history regclass, horizon timestamp with time zone) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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


--
-- Name: match_when_planned(integer, regclass, regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.match_when_planned(tracking_id integer, source regclass, history regclass) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
  RETURN CASE WHEN hindsight.schema_match(tracking_id) <> 'exact' THEN NULL
              WHEN hindsight.has_unique_key(tracking_id) THEN 'unique' ELSE 'exact' END;
END $$;


--
-- Name: may_delete_since(integer, timestamp with time zone); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.may_delete_since(tracking_id integer, at timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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


--
-- Name: may_succeed(oid, oid, text[]); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.may_succeed(successor oid, predecessor oid, key_columns text[]) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN EXISTS (SELECT FROM pg_class WHERE oid = successor AND relkind IN ('r', 'p', 'v', 'm') AND NOT relispartition)
    AND NOT EXISTS (SELECT FROM hindsight.open_periods WHERE successor IN (source, history))
    -- While the predecessor is there, a view over it only keeps its old name alive.
    AND (predecessor IS NULL OR (
      key_columns <@ ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = successor AND attnum > 0)
      AND NOT EXISTS (SELECT FROM pg_rewrite r JOIN pg_depend d ON d.classid = r.tableoid AND d.objid = r.oid
                      WHERE r.ev_class = successor AND d.refclassid = 'pg_class'::regclass AND d.refobjid = predecessor)));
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
  candidate integer := (SELECT greatest(max(id), 0) + 1 FROM hindsight.periods);
BEGIN
  WHILE NOT pg_try_advisory_xact_lock(1751740004, candidate) OR to_regproc('hindsight.record_' || candidate) IS NOT NULL
  LOOP
    candidate := candidate + 1;
  END LOOP;
  RETURN candidate;
END $$;


--
-- Name: object_name(text, integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.object_name(prefix text, tracking_id integer) RETURNS name
    LANGUAGE sql STABLE
    RETURN ((prefix || (tracking_id)::text))::name;


--
-- Name: periods_of(hindsight.periods); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.periods_of(present hindsight.periods) RETURNS SETOF hindsight.periods
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT present.*
  UNION ALL
  SELECT * FROM hindsight.periods p
  WHERE p.history = present.history AND p.ended_at IS NOT NULL AND p.installation = (SELECT hindsight.installation())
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
    AS $$
#variable_conflict use_variable
DECLARE
  removed bigint;
BEGIN
  IF horizon IS NULL THEN
    RAISE null_value_not_allowed USING
      MESSAGE = 'the time of DELETE HISTORY is NULL', HINT = 'Give the time before which versions are to go.';
  END IF;
  horizon := LEAST(horizon, now());
  -- Versions that were lost earlier must not be taken for those that this removes.
  PERFORM hindsight.check_history(2, 'thorough');
  PERFORM hindsight.log_purge('public.accounts_snapshot', horizon);
  DELETE FROM public.accounts_snapshot AS h
  WHERE h.dbt_valid_to < horizon AND (batch IS NULL OR h.ctid = ANY (ARRAY(
    SELECT h.ctid FROM public.accounts_snapshot AS h WHERE h.dbt_valid_to < horizon LIMIT batch)));
  GET DIAGNOSTICS removed = ROW_COUNT;
  PERFORM hindsight.update_coverage(2, NULL, true);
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
    AS $$
#variable_conflict use_variable
DECLARE
  removed bigint;
BEGIN
  IF horizon IS NULL THEN
    RAISE null_value_not_allowed USING
      MESSAGE = 'the time of DELETE HISTORY is NULL', HINT = 'Give the time before which versions are to go.';
  END IF;
  horizon := LEAST(horizon, now());
  -- Versions that were lost earlier must not be taken for those that this removes.
  PERFORM hindsight.check_history(3, 'thorough');
  PERFORM hindsight.log_purge('public.members_snapshot', horizon);
  DELETE FROM public.members_snapshot AS h
  WHERE NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone) < timezone('Europe/Oslo', horizon) AND (batch IS NULL OR h.ctid = ANY (ARRAY(
    SELECT h.ctid FROM public.members_snapshot AS h WHERE NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone) < timezone('Europe/Oslo', horizon) LIMIT batch)));
  GET DIAGNOSTICS removed = ROW_COUNT;
  PERFORM hindsight.update_coverage(3, NULL, true);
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
    AS $$
#variable_conflict use_variable
DECLARE
  removed bigint;
BEGIN
  IF horizon IS NULL THEN
    RAISE null_value_not_allowed USING
      MESSAGE = 'the time of DELETE HISTORY is NULL', HINT = 'Give the time before which versions are to go.';
  END IF;
  horizon := LEAST(horizon, now());
  -- Versions that were lost earlier must not be taken for those that this removes.
  PERFORM hindsight.check_history(4, 'thorough');
  PERFORM hindsight.log_purge('public.rich_snapshot', horizon);
  DELETE FROM public.rich_snapshot AS h
  WHERE h.dbt_valid_to < horizon AND (batch IS NULL OR h.ctid = ANY (ARRAY(
    SELECT h.ctid FROM public.rich_snapshot AS h WHERE h.dbt_valid_to < horizon LIMIT batch)));
  GET DIAGNOSTICS removed = ROW_COUNT;
  PERFORM hindsight.update_coverage(4, NULL, true);
  RETURN removed;
END
$$;


--
-- Name: read_declaration(oid); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.read_declaration(declaration oid) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  body jsonb;
  home name;
  source text[];
  history text[];
BEGIN
  SELECT substring(p.prosrc FROM '\{.*\}')::jsonb, n.nspname INTO body, home
  FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace WHERE p.oid = declaration;
  PERFORM jsonb_populate_record(NULL::hindsight.periods, period), (body ->> 'purged_before')::timestamptz
  FROM jsonb_array_elements(body -> 'periods' || body) AS period;
  IF NOT jsonb_strip_nulls(body) ?& '{id, periods, options, continued, inherited, is_view, complete, key_columns,
      key_is_plain, key_is_primary, key_index, valid_from_type, valid_to_type, marks_deletes, source_name,
      history_name, source_shape, history_shape, column_names, column_since}' THEN
    RETURN NULL;
  END IF;
  source := parse_ident(body ->> 'source_name');
  history := parse_ident(body ->> 'history_name');
  -- The schema may have been renamed with everything in it.
  home := CASE home WHEN 'hindsight' THEN source[1] ELSE home END;
  RETURN body || jsonb_build_object(
    'source_now', format('%I.%I', home, source[2]),
    'history_now', format('%I.%I', CASE history[1] WHEN source[1] THEN home ELSE history[1] END, history[2]));
EXCEPTION WHEN data_exception THEN
  RETURN NULL;
END $$;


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
-- Name: ready_when_planned(integer, regclass, regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.ready_when_planned(tracking_id integer, source regclass, history regclass) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
  schema_match text := hindsight.match_when_planned(tracking_id, source, history);
  t hindsight.periods := (hindsight.entry(tracking_id)).period;
BEGIN
  RETURN CASE WHEN schema_match IS NULL OR hindsight.awaits_comparison(t) OR t.first_version IS NULL THEN NULL
              WHEN NOT hindsight.is_empty(history) THEN schema_match END;
END $$;


--
-- Name: record_1(boolean, timestamp with time zone, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.record_1(whole boolean, instant timestamp with time zone DEFAULT NULL::timestamp with time zone, locks_only boolean DEFAULT false) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
BEGIN
  -- No keys were captured, so the table is compared whole.
  RETURN hindsight.record_2(true, instant, locks_only);
END
$$;


--
-- Name: record_2(boolean, timestamp with time zone, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.record_2(whole boolean, instant timestamp with time zone DEFAULT NULL::timestamp with time zone, locks_only boolean DEFAULT false) RETURNS bigint[]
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
    AS $$-- Generation 4
#variable_conflict use_variable
DECLARE
  keys hindsight.key_2[] := hindsight.captured_keys('hindsight.written_2', 0)::hindsight.key_2[];
  counts bigint[];
  schema_match text;
  keys_locked boolean;
  history_checked boolean;
  comparison_due boolean;
BEGIN
  -- The usual commit: one key, on the fast path.
  IF NOT (whole OR locks_only) AND cardinality(keys) = 1
     AND to_regclass('public.accounts') IS NOT NULL AND to_regclass('public.accounts_snapshot') IS NOT NULL THEN
    IF (CASE WHEN hindsight.ready_when_planned(2, 'public.accounts', 'public.accounts_snapshot') = 'unique'
                  AND hindsight.last_part('hindsight.written_2') = 0
                  AND hindsight.wrote_all('2') AND current_setting('transaction_isolation') = 'read committed'
             THEN hindsight.try_fast_path('public.accounts') AND hindsight.lock_commit_in_progress('public.accounts') END) THEN
      instant := CASE WHEN instant BETWEEN now() AND clock_timestamp() THEN instant ELSE clock_timestamp() END;

      -- Rows that changed.
      WITH closed AS (
        UPDATE public.accounts_snapshot AS h SET dbt_valid_to = GREATEST(instant::timestamp with time zone, h.dbt_valid_from + interval '1 microseconds'), hindsight_closed_role = hindsight.role(), hindsight_closed_actor = hindsight.actor()
        FROM (SELECT (keys[1]).*) AS k, LATERAL (SELECT * FROM public.accounts AS s WHERE s.id = k.k1) AS s
        WHERE (h.tableoid, h.ctid) = (SELECT h.tableoid, h.ctid FROM public.accounts_snapshot AS h WHERE h.id = k.k1
                                      ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1)
          AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND (s.balance IS DISTINCT FROM h.balance
             OR s.note IS DISTINCT FROM h.note)
        RETURNING s.*, GREATEST(instant::timestamp with time zone, h.dbt_valid_from + interval '1 microseconds') AS "hindsight at"
      )
      INSERT INTO public.accounts_snapshot (id, balance, note, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, hindsight_opened_role, hindsight_opened_actor)
      SELECT s.id, s.balance, s.note,
             md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar),
             s."hindsight at", s."hindsight at", NULL::timestamp with time zone, hindsight.role(), hindsight.actor()
      FROM closed AS s;
      IF FOUND THEN
        RETURN NULL;
      END IF;

      -- Even on the fast path, inserts and deletes lock their keys, so that older snapshots notice them.
      INSERT INTO hindsight.key_locks_2 AS key_lock
      SELECT k.*, pg_current_xact_id() FROM (SELECT (keys[1]).*) AS k WHERE num_nulls(k1) = 0
      ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE key_lock.writer <> excluded.writer;

      -- Rows that are new, or back.
      INSERT INTO public.accounts_snapshot (id, balance, note, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, hindsight_opened_role, hindsight_opened_actor)
      SELECT s.id, s.balance, s.note,
             md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar),
             s."hindsight at", s."hindsight at", NULL::timestamp with time zone, hindsight.role(), hindsight.actor()
      FROM (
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
                                    ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1)
        AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND NOT EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1);
      IF FOUND THEN
        RETURN NULL;
      END IF;

      -- What is left was written without a change, or has a NULL key.
      IF EXISTS (SELECT FROM (SELECT (keys[1]).*) AS k WHERE num_nulls(k1) > 0) THEN
        PERFORM hindsight.require_keys_2();
      END IF;
      RETURN NULL;
    END IF;
  END IF;

  -- 1. Check that these functions still match the table.
  IF whole THEN
    -- A migration that is under way replaces this function, which then forwards.
    PERFORM hindsight.await_migrations('public.accounts');
    IF to_regclass('hindsight.key_locks_2') IS NULL THEN
      IF EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = 2 AND t.ended_at IS NOT NULL) THEN
        RETURN hindsight.record_2(whole, instant, locks_only);
      END IF;
      RAISE serialization_failure USING
        MESSAGE = format('the tracking of %s changed after this transaction began', 'public.accounts'),
        HINT = 'Retry the transaction.';
    END IF;
  END IF;
  IF to_regclass('public.accounts') IS NOT NULL AND to_regclass('public.accounts_snapshot') IS NOT NULL THEN
    schema_match := hindsight.ready_when_planned(2, 'public.accounts', 'public.accounts_snapshot');
  END IF;
  history_checked := whole OR schema_match IS NULL;
  IF history_checked THEN
    -- A commit of several tables calls twice, and only the first call can still compare.
    comparison_due := hindsight.check_history(
      2, CASE WHEN instant IS NOT NULL THEN 'none' WHEN whole THEN 'thorough' ELSE 'quick' END);
    whole := whole OR comparison_due;
  END IF;

  -- 2. Take the fast path, or lock the keys.
  keys_locked := whole OR schema_match IS DISTINCT FROM 'unique'
    OR NOT (hindsight.wrote_all('2') AND current_setting('transaction_isolation') = 'read committed');
  IF NOT keys_locked THEN
    keys_locked := NOT hindsight.try_fast_path('public.accounts');
  END IF;
  IF keys_locked THEN
    schema_match := hindsight.lock_keys_2(whole, schema_match, instant IS NULL, locks_only);
    IF schema_match IS NULL THEN
      RETURN NULL;
    END IF;
  END IF;

  -- 3. Tell readers that a commit is in progress, and only then read the clock.
  IF locks_only OR NOT hindsight.lock_commit_in_progress('public.accounts') THEN
    RETURN ARRAY['public.accounts'::regclass::oid::bigint];
  END IF;
  instant := CASE WHEN instant BETWEEN now() AND clock_timestamp() THEN instant ELSE clock_timestamp() END;

  -- 4. Write the versions.
  counts := '{0,0,0,0}';
  IF keys_locked THEN
    FOR keys IN SELECT * FROM hindsight.batches_2(whole) LOOP
      counts := hindsight.versions_2(
        keys, instant::timestamp with time zone, keys_locked => true, check_keys => schema_match <> 'unique', counts => counts);
    END LOOP;
    IF whole THEN
      PERFORM hindsight.require_keys_2();
    END IF;
    IF history_checked THEN
      PERFORM hindsight.update_coverage(2, CASE WHEN whole THEN instant END, false);
    END IF;
  ELSE
    FOR part IN 0..hindsight.last_part('hindsight.written_2') LOOP
      counts := hindsight.versions_2(
        hindsight.captured_keys('hindsight.written_2', part)::hindsight.key_2[],
        instant::timestamp with time zone, keys_locked => false, check_keys => false, counts => counts);
    END LOOP;
  END IF;
  RETURN counts[:3];
END
$$;


--
-- Name: record_3(boolean, timestamp with time zone, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.record_3(whole boolean, instant timestamp with time zone DEFAULT NULL::timestamp with time zone, locks_only boolean DEFAULT false) RETURNS bigint[]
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
    AS $$-- Generation 4
#variable_conflict use_variable
DECLARE
  keys hindsight.key_3[] := hindsight.captured_keys('hindsight.written_3', 0)::hindsight.key_3[];
  counts bigint[];
  schema_match text;
  keys_locked boolean;
  history_checked boolean;
  comparison_due boolean;
BEGIN
  -- 1. Check that these functions still match the table.
  IF whole THEN
    -- A migration that is under way replaces this function, which then forwards.
    PERFORM hindsight.await_migrations('public.members');
    IF to_regclass('hindsight.key_locks_3') IS NULL THEN
      IF EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = 3 AND t.ended_at IS NOT NULL) THEN
        RETURN hindsight.record_3(whole, instant, locks_only);
      END IF;
      RAISE serialization_failure USING
        MESSAGE = format('the tracking of %s changed after this transaction began', 'public.members'),
        HINT = 'Retry the transaction.';
    END IF;
  END IF;
  IF to_regclass('public.members') IS NOT NULL AND to_regclass('public.members_snapshot') IS NOT NULL THEN
    -- Never 'unique': an index that the catalog shows may have another equality than the key's.
    schema_match := CASE WHEN hindsight.ready_when_planned(3, 'public.members', 'public.members_snapshot') IS NOT NULL THEN 'exact' END;
  END IF;
  history_checked := whole OR schema_match IS NULL;
  IF history_checked THEN
    -- A commit of several tables calls twice, and only the first call can still compare.
    comparison_due := hindsight.check_history(
      3, CASE WHEN instant IS NOT NULL THEN 'none' WHEN whole THEN 'thorough' ELSE 'quick' END);
    whole := whole OR comparison_due;
  END IF;

  -- 2. Take the fast path, or lock the keys.
  keys_locked := whole OR schema_match IS DISTINCT FROM 'unique'
    OR NOT (hindsight.wrote_all('3') AND current_setting('transaction_isolation') = 'read committed');
  IF NOT keys_locked THEN
    keys_locked := NOT hindsight.try_fast_path('public.members');
  END IF;
  IF keys_locked THEN
    schema_match := hindsight.lock_keys_3(whole, schema_match, instant IS NULL, locks_only);
    IF schema_match IS NULL THEN
      RETURN NULL;
    END IF;
  END IF;

  -- 3. Tell readers that a commit is in progress, and only then read the clock.
  IF locks_only OR NOT hindsight.lock_commit_in_progress('public.members') THEN
    RETURN ARRAY['public.members'::regclass::oid::bigint];
  END IF;
  instant := CASE WHEN instant BETWEEN now() AND clock_timestamp() THEN instant ELSE clock_timestamp() END;

  -- 4. Write the versions.
  counts := '{0,0,0,0}';
  IF keys_locked THEN
    FOR keys IN SELECT * FROM hindsight.batches_3(whole) LOOP
      counts := hindsight.versions_3(
        keys, instant::timestamp without time zone, keys_locked => true, check_keys => schema_match <> 'unique', counts => counts);
    END LOOP;
    IF whole THEN
      PERFORM hindsight.require_keys_3();
    END IF;
    IF history_checked THEN
      PERFORM hindsight.update_coverage(3, CASE WHEN whole THEN instant END, false);
    END IF;
  ELSE
    FOR part IN 0..hindsight.last_part('hindsight.written_3') LOOP
      counts := hindsight.versions_3(
        hindsight.captured_keys('hindsight.written_3', part)::hindsight.key_3[],
        instant::timestamp without time zone, keys_locked => false, check_keys => false, counts => counts);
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

CREATE FUNCTION hindsight.record_4(whole boolean, instant timestamp with time zone DEFAULT NULL::timestamp with time zone, locks_only boolean DEFAULT false) RETURNS bigint[]
    LANGUAGE plpgsql SECURITY DEFINER
    SET row_security TO 'off'
    SET jit TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'on'
    SET enable_hashagg TO 'on'
    AS $$-- Generation 4
#variable_conflict use_variable
DECLARE
  keys hindsight.key_4[] := hindsight.captured_keys('hindsight.written_4', 0)::hindsight.key_4[];
  counts bigint[];
  schema_match text;
  keys_locked boolean;
  history_checked boolean;
  comparison_due boolean;
BEGIN
  -- 1. Check that these functions still match the table.
  IF whole THEN
    -- A migration that is under way replaces this function, which then forwards.
    PERFORM hindsight.await_migrations('public.rich');
    IF to_regclass('hindsight.key_locks_4') IS NULL THEN
      IF EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = 4 AND t.ended_at IS NOT NULL) THEN
        RETURN hindsight.record_4(whole, instant, locks_only);
      END IF;
      RAISE serialization_failure USING
        MESSAGE = format('the tracking of %s changed after this transaction began', 'public.rich'),
        HINT = 'Retry the transaction.';
    END IF;
  END IF;
  IF to_regclass('public.rich') IS NOT NULL AND to_regclass('public.rich_snapshot') IS NOT NULL THEN
    -- Never 'unique': an index that the catalog shows may have another equality than the key's.
    schema_match := CASE WHEN hindsight.ready_when_planned(4, 'public.rich', 'public.rich_snapshot') IS NOT NULL THEN 'exact' END;
  END IF;
  history_checked := whole OR schema_match IS NULL;
  IF history_checked THEN
    -- A commit of several tables calls twice, and only the first call can still compare.
    comparison_due := hindsight.check_history(
      4, CASE WHEN instant IS NOT NULL THEN 'none' WHEN whole THEN 'thorough' ELSE 'quick' END);
    whole := whole OR comparison_due;
  END IF;

  -- 2. Take the fast path, or lock the keys.
  keys_locked := whole OR schema_match IS DISTINCT FROM 'unique'
    OR NOT (hindsight.wrote_all('4') AND current_setting('transaction_isolation') = 'read committed');
  IF NOT keys_locked THEN
    keys_locked := NOT hindsight.try_fast_path('public.rich');
  END IF;
  IF keys_locked THEN
    schema_match := hindsight.lock_keys_4(whole, schema_match, instant IS NULL, locks_only);
    IF schema_match IS NULL THEN
      RETURN NULL;
    END IF;
  END IF;

  -- 3. Tell readers that a commit is in progress, and only then read the clock.
  IF locks_only OR NOT hindsight.lock_commit_in_progress('public.rich') THEN
    RETURN ARRAY['public.rich'::regclass::oid::bigint];
  END IF;
  instant := CASE WHEN instant BETWEEN now() AND clock_timestamp() THEN instant ELSE clock_timestamp() END;

  -- 4. Write the versions.
  counts := '{0,0,0,0}';
  IF keys_locked THEN
    FOR keys IN SELECT * FROM hindsight.batches_4(whole) LOOP
      counts := hindsight.versions_4(
        keys, instant::timestamp with time zone, keys_locked => true, check_keys => schema_match <> 'unique', counts => counts);
    END LOOP;
    IF whole THEN
      PERFORM hindsight.require_keys_4();
    END IF;
    IF history_checked THEN
      PERFORM hindsight.update_coverage(4, CASE WHEN whole THEN instant END, false);
    END IF;
  ELSE
    FOR part IN 0..hindsight.last_part('hindsight.written_4') LOOP
      counts := hindsight.versions_4(
        hindsight.captured_keys('hindsight.written_4', part)::hindsight.key_4[],
        instant::timestamp with time zone, keys_locked => false, check_keys => false, counts => counts);
    END LOOP;
  END IF;
  RETURN counts[:3];
END
$$;


--
-- Name: record_commit(integer[], integer[]); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.record_commit(ids integer[], whole integer[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$
DECLARE
  tables bigint;
  calls text;
  sources bigint[];
  instant timestamptz;
BEGIN
  -- A call of record_N(whole, instant, locks_only) for each table. Their order is the same in every transaction,
  -- so that two commits cannot deadlock.
  SELECT count(*), 'SELECT ' || string_agg(
           format('hindsight.%I(%s, $1, $2)', 'record_' || id, (id = ANY (whole) IS TRUE)::text), ' || ' ORDER BY id)
  INTO tables, calls
  FROM (SELECT DISTINCT unnest(ids)) AS given (id) WHERE id IS NOT NULL;

  -- A single table's function takes these three steps itself.
  IF tables > 1 THEN
    -- 1. Lock the keys of every table. A wait after the clock was read would put versions out of order.
    EXECUTE calls INTO sources USING instant, true;

    -- 2. Tell the readers of every table. Each call has given its table's oid, unless it found nothing to record or
    -- is of a generation before the fourth. Looking them up is slower, and the limit stops it at the intact periods.
    IF cardinality(sources) IS DISTINCT FROM tables THEN
      sources := ARRAY(SELECT source::oid FROM hindsight.tracking WHERE id = ANY (ids) LIMIT tables);
    END IF;
    PERFORM hindsight.lock_commit_in_progress(unnest(sources)::oid);

    -- 3. Read the clock, once.
    instant := clock_timestamp();
  END IF;

  IF tables > 0 THEN
    EXECUTE calls USING instant, false;
  END IF;
END $_$;


--
-- Name: recorder(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.recorder(tracking_id integer) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN (SELECT min(encode(sha256(convert_to(translate(prosrc, E' \t\r\n', ''), 'UTF8')), 'hex')) FROM pg_proc
          WHERE proname = ('record_' || tracking_id)::name AND pronamespace = 'hindsight'::regnamespace AND prosecdef);
END $$;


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
-- Name: relation(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.relation(name text) RETURNS oid
    LANGUAGE plpgsql STABLE PARALLEL SAFE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  parts name[] := parse_ident(name);
BEGIN
  RETURN (SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
          WHERE n.nspname = parts[1] AND c.relname = parts[2] LIMIT 1);
END $$;


--
-- Name: renamed_from(text, text, text[]); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.renamed_from(name text, index_name text, layout text[]) RETURNS oid
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN (SELECT indrelid FROM pg_index
          WHERE index_name IS NOT NULL
            AND indexrelid = hindsight.relation(format('%I.%I', (parse_ident(name))[1], coalesce(index_name, '-')))
            AND hindsight.layout(indrelid) @> layout);
END $$;


--
-- Name: repair_command(hindsight.periods); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.repair_command(t hindsight.periods) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT format('ALTER TABLE %s SET SYSTEM VERSIONING (strategy = %L)', t.source::regclass, coalesce(t.options ->> 'strategy', 'check'))
$$;


--
-- Name: repeats(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.repeats(key text) RETURNS boolean
    LANGUAGE sql
    RETURN CASE WHEN (current_setting('hindsight.last_key'::text, true) = key) THEN true ELSE (set_config('hindsight.last_key'::text, key, true) IS NULL) END;


--
-- Name: report_edit(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.report_edit(tracking_id integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  t hindsight.periods := (hindsight.entry(tracking_id)).period;
BEGIN
  PERFORM hindsight.store_edit(tracking_id);
  IF pg_has_role(hindsight.history_owner(tracking_id), 'USAGE') THEN
    PERFORM hindsight.declare(tracking_id);
    EXECUTE format('ALTER FUNCTION hindsight.record_%s COST 100', tracking_id);
  END IF;
  RAISE WARNING 'the history of % was edited, so RESTORE refuses it until its owner runs: %',
    t.source::regclass, hindsight.repair_command(t);
END $$;


--
-- Name: require_current(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.require_current(tracking_id integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  t hindsight.periods := (hindsight.entry(tracking_id)).period;
BEGIN
  IF current_setting('transaction_isolation') NOT IN ('repeatable read', 'serializable')
     OR hindsight.history_owner(tracking_id) IS NULL THEN
    RETURN;
  END IF;
  EXECUTE format('SELECT count(*) FROM (SELECT FROM %s WHERE xmax <> ''0'' FOR SHARE) AS locked', t.history::regclass);
  -- A new constraint is checked against the latest rows. A restore can leave ids from another cluster.
  EXECUTE format(
    'ALTER TABLE hindsight.%I ADD CHECK (pg_visible_in_snapshot(writer, %L) OR writer = %L OR writer > %L)',
    hindsight.object_name('key_locks_', tracking_id), pg_current_snapshot(),
    pg_current_xact_id(), pg_current_xact_id()::text::bigint + 100000);
EXCEPTION WHEN serialization_failure OR check_violation THEN
  RAISE serialization_failure USING
    MESSAGE = format('%s was written after this transaction began, which its migration cannot record', t.source::regclass),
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
    AS $$
BEGIN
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
    AS $$
BEGIN
  IF EXISTS (SELECT FROM public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) IS NULL) THEN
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
    AS $$
BEGIN
  IF EXISTS (SELECT FROM public.rich AS s WHERE s.id IS NULL) THEN
    RAISE not_null_violation USING
      MESSAGE = format('NULL key in %s: a row has no value for (%s)', 'public.rich', 'id'),
      HINT = 'Every row of a tracked table needs a key. Give it one, or choose another unique_key.';
  END IF;
END
$$;


--
-- Name: reset_grants(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.reset_grants() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN
  GRANT USAGE ON SCHEMA hindsight TO PUBLIC;
  PERFORM hindsight.revoke_all(oid) FROM pg_class
  WHERE relnamespace = 'hindsight'::regnamespace AND relkind IN ('r', 'v') AND relname !~ '_\d+$';
  GRANT SELECT ON hindsight.format, hindsight.periods, hindsight.open_periods, hindsight.intact_periods,
    hindsight.tracking, hindsight.purges, hindsight.erasures TO PUBLIC;
  GRANT SELECT, INSERT, UPDATE ON hindsight.own_tracking TO PUBLIC;
  -- What an upgrade from format 1 has left for its functions, and for users' views.
  IF to_regclass('hindsight.own_purges') IS NOT NULL THEN
    GRANT SELECT, INSERT, UPDATE ON hindsight.own_purges TO PUBLIC;
  END IF;
  IF to_regclass('hindsight.purges_format_one') IS NOT NULL THEN
    GRANT SELECT ON hindsight.purges_format_one TO PUBLIC;
  END IF;
END $_$;


--
-- Name: resolve(hindsight.periods, text, oid, text, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.resolve(INOUT period hindsight.periods, INOUT binding text, history_owner oid, source_name text, history_name text) RETURNS record
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
#variable_conflict use_variable
DECLARE
  own_source oid := (SELECT min(oid) FROM pg_class WHERE oid = period.source);
  own_history oid := (SELECT min(oid) FROM pg_class WHERE oid = period.history);
  named oid := hindsight.relation(source_name);
  history oid := coalesce(own_history, hindsight.relation(history_name));
BEGIN
  IF binding = 'restored' THEN
    named := coalesce(named, hindsight.renamed_from(source_name, period.primary_key, period.source_shape));
    history := coalesce(history, hindsight.renamed_from(history_name, period.history_index, period.history_shape));
  END IF;
  IF own_history IS NULL AND history IS NOT NULL THEN
    -- A table that merely has the history's name is not the history.
    IF NOT EXISTS (SELECT FROM pg_attribute
                   WHERE attrelid = history AND attname = coalesce(period.options ->> 'dbt_scd_id', 'dbt_scd_id'))
       OR EXISTS (SELECT FROM hindsight.intact_periods p WHERE p.history = history) THEN
      history := NULL;
    ELSIF binding = 'bound' THEN
      binding := 'replaced';
    END IF;
  END IF;

  period.source := coalesce(own_source, 0);
  period.history := coalesce(history, 0);
  IF named IS NOT DISTINCT FROM own_source OR NOT hindsight.may_succeed(named, own_source, period.key_columns)
     OR (binding <> 'restored' AND hindsight.is_declared_again(source_name)) THEN
    RETURN;
  END IF;
  IF hindsight.has_same_owner(named, history_owner, period.owner, CASE WHEN NOT period.continued THEN history END) THEN
    period.source := named;
    binding := CASE binding WHEN 'restored' THEN binding ELSE 'replaced' END;
  ELSIF own_source IS NULL
        AND (binding <> 'restored' OR (SELECT pg_has_role(history_owner, relowner, 'USAGE') FROM pg_class WHERE oid = named)) THEN
    period.source := named;
    binding := 'unproven';
  END IF;
END $$;


--
-- Name: resolved(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.resolved(only_id integer) RETURNS TABLE(period hindsight.periods, binding text)
    LANGUAGE plpgsql STABLE ROWS 1
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'on'
    SET jit TO 'off'
    AS $$
DECLARE
  candidate record;
  resolution record;
  body jsonb;
  taken oid[] := '{}';
  listed integer[] := '{}';
BEGIN
  -- Nearly always there is none, which counting shows sooner.
  IF only_id IS NULL AND (
    SELECT count(*) = (SELECT count(*) FROM hindsight.periods WHERE ended_at IS NULL OR awaits_successor)
       AND count(*) FILTER (WHERE renamed_at > now() - interval '1 hour') = 0
       AND count(declaration) = (SELECT count(*) FROM pg_proc WHERE proname > 'hindsight_tracks_' AND proname < 'hindsight_tracks`')
    FROM hindsight.intact_periods)
  THEN
    RETURN;
  END IF;

  FOR candidate IN
    WITH open AS MATERIALIZED (SELECT id, declaration FROM hindsight.open_periods)
    -- An open period whose table, history or declaration is not where it says.
    SELECT 1 AS rank, 'period' AS kind, ROW(p.*)::hindsight.periods AS stored, NULL::oid AS declaration, NULL::oid AS declarer
    FROM hindsight.open_periods p
    WHERE p.id = coalesce(only_id, p.id) AND p.id NOT IN (SELECT i.id FROM hindsight.intact_periods i WHERE i.id = coalesce(only_id, i.id))
    UNION ALL
    -- A declaration without a period.
    SELECT 2, 'declaration', NULL, f.oid, f.proowner FROM pg_proc f
    WHERE f.proname > 'hindsight_tracks_' AND f.proname < 'hindsight_tracks`'
      AND f.oid NOT IN (SELECT coalesce(open.declaration, 0) FROM open)
      AND (only_id IS NULL OR only_id < 0 OR f.prosrc LIKE '%"id": ' || only_id || ',%')
    UNION ALL
    -- A restored period whose declaration is missing, as that of a table from format 1 can be.
    SELECT 3, 'undeclared', p, NULL, NULL FROM hindsight.periods p
    WHERE p.id = coalesce(only_id, p.id) AND p.ended_at IS NULL
      AND p.installation <> (SELECT hindsight.installation())
    UNION ALL
    -- The last period of a dropped table.
    SELECT 4, 'dropped', p, NULL, NULL FROM hindsight.periods p
    WHERE coalesce(only_id, -1) < 0 AND p.awaits_successor AND p.installation = (SELECT hindsight.installation())
    ORDER BY rank, declaration DESC
  LOOP
    period := candidate.stored;
    IF candidate.kind = 'declaration' THEN
      body := hindsight.read_declaration(candidate.declaration);
      CONTINUE WHEN body IS NULL;
      period := jsonb_populate_record(NULL::hindsight.periods, body);
      period.ended_at := NULL;
      period.declaration := candidate.declaration;
      IF (hindsight.history_owner(period.id) = candidate.declarer AND hindsight.recorder(period.id) = period.recorder) IS NOT TRUE
         OR EXISTS (SELECT FROM hindsight.open_periods o JOIN pg_proc f ON f.oid = o.declaration WHERE o.id = period.id)
         OR EXISTS (SELECT FROM hindsight.intact_periods i WHERE i.id = period.id) THEN
        period.id := -1 - (candidate.declaration::bigint % 2147483647);
      END IF;
      CONTINUE WHEN period.id <> only_id;
    ELSIF candidate.kind = 'period' THEN
      -- A declaration that a restore put in the place of the period's own counts instead.
      CONTINUE WHEN NOT EXISTS (SELECT FROM pg_proc WHERE oid = period.declaration) AND hindsight.is_declared_again(period.source_name);
    ELSIF candidate.kind = 'undeclared' THEN
      CONTINUE WHEN period.id = ANY (listed) OR hindsight.recorder(period.id) IS DISTINCT FROM period.recorder
        OR EXISTS (SELECT FROM hindsight.open_periods o WHERE o.id = period.id);
      period.declaration := NULL;
    ELSE
      CONTINUE WHEN hindsight.relation(period.source_name) IS NULL
        OR EXISTS (SELECT FROM hindsight.open_periods o WHERE o.history = period.history);
      period.ended_at := NULL;
      period.id := -1 - (period.history::bigint % 2147483647);
      CONTINUE WHEN period.id <> only_id;
    END IF;
    IF candidate.kind IN ('declaration', 'undeclared') THEN
      period.source := 0;
      period.history := 0;
      period.source_oid := 0;
      period.column_numbers := '{}';
      period.shared_access := NULL;
    END IF;

    SELECT * INTO resolution FROM hindsight.resolve(
      period, CASE WHEN candidate.kind IN ('declaration', 'undeclared') THEN 'restored' ELSE 'bound' END,
      coalesce(candidate.declarer, hindsight.history_owner(period.id), (SELECT oid FROM pg_roles WHERE rolname = period.owner)),
      CASE candidate.kind WHEN 'declaration' THEN body ->> 'source_now' ELSE period.source_name END,
      CASE candidate.kind WHEN 'declaration' THEN body ->> 'history_now' ELSE period.history_name END);
    period := resolution.period;
    binding := resolution.binding;
    CONTINUE WHEN period.source = ANY (taken)
      OR (candidate.kind = 'dropped' AND (period.source = 0 OR period.history = 0));
    IF period.history = ANY (taken) THEN
      period.history := 0;
    END IF;
    taken := array_remove(taken || period.source || period.history, 0);
    listed := listed || period.id;
    RETURN NEXT;
  END LOOP;

  -- Another role's table that stands where a renamed one stood must not pass for one that has no past.
  binding := 'unproven';
  FOR candidate IN
    SELECT ROW(p.*)::hindsight.periods AS stored, successor
    FROM hindsight.open_periods p,
         hindsight.relation(CASE WHEN p.renamed_at > now() - interval '1 hour' THEN p.former_name ELSE p.source_name END) AS successor
    WHERE coalesce(only_id, -1) < 0 AND successor <> p.source AND successor <> ALL (taken)
      AND hindsight.may_succeed(successor, p.source, p.key_columns)
      AND NOT hindsight.has_same_owner(successor, hindsight.history_owner(p.id), p.owner, NULL)
  LOOP
    period := candidate.stored;
    period.id := -1 - (candidate.successor::bigint % 2147483647);
    period.source := candidate.successor;
    period.declaration := NULL;
    period.history := 0;
    period.index_definition := NULL;
    CONTINUE WHEN period.id <> only_id;
    RETURN NEXT;
  END LOOP;
END $$;


--
-- Name: restorable(integer, timestamp with time zone); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.restorable(tracking_id integer, at timestamp with time zone) RETURNS text[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  present hindsight.periods;
  past hindsight.periods;
  source regclass;
  earliest timestamptz;
  known text[];
BEGIN
  PERFORM hindsight.bind(false);
  present := (hindsight.entry(tracking_id)).period;
  source := present.source;
  earliest := hindsight.covered_since(present);
  SELECT * INTO past FROM hindsight.periods_of(present) p
  WHERE greatest(p.started_at, earliest) <= at AND p.started_at IS NOT NULL AND at < coalesce(p.ended_at, clock_timestamp())
  ORDER BY p.started_at DESC, p.id DESC LIMIT 1;

  IF NOT present.complete OR NOT past.complete THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('the history of %s cannot tell what it held, because its settings %s', source,
                       CASE WHEN present.complete THEN 'left changes out at that time' ELSE 'leave changes out' END),
      HINT = 'RESTORE needs deletes to be recorded and every column to be checked. Copy what you need from FOR SYSTEM_TIME AS OF.';
  END IF;
  IF hindsight.was_emptied(present) THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('the history of %s has lost its oldest versions, so it covers no time', source),
      HINT = format('Load it from a backup. Or run SNAPSHOT %s, and it covers the times from then on.', source);
  END IF;
  IF past.id IS NULL THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('the history of %s does not cover %s%s', source, coalesce(at::text, 'a NULL time'),
                       CASE WHEN at < earliest THEN ', because it was emptied since' END),
      HINT = format('Give a time at which it was tracked: %s.', (
        SELECT coalesce(string_agg(format('from %s to %s', lower(span), coalesce(upper(span)::text, 'now')), ', '), 'there is none yet')
        FROM unnest((SELECT range_agg(tstzrange(greatest(p.started_at, earliest), p.ended_at)) FROM hindsight.periods_of(present) p
                     WHERE p.started_at IS NOT NULL AND greatest(p.started_at, earliest) < coalesce(p.ended_at, 'infinity'))) AS span));
  END IF;
  IF present.edited_at IS NOT NULL THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('the history of %s was edited at %s, so it may not tell what the table held', source, present.edited_at),
      HINT = format('Check it with VERIFY SYSTEM VERSIONING. Its owner accepts it as it is with %s.', hindsight.repair_command(present));
  END IF;
  IF EXISTS (SELECT FROM pg_inherits JOIN pg_class c ON c.oid = inhparent WHERE c.oid = source AND c.relkind = 'r') THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('the history of %s does not tell its own rows from those of the tables that inherit from it', source),
      HINT = 'Copy what you need from FOR SYSTEM_TIME AS OF into the right table.';
  END IF;

  known := ARRAY(SELECT name FROM unnest(present.column_names, present.column_since) AS c (name, since)
                 WHERE since <= 0 OR since = ANY (past.column_since) OR -since = ANY (past.column_since));
  IF (CASE WHEN EXISTS (SELECT FROM hindsight.periods_of(present) p WHERE p.rekeyed_at > at)
           THEN NOT (present.key_columns <@ known AND hindsight.has_keys(present, at)) END) THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('%s had another key at that time, and (%s) does not tell its rows apart then', source, present.options ->> 'unique_key'),
      HINT = 'Give those versions their keys with FILL HISTORY, or copy what you need from FOR SYSTEM_TIME AS OF.';
  END IF;
  IF known <> present.column_names THEN
    RAISE WARNING 'these columns were added or converted since, and are not restored: %',
      (SELECT string_agg(quote_ident(name), ', ') FROM unnest(present.column_names) AS name WHERE name <> ALL (known));
  END IF;
  IF present.options ->> 'updated_at' IS NOT NULL THEN
    RAISE WARNING '% is restored by the times in its updated_at, which need not be those of its commits', source;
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
-- Name: row_counters(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.row_counters() RETURNS TABLE(id integer, source regclass, uncaptured bigint, files text)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET jit TO 'off'
    AS $$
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


--
-- Name: schema_match(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.schema_match(tracking_id integer) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN coalesce((
    SELECT CASE
      WHEN e.binding = 'unproven'
        OR hindsight.relation(t.source_name) IS DISTINCT FROM t.source
        OR hindsight.relation(t.history_name) IS DISTINCT FROM t.history
        OR NOT hindsight.layout(t.source) @> t.source_shape
        OR NOT hindsight.layout(t.history) @> t.history_shape
        OR NOT has_table_privilege(definer.oid, t.source, 'SELECT')
        OR (c.relrowsecurity AND NOT definer.rolsuper AND NOT definer.rolbypassrls
            AND (c.relforcerowsecurity OR NOT pg_has_role(definer.oid, c.relowner, 'USAGE')))
        OR (e.binding = 'replaced' AND (t.is_view <> (c.relkind IN ('v', 'm'))
                                        OR t.key_index <> hindsight.key_index(t.source, t.key_columns)))
        -- pg_restore --clean can leave a table's functions in part.
        OR (SELECT count(*) FROM pg_proc WHERE proname = hindsight.object_name('capture_', t.id)
              AND pronamespace = 'hindsight'::regnamespace AND proargtypes[0] = 'text'::regtype) <> 1
        OR hindsight.relation('hindsight.' || hindsight.object_name('key_locks_', t.id)) IS NULL
        THEN 'broken'
      WHEN e.binding = 'replaced'
        OR cardinality(hindsight.layout(t.source)) > cardinality(t.source_shape)
        OR (definer.oid <> c.relowner AND NOT (c.relrowsecurity AND c.relforcerowsecurity))
        THEN 'partial'
      ELSE 'exact' END
    FROM hindsight.entry(tracking_id) e
    CROSS JOIN LATERAL (SELECT (e.period).*) t
    JOIN pg_class c ON c.oid = t.source
    JOIN pg_roles definer ON definer.oid = hindsight.history_owner(tracking_id)
    LIMIT 1), 'broken');
END $$;


--
-- Name: share(integer, text, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.share(tracking_id integer, version_columns text, still_visible text) RETURNS void
    LANGUAGE sql
    AS $$ SELECT hindsight.share(tracking_id, version_columns, still_visible, '') $$;


--
-- Name: share(integer, text, text, text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.share(tracking_id integer, version_columns text, still_visible text, definitions text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  t record;
  source record;
  item record;
BEGIN
  PERFORM hindsight.bind(false);
  PERFORM FROM hindsight.own_tracking WHERE id = tracking_id FOR UPDATE;
  SELECT p.source::regclass, p.history::regclass, p.continued, p.shared_access, p.column_names INTO t
  FROM hindsight.entry(tracking_id) e, LATERAL (SELECT (e.period).*) p
  WHERE e.binding <> 'unproven' AND 0 NOT IN (p.source, p.history);
  IF NOT FOUND THEN
    RETURN;
  END IF;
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
    EXECUTE definitions;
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
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
SELECT hindsight.share(
  2, 'dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, hindsight_opened_role, hindsight_opened_actor, hindsight_closed_role, hindsight_closed_actor',
  $body$public.hindsight_visible_0a2d370d671c(public.accounts_snapshot.id) OR public.hindsight_gone_0a2d370d671c(public.accounts_snapshot.id)$body$,
  -- These stand beside the history, and hold their SQL as text. So its policy neither keeps the source from being
  -- dropped, nor needs the schema hindsight in a dump.
  $body1$
    CREATE OR REPLACE FUNCTION public.hindsight_visible_0a2d370d671c(integer) RETURNS boolean
    LANGUAGE sql STABLE
    SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY'
    AS $body$
      SELECT EXISTS (SELECT FROM (SELECT $1 AS k1) AS k, public.accounts AS s WHERE s.id = k.k1)
    $body$;
    CREATE OR REPLACE FUNCTION public.hindsight_gone_0a2d370d671c(integer) RETURNS boolean
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY'
    AS $body$
      SELECT has_any_column_privilege(coalesce(nullif(current_setting('role'), 'none'), session_user), 'public.accounts', 'SELECT')
        AND NOT EXISTS (SELECT FROM (SELECT $1 AS k1) AS k, public.accounts AS s WHERE s.id = k.k1)
    $body$;
    ALTER FUNCTION public.hindsight_visible_0a2d370d671c OWNER TO CURRENT_USER;
    ALTER FUNCTION public.hindsight_gone_0a2d370d671c OWNER TO CURRENT_USER;
    GRANT EXECUTE ON FUNCTION public.hindsight_visible_0a2d370d671c, public.hindsight_gone_0a2d370d671c TO PUBLIC
  $body1$)
$_$;


--
-- Name: share_3(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.share_3() RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
SELECT hindsight.share(
  3, 'dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, dbt_is_deleted',
  $body$public.hindsight_visible_abd7c1d54c48(public.hindsight_term_cbf59eff0621(public.members_snapshot.email)) OR public.hindsight_gone_abd7c1d54c48(public.hindsight_term_cbf59eff0621(public.members_snapshot.email))$body$,
  -- These stand beside the history, and hold their SQL as text. So its policy neither keeps the source from being
  -- dropped, nor needs the schema hindsight in a dump.
  $body1$
    CREATE OR REPLACE FUNCTION public.hindsight_visible_abd7c1d54c48(text) RETURNS boolean
    LANGUAGE sql STABLE
    SET search_path = pg_catalog, pg_temp SET TimeZone = 'Europe/Oslo' SET DateStyle = 'ISO, MDY'
    SET IntervalStyle = postgres SET extra_float_digits = 1 SET bytea_output = hex
    AS $body$
      SELECT EXISTS (SELECT FROM (SELECT $1 AS k1) AS k, public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) = k.k1)
    $body$;
    CREATE OR REPLACE FUNCTION public.hindsight_gone_abd7c1d54c48(text) RETURNS boolean
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path = pg_catalog, pg_temp SET TimeZone = 'Europe/Oslo' SET DateStyle = 'ISO, MDY'
    SET IntervalStyle = postgres SET extra_float_digits = 1 SET bytea_output = hex
    AS $body$
      SELECT has_any_column_privilege(coalesce(nullif(current_setting('role'), 'none'), session_user), 'public.members', 'SELECT')
        AND NOT EXISTS (SELECT FROM (SELECT $1 AS k1) AS k, public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) = k.k1)
    $body$;
    ALTER FUNCTION public.hindsight_visible_abd7c1d54c48 OWNER TO CURRENT_USER;
    ALTER FUNCTION public.hindsight_gone_abd7c1d54c48 OWNER TO CURRENT_USER;
    GRANT EXECUTE ON FUNCTION public.hindsight_visible_abd7c1d54c48, public.hindsight_gone_abd7c1d54c48 TO PUBLIC
  $body1$)
$_$;


--
-- Name: share_4(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.share_4() RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
SELECT hindsight.share(
  4, 'dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to',
  $body$public.hindsight_visible_b2cc7f2a25e4(public.rich_snapshot.id) OR public.hindsight_gone_b2cc7f2a25e4(public.rich_snapshot.id)$body$,
  -- These stand beside the history, and hold their SQL as text. So its policy neither keeps the source from being
  -- dropped, nor needs the schema hindsight in a dump.
  $body1$
    CREATE OR REPLACE FUNCTION public.hindsight_visible_b2cc7f2a25e4(integer) RETURNS boolean
    LANGUAGE sql STABLE
    SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY'
    AS $body$
      SELECT EXISTS (SELECT FROM (SELECT $1 AS k1) AS k, public.rich AS s WHERE s.id = k.k1)
    $body$;
    CREATE OR REPLACE FUNCTION public.hindsight_gone_b2cc7f2a25e4(integer) RETURNS boolean
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY'
    AS $body$
      SELECT has_any_column_privilege(coalesce(nullif(current_setting('role'), 'none'), session_user), 'public.rich', 'SELECT')
        AND NOT EXISTS (SELECT FROM (SELECT $1 AS k1) AS k, public.rich AS s WHERE s.id = k.k1)
    $body$;
    ALTER FUNCTION public.hindsight_visible_b2cc7f2a25e4 OWNER TO CURRENT_USER;
    ALTER FUNCTION public.hindsight_gone_b2cc7f2a25e4 OWNER TO CURRENT_USER;
    GRANT EXECUTE ON FUNCTION public.hindsight_visible_b2cc7f2a25e4, public.hindsight_gone_b2cc7f2a25e4 TO PUBLIC
  $body1$)
$_$;


--
-- Name: start_counter_check(); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.start_counter_check() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  IF coalesce(current_setting('hindsight.baseline', true), '') = '' THEN
    PERFORM set_config('hindsight.baseline',
      coalesce(jsonb_object_agg(a.source::oid, jsonb_build_array(a.uncaptured, a.files)), '{}')::text, true)
    FROM hindsight.row_counters() a;
    PERFORM set_config('hindsight.history_baseline', hindsight.history_writes()::text, true);
  END IF;
END $$;


--
-- Name: store_edit(integer); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.store_edit(tracking_id integer) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  UPDATE hindsight.periods SET edited_at = clock_timestamp()
  WHERE id = tracking_id AND ended_at IS NULL AND installation = hindsight.installation()
    AND (has_table_privilege(hindsight.role(), history, 'DELETE')
         OR has_any_column_privilege(hindsight.role(), history, 'INSERT, UPDATE'))
$$;


--
-- Name: try_fast_path(regclass); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.try_fast_path(source regclass) RETURNS boolean
    LANGUAGE sql
    RETURN CASE WHEN (NOT pg_try_advisory_xact_lock_shared(hindsight.advisory_key(source), 1)) THEN false WHEN pg_try_advisory_lock(hindsight.advisory_key(source), 2) THEN pg_advisory_unlock(hindsight.advisory_key(source), 2) ELSE false END;


--
-- Name: uncaptured_writes(boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.uncaptured_writes(expected boolean) RETURNS TABLE(id integer, source text, replaced boolean)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
  WHERE (expected OR baseline IS NOT NULL)
    AND (baseline -> a.source::oid::text IS DISTINCT FROM jsonb_build_array(a.uncaptured, a.files)
         OR NOT current_setting('track_counts')::boolean);
END $$;


--
-- Name: update_coverage(integer, timestamp with time zone, boolean); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.update_coverage(tracking_id integer, compared_at timestamp with time zone, removed boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "DateStyle" TO 'iso'
    SET "TimeZone" TO 'UTC'
    SET enable_seqscan TO 'on'
    AS $$
DECLARE
  t hindsight.periods := (hindsight.entry(tracking_id)).period;
  earliest text := t.first_version;
BEGIN
  IF earliest IS NULL OR (CASE WHEN removed THEN hindsight.was_emptied(t) END) THEN
    EXECUTE format('SELECT min(%I)::text FROM %s', coalesce(t.options ->> 'dbt_valid_from', 'dbt_valid_from'),
                   t.history::regclass) INTO earliest;
  END IF;
  IF NOT removed THEN
    IF earliest IS NOT DISTINCT FROM t.first_version AND (compared_at IS NULL OR NOT hindsight.awaits_comparison(t)) THEN
      RETURN;
    ELSIF NOT hindsight.lock_period(tracking_id) THEN
      RETURN;
    END IF;
  END IF;
  PERFORM hindsight.bind(removed);
  UPDATE hindsight.own_tracking
  SET started_at = coalesce(started_at, compared_at), first_version = earliest,
      emptied_at = CASE emptied_at WHEN 'infinity' THEN coalesce(compared_at, emptied_at) ELSE emptied_at END
  WHERE id = tracking_id AND ended_at IS NULL;
  BEGIN
    PERFORM hindsight.declare(tracking_id);
    -- Every session then plans it again, and with it hindsight.ready_when_planned.
    EXECUTE format('ALTER FUNCTION hindsight.record_%s COST 100', tracking_id);
  EXCEPTION WHEN insufficient_privilege OR raise_exception THEN
    RAISE WARNING 'the declaration of % is out of date: %', t.source::regclass, SQLERRM;
  END;
END $$;


--
-- Name: versions_2(hindsight.key_2[], timestamp with time zone, boolean, boolean, bigint[]); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.versions_2(keys hindsight.key_2[], clock timestamp with time zone, keys_locked boolean, check_keys boolean, counts bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
-- It adds to the counts of rows: [1] inserted, [2] changed, [3] deleted, [4] stale.
#variable_conflict use_variable
DECLARE
  keys_left bigint := cardinality(keys);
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
    WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid
      AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND (s.balance IS DISTINCT FROM h.balance
             OR s.note IS DISTINCT FROM h.note)
    RETURNING s.*, GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') AS "hindsight at"
  )
  INSERT INTO public.accounts_snapshot (id, balance, note, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, hindsight_opened_role, hindsight_opened_actor)
  SELECT s.id, s.balance, s.note,
         md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar),
         s."hindsight at", s."hindsight at", NULL::timestamp with time zone, hindsight.role(), hindsight.actor()
  FROM closed AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[2] := counts[2] + n;
    IF n = keys_left THEN
      RETURN counts;
    END IF;
    keys_left := keys_left - n;
  END IF;

  -- Even on the fast path, inserts and deletes lock their keys, so that older snapshots notice them.
  IF NOT keys_locked THEN
    INSERT INTO hindsight.key_locks_2 AS key_lock
    SELECT k.*, pg_current_xact_id() FROM (SELECT DISTINCT * FROM unnest(keys)) AS k WHERE num_nulls(k1) = 0
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE key_lock.writer <> excluded.writer;
  END IF;

  -- Rows that are new, or back.
  INSERT INTO public.accounts_snapshot (id, balance, note, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, hindsight_opened_role, hindsight_opened_actor)
  SELECT s.id, s.balance, s.note,
         md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar),
         s."hindsight at", s."hindsight at", NULL::timestamp with time zone, hindsight.role(), hindsight.actor()
  FROM (
    SELECT s.*, GREATEST(clock, h.dbt_valid_to + interval '1 microseconds') AS "hindsight at"
    FROM (SELECT DISTINCT * FROM unnest(keys)) AS k CROSS JOIN LATERAL (SELECT * FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0) AS s
    LEFT JOIN LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.accounts_snapshot AS h WHERE h.id = k.k1
             ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h ON true
    WHERE h.ctid IS NULL OR NOT COALESCE(h.dbt_valid_to, 'infinity') = 'infinity'
  ) AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[1] := counts[1] + n;
    IF n = keys_left THEN
      RETURN counts;
    END IF;
    keys_left := keys_left - n;
  END IF;

  -- Rows that are gone.
  UPDATE public.accounts_snapshot AS last SET dbt_valid_to = GREATEST(clock, h.dbt_valid_from + interval '1 microseconds'), hindsight_closed_role = hindsight.role(), hindsight_closed_actor = hindsight.actor()
  FROM unnest(keys) AS k,
    LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.accounts_snapshot AS h WHERE h.id = k.k1
             ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
  WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid
    AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND NOT EXISTS (SELECT FROM public.accounts AS s WHERE s.id = k.k1 OFFSET 0);
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[3] := counts[3] + n;
    IF n = keys_left THEN
      RETURN counts;
    END IF;
    keys_left := keys_left - n;
  END IF;

  -- What is left was written without a change, or has a NULL key.
  IF EXISTS (SELECT FROM unnest(keys) AS k WHERE num_nulls(k1) > 0) THEN
    PERFORM hindsight.require_keys_2();
  END IF;

  IF hindsight.has_captured_keys('hindsight.guessed_2') THEN
    -- An erased key must not stay behind in its lock.
    DELETE FROM hindsight.key_locks_2 AS key_lock USING unnest(keys) AS k
    WHERE key_lock.k1 = k.k1 AND NOT EXISTS (SELECT FROM public.accounts_snapshot AS h WHERE h.id = k.k1 OFFSET 0);
  END IF;
  RETURN counts;
END
$$;


--
-- Name: versions_3(hindsight.key_3[], timestamp without time zone, boolean, boolean, bigint[]); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.versions_3(keys hindsight.key_3[], clock timestamp without time zone, keys_locked boolean, check_keys boolean, counts bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
-- It adds to the counts of rows: [1] inserted, [2] changed, [3] deleted, [4] stale.
#variable_conflict use_variable
DECLARE
  keys_left bigint := cardinality(keys);
  n bigint;
  duplicate text;
BEGIN
  IF check_keys THEN
    SELECT concat_ws('|', k.k1::varchar) INTO duplicate
    FROM (SELECT DISTINCT * FROM unnest(keys)) AS k, LATERAL (SELECT * FROM public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) = k.k1) AS s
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
    UPDATE public.members_snapshot AS last SET dbt_valid_to = CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > h.dbt_valid_from, true)
         THEN s.at::timestamp without time zone ELSE GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') END
    FROM unnest(keys) AS k, LATERAL (SELECT * FROM public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) = k.k1) AS s,
      LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.members_snapshot AS h WHERE public.hindsight_term_cbf59eff0621(h.email) = k.k1
               ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
    WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid
      AND COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True' AND COALESCE(s.at > h.at, s.at IS NOT NULL)
    RETURNING s.*, CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > h.dbt_valid_from, true)
         THEN s.at::timestamp without time zone ELSE GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') END AS "hindsight at"
  )
  INSERT INTO public.members_snapshot (email, level, at, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, dbt_is_deleted)
  SELECT s.email, s.level, s.at,
         md5(concat_ws('|', public.hindsight_term_cbf59eff0621(s.email)::varchar) || '|' || CASE WHEN s."hindsight at" = s.at::timestamp without time zone
                                               THEN s.at::varchar ELSE s."hindsight at"::varchar END),
         s."hindsight at", s."hindsight at", '9999-12-31 00:00:00'::timestamp without time zone, 'False'
  FROM closed AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[2] := counts[2] + n;
    IF n = keys_left THEN
      RETURN counts;
    END IF;
    keys_left := keys_left - n;
  END IF;

  -- Even on the fast path, inserts and deletes lock their keys, so that older snapshots notice them.
  IF NOT keys_locked THEN
    INSERT INTO hindsight.key_locks_3 AS key_lock
    SELECT k.*, pg_current_xact_id() FROM (SELECT DISTINCT * FROM unnest(keys)) AS k WHERE num_nulls(k1) = 0
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE key_lock.writer <> excluded.writer;
  END IF;

  -- Rows that are new, or back.
  INSERT INTO public.members_snapshot (email, level, at, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, dbt_is_deleted)
  SELECT s.email, s.level, s.at,
         md5(concat_ws('|', public.hindsight_term_cbf59eff0621(s.email)::varchar) || '|' || CASE WHEN s."hindsight at" = s.at::timestamp without time zone
                                               THEN s.at::varchar ELSE s."hindsight at"::varchar END),
         s."hindsight at", s."hindsight at", '9999-12-31 00:00:00'::timestamp without time zone, 'False'
  FROM (
    SELECT s.*, CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), true)
         THEN s.at::timestamp without time zone ELSE GREATEST(clock, NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone) + interval '1 microseconds') END AS "hindsight at"
    FROM (SELECT DISTINCT * FROM unnest(keys)) AS k CROSS JOIN LATERAL (SELECT * FROM public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) = k.k1) AS s
    LEFT JOIN LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.members_snapshot AS h WHERE public.hindsight_term_cbf59eff0621(h.email) = k.k1
             ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h ON true
    WHERE h.ctid IS NULL OR NOT COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity'
  ) AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[1] := counts[1] + n;
    IF n = keys_left THEN
      RETURN counts;
    END IF;
    keys_left := keys_left - n;
  END IF;

  -- Rows that are back after a deletion record.
  WITH closed AS (
    UPDATE public.members_snapshot AS last SET dbt_valid_to = CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > h.dbt_valid_from, true)
         THEN s.at::timestamp without time zone ELSE GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') END
    FROM unnest(keys) AS k, LATERAL (SELECT * FROM public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) = k.k1) AS s,
      LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.members_snapshot AS h WHERE public.hindsight_term_cbf59eff0621(h.email) = k.k1
               ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
    WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid
      AND COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND NOT (COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True')
    RETURNING s.*, CASE WHEN s.at::timestamp without time zone < '9999-12-31 00:00:00'::timestamp without time zone AND COALESCE(s.at::timestamp without time zone > h.dbt_valid_from, true)
         THEN s.at::timestamp without time zone ELSE GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') END AS "hindsight at"
  )
  INSERT INTO public.members_snapshot (email, level, at, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, dbt_is_deleted)
  SELECT s.email, s.level, s.at,
         md5(concat_ws('|', public.hindsight_term_cbf59eff0621(s.email)::varchar) || '|' || CASE WHEN s."hindsight at" = s.at::timestamp without time zone
                                               THEN s.at::varchar ELSE s."hindsight at"::varchar END),
         s."hindsight at", s."hindsight at", '9999-12-31 00:00:00'::timestamp without time zone, 'False'
  FROM closed AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[1] := counts[1] + n;
    IF n = keys_left THEN
      RETURN counts;
    END IF;
    keys_left := keys_left - n;
  END IF;

  -- Rows that are gone.
  WITH closed AS (
    UPDATE public.members_snapshot AS last SET dbt_valid_to = GREATEST(clock, h.dbt_valid_from + interval '1 microseconds')
    FROM unnest(keys) AS k,
      LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.members_snapshot AS h WHERE public.hindsight_term_cbf59eff0621(h.email) = k.k1
               ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
    WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid
      AND COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True' AND NOT EXISTS (SELECT FROM public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) = k.k1)
    RETURNING last.*, GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') AS "hindsight at"
  )
  INSERT INTO public.members_snapshot (email, level, at, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to, dbt_is_deleted)
  SELECT s.email, s.level, s.at,
         md5(concat(s.dbt_scd_id, '|', s."hindsight at"::timestamp)),
         s."hindsight at", s."hindsight at", '9999-12-31 00:00:00'::timestamp without time zone, 'True'
  FROM closed AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[3] := counts[3] + n;
    IF n = keys_left THEN
      RETURN counts;
    END IF;
    keys_left := keys_left - n;
  END IF;

  -- What is left was written without a change, or has a NULL key.
  IF EXISTS (SELECT FROM unnest(keys) AS k WHERE num_nulls(k1) > 0) THEN
    PERFORM hindsight.require_keys_3();
  END IF;
  counts[4] := coalesce(counts[4], 0) + (
    SELECT count(*) FROM (SELECT DISTINCT * FROM unnest(keys)) AS k, LATERAL (SELECT * FROM public.members AS s WHERE public.hindsight_term_cbf59eff0621(s.email) = k.k1) AS s,
      LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.members_snapshot AS h WHERE public.hindsight_term_cbf59eff0621(h.email) = k.k1
               ORDER BY COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
    WHERE COALESCE(NULLIF(h.dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity') = 'infinity' AND h.dbt_is_deleted IS DISTINCT FROM 'True' AND (s.email IS DISTINCT FROM h.email
             OR s.level IS DISTINCT FROM h.level
             OR s.at IS DISTINCT FROM h.at));

  IF hindsight.has_captured_keys('hindsight.guessed_3') THEN
    -- An erased key must not stay behind in its lock.
    DELETE FROM hindsight.key_locks_3 AS key_lock USING unnest(keys) AS k
    WHERE key_lock.k1 = k.k1 AND NOT EXISTS (SELECT FROM public.members_snapshot AS h WHERE public.hindsight_term_cbf59eff0621(h.email) = k.k1 OFFSET 0);
  END IF;
  RETURN counts;
END
$$;


--
-- Name: versions_4(hindsight.key_4[], timestamp with time zone, boolean, boolean, bigint[]); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.versions_4(keys hindsight.key_4[], clock timestamp with time zone, keys_locked boolean, check_keys boolean, counts bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
-- It adds to the counts of rows: [1] inserted, [2] changed, [3] deleted, [4] stale.
#variable_conflict use_variable
DECLARE
  keys_left bigint := cardinality(keys);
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
    WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid
      AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND (s.balance IS DISTINCT FROM h.balance)
    RETURNING s.*, GREATEST(clock, h.dbt_valid_from + interval '1 microseconds') AS "hindsight at"
  )
  INSERT INTO public.rich_snapshot (id, balance, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to)
  SELECT s.id, s.balance,
         md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar),
         s."hindsight at", s."hindsight at", NULL::timestamp with time zone
  FROM closed AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[2] := counts[2] + n;
    IF n = keys_left THEN
      RETURN counts;
    END IF;
    keys_left := keys_left - n;
  END IF;

  -- Even on the fast path, inserts and deletes lock their keys, so that older snapshots notice them.
  IF NOT keys_locked THEN
    INSERT INTO hindsight.key_locks_4 AS key_lock
    SELECT k.*, pg_current_xact_id() FROM (SELECT DISTINCT * FROM unnest(keys)) AS k WHERE num_nulls(k1) = 0
    ORDER BY k1
    ON CONFLICT (k1) DO UPDATE SET writer = excluded.writer WHERE key_lock.writer <> excluded.writer;
  END IF;

  -- Rows that are new, or back.
  INSERT INTO public.rich_snapshot (id, balance, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to)
  SELECT s.id, s.balance,
         md5(concat_ws('|', s.id::varchar) || '|' || s."hindsight at"::varchar),
         s."hindsight at", s."hindsight at", NULL::timestamp with time zone
  FROM (
    SELECT s.*, GREATEST(clock, h.dbt_valid_to + interval '1 microseconds') AS "hindsight at"
    FROM (SELECT DISTINCT * FROM unnest(keys)) AS k CROSS JOIN LATERAL (SELECT * FROM public.rich AS s WHERE s.id = k.k1) AS s
    LEFT JOIN LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.rich_snapshot AS h WHERE h.id = k.k1
             ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h ON true
    WHERE h.ctid IS NULL OR NOT COALESCE(h.dbt_valid_to, 'infinity') = 'infinity'
  ) AS s;
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[1] := counts[1] + n;
    IF n = keys_left THEN
      RETURN counts;
    END IF;
    keys_left := keys_left - n;
  END IF;

  -- Rows that are gone.
  UPDATE public.rich_snapshot AS last SET dbt_valid_to = GREATEST(clock, h.dbt_valid_from + interval '1 microseconds')
  FROM unnest(keys) AS k,
    LATERAL (SELECT h.tableoid, h.ctid, h.* FROM public.rich_snapshot AS h WHERE h.id = k.k1
             ORDER BY COALESCE(h.dbt_valid_to, 'infinity') DESC, h.dbt_valid_from DESC LIMIT 1) AS h
  WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid
    AND COALESCE(h.dbt_valid_to, 'infinity') = 'infinity' AND NOT EXISTS (SELECT FROM public.rich AS s WHERE s.id = k.k1);
  GET DIAGNOSTICS n = ROW_COUNT;
  IF n > 0 THEN
    counts[3] := counts[3] + n;
    IF n = keys_left THEN
      RETURN counts;
    END IF;
    keys_left := keys_left - n;
  END IF;

  -- What is left was written without a change, or has a NULL key.
  IF EXISTS (SELECT FROM unnest(keys) AS k WHERE num_nulls(k1) > 0) THEN
    PERFORM hindsight.require_keys_4();
  END IF;

  IF hindsight.has_captured_keys('hindsight.guessed_4') THEN
    -- An erased key must not stay behind in its lock.
    DELETE FROM hindsight.key_locks_4 AS key_lock USING unnest(keys) AS k
    WHERE key_lock.k1 = k.k1 AND NOT EXISTS (SELECT FROM public.rich_snapshot AS h WHERE h.id = k.k1 OFFSET 0);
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
-- Name: was_emptied(hindsight.periods); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.was_emptied(t hindsight.periods) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'on'
    AS $$
DECLARE
  emptied boolean := false;
BEGIN
  IF t.first_version IS NOT NULL THEN
    EXECUTE format('SELECT NOT EXISTS (SELECT FROM %s WHERE %I <= %L)', t.history::regclass,
                   coalesce(t.options ->> 'dbt_valid_from', 'dbt_valid_from'), t.first_version) INTO emptied;
  END IF;
  RETURN emptied;
END $$;


--
-- Name: wrote_all(text); Type: FUNCTION; Schema: hindsight; Owner: -
--

CREATE FUNCTION hindsight.wrote_all(id text) RETURNS boolean
    LANGUAGE sql
    RETURN (hindsight.has_captured_keys(('hindsight.written_'::text || id)) AND (NOT hindsight.has_captured_keys(('hindsight.guessed_'::text || id))) AND (COALESCE(current_setting((('hindsight.seen_'::text || id) || '_0'::text), true), ''::text) = ANY (ARRAY[''::text, current_setting((('hindsight.written_'::text || id) || '_0'::text), true)])) AND (COALESCE(current_setting((('hindsight.seen_'::text || id) || '_parts'::text), true), ''::text) = ''::text));


--
-- Name: hindsight_term_cbf59eff0621(text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.hindsight_term_cbf59eff0621(email text) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN lower(email);


--
-- Name: hindsight_tracks_accounts(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.hindsight_tracks_accounts() RETURNS jsonb
    LANGUAGE sql
    AS $_$-- Hindsight tracks a table by this declaration. Do not edit it.
SELECT $json${
    "id": 2,
    "owner": "postgres",
    "is_view": false,
    "options": {
        "unique_key": "id",
        "track_actor": "true",
        "history_table": "public.accounts_snapshot"
    },
    "periods": [
        {
            "period": 1,
            "complete": true,
            "ended_at": "2026-12-29T05:44:54.642858+00:00",
            "erased_at": null,
            "emptied_at": null,
            "rekeyed_at": null,
            "started_at": "2026-12-29T05:44:54.291136+00:00",
            "column_since": [
                0
            ],
            "lost_version": null
        }
    ],
    "complete": true,
    "recorder": "63c1e85256a08353ea60494db15f39a7197c25024b0b88f05e9d60edca8478ef",
    "continued": false,
    "inherited": false,
    "key_index": "primary",
    "started_at": "2026-12-29T05:44:54.642858+00:00",
    "key_columns": [
        "id"
    ],
    "primary_key": "accounts_pkey",
    "source_name": "public.accounts",
    "column_names": [
        "id",
        "balance",
        "note"
    ],
    "column_since": [
        0,
        0,
        2
    ],
    "history_name": "public.accounts_snapshot",
    "key_is_plain": true,
    "source_shape": [
        "id integer",
        "balance integer",
        "note text default"
    ],
    "first_version": "2026-12-29 05:44:54.291136+00",
    "history_index": "accounts_snapshot_id_coalesce_dbt_valid_from_idx",
    "history_shape": [
        "id integer",
        "balance integer",
        "dbt_scd_id text default",
        "dbt_updated_at timestamp with time zone",
        "dbt_valid_from timestamp with time zone",
        "dbt_valid_to timestamp with time zone",
        "hindsight_opened_role text default",
        "hindsight_opened_actor text default",
        "hindsight_closed_role text default",
        "hindsight_closed_actor text default",
        "note text default"
    ],
    "marks_deletes": false,
    "valid_to_type": "timestamp with time zone",
    "key_is_primary": true,
    "valid_from_type": "timestamp with time zone",
    "index_definition": "(id, (COALESCE(dbt_valid_to, 'infinity')), dbt_valid_from)"
}$json$::jsonb$_$;


--
-- Name: hindsight_tracks_members(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.hindsight_tracks_members() RETURNS jsonb
    LANGUAGE sql
    AS $_$-- Hindsight tracks a table by this declaration. Do not edit it.
SELECT $json${
    "id": 3,
    "owner": "postgres",
    "is_view": false,
    "options": {
        "strategy": "timestamp",
        "time_zone": "Europe/Oslo",
        "unique_key": "lower(email)",
        "updated_at": "at",
        "hard_deletes": "new_record",
        "history_table": "public.members_snapshot",
        "dbt_valid_to_current": "9999-12-31"
    },
    "periods": [
    ],
    "complete": true,
    "open_end": "9999-12-31 00:00:00",
    "recorder": "c5d94fb45ca73395f9c8dca12c6d7508c6f7bba8d25069285525212cf8974018",
    "continued": false,
    "inherited": false,
    "key_index": "none",
    "started_at": "2026-12-29T05:44:55.721517+00:00",
    "key_columns": [
        "email"
    ],
    "source_name": "public.members",
    "column_names": [
        "email",
        "level",
        "at"
    ],
    "column_since": [
        0,
        0,
        0
    ],
    "history_name": "public.members_snapshot",
    "key_is_plain": false,
    "source_shape": [
        "email text default",
        "level integer",
        "at timestamp without time zone"
    ],
    "first_version": "2024-02-01 00:00:00",
    "history_index": "members_snapshot_hindsight_term_cbf59eff0621_coalesce_dbt_v_idx",
    "history_shape": [
        "email text default",
        "level integer",
        "at timestamp without time zone",
        "dbt_scd_id text default",
        "dbt_updated_at timestamp without time zone",
        "dbt_valid_from timestamp without time zone",
        "dbt_valid_to timestamp without time zone",
        "dbt_is_deleted text default"
    ],
    "marks_deletes": true,
    "purged_before": "2024-02-29T23:00:00+00:00",
    "valid_to_type": "timestamp without time zone",
    "key_is_primary": false,
    "valid_from_type": "timestamp without time zone",
    "index_definition": "(public.hindsight_term_cbf59eff0621(email), (COALESCE(NULLIF(dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity')), dbt_valid_from)"
}$json$::jsonb$_$;


--
-- Name: hindsight_tracks_rich(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.hindsight_tracks_rich() RETURNS jsonb
    LANGUAGE sql
    AS $_$-- Hindsight tracks a table by this declaration. Do not edit it.
SELECT $json${
    "id": 4,
    "owner": "postgres",
    "is_view": true,
    "options": {
        "unique_key": "id",
        "history_table": "public.rich_snapshot"
    },
    "periods": [
    ],
    "complete": false,
    "recorder": "f21d86475798004d7fb39ab2ffc9a496576c45510e58a4744f19fae349b13df5",
    "continued": false,
    "inherited": false,
    "key_index": "none",
    "started_at": "2026-12-29T05:44:56.299402+00:00",
    "key_columns": [
        "id"
    ],
    "source_name": "public.rich",
    "column_names": [
        "id",
        "balance"
    ],
    "column_since": [
        0,
        0
    ],
    "history_name": "public.rich_snapshot",
    "key_is_plain": true,
    "source_shape": [
        "id integer",
        "balance integer"
    ],
    "first_version": "2026-12-29 05:44:56.299402+00",
    "history_index": "rich_snapshot_id_coalesce_dbt_valid_from_idx",
    "history_shape": [
        "id integer",
        "balance integer",
        "dbt_scd_id text default",
        "dbt_updated_at timestamp with time zone",
        "dbt_valid_from timestamp with time zone",
        "dbt_valid_to timestamp with time zone"
    ],
    "marks_deletes": false,
    "valid_to_type": "timestamp with time zone",
    "key_is_primary": false,
    "valid_from_type": "timestamp with time zone",
    "index_definition": "(id, (COALESCE(dbt_valid_to, 'infinity')), dbt_valid_from)"
}$json$::jsonb$_$;


--
-- Name: erasure_log; Type: TABLE; Schema: hindsight; Owner: -
--

CREATE TABLE hindsight.erasure_log (
    erased_at timestamp with time zone NOT NULL,
    source text NOT NULL,
    table_name text NOT NULL,
    role text NOT NULL,
    actor text,
    keys bigint NOT NULL,
    live_keys bigint NOT NULL,
    versions bigint NOT NULL
);

ALTER TABLE ONLY hindsight.erasure_log REPLICA IDENTITY FULL;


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
  WHERE (has_table_privilege(hindsight.relation(erasure_log.source), 'SELECT'::text) OR has_table_privilege(('hindsight.erasure_log'::regclass)::oid, 'SELECT'::text));


--
-- Name: format; Type: TABLE; Schema: hindsight; Owner: -
--

CREATE TABLE hindsight.format (
    version integer NOT NULL
);

ALTER TABLE ONLY hindsight.format REPLICA IDENTITY FULL;


--
-- Name: open_periods; Type: VIEW; Schema: hindsight; Owner: -
--

CREATE VIEW hindsight.open_periods AS
 SELECT p.id,
    p.replaces,
    p.started_at,
    p.ended_at,
    p.options,
    p.owner,
    p.continued,
    p.inherited,
    p.is_view,
    p.complete,
    p.key_columns,
    p.key_is_plain,
    p.key_is_primary,
    p.key_index,
    p.valid_from_type,
    p.valid_to_type,
    p.open_end,
    p.marks_deletes,
    p.primary_key,
    p.history_index,
    p.index_definition,
    p.recorder,
    p.source_name,
    p.history_name,
    p.source_shape,
    p.history_shape,
    p.column_names,
    p.column_since,
    p.first_version,
    p.emptied_at,
    p.lost_version,
    p.edited_at,
    p.erased_at,
    p.rekeyed_at,
    p.awaits_successor,
    p.former_name,
    p.renamed_at,
    p.installation,
    p.source,
    p.history,
    p.declaration,
    p.source_oid,
    p.column_numbers,
    p.shared_access
   FROM hindsight.periods p
  WHERE ((p.ended_at IS NULL) AND (p.installation = ( SELECT hindsight.installation() AS installation)) AND (NOT (EXISTS ( SELECT
           FROM hindsight.periods copy
          WHERE ((copy.id = p.id) AND (copy.recorder = p.recorder) AND (copy.installation = p.installation) AND ((copy.ended_at IS NOT NULL) OR (copy.ctid < p.ctid)))
         OFFSET 0))));


--
-- Name: intact_periods; Type: VIEW; Schema: hindsight; Owner: -
--

CREATE VIEW hindsight.intact_periods AS
 SELECT p.id,
    p.replaces,
    p.started_at,
    p.ended_at,
    p.options,
    p.owner,
    p.continued,
    p.inherited,
    p.is_view,
    p.complete,
    p.key_columns,
    p.key_is_plain,
    p.key_is_primary,
    p.key_index,
    p.valid_from_type,
    p.valid_to_type,
    p.open_end,
    p.marks_deletes,
    p.primary_key,
    p.history_index,
    p.index_definition,
    p.recorder,
    p.source_name,
    p.history_name,
    p.source_shape,
    p.history_shape,
    p.column_names,
    p.column_since,
    p.first_version,
    p.emptied_at,
    p.lost_version,
    p.edited_at,
    p.erased_at,
    p.rekeyed_at,
    p.awaits_successor,
    p.former_name,
    p.renamed_at,
    p.installation,
    p.source,
    p.history,
    p.declaration,
    p.source_oid,
    p.column_numbers,
    p.shared_access
   FROM hindsight.open_periods p
  WHERE (((pg_identify_object_as_address(('pg_class'::regclass)::oid, p.source, 0)).object_names = parse_ident(p.source_name)) AND (pg_table_is_visible(p.history) IS NOT NULL) AND ((p.declaration IS NULL) OR (pg_function_is_visible(p.declaration) IS NOT NULL)));


--
-- Name: key_locks_2; Type: TABLE; Schema: hindsight; Owner: -
--

CREATE UNLOGGED TABLE hindsight.key_locks_2 (
    k1 integer NOT NULL,
    writer xid8 NOT NULL
)
WITH (fillfactor='70');


--
-- Name: key_locks_3; Type: TABLE; Schema: hindsight; Owner: -
--

CREATE UNLOGGED TABLE hindsight.key_locks_3 (
    k1 text NOT NULL,
    writer xid8 NOT NULL
)
WITH (fillfactor='70');


--
-- Name: key_locks_4; Type: TABLE; Schema: hindsight; Owner: -
--

CREATE UNLOGGED TABLE hindsight.key_locks_4 (
    k1 integer NOT NULL,
    writer xid8 NOT NULL
)
WITH (fillfactor='70');


--
-- Name: own_tracking; Type: VIEW; Schema: hindsight; Owner: -
--

CREATE VIEW hindsight.own_tracking WITH (security_barrier='true') AS
 SELECT p.id,
    p.replaces,
    p.started_at,
    p.ended_at,
    p.options,
    p.owner,
    p.continued,
    p.inherited,
    p.is_view,
    p.complete,
    p.key_columns,
    p.key_is_plain,
    p.key_is_primary,
    p.key_index,
    p.valid_from_type,
    p.valid_to_type,
    p.open_end,
    p.marks_deletes,
    p.primary_key,
    p.history_index,
    p.index_definition,
    p.recorder,
    p.source_name,
    p.history_name,
    p.source_shape,
    p.history_shape,
    p.column_names,
    p.column_since,
    p.first_version,
    p.emptied_at,
    p.lost_version,
    p.edited_at,
    p.erased_at,
    p.rekeyed_at,
    p.awaits_successor,
    p.former_name,
    p.renamed_at,
    p.installation,
    p.source,
    p.history,
    p.declaration,
    p.source_oid,
    p.column_numbers,
    p.shared_access
   FROM hindsight.periods p
  WHERE ((p.installation = ( SELECT hindsight.installation() AS installation)) AND pg_has_role(COALESCE(hindsight.history_owner(p.id), ( SELECT pg_roles.oid
           FROM pg_roles
          WHERE (pg_roles.rolname = p.owner)), ( SELECT pg_namespace.nspowner
           FROM pg_namespace
          WHERE (pg_namespace.nspname = 'hindsight'::name))), 'USAGE'::text) AND (( SELECT pg_has_role(pg_class.relowner, 'USAGE'::text) AS pg_has_role
           FROM pg_class
          WHERE (pg_class.oid = p.source)
         LIMIT 1) IS NOT FALSE))
  WITH CASCADED CHECK OPTION;


--
-- Name: purge_horizons; Type: TABLE; Schema: hindsight; Owner: -
--

CREATE TABLE hindsight.purge_horizons (
    history text NOT NULL,
    before timestamp with time zone NOT NULL,
    history_oid oid DEFAULT 0 NOT NULL,
    installation text DEFAULT ''::text NOT NULL,
    CONSTRAINT purge_horizons_history_check CHECK ((cardinality(parse_ident(history)) = 2))
);

ALTER TABLE ONLY hindsight.purge_horizons REPLICA IDENTITY FULL;


--
-- Name: purges; Type: VIEW; Schema: hindsight; Owner: -
--

CREATE VIEW hindsight.purges AS
 SELECT (
        CASE
            WHEN ((purge_horizons.installation = ( SELECT hindsight.installation() AS installation)) AND (pg_relation_filenode((purge_horizons.history_oid)::regclass) IS NOT NULL)) THEN purge_horizons.history_oid
            ELSE hindsight.relation(purge_horizons.history)
        END)::regclass AS history,
    purge_horizons.before
   FROM hindsight.purge_horizons;


--
-- Name: tracking; Type: VIEW; Schema: hindsight; Owner: -
--

CREATE VIEW hindsight.tracking AS
 SELECT period.id,
    period.replaces,
    period.started_at,
    period.ended_at,
    (period.source)::regclass AS source,
    (period.history)::regclass AS history,
    period.options,
    period.continued,
    period.is_view,
    period.complete,
    period.key_columns,
    period.key_is_plain,
    period.key_is_primary,
    period.key_index,
    period.valid_from_type,
    period.valid_to_type,
    period.open_end,
    period.marks_deletes,
    period.history_index,
    period.index_definition,
    period.source_name,
    period.history_name,
    period.source_shape,
    period.history_shape,
    period.column_names,
    period.column_since,
    period.column_numbers,
    period.source_oid,
    period.shared_access,
    period.binding,
    period.declaration,
    period.inherited,
    period.former_name,
    period.renamed_at,
    period.first_version,
    period.emptied_at,
    period.edited_at,
    period.erased_at,
    period.rekeyed_at
   FROM ( SELECT intact_periods.id,
            intact_periods.replaces,
            intact_periods.started_at,
            intact_periods.ended_at,
            intact_periods.options,
            intact_periods.owner,
            intact_periods.continued,
            intact_periods.inherited,
            intact_periods.is_view,
            intact_periods.complete,
            intact_periods.key_columns,
            intact_periods.key_is_plain,
            intact_periods.key_is_primary,
            intact_periods.key_index,
            intact_periods.valid_from_type,
            intact_periods.valid_to_type,
            intact_periods.open_end,
            intact_periods.marks_deletes,
            intact_periods.primary_key,
            intact_periods.history_index,
            intact_periods.index_definition,
            intact_periods.recorder,
            intact_periods.source_name,
            intact_periods.history_name,
            intact_periods.source_shape,
            intact_periods.history_shape,
            intact_periods.column_names,
            intact_periods.column_since,
            intact_periods.first_version,
            intact_periods.emptied_at,
            intact_periods.lost_version,
            intact_periods.edited_at,
            intact_periods.erased_at,
            intact_periods.rekeyed_at,
            intact_periods.awaits_successor,
            intact_periods.former_name,
            intact_periods.renamed_at,
            intact_periods.installation,
            intact_periods.source,
            intact_periods.history,
            intact_periods.declaration,
            intact_periods.source_oid,
            intact_periods.column_numbers,
            intact_periods.shared_access,
            'bound'::text AS binding
           FROM hindsight.intact_periods
        UNION ALL
         SELECT (resolved.period).id AS id,
            (resolved.period).replaces AS replaces,
            (resolved.period).started_at AS started_at,
            (resolved.period).ended_at AS ended_at,
            (resolved.period).options AS options,
            (resolved.period).owner AS owner,
            (resolved.period).continued AS continued,
            (resolved.period).inherited AS inherited,
            (resolved.period).is_view AS is_view,
            (resolved.period).complete AS complete,
            (resolved.period).key_columns AS key_columns,
            (resolved.period).key_is_plain AS key_is_plain,
            (resolved.period).key_is_primary AS key_is_primary,
            (resolved.period).key_index AS key_index,
            (resolved.period).valid_from_type AS valid_from_type,
            (resolved.period).valid_to_type AS valid_to_type,
            (resolved.period).open_end AS open_end,
            (resolved.period).marks_deletes AS marks_deletes,
            (resolved.period).primary_key AS primary_key,
            (resolved.period).history_index AS history_index,
            (resolved.period).index_definition AS index_definition,
            (resolved.period).recorder AS recorder,
            (resolved.period).source_name AS source_name,
            (resolved.period).history_name AS history_name,
            (resolved.period).source_shape AS source_shape,
            (resolved.period).history_shape AS history_shape,
            (resolved.period).column_names AS column_names,
            (resolved.period).column_since AS column_since,
            (resolved.period).first_version AS first_version,
            (resolved.period).emptied_at AS emptied_at,
            (resolved.period).lost_version AS lost_version,
            (resolved.period).edited_at AS edited_at,
            (resolved.period).erased_at AS erased_at,
            (resolved.period).rekeyed_at AS rekeyed_at,
            (resolved.period).awaits_successor AS awaits_successor,
            (resolved.period).former_name AS former_name,
            (resolved.period).renamed_at AS renamed_at,
            (resolved.period).installation AS installation,
            (resolved.period).source AS source,
            (resolved.period).history AS history,
            (resolved.period).declaration AS declaration,
            (resolved.period).source_oid AS source_oid,
            (resolved.period).column_numbers AS column_numbers,
            (resolved.period).shared_access AS shared_access,
            resolved.binding
           FROM hindsight.resolved(NULL::integer) resolved(period, binding)
        UNION ALL
         SELECT periods.id,
            periods.replaces,
            periods.started_at,
            periods.ended_at,
            periods.options,
            periods.owner,
            periods.continued,
            periods.inherited,
            periods.is_view,
            periods.complete,
            periods.key_columns,
            periods.key_is_plain,
            periods.key_is_primary,
            periods.key_index,
            periods.valid_from_type,
            periods.valid_to_type,
            periods.open_end,
            periods.marks_deletes,
            periods.primary_key,
            periods.history_index,
            periods.index_definition,
            periods.recorder,
            periods.source_name,
            periods.history_name,
            periods.source_shape,
            periods.history_shape,
            periods.column_names,
            periods.column_since,
            periods.first_version,
            periods.emptied_at,
            periods.lost_version,
            periods.edited_at,
            periods.erased_at,
            periods.rekeyed_at,
            periods.awaits_successor,
            periods.former_name,
            periods.renamed_at,
            periods.installation,
            periods.source,
            periods.history,
            periods.declaration,
            periods.source_oid,
            periods.column_numbers,
            periods.shared_access,
            'ended'::text
           FROM hindsight.periods
          WHERE ((periods.ended_at IS NOT NULL) AND (periods.installation = ( SELECT hindsight.installation() AS installation)))) period;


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

INSERT INTO hindsight.erasure_log VALUES ('2026-12-29 05:44:55.027772+00', 'public.accounts', 'public.accounts', 'postgres', 'teller', 1, 0, 1);


--
-- Data for Name: format; Type: TABLE DATA; Schema: hindsight; Owner: -
--

INSERT INTO hindsight.format VALUES (2);


--
-- Data for Name: key_locks_2; Type: TABLE DATA; Schema: hindsight; Owner: -
--



--
-- Data for Name: key_locks_3; Type: TABLE DATA; Schema: hindsight; Owner: -
--

INSERT INTO hindsight.key_locks_3 VALUES ('ann@x', '55440');


--
-- Data for Name: key_locks_4; Type: TABLE DATA; Schema: hindsight; Owner: -
--

INSERT INTO hindsight.key_locks_4 VALUES (1, '55445');


--
-- Data for Name: periods; Type: TABLE DATA; Schema: hindsight; Owner: -
--

INSERT INTO hindsight.periods VALUES (1, NULL, '2026-12-29 05:44:54.291136+00', '2026-12-29 05:44:54.642858+00', '{"unique_key": "id", "track_actor": "true", "history_table": "public.accounts_snapshot"}', 'postgres', false, false, false, true, '{id}', true, true, 'primary', 'timestamp with time zone', 'timestamp with time zone', NULL, false, 'accounts_pkey', 'accounts_snapshot_id_coalesce_dbt_valid_from_idx', '(id, (COALESCE(dbt_valid_to, ''infinity'')), dbt_valid_from)', 'b80b5e6b20b759dd819a96e2c858efff30e8122fb314c77ed168111f2f37004a', 'public.accounts', 'public.accounts_snapshot', '{"id integer","balance integer"}', '{"id integer","balance integer","dbt_scd_id text default","dbt_updated_at timestamp with time zone","dbt_valid_from timestamp with time zone","dbt_valid_to timestamp with time zone","hindsight_opened_role text default","hindsight_opened_actor text default","hindsight_closed_role text default","hindsight_closed_actor text default"}', '{id,balance}', '{0,0}', '2026-12-29 05:44:54.291136+00', NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, '7724589133658036479/17627', 17617, 17774, 17807, 17617, '{1,2}', 'a32cf0cc907539d0b2b826a043ea05ff');
INSERT INTO hindsight.periods VALUES (2, 1, '2026-12-29 05:44:54.642858+00', NULL, '{"unique_key": "id", "track_actor": "true", "history_table": "public.accounts_snapshot"}', 'postgres', false, false, false, true, '{id}', true, true, 'primary', 'timestamp with time zone', 'timestamp with time zone', NULL, false, 'accounts_pkey', 'accounts_snapshot_id_coalesce_dbt_valid_from_idx', '(id, (COALESCE(dbt_valid_to, ''infinity'')), dbt_valid_from)', '63c1e85256a08353ea60494db15f39a7197c25024b0b88f05e9d60edca8478ef', 'public.accounts', 'public.accounts_snapshot', '{"id integer","balance integer","note text default"}', '{"id integer","balance integer","dbt_scd_id text default","dbt_updated_at timestamp with time zone","dbt_valid_from timestamp with time zone","dbt_valid_to timestamp with time zone","hindsight_opened_role text default","hindsight_opened_actor text default","hindsight_closed_role text default","hindsight_closed_actor text default","note text default"}', '{id,balance,note}', '{0,0,2}', '2026-12-29 05:44:54.291136+00', NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, '7724589133658036479/17627', 17617, 17774, 17842, 17617, '{1,2,3}', 'a32cf0cc907539d0b2b826a043ea05ff');
INSERT INTO hindsight.periods VALUES (3, NULL, '2026-12-29 05:44:55.721517+00', NULL, '{"strategy": "timestamp", "time_zone": "Europe/Oslo", "unique_key": "lower(email)", "updated_at": "at", "hard_deletes": "new_record", "history_table": "public.members_snapshot", "dbt_valid_to_current": "9999-12-31"}', 'postgres', false, false, false, true, '{email}', false, false, 'none', 'timestamp without time zone', 'timestamp without time zone', '9999-12-31 00:00:00', true, NULL, 'members_snapshot_hindsight_term_cbf59eff0621_coalesce_dbt_v_idx', '(public.hindsight_term_cbf59eff0621(email), (COALESCE(NULLIF(dbt_valid_to, ''9999-12-31 00:00:00''::timestamp without time zone), ''infinity'')), dbt_valid_from)', 'c5d94fb45ca73395f9c8dca12c6d7508c6f7bba8d25069285525212cf8974018', 'public.members', 'public.members_snapshot', '{"email text default","level integer","at timestamp without time zone"}', '{"email text default","level integer","at timestamp without time zone","dbt_scd_id text default","dbt_updated_at timestamp without time zone","dbt_valid_from timestamp without time zone","dbt_valid_to timestamp without time zone","dbt_is_deleted text default"}', '{email,level,at}', '{0,0,0}', '2024-02-01 00:00:00', NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, '7724589133658036479/17627', 17844, 17855, 17893, 17844, '{1,2,3}', 'a32cf0cc907539d0b2b826a043ea05ff');
INSERT INTO hindsight.periods VALUES (4, NULL, '2026-12-29 05:44:56.299402+00', NULL, '{"unique_key": "id", "history_table": "public.rich_snapshot"}', 'postgres', false, false, true, false, '{id}', true, false, 'none', 'timestamp with time zone', 'timestamp with time zone', NULL, false, NULL, 'rich_snapshot_id_coalesce_dbt_valid_from_idx', '(id, (COALESCE(dbt_valid_to, ''infinity'')), dbt_valid_from)', 'f21d86475798004d7fb39ab2ffc9a496576c45510e58a4744f19fae349b13df5', 'public.rich', 'public.rich_snapshot', '{"id integer","balance integer"}', '{"id integer","balance integer","dbt_scd_id text default","dbt_updated_at timestamp with time zone","dbt_valid_from timestamp with time zone","dbt_valid_to timestamp with time zone"}', '{id,balance}', '{0,0}', '2026-12-29 05:44:56.299402+00', NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, '7724589133658036479/17627', 17901, 17905, 17938, 17901, '{1,2}', 'a32cf0cc907539d0b2b826a043ea05ff');


--
-- Data for Name: purge_horizons; Type: TABLE DATA; Schema: hindsight; Owner: -
--

INSERT INTO hindsight.purge_horizons VALUES ('public.members_snapshot', '2024-02-29 23:00:00+00', 17855, '7724589133658036479/17627');


--
-- Data for Name: accounts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.accounts VALUES (1, 11, NULL);


--
-- Data for Name: accounts_snapshot; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.accounts_snapshot VALUES (1, 10, '0c0424fa747cfc64737903b02a0f445d', '2026-12-29 05:44:54.291136+00', '2026-12-29 05:44:54.291136+00', '2026-12-29 05:44:54.934883+00', 'postgres', NULL, 'postgres', 'teller', NULL);
INSERT INTO public.accounts_snapshot VALUES (1, 11, '1d1f2e87c6039efd7f0e19b426d4bf0f', '2026-12-29 05:44:54.934883+00', '2026-12-29 05:44:54.934883+00', NULL, 'postgres', 'teller', NULL, NULL, NULL);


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

INSERT INTO public.moment VALUES ('2026-12-29 05:44:54.494863+00');


--
-- Data for Name: rich_snapshot; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.rich_snapshot VALUES (1, 11, '65c731303bb8b1063397a47045232fb5', '2026-12-29 05:44:56.299402+00', '2026-12-29 05:44:56.299402+00', NULL);


--
-- Name: key_locks_2 key_locks_2_pkey; Type: CONSTRAINT; Schema: hindsight; Owner: -
--

ALTER TABLE ONLY hindsight.key_locks_2
    ADD CONSTRAINT key_locks_2_pkey PRIMARY KEY (k1);


--
-- Name: key_locks_3 key_locks_3_pkey; Type: CONSTRAINT; Schema: hindsight; Owner: -
--

ALTER TABLE ONLY hindsight.key_locks_3
    ADD CONSTRAINT key_locks_3_pkey PRIMARY KEY (k1);


--
-- Name: key_locks_4 key_locks_4_pkey; Type: CONSTRAINT; Schema: hindsight; Owner: -
--

ALTER TABLE ONLY hindsight.key_locks_4
    ADD CONSTRAINT key_locks_4_pkey PRIMARY KEY (k1);


--
-- Name: accounts accounts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);


--
-- Name: periods_history; Type: INDEX; Schema: hindsight; Owner: -
--

CREATE INDEX periods_history ON hindsight.periods USING btree (history);


--
-- Name: periods_id; Type: INDEX; Schema: hindsight; Owner: -
--

CREATE INDEX periods_id ON hindsight.periods USING btree (id);


--
-- Name: accounts_snapshot_id_coalesce_dbt_valid_from_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX accounts_snapshot_id_coalesce_dbt_valid_from_idx ON public.accounts_snapshot USING btree (id, COALESCE(dbt_valid_to, 'infinity'::timestamp with time zone), dbt_valid_from);


--
-- Name: members_snapshot_hindsight_term_cbf59eff0621_coalesce_dbt_v_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX members_snapshot_hindsight_term_cbf59eff0621_coalesce_dbt_v_idx ON public.members_snapshot USING btree (public.hindsight_term_cbf59eff0621(email), COALESCE(NULLIF(dbt_valid_to, '9999-12-31 00:00:00'::timestamp without time zone), 'infinity'::timestamp without time zone), dbt_valid_from);


--
-- Name: rich_snapshot_id_coalesce_dbt_valid_from_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX rich_snapshot_id_coalesce_dbt_valid_from_idx ON public.rich_snapshot USING btree (id, COALESCE(dbt_valid_to, 'infinity'::timestamp with time zone), dbt_valid_from);


--
-- Name: SCHEMA hindsight; Type: ACL; Schema: -; Owner: -
--

GRANT USAGE ON SCHEMA hindsight TO PUBLIC;


--
-- Name: TABLE periods; Type: ACL; Schema: hindsight; Owner: -
--

GRANT SELECT ON TABLE hindsight.periods TO PUBLIC;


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
-- Name: TABLE open_periods; Type: ACL; Schema: hindsight; Owner: -
--

GRANT SELECT ON TABLE hindsight.open_periods TO PUBLIC;


--
-- Name: TABLE intact_periods; Type: ACL; Schema: hindsight; Owner: -
--

GRANT SELECT ON TABLE hindsight.intact_periods TO PUBLIC;


--
-- Name: TABLE own_tracking; Type: ACL; Schema: hindsight; Owner: -
--

GRANT SELECT,INSERT,UPDATE ON TABLE hindsight.own_tracking TO PUBLIC;


--
-- Name: TABLE purges; Type: ACL; Schema: hindsight; Owner: -
--

GRANT SELECT ON TABLE hindsight.purges TO PUBLIC;


--
-- Name: TABLE tracking; Type: ACL; Schema: hindsight; Owner: -
--

GRANT SELECT ON TABLE hindsight.tracking TO PUBLIC;


--
-- PostgreSQL database dump complete
--


