-- Keys and names that need care.

-- An expression of a column that has a collation.
CREATE TABLE people (email text COLLATE "C", v int);
INSERT INTO people VALUES ('Ann@x', 0);
ALTER TABLE people ADD SYSTEM VERSIONING WITH (unique_key = 'lower(email)', capture = 'proxy');
UPDATE people SET v = 1;
INSERT INTO people VALUES ('ANN@x', 2);
SELECT email, v FROM people_snapshot ORDER BY v;
\direct
INSERT INTO people VALUES ('ANN@x', 1);
\connect main
VERIFY SYSTEM VERSIONING people;
DELETE FROM people WHERE email = 'ANN@x';
CREATE TABLE pairs (a text COLLATE "C", b text COLLATE "POSIX");
INSERT INTO pairs VALUES ('A', 'B');
ALTER TABLE pairs ADD SYSTEM VERSIONING WITH (unique_key = 'lower(a), lower(b)');
UPDATE pairs SET b = 'b';
SELECT a, b FROM pairs_snapshot ORDER BY dbt_valid_from;

-- An array that holds a NULL, whatever the writer takes that word for.
CREATE TABLE lists (id text[] PRIMARY KEY, v int);
ALTER TABLE lists ADD SYSTEM VERSIONING;
SET array_nulls = off;
INSERT INTO lists VALUES (ARRAY['a', NULL], 0);
INSERT INTO lists VALUES (ARRAY['a', 'NULL'], 1), (ARRAY[NULL], 2);
RESET array_nulls;
SELECT id, v FROM lists_snapshot ORDER BY v;

-- Two names that DIFF's prefixes would cut to one.
CREATE TABLE wide (id int PRIMARY KEY,
  a_name_that_is_so_long_that_a_prefix_pushes_out_its_very_last_a int,
  a_name_that_is_so_long_that_a_prefix_pushes_out_its_very_last_b int);
INSERT INTO wide VALUES (1, 1, 2);
ALTER TABLE wide ADD SYSTEM VERSIONING;
\mark t0
UPDATE wide SET a_name_that_is_so_long_that_a_prefix_pushes_out_its_very_last_b = 3;
SELECT * FROM wide FOR SYSTEM_TIME DIFF FROM :t0 TO now();
