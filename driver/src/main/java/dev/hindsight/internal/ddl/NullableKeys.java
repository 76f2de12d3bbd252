package dev.hindsight.internal.ddl;

import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Tokens;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Refuses DROP NOT NULL on a unique key that Hindsight has chosen. The application's next NULL
 * there would fail its commit instead.
 */
final class NullableKeys {
  private static final String QUERY =
      """
      SELECT t.source_name, quote_ident(attname) AS name, concat(t.source::oid, ' ', attnum) AS place
      FROM hindsight.tracking t JOIN pg_catalog.pg_attribute ON attrelid = t.source AND attname = ANY (t.key_columns)
      WHERE t.ended_at IS NULL AND t.key_is_primary AND t.key_index = 'unique' AND NOT attnotnull
      """;

  private NullableKeys() {}

  static <T> T around(Database database, Tokens statement, Database.Work<T> run)
      throws SQLException {
    if (IntStream.range(0, statement.size())
        .noneMatch(i -> statement.is(i, "drop", "not") && statement.is(i + 2, "null"))) {
      return run.run();
    }
    List<String> before = database.query(QUERY).stream().map(row -> row.text("place")).toList();
    T result = run.run();
    for (Row column : database.query(QUERY)) {
      if (!before.contains(column.text("place"))) {
        throw Problem.TRACKING_DEPENDS_ON_IT.because(
            "the system versioning of %s has %s in its key, which must stay NOT NULL"
                .formatted(column.text("source_name"), column.text("name")),
            "First run ALTER TABLE %s SET SYSTEM VERSIONING (unique_key = '...'), or DROP SYSTEM VERSIONING."
                .formatted(column.text("source_name")));
      }
    }
    return result;
  }
}
