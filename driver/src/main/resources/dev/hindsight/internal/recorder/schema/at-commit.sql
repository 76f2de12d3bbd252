--- Another deferred trigger that also wants to be last would keep the rounds going for ever.
${define last_round}100${end}

--- What each update of a row notes: its new place, and whether another command has written since the last one.
${define note_round}
concat(
  hindsight.capture_key('hindsight.places', '"' || ctid::text || '"'),
  CASE WHEN (cmin::text::bigint - 1)::text IS DISTINCT FROM current_setting('hindsight.last_command', true)
       THEN set_config('hindsight.last_write', cmin::text, true) END,
  set_config('hindsight.last_command', cmin::text, true))
${end}

-- Recording inside COMMIT, after every other deferred trigger.

-- Records all that is in the queue, at one instant.
CREATE OR REPLACE FUNCTION hindsight.record_queue(only_owner oid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
  places CONSTANT tid[] := hindsight.places();
  ids integer[];
  wholes integer[];
  counter_check boolean;
  missed record;
BEGIN
  SELECT array_agg(q.tracking_id) FILTER (WHERE only_owner IS NULL OR hindsight.history_owner(q.tracking_id) = only_owner),
         array_agg(q.tracking_id) FILTER (WHERE q.whole), bool_or(q.tracking_id IS NULL)
  INTO ids, wholes, counter_check
  FROM hindsight.queue q WHERE q.ctid = ANY (places);

  -- The proxy has made this check just before the COMMIT, so it is needed only if something has written since.
  IF counter_check AND only_owner IS NULL AND current_setting('hindsight.last_write', true) <> '' THEN
    FOR missed IN SELECT * FROM hindsight.uncaptured_writes(true) u WHERE u.id <> ALL (coalesce(wholes, '{}')) LOOP
      RAISE WARNING '% was compared whole, because the keys that changed are not known after a deferred trigger. To record such writes by their keys, run: ALTER TABLE % SET SYSTEM VERSIONING (capture = ''trigger'')',
        missed.source, missed.source;
      ids := ids || missed.id;
      wholes := wholes || missed.id;
    END LOOP;
  END IF;

  -- Whoever closes the fast path would wait for as long as this transaction stays prepared, whatever its keys are.
  IF current_setting('max_prepared_transactions') <> '0' AND right(current_query(), 500) ~* 'prepare[[:space:]]+transaction' THEN
    PERFORM hindsight.leave_fast_path(id) FROM unnest(ids) AS id WHERE id > 0;
  END IF;

  PERFORM hindsight.record_commit(ids, wholes);
  -- What is left are the proxy's rows, and those of trackings that have ended.
  DELETE FROM hindsight.own_queue q
  WHERE q.place = ANY (places) AND (only_owner IS NULL OR q.tracking_id = ANY (ids));
END $$;

-- The deferred trigger of each row in the queue. It queues itself again, round after round, until a whole round has
-- passed in which nothing else wrote. Only a write can queue a trigger, so no other is left then, and it records.
--
-- Every row goes round, so a writer that clears the settings here can only delay the recording, or split it.
CREATE OR REPLACE FUNCTION hindsight.at_commit() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
  place tid := hindsight.latest_place(NEW.ctid);
  -- PostgreSQL counts only the commands that write. An append hides the one that queued this round.
  queued_by bigint := CASE WHEN place = NEW.ctid THEN NEW.cmin::text::bigint ELSE -1 END;
  next_round integer := NEW.round + 1;
  only_owner oid;
  unused text;
BEGIN
  IF current_setting('transaction_read_only') = 'on' THEN
    IF EXISTS (SELECT FROM hindsight.queue WHERE ctid = place) THEN
      RAISE read_only_sql_transaction USING
        MESSAGE = 'the transaction was made read-only after it wrote a tracked table, so its versions cannot be written',
        HINT = 'Commit the writes first, and make the next transaction read-only.';
    END IF;
    RETURN NULL;
  END IF;

  IF pg_trigger_depth() > 1 THEN
    -- It has fired inside the statement that queued it, so this is SET CONSTRAINTS ... IMMEDIATE and no commit.
    SET CONSTRAINTS hindsight.at_commit DEFERRED;
    next_round := 0;
  ELSIF NEW.round > 0 AND NEW.round_at = statement_timestamp() THEN
    UPDATE hindsight.queue SET round_at = NULL WHERE ctid = place
    RETURNING ctid, ${note_round}
    INTO place, unused;
    IF NOT FOUND THEN
      RETURN NULL;
    END IF;
    -- From PostgreSQL 18 on, a write in a SECURITY DEFINER function leaves this trigger running as that function's
    -- owner. It must not call another owner's functions on the writer's behalf, and leaves those to their own rows.
    IF current_user <> hindsight.role() THEN
      SELECT hindsight.history_owner(NEW.tracking_id) INTO only_owner FROM hindsight.queue q
      WHERE q.ctid = ANY (ARRAY(SELECT unnest(hindsight.places())))
        AND hindsight.history_owner(q.tracking_id) IS DISTINCT FROM hindsight.history_owner(NEW.tracking_id);
    END IF;
    IF NEW.round >= ${last_round} OR (
      only_owner IS NULL AND queued_by >= coalesce(nullif(current_setting('hindsight.last_write', true), ''), '0')::bigint
    ) THEN
      PERFORM hindsight.record_queue(only_owner);
      RETURN NULL;
    END IF;
  END IF;

  UPDATE hindsight.queue SET round = next_round, round_at = statement_timestamp() WHERE ctid = place
  RETURNING ${note_round}
  INTO unused;
  RETURN NULL;
END $$;

SELECT hindsight.create_commit_trigger();

-- For the proxy: has these tables recorded inside the COMMIT, together with whatever triggers have captured.
CREATE OR REPLACE FUNCTION hindsight.record_at_commit(ids integer[], whole integer[], counter_check boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- A transaction that has not written has no deferred triggers.
  IF counter_check AND pg_current_xact_id_if_assigned() IS NOT NULL AND current_setting('transaction_read_only') = 'off' THEN
    PERFORM hindsight.enqueue(NULL, NULL, false);
  END IF;
  PERFORM hindsight.enqueue(id, NULL, id = ANY (whole)) FROM unnest(ids) AS id;
  PERFORM set_config('hindsight.last_write', '', true);
END $$;

-- Has each row of the queue tell its place, for a transaction that must record before its COMMIT.
CREATE OR REPLACE FUNCTION hindsight.find_queued() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  SET CONSTRAINTS hindsight.at_commit IMMEDIATE;
END $$;
