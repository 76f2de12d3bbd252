-- Foreign keys' actions (Cascades). They run when the statement ends, so RETURNING can still look up the rows that they
-- will reach. The lookup only spares a whole comparison: the row-counter check finds whatever it misses.

-- ON DELETE CASCADE.
DELETE FROM accounts WHERE id = 1;
> sends:
>   DELETE FROM accounts
>   WHERE id = 1
>   RETURNING hindsight.capture_2('written', ROW(accounts.id))
>     AND (
>       SELECT count(hindsight.capture_3('guessed', ROW(hindsight_child_1.account_id, hindsight_child_1.num))) >= 0
>       FROM public.orders AS hindsight_child_1
>       WHERE hindsight_child_1.account_id = accounts.id
>     )
> captures the keys of: accounts, orders
> row-counter check, because of: a foreign key to public.accounts
> reply: EXTRA_ROWS

-- ON DELETE SET NULL, from a table that is not tracked itself.
DELETE FROM labels WHERE id = 1;
> sends:
>   WITH hindsight_written AS (
>     DELETE FROM labels
>     WHERE id = 1
>     RETURNING (
>       SELECT count(hindsight.capture_4('guessed', ROW(hindsight_child_1.id))) >= 0
>       FROM public.folders AS hindsight_child_1
>       WHERE hindsight_child_1.label_id = labels.id
>     )
>   )
>   SELECT count(*)
>   FROM hindsight_written
> captures the keys of: folders
> row-counter check, because of: a foreign key to public.labels
> reply: COUNT_AS_ROW

-- A table that refers to itself is searched recursively.
DELETE FROM folders WHERE id = 1;
> sends:
>   DELETE FROM folders
>   WHERE id = 1
>   RETURNING hindsight.capture_4('written', ROW(folders.id))
>     AND (
>       WITH RECURSIVE hindsight_child_1_tree AS (
>         SELECT hindsight_child_1.id
>         FROM public.folders AS hindsight_child_1
>         WHERE hindsight_child_1.parent_id = folders.id
>         UNION
>         SELECT hindsight_child_1.id
>         FROM hindsight_child_1_tree, public.folders AS hindsight_child_1
>         WHERE hindsight_child_1.parent_id = hindsight_child_1_tree.id
>       )
>       SELECT count(hindsight.capture_4('guessed', ROW(hindsight_child_1.id))) >= 0
>       FROM hindsight_child_1_tree AS hindsight_child_1
>     )
> captures the keys of: folders
> row-counter check, because of: a foreign key to public.folders
> reply: EXTRA_ROWS

-- ON UPDATE CASCADE. WHERE remembers where the old row is, and RETURNING reads it to find the children. Their keys
-- change too, so both the old and the new ones are captured.
UPDATE accounts SET id = 2 WHERE id = 1;
> sends:
>   UPDATE accounts SET id = 2
>   WHERE (id = 1) AND hindsight.capture_2('seen', ROW(accounts.id))
>     AND set_config(
>       'hindsight.old_table', accounts.tableoid::text, true
>     ) || set_config('hindsight.old_row', accounts.ctid::text, true) IS NOT NULL
>   RETURNING hindsight.capture_2('written', ROW(accounts.id))
>     AND (
>       SELECT count(
>         (
>           SELECT count(
>             hindsight.capture_3('guessed', ROW(CAST(accounts.id AS integer), hindsight_child_1.num))
>               AND hindsight.capture_3('seen', ROW(hindsight_child_1.account_id, hindsight_child_1.num))
>           ) >= 0
>           FROM public.orders AS hindsight_child_1
>           WHERE hindsight_child_1.account_id = hindsight_old.id AND (hindsight_old.id IS DISTINCT FROM accounts.id)
>         )
>       ) >= 0
>       FROM public.accounts AS hindsight_old
>       WHERE hindsight_old.tableoid = nullif(current_setting('hindsight.old_table', true), '')::oid
>         AND hindsight_old.ctid = nullif(current_setting('hindsight.old_row', true), '')::tid
>         AND (hindsight_old.id IS DISTINCT FROM accounts.id)
>     )
> captures the keys of: accounts, orders
> row-counter check, because of: a foreign key to public.accounts
> reply: EXTRA_ROWS

-- With a join, the row that WHERE saw last need not be the one that is written, so the children are not looked up.
UPDATE accounts SET id = notes.id FROM notes WHERE notes.body = email;
> sends:
>   WITH hindsight_written AS (
>     UPDATE accounts SET id = notes.id
>     FROM notes
>     WHERE (notes.body = email) AND hindsight.capture_2('seen', ROW(accounts.id))
>     RETURNING hindsight.capture_2('written', ROW(accounts.id))
>   )
>   SELECT count(*)
>   FROM hindsight_written
> captures the keys of: accounts
> row-counter check, because of: a foreign key to public.accounts
> reply: COUNT_AS_ROW

-- No foreign key acts on this column.
UPDATE accounts SET email = 'a@example.com' WHERE id = 1;
> sends:
>   UPDATE accounts SET email = 'a@example.com'
>   WHERE id = 1
>   RETURNING hindsight.capture_2('written', ROW(accounts.id))
> captures the keys of: accounts
> reply: EXTRA_ROWS
