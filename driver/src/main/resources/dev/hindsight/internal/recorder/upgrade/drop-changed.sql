-- CREATE OR REPLACE cannot rename a parameter, so a function that an earlier revision made with another goes first.
DO $$
DECLARE
  changed regprocedure;
BEGIN
  FOR changed IN
    SELECT oid FROM pg_catalog.pg_proc
    WHERE pronamespace = 'hindsight'::regnamespace
      AND proname IN ('has_same_owner', 'renamed_from', 'resolve') AND proargnames && '{keeper, shape}'
  LOOP
    EXECUTE pg_catalog.format('DROP FUNCTION %s', changed);
  END LOOP;
END $$;
