-- Prices: an UPDATE that forgot its WHERE, and the way back.
CREATE TABLE prices (sku text PRIMARY KEY, price numeric);

INSERT INTO prices VALUES ('apple', 3), ('pear', 4), ('plum', 5);

ALTER TABLE prices ADD SYSTEM VERSIONING;

-- Save the present time. In real use you would type one.
CREATE TABLE before_the_slip AS SELECT now() AS at;

-- This was meant for plums alone.
UPDATE prices SET price = 0;

-- What has changed since?
SELECT * FROM prices FOR SYSTEM_TIME DIFF FROM (SELECT at FROM before_the_slip) TO now()
ORDER BY sku;

-- Put the old prices back.
RESTORE TABLE prices TO SYSTEM_TIME (SELECT at FROM before_the_slip);

SELECT * FROM prices ORDER BY sku;
