-- FOR SYSTEM_TIME DIFF.
CREATE TABLE t (id int PRIMARY KEY, name text, doc json, price numeric);
INSERT INTO t VALUES (1, 'same', '{}', 1.0), (2, 'edited', '{"a": 1}', 2), (3, 'deleted', NULL, 3), (4, 'there and back', NULL, 4);
> count 4
ALTER TABLE t ADD SYSTEM VERSIONING WITH (hard_deletes = 'new_record');
\mark t1
UPDATE t SET doc = '{"a":1}', price = NULL WHERE id = 2; DELETE FROM t WHERE id = 3; INSERT INTO t VALUES (5, 'inserted', NULL, 5), (6, 'brief', NULL, 6); UPDATE t SET price = 40 WHERE id = 4;
> count 1
> count 1
> count 2
> count 1
UPDATE t SET price = 4 WHERE id = 4; DELETE FROM t WHERE id = 6;
> count 1
> count 1
\mark t2
SELECT * FROM t FOR SYSTEM_TIME DIFF FROM :t1 TO :t2 ORDER BY id;
> change | id | changed_columns | old_name | new_name | old_doc | new_doc | old_price | new_price
> update | 2 | {doc,price} | edited | edited | {"a": 1} | {"a":1} | 2 | NULL
> delete | 3 | {name,price} | deleted | NULL | NULL | NULL | 3 | NULL
> insert | 5 | {name,price} | NULL | inserted | NULL | NULL | NULL | 5
SELECT d.change, d.id FROM t AS d FOR SYSTEM_TIME DIFF FROM now() TO :t1 ORDER BY 2;
> change | id
> update | 2
> insert | 3
> delete | 5
SELECT public.t.id, now.name FROM public.t FOR SYSTEM_TIME DIFF FROM :t1 TO :t2 JOIN t now USING (id) WHERE 'price' = ANY (changed_columns) ORDER BY 1;
> id | name
> 2 | edited
> 5 | inserted
SELECT at.label, count(d.id) FROM (VALUES ('first', :t1::timestamptz), ('second', :t2)) AS at (label, time)
LEFT JOIN t FOR SYSTEM_TIME DIFF FROM at.time TO now() AS d ON true GROUP BY 1 ORDER BY 1;
> label | count
> first | 3
> second | 0
SELECT count(*) FROM t FOR SYSTEM_TIME DIFF FROM NULL TO :t2;
> count
> 0
TABLE t FOR SYSTEM_TIME DIFF FROM :t2 TO :t2;
> change | id | changed_columns | old_name | new_name | old_doc | new_doc | old_price | new_price

-- Keys of several parts and expressions, against times without a zone.
CREATE TABLE m (shop int, email text, "V" int, at timestamp);
INSERT INTO m VALUES (1, 'Ann@x', 1, '2024-01-01'), (2, 'ann@x', 1, '2024-01-01');
> count 2
ALTER TABLE m ADD SYSTEM VERSIONING WITH (unique_key = 'shop, lower(email)', strategy = 'timestamp', updated_at = 'at');
UPDATE m SET email = 'ANN@x', "V" = 2, at = '2024-02-01' WHERE shop = 1;
> count 1
SELECT * FROM m FOR SYSTEM_TIME DIFF FROM '2024-01-15' TO '2024-02-01';
> change | shop | email | changed_columns | old_V | new_V | old_at | new_at
> update | 1 | ANN@x | {email,V,at} | 1 | 2 | 2024-01-01 00:00:00 | 2024-02-01 00:00:00

-- A role sees the differences in the columns that it may read.
GRANT SELECT (id, name) ON t TO ann;
\connect ann ann
SELECT * FROM t FOR SYSTEM_TIME DIFF FROM :t1 TO :t2 ORDER BY id;
> change | id | changed_columns | old_name | new_name
> delete | 3 | {name} | deleted | NULL
> insert | 5 | {name} | NULL | inserted
SELECT * FROM t FOR SYSTEM_TIME DIFF FROM '2024-01-01';
> error 42601: syntax error at line 1, column 55: expected TO, but found the end of the statement
>   Hint: Write FOR SYSTEM_TIME AS OF x, FROM a TO b, BETWEEN [SYMMETRIC] a AND b, CONTAINED IN (a, b), ALL or DIFF FROM a TO b.
