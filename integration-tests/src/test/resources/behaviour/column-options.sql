-- exclude_cols keeps a column out of the history, and ignore_cols keeps its changes from making versions.
GRANT CREATE ON SCHEMA public TO owner; CREATE SCHEMA hindsight AUTHORIZATION owner;
\connect owner owner
CREATE TABLE users (id int PRIMARY KEY, name text, "Hash" text NOT NULL, logins int DEFAULT 0);
INSERT INTO users VALUES (1, 'ann', 'secret 1', 5), (2, 'bob', 'secret 2', 7);
> count 2
ALTER TABLE users ADD SYSTEM VERSIONING WITH (exclude_cols = 'hsh');
> error 42703: exclude_cols names hsh, which is no column of public.users
>   Hint: Did you mean "Hash"? The choices are id, name, "Hash", logins.
ALTER TABLE users ADD SYSTEM VERSIONING WITH (exclude_cols = 'name,');
> error 22023: "name," is not a valid exclude_cols
>   Hint: Give columns with commas between them, in double quotes where SQL needs them.
ALTER TABLE users ADD SYSTEM VERSIONING WITH (ignore_cols = 'id');
> error 22023: ignore_cols names the column id of public.users, which the key needs
>   Hint: Take it out of ignore_cols.
ALTER TABLE users ADD SYSTEM VERSIONING WITH (exclude_cols = 'name', check_cols = 'lower(name)');
> error 22023: exclude_cols names the column name of public.users, which check_cols compares
>   Hint: Take it out of exclude_cols.
ALTER TABLE users ADD SYSTEM VERSIONING WITH (exclude_cols = 'name', ignore_cols = 'NAME');
> error 22023: the column name is in both exclude_cols and ignore_cols
>   Hint: Keep it in exclude_cols if it must never be stored, and otherwise in ignore_cols.
ALTER TABLE users ADD SYSTEM VERSIONING WITH (exclude_cols = 'Hash', ignore_cols = 'LOGINS');
UPDATE users SET "Hash" = 'secret 3', logins = logins + 1;
> count 2
\mark t0
UPDATE users SET name = 'anne', "Hash" = 'secret 4', logins = 10 WHERE id = 1;
> count 1
DELETE FROM users WHERE id = 2;
> count 1
SELECT * FROM users FOR SYSTEM_TIME ALL ORDER BY id, name;
> id | name | Hash | logins
> 1 | ann | NULL | 5
> 1 | anne | NULL | 10
> 2 | bob | NULL | 7
SNAPSHOT users;
> table_name | inserted | changed | deleted
> public.users | 0 | 0 | 0
VERIFY SYSTEM VERSIONING users;
> table_name | finding | key | total
> public.users | sound | NULL | 0

-- RESTORE leaves both kinds alone in a row that stays. A row that comes back needs a value.
RESTORE TABLE users TO SYSTEM_TIME :t0 DRY RUN;
> change | id | changed_columns | old_name | new_name | old_Hash | new_Hash | old_logins | new_logins
> update | 1 | {name} | anne | ann | secret 4 | secret 4 | 10 | 10
> insert | 2 | {name} | NULL | bob | NULL | NULL | NULL | 7
RESTORE TABLE users TO SYSTEM_TIME :t0;
> error 23502: RESTORE cannot insert the deleted rows of public.users again, because "Hash" is in exclude_cols, takes no NULL and has no default
>   Hint: Give it a value for those rows: ALTER TABLE public.users ALTER "Hash" SET DEFAULT ... You can drop that default afterwards.
RESTORE TABLE users TO SYSTEM_TIME :t0 WHERE id = 1;
> inserted | updated | deleted
> 0 | 1 | 0
ALTER TABLE users ALTER "Hash" SET DEFAULT 'locked';
RESTORE TABLE users TO SYSTEM_TIME :t0;
> inserted | updated | deleted
> 1 | 0 | 0
SELECT * FROM users ORDER BY id;
> id | name | Hash | logins
> 1 | ann | secret 4 | 10
> 2 | bob | locked | 7
FILL HISTORY OF users SET "Hash" = 'x';
> error 55000: the history of public.users stores no values of "Hash", which is in exclude_cols
>   Hint: Take it out of exclude_cols first.

-- No migration brings the values in: not a USING, a new name, a copy that takes the name, or a drop and an add.
ALTER TABLE users ALTER "Hash" TYPE varchar(30) USING coalesce("Hash", 'secret 5');
ALTER TABLE users RENAME "Hash" TO hash;
BEGIN;
ALTER TABLE users RENAME hash TO weak_hash;
ALTER TABLE users ADD hash text DEFAULT 'secret 6';
COMMIT;
ALTER TABLE users DROP hash;
ALTER TABLE users ADD hash text DEFAULT 'secret 7';
UPDATE users SET name = upper(name);
> count 2
SELECT count(*) FROM users_snapshot AS h WHERE h::text ~ 'secret';
> count
> 0
SELECT options ->> 'exclude_cols' AS excluded FROM hindsight.tracking WHERE ended_at IS NULL;
> excluded
> weak_hash, hash

-- Excluding a column later removes its past, with what a change of type set aside, and a dropped column's too.
CREATE TABLE cards (id int PRIMARY KEY, holder text, number text, pin text);
INSERT INTO cards VALUES (1, 'ann', '4111', 'secret'), (2, 'bob', '4222', 'secret');
> count 2
ALTER TABLE cards ADD SYSTEM VERSIONING;
\mark t1
ALTER TABLE cards ALTER number TYPE int USING left(number, 1)::int, DROP pin;
> warning: some past values of number do not convert exactly to integer, so public.cards_snapshot keeps all of them in number_old
UPDATE cards SET holder = 'anne' WHERE id = 1;
> count 1
BEGIN ISOLATION LEVEL REPEATABLE READ;
ALTER TABLE cards SET SYSTEM VERSIONING (exclude_cols = 'number, pin');
> error 0A000: the past values of number_old, pin, number cannot be removed above READ COMMITTED, where some versions of public.cards are out of sight
>   Hint: Run the statement in autocommit, or in a READ COMMITTED transaction.
ROLLBACK;
BEGIN;
DO $$ BEGIN PERFORM FROM cards; END $$;
ALTER TABLE cards SET SYSTEM VERSIONING (exclude_cols = 'number, pin');
> warning: the past values of number_old, pin, number are removed from public.cards_snapshot, as exclude_cols asks. They stay on disk until the next VACUUM, and in backups
COMMIT;
SELECT id, holder, number, number_old, pin FROM cards_snapshot ORDER BY id, holder;
> id | holder | number | number_old | pin
> 1 | ann | NULL | NULL | NULL
> 1 | anne | NULL | NULL | NULL
> 2 | bob | NULL | NULL | NULL
RESTORE TABLE cards TO SYSTEM_TIME :t1;
> inserted | updated | deleted
> 0 | 1 | 0

-- Once it is stored again, RESTORE takes no NULL from before for its value. That holds across a DROP too.
\mark t2
ALTER TABLE cards DROP SYSTEM VERSIONING;
ALTER TABLE cards ADD SYSTEM VERSIONING;
> warning: the column number of public.cards is no longer in exclude_cols, and is stored from now on
UPDATE cards SET holder = 'x', number = 9;
> count 2
RESTORE TABLE cards TO SYSTEM_TIME :t2;
> inserted | updated | deleted
> 0 | 2 | 0
> warning: these columns were added or converted since, and are not restored: number
SELECT * FROM cards ORDER BY id;
> id | holder | number
> 1 | ann | 9
> 2 | bob | 9

-- Nor an ignored column's value, which was out of date.
UPDATE users SET logins = 50;
> count 2
\mark t3
ALTER TABLE users SET SYSTEM VERSIONING (ignore_cols = DEFAULT);
RESTORE TABLE users TO SYSTEM_TIME :t3;
> inserted | updated | deleted
> 0 | 0 | 0
> warning: these columns were added or converted since, and are not restored: logins

-- A policy cannot judge a version by a column that it lacks.
GRANT SELECT ON cards TO ann;
ALTER TABLE cards ENABLE ROW LEVEL SECURITY;
CREATE POLICY shown ON cards USING (number IS DISTINCT FROM 9);
ALTER TABLE cards SET SYSTEM VERSIONING (exclude_cols = 'number');
> error 22023: exclude_cols names the column number of public.cards, which its policy shown needs to tell who may read a version
>   Hint: Take it out of exclude_cols, or change the policy.
DROP POLICY shown ON cards;
ALTER TABLE cards SET SYSTEM VERSIONING (exclude_cols = 'number');
> warning: the past values of number_old, number are removed from public.cards_snapshot, as exclude_cols asks. They stay on disk until the next VACUUM, and in backups
CREATE POLICY shown ON cards USING (number IS DISTINCT FROM 9);
DELETE FROM cards;
> count 2
\connect ann ann
SELECT count(*) FROM cards FOR SYSTEM_TIME ALL;
> count
> 0

-- Under the timestamp strategy, their change is no stale row. A deletion record has no excluded value either.
\connect owner
CREATE TABLE feeds (id int PRIMARY KEY, token text, polls int, at timestamptz);
ALTER TABLE feeds ADD SYSTEM VERSIONING WITH (strategy = 'timestamp', updated_at = 'at', ignore_cols = 'at');
> error 22023: ignore_cols names the column at of public.feeds, which updated_at needs
>   Hint: Take it out of ignore_cols.
ALTER TABLE feeds ADD SYSTEM VERSIONING WITH (strategy = 'timestamp', updated_at = 'at', hard_deletes = 'new_record', exclude_cols = 'token', ignore_cols = 'polls');
INSERT INTO feeds VALUES (1, 'secret', 0, '2020-01-01');
> count 1
UPDATE feeds SET token = 'secret 2', polls = 1;
> count 1
DELETE FROM feeds;
> count 1
SELECT id, token, polls, dbt_is_deleted FROM feeds_snapshot ORDER BY dbt_valid_from;
> id | token | polls | dbt_is_deleted
> 1 | NULL | 0 | False
> 1 | NULL | 0 | True
