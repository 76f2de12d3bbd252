-- Format 1 of the schema "hindsight": what all tracked tables of a database share.
-- The objects of a single table end in its tracking id, and are generated.

CREATE TABLE hindsight.format (version integer NOT NULL);
INSERT INTO hindsight.format VALUES (1);

-- One row for each period in which a table was tracked with one shape and one set of options.
-- A change of either ends the row and starts another that replaces it.
CREATE TABLE hindsight.tracking (
  id               integer PRIMARY KEY,
  replaces         integer,
  started_at       timestamptz,        -- NULL until its first comparison commits
  ended_at         timestamptz,
  source           regclass NOT NULL,
  history          regclass NOT NULL,
  options          jsonb NOT NULL,
  continued        boolean NOT NULL,   -- the history table was made by somebody else
  is_view          boolean NOT NULL,   -- only SNAPSHOT records it
  complete         boolean NOT NULL,   -- its settings leave no delete and no column out
  key_columns      text[] NOT NULL,    -- the columns that the key is made from
  key_is_plain     boolean NOT NULL,   -- and it is those columns as they are
  key_is_primary   boolean NOT NULL,   -- unique_key was left to its default
  key_index        text NOT NULL,      -- see hindsight.key_index
  valid_from_type  text NOT NULL,
  valid_to_type    text NOT NULL,
  open_end         text,               -- the value of dbt_valid_to_current
  marks_deletes    boolean NOT NULL,   -- the history has dbt_is_deleted
  history_index    text,               -- a name: a restore makes indexes after it loads this table
  index_definition text,
  -- What the generated functions were written for.
  source_name      text NOT NULL,
  history_name     text NOT NULL,
  source_shape     text[] NOT NULL,
  history_shape    text[] NOT NULL,
  column_names     text[] NOT NULL,
  column_since     integer[] NOT NULL, -- for each, the first id under which its values are whole
  -- Numbers tell a renamed column from a new one. A restore changes them, and the oid with them.
  column_numbers   integer[] NOT NULL,
  source_oid       oid NOT NULL,
  shared_access    text                -- the hindsight.access that the history last copied
);
CREATE UNIQUE INDEX tracking_source ON hindsight.tracking (source) WHERE ended_at IS NULL;
CREATE UNIQUE INDEX tracking_history ON hindsight.tracking (history) WHERE ended_at IS NULL;

-- Not a sequence, which would change the client's lastval(). The lock keeps the id until the commit.
CREATE FUNCTION hindsight.next_id() RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  candidate integer := (SELECT coalesce(max(id), 0) + 1 FROM hindsight.tracking);
BEGIN
  -- The number is "hind" in ASCII.
  WHILE NOT pg_try_advisory_xact_lock(1751740004, candidate) OR to_regproc('hindsight.record_' || candidate) IS NOT NULL LOOP
    candidate := candidate + 1;
  END LOOP;
  RETURN candidate;
END $$;

-- The only way in which other roles write the catalog: each, the rows of its own tables.
CREATE VIEW hindsight.own_tracking WITH (security_barrier, check_option = cascaded) AS
SELECT * FROM hindsight.tracking t
WHERE pg_catalog.pg_has_role(coalesce(
  (SELECT relowner FROM pg_catalog.pg_class WHERE oid = t.source),
  (SELECT min(proowner) FROM pg_catalog.pg_proc
   WHERE proname = ('record_' || t.id)::name AND pronamespace = 'hindsight'::regnamespace),
  (SELECT nspowner FROM pg_catalog.pg_namespace WHERE nspname = 'hindsight')), 'USAGE');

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

-- Takes that right back from the roles that own nothing here any more, so that they can be dropped.
CREATE FUNCTION hindsight.dismiss() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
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
