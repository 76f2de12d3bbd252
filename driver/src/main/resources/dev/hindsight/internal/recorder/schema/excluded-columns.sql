-- What the option exclude_cols needs beyond a table's own functions.

-- The columns that an option lists. It spells each as an identifier, with commas between them.
CREATE OR REPLACE FUNCTION hindsight.listed_columns(options jsonb, option text) RETURNS name[]
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT ARRAY(SELECT (parse_ident(item[1]))[1]::name
               FROM regexp_matches(options ->> option, '(?:"[^"]*")+|[^", ]+', 'g') AS item)
$$;

-- A column that only its WITH CHECK reads counts too, because PostgreSQL does not keep the two apart.
CREATE OR REPLACE FUNCTION hindsight.policy_reads(policy oid, columns name[]) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT EXISTS (
    SELECT FROM pg_policy p
    JOIN pg_depend d ON d.classid = p.tableoid AND d.objid = p.oid AND d.refclassid = 'pg_class'::regclass AND d.refobjid = p.polrelid
    JOIN pg_attribute a ON a.attrelid = p.polrelid AND a.attnum = d.refobjsubid
    WHERE p.oid = policy AND a.attname = ANY (columns))
$$;

-- For RESTORE, when a row that it inserts again has no value for an excluded column that must have one. A trigger
-- may still give it one.
CREATE OR REPLACE FUNCTION hindsight.require_default(source regclass, column_name text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = source AND pg_get_triggerdef(oid) ~ ' BEFORE INSERT .* FOR EACH ROW ') THEN
    RAISE not_null_violation USING
      MESSAGE = format('RESTORE cannot insert the deleted rows of %s again, because %I is in exclude_cols, takes no NULL and has no default',
                       source, column_name),
      HINT = format('Give it a value for those rows: ALTER TABLE %s ALTER %I SET DEFAULT ... You can drop that default afterwards.',
                    source, column_name);
  END IF;
  RETURN true;
END $$;
