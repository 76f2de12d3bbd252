-- The row-counter check (Planner, KeyCapture). Some statements can write tracked rows whose keys cannot be captured. They
-- are sent unchanged. The commit compares PostgreSQL's row counters with the captured keys, and compares a table whole
-- with its history if they disagree.

-- These statements have no place for the capture.
TRUNCATE plans;
> sends it unchanged
> row-counter check, because of: TRUNCATE

CALL reprice();
> sends it unchanged
> row-counter check, because of: CALL

-- A function that writes, according to its source.
SELECT reprice(1);
> sends it unchanged
> row-counter check, because of: reprice

-- A trigger that writes. The statement's own rows are still captured.
INSERT INTO stock VALUES ('a', 1);
> sends:
>   INSERT INTO stock VALUES ('a', 1) RETURNING hindsight.capture_6('written', ROW(stock.sku))
> captures the keys of: stock
> row-counter check, because of: log_change, which a write to public.stock runs
> reply: EXTRA_ROWS
> may leave checks or triggers for the commit

-- A view passes the write on.
UPDATE cheap_plans SET name = 'cheap';
> sends it unchanged
> row-counter check, because of: a write to public.cheap_plans, which passes it on

-- Capturing would need a right that the role does not have.
UPDATE salaries SET grade = 2;
> sends it unchanged
> row-counter check, because of: a role that may not read its key

-- RETURNING would bring the SELECT policies into force, and so change which rows are written.
UPDATE documents SET body = '';
> sends it unchanged
> row-counter check, because of: a write that row-level security would treat otherwise if it returned keys

-- WHERE CURRENT OF takes no further condition that could capture the old key.
UPDATE plans SET id = 2 WHERE CURRENT OF cur;
> sends it unchanged
> row-counter check, because of: WHERE CURRENT OF, which hides a changed key

-- The table's functions cannot be called until they are repaired.
DELETE FROM altered WHERE id = 1;
> sends it unchanged
> row-counter check, because of: a write while its tracking needs repair

-- With stale facts, any write may set off a trigger or a foreign key that the planner does not know of.
-- given: stale facts
INSERT INTO notes VALUES (1, 1, 'hello');
> sends it unchanged
> row-counter check, because of: stale facts

-- A plain query cannot.
-- given: stale facts
SELECT * FROM notes;
> passes through

-- A cursor WITH HOLD would write after the commit has recorded.
DECLARE cur CURSOR WITH HOLD FOR SELECT reprice(1);
> error 0A000: a cursor WITH HOLD runs its query inside COMMIT, too late to record what reprice may write
>   Hint: Leave WITH HOLD out, or select into a temporary table first.
