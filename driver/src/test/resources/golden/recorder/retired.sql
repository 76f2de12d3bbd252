-- Where a restore brings the real function back, its text parameter wins over varchar.
CREATE FUNCTION hindsight.capture_1(varchar, anyelement) RETURNS boolean LANGUAGE sql AS 'SELECT true';
GRANT EXECUTE ON FUNCTION hindsight.capture_1 TO PUBLIC;

CREATE OR REPLACE FUNCTION hindsight.record_1(whole boolean, instant timestamptz DEFAULT NULL, locks_only boolean DEFAULT false)
RETURNS bigint[] LANGUAGE plpgsql AS $body$
BEGIN
  -- No keys were captured, so the table is compared whole.
  RETURN hindsight.record_2(true, instant, locks_only);
END
$body$;
