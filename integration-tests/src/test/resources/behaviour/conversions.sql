-- Migrations keep the past true.
CREATE TABLE b (id int PRIMARY KEY, amount int, at timestamp, unit text, code text);
INSERT INTO b VALUES (1, 1234, '2020-06-30 12:00', 'kg', ''), (2, 0, NULL, 'g', '7');
> count 2
ALTER TABLE b ADD SYSTEM VERSIONING;
\mark t0
DELETE FROM b WHERE id = 1;
> count 1

-- USING converts the past, in the session's settings, whether or not a live row shows what it does.
SET TIME ZONE 'Europe/London';
ALTER TABLE b ALTER amount TYPE numeric(10,2) USING b.amount / 100.0, ALTER COLUMN at SET DATA TYPE timestamptz USING at AT TIME ZONE 'UTC';
SET TIME ZONE 'UTC';
DO $$ BEGIN IF true THEN ALTER TABLE b ALTER code TYPE int USING nullif(code, '')::int; END IF; END $$;
> warning: some past values of code do not convert exactly to integer, so public.b_snapshot keeps all of them in code_old
RESTORE TABLE b TO SYSTEM_TIME :t0;
> inserted | updated | deleted
> 1 | 0 | 0
SELECT * FROM b ORDER BY id;
> id | amount | at | unit | code
> 1 | 12.34 | 2020-06-30 12:00:00+00 | kg | NULL
> 2 | 0.00 | NULL | g | 7

-- Also where the type stays, where it names another column, and for the key.
ALTER TABLE b ALTER amount TYPE numeric(10,2) USING amount * CASE unit WHEN 'kg' THEN 1000 ELSE 1 END, DROP unit, ALTER id TYPE text USING 'B-' || id;
SELECT * FROM b FOR SYSTEM_TIME AS OF :t0 ORDER BY id;
> id | amount | at | code
> B-1 | 12340.00 | 2020-06-30 12:00:00+00 | NULL
> B-2 | 0.00 | NULL | 7
SELECT count(*) FROM b FOR SYSTEM_TIME ALL;
> count
> 3

-- What it merges or rounds is converted too, and kept.
ALTER TABLE b ALTER at TYPE date USING at::date;
> warning: some past values of at do not convert exactly to date, so public.b_snapshot keeps all of them in at_old
SELECT id, at, at_old FROM b FOR SYSTEM_TIME AS OF :t0 ORDER BY id;
> id | at | at_old
> B-1 | 2020-06-30 | 2020-06-30 12:00:00+00
> B-2 | NULL | NULL

-- A USING that Hindsight did not see is not guessed at.
CREATE TABLE c (id int PRIMARY KEY, cents int, n int, plain int); INSERT INTO c VALUES (1, 1234, 1, 1), (2, 0, 2, 2);
> count 2
ALTER TABLE c ADD SYSTEM VERSIONING;
\mark t1
DELETE FROM c WHERE id = 1;
> count 1
\direct
ALTER TABLE c ALTER cents TYPE numeric(10,2) USING cents / 100.0, ALTER n TYPE bigint, ALTER plain TYPE text;
\connect later
RESTORE TABLE c TO SYSTEM_TIME :t1;
> inserted | updated | deleted
> 1 | 0 | 0
> warning: the past values of cents were not converted, because Hindsight did not see the statement that converted the present ones. public.c_snapshot keeps them in cents_old. To convert them, run: FILL HISTORY OF public.c SET cents = <an expression of cents_old>
> warning: these columns were added or converted since, and are not restored: cents
SELECT * FROM c ORDER BY id;
> id | cents | n | plain
> 1 | NULL | 1 | 1
> 2 | 0.00 | 2 | 2
SELECT *, cents_old FROM c FOR SYSTEM_TIME AS OF :t1 ORDER BY id;
> id | cents | n | plain | cents_old
> 1 | NULL | 1 | 1 | 1234
> 2 | NULL | 2 | 2 | 0
DELETE FROM c WHERE id = 1;
> count 1
FILL HISTORY OF c SET cents = cents_old / 100.0;
RESTORE TABLE c TO SYSTEM_TIME :t1;
> inserted | updated | deleted
> 1 | 0 | 0
SELECT * FROM c ORDER BY id;
> id | cents | n | plain
> 1 | 12.34 | 1 | 1
> 2 | 0.00 | 2 | 2

-- Nor is one that dynamic SQL hides, where the live rows could mislead. And no value is lost to a NULL.
CREATE TABLE z (id int PRIMARY KEY, at timestamp, state text); INSERT INTO z VALUES (1, '2020-01-01 12:00', 'on'), (2, '2020-06-01 12:00', 'legacy');
> count 2
ALTER TABLE z ADD SYSTEM VERSIONING;
\mark t4
DELETE FROM z WHERE id = 2;
> count 1
ALTER TABLE z ALTER state TYPE int USING CASE state WHEN 'on' THEN 1 END;
> warning: some past values of state do not convert exactly to integer, so public.z_snapshot keeps all of them in state_old
DO $$ BEGIN EXECUTE 'ALTER TABLE z ALTER at TYPE timestamptz USING at AT TIME ZONE ''Europe/London'''; END $$;
> warning: the past values of at were not converted, because Hindsight did not see the statement that converted the present ones. public.z_snapshot keeps them in at_old. To convert them, run: FILL HISTORY OF public.z SET at = <an expression of at_old>
DO $$ BEGIN EXECUTE 'ALTER TABLE z ALTER id TYPE bigint USING id + 1000'; END $$;
> warning: the past values of id were not converted, because Hindsight did not see the statement that converted the present ones. public.z_snapshot keeps them in id_old. To convert them, run: FILL HISTORY OF public.z SET id = <an expression of id_old>
> warning: the key of public.z is now (id), which does not tell its past versions apart. They can still be read, but RESTORE refuses the times that they cover
SELECT *, id_old, at_old, state_old FROM z FOR SYSTEM_TIME AS OF :t4 ORDER BY id_old;
> id | at | state | id_old | at_old | state_old
> NULL | NULL | 1 | 1 | 2020-01-01 12:00:00 | on
> NULL | NULL | NULL | 2 | 2020-06-01 12:00:00 | legacy
RESTORE TABLE z TO SYSTEM_TIME :t4;
> error 55000: public.z had another key at that time, and (id) does not tell its rows apart then
>   Hint: Give those versions their keys with FILL HISTORY, or copy what you need from FOR SYSTEM_TIME AS OF.

-- DDL that a function is handed carries over at once.
CREATE FUNCTION run(ddl text) RETURNS int LANGUAGE plpgsql AS $$ BEGIN EXECUTE ddl; RETURN 1; END $$;
SELECT run('ALTER TABLE c ADD extra int DEFAULT 5');
> run
> 1
\direct
SELECT id, extra FROM c_snapshot WHERE dbt_valid_to IS NULL ORDER BY id;
> id | extra
> 1 | 5
> 2 | 5
\connect later

-- FILL HISTORY reaches only the versions from before the column existed, and can be run again.
UPDATE c SET extra = NULL WHERE id = 1;
> count 1
FILL HISTORY OF c SET extra = 0;
FILL HISTORY OF c SET extra = c.n * 10;
SELECT extra FROM c FOR SYSTEM_TIME ALL WHERE id = 1 ORDER BY dbt_valid_from;
> extra
> 10
> 10
> 10
> 5
> NULL
FILL HISTORY OF c SET n = 1;
> error 55000: every version of public.c has had the column n
>   Hint: FILL HISTORY is for a column that was added or converted since the table was first tracked.
FILL HISTORY OF c SET extar = 1;
> error 42703: public.c has no recorded column extar
>   Hint: Did you mean extra? The choices are id, cents, n, plain, extra.
FILL HISTORY OF c SET extra = 1 WHERE id = 1;
> error 42601: syntax error at line 1, column 33: expected the end of the statement or ",", but found "WHERE"
>   Hint: Write FILL HISTORY OF t SET column = expression [, ...], with no parameters and no WHERE.
FILL HISTORY OF c extra = 1;
> error 42601: syntax error at line 1, column 19: expected SET or ".", but found "extra"
>   Hint: Write FILL HISTORY OF t SET column = expression [, ...], with no parameters and no WHERE.
\connect ann ann
FILL HISTORY OF c SET extra = 1;
> error 42501: must be owner of table public.c to change its system versioning
>   Hint: Run the statement as postgres, or as a member of that role.
\connect later

-- A copy that takes a column's name takes its past. Anything else needs FILL HISTORY.
CREATE TABLE p (id int PRIMARY KEY, price int NOT NULL, cents int); INSERT INTO p VALUES (1, 4, 400);
> count 1
ALTER TABLE p ADD SYSTEM VERSIONING;
\mark t2
UPDATE p SET price = 5, cents = 500;
> count 1
ALTER TABLE p ADD price_new numeric, ADD cents_new numeric(6,2);
UPDATE p SET price_new = price, cents_new = cents / 100.0;
> count 1
ALTER TABLE p DROP price;
ALTER TABLE p RENAME price_new TO price;
> warning: price has taken the name of an older column and is a copy of it, so it gets that column's past. public.p_snapshot keeps the values in price_old. For another conversion, change and run: FILL HISTORY OF public.p SET price = price_old::numeric
BEGIN; ALTER TABLE p DROP cents; ALTER TABLE p RENAME cents_new TO cents; COMMIT;
> warning: cents has taken the name of an older column, but does not get its past. public.p_snapshot keeps the values in cents_old. To fill it, put in the conversion that the rows had, and run: FILL HISTORY OF public.p SET cents = cents_old::numeric(6,2)
SELECT price, price_old, cents, cents_old FROM p FOR SYSTEM_TIME AS OF :t2;
> price | price_old | cents | cents_old
> 4 | 4 | NULL | 400
FILL HISTORY OF p SET cents = cents_old / 100.0;
RESTORE TABLE p TO SYSTEM_TIME :t2;
> inserted | updated | deleted
> 0 | 1 | 0
TABLE p;
> id | price | cents
> 1 | 4 | 4.00
-- A dropped column can be named with its table.
ALTER TABLE p DROP cents;
SELECT p.cents FROM p FOR SYSTEM_TIME AS OF :t2;
> cents
> 4.00

-- Past values do not have to meet a domain's new check.
CREATE DOMAIN score AS int; CREATE TYPE address AS (street text, zip int); CREATE TYPE mood AS ENUM ('calm');
CREATE COLLATION bytewise (locale = 'C');
CREATE TABLE u (id int PRIMARY KEY, score score, home address, mood mood, name text COLLATE bytewise);
INSERT INTO u VALUES (1, -1, ('High St', 7), 'calm', 'a');
> count 1
ALTER TABLE u ADD SYSTEM VERSIONING;
\mark t3
UPDATE u SET score = 1, home.zip = 8;
> count 1
ALTER DOMAIN score ADD CHECK (VALUE > 0);

-- An attribute that a type loses is kept, and so is a column that goes with its type or keeps a collation.
DO $$ BEGIN EXECUTE 'ALTER TYPE address DROP ATTRIBUTE zip'; END $$;
> error 2BP01: this would take an attribute of address from the past values in public.u_snapshot
>   Hint: Run ALTER TYPE ... DROP ATTRIBUTE as a statement of its own, and as the owner of public.u. Its history then keeps a copy.
ALTER TYPE address DROP ATTRIBUTE zip;
> warning: the type of home loses an attribute, so public.u_snapshot keeps its past values whole in home_old
DROP TYPE mood CASCADE;
> warning: drop cascades to column mood of table u
ALTER TABLE u DROP name; DROP COLLATION bytewise;
SELECT score, home, home_old, u.mood, u.name FROM u FOR SYSTEM_TIME AS OF :t3;
> score | home | home_old | mood | name
> -1 | ("High St") | {"zip": 7, "street": "High St"} | calm | a

-- Labels of an enum in the key can change after a write, by its own transaction or another.
CREATE TYPE kind AS ENUM ('a', 'b'); CREATE TABLE k (u int, kind kind, v int, PRIMARY KEY (u, kind)); INSERT INTO k VALUES (1, 'a', 1);
> count 1
ALTER TABLE k ADD SYSTEM VERSIONING;
BEGIN; UPDATE k SET v = 2; ALTER TYPE kind RENAME VALUE 'a' TO 'z'; COMMIT;
> count 1
BEGIN; UPDATE k SET v = 3;
> count 1
\direct
ALTER TYPE kind RENAME VALUE 'b' TO 'c'; ALTER TYPE kind RENAME VALUE 'z' TO 'b'; ALTER TYPE kind RENAME VALUE 'c' TO 'z';
\connect later
COMMIT;
SELECT * FROM k FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from;
> u | kind | v
> 1 | b | 1
> 1 | b | 2
> 1 | b | 3

-- Row security keeps no migration from working.
CREATE TABLE members (name text); CREATE TABLE docs (id int PRIMARY KEY, author text);
ALTER TABLE docs ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON docs USING (author IN (SELECT name FROM members));
ALTER TABLE docs ADD SYSTEM VERSIONING;
ALTER TABLE docs ALTER id TYPE bigint;
DROP TABLE docs, members;
> warning: a tracked table was dropped. Its past stays in public.docs_snapshot, which another table can adopt: ADD SYSTEM VERSIONING WITH (history_table = 'public.docs_snapshot')
CREATE TABLE notes (id int PRIMARY KEY); ALTER TABLE notes ENABLE ROW LEVEL SECURITY; ALTER TABLE notes ADD SYSTEM VERSIONING;
\direct
DROP TABLE notes;
