-- Users' functions often name things without a schema, and PostgreSQL runs them, or reads them, whenever it plans a
-- query of a table that uses one. Hindsight's functions start with pg_catalog alone on their search_path, and take
-- the owner's path only for such a table. A writer's own path never counts.

-- Whether a query of the one relation, or a write to the other, reaches a function that looks names up by the path.
-- Either may be NULL. Declared IMMUTABLE so that it runs when its caller is planned, which a change of either causes.
CREATE OR REPLACE FUNCTION hindsight.needs_path_when_planned(queried regclass, written regclass) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN EXISTS (
    WITH RECURSIVE reached (catalog, object, runs) AS (
      VALUES ('pg_class'::regclass::oid, queried::oid, false), ('pg_class'::regclass, written, true)
      UNION
      SELECT next.*, r.runs OR next.classid = 'pg_rewrite'::regclass FROM reached r, LATERAL (
        -- What belongs to a relation. The checks of a partition can rule it out of a query.
        SELECT d.classid, d.objid FROM pg_depend d
        WHERE r.catalog = 'pg_class'::regclass AND d.refclassid = r.catalog AND d.refobjid = r.object
          AND (d.deptype IN ('a', 'i') OR d.classid = r.catalog)
          AND CASE d.classid
                WHEN 'pg_constraint'::regclass THEN (r.runs OR r.object <> queried)
                  AND EXISTS (SELECT FROM pg_constraint WHERE oid = d.objid AND contype = 'c' OFFSET 0)
                WHEN 'pg_trigger'::regclass THEN r.runs
                WHEN 'pg_attrdef'::regclass THEN r.runs
                WHEN 'pg_policy'::regclass THEN r.runs AND r.object <> written
                WHEN 'pg_rewrite'::regclass THEN d.deptype = 'i'
                ELSE d.classid IN ('pg_class'::regclass, 'pg_statistic_ext'::regclass) END
        UNION ALL
        -- What each of those uses.
        SELECT d.refclassid, d.refobjid FROM pg_depend d
        WHERE d.classid = r.catalog AND d.objid = r.object AND d.deptype = 'n'
          AND CASE d.refclassid
                WHEN 'pg_class'::regclass THEN r.runs AND r.catalog <> d.refclassid
                WHEN 'pg_type'::regclass THEN r.runs
                ELSE d.refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass) END
        UNION ALL
        SELECT k.tableoid, k.oid FROM pg_constraint k WHERE r.catalog = 'pg_type'::regclass AND k.contypid = r.object
      ) AS next
    )
    SELECT FROM reached r, LATERAL (SELECT * FROM pg_proc WHERE oid = r.object OFFSET 0) AS f JOIN pg_language l ON l.oid = f.prolang
    -- Of a function that does not run, the planner still reads the text if it is SQL.
    WHERE r.catalog = 'pg_proc'::regclass AND f.prosqlbody IS NULL
      AND (l.lanname = 'sql' OR r.runs AND l.lanname NOT IN ('internal', 'c'))
      AND NOT EXISTS (SELECT FROM unnest(f.proconfig) AS setting WHERE starts_with(setting, 'search_path=')));
END $$;

-- The schemas that a tracking's path_N names.
CREATE OR REPLACE FUNCTION hindsight.stored_path(tracking_id integer) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN ARRAY(
    SELECT name FROM pg_proc, regexp_matches(substring(proconfig[1] FROM '=(.*)'), '(?:"[^"]*")+|[^, ]+', 'g') AS word,
                     unnest(parse_ident(word[1])) AS name
    WHERE proname = ('path_' || tracking_id)::name AND pronamespace = 'hindsight'::regnamespace
      AND proowner = hindsight.history_owner(tracking_id) AND name NOT IN ('pg_catalog', 'pg_temp'));
END $$;

-- Those schemas, each with the roles that need not be kept from the history owner's rights, and whether any other
-- may create objects in it. The schema's owner counts among them, because it can replace whatever is there.
CREATE OR REPLACE FUNCTION hindsight.path_schemas(tracking_id integer, source regclass)
RETURNS TABLE (schema regnamespace, trusted oid[], is_open boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  SELECT n.oid::regnamespace, owners, EXISTS (
           SELECT FROM aclexplode(n.nspacl) AS a
           WHERE a.privilege_type = 'CREATE' AND (a.grantee = 0 OR NOT hindsight.acts_as_any(a.grantee, owners)))
  FROM unnest(hindsight.stored_path(tracking_id)) WITH ORDINALITY AS given (name, place)
  JOIN pg_namespace n ON n.nspname = given.name::name,
  LATERAL (SELECT ARRAY[hindsight.history_owner(tracking_id), relowner, n.nspowner] FROM pg_class WHERE oid = source) AS o (owners)
  ORDER BY place;
END $$;

CREATE OR REPLACE FUNCTION hindsight.acts_as_any(member oid, roles oid[]) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN EXISTS (SELECT FROM unnest(roles) AS role WHERE pg_has_role(member, role, 'MEMBER'));
END $$;

-- A function or an operator that another role has put into a schema, under the name of one that is on the path.
CREATE OR REPLACE FUNCTION hindsight.impostor(schema regnamespace, trusted oid[], path oid[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN (
    SELECT pg_describe_object(d.classid, d.objid, 0)
    FROM pg_depend d, LATERAL (
      SELECT proowner, proname FROM pg_proc WHERE d.classid = tableoid AND oid = d.objid AND prorettype <> 'trigger'::regtype
      UNION ALL
      SELECT oprowner, oprname FROM pg_operator WHERE d.classid = tableoid AND oid = d.objid OFFSET 0) AS own (role, name)
    WHERE d.refclassid = 'pg_namespace'::regclass AND d.refobjid = schema
      AND d.classid IN ('pg_proc'::regclass, 'pg_operator'::regclass) AND own.role <> ALL (trusted)
      AND CASE WHEN EXISTS (SELECT FROM pg_proc WHERE proname = own.name AND pronamespace = ANY (path) AND proowner <> own.role
                            UNION ALL
                            SELECT FROM pg_operator WHERE oprname = own.name AND oprnamespace = ANY (path) AND oprowner <> own.role)
               THEN NOT hindsight.acts_as_any(own.role, trusted) END
    LIMIT 1);
END $$;

-- The search_path for the functions that a tracked table uses. It leaves out a schema with an impostor. If it is
-- to be kept, it gives NULL instead, and also where one could appear.
CREATE OR REPLACE FUNCTION hindsight.owners_path(tracking_id integer, source regclass, kept boolean) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  searched oid[] := ARRAY(SELECT schema FROM hindsight.path_schemas(tracking_id, source)) || 'pg_catalog'::regnamespace;
  path text := 'pg_catalog';
  entry record;
BEGIN
  FOR entry IN SELECT *, hindsight.impostor(schema, trusted, searched) FROM hindsight.path_schemas(tracking_id, source) LOOP
    IF kept AND (entry.is_open OR entry.impostor IS NOT NULL) THEN
      RETURN NULL;
    ELSIF entry.impostor IS NULL THEN
      path := path || ', ' || entry.schema::text;
    ELSE
      RAISE WARNING USING
        MESSAGE = format('the functions that %s uses run without the schema %s, because another role''s %s could stand in for what they name',
                         source, entry.schema, entry.impostor),
        HINT = 'Drop or rename it, or give the functions a path of their own with ALTER FUNCTION ... SET search_path.';
    END IF;
  END LOOP;
  RETURN path || ', pg_temp';
END $$;

-- Declared IMMUTABLE for the same reason. A grant on any schema makes PostgreSQL plan every statement again.
CREATE OR REPLACE FUNCTION hindsight.path_when_planned(tracking_id integer, source regclass) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN hindsight.owners_path(tracking_id, source, true);
END $$;

-- The search_path for a function that queries one of a tracking's relations by dynamic SQL.
CREATE OR REPLACE FUNCTION hindsight.relation_path(tracking_id integer, relation regclass) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT hindsight.needs_path_when_planned(relation, NULL) THEN
    RETURN current_setting('search_path');
  END IF;
  RETURN hindsight.owners_path(tracking_id, (hindsight.entry(tracking_id)).period.source, false);
END $$;
