-- A table whose rows live on other servers is refused, and one that comes to have such rows says so.
CREATE EXTENSION postgres_fdw;
CREATE TABLE stored (id int NOT NULL, v int);
DO $$ BEGIN EXECUTE format('CREATE SERVER here FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host ''127.0.0.1'', port %L, dbname %L)', current_setting('port'), current_database()); END $$;
CREATE USER MAPPING FOR PUBLIC SERVER here OPTIONS (user 'postgres');
CREATE TABLE t (id int NOT NULL, v int) PARTITION BY RANGE (id);
CREATE TABLE near PARTITION OF t FOR VALUES FROM (0) TO (10);
CREATE TABLE rest PARTITION OF t FOR VALUES FROM (10) TO (20) PARTITION BY RANGE (id);
CREATE FOREIGN TABLE far PARTITION OF rest DEFAULT SERVER here OPTIONS (table_name 'stored');
ALTER TABLE t ADD SYSTEM VERSIONING WITH (unique_key = 'id');
> error 0A000: public.t cannot have system versioning, because its rows live on other servers: a part of it is a foreign table
>   Hint: Track the rows on the servers that hold them, or track a view over the table and record it with SNAPSHOT.
ALTER TABLE rest DETACH PARTITION far;
ALTER TABLE t ADD SYSTEM VERSIONING WITH (unique_key = 'id');
> warning: no index of public.t covers (id), so each commit that writes it scans it

\direct
ALTER TABLE rest ATTACH PARTITION far DEFAULT;
INSERT INTO stored VALUES (11, 1);
> count 1
\connect later
INSERT INTO t VALUES (1, 1);
> count 1
> warning: public.t has rows in a foreign table, whose changes may have no version until a SNAPSHOT
SNAPSHOT t;
> table_name | inserted | changed | deleted
> public.t | 1 | 0 | 0
VERIFY SYSTEM VERSIONING t;
> table_name | finding | key | total
> public.t | rows that live on other servers | NULL | 1
SELECT id FROM t_snapshot ORDER BY id;
> id
> 1
> 11
