--- How many bytes part 0 holds before it spills, and how many each other part does.
${define first_part_size}1000${end}
${define part_size}250000${end}

-- Captured keys: those that a transaction touched, kept in its local settings so that they roll back with
-- savepoints and never travel to the client. Each table has three lists, whose names end in its id:
--   hindsight.written_N   the keys of rows that were inserted, updated or deleted
--   hindsight.seen_N      the keys that rows had before an update
--   hindsight.guessed_N   the keys of rows that a foreign key's action should reach, or whose past was erased
-- A setting is copied whole on every append, so keys go to a short part 0, which spills into parts 1, 2, ...

CREATE OR REPLACE FUNCTION hindsight.last_part(list text) RETURNS integer LANGUAGE sql
RETURN coalesce(nullif(pg_catalog.current_setting(list || '_parts', true), ''), '0')::integer;

-- One part, as an array literal.
CREATE OR REPLACE FUNCTION hindsight.captured_keys(list text, part integer) RETURNS text LANGUAGE sql
RETURN '{' || pg_catalog.substr(coalesce(pg_catalog.current_setting(list || '_' || part::text, true), ''), 2) || '}';

CREATE OR REPLACE FUNCTION hindsight.spill_keys(list text, keys text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  part integer := greatest(hindsight.last_part(list), 1);
  held text := coalesce(current_setting(list || '_' || part, true), '');
BEGIN
  IF octet_length(held) > ${part_size} THEN
    part := part + 1;
    held := '';
  END IF;
  PERFORM set_config(list || '_' || part, held || keys, true),
          set_config(list || '_parts', part::text, true);
  RETURN '';
END $$;

-- Appends one key, given as an element of an array literal. It is plain SQL so that it is inlined.
CREATE OR REPLACE FUNCTION hindsight.capture_key(list text, key text) RETURNS boolean LANGUAGE sql
RETURN pg_catalog.set_config(list || '_0', pg_catalog.concat(
  CASE WHEN pg_catalog.octet_length(pg_catalog.current_setting(list || '_0', true)) > ${first_part_size}
       THEN hindsight.spill_keys(list, pg_catalog.current_setting(list || '_0'))
       ELSE pg_catalog.current_setting(list || '_0', true) END,
  ',', key), true) IS NOT NULL;

CREATE OR REPLACE FUNCTION hindsight.forget_parts(list text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM set_config(list || '_' || part, '', true) FROM generate_series(1, hindsight.last_part(list)) AS part;
  RETURN set_config(list || '_parts', '', true);
END $$;

-- Empties a list.
CREATE OR REPLACE FUNCTION hindsight.forget_keys(list text) RETURNS text LANGUAGE sql
RETURN pg_catalog.set_config(
  list || '_0', CASE WHEN pg_catalog.current_setting(list || '_parts', true) <> '' THEN hindsight.forget_parts(list) ELSE '' END, true);

-- Whether the last call in this transaction had the same key.
CREATE OR REPLACE FUNCTION hindsight.repeats(key text) RETURNS boolean LANGUAGE sql
RETURN CASE WHEN pg_catalog.current_setting('hindsight.last_key', true) = key THEN true
            ELSE pg_catalog.set_config('hindsight.last_key', key, true) IS NULL END;

CREATE OR REPLACE FUNCTION hindsight.has_captured_keys(list text) RETURNS boolean LANGUAGE sql
RETURN coalesce(pg_catalog.current_setting(list || '_0', true), '') <> '';

-- Whether there are keys for a table, and all are those of rows that this transaction wrote.
CREATE OR REPLACE FUNCTION hindsight.wrote_all(id text) RETURNS boolean LANGUAGE sql
RETURN hindsight.has_captured_keys('hindsight.written_' || id) AND NOT hindsight.has_captured_keys('hindsight.guessed_' || id)
  AND coalesce(pg_catalog.current_setting('hindsight.seen_' || id || '_0', true), '')
      IN ('', pg_catalog.current_setting('hindsight.written_' || id || '_0', true))
  AND coalesce(pg_catalog.current_setting('hindsight.seen_' || id || '_parts', true), '') = '';

-- The same where part 0 is known to have keys, and whether no other part has. Each call costs time on every commit.
CREATE OR REPLACE FUNCTION hindsight.wrote_first_part(id text) RETURNS boolean LANGUAGE sql
RETURN greatest(
  pg_catalog.current_setting('hindsight.written_' || id || '_parts', true),
  pg_catalog.current_setting('hindsight.guessed_' || id || '_0', true),
  pg_catalog.current_setting('hindsight.seen_' || id || '_parts', true),
  nullif(pg_catalog.current_setting('hindsight.seen_' || id || '_0', true),
         pg_catalog.current_setting('hindsight.written_' || id || '_0', true)),
  '' COLLATE "C") = '';

-- Makes hindsight.wrote_all false, and so keeps a table's recorder off the fast path, at no cost to other commits.
-- The list 'seen' has the same keys as before, but looks as if it had spilled.
CREATE OR REPLACE FUNCTION hindsight.leave_fast_path(tracking_id integer) RETURNS text LANGUAGE sql
RETURN pg_catalog.set_config('hindsight.seen_' || tracking_id::text || '_parts',
                             hindsight.last_part('hindsight.seen_' || tracking_id::text)::text, true);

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
