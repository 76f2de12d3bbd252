-- Format 1 of the schema "hindsight": what all tracked tables of a database share.
-- The objects of a single table end in its tracking id, and are generated.

GRANT USAGE ON SCHEMA hindsight TO PUBLIC;

CREATE TABLE hindsight.format (version integer NOT NULL);
INSERT INTO hindsight.format VALUES (1);

-- One row for each period in which a table was tracked with one shape and one set of options.
-- A change of either ends the row and starts another that replaces it.
CREATE TABLE hindsight.tracking (
  id               integer PRIMARY KEY,
  replaces         integer,
  started_at       timestamptz,        -- NULL until the first load commits
  ended_at         timestamptz,
  source           regclass NOT NULL,
  history          regclass NOT NULL,
  options          jsonb NOT NULL,
  continued        boolean NOT NULL,   -- the history table was made by somebody else
  key_columns      text[] NOT NULL,    -- the columns that the key is made from
  key_is_primary   boolean NOT NULL,   -- unique_key was left to its default
  key_index        text NOT NULL,      -- see hindsight.key_index
  valid_from_type  text NOT NULL,
  valid_to_type    text NOT NULL,
  open_end         text,               -- the value of dbt_valid_to_current
  marks_deletes    boolean NOT NULL,   -- the history has dbt_is_deleted
  history_index    regclass,
  index_definition text,
  -- What the generated functions were written for.
  source_name      text NOT NULL,
  history_name     text NOT NULL,
  source_shape     text[] NOT NULL,
  history_shape    text[] NOT NULL,
  column_names     text[] NOT NULL,
  -- Numbers tell a renamed column from a new one. A restore changes them, and the oid with them.
  column_numbers   integer[] NOT NULL,
  source_oid       oid NOT NULL,
  shared_access    text                -- the hindsight.access that the history last copied
);
CREATE UNIQUE INDEX tracking_source ON hindsight.tracking (source) WHERE ended_at IS NULL;
CREATE UNIQUE INDEX tracking_history ON hindsight.tracking (history) WHERE ended_at IS NULL;
CREATE SEQUENCE hindsight.tracking_id AS integer;

-- The only way in which other roles write the catalog: each, the rows of its own tables.
CREATE VIEW hindsight.own_tracking WITH (security_barrier, check_option = cascaded) AS
SELECT * FROM hindsight.tracking t
WHERE NOT EXISTS (
  SELECT FROM pg_catalog.pg_class c
  WHERE c.oid = t.source AND NOT pg_catalog.pg_has_role(c.relowner, 'USAGE'));

-- Lets the owner of a table that is about to be tracked own that table's functions here.
CREATE FUNCTION hindsight.admit(source regclass) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  owner regrole := (SELECT relowner FROM pg_class WHERE oid = source AND relpersistence <> 't');
BEGIN
  IF pg_has_role(session_user, owner, 'MEMBER')
     AND NOT has_schema_privilege(owner, 'hindsight', 'CREATE') THEN
    EXECUTE format('GRANT CREATE ON SCHEMA hindsight TO %s', owner);
  END IF;
END $$;


-- Whether the generated functions still fit their tables.

CREATE FUNCTION hindsight.shape(relation regclass) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN ARRAY(
    SELECT concat_ws(' ', quote_ident(attname), format_type(atttypid, atttypmod),
                     nullif(attcollation, 0)::regcollation)
    FROM pg_attribute
    WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped
    ORDER BY attnum);
END $$;

-- 'exact'; 'partial' if they work but leave something out; 'broken' if they must not run.
CREATE FUNCTION hindsight.fit(tracking_id integer) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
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

-- Declared IMMUTABLE so that it runs when its caller is planned, not on every commit. Naming the
-- two tables makes PostgreSQL plan the caller again whenever either of them changes.
CREATE FUNCTION hindsight.fit_when_planned(tracking_id integer, source regclass, history regclass)
RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN hindsight.fit(tracking_id);
END $$;

-- The best index for finding a source row by these columns: 'primary', 'unique', 'plain' or 'none'.
CREATE FUNCTION hindsight.key_index(source regclass, key_columns text[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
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


-- Who may read the past: a history that Hindsight made copies its source's rights to read.

CREATE FUNCTION hindsight.readers(source regclass) RETURNS TABLE (reader text, column_name name)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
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

-- A digest of everything that decides who reads which part of a table.
CREATE FUNCTION hindsight.access(source regclass) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN md5(ROW(
    ARRAY(SELECT r FROM hindsight.readers(source) r ORDER BY 1),
    (SELECT relrowsecurity FROM pg_class WHERE oid = source),
    ARRAY(SELECT ROW(polname, polcmd, polpermissive, polroles, polqual::text)
          FROM pg_policy WHERE polrelid = source ORDER BY polname))::text);
END $$;

CREATE FUNCTION hindsight.revoke_all(relation regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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

-- Runs with its caller's rights, so it is reached through each table's own share_N.
CREATE FUNCTION hindsight.share(tracking_id integer, version_columns text, still_visible text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  t record;
  source record;
  item record;
BEGIN
  SELECT * INTO STRICT t FROM hindsight.own_tracking WHERE id = tracking_id FOR UPDATE;
  SELECT * INTO STRICT source FROM pg_class WHERE oid = t.source;
  IF t.continued OR t.shared_access = hindsight.access(t.source) THEN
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
  UPDATE hindsight.own_tracking SET shared_access = hindsight.access(t.source) WHERE id = tracking_id;
END $$;

CREATE FUNCTION hindsight.drop_policies(history regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  policy name;
BEGIN
  FOR policy IN SELECT polname FROM pg_policy WHERE polrelid = history LOOP
    EXECUTE format('DROP POLICY %I ON %s', policy, history);
  END LOOP;
END $$;


-- The stash: keys that a transaction touched, kept in its local settings so that they roll back with
-- savepoints and never travel to the client. A setting is copied whole on every append, so keys go
-- to a short part 0, which spills into parts 1, 2, ...

CREATE FUNCTION hindsight.spilled(stash text) RETURNS integer LANGUAGE sql
RETURN coalesce(nullif(pg_catalog.current_setting(stash || '_parts', true), ''), '0')::integer;

-- One part, as an array literal.
CREATE FUNCTION hindsight.stashed(stash text, part integer) RETURNS text LANGUAGE sql
RETURN '{' || pg_catalog.substr(coalesce(pg_catalog.current_setting(stash || '_' || part::text, true), ''), 2) || '}';

CREATE FUNCTION hindsight.spill(stash text, keys text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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

-- Appends one key, given as an array literal of one element.
CREATE FUNCTION hindsight.stash(stash text, key text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  held pg_catalog.text := coalesce(pg_catalog.current_setting(stash || '_0', true), '');
BEGIN
  IF pg_catalog.octet_length(held) > 1000 THEN
    held := hindsight.spill(stash, held);
  END IF;
  RETURN pg_catalog.set_config(stash || '_0', held || ',' || pg_catalog.btrim(key, '{}'), true) IS NOT NULL;
END $$;


-- The watch: PostgreSQL's counters show writes that no statement's text does.

-- For each tracked table, the changed rows for which no key was stashed, and the files that hold it.
-- The counters include earlier and rolled-back work, so only a difference means anything.
CREATE FUNCTION hindsight.activity() RETURNS TABLE (id integer, source regclass, unnoted bigint, files text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
  RETURN QUERY
  WITH RECURSIVE member AS (
    SELECT t.id, t.source, t.source::oid AS relation FROM hindsight.tracking t WHERE t.ended_at IS NULL
    UNION ALL
    SELECT m.id, m.source, i.inhrelid FROM member m JOIN pg_inherits i ON i.inhparent = m.relation
  )
  SELECT m.id, m.source,
         sum(pg_stat_get_xact_tuples_inserted(m.relation) + pg_stat_get_xact_tuples_updated(m.relation)
             + pg_stat_get_xact_tuples_deleted(m.relation))::bigint
           - (SELECT sum(cardinality(hindsight.stashed('hindsight.written_' || m.id, part)::text[]))
              FROM generate_series(0, hindsight.spilled('hindsight.written_' || m.id)) AS part),
         string_agg(pg_relation_filenode(m.relation)::text, ' ' ORDER BY m.relation)
  FROM member m
  GROUP BY m.id, m.source;
END $$;

CREATE FUNCTION hindsight.watch() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF coalesce(current_setting('hindsight.baseline', true), '') = '' THEN
    PERFORM set_config('hindsight.baseline',
      coalesce(jsonb_object_agg(a.source::oid, jsonb_build_array(a.unnoted, a.files)), '{}')::text, true)
    FROM hindsight.activity() a;
  END IF;
END $$;

-- The tables that changed since the watch began in ways that their stashed keys do not explain.
-- A missing baseline went with a savepoint, and the writes with it, unless the caller expects one.
CREATE FUNCTION hindsight.unexplained(expected boolean)
RETURNS TABLE (id integer, source text, replaced boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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


-- A time in a FOR SYSTEM_TIME clause, for time columns without a zone: an instant is converted to
-- the table's zone, and a time without a zone stands as it is. Users' views depend on these.

CREATE FUNCTION hindsight.wall_time(at timestamp, zone text) RETURNS timestamp
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN at;

CREATE FUNCTION hindsight.wall_time(at date, zone text) RETURNS timestamp
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN at::timestamp;

CREATE FUNCTION hindsight.wall_time(at timestamptz, zone text) RETURNS timestamp
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN pg_catalog.timezone(zone, at);

CREATE FUNCTION hindsight.read_in_utc(at text) RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE SET TimeZone = 'UTC' RETURN at::timestamptz;

CREATE FUNCTION hindsight.read_elsewhere(at text) RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE SET TimeZone = '<+01>-1' RETURN at::timestamptz;

-- A string names an instant if it means the same in two zones. pgjdbc sends a java.sql.Date with the
-- JVM's offset after it, and that is still a date.
CREATE FUNCTION hindsight.wall_time(at text, zone text) RETURNS timestamp
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF at !~ '^\d+-\d\d-\d\d [+-][\d:]+$' AND hindsight.read_in_utc(at) = hindsight.read_elsewhere(at) THEN
    RETURN timezone(zone, at::timestamptz);
  END IF;
  RETURN at::timestamp;
END $$;

CREATE FUNCTION hindsight.wall_time(at varchar, zone text) RETURNS timestamp
LANGUAGE sql STABLE PARALLEL SAFE RETURN hindsight.wall_time(at::text, zone);


-- Exactly these rights, whatever the database's default privileges give or withhold.
SELECT hindsight.revoke_all(oid) FROM pg_class WHERE relnamespace = 'hindsight'::regnamespace AND relkind <> 'i';
GRANT SELECT ON hindsight.format, hindsight.tracking TO PUBLIC;
GRANT SELECT, INSERT, UPDATE ON hindsight.own_tracking TO PUBLIC;
GRANT USAGE ON SEQUENCE hindsight.tracking_id TO PUBLIC;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA hindsight TO PUBLIC;
