-- A primary key can be replaced. Here it is widened online: add, copy, trade names, move the constraint.
CREATE TABLE g (id serial PRIMARY KEY, v int); INSERT INTO g (v) VALUES (1), (2), (3);
ALTER TABLE g ADD SYSTEM VERSIONING;
\mark t0
DELETE FROM g WHERE id = 3;
ALTER TABLE g ADD id_big bigint NOT NULL DEFAULT 0;
UPDATE g SET id_big = id;
CREATE UNIQUE INDEX g_pkey_big ON g (id_big);
BEGIN;
ALTER TABLE g RENAME id TO id_tmp;
ALTER TABLE g RENAME id_big TO id;
ALTER TABLE g RENAME id_tmp TO id_big;
ALTER SEQUENCE g_id_seq OWNED BY g.id;
ALTER TABLE g ALTER id SET DEFAULT nextval('g_id_seq'), ALTER id_big SET DEFAULT 0;
ALTER TABLE g DROP CONSTRAINT g_pkey;
ALTER TABLE g ADD PRIMARY KEY USING INDEX g_pkey_big;
COMMIT;
INSERT INTO g (v) VALUES (4); INSERT INTO g (v) VALUES (5);
ALTER TABLE g DROP id_big;
SELECT * FROM g FOR SYSTEM_TIME AS OF :t0 ORDER BY id;
RESTORE TABLE g TO SYSTEM_TIME :t0;

-- The same, where the old column is dropped first.
CREATE TABLE h (id int PRIMARY KEY, v int); INSERT INTO h VALUES (1, 1), (2, 2);
ALTER TABLE h ADD SYSTEM VERSIONING;
\mark t1
ALTER TABLE h ADD new_id bigint; UPDATE h SET new_id = id;
UPDATE h SET v = 3 WHERE id = 2;
BEGIN; ALTER TABLE h DROP id; ALTER TABLE h RENAME new_id TO id; ALTER TABLE h ADD PRIMARY KEY (id); COMMIT;
SELECT id, v FROM h FOR SYSTEM_TIME AS OF :t1 ORDER BY id;
SELECT change, id, new_v FROM h FOR SYSTEM_TIME DIFF FROM :t1 TO now();

-- A surrogate key gives way to columns that were always there.
CREATE TABLE likes (id serial PRIMARY KEY, person int NOT NULL, post int NOT NULL, score int); INSERT INTO likes (person, post, score) VALUES (1, 1, 1), (1, 2, 1);
ALTER TABLE likes ADD SYSTEM VERSIONING;
\mark t2
ALTER TABLE likes DROP id, ADD PRIMARY KEY (person, post);
UPDATE likes SET score = -1 WHERE post = 2;
RESTORE TABLE likes TO SYSTEM_TIME :t2;

-- Rows that shared the new key once can still be read, but not restored.
CREATE TABLE tags (id serial PRIMARY KEY, name text NOT NULL); INSERT INTO tags (name) VALUES ('a'), ('a'), ('b');
ALTER TABLE tags ADD SYSTEM VERSIONING;
\mark t3
BEGIN;
DELETE FROM tags WHERE id = 2;
ALTER TABLE tags DROP id CASCADE;
INSERT INTO tags VALUES ('c');
ALTER TABLE tags ADD PRIMARY KEY (name);
COMMIT;
SELECT tags.id, name FROM tags FOR SYSTEM_TIME AS OF :t3 ORDER BY 1;
SELECT name FROM tags FOR SYSTEM_TIME AS OF now() ORDER BY 1;
RESTORE TABLE tags TO SYSTEM_TIME :t3;

-- A new column becomes the key. The warning's statement gives the past its keys.
CREATE TABLE o (id int PRIMARY KEY, v int); INSERT INTO o VALUES (1, 1), (2, 2);
ALTER TABLE o ADD SYSTEM VERSIONING;
\mark t4
BEGIN;
ALTER TABLE o ADD code text; UPDATE o SET code = 'o-' || id;
ALTER TABLE o DROP CONSTRAINT o_pkey; ALTER TABLE o ADD PRIMARY KEY (code);
COMMIT;
UPDATE o SET v = 5 WHERE id = 1;
RESTORE TABLE o TO SYSTEM_TIME :t4;
FILL HISTORY OF o SET code = (SELECT later.code FROM public.o_snapshot AS later WHERE later.id = o.id ORDER BY later.dbt_valid_from DESC LIMIT 1);
RESTORE TABLE o TO SYSTEM_TIME :t4;

-- A key that gets new values keeps its old ones.
ALTER TABLE h ALTER id TYPE uuid USING gen_random_uuid();
SELECT id, id_old2, v FROM h FOR SYSTEM_TIME AS OF :t1 ORDER BY v;

-- A table cannot commit without its key.
ALTER TABLE o DROP code;
VERIFY SYSTEM VERSIONING;
