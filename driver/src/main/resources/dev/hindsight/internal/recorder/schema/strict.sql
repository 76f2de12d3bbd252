-- The setting hindsight.strict makes an error of whatever would leave a history incomplete or wrong. StrictMode does
-- the same in Java.
CREATE OR REPLACE FUNCTION hindsight.is_strict() RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  value CONSTANT text := coalesce(nullif(current_setting('hindsight.strict', true), ''), 'off');
BEGIN
  IF value !~* '^\s*(t|tr|tru|true|y|ye|yes|on|1|f|fa|fal|fals|false|n|no|of|off|0)\s*$' THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('"%s" is not a value for hindsight.strict, which requires a Boolean value', value),
      HINT = 'Give it on or off, in the place where it was set: the session, the connection''s options, the role or the database.';
  END IF;
  RETURN value::boolean;
END $$;

-- Gives the warning, if there is one. Under hindsight.strict it raises an error instead.
CREATE OR REPLACE FUNCTION hindsight.warn_or_refuse(warning text, cause text, remedy text) RETURNS void
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF hindsight.is_strict() THEN
    RAISE object_not_in_prerequisite_state USING MESSAGE = cause || ', and hindsight.strict is on', HINT = remedy;
  ELSIF warning IS NOT NULL THEN
    RAISE WARNING USING MESSAGE = warning;
  END IF;
END $$;
