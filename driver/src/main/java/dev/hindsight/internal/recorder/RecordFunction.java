package dev.hindsight.internal.recorder;

import dev.hindsight.internal.catalog.StoredFormat;
import dev.hindsight.internal.lexer.Quote;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Generates {@code record_N}, which a client calls just before COMMIT. It decides how to keep other
 * recorders off and reads the clock; {@link KeyLockFunctions} finds and locks keys, and {@link
 * VersionStatements} writes. For a whole comparison it returns how many rows were inserted, changed
 * and deleted.
 */
final class RecordFunction {
  /** PostgreSQL sets each expression up anew in every transaction, so one key passes few. */
  private static final String RECORD =
      """
      -- Generation ${generation}
      #variable_conflict use_variable
      DECLARE
        keys hindsight.key_${id}[] := ${first_keys};
        counts bigint[];
        fit text;
        gated boolean;
        checked boolean;
        due boolean;
      BEGIN${check_labels}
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
        END IF;${check_history}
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
        counts := '{0,0,0,0}';${close_keyless}
        IF gated THEN
          FOR keys IN SELECT * FROM hindsight.batches_${id}(whole) LOOP
            counts := hindsight.versions_${id}(keys, instant::${time_type}, true, fit <> 'unique', counts);
          END LOOP;
          IF whole THEN
            PERFORM hindsight.require_keys_${id}();
          END IF;
          ${note_coverage}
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
      "hindsight.${when_planned}(${id}, ${source_text}, ${history_text})";

  private static final String FIRST_KEYS =
      "hindsight.stashed('hindsight.written_${id}', 0)::hindsight.key_${id}[]";

  /** The keys name their enums by labels that may have gone, or be another value's now. */
  private static final String CHECK_LABELS =
      """

        whole := hindsight.labels_changed('${id}', CASE WHEN instant IS NULL THEN ${labels} END) OR whole;
        IF NOT whole THEN
          keys := %s;
        END IF;\
      """
          .formatted(FIRST_KEYS);

  /** A transaction of several tables calls twice, and only the first call can still compare. */
  private static final String CHECK_HISTORY =
      """

        checked := whole OR fit IS NULL;
        IF checked THEN
          due := hindsight.check_history(${id}, CASE WHEN instant IS NOT NULL THEN 'none' WHEN whole THEN 'thorough' ELSE 'quick' END);
          whole := whole OR due;
        END IF;\
      """;

  private static final String NOTE_COVERAGE =
      """
      IF checked THEN
            PERFORM hindsight.note_coverage(${id}, CASE WHEN whole THEN instant END, false);
          END IF;\
      """;

  private static final String START_PERIOD_IN_FORMAT_ONE =
      """
      IF whole THEN
            UPDATE hindsight.own_tracking AS t SET started_at = instant
            WHERE t.id = ${id} AND t.started_at IS NULL;
          END IF;\
      """;

  /** For a key that no index keeps unique, or only one that has another equality than the key's. */
  private static final String FIT_AT_BEST_EXACT = "replace(" + FIT + ", 'unique', 'exact')";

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

  private static final String SIGNATURE =
      "(whole boolean, instant timestamptz DEFAULT NULL, gates_only boolean DEFAULT false) RETURNS bigint[]";

  private RecordFunction() {}

  /** {@code record_N} and all that it calls. */
  static List<String> functions(TableLayout layout) {
    Template parts = SqlFragments.of(layout);
    Template template =
        forFormat(layout, parts)
            .withFilled("first_keys", layout.enumLabels().isPresent() ? "NULL" : FIRST_KEYS)
            .with("labels", layout.enumLabels().orElse(""))
            .withFilled("check_labels", layout.enumLabels().isPresent() ? CHECK_LABELS : "")
            .with("close_keyless", VersionStatements.afterKeyChange(layout, parts))
            .withFilled("present", PRESENT)
            .withFilled("fit", layout.keyIndex().isUnique() ? FIT : FIT_AT_BEST_EXACT)
            .withFilled("row_locks_order", ROW_LOCKS_ORDER)
            .with("instant", INSTANT)
            .withFilled("warn_of_stale", WARN_OF_STALE)
            .with("one_key", VersionStatements.forOneKey(layout, parts));
    List<String> functions = new ArrayList<>(KeyLockFunctions.functions(layout, parts));
    functions.add(VersionStatements.function(layout, parts));
    functions.add(
        SqlFragments.function(template, "record_${id}" + SIGNATURE + " ${as_keeper}", RECORD));
    return functions;
  }

  /** The generation stands in the first line. Generation 1 has no such line. */
  private static Template forFormat(TableLayout layout, Template parts) {
    return layout.format() == StoredFormat.ONE
        ? parts
            .with("generation", 2)
            .with("when_planned", "fit_when_planned")
            .with("check_history", "")
            .withFilled("note_coverage", START_PERIOD_IN_FORMAT_ONE)
        : parts
            .with("generation", 3)
            .with("when_planned", "ready_when_planned")
            .withFilled("check_history", CHECK_HISTORY)
            .withFilled("note_coverage", NOTE_COVERAGE);
  }

  /** What an ended tracking's function becomes: clients that still call it must lose nothing. */
  static String retired(int id, Optional<Integer> successor) {
    String forward =
        successor
            .map(next -> RecorderCalls.recordFunction(next) + "(true, instant, gates_only)")
            .orElse("NULL");
    return "CREATE OR REPLACE FUNCTION "
        + RecorderCalls.recordFunction(id)
        + SIGNATURE
        + " LANGUAGE plpgsql AS "
        + Quote.body("BEGIN RETURN " + forward + "; END");
  }
}
