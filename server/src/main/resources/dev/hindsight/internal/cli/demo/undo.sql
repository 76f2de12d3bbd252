-- Prices: an UPDATE that forgot its WHERE, and the way back.
CREATE TABLE prices (sku text PRIMARY KEY, price numeric);

INSERT INTO prices VALUES ('apple', 3), ('pear', 4), ('plum', 5);

ALTER TABLE prices ADD SYSTEM VERSIONING;

CREATE TABLE before_the_slip AS SELECT now() AS at;

-- This was meant for plums alone.
UPDATE prices SET price = 0;

SELECT * FROM prices FOR SYSTEM_TIME DIFF FROM (SELECT at FROM before_the_slip) TO now() ORDER BY sku;

RESTORE TABLE prices TO SYSTEM_TIME (SELECT at FROM before_the_slip);

SELECT * FROM prices ORDER BY sku;
