-- Statements that Hindsight leaves alone (Planner).

-- Reading the present.
SELECT * FROM plans WHERE id = 1;
> passes through

SELECT plan_count() FROM cheap_plans;
> passes through

COPY plans TO STDOUT;
> passes through

-- Writing a table that is not tracked.
INSERT INTO notes VALUES (1, 1, 'hello') RETURNING id;
> passes through

-- EXPLAIN without ANALYZE writes nothing.
EXPLAIN UPDATE plans SET price = 1;
> passes through

-- Hindsight's words mean nothing in a string or a comment.
SELECT 'plans FOR SYSTEM_TIME ALL' /* DELETE FROM plans */;
> passes through

-- PostgreSQL reports its own errors.
DELETE FROM no_such_table;
> passes through

SELEKT 1;
> passes through

-- The session follows transactions, settings and new tables, so it must hear of these.
BEGIN;
> sends it unchanged

COMMIT;
> sends it unchanged

SET search_path = app;
> sends it unchanged

SELECT set_config('search_path', 'app', false);
> sends it unchanged

CREATE TABLE drafts (id integer);
> sends it unchanged
