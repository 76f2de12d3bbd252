-- More captured keys than one setting holds.
CREATE TABLE t (id int PRIMARY KEY, v text);
ALTER TABLE t ADD SYSTEM VERSIONING;
INSERT INTO t SELECT g, 'bulk' FROM generate_series(1000, 60999) g;
> count 60000
UPDATE t SET id = -id WHERE id >= 1000;
> count 60000
DELETE FROM t WHERE id <= -1000;
> count 60000
SELECT count(*), count(dbt_valid_to) AS closed, count(DISTINCT dbt_valid_from) AS instants FROM t_snapshot WHERE v = 'bulk';
> count | closed | instants
> 120000 | 120000 | 2
