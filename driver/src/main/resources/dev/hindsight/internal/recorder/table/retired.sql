--- What is left of a table's functions once its period has ended. Other processes call them until they learn of
--- the change, and must lose nothing.
---
---   id          the ended period's
---   successor   the id of the period that replaces it; empty if the tracking has ended
---   key_fields  key.f1, key.f2... for each column of the key, if the successor captures the same; otherwise empty

-- Where a restore brings the real function back, its text parameter wins over varchar.
${if key_fields}
CREATE FUNCTION hindsight.capture_${id}(varchar, anyelement) RETURNS boolean LANGUAGE plpgsql AS $body$
DECLARE
  key record := $2;
BEGIN
  RETURN hindsight.capture_${successor}($1::pg_catalog.text, ROW(${key_fields}));
END
$body$;
${else}
CREATE FUNCTION hindsight.capture_${id}(varchar, anyelement) RETURNS boolean LANGUAGE sql AS 'SELECT true';
${end}
GRANT EXECUTE ON FUNCTION hindsight.capture_${id} TO PUBLIC;

CREATE OR REPLACE FUNCTION hindsight.record_${id}(whole boolean, instant timestamptz DEFAULT NULL, locks_only boolean DEFAULT false)
RETURNS bigint[] LANGUAGE plpgsql AS $body$
BEGIN
  ${if key_fields}
  -- The successor does not know the keys that this transaction captured before it ended the period.
  RETURN hindsight.record_${successor}(
    whole OR hindsight.has_captured_keys('hindsight.written_${id}') OR hindsight.has_captured_keys('hindsight.guessed_${id}'),
    instant, locks_only);
  ${else}
  ${if successor}
  -- No keys were captured, so the table is compared whole.
  RETURN hindsight.record_${successor}(true, instant, locks_only);
  ${else}
  RETURN NULL;
  ${end}
  ${end}
END
$body$;
