--- An advisory lock: "hindtime" in ASCII.
${define clock_lock}7523666030227975525${end}

--- In microseconds. The mark moves at most once in this time, and a step back that is shorter goes unnoticed.
${define lease}100000${end}

--- A mark that is further ahead came from a clock that was wrong, and must not hold every version in the future.
${define longest_step}86400000000${end}

-- The clock of the versions, which does not go back when the server's does.

-- The mark is a time, in microseconds since 1970, that no version's instant and no answered query has passed. It is
-- normally a little ahead of the clock. While the clock is behind, it is the last instant given out, with a minus sign.
-- A sequence, because all transactions see it at once. Only setval is used, which leaves the client's lastval() alone.
CREATE SEQUENCE IF NOT EXISTS hindsight.clock_mark MINVALUE -9223372036854775807;

CREATE OR REPLACE FUNCTION hindsight.from_micros(micros bigint) RETURNS timestamptz LANGUAGE sql STABLE
RETURN 'epoch'::timestamptz + micros * interval '1 microsecond';

-- Moves the mark, and gives the instant. Undoing the block releases the lock, and leaves the sequence as it was set.
CREATE OR REPLACE FUNCTION hindsight.advance_clock() RETURNS timestamptz
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  micros bigint;
  mark bigint;
  passed bigint;
BEGIN
  PERFORM pg_advisory_xact_lock(${clock_lock});
  micros := extract(epoch FROM clock_timestamp()) * 1000000;
  mark := coalesce(pg_sequence_last_value('hindsight.clock_mark'), 0);
  passed := CASE WHEN mark < 0 THEN 1 - mark ELSE mark - ${lease} END;
  IF passed - micros BETWEEN 1 AND ${longest_step} THEN
    micros := abs(mark) + 1;
    PERFORM setval('hindsight.clock_mark', -micros);
  ELSE
    PERFORM setval('hindsight.clock_mark', micros + ${lease});
  END IF;
  RAISE SQLSTATE 'HS000';
EXCEPTION WHEN SQLSTATE 'HS000' THEN
  RETURN hindsight.from_micros(micros);
END $$;

-- The instant for a commit. It is plain SQL so that it is inlined.
CREATE OR REPLACE FUNCTION hindsight.clock() RETURNS timestamptz LANGUAGE sql
RETURN CASE WHEN pg_catalog.width_bucket(
                   pg_catalog.pg_sequence_last_value('hindsight.clock_mark')
                     - pg_catalog.date_part('epoch', pg_catalog.clock_timestamp()) * 1000000, 0, ${lease}, 1) = 1
            THEN pg_catalog.clock_timestamp() ELSE hindsight.advance_clock() END;

-- Whether hindsight.clock has just given this instant, although the server's clock has yet to reach it.
CREATE OR REPLACE FUNCTION hindsight.is_given_ahead(instant timestamptz) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN coalesce(hindsight.from_micros(-pg_sequence_last_value('hindsight.clock_mark')) - instant
                  BETWEEN interval '0' AND interval '1 second', false);
END $$;

-- For a query of the past that reads up to "latest", or NULL if that is not known, when the clock shows "present".
-- Keeps later commits from getting an instant before that, and gives the time up to which they cannot, or "present"
-- if this transaction may not move the mark. All are seconds since 1970.
CREATE OR REPLACE FUNCTION hindsight.hold_clock(latest numeric, present numeric) RETURNS numeric
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  mark numeric := abs(pg_sequence_last_value('hindsight.clock_mark')) / 1000000.0;
BEGIN
  IF current_setting('transaction_read_only')::boolean THEN
    RETURN present;
  ELSIF least(latest, present) <= mark THEN
    RETURN least(present, mark);
  END IF;
  PERFORM hindsight.advance_clock();
  RETURN present;
END $$;
