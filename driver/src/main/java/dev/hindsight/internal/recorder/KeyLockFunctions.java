package dev.hindsight.internal.recorder;

import dev.hindsight.internal.catalog.TrackedTable;
import dev.hindsight.internal.lexer.Quote;
import java.util.List;

/**
 * Generates the functions that find the keys to record and take their gates, where row locks are
 * not enough.
 */
final class KeyLockFunctions {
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
              '%s was altered directly, and %s until its owner runs: ALTER TABLE %s %s',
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
      BEGIN${unless_relabelled}
        RETURN (
          SELECT count(*)
          FROM (SELECT DISTINCT k.* FROM (${guessed}) AS part (batch), unnest(batch) AS k) AS k
          LEFT JOIN LATERAL (
            SELECT true AS "hindsight present", s.* FROM ${source} AS s WHERE ${source_has_key}${fence}
          ) AS s ON true
          LEFT JOIN LATERAL (
            SELECT h.tableoid, h.* FROM ${history} AS h WHERE ${history_has_key} AND ${live} LIMIT 1
          ) AS h ON true
          WHERE has_any_column_privilege(hindsight.role(), ${source_text}, 'SELECT')
            AND CASE WHEN s."hindsight present" THEN h.tableoid IS NULL OR ${differs}
                     ELSE h.tableoid IS NOT NULL
                       OR ROW(k.*)::text IN (SELECT unnest(batch)::text FROM (${written}) AS part (batch)) END);
      END
      """;

  private static final String UNLESS_RELABELLED =
      "\n  IF hindsight.labels_changed('%s', %s) THEN\n    RETURN 0;\n  END IF;";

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

  private KeyLockFunctions() {}

  /**
   * All but {@code confirmed_N} run with their caller's rights, and so serve {@code record_N}
   * alone.
   */
  static List<String> functions(TableLayout layout, Template parts) {
    Template template =
        parts
            .with("repair", Quote.literal(TrackedTable.repairClause(layout.options())))
            .withFilled("after_merge", layout.isView() ? "" : AFTER_MERGE)
            .withFilled("left", LEFT)
            .with(
                "unless_relabelled",
                layout
                    .enumLabels()
                    .map(labels -> UNLESS_RELABELLED.formatted(layout.id(), labels))
                    .orElse(""))
            .with(
                "either_key",
                layout.eachKey(
                    ", ",
                    (term, k) ->
                        "COALESCE(s.\"hindsight %1$s\", h.\"hindsight %1$s\")".formatted(k)))
            .withFilled("duplicates", layout.keyIndex().isUnique() ? "" : DUPLICATES);
    return List.of(
        SqlFragments.function(
            template, "batches_${id}(whole boolean) RETURNS SETOF hindsight.key_${id}[]", BATCHES),
        SqlFragments.function(
            template, "compare_${id}() RETURNS void" + SqlFragments.FREE_PLANS, COMPARE),
        SqlFragments.function(
            template, "require_keys_${id}() RETURNS void" + SqlFragments.FREE_PLANS, REQUIRE_KEYS),
        SqlFragments.function(
            template,
            "order_${id}(whole boolean, fit text, first_call boolean, gates_only boolean) RETURNS text",
            ORDER),
        SqlFragments.function(
            template, "confirmed_${id}() RETURNS bigint ${as_keeper}", CONFIRMED));
  }
}
