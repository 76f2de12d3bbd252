-- Key capture (KeyCapture, FewRows). A write to a tracked table calls a function for each row that it writes. The
-- function stores the row's key in a transaction-local setting, and the commit records versions for those keys.

-- The call goes into RETURNING. A few rows come back where the client expects a count, and the front end counts them.
INSERT INTO plans VALUES (1, 'basic', 9), (2, 'pro', 29);
> sends:
>   INSERT INTO plans VALUES (1, 'basic', 9), (2, 'pro', 29) RETURNING hindsight.capture_1('written', ROW(plans.id))
> captures the keys of: plans
> reply: EXTRA_ROWS

-- A write that picks its row by the key also returns few rows.
UPDATE plans SET price = 12 WHERE id = 1;
> sends:
>   UPDATE plans SET price = 12 WHERE id = 1 RETURNING hindsight.capture_1('written', ROW(plans.id))
> captures the keys of: plans
> reply: EXTRA_ROWS

DELETE FROM plans WHERE id = 1;
> sends:
>   DELETE FROM plans WHERE id = 1 RETURNING hindsight.capture_1('written', ROW(plans.id))
> captures the keys of: plans
> reply: EXTRA_ROWS

-- A write that may touch many rows is counted in the database, so that one row comes back.
UPDATE plans SET price = price * 1.1;
> sends:
>   WITH hindsight_written AS (
>     UPDATE plans SET price = price * 1.1 RETURNING hindsight.capture_1('written', ROW(plans.id))
>   )
>   SELECT count(*)
>   FROM hindsight_written
> captures the keys of: plans
> reply: COUNT_AS_ROW

INSERT INTO plans SELECT id, body, 0 FROM notes;
> sends:
>   WITH hindsight_written AS (
>     INSERT INTO plans SELECT id, body, 0 FROM notes RETURNING hindsight.capture_1('written', ROW(plans.id))
>   )
>   SELECT count(*)
>   FROM hindsight_written
> captures the keys of: plans
> reply: COUNT_AS_ROW

-- A function in a single row of VALUES may return a set.
INSERT INTO plans VALUES (generate_series(1, 1000), 'trial', 0);
> sends:
>   WITH hindsight_written AS (
>     INSERT INTO plans VALUES (generate_series(1, 1000), 'trial', 0)
>     RETURNING hindsight.capture_1('written', ROW(plans.id))
>   )
>   SELECT count(*)
>   FROM hindsight_written
> captures the keys of: plans
> reply: COUNT_AS_ROW

-- A client that reads the count from the command tag needs the statement to stay an UPDATE.
-- given: count by tag
UPDATE plans SET price = price * 1.1;
> sends:
>   UPDATE plans SET price = price * 1.1 RETURNING hindsight.capture_1('written', ROW(plans.id))
> captures the keys of: plans
> reply: EXTRA_ROWS

-- A key of several columns, and an alias.
DELETE FROM orders AS o WHERE o.account_id = 1 AND o.num = 2;
> sends:
>   DELETE FROM orders AS o
>   WHERE o.account_id = 1 AND o.num = 2
>   RETURNING hindsight.capture_3('written', ROW(o.account_id, o.num))
> captures the keys of: orders
> reply: EXTRA_ROWS

-- A join can multiply the rows, so naming the key is not enough to make them few.
DELETE FROM plans USING notes WHERE plans.id = notes.plan_id;
> sends:
>   WITH hindsight_written AS (
>     DELETE FROM plans USING notes
>     WHERE plans.id = notes.plan_id
>     RETURNING hindsight.capture_1('written', ROW(plans.id))
>   )
>   SELECT count(*)
>   FROM hindsight_written
> captures the keys of: plans
> reply: COUNT_AS_ROW

-- RETURNING shows only the new key. If the key may change, WHERE captures the old one.
UPDATE plans SET id = 2 WHERE id = 1 OR name = 'basic';
> sends:
>   WITH hindsight_written AS (
>     UPDATE plans SET id = 2
>     WHERE (id = 1 OR name = 'basic') AND hindsight.capture_1('seen', ROW(plans.id))
>     RETURNING hindsight.capture_1('written', ROW(plans.id))
>   )
>   SELECT count(*)
>   FROM hindsight_written
> captures the keys of: plans
> reply: COUNT_AS_ROW

UPDATE plans SET id = id + 100;
> sends:
>   WITH hindsight_written AS (
>     UPDATE plans SET id = id + 100
>     WHERE hindsight.capture_1('seen', ROW(plans.id))
>     RETURNING hindsight.capture_1('written', ROW(plans.id))
>   )
>   SELECT count(*)
>   FROM hindsight_written
> captures the keys of: plans
> reply: COUNT_AS_ROW

-- An upsert is captured as an INSERT is.
INSERT INTO plans VALUES (1, 'basic', 9) ON CONFLICT (id) DO UPDATE SET price = excluded.price;
> sends:
>   INSERT INTO plans VALUES (1, 'basic', 9) ON CONFLICT (id) DO UPDATE SET price = excluded.price
>   RETURNING hindsight.capture_1('written', ROW(plans.id))
> captures the keys of: plans
> reply: EXTRA_ROWS

-- Its DO UPDATE can change the key too.
INSERT INTO plans VALUES (1, 'basic', 9) ON CONFLICT (name) DO UPDATE SET id = excluded.id;
> sends:
>   INSERT INTO plans VALUES (1, 'basic', 9) ON CONFLICT (name) DO UPDATE SET id = excluded.id
>   WHERE hindsight.capture_1('seen', ROW(plans.id))
>   RETURNING hindsight.capture_1('written', ROW(plans.id))
> captures the keys of: plans
> reply: EXTRA_ROWS

-- A trigger can change the key although the statement does not assign it.
UPDATE stock SET amount = 0 WHERE sku = 'a';
> sends:
>   UPDATE stock SET amount = 0
>   WHERE (sku = 'a') AND hindsight.capture_6('seen', ROW(stock.sku))
>   RETURNING hindsight.capture_6('written', ROW(stock.sku))
> captures the keys of: stock
> row-counter check, because of: log_change, which a write to public.stock runs
> reply: EXTRA_ROWS
> may leave checks or triggers for the commit

-- A write to a partition is captured for the tracked table above it.
DELETE FROM events_2024 WHERE id = 1;
> sends:
>   DELETE FROM events_2024 WHERE id = 1 RETURNING hindsight.capture_9('written', ROW(events_2024.id))
> captures the keys of: events
> reply: EXTRA_ROWS

-- The statement's own WITH stays at the top level.
WITH old AS (SELECT plan_id FROM notes) DELETE FROM plans WHERE id IN (TABLE old);
> sends:
>   WITH old AS (SELECT plan_id FROM notes),
>     hindsight_written AS (
>       DELETE FROM plans WHERE id IN (TABLE old) RETURNING hindsight.capture_1('written', ROW(plans.id))
>     )
>   SELECT count(*)
>   FROM hindsight_written
> captures the keys of: plans
> reply: COUNT_AS_ROW

-- Each write inside WITH is captured.
WITH gone AS (DELETE FROM orders WHERE total = 0) UPDATE plans SET price = 0 WHERE id = 1;
> sends:
>   WITH gone AS (
>     DELETE FROM orders WHERE total = 0 RETURNING hindsight.capture_3('written', ROW(orders.account_id, orders.num))
>   ) UPDATE plans SET price = 0
>   WHERE id = 1
>   RETURNING hindsight.capture_1('written', ROW(plans.id))
> captures the keys of: orders, plans
> reply: EXTRA_ROWS

-- Parameters stay where they are, and in their order.
-- given: placeholders
UPDATE plans SET id = ?, price = ? WHERE id = ?;
> sends:
>   UPDATE plans SET id = ?, price = ?
>   WHERE (id = ?) AND hindsight.capture_1('seen', ROW(plans.id))
>   RETURNING hindsight.capture_1('written', ROW(plans.id))
> captures the keys of: plans
> reply: EXTRA_ROWS

-- EXPLAIN ANALYZE runs the write.
EXPLAIN ANALYZE UPDATE plans SET price = 1;
> sends:
>   EXPLAIN ANALYZE UPDATE plans SET price = 1 RETURNING hindsight.capture_1('written', ROW(plans.id))
> captures the keys of: plans

-- Row-level security: this write reads a column, so the SELECT policies apply with or without RETURNING.
UPDATE documents SET body = '' WHERE id = 1;
> sends:
>   UPDATE documents SET body = '' WHERE id = 1 RETURNING hindsight.capture_7('written', ROW(documents.id))
> captures the keys of: documents
> reply: EXTRA_ROWS
