-- Students: one joins, one is renamed, and one leaves.
CREATE TABLE students (id integer PRIMARY KEY, name text, house text, last_updated timestamp);

INSERT INTO students VALUES
  (1, 'Harry', 'Gryffindor', '2026-07-27 13:51:49.664'),
  (2, 'Draco', 'Slytherin',  '2026-07-27 13:51:49.664');

ALTER TABLE students ADD SYSTEM VERSIONING
  WITH (strategy = 'timestamp', updated_at = 'last_updated', hard_deletes = 'invalidate');

INSERT INTO students VALUES (3, 'Hermione', 'Gryffindor', '2026-07-27 14:28:11.968');

UPDATE students SET name = 'HARRY', last_updated = '2026-07-27 14:37:14.920' WHERE id = 1;

DELETE FROM students WHERE id = 2;

-- A delete has no last_updated of its own, so Draco's version ends at the time of the commit.
SELECT id, name, dbt_valid_from, dbt_valid_to, dbt_scd_id
FROM students_snapshot ORDER BY id, dbt_valid_from;

-- The class at two o'clock, at half past two, and now.
SELECT id, name FROM students FOR SYSTEM_TIME AS OF '2026-07-27 14:00' ORDER BY id;

SELECT id, name FROM students FOR SYSTEM_TIME AS OF '2026-07-27 14:30' ORDER BY id;

SELECT id, name FROM students FOR SYSTEM_TIME AS OF now() ORDER BY id;

-- The tables that are tracked so far.
SHOW SYSTEM VERSIONING;
