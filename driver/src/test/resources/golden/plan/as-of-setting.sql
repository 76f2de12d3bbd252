-- The setting hindsight.as_of (AsOfSetting). Every tracked table is read as if it had a clause with the setting's value.

-- A table that is not tracked is read as it is now.
-- given: as_of
SELECT p.name, n.body FROM plans p JOIN notes n ON n.plan_id = p.id;
> sends:
>   SELECT p.name, n.body
>   FROM LATERAL (
>     SELECT h.id, h.name
>     FROM (
>       SELECT (SELECT CAST((pg_catalog.current_setting('hindsight.as_of')) AS timestamptz)) AS t1,
>         NOT EXISTS (SELECT FROM plans WHERE false) AS permitted
>     ) AS period,
>       public.plans_snapshot AS h
>     WHERE period.permitted AND h.dbt_valid_from <= period.t1
>       AND (COALESCE(h.dbt_valid_to, 'infinity') >= period.t1 AND h.dbt_valid_to IS DISTINCT FROM period.t1)
>       AND (
>         SELECT hindsight.refuse_purged(p.history, p.before::text)
>         FROM hindsight.purges AS p
>         WHERE p.history = 'public.plans_snapshot'::regclass AND p.before > period.t1
>       ) IS NULL
>   ) AS p
>   JOIN notes n ON n.plan_id = p.id
> must not write tracked tables
> reads the past of plans at hindsight.as_of

-- A table's own clause wins.
-- given: as_of
SELECT name FROM plans FOR SYSTEM_TIME ALL;
> sends:
>   SELECT name
>   FROM (
>     SELECT h.name
>     FROM (SELECT NOT EXISTS (SELECT FROM plans WHERE false) AS permitted) AS period, public.plans_snapshot AS h
>     WHERE period.permitted AND h.dbt_valid_from < COALESCE(h.dbt_valid_to, 'infinity')
>   ) AS plans
> must not write tracked tables

-- A view is replaced by its query.
-- given: as_of
SELECT name FROM cheap_plans;
> sends:
>   SELECT name
>   FROM (
>     SELECT id, name
>     FROM LATERAL (
>       SELECT h.id, h.name, h.price
>       FROM (
>         SELECT (SELECT CAST((pg_catalog.current_setting('hindsight.as_of')) AS timestamptz)) AS t1,
>           NOT EXISTS (SELECT FROM public.plans WHERE false) AS permitted
>       ) AS period,
>         public.plans_snapshot AS h
>       WHERE period.permitted AND h.dbt_valid_from <= period.t1
>         AND (COALESCE(h.dbt_valid_to, 'infinity') >= period.t1 AND h.dbt_valid_to IS DISTINCT FROM period.t1)
>         AND (
>           SELECT hindsight.refuse_purged(p.history, p.before::text)
>           FROM hindsight.purges AS p
>           WHERE p.history = 'public.plans_snapshot'::regclass AND p.before > period.t1
>         ) IS NULL
>     ) AS plans
>     WHERE price < 10
>   ) AS cheap_plans
> must not write tracked tables
> reads the past of plans at hindsight.as_of

-- COPY of a table becomes COPY of a query.
-- given: as_of
COPY plans TO STDOUT;
> sends:
>   COPY (
>     SELECT id, name, price
>     FROM LATERAL (
>       SELECT h.id, h.name, h.price
>       FROM (
>         SELECT (SELECT CAST((pg_catalog.current_setting('hindsight.as_of')) AS timestamptz)) AS t1,
>           NOT EXISTS (SELECT FROM plans WHERE false) AS permitted
>       ) AS period,
>         public.plans_snapshot AS h
>       WHERE period.permitted AND h.dbt_valid_from <= period.t1
>         AND (COALESCE(h.dbt_valid_to, 'infinity') >= period.t1 AND h.dbt_valid_to IS DISTINCT FROM period.t1)
>         AND (
>           SELECT hindsight.refuse_purged(p.history, p.before::text)
>           FROM hindsight.purges AS p
>           WHERE p.history = 'public.plans_snapshot'::regclass AND p.before > period.t1
>         ) IS NULL
>     ) AS plans
>   ) TO STDOUT
> must not write tracked tables
> reads the past of plans at hindsight.as_of

-- Functions, partitions and DO blocks see the present, and the client is warned.
-- given: as_of
SELECT plan_count() FROM events_2024;
> sends it unchanged
> must not write tracked tables
> warning: events_2024 has no past, and may show tracked rows as they are now
> warning: plan_count has no past, and may show tracked rows as they are now

-- given: as_of
DO $$ BEGIN PERFORM 1; END $$;
> sends it unchanged
> row-counter check, because of: DO
> may change the schema
> must not write tracked tables
> warning: a DO block has no past, and sees tracked rows as they are now

-- A stored query is left alone, as it will outlive the setting.
-- given: as_of
CREATE VIEW plan_names AS SELECT name FROM plans;
> sends it unchanged
> must not write tracked tables

-- Other tables can be written, and tracked ones cannot.
-- given: as_of
INSERT INTO notes SELECT id, id, name FROM plans;
> sends:
>   INSERT INTO notes
>   SELECT id, id, name
>   FROM LATERAL (
>     SELECT h.id, h.name
>     FROM (
>       SELECT (SELECT CAST((pg_catalog.current_setting('hindsight.as_of')) AS timestamptz)) AS t1,
>         NOT EXISTS (SELECT FROM plans WHERE false) AS permitted
>     ) AS period,
>       public.plans_snapshot AS h
>     WHERE period.permitted AND h.dbt_valid_from <= period.t1
>       AND (COALESCE(h.dbt_valid_to, 'infinity') >= period.t1 AND h.dbt_valid_to IS DISTINCT FROM period.t1)
>       AND (
>         SELECT hindsight.refuse_purged(p.history, p.before::text)
>         FROM hindsight.purges AS p
>         WHERE p.history = 'public.plans_snapshot'::regclass AND p.before > period.t1
>       ) IS NULL
>   ) AS plans
> must not write tracked tables
> reads the past of plans at hindsight.as_of

-- given: as_of
UPDATE plans SET price = 0;
> error 25006: cannot write the tracked table public.plans while hindsight.as_of is set
>   Hint: Run SET hindsight.as_of = '' first, or use a connection without asOf.

-- given: as_of
RESTORE TABLE plans TO SYSTEM_TIME '2024-01-01';
> error 25006: cannot run RESTORE TABLE while hindsight.as_of is set
>   Hint: Run SET hindsight.as_of = '' first, or use a connection without asOf.

-- A write that the text does not show is refused after it has run. That is too late if it commits by itself.
-- given: as_of
SELECT reprice(1);
> sends it unchanged
> row-counter check, because of: reprice
> must not write tracked tables

-- given: as_of
CALL nightly();
> error 25006: cannot run a write that commits by itself while hindsight.as_of is set
>   Hint: Run SET hindsight.as_of = '' first, or use a connection without asOf.
