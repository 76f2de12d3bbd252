-- INSERT, UPDATE and DELETE in their forms. Each gives PostgreSQL's own answer, and its versions.
CREATE TABLE t (id int PRIMARY KEY, v text);
INSERT INTO t VALUES (1, 'a');
> count 1
ALTER TABLE t ADD SYSTEM VERSIONING;
CREATE TABLE other (id int, v text);
INSERT INTO other VALUES (2, 'from other'), (3, 'from other');
> count 2

INSERT INTO t VALUES (2, 'b'), (3, 'c');
> count 2
INSERT INTO t (id) SELECT 4 UNION ALL SELECT 5 RETURNING *;
> id | v
> 4 | NULL
> 5 | NULL
UPDATE t SET v = 'a2' WHERE id = 1 -- a comment at the end
;
> count 1
UPDATE ONLY t AS x SET (v) = ROW(o.v) FROM other o WHERE o.id = x.id RETURNING x.id, o.v AS source;
> id | source
> 2 | from other
> 3 | from other
DELETE FROM t USING other WHERE other.id = t.id AND other.id = 3;
> count 1
DELETE FROM public.t WHERE id = 5 RETURNING id;
> id
> 5
SELECT id, v, dbt_valid_to IS NULL AS open FROM t_snapshot ORDER BY id, dbt_valid_from;
> id | v | open
> 1 | a | f
> 1 | a2 | t
> 2 | b | f
> 2 | from other | t
> 3 | c | f
> 3 | from other | f
> 4 | NULL | t
> 5 | NULL | f

-- A write that changes nothing records nothing.
UPDATE t SET v = v;
> count 3
UPDATE t SET v = 'none' WHERE false;
SELECT count(*) FROM t_snapshot;
> count
> 8

-- Upserts are recorded by their effect on each row.
INSERT INTO t VALUES (1, 'up'), (6, 'new') ON CONFLICT (id) DO UPDATE SET v = excluded.v;
> count 2
INSERT INTO t VALUES (1, 'lost'), (7, 'new') ON CONFLICT DO NOTHING;
> count 1
INSERT INTO t AS x VALUES (6, 'lost') ON CONFLICT ON CONSTRAINT t_pkey DO UPDATE SET v = excluded.v WHERE x.v IS NULL;
SELECT id, v FROM t FOR SYSTEM_TIME ALL WHERE id IN (1, 6, 7) ORDER BY id, dbt_valid_from;
> id | v
> 1 | a
> 1 | a2
> 1 | up
> 6 | new
> 7 | new

-- A changed key ends the old one, however it was changed.
UPDATE t SET id = id + 10 WHERE id = 6 OR id = 7;
> count 2
INSERT INTO t VALUES (16, 'x') ON CONFLICT (id) DO UPDATE SET id = 26;
> count 1
UPDATE t SET (id, v) = (SELECT 22, 'moved') FROM other WHERE other.id = t.id;
> count 1
SELECT id, dbt_valid_to IS NULL AS open FROM t_snapshot WHERE id IN (2, 6, 7) OR id > 10 ORDER BY id, dbt_valid_from;
> id | open
> 2 | f
> 2 | f
> 6 | f
> 7 | f
> 16 | f
> 17 | t
> 22 | t
> 26 | t

-- Writes in WITH keep the columns that the rest of the statement reads.
WITH moved AS (DELETE FROM t WHERE id = 17 RETURNING *) INSERT INTO other SELECT * FROM moved RETURNING *;
> id | v
> 17 | new
WITH a AS (INSERT INTO t VALUES (30, 'cte') RETURNING id + 1, upper(v) shout, v) SELECT * FROM a;
> ?column? | shout | v
> 31 | CTE | cte
WITH unread AS (UPDATE t SET v = 'unread' WHERE id = 30) SELECT 1 AS one;
> one
> 1
WITH gone AS (DELETE FROM t WHERE id = 30 RETURNING t.*) INSERT INTO t SELECT id + 1, v FROM gone;
> count 1
WITH RECURSIVE n(i) AS (SELECT 40 UNION ALL SELECT i + 1 FROM n WHERE i < 41) INSERT INTO t SELECT i FROM n;
> count 2
WITH u AS (UPDATE t SET id = 50 WHERE id = 40 RETURNING id) SELECT * FROM u;
> id
> 50
WITH t AS (SELECT 41 AS id) DELETE FROM t WHERE id IN (SELECT id FROM t);
> count 1
WITH u AS (UPDATE t SET v = 'star' FROM other WHERE other.id = 2 AND t.id = 50 RETURNING *) SELECT * FROM u;
> id | v | id | v
> 50 | star | 2 | from other
> warning: public.t was compared whole, because the keys that changed are not known after a write whose RETURNING * has no room for keys. To capture keys by trigger, run: ALTER TABLE public.t SET SYSTEM VERSIONING (capture = 'trigger')
CREATE TABLE copied AS WITH d AS (DELETE FROM t WHERE id = 50 RETURNING id) SELECT * FROM d;
> count 1
SELECT id, v, dbt_valid_to IS NULL AS open FROM t_snapshot WHERE id >= 30 ORDER BY id, dbt_valid_from;
> id | v | open
> 30 | cte | f
> 30 | unread | f
> 31 | unread | t
> 40 | NULL | f
> 41 | NULL | f
> 50 | NULL | f
> 50 | star | f

-- Composite keys, changed in part.
CREATE TABLE line (order_id int, no int, qty int, PRIMARY KEY (order_id, no));
ALTER TABLE line ADD SYSTEM VERSIONING;
INSERT INTO line VALUES (1, 1, 5), (1, 2, 6), (2, 1, 7);
> count 3
UPDATE line SET no = 3 WHERE no = 2;
> count 1
DELETE FROM line WHERE order_id = 2;
> count 1
SELECT order_id, no, dbt_valid_to IS NULL AS open FROM line_snapshot ORDER BY 1, 2;
> order_id | no | open
> 1 | 1 | t
> 1 | 2 | f
> 1 | 3 | t
> 2 | 1 | f

-- Errors are PostgreSQL's, at the place in the statement as it was written.
UPDATE t SET nope = 1;
> error 42703: column "nope" of relation "t" does not exist
>   Position: 14
UPDATE t SET id = 1 WHERE nope;
> error 42703: column "nope" does not exist
>   Position: 27
UPDATE t SET v =;
> error 42601: syntax error at end of input
>   Position: 17
DELETE FROM t WHERE;
> error 42601: syntax error at end of input
>   Position: 20
INSERT INTO t VALUES (1, 'again');
> error 23505: duplicate key value violates unique constraint "t_pkey"
>   Detail: Key (id)=(1) already exists.
