-- A statement that PostgreSQL refuses stays refused, although capturing keys would make it valid.
CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t VALUES (1, 0), (2, 0);
> count 2
ALTER TABLE t ADD SYSTEM VERSIONING;

-- Other SQL uses the columns of a write that has none.
COPY (DELETE FROM t) TO PROGRAM 'true';
> error 0A000: COPY query must have a RETURNING clause
COPY (WITH one AS (SELECT 1) UPDATE t SET v = 1) TO PROGRAM 'true';
> error 0A000: COPY query must have a RETURNING clause
WITH gone AS (DELETE FROM t) SELECT count(*) FROM gone;
> error 0A000: WITH query "gone" does not have a RETURNING clause
>   Position: 51
WITH gone (id) AS (DELETE FROM t) SELECT 1;
> error 42P10: WITH query "gone" has 0 columns available but 1 columns specified
>   Position: 6
WITH RECURSIVE early AS (TABLE gone), gone AS (DELETE FROM t) TABLE early;
> error 0A000: WITH query "gone" does not have a RETURNING clause
>   Position: 32
WITH added AS (INSERT INTO t VALUES (3, 0)) DELETE FROM t WHERE EXISTS (SELECT FROM added);
> error 0A000: WITH query "added" does not have a RETURNING clause
>   Position: 85
EXPLAIN ANALYZE WITH gone AS (DELETE FROM t) TABLE gone;
> error 0A000: WITH query "gone" does not have a RETURNING clause
>   Position: 52
CREATE TABLE copied AS WITH gone AS (DELETE FROM t) TABLE gone;
> error 0A000: WITH query "gone" does not have a RETURNING clause
>   Position: 59
DECLARE c CURSOR WITH HOLD FOR WITH gone AS (DELETE FROM t) TABLE gone;
> error 0A000: WITH query "gone" does not have a RETURNING clause
>   Position: 67
DECLARE c CURSOR WITH HOLD FOR DELETE FROM t;
> error 42601: syntax error at or near "DELETE"
>   Position: 32

-- RETURNING takes less than a select list does.
WITH gone AS (DELETE FROM t RETURNING count(*)) TABLE gone;
> error 42803: aggregate functions are not allowed in RETURNING
>   Position: 39
WITH gone AS (DELETE FROM t RETURNING 1 + row_number() OVER ()) TABLE gone;
> error 42P20: window functions are not allowed in RETURNING
>   Position: 43
WITH gone AS (DELETE FROM t RETURNING unnest(ARRAY[id])) TABLE gone;
> error 0A000: set-returning functions are not allowed in RETURNING
>   Position: 39
WITH gone AS (DELETE FROM t RETURNING DISTINCT id) TABLE gone;
> error 42601: syntax error at or near "DISTINCT"
>   Position: 39
WITH gone AS (DELETE FROM t RETURNING id FROM (SELECT) s) TABLE gone;
> error 42601: syntax error at or near "FROM"
>   Position: 42

-- WHERE takes less than parentheses do.
UPDATE t SET id = -id WHERE SELECT true;
> error 42601: syntax error at or near "SELECT"
>   Position: 29
UPDATE t SET id = -id WHERE (SELECT true) LIMIT 1;
> error 42601: syntax error at or near "LIMIT"
>   Position: 43
UPDATE t SET id = -id WHERE VALUES (true);
> error 42601: syntax error at or near "("
>   Position: 36

SELECT id, v, dbt_valid_to FROM t_snapshot JOIN t USING (id, v) ORDER BY id;
> id | v | dbt_valid_to
> 1 | 0 | NULL
> 2 | 0 | NULL

-- Their valid relatives are recorded by their keys.
WITH gone AS (DELETE FROM t WHERE id = 1) SELECT (WITH gone AS (SELECT 7) TABLE gone) AS shadowed;
> shadowed
> 7
WITH changed AS (UPDATE t SET v = 1 RETURNING abs(id) + (SELECT count(*) FROM pg_am WHERE false) AS n) TABLE changed;
> n
> 2
CREATE SCHEMA other CREATE TABLE t (id int, v int); INSERT INTO other.t VALUES (2, 5);
> count 1
UPDATE t SET v = other.t.v FROM other.t WHERE public.t.id = other.t.id;
> count 1
SELECT id, v, dbt_valid_to IS NULL AS open FROM t_snapshot ORDER BY id, dbt_valid_from;
> id | v | open
> 1 | 0 | f
> 2 | 0 | f
> 2 | 1 | f
> 2 | 5 | t
