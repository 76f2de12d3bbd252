-- The stash: keys that a transaction touched, kept in its local settings so that they roll back with
-- savepoints and never travel to the client. A setting is copied whole on every append, so keys go
-- to a short part 0, which spills into parts 1, 2, ...

CREATE OR REPLACE FUNCTION hindsight.spilled(stash text) RETURNS integer LANGUAGE sql
RETURN coalesce(nullif(pg_catalog.current_setting(stash || '_parts', true), ''), '0')::integer;

-- One part, as an array literal.
CREATE OR REPLACE FUNCTION hindsight.stashed(stash text, part integer) RETURNS text LANGUAGE sql
RETURN '{' || pg_catalog.substr(coalesce(pg_catalog.current_setting(stash || '_' || part::text, true), ''), 2) || '}';

CREATE OR REPLACE FUNCTION hindsight.spill(stash text, keys text) RETURNS text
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
CREATE OR REPLACE FUNCTION hindsight.stash(stash text, key text) RETURNS boolean LANGUAGE sql
RETURN pg_catalog.set_config(stash || '_0', pg_catalog.concat(
  CASE WHEN pg_catalog.octet_length(pg_catalog.current_setting(stash || '_0', true)) > 1000
       THEN hindsight.spill(stash, pg_catalog.current_setting(stash || '_0'))
       ELSE pg_catalog.current_setting(stash || '_0', true) END,
  ',', key), true) IS NOT NULL;

CREATE OR REPLACE FUNCTION hindsight.repeats(key text) RETURNS boolean LANGUAGE sql
RETURN CASE WHEN pg_catalog.current_setting('hindsight.last_key', true) = key THEN true
            ELSE pg_catalog.set_config('hindsight.last_key', key, true) IS NULL END;

CREATE OR REPLACE FUNCTION hindsight.holds_keys(stash text) RETURNS boolean LANGUAGE sql
RETURN coalesce(pg_catalog.current_setting(stash || '_0', true), '') <> '';

-- Whether there are keys for a table, and all are those of rows that this transaction wrote.
CREATE OR REPLACE FUNCTION hindsight.wrote_all(id text) RETURNS boolean LANGUAGE sql
RETURN hindsight.holds_keys('hindsight.written_' || id) AND NOT hindsight.holds_keys('hindsight.guessed_' || id)
  AND coalesce(pg_catalog.current_setting('hindsight.seen_' || id || '_0', true), '')
      IN ('', pg_catalog.current_setting('hindsight.written_' || id || '_0', true))
  AND coalesce(pg_catalog.current_setting('hindsight.seen_' || id || '_parts', true), '') = '';

-- A key holds an enum by its label, which ALTER TYPE can change while the key waits. Given the labels as they
-- are now, or NULL, this tells whether they have differed in this transaction.
CREATE OR REPLACE FUNCTION hindsight.labels_changed(id text, labels text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  earlier text := nullif(current_setting('hindsight.labels_' || id, true), '');
BEGIN
  IF earlier IS DISTINCT FROM labels AND labels IS NOT NULL THEN
    earlier := set_config('hindsight.labels_' || id, CASE WHEN earlier IS NULL THEN labels ELSE 'changed' END, true);
  END IF;
  RETURN earlier IS NOT DISTINCT FROM 'changed';
END $$;
