package dev.hindsight.internal.recorder;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.StoredFormat;
import dev.hindsight.internal.lexer.Quote;
import java.util.stream.Stream;

/**
 * Generates {@code purge_N} and {@code erase_N}, which remove versions. Only their owner may call
 * them.
 */
final class RemovalFunctions {
  /** The horizon commits with the first batch, so no reader sees part of a table. */
  private static final String PURGE =
      """
      #variable_conflict use_variable
      DECLARE
        removed bigint;
      BEGIN
        IF horizon IS NULL THEN
          RAISE null_value_not_allowed USING
            MESSAGE = 'the time of DELETE HISTORY is NULL', HINT = 'Give the time before which versions are to go.';
        END IF;
        horizon := LEAST(horizon, now());${before_removal}
        ${log_purge}
        DELETE FROM ${history} AS h
        WHERE ${closed} < ${horizon} AND (batch IS NULL OR h.ctid = ANY (ARRAY(
          SELECT h.ctid FROM ${history} AS h WHERE ${closed} < ${horizon} LIMIT batch)));
        GET DIAGNOSTICS removed = ROW_COUNT;${after_removal}
        RETURN removed;
      END
      """;

  /** An open version stays only if it holds nothing that its live row does not. */
  private static final String ERASE =
      """
      #variable_conflict use_variable
      DECLARE
        k hindsight.key_${id};
        total bigint := 0;
        live bigint := 0;
      BEGIN
        IF EXISTS (SELECT FROM unnest(keys) AS e WHERE num_nulls(${fields}) > 0) THEN
          RAISE not_null_violation USING
            MESSAGE = format('a matching version in %s has a NULL key', ${history_text}),
            HINT = 'Delete the versions without a key from that table by hand, and erase again.';
        END IF;
        IF NOT dry_run THEN${before_removal}
          PERFORM hindsight.oppose(${source_text});
          INSERT INTO hindsight.gate_${id} AS gate
          SELECT e.*, pg_current_xact_id() FROM unnest(keys) AS e
          ${take_gates};
        END IF;

        FOR k IN SELECT * FROM unnest(keys) ORDER BY ${fields} LOOP
          key := concat_ws('|', ${own_key_text});
          live_row := EXISTS (SELECT FROM ${source} AS s WHERE ${source_has_key});
          SELECT count(*) INTO versions FROM ${history} AS h WHERE ${erasable};
          total := total + versions;
          live := live + (live_row AND versions > 0)::integer;
          RETURN NEXT;
          CONTINUE WHEN dry_run;
          DELETE FROM ${history} AS h WHERE ${erasable};
          -- At the commit, a live row gets a version if it has none left, and a gone key loses its gate.
          PERFORM hindsight.stash('hindsight.guessed_${id}', btrim(ARRAY[k]::text, '{}'));
        END LOOP;

        IF NOT dry_run THEN
          PERFORM hindsight.distrust_counts(${source_text}),
                  hindsight.log_erasure(${source_text}, cardinality(keys), live, total);${after_removal}
        END IF;
      END
      """;

  private static final String LOG_PURGE = "PERFORM hindsight.log_purge(${history_text}, horizon);";

  private static final String LOG_PURGE_IN_FORMAT_ONE =
      """
      INSERT INTO hindsight.own_purges AS p VALUES (${history_text}, horizon)
        ON CONFLICT (history) DO UPDATE SET before = GREATEST(p.before, excluded.before);\
      """;

  /** What was lost before must not pass for what these remove. */
  private static final String BEFORE_REMOVAL =
      "\n  PERFORM hindsight.check_history(${id}, 'thorough');";

  private static final String AFTER_REMOVAL =
      "\n  PERFORM hindsight.note_coverage(${id}, NULL, true);";

  private static final String ERASABLE =
      """
      ${history_has_key} AND NOT (
            ${live}${no_leftovers} AND EXISTS (SELECT FROM ${source} AS s WHERE ${source_has_key} AND NOT ${differs}))""";

  private static final String FUNCTIONS =
      """
      CREATE FUNCTION hindsight.purge_${id}(horizon timestamptz, batch bigint DEFAULT NULL) RETURNS bigint
      LANGUAGE plpgsql${settings} SET plan_cache_mode = force_custom_plan AS ${purge};
      CREATE FUNCTION hindsight.erase_${id}(keys hindsight.key_${id}[], dry_run boolean)
      RETURNS TABLE (key text, versions bigint, live_row boolean)
      LANGUAGE plpgsql${settings} AS ${erase};
      REVOKE ALL ON FUNCTION hindsight.purge_${id}, hindsight.erase_${id} FROM PUBLIC""";

  private RemovalFunctions() {}

  static String functions(TableLayout layout) {
    Template template =
        SqlFragments.of(layout)
            .with("settings", " SET row_security = off" + TableObjects.pinnedSettings(layout))
            .with("closed", layout.versions().closed("h."))
            .with("horizon", layout.versions().fromInstant("horizon"))
            .with(
                "no_leftovers",
                leftovers(layout).map(column -> " AND h." + column + " IS NULL").collect(joining()))
            .withFilled("before_removal", layout.format() == StoredFormat.ONE ? "" : BEFORE_REMOVAL)
            .withFilled("after_removal", layout.format() == StoredFormat.ONE ? "" : AFTER_REMOVAL)
            .withFilled(
                "log_purge",
                layout.format() == StoredFormat.ONE ? LOG_PURGE_IN_FORMAT_ONE : LOG_PURGE)
            .withFilled("erasable", ERASABLE);
    return template
        .with("purge", Quote.body(template.fill(PURGE)))
        .with("erase", Quote.body(template.fill(ERASE)))
        .fill(FUNCTIONS);
  }

  /** The columns that the source has dropped, whose values an open version may still hold. */
  private static Stream<String> leftovers(TableLayout layout) {
    return layout.historyColumns().stream()
        .filter(column -> Column.named(layout.columns(), column.name()).isEmpty())
        .filter(column -> !column.notNull() && !layout.versions().names().contains(column.name()))
        .map(Column::quoted);
  }
}
