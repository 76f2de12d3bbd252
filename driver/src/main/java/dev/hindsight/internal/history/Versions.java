package dev.hindsight.internal.history;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Option;
import dev.hindsight.internal.catalog.VersionColumns;
import dev.hindsight.internal.lexer.Quote;
import java.util.ArrayList;
import java.util.List;

/**
 * Generates {@code versions_N}, which alone writes versions. It compares the source rows of some
 * keys with their last versions, as of {@code clock}. Each statement serves one kind of change, the
 * commonest first, and the rest are skipped once every key is accounted for.
 */
final class Versions {
  private static final String BODY =
      """
      #variable_conflict use_variable
      DECLARE
        open_keys bigint := cardinality(keys);
        n bigint;
        duplicate text;
      BEGIN
        IF check_keys THEN
          SELECT concat_ws('|', ${own_key_text}) INTO duplicate
          FROM (SELECT DISTINCT * FROM unnest(keys)) AS k, ${row}
          GROUP BY ${k_fields} HAVING count(*) > 1 LIMIT 1;
          IF FOUND THEN
            RAISE unique_violation USING
              MESSAGE = format('duplicate key in %s: more than one row has (%s) = (%s)',
                               ${source_text}, ${key_name}, duplicate),
              HINT = 'A tracked table needs one row a key. Remove the duplicate, or choose another unique_key.';
          END IF;
        END IF;

        -- Rows that changed.
        ${changed_rows}
        IF NOT gated THEN
          INSERT INTO hindsight.gate_${id} AS gate
          SELECT DISTINCT k.*, pg_current_xact_id() FROM unnest(keys) AS k WHERE num_nulls(${fields}) = 0
          ${take_gates};
        END IF;

        -- Rows that are new, or back.
        ${new_rows}${revived_rows}${deleted_rows}
        -- What is left was written without a change, or has a NULL key.
        IF EXISTS (SELECT FROM unnest(keys) AS k WHERE num_nulls(${fields}) > 0) THEN
          PERFORM hindsight.require_keys_${id}();
        END IF;${stale_rows}
        IF hindsight.holds_keys('hindsight.guessed_${id}') THEN
          -- An erased key must not stay behind in its gate.
          DELETE FROM hindsight.gate_${id} AS gate USING unnest(keys) AS k
          WHERE ${gate_has_key} AND NOT EXISTS (SELECT FROM ${history} AS h WHERE ${history_has_key} OFFSET 0);
        END IF;
        RETURN counts;
      END
      """;

  /** The places in {@code counts}. */
  private static final int INSERTED = 1;

  private static final int CHANGED = 2;
  private static final int DELETED = 3;

  private static final String COUNTED =
      """
      %s;
        GET DIAGNOSTICS n = ROW_COUNT;
        IF n > 0 THEN
          counts[%2$s] := counts[%2$s] + n;
          IF n = open_keys THEN
            RETURN counts;
          END IF;
          open_keys := open_keys - n;
        END IF;
      """;

  private static final String ROW =
      "LATERAL (SELECT * FROM ${source} AS s WHERE ${source_has_key}${fence}) AS s";

  private static final String LAST_VERSION =
      """
      LATERAL (SELECT h.tableoid, h.ctid, h.* FROM ${history} AS h WHERE ${history_has_key}
                        ORDER BY ${ends} DESC, ${starts} DESC LIMIT 1) AS h""";

  /** Closing comes first, as a unique index on open versions needs. */
  private static final String REPLACE =
      """
      WITH closed AS (
          UPDATE ${history} AS last SET ${valid_to} = ${after_open}${closed_by}
          FROM unnest(keys) AS k, ${row},
               ${last_version}
          WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid AND ${condition}
          RETURNING s.*, ${after_open} AS hindsight_at
        )
        ${insert} FROM closed AS s""";

  private static final String OPEN =
      """
      ${insert} FROM (
          SELECT s.*, ${after_closed} AS hindsight_at
          FROM (SELECT DISTINCT * FROM unnest(keys)) AS k CROSS JOIN ${row}
          LEFT JOIN ${last_version} ON true
          WHERE h.ctid IS NULL OR NOT ${open}
        ) AS s""";

  private static final String CLOSE =
      """
      UPDATE ${history} AS last SET ${valid_to} = ${deleted_at}${closed_by}
        FROM unnest(keys) AS k,
             ${last_version}
        WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid AND ${live}
          AND NOT EXISTS (SELECT FROM ${source} AS s WHERE ${source_has_key}${fence})""";

  /** A deletion record copies the last stored version. */
  private static final String CLOSE_WITH_RECORD =
      "WITH closed AS (\n  "
          + CLOSE
          + "\n  RETURNING last.*, ${deleted_at} AS hindsight_at\n  )\n  ${insert_deletion} FROM closed AS s";

  private static final String STALE =
      """

        counts[4] := counts[4] + (
          SELECT count(*) FROM (SELECT DISTINCT * FROM unnest(keys)) AS k, ${row},
               ${last_version}
          WHERE ${live} AND ${edited});\
      """;

  private final Layout layout;
  private final VersionColumns versions;

  private Versions(Layout layout) {
    this.layout = layout;
    this.versions = layout.versions();
  }

  /**
   * {@code counts} holds the rows inserted, changed, deleted, and changed too stealthily to record.
   */
  static String function(Layout layout, Template common) {
    return common.fill(
            "CREATE FUNCTION hindsight.versions_${id}(keys hindsight.key_${id}[], clock ${time_type},"
                + " gated boolean, check_keys boolean, counts bigint[]) RETURNS bigint[] LANGUAGE plpgsql AS ")
        + Quote.body(new Versions(layout).body(common));
  }

  private String body(Template common) {
    Template parts =
        common
            .with("starts", versions.starts("h."))
            .with("ends", versions.ends("h."))
            .with("open", versions.isOpen("h."))
            .with("valid_to", versions.column("", Option.DBT_VALID_TO))
            .with("closed_by", versions.closedBy())
            .with("after_open", start(versions.starts("h.")))
            .with("after_closed", start(versions.closed("h.")))
            .with("deleted_at", byClock(versions.starts("h.")))
            .with("insert", insert(versionId(), "'False'"))
            .with(
                "insert_deletion",
                insert(
                    "concat(%s, '|', s.hindsight_at::timestamp)"
                        .formatted(versions.column("s.", Option.DBT_SCD_ID)),
                    "'True'"))
            .with("k_fields", layout.eachKey(", ", (term, field) -> "k." + field))
            .with("edited", layout.edited())
            .with("row", common.fill(ROW));
    parts = parts.with("last_version", parts.fill(LAST_VERSION));
    String changed = parts.with("condition", parts.fill("${live} AND ${changed}")).fill(REPLACE);
    String revived = parts.with("condition", parts.fill("${open} AND NOT (${live})")).fill(REPLACE);
    String deleted =
        parts.fill(layout.options().writesDeletionRecords() ? CLOSE_WITH_RECORD : CLOSE);
    return parts
        .with("changed_rows", COUNTED.formatted(changed, CHANGED))
        .with("new_rows", COUNTED.formatted(parts.fill(OPEN), INSERTED))
        .with(
            "revived_rows",
            versions.marksDeletes() ? "  " + COUNTED.formatted(revived, INSERTED) : "")
        .with(
            "deleted_rows",
            layout.options().recordsDeletes()
                ? "\n  -- Rows that are gone.\n  " + COUNTED.formatted(deleted, DELETED)
                : "")
        .with("stale_rows", layout.options().byTimestamp() ? parts.fill(STALE) : "")
        .fill(BODY);
  }

  /**
   * When the version of the row {@code s} starts: at its updated_at, if that is after the boundary.
   */
  private String start(String boundary) {
    String never = versions.openEnd().isPresent() ? versions.openEndValue() : "'infinity'";
    return layout
        .updatedAt()
        .map(
            term ->
                "CASE WHEN %1$s < %2$s AND COALESCE(%1$s > %3$s, true) THEN %1$s ELSE %4$s END"
                    .formatted(stored(term), never, boundary, byClock(boundary)))
        .orElse(byClock(boundary));
  }

  private String byClock(String boundary) {
    return "GREATEST(clock, " + versions.fromType().after(boundary) + ")";
  }

  /** As dbt does, it hashes updated_at in that column's own type. */
  private String versionId() {
    String time =
        layout
            .updatedAt()
            .map(
                term ->
                    "CASE WHEN s.hindsight_at = %s THEN %s::varchar ELSE s.hindsight_at::varchar END"
                        .formatted(stored(term), term.on("s.")))
            .orElse("s.hindsight_at::varchar");
    return layout.keyText("s.") + " || '|' || " + time;
  }

  private String stored(Term updatedAt) {
    return updatedAt.on("s.") + "::" + versions.fromType().sql();
  }

  /** INSERT and the select list, for a row {@code s} that also has {@code hindsight_at}. */
  private String insert(String id, String deleted) {
    List<String> targets = new ArrayList<>(layout.columns().stream().map(Column::quoted).toList());
    List<String> values = new ArrayList<>(targets.stream().map(column -> "s." + column).toList());
    versions.dbtNames().forEach(name -> targets.add(Quote.identifier(name)));
    values.addAll(
        List.of("md5(" + id + ")", "s.hindsight_at", "s.hindsight_at", versions.openEndValue()));
    if (versions.marksDeletes()) {
      values.add(deleted);
    }
    if (layout.options().tracksActor()) {
      targets.addAll(VersionColumns.ACTOR_COLUMNS.subList(0, 2));
      values.addAll(List.of("hindsight.role()", "hindsight.actor()"));
    }
    return "INSERT INTO %s (%s)\n  SELECT %s"
        .formatted(layout.history(), String.join(", ", targets), String.join(", ", values));
  }
}
