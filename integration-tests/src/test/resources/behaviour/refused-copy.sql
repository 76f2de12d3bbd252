-- A COPY of a write without RETURNING stays refused, although capturing keys would make it valid.
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t VALUES (1), (2);
> count 2
ALTER TABLE t ADD SYSTEM VERSIONING;
COPY (DELETE FROM t) TO STDOUT;
> error 0A000: COPY query must have a RETURNING clause
SELECT count(*) FROM t;
> count
> 2
