-- For a new format, revision or generation: run this with `hindsight sql` on PostgreSQL 14 or 15, dump the database with
-- `pg_dump --inserts --no-owner`, and remove psql's backslash lines.
CREATE TABLE accounts (id int PRIMARY KEY, balance int);
INSERT INTO accounts VALUES (1, 10), (2, 20);
ALTER TABLE accounts ADD SYSTEM VERSIONING WITH (track_actor = 'true');
CREATE TABLE moment AS SELECT now() AS at;
ALTER TABLE accounts ADD note text;
SET hindsight.actor = 'teller';
UPDATE accounts SET balance = 11 WHERE id = 1;
DELETE FROM accounts WHERE id = 2;
ERASE HISTORY FROM accounts WHERE id = 2;

CREATE TABLE members (email text, level int, at timestamp);
INSERT INTO members VALUES ('ann@x', 1, '2024-01-01');
ALTER TABLE members ADD SYSTEM VERSIONING WITH (
  unique_key = 'lower(email)', strategy = 'timestamp', updated_at = 'at', hard_deletes = 'new_record',
  dbt_valid_to_current = '9999-12-31', time_zone = 'Europe/Oslo');
UPDATE members SET level = 2, at = '2024-02-01';
UPDATE members SET level = 3, at = '2024-09-01';
DELETE HISTORY FROM members BEFORE SYSTEM_TIME '2024-03-01';
CREATE VIEW members_in_june AS SELECT email, level FROM members FOR SYSTEM_TIME AS OF '2024-06-01';

CREATE VIEW rich AS SELECT id, balance FROM accounts;
ALTER VIEW rich ADD SYSTEM VERSIONING WITH (unique_key = 'id');
