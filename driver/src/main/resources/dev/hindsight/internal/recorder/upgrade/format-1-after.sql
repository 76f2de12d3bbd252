-- A dump gave a dropped table's regclass as a bare number, which may be any table's after the restore.
-- So a restored row counts for a table only if that has its name.
INSERT INTO hindsight.periods (
  id, replaces, started_at, ended_at, options, owner, continued, is_view, complete, key_columns, key_is_plain,
  key_is_primary, key_index, valid_from_type, valid_to_type, open_end, marks_deletes, history_index, index_definition,
  recorder, source_name, history_name, source_shape, history_shape, column_names, column_since, erased_at,
  source, history, source_oid, column_numbers)
SELECT id, replaces, started_at, ended_at, options, pg_catalog.pg_get_userbyid(hindsight.history_owner(id)), continued, is_view,
       complete, key_columns, key_is_plain, key_is_primary, key_index, valid_from_type, valid_to_type, open_end,
       marks_deletes, history_index, index_definition,
       hindsight.recorder(id), source_name, history_name, shapes.source, shapes.history, column_names, column_since,
       (SELECT max(e.erased_at) FROM hindsight.erasure_log_format_one e WHERE e.source = t.source AND e.live_keys > 0),
       CASE WHEN t.source = source_oid OR t.source = hindsight.relation(source_name) THEN t.source::oid ELSE 0 END,
       CASE WHEN t.source = source_oid OR t.history = hindsight.relation(history_name)
                 OR hindsight.layout(t.history) @> shapes.history THEN t.history::oid ELSE 0 END,
       source_oid, column_numbers
FROM hindsight.tracking_format_one t,
     LATERAL (SELECT ARRAY(SELECT replace(unnest(source_shape), '"', '')),
                     ARRAY(SELECT replace(unnest(history_shape), '"', ''))) AS shapes (source, history);

INSERT INTO hindsight.purge_horizons
SELECT (pg_catalog.pg_identify_object('pg_catalog.pg_class'::regclass, history, 0)).identity, before, history, hindsight.installation()
FROM hindsight.purges_format_one
WHERE history IN (SELECT history FROM hindsight.periods) AND pg_catalog.pg_table_is_visible(history) IS NOT NULL;

-- The functions of format 1 write this view, with ON CONFLICT.
CREATE TABLE hindsight.keyed_purge_horizons (PRIMARY KEY (history)) INHERITS (hindsight.purge_horizons);
CREATE VIEW hindsight.own_purges WITH (security_barrier, check_option = cascaded) AS
SELECT history, before FROM hindsight.keyed_purge_horizons p
WHERE EXISTS (
  SELECT FROM pg_catalog.pg_class c
  WHERE c.oid = hindsight.relation(p.history) AND pg_catalog.pg_has_role(c.relowner, 'USAGE'));
SELECT hindsight.reset_grants();

INSERT INTO hindsight.erasure_log
SELECT erased_at, coalesce((SELECT source_name FROM hindsight.periods p WHERE p.source = e.source ORDER BY id DESC LIMIT 1), table_name),
       table_name, role, actor, keys, live_keys, versions
FROM hindsight.erasure_log_format_one e;

-- A table stays if a user's view reads it. Every view that holds FOR SYSTEM_TIME reads the purges.
DO $$
DECLARE
  name text;
BEGIN
  FOREACH name IN ARRAY '{tracking, erasure_log, purges}'::text[] LOOP
    BEGIN
      EXECUTE 'DROP TABLE hindsight.' || name || '_format_one';
    EXCEPTION WHEN dependent_objects_still_exist THEN
    END;
  END LOOP;
  IF pg_catalog.to_regclass('hindsight.purges_format_one') IS NOT NULL THEN
    CREATE FUNCTION hindsight.copy_horizon() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $copy$
    BEGIN
      IF TG_TABLE_SCHEMA = 'hindsight' AND TG_TABLE_NAME LIKE '%purge_horizons' AND to_regclass('hindsight.purges_format_one') IS NOT NULL THEN
        INSERT INTO hindsight.purges_format_one SELECT history, NEW.before FROM hindsight.relation(NEW.history) AS history WHERE history IS NOT NULL
        ON CONFLICT (history) DO UPDATE SET before = greatest(purges_format_one.before, excluded.before);
      END IF;
      RETURN NULL;
    END $copy$;
    CREATE TRIGGER copy_horizon AFTER INSERT OR UPDATE ON hindsight.purge_horizons
    FOR EACH ROW EXECUTE FUNCTION hindsight.copy_horizon();
    CREATE TRIGGER copy_horizon AFTER INSERT OR UPDATE ON hindsight.keyed_purge_horizons
    FOR EACH ROW EXECUTE FUNCTION hindsight.copy_horizon();
  END IF;
END $$;

SELECT hindsight.declare(id), hindsight.update_coverage(id, NULL, false) FROM hindsight.intact_periods
WHERE pg_catalog.pg_has_role(hindsight.history_owner(id), 'USAGE') AND hindsight.schema_match(id) <> 'broken';
