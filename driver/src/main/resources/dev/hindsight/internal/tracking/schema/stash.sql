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

-- Appends one key, given as an element of an array literal. It is plain SQL so that it is inlined.
CREATE FUNCTION hindsight.stash(stash text, key text) RETURNS boolean LANGUAGE sql
RETURN pg_catalog.set_config(stash || '_0', pg_catalog.concat(
  CASE WHEN pg_catalog.octet_length(pg_catalog.current_setting(stash || '_0', true)) > 1000
       THEN hindsight.spill(stash, pg_catalog.current_setting(stash || '_0'))
       ELSE pg_catalog.current_setting(stash || '_0', true) END,
  ',', key), true) IS NOT NULL;

CREATE FUNCTION hindsight.repeats(key text) RETURNS boolean LANGUAGE sql
RETURN CASE WHEN pg_catalog.current_setting('hindsight.last_key', true) = key THEN true
            ELSE pg_catalog.set_config('hindsight.last_key', key, true) IS NULL END;

CREATE FUNCTION hindsight.holds_keys(stash text) RETURNS boolean LANGUAGE sql
RETURN coalesce(pg_catalog.current_setting(stash || '_0', true), '') <> '';

-- Whether there are keys for a table, and all are those of rows that this transaction wrote.
CREATE FUNCTION hindsight.wrote_all(id text) RETURNS boolean LANGUAGE sql
RETURN hindsight.holds_keys('hindsight.written_' || id) AND NOT hindsight.holds_keys('hindsight.guessed_' || id)
  AND coalesce(pg_catalog.current_setting('hindsight.seen_' || id || '_0', true), '')
      IN ('', pg_catalog.current_setting('hindsight.written_' || id || '_0', true))
  AND coalesce(pg_catalog.current_setting('hindsight.seen_' || id || '_parts', true), '') = '';
