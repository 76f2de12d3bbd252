---   revision               StoredSchema.REVISION
---   functions, relations   the names of all that the other files create, with a space between each two

-- Which revision of format 2 this is, and what belongs to it. While any of that is missing, the schema counts as
-- incomplete. Clients read this text from pg_proc, where they need no right and see what their snapshot sees.
CREATE OR REPLACE FUNCTION hindsight.contents(OUT revision integer, OUT functions text, OUT relations text)
LANGUAGE sql IMMUTABLE AS $$ SELECT ${revision}, '${functions}', '${relations}' $$;
