CREATE TABLE plans (id int PRIMARY KEY, name text, tags jsonb CHECK (tags ? 'a')) WITH SYSTEM VERSIONING;
INSERT INTO plans VALUES (1, 'basic');
> count 1
SELECT id, name FROM plans FOR SYSTEM_TIME ALL;
> id | name
> 1 | basic
CREATE TABLE IF NOT EXISTS plans (id int PRIMARY KEY) WITH SYSTEM VERSIONING;
CREATE TABLE plans (id int PRIMARY KEY) WITH SYSTEM VERSIONING;
> error 42P07: relation "plans" already exists

-- The clause takes options, and may stand before or after PostgreSQL's own. A unique column is a key too.
CREATE TABLE sales (code text NOT NULL UNIQUE) WITH SYSTEM VERSIONING (history_table = past_sales) PARTITION BY LIST (code);
CREATE TABLE copy AS SELECT id, name FROM plans FOR SYSTEM_TIME AS OF now() WITH SYSTEM VERSIONING WITH (unique_key = 'id');
> warning: no index of public.copy covers (id), so each commit that writes it scans it
SELECT id, name FROM copy FOR SYSTEM_TIME ALL;
> id | name
> 1 | basic

-- Without its history, the table is not made.
CREATE TABLE keyless (a int UNIQUE) WITH SYSTEM VERSIONING;
> error 42P10: public.keyless has no primary key to tell its rows apart by
>   Hint: Add a primary key, or name the key: WITH (unique_key = 'column').
CREATE TABLE keyless (a int) WITH SYSTEM VERSIONING (unique_key = 'b');
> error 42703: unique_key names b, which is no column of public.keyless
>   Hint: Did you mean a? The choices are a.
CREATE TABLE keyless (a int) WITH SYSTEM VERSIONING (unique_key);
> error 42601: syntax error at line 1, column 64: expected "=", but found ")"
>   Hint: Write CREATE TABLE t (...) WITH SYSTEM VERSIONING [(option = 'value', ...)].
CREATE TEMP TABLE keyless (a int PRIMARY KEY) WITH SYSTEM VERSIONING;
> error 42809: a temporary or foreign table cannot have system versioning
>   Hint: Make it an ordinary table, or leave WITH SYSTEM VERSIONING out.
BEGIN; CREATE TABLE keyless (a int PRIMARY KEY) WITH SYSTEM VERSIONING; ROLLBACK;
SELECT to_regclass('keyless') AS made, to_regclass('keyless_snapshot') AS history;
> made | history
> NULL | NULL

-- IF NOT EXISTS leaves what exists as it is.
CREATE TABLE plain (id int PRIMARY KEY);
CREATE TABLE IF NOT EXISTS plain (id int PRIMARY KEY) WITH SYSTEM VERSIONING;
> warning: public.plain already exists, and stays without system versioning. To track it, run: ALTER TABLE public.plain ADD SYSTEM VERSIONING
ALTER TABLE plain ADD SYSTEM VERSIONING IF NOT EXISTS WITH (hard_deletes = 'ignore');
ALTER TABLE plain ADD SYSTEM VERSIONING IF NOT EXISTS WITH (hard_deletes = 'new_record');
ALTER TABLE plain ADD SYSTEM VERSIONING IF NOT EXISTS WITH (hard_deletes = 'ignor');
> error 22023: "ignor" is not a value of hard_deletes
>   Hint: Did you mean ignore? The choices are invalidate, ignore, new_record.
SELECT source, history, options ->> 'unique_key' AS key, options ->> 'hard_deletes' AS hard_deletes FROM hindsight.tracking ORDER BY source_name;
> source | history | key | hard_deletes
> copy | copy_snapshot | id | NULL
> plain | plain_snapshot | id | ignore
> plans | plans_snapshot | id | NULL
> sales | past_sales | code | NULL

-- A table that is made again goes on with its history.
DROP TABLE plans; CREATE TABLE plans (id int PRIMARY KEY, name text) WITH SYSTEM VERSIONING; INSERT INTO plans VALUES (1, 'plus');
> count 1
> warning: a tracked table was dropped. Its past stays in public.plans_snapshot, which another table can adopt: ADD SYSTEM VERSIONING WITH (history_table = 'public.plans_snapshot')
SELECT id, name FROM plans FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from;
> id | name
> 1 | basic
> 1 | plus
