package dev.hindsight.internal.tracking;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.history.Layout;
import dev.hindsight.internal.history.Template;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Checks that a table and its history can be recorded, before the first commit depends on it. */
final class Soundness {
  private static final String DAMAGED_KEYS =
      """
      SELECT DISTINCT key FROM (
        SELECT concat_ws('|', ${history_key}) AS key, ${starts} AS starts,
               lag(${ends}) OVER (PARTITION BY ${history_key} ORDER BY ${starts}, ${ends}) AS previous_end
        FROM ${history} AS h WHERE num_nulls(${history_key}) = 0) AS version
      WHERE previous_end > starts ORDER BY key LIMIT 10
      """;

  private static final String FAULTY_KEY =
      """
      SELECT concat_ws('|', ${key}) AS key, num_nulls(${key}) > 0 AS has_null FROM ${source} AS s
      GROUP BY ${key} HAVING count(*) > 1 OR num_nulls(${key}) > 0 LIMIT 1
      """;

  private final Database database;
  private final Layout layout;
  private final Template template;

  Soundness(Database database, Layout layout) {
    this.database = database;
    this.layout = layout;
    this.template =
        new Template()
            .with("source", layout.source())
            .with("history", layout.history())
            .with("key", layout.keyOn("s."))
            .with("history_key", layout.keyOn("h."))
            .with("starts", layout.versions().starts("h."))
            .with("ends", layout.versions().ends("h."));
  }

  /** Names a NULL or duplicate key at the statement, rather than at the commit. */
  void requireKeys() throws SQLException {
    Optional<Row> fault =
        layout.keyIndex() == Layout.KeyIndex.PRIMARY
            ? Optional.empty()
            : database.first(template.fill(FAULTY_KEY));
    if (fault.isPresent() && fault.get().flag("has_null")) {
      throw Problem.NULL_KEY.because(
          "NULL key in " + layout.source() + ": a row has no value for (" + layout.keyName() + ")",
          "Every row of a tracked table needs a key. Give it one, or choose another unique_key.");
    }
    if (fault.isPresent()) {
      throw Problem.DUPLICATE_KEY.because(
          "duplicate key in %s: more than one row has (%s) = (%s)"
              .formatted(layout.source(), layout.keyName(), fault.get().text("key")),
          "A tracked table needs one row a key. Remove the duplicate, or choose another unique_key.");
    }
  }

  /** The first few keys whose versions overlap, as two open ones do. */
  Optional<String> damage() throws SQLException {
    List<Row> keys = database.query(template.fill(DAMAGED_KEYS));
    return keys.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "%s has overlapping versions for (%s) = %s"
                .formatted(
                    layout.history(),
                    layout.keyName(),
                    keys.stream().map(row -> "(" + row.text("key") + ")").collect(joining(", "))));
  }

  /** A continued table keeps its owner, grants and columns, so they must allow recording as is. */
  void requireWritable(String keeper) throws SQLException {
    if (!database.holds(
        """
        (SELECT bool_and(has_table_privilege(?::regrole, c.oid, p)
                         AND has_schema_privilege(?::regrole, c.relnamespace, 'USAGE'))
         FROM pg_catalog.pg_class c, unnest('{SELECT,INSERT,UPDATE}'::text[]) AS p
         WHERE c.oid = ?::regclass)""",
        keeper,
        keeper,
        layout.history())) {
      throw Problem.NOT_PERMITTED.because(
          keeper
              + " records the history of "
              + layout.source()
              + ", but may not write "
              + layout.history(),
          "Run GRANT SELECT, INSERT, UPDATE ON %s TO %s, and grant it USAGE on that schema."
              .formatted(layout.history(), keeper));
    }
    for (Column column : layout.historyColumns()) {
      if (column.notNull()
          && !column.filled()
          && Column.named(layout.columns(), column.name()).isEmpty()
          && !layout.versions().names().contains(column.name())) {
        throw Problem.WRONG_STATE.because(
            layout.history() + " needs a value for " + column.quoted() + ", which the source lacks",
            "Give that column a default, or let it be NULL.");
      }
    }
  }
}
