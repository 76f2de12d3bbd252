package dev.hindsight.internal.history;

import dev.hindsight.internal.catalog.Tracking;
import dev.hindsight.internal.lexer.Quote;
import java.util.List;
import java.util.Optional;

/**
 * Generates {@code record_N}, which a client calls just before COMMIT, and its helpers. It decides
 * which keys to record and when; {@link Versions} writes them. For a whole comparison it returns
 * how many rows were inserted, changed and deleted.
 */
final class Recorder {
  /** PostgreSQL sets each expression up anew in every transaction, so one key passes few. */
  private static final String RECORD =
      """
      -- Generation ${generation}
      #variable_conflict use_variable
      DECLARE
        keys hindsight.key_${id}[] := hindsight.stashed('hindsight.written_${id}', 0)::hindsight.key_${id}[];
        counts bigint[];
        fit text;
        gated boolean;
      BEGIN
        IF NOT (whole OR gates_only) AND cardinality(keys) = 1 AND ${present} THEN
          IF (CASE WHEN ${fit} = 'unique' AND hindsight.spilled('hindsight.written_${id}') = 0 AND ${row_locks_order}
                   THEN hindsight.unopposed(${source_text}) AND hindsight.stamping(${source_text}) END) THEN
            instant := ${instant};
      ${one_key}
            ${warn_of_stale}
            RETURN NULL;
          END IF;
        END IF;

        IF whole THEN
          -- A migration that is under way replaces this function, which then forwards.
          PERFORM hindsight.await_migrations(${source_text});
          IF to_regclass('hindsight.gate_${id}') IS NULL THEN
            IF EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = ${id} AND t.ended_at IS NOT NULL) THEN
              RETURN hindsight.record_${id}(whole, instant, gates_only);
            END IF;
            ${changed_since};
          END IF;
        END IF;
        IF ${present} THEN
          fit := ${fit};
        END IF;
        gated := whole OR fit IS DISTINCT FROM 'unique' OR NOT (${row_locks_order});
        IF NOT gated THEN
          gated := NOT hindsight.unopposed(${source_text});
        END IF;
        IF gated THEN
          fit := hindsight.order_${id}(whole, fit, instant IS NULL, gates_only);
          IF fit IS NULL THEN
            RETURN NULL;
          END IF;
        END IF;
        IF gates_only OR NOT hindsight.stamping(${source_text}) THEN
          RETURN NULL;
        END IF;

        instant := ${instant};
        counts := '{0,0,0,0}';
        IF gated THEN
          FOR keys IN SELECT * FROM hindsight.batches_${id}(whole) LOOP
            counts := hindsight.versions_${id}(keys, instant::${time_type}, true, fit <> 'unique', counts);
          END LOOP;
          IF whole THEN
            PERFORM hindsight.require_keys_${id}();
            UPDATE hindsight.own_tracking AS t SET started_at = instant
            WHERE t.id = ${id} AND t.started_at IS NULL;
          END IF;
        ELSE
          FOR part IN 0..hindsight.spilled('hindsight.written_${id}') LOOP
            counts := hindsight.versions_${id}(hindsight.stashed('hindsight.written_${id}', part)::hindsight.key_${id}[],
                                               instant::${time_type}, false, false, counts);
          END LOOP;
        END IF;
        ${warn_of_stale}
        RETURN counts[:3];
      END
      """;

  /** An expression of its own must find both tables before another may name them. */
  private static final String PRESENT =
      "to_regclass(${source_text}) IS NOT NULL AND to_regclass(${history_text}) IS NOT NULL";

  private static final String FIT =
      "hindsight.fit_when_planned(${id}, ${source_text}, ${history_text})";

  /** Row locks order the recorders of a unique key that each has written itself. */
  private static final String ROW_LOCKS_ORDER =
      "hindsight.wrote_all('${id}') AND current_setting('transaction_isolation') = 'read committed'";

  /** A caller's instant counts only within its own transaction. */
  private static final String INSTANT =
      "CASE WHEN instant BETWEEN now() AND clock_timestamp() THEN instant ELSE clock_timestamp() END";

  private static final String WARN_OF_STALE =
      """
      IF counts[4] > 0 THEN
          RAISE WARNING USING MESSAGE = format(
            '%s changed row(s) of %s got no version, because updated_at did not advance', counts[4], ${source_text});
        END IF;\
      """;

  /** Takes the gates before the clock is read. Gives the table's fit, or NULL to record nothing. */
  private static final String ORDER =
      """
      #variable_conflict use_variable
      BEGIN
        IF NOT (whole OR hindsight.holds_keys('hindsight.written_${id}') OR hindsight.holds_keys('hindsight.guessed_${id}')) THEN
          RETURN NULL;
        END IF;
        IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
          IF NOT EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = ${id}) THEN
            ${changed_since};
          END IF;
        END IF;

        IF fit IS NULL OR fit NOT IN ('unique', 'exact') THEN
          fit := hindsight.fit(${id});
          IF fit <> 'exact' AND NOT gates_only THEN
            RAISE WARNING USING MESSAGE = format(
              '%s was changed around Hindsight, and %s until its owner runs: ALTER TABLE %s %s',
              ${source_text},
              CASE fit WHEN 'broken' THEN 'is not recorded' ELSE 'may be recorded only in part' END,
              (SELECT t.source FROM hindsight.tracking AS t WHERE t.id = ${id}), ${repair});
          END IF;
          IF fit = 'broken' THEN
            RETURN NULL;
          END IF;
        END IF;

        IF first_call AND (whole OR hindsight.holds_keys('hindsight.guessed_${id}') OR hindsight.holds_keys('hindsight.seen_${id}')) THEN
          IF whole OR hindsight.holds_keys('hindsight.guessed_${id}') OR EXISTS (${left}) THEN
            PERFORM hindsight.oppose(${source_text});
          END IF;
        END IF;
        -- A key's gate row lets one transaction at a time record it, and gives a serialization
        -- failure to one whose snapshot is older than the key's last version.
        IF NOT whole THEN
          INSERT INTO hindsight.gate_${id} AS gate
          SELECT DISTINCT k.*, pg_current_xact_id()
          FROM hindsight.batches_${id}(false) AS batch, unnest(batch) AS k
          WHERE num_nulls(${fields}) = 0
          ${take_gates};
        ELSIF first_call THEN
          PERFORM hindsight.compare_${id}();
        END IF;
        RETURN fit;
      END
      """;

  private static final String CHANGED_SINCE =
      """
      RAISE serialization_failure USING
              MESSAGE = format('the tracking of %s changed after this transaction began', ${source_text}),
              HINT = 'Retry the transaction.'\
      """;

  /** For each part of the stash, the keys that an update saw and that no row has now. */
  private static final String LEFT =
      """
      SELECT gone.batch FROM (${seen}) AS part (batch), LATERAL (
            SELECT array_agg(k) FROM unnest(part.batch) AS k
            WHERE NOT EXISTS (SELECT FROM ${source} AS s WHERE ${source_has_key}${fence})) AS gone (batch)
          WHERE gone.batch IS NOT NULL""";

  /** Gives the keys to record, some thousands at a time. */
  private static final String BATCHES =
      """
      #variable_conflict use_variable
      DECLARE
        key hindsight.key_${id};
        keys hindsight.key_${id}[] := '{}';
      BEGIN
        IF whole THEN
          FOR key IN SELECT ${fields} FROM hindsight.gate_${id} WHERE writer = pg_current_xact_id() LOOP
            keys := keys || key;
            IF cardinality(keys) = 20000 THEN
              RETURN NEXT keys;
              keys := '{}';
            END IF;
          END LOOP;
          IF cardinality(keys) > 0 THEN
            RETURN NEXT keys;
          END IF;
          RETURN;
        END IF;
        IF hindsight.holds_keys('hindsight.written_${id}') THEN
          FOR part IN 0..hindsight.spilled('hindsight.written_${id}') LOOP
            RETURN NEXT hindsight.stashed('hindsight.written_${id}', part)::hindsight.key_${id}[];
          END LOOP;
        END IF;
        IF hindsight.holds_keys('hindsight.guessed_${id}') THEN
          RETURN QUERY ${guessed};
        END IF;
        IF hindsight.holds_keys('hindsight.seen_${id}') THEN
          RETURN QUERY ${left};
        END IF;
      END
      """;

  /** How many of the guessed keys are those of rows that did change. */
  private static final String CONFIRMED =
      """
      BEGIN
        RETURN (
          SELECT count(*)
          FROM (SELECT DISTINCT k.* FROM (${guessed}) AS part (batch), unnest(batch) AS k) AS k
          LEFT JOIN LATERAL (
            SELECT true AS hindsight_present, s.* FROM ${source} AS s WHERE ${source_has_key}${fence}
          ) AS s ON true
          LEFT JOIN LATERAL (
            SELECT h.tableoid, h.* FROM ${history} AS h WHERE ${history_has_key} AND ${live} LIMIT 1
          ) AS h ON true
          WHERE has_any_column_privilege(hindsight.role(), ${source_text}, 'SELECT')
            AND CASE WHEN s.hindsight_present THEN h.tableoid IS NULL OR ${differs}
                     ELSE h.tableoid IS NOT NULL
                       OR ROW(k.*)::text IN (SELECT unnest(batch)::text FROM (${written}) AS part (batch)) END);
      END
      """;

  /** Takes the gate of every key whose row and open version disagree. */
  private static final String COMPARE =
      """
      BEGIN
        -- TRUNCATE and rewrites ignore snapshots: after another's, an old snapshot sees no rows.
        PERFORM FROM ${source} WHERE false;
        IF EXISTS (
          SELECT FROM pg_class AS c
          WHERE c.oid = ANY (ARRAY(SELECT relid FROM pg_partition_tree(${source_text})) || ${source_text}::regclass)
            AND c.relfilenode <> pg_relation_filenode(c.oid)
        ) THEN
          RAISE serialization_failure USING
            MESSAGE = format('%s was truncated or rewritten after this transaction began', ${source_text}),
            HINT = 'Retry the transaction.';
        END IF;${after_merge}
        INSERT INTO hindsight.gate_${id} AS gate
        SELECT DISTINCT k.*, pg_current_xact_id() FROM (
          SELECT ${either_key}
          ${drift}${duplicates}
        ) AS k (${fields})
        WHERE num_nulls(${fields}) = 0
        ${take_gates};
      END
      """;

  /**
   * MERGE in some releases follows another's update where it should fail to serialize, and writes a
   * row that its snapshot cannot see. Locking the old row, whose successors all are gone or its
   * own, raises that failure.
   */
  private static final String AFTER_MERGE =
      """

        IF hindsight.merged_blindly() THEN
          PERFORM FROM ${source} AS s
          WHERE s.xmax <> '0' AND EXISTS (
            SELECT FROM (SELECT currtid2(s.tableoid::regclass::text, s.ctid) OFFSET 0) AS latest (place), ${source} AS n
            WHERE n.ctid = latest.place AND n.tableoid = s.tableoid OFFSET 0)
          FOR SHARE OF s SKIP LOCKED;
        END IF;\
      """;

  private static final String DUPLICATES =
      "\n    UNION ALL\n    SELECT ${key} FROM ${source} AS s GROUP BY ${key} HAVING count(*) > 1";

  private static final String REQUIRE_KEYS =
      """
      BEGIN
        IF EXISTS (SELECT FROM ${source} AS s WHERE ${has_null_key}) THEN
          RAISE not_null_violation USING
            MESSAGE = format('NULL key in %s: a row has no value for (%s)', ${source_text}, ${key_name}),
            HINT = 'Every row of a tracked table needs a key. Give it one, or choose another unique_key.';
        END IF;
      END
      """;

  private static final String SIGNATURE =
      "(whole boolean, instant timestamptz DEFAULT NULL, gates_only boolean DEFAULT false) RETURNS bigint[]";

  private Recorder() {}

  /** The helpers run with their caller's rights, so they are of use to {@code record_N} alone. */
  static List<String> functions(Layout layout) {
    Template parts = Parts.of(layout);
    Template template =
        parts
            .with("repair", Quote.literal(Tracking.repairClause(layout.options())))
            .withFilled("after_merge", layout.isView() ? "" : AFTER_MERGE)
            .withFilled("changed_since", CHANGED_SINCE)
            .withFilled("left", LEFT)
            .with("generation", Tracking.GENERATION)
            .withFilled("present", PRESENT)
            .withFilled("fit", FIT)
            .withFilled("row_locks_order", ROW_LOCKS_ORDER)
            .with("instant", INSTANT)
            .withFilled("warn_of_stale", WARN_OF_STALE)
            .with("one_key", Versions.forOneKey(layout, parts))
            .with(
                "either_key",
                layout.eachKey(
                    ", ", (term, k) -> "COALESCE(s.hindsight_%1$s, h.hindsight_%1$s)".formatted(k)))
            .withFilled("duplicates", layout.keyIndex().isUnique() ? "" : DUPLICATES);
    return List.of(
        function(
            template, "batches_${id}(whole boolean) RETURNS SETOF hindsight.key_${id}[]", BATCHES),
        function(template, "compare_${id}() RETURNS void" + Parts.FREE_PLANS, COMPARE),
        function(template, "require_keys_${id}() RETURNS void" + Parts.FREE_PLANS, REQUIRE_KEYS),
        function(
            template,
            "order_${id}(whole boolean, fit text, first_call boolean, gates_only boolean) RETURNS text",
            ORDER),
        Versions.function(layout, parts),
        function(template, "confirmed_${id}() RETURNS bigint ${as_keeper}", CONFIRMED),
        function(template, "record_${id}" + SIGNATURE + " ${as_keeper}", RECORD));
  }

  /** What an ended tracking's function becomes: clients that still call it must lose nothing. */
  static String retired(int id, Optional<Integer> successor) {
    String forward =
        successor
            .map(next -> Calls.recordFunction(next) + "(true, instant, gates_only)")
            .orElse("NULL");
    return "CREATE OR REPLACE FUNCTION "
        + Calls.recordFunction(id)
        + SIGNATURE
        + " LANGUAGE plpgsql AS "
        + Quote.body("BEGIN RETURN " + forward + "; END");
  }

  private static String function(Template template, String head, String body) {
    return template.fill("CREATE FUNCTION hindsight." + head + " LANGUAGE plpgsql AS ")
        + Quote.body(template.fill(body));
  }
}
