-- Names mean what they mean to PostgreSQL.
CREATE SCHEMA a; CREATE SCHEMA b; CREATE SCHEMA c;
CREATE TABLE a.t (id int PRIMARY KEY, v text);
CREATE TABLE b.t (code text PRIMARY KEY, v text);
CREATE TABLE c.t (v text);
ALTER TABLE a.t ADD SYSTEM VERSIONING;
SET search_path = b;
ALTER TABLE t ADD SYSTEM VERSIONING;
INSERT INTO t VALUES ('x', 'in b');
> count 1
SELECT set_config('search_path', 'a', false);
> set_config
> a
INSERT INTO t VALUES (1, 'in a');
> count 1
SET search_path = c, a; INSERT INTO t VALUES ('in c');
> count 1
BEGIN;
SET LOCAL search_path = a;
UPDATE T SET v = 'in a again';
> count 1
COMMIT;
UPDATE t SET v = 'in c again';
> count 1
SELECT * FROM t FOR SYSTEM_TIME ALL;
> error 55000: t has no system versioning
>   Hint: Start to record its past with ALTER TABLE t ADD SYSTEM VERSIONING.
SELECT v FROM a.t FOR SYSTEM_TIME ALL UNION ALL SELECT v FROM b.t FOR SYSTEM_TIME ALL ORDER BY v;
> v
> in a
> in a again
> in b

-- A temporary table hides a tracked one.
SET search_path = public;
CREATE TABLE only_one (id int PRIMARY KEY);
ALTER TABLE only_one ADD SYSTEM VERSIONING;
INSERT INTO only_one VALUES (1);
> count 1
CREATE TEMP TABLE only_one (other text);
INSERT INTO only_one VALUES ('temporary');
> count 1
SELECT * FROM only_one FOR SYSTEM_TIME ALL;
> error 55000: only_one has no system versioning
>   Hint: Start to record its past with ALTER TABLE only_one ADD SYSTEM VERSIONING.
INSERT INTO public.only_one VALUES (2);
> count 1
DROP TABLE only_one;
INSERT INTO only_one VALUES (3);
> count 1
SELECT * FROM only_one FOR SYSTEM_TIME ALL ORDER BY id;
> id
> 1
> 2
> 3
SET search_path = a; RESET ROLE;
SELECT * FROM only_one FOR SYSTEM_TIME ALL;
> error 42P01: relation only_one does not exist
>   Hint: Check its name, its schema and the search_path.
SET search_path = public;

-- Quotes, spaces, other scripts, key words and SQL of their own are just names.
CREATE SCHEMA "Ünï cödé";
CREATE TABLE "Ünï cödé"."注文 ""x""; DROP TABLE a.t; --" ("Key ?" text PRIMARY KEY, "select" int, "it's $body$ ${id} %s \" text, keys int, "whole" int, s int, h int);
ALTER TABLE "Ünï cödé"."注文 ""x""; DROP TABLE a.t; --" ADD SYSTEM VERSIONING
  WITH (history_table = 'it''s; a history', unique_key = 'Key ?', dbt_valid_from = 'valid "from"', dbt_valid_to = '"To"', hard_deletes = 'new_record');
INSERT INTO "Ünï cödé"."注文 ""x""; DROP TABLE a.t; --" VALUES ('{"a, (b)\', 1, 'x', 1, 2, 3, 4), ('', 1, 'y', 1, 2, 3, 4), ('NULL', 1, 'z', 1, 2, 3, 4);
> count 3
UPDATE "Ünï cödé"."注文 ""x""; DROP TABLE a.t; --" SET "select" = 2 WHERE "Key ?" <> 'NULL';
> count 2
SELECT *, "To" IS NULL AS open FROM "Ünï cödé"."注文 ""x""; DROP TABLE a.t; --" FOR SYSTEM_TIME ALL ORDER BY 1, 2;
> Key ? | select | it's $body$ ${id} %s \ | keys | whole | s | h | open
>  | 1 | y | 1 | 2 | 3 | 4 | f
>  | 2 | y | 1 | 2 | 3 | 4 | t
> NULL | 1 | z | 1 | 2 | 3 | 4 | t
> {"a, (b)\ | 1 | x | 1 | 2 | 3 | 4 | f
> {"a, (b)\ | 2 | x | 1 | 2 | 3 | 4 | t
SELECT count(*) FROM "Ünï cödé"."it's; a history";
> count
> 5
UPDATE U&"\0061".U&"!0074" UESCAPE '!' SET v = 'by escapes';
> count 1
SELECT v FROM a.t FOR SYSTEM_TIME AS OF now();
> v
> by escapes

-- A name that PostgreSQL cuts short.
CREATE TABLE a_name_that_is_longer_than_the_sixty_three_bytes_which_postgresql_keeps (id int PRIMARY KEY);
> warning: identifier "a_name_that_is_longer_than_the_sixty_three_bytes_which_postgresql_keeps" will be truncated to "a_name_that_is_longer_than_the_sixty_three_bytes_which_postgres"
ALTER TABLE a_name_that_is_longer_than_the_sixty_three_bytes_which_postgresql_keeps ADD SYSTEM VERSIONING;
SELECT history::text FROM hindsight.tracking ORDER BY id DESC LIMIT 1;
> history
> a_name_that_is_longer_than_the_sixty_three_bytes_which_snapshot

-- Hindsight's words remain ordinary names.
CREATE TABLE words (system_time int, system text, versioning text);
ALTER TABLE words DROP system;
ALTER TABLE words ADD system text;
INSERT INTO words VALUES (2, 'v', 'FOR SYSTEM_TIME ALL');
> count 1
SELECT substring(system FROM 1 FOR system_time), substring(system FOR system_time FROM 2) FROM words system_time;
> substring | substring
> FO | OR
