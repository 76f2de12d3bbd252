${use common}

-- It is never called. Its setting keeps the path for hindsight.owners_path, and for the next tracking period.
CREATE FUNCTION hindsight.path_${id}() RETURNS void LANGUAGE sql SET search_path = ${owners_path} AS '';
