-- MERGE and COPY FROM capture their keys too.

-- From PostgreSQL 17 on, MERGE has RETURNING.
MERGE INTO plans USING notes ON plans.id = notes.plan_id WHEN MATCHED THEN DELETE;
> sends:
>   WITH hindsight_written AS (
>     MERGE INTO plans USING notes ON plans.id = notes.plan_id WHEN MATCHED
>       THEN DELETE RETURNING hindsight.capture_1('written', ROW(plans.id))
>   )
>   SELECT count(*)
>   FROM hindsight_written
> captures the keys of: plans
> reply: COUNT_AS_ROW

-- The condition of each UPDATE sees the key that a row had.
-- given: count by tag
MERGE INTO plans p USING notes n ON p.id = n.plan_id
WHEN MATCHED AND n.id > 0 OR p.price = 0 THEN UPDATE SET id = n.id
WHEN MATCHED THEN UPDATE SET name = n.body;
> sends:
>   MERGE INTO plans p USING notes n ON p.id = n.plan_id WHEN MATCHED AND (n.id > 0 OR p.price = 0)
>     AND hindsight.capture_1('seen', ROW(p.id)) THEN UPDATE SET id = n.id WHEN MATCHED
>     AND hindsight.capture_1('seen', ROW(p.id)) THEN UPDATE SET name = n.body
>   RETURNING hindsight.capture_1('written', ROW(p.id))
> captures the keys of: plans
> reply: EXTRA_ROWS

-- Only the rows that it deletes cascade.
-- given: count by tag
MERGE INTO accounts a USING notes n ON a.id = n.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (n.id);
> sends:
>   MERGE INTO accounts a USING notes n ON a.id = n.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED
>     THEN INSERT VALUES (n.id)
>   RETURNING hindsight.capture_2('written', ROW(a.id)) AND CASE merge_action() WHEN 'DELETE'
>     THEN (
>       SELECT count(hindsight.capture_3('guessed', ROW(hindsight_child_1.account_id, hindsight_child_1.num))) >= 0
>       FROM public.orders AS hindsight_child_1
>       WHERE hindsight_child_1.account_id = a.id
>     )
>     ELSE true END
> captures the keys of: accounts, orders
> row-counter check, because of: a foreign key to public.accounts
> reply: EXTRA_ROWS

-- As on an earlier PostgreSQL, a MERGE into this table cannot return its keys.
MERGE INTO events USING notes ON false WHEN NOT MATCHED THEN INSERT VALUES (notes.id);
> sends it unchanged
> row-counter check, because of: MERGE

-- given: generated keys
MERGE INTO plans USING notes ON false WHEN NOT MATCHED THEN INSERT VALUES (notes.id);
> sends it unchanged
> row-counter check, because of: a MERGE that was asked for generated keys

-- COPY captures in its WHERE, after the user's own condition.
COPY plans FROM STDIN;
> sends:
>   COPY plans FROM STDIN WHERE hindsight.capture_1('written', ROW(plans.id))
> captures the keys of: plans

COPY plans (name) FROM STDIN WITH (FORMAT csv, FREEZE) WHERE name <> '' OR price > 0;
> sends:
>   COPY plans (name)
>   FROM STDIN WITH (FORMAT csv, FREEZE)
>   WHERE (name <> '' OR price > 0) AND hindsight.capture_1('written', ROW(plans.id))
> captures the keys of: plans

-- WHERE comes before the triggers.
COPY stock FROM STDIN;
> sends it unchanged
> row-counter check, because of: log_change, which a write to public.stock runs, or COPY, where a trigger, a generated column or a foreign server may set the key
> may leave checks or triggers for the commit

COPY notes FROM STDIN;
> sends it unchanged
