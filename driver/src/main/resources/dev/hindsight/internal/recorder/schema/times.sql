-- A time in a FOR SYSTEM_TIME clause, for time columns without a zone: an instant is converted to
-- the table's zone, and a time without a zone stands as it is. Users' views depend on these.

CREATE OR REPLACE FUNCTION hindsight.wall_time(at timestamp, zone text) RETURNS timestamp
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN at;

CREATE OR REPLACE FUNCTION hindsight.wall_time(at date, zone text) RETURNS timestamp
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN at::timestamp;

CREATE OR REPLACE FUNCTION hindsight.wall_time(at timestamptz, zone text) RETURNS timestamp
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN pg_catalog.timezone(zone, at);

CREATE OR REPLACE FUNCTION hindsight.read_in_utc(at text) RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE SET TimeZone = 'UTC' RETURN at::timestamptz;

CREATE OR REPLACE FUNCTION hindsight.read_elsewhere(at text) RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE SET TimeZone = '<+01>-1' RETURN at::timestamptz;

-- A string names an instant if it means the same in two zones. pgjdbc sends a java.sql.Date with the
-- JVM's offset after it, and that is still a date.
CREATE OR REPLACE FUNCTION hindsight.wall_time(at text, zone text) RETURNS timestamp
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF at !~ '^\d+-\d\d-\d\d [+-][\d:]+$' AND hindsight.read_in_utc(at) = hindsight.read_elsewhere(at) THEN
    RETURN timezone(zone, at::timestamptz);
  END IF;
  RETURN at::timestamp;
END $$;

CREATE OR REPLACE FUNCTION hindsight.wall_time(at varchar, zone text) RETURNS timestamp
LANGUAGE sql STABLE PARALLEL SAFE RETURN hindsight.wall_time(at::text, zone);
