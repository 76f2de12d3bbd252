-- DELETE HISTORY and ERASE HISTORY (DmlCommands). Each expands to a call of one of the table's functions.

-- The function gives the number of versions that it removed, which the client gets as a count.
DELETE HISTORY FROM plans BEFORE SYSTEM_TIME '2024-01-01';
> sends:
>   SELECT hindsight.purge_1(t1) FROM (SELECT CAST(('2024-01-01') AS timestamptz) AS t1) AS given
> reply: COUNT_AS_ROW

-- The time is converted for a history without a time zone.
DELETE HISTORY FROM rates BEFORE SYSTEM_TIME $1;
> sends:
>   SELECT hindsight.purge_5(timezone('UTC', t1)) FROM (SELECT hindsight.wall_time(($1), 'UTC') AS t1) AS given
> reply: COUNT_AS_ROW

-- The condition picks keys from the versions and from the live rows. The function captures those keys by itself.
ERASE HISTORY FROM plans WHERE name = 'secret';
> sends:
>   SELECT *
>   FROM hindsight.erase_1(
>     ARRAY(
>       SELECT DISTINCT ROW(id)::hindsight.key_1
>       FROM (
>         SELECT id, name, price, dbt_valid_from, dbt_valid_to
>         FROM public.plans_snapshot
>         UNION ALL
>         SELECT id, name, price, NULL, NULL
>         FROM plans
>       ) AS plans
>       WHERE (name = 'secret')
>     ),
>       dry_run => false
>   )
> captures the keys of: plans

ERASE HISTORY FROM orders WHERE account_id = $1 DRY RUN;
> sends:
>   SELECT *
>   FROM hindsight.erase_3(
>     ARRAY(
>       SELECT DISTINCT ROW(account_id, num)::hindsight.key_3
>       FROM (
>         SELECT account_id, num, total, dbt_valid_from, dbt_valid_to
>         FROM public.orders_snapshot
>         UNION ALL
>         SELECT account_id, num, total, NULL, NULL
>         FROM orders
>       ) AS orders
>       WHERE (account_id = $1)
>     ),
>       dry_run => true
>   )
> captures the keys of: orders

-- Only the owner may remove versions.
DELETE HISTORY FROM documents BEFORE SYSTEM_TIME '2024-01-01';
> error 42501: must be owner of table public.documents to run DELETE HISTORY
>   Hint: Run the statement as its owner, or as a member of that role.
