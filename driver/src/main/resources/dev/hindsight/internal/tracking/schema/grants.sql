-- Exactly these rights, whatever the database's default privileges give or withhold. It is a
-- function so that it can be run again, after a restore that left grants out.
CREATE FUNCTION hindsight.open_up() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  GRANT USAGE ON SCHEMA hindsight TO PUBLIC;
  PERFORM hindsight.revoke_all(oid) FROM pg_class
  WHERE relnamespace = 'hindsight'::regnamespace AND relkind IN ('r', 'v') AND relname !~ '_\d+$';
  GRANT SELECT ON hindsight.format, hindsight.tracking, hindsight.purges, hindsight.erasures TO PUBLIC;
  GRANT SELECT, INSERT, UPDATE ON hindsight.own_tracking, hindsight.own_purges TO PUBLIC;
END $$;

SELECT hindsight.open_up();
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA hindsight TO PUBLIC;
