-- Where a restore brings the real function back, its text parameter wins over varchar.
CREATE FUNCTION hindsight.note_1(varchar, anyelement) RETURNS boolean LANGUAGE sql AS 'SELECT true';
GRANT EXECUTE ON FUNCTION hindsight.note_1 TO PUBLIC;

CREATE OR REPLACE FUNCTION hindsight.record_1(whole boolean, instant timestamptz DEFAULT NULL, gates_only boolean DEFAULT false)
RETURNS bigint[] LANGUAGE plpgsql AS $body$
BEGIN
  RETURN NULL;
END
$body$;
