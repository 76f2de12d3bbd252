package dev.hindsight.internal.tracking;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.history.Calls;
import dev.hindsight.internal.history.Layout;
import dev.hindsight.internal.history.Template;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Checks that a table and its history can be recorded, before the first commit depends on it. */
final class Soundness {
  private static final String DAMAGE =
      """
      SELECT finding, count(*) AS total, array_to_string((array_agg(key ORDER BY key))[:10], '), (') AS keys
      FROM %s GROUP BY finding ORDER BY finding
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
    this.template = new Template().with("source", layout.source()).with("key", layout.keyOn("s."));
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

  /** What is wrong with the history in itself, each kind with its first few keys. */
  List<String> damage() throws SQLException {
    return database.query(DAMAGE.formatted(Calls.damage(layout.id()))).stream()
        .map(
            row ->
                "%s is damaged: %s, for (%s) = (%s)%s"
                    .formatted(
                        layout.history(),
                        row.text("finding"),
                        layout.keyName(),
                        row.text("keys"),
                        row.integer("total") > 10
                            ? " and " + (row.integer("total") - 10) + " more"
                            : ""))
        .toList();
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
