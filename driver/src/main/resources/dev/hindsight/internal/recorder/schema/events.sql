-- What has happened to a tracking, where neither its period nor PostgreSQL's catalogs show it. The kinds are
--   snapshot       SNAPSHOT has compared the table
--   catch-up due   writes through Hindsight may have no version until the next whole comparison
--   gap            changes were recorded late, or not at all
--   ended          the table and its history were both dropped directly
--   acknowledged   its owner knows that the tracking has ended
-- Rows are never updated, so that no commit waits for another's. Of each kind, a history keeps its latest.
CREATE TABLE IF NOT EXISTS hindsight.events (
  tracking_id integer NOT NULL,
  kind        text NOT NULL,
  cause       text,
  noted_at    timestamptz NOT NULL DEFAULT pg_catalog.clock_timestamp()
);
ALTER TABLE hindsight.events REPLICA IDENTITY FULL;
CREATE INDEX IF NOT EXISTS events_tracking_id ON hindsight.events (tracking_id);

-- The only way in which other roles write events: each, those of its own tables.
CREATE OR REPLACE VIEW hindsight.own_events WITH (security_barrier, check_option = cascaded) AS
SELECT ctid AS place, * FROM hindsight.events e
WHERE EXISTS (SELECT FROM hindsight.own_tracking t WHERE t.id = e.tracking_id OFFSET 0);

-- A tracking's id, and those of the other periods of its history.
CREATE OR REPLACE FUNCTION hindsight.ids_of_history(tracking_id integer) RETURNS integer[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN tracking_id || ARRAY(
    SELECT other.id FROM hindsight.periods p JOIN hindsight.periods other USING (history, installation)
    WHERE p.id = tracking_id AND p.history <> 0);
END $$;

-- It never waits, or fails a commit.
CREATE OR REPLACE FUNCTION hindsight.forget_events(tracking_id integer, kind text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  ids integer[];
BEGIN
  -- To read them would make SERIALIZABLE writers conflict.
  IF current_setting('transaction_isolation') = 'serializable' THEN
    RETURN;
  END IF;
  ids := hindsight.ids_of_history(tracking_id);
  DELETE FROM hindsight.own_events WHERE place = ANY (ARRAY(
    SELECT e.place FROM hindsight.own_events e
    WHERE e.tracking_id = ANY (ids) AND e.kind = forget_events.kind FOR UPDATE SKIP LOCKED));
EXCEPTION WHEN serialization_failure THEN
END $$;

-- For the history owner.
CREATE OR REPLACE FUNCTION hindsight.note_event(tracking_id integer, kind text, cause text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM hindsight.forget_events(tracking_id, kind);
  INSERT INTO hindsight.own_events (tracking_id, kind, cause)
  SELECT t.id, note_event.kind, note_event.cause FROM hindsight.own_tracking t WHERE t.id = note_event.tracking_id LIMIT 1;
END $$;

-- Any role may say so, as any may have a table compared whole. The new row is one that a comparison which is under
-- way cannot see, and so cannot take for done.
CREATE OR REPLACE FUNCTION hindsight.note_catch_up_due(ids integer[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF current_setting('transaction_read_only')::boolean THEN
    RETURN;
  ELSIF current_setting('transaction_isolation') = 'read committed' THEN
    DELETE FROM hindsight.events WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM hindsight.events WHERE tracking_id = ANY (ids) AND kind = 'catch-up due' FOR UPDATE SKIP LOCKED));
  END IF;
  INSERT INTO hindsight.events (tracking_id, kind)
  SELECT DISTINCT id, 'catch-up due' FROM unnest(ids) AS id WHERE hindsight.history_owner(id) IS NOT NULL;
END $$;

-- For record_N, after a whole comparison that has written this many versions of rows.
CREATE OR REPLACE FUNCTION hindsight.note_comparison(tracking_id integer, rows bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF current_setting('hindsight.finder', true) = 'SNAPSHOT' THEN
    PERFORM hindsight.note_event(tracking_id, 'snapshot', NULL);
    PERFORM hindsight.note_event(tracking_id, 'gap', format('SNAPSHOT found %s row(s) that were written without a version', rows))
    WHERE rows > 0 AND NOT hindsight.has_captured_keys('hindsight.written_' || tracking_id);
  END IF;
END $$;

-- For record_N, whose functions no longer match their table. If the change is undone, only the event shows what they missed.
CREATE OR REPLACE FUNCTION hindsight.report_mismatch(tracking_id integer, source_name text, schema_match text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  t CONSTANT hindsight.periods := (hindsight.entry(tracking_id)).period;
BEGIN
  PERFORM hindsight.warn_or_refuse(
    format('%s was altered directly, and %s until its owner runs: %s', source_name,
           CASE schema_match WHEN 'broken' THEN 'is not recorded' ELSE 'may be recorded only in part' END, hindsight.repair_command(t)),
    format('%s was altered directly, so its writes %s', source_name,
           CASE schema_match WHEN 'broken' THEN 'would not be recorded' ELSE 'may be recorded only in part' END),
    format('Have its owner run %s. The view hindsight.tables tells more.', hindsight.repair_without(t, hindsight.lost_columns(t))));
  PERFORM hindsight.note_catch_up_due(ARRAY[tracking_id]);
END $$;

-- For record_N, under the timestamp strategy.
CREATE OR REPLACE FUNCTION hindsight.report_stale_rows(tracking_id integer, source_name text, rows bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM hindsight.warn_or_refuse(
    format('%s changed row(s) of %s got no version, because updated_at did not advance', rows, source_name),
    format('%s changed row(s) of %s would get no version, because updated_at did not advance', rows, source_name),
    format('Give each changed row a later updated_at, or have the owner run ALTER TABLE %s SET SYSTEM VERSIONING (strategy = ''check'').', source_name));
  PERFORM hindsight.note_event(tracking_id, 'gap', 'a changed row got no version, because its updated_at did not advance')
  WHERE current_setting('transaction_isolation') <> 'serializable';
END $$;
