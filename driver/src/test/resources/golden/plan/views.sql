-- The past of a view (ViewExpansion). It is the view's present query over the past of its tables, so the query takes the
-- view's place and the clause moves to each tracked table in it.

SELECT name FROM cheap_plans FOR SYSTEM_TIME AS OF $1;
> sends:
>   SELECT name
>   FROM (
>     WITH hindsight_period AS (SELECT ($1) AS t1)
>     SELECT *
>     FROM (
>       SELECT id, name
>       FROM LATERAL (
>         SELECT h.id, h.name, h.price
>         FROM (
>           SELECT (SELECT CAST(((SELECT t1 FROM hindsight_period)) AS timestamptz)) AS t1,
>             NOT EXISTS (SELECT FROM public.plans WHERE false) AS permitted
>         ) AS period,
>           public.plans_snapshot AS h
>         WHERE period.permitted AND h.dbt_valid_from <= period.t1
>           AND (COALESCE(h.dbt_valid_to, 'infinity') >= period.t1 AND h.dbt_valid_to IS DISTINCT FROM period.t1)
>           AND (
>             SELECT hindsight.refuse_purged(p.history, p.before::text)
>             FROM hindsight.purges AS p
>             WHERE p.history = 'public.plans_snapshot'::regclass AND p.before > period.t1
>           ) IS NULL
>       ) AS plans
>       WHERE price < 10
>     ) AS past
>   ) AS cheap_plans
> reads the past of plans at a time that the text does not show

-- A function in the view reads the present, and the client is warned.
SELECT * FROM plan_totals FOR SYSTEM_TIME AS OF $1;
> sends:
>   SELECT *
>   FROM (
>     WITH hindsight_period AS (SELECT ($1) AS t1)
>     SELECT *
>     FROM (
>       SELECT max(price) AS price, public.plan_count()
>       FROM LATERAL (
>         SELECT h.price
>         FROM (
>           SELECT (SELECT CAST(((SELECT t1 FROM hindsight_period)) AS timestamptz)) AS t1,
>             NOT EXISTS (SELECT FROM public.plans WHERE false) AS permitted
>         ) AS period,
>           public.plans_snapshot AS h
>         WHERE period.permitted AND h.dbt_valid_from <= period.t1
>           AND (COALESCE(h.dbt_valid_to, 'infinity') >= period.t1 AND h.dbt_valid_to IS DISTINCT FROM period.t1)
>           AND (
>             SELECT hindsight.refuse_purged(p.history, p.before::text)
>             FROM hindsight.purges AS p
>             WHERE p.history = 'public.plans_snapshot'::regclass AND p.before > period.t1
>           ) IS NULL
>       ) AS plans
>     ) AS past
>   ) AS plan_totals
> reads the past of plans at a time that the text does not show
> warning: plan_count has no past, and may show tracked rows as they are now

-- A view has no versions to list.
SELECT * FROM cheap_plans FOR SYSTEM_TIME ALL;
> error 0A000: the view cheap_plans has no versions of its own, so it can be read only AS OF a time
>   Hint: Use AS OF, or put the clause on the tables under it.
