--- What is left of a table's functions once its period has ended. Other processes call them until they learn of
--- the change, and must lose nothing.
---
---   id          the ended period's
---   successor   the id of the period that replaces it; empty if the tracking has ended

-- Where a restore brings the real function back, its text parameter wins over varchar.
CREATE FUNCTION hindsight.capture_${id}(varchar, anyelement) RETURNS boolean LANGUAGE sql AS 'SELECT true';
GRANT EXECUTE ON FUNCTION hindsight.capture_${id} TO PUBLIC;

CREATE OR REPLACE FUNCTION hindsight.record_${id}(whole boolean, instant timestamptz DEFAULT NULL, locks_only boolean DEFAULT false)
RETURNS bigint[] LANGUAGE plpgsql AS $body$
BEGIN
  ${if successor}
  -- No keys were captured, so the table is compared whole.
  RETURN hindsight.record_${successor}(true, instant, locks_only);
  ${else}
  RETURN NULL;
  ${end}
END
$body$;
