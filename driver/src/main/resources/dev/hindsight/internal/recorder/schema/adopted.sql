--- Objects with lower oids are PostgreSQL's own.
${define first_user_oid}16384${end}

-- An adopted history keeps its owner, so the table's owner cannot alter it. That owner therefore leaves a
-- SECURITY DEFINER function beside it, which calls this one. It takes no SQL, and runs no code of the caller's.
CREATE OR REPLACE FUNCTION hindsight.alter_history(history regclass, action text, name text, argument text, collation_name text)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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
      IF argument::regtype::oid < ${first_user_oid} AND (SELECT atttypid < ${first_user_oid} FROM pg_attribute WHERE attrelid = history AND attname = name) THEN
        EXECUTE format('ALTER TABLE %1$s ALTER %2$I TYPE %3$s%4$s USING %2$I::%3$s', history, name, argument, collate_clause);
      ELSIF argument::regtype = 'text'::regtype THEN
        EXECUTE format('ALTER TABLE %1$s ALTER %2$I TYPE text%3$s USING CASE WHEN num_nulls(%2$I) = 0 THEN concat(%2$I) END',
                       history, name, collate_clause);
      ELSE
        RAISE insufficient_privilege USING MESSAGE = format('must be owner of %s to convert %I to %s', history, name, type);
      END IF;
  END CASE;
END $$;
