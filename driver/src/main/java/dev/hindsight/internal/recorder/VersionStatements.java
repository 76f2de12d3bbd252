package dev.hindsight.internal.recorder;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Option;
import dev.hindsight.internal.catalog.VersionColumns;
import dev.hindsight.internal.lexer.Quote;
import java.util.ArrayList;
import java.util.List;

/**
 * Generates the statements that write versions. They compare the source rows of some keys with
 * their last versions, as of a clock. Each serves one kind of change, the commonest first, and the
 * rest are skipped once every key is accounted for.
 */
final class VersionStatements {
  private static final String FUNCTION =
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

      ${steps}
        IF hindsight.holds_keys('hindsight.guessed_${id}') THEN
          -- An erased key must not stay behind in its gate.
          DELETE FROM hindsight.gate_${id} AS gate USING unnest(keys) AS k
          WHERE ${gate_has_key} AND NOT EXISTS (SELECT FROM ${history} AS h WHERE ${history_has_key} OFFSET 0);
        END IF;
        RETURN counts;
      END
      """;

  private static final String STEPS =
      """
        -- Rows that changed.
        ${changed_rows}
        IF gated IS NOT TRUE THEN
          INSERT INTO hindsight.gate_${id} AS gate
          SELECT k.*, pg_current_xact_id() FROM ${distinct_keys} WHERE num_nulls(${fields}) = 0
          ${take_gates};
        END IF;

        -- Rows that are new, or back.
        ${new_rows}${revived_rows}${deleted_rows}
        -- What is left was written without a change, or has a NULL key.
        IF EXISTS (SELECT FROM ${keys} WHERE num_nulls(${fields}) > 0) THEN
          PERFORM hindsight.require_keys_${id}();
        END IF;${stale_rows}\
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

  private static final String FINAL_IF_FOUND =
      """
      %s;
        IF FOUND THEN
          RETURN NULL;
        END IF;
      """;

  private static final String ROW =
      "LATERAL (SELECT * FROM ${source} AS s WHERE ${source_has_key}${fence}) AS s";

  private static final String LAST =
      """
      FROM ${history} AS h WHERE ${history_has_key}
                        ORDER BY ${ends} DESC, ${starts} DESC LIMIT 1""";

  /** Closing comes first, as a unique index on open versions needs. */
  private static final String REPLACE =
      """
      WITH closed AS (
          UPDATE ${history} AS ${target} SET ${valid_to} = ${after_open}${closed_by}
          FROM ${keys}, ${row}${is_last} AND ${condition}
          RETURNING s.*, ${after_open} AS "hindsight at"
        )
        ${insert} FROM closed AS s""";

  private static final String OPEN =
      """
      ${insert} FROM (
          SELECT s.*, ${after_closed} AS "hindsight at"
          FROM ${distinct_keys} CROSS JOIN ${row}
          LEFT JOIN ${last_version} ON true
          WHERE h.ctid IS NULL OR NOT ${open}
        ) AS s""";

  private static final String CLOSE =
      """
      UPDATE ${history} AS ${target} SET ${valid_to} = ${deleted_at}${closed_by}
        FROM ${keys}${is_last} AND ${live}
          AND NOT EXISTS (SELECT FROM ${source} AS s WHERE ${source_has_key}${fence})""";

  /** A deletion record copies the last stored version. */
  private static final String CLOSE_WITH_RECORD =
      "WITH closed AS (\n  "
          + CLOSE
          + "\n  RETURNING ${target}.*, ${deleted_at} AS \"hindsight at\"\n  )\n  ${insert_deletion} FROM closed AS s";

  private static final String CLOSE_KEYLESS =
      """

        IF due THEN
          -- Under its new key, an open version may have none, or the key of another.
          UPDATE ${history} AS h SET ${valid_to} = ${deleted_at}${closed_by}
          WHERE (h.tableoid, h.ctid) IN (
            SELECT relation, place FROM (
              SELECT h.tableoid, h.ctid, num_nulls(${history_key}) > 0
                     OR row_number() OVER (PARTITION BY ${history_key} ORDER BY ${starts} DESC) > 1
              FROM ${history} AS h WHERE ${open}) AS version (relation, place, keyless)
            WHERE keyless);
        END IF;\
      """;

  private static final String STALE =
      """

        counts[4] := coalesce(counts[4], 0) + (
          SELECT count(*) FROM ${distinct_keys}, ${row},
               ${last_version}
          WHERE ${live} AND ${edited});\
      """;

  private final TableLayout layout;
  private final VersionColumns versions;
  private final String clock;
  private final Template parts;

  private VersionStatements(TableLayout layout, Template common, String clock) {
    this.layout = layout;
    this.versions = layout.versions();
    this.clock = clock;
    this.parts = parts(common);
  }

  /**
   * {@code versions_N}, for an array of keys. {@code counts} holds the rows inserted, changed,
   * deleted, and changed too stealthily to record.
   */
  static String function(TableLayout layout, Template common) {
    VersionStatements many = new VersionStatements(layout, common, "clock");
    Template template =
        many.parts
            .with("keys", "unnest(keys) AS k")
            .with("distinct_keys", "(SELECT DISTINCT * FROM unnest(keys)) AS k")
            .with("target", "last")
            .withFilled(
                "is_last",
                ",\n         ${last_version}\n    WHERE last.ctid = h.ctid AND last.tableoid = h.tableoid");
    return SqlFragments.function(
        template.with("steps", many.steps(template, COUNTED)),
        "versions_${id}(keys hindsight.key_${id}[], clock ${time_type}, gated boolean, check_keys boolean, counts bigint[]) RETURNS bigint[]",
        FUNCTION);
  }

  /**
   * The same statements for {@code keys[1]} alone, to stand in {@code record_N}. Setting a plan up
   * costs more than running it for one key, and these plans have fewer nodes.
   */
  static String forOneKey(TableLayout layout, Template common) {
    VersionStatements one =
        new VersionStatements(
            layout, common.with("fence", ""), common.fill("instant::${time_type}"));
    String key = "(SELECT (keys[1]).*) AS k";
    Template template =
        one.parts
            .with("keys", key)
            .with("distinct_keys", key)
            .withFilled("take_gates", SqlFragments.TAKE_GATE)
            .with("target", "h")
            .withFilled(
                "is_last",
                "\n    WHERE (h.tableoid, h.ctid) = (SELECT h.tableoid, h.ctid ${last})");
    return one.steps(template, FINAL_IF_FOUND);
  }

  /**
   * What {@code record_N} does before it first writes versions, if the table has had another key.
   */
  static String afterKeyChange(TableLayout layout, Template common) {
    return layout.rekeyedAt().isEmpty()
        ? ""
        : new VersionStatements(layout, common, common.fill("instant::${time_type}"))
            .parts
            .with("history_key", layout.keyOn("h."))
            .fill(CLOSE_KEYLESS);
  }

  private Template parts(Template common) {
    return common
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
                "concat(%s, '|', s.\"hindsight at\"::timestamp)"
                    .formatted(versions.column("s.", Option.DBT_SCD_ID)),
                "'True'"))
        .with("k_fields", layout.eachKey(", ", (term, field) -> "k." + field))
        .with("edited", layout.edited())
        .withFilled("row", ROW)
        .withFilled("last", LAST)
        .withFilled("last_version", "LATERAL (SELECT h.tableoid, h.ctid, h.* ${last}) AS h");
  }

  /** {@code step} is a format that takes a statement and its place in {@code counts}. */
  private String steps(Template template, String step) {
    String changed = template.withFilled("condition", "${live} AND ${changed}").fill(REPLACE);
    String revived = template.withFilled("condition", "${open} AND NOT (${live})").fill(REPLACE);
    String deleted =
        template.fill(layout.options().writesDeletionRecords() ? CLOSE_WITH_RECORD : CLOSE);
    return template
        .with("changed_rows", step.formatted(changed, CHANGED))
        .with("new_rows", step.formatted(template.fill(OPEN), INSERTED))
        .with(
            "revived_rows", versions.marksDeletes() ? "  " + step.formatted(revived, INSERTED) : "")
        .with(
            "deleted_rows",
            layout.options().recordsDeletes()
                ? "\n  -- Rows that are gone.\n  " + step.formatted(deleted, DELETED)
                : "")
        .withFilled("stale_rows", layout.options().byTimestamp() ? STALE : "")
        .fill(STEPS);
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
    return "GREATEST(" + clock + ", " + versions.fromType().after(boundary) + ")";
  }

  /** As dbt does, it hashes updated_at in that column's own type. */
  private String versionId() {
    String time =
        layout
            .updatedAt()
            .map(
                term ->
                    "CASE WHEN s.\"hindsight at\" = %s THEN %s::varchar ELSE s.\"hindsight at\"::varchar END"
                        .formatted(stored(term), term.on("s.")))
            .orElse("s.\"hindsight at\"::varchar");
    return layout.keyText("s.") + " || '|' || " + time;
  }

  private String stored(Term updatedAt) {
    return updatedAt.on("s.") + "::" + versions.fromType().sql();
  }

  /** INSERT and the select list, for a row {@code s} that also has {@code "hindsight at"}. */
  private String insert(String id, String deleted) {
    List<String> targets = new ArrayList<>(layout.columns().stream().map(Column::quoted).toList());
    List<String> values = new ArrayList<>(targets.stream().map(column -> "s." + column).toList());
    versions.dbtNames().forEach(name -> targets.add(Quote.identifier(name)));
    values.addAll(
        List.of(
            "md5(" + id + ")",
            "s.\"hindsight at\"",
            "s.\"hindsight at\"",
            versions.openEndValue()));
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
