-- A table that inherits from a child is recorded, though making it does not touch the tracked table.
CREATE TABLE vehicles (id int PRIMARY KEY); ALTER TABLE vehicles ADD SYSTEM VERSIONING WITH (capture = 'trigger');
CREATE TABLE cars () INHERITS (vehicles);
INSERT INTO cars VALUES (1);
> count 1
INSERT INTO vehicles VALUES (2);
> count 1
CREATE TABLE taxis () INHERITS (cars);
INSERT INTO taxis VALUES (3);
> count 1
SELECT id FROM vehicles FOR SYSTEM_TIME ALL ORDER BY id;
> id
> 1
> 2
> 3
