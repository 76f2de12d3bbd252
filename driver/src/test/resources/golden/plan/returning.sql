-- RETURNING and generated keys (Returning). The client must get exactly the columns that it asked for.

-- The capture becomes one more column at the end, which the front end hides.
UPDATE plans SET price = 12 WHERE id = 1 RETURNING name, price;
> sends:
>   UPDATE plans SET price = 12
>   WHERE id = 1
>   RETURNING name, price, hindsight.capture_1('written', ROW(plans.id)) AS hindsight_captured
> captures the keys of: plans
> reply: EXTRA_COLUMN

DELETE FROM plans RETURNING *;
> sends:
>   DELETE FROM plans RETURNING *, hindsight.capture_1('written', ROW(plans.id)) AS hindsight_captured
> captures the keys of: plans
> reply: EXTRA_COLUMN

-- pgjdbc would add a RETURNING list for generated keys, so the planner adds it first.
-- given: generated keys
INSERT INTO plans (name) VALUES ('basic');
> sends:
>   INSERT INTO plans (name) VALUES ('basic')
>   RETURNING id, hindsight.capture_1('written', ROW(plans.id)) AS hindsight_captured
> captures the keys of: plans
> reply: EXTRA_COLUMN

-- The statement's own list wins, as it does in pgjdbc.
-- given: generated keys
INSERT INTO plans (name) VALUES ('basic') RETURNING name;
> sends:
>   INSERT INTO plans (name) VALUES ('basic')
>   RETURNING name, hindsight.capture_1('written', ROW(plans.id)) AS hindsight_captured
> captures the keys of: plans
> reply: EXTRA_COLUMN

-- Other SQL reads the columns of a write inside WITH, perhaps by a star, so none can be added. The capture goes inside
-- the first entry, which keeps its name, type and value.
WITH gone AS (DELETE FROM plans RETURNING id, name) SELECT * FROM gone;
> sends:
>   WITH gone AS (DELETE FROM plans RETURNING (SELECT id WHERE hindsight.capture_1('written', ROW(plans.id))), name)
>   SELECT *
>   FROM gone
> captures the keys of: plans

-- With only a star, it goes into an expression that yields the row. PostgreSQL evaluates that once for each column, so
-- hindsight.repeats skips all but the first time.
WITH gone AS (DELETE FROM plans RETURNING *) SELECT * FROM gone;
> sends:
>   WITH gone AS (
>     DELETE FROM plans
>     RETURNING (
>       CASE WHEN hindsight.repeats(pg_catalog.record_send(ROW(1, plans.id))::text)
>         OR hindsight.capture_1('written', ROW(plans.id)) THEN plans.* END
>     ).*
>   )
>   SELECT *
>   FROM gone
> captures the keys of: plans

-- A star over a join has room for neither, and the row-counter check takes over.
WITH gone AS (DELETE FROM plans USING notes WHERE plans.id = plan_id RETURNING *) SELECT count(*) FROM gone;
> sends it unchanged
> row-counter check, because of: a write whose RETURNING * has no room for keys

-- This star is not the table's, and PostgreSQL must get to say so.
WITH gone AS (DELETE FROM plans RETURNING elsewhere.plans.*) TABLE gone;
> sends it unchanged
> row-counter check, because of: a write whose RETURNING * has no room for keys
