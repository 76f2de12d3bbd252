package dev.hindsight.model;

import static java.util.stream.Collectors.joining;

import dev.hindsight.testing.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/** Reads several tables as of one instant, in one statement. */
final class PastQuery {
  private PastQuery() {}

  /** A row reads as its table and its cells, with spaces between. */
  static List<String> rows(Connection reader, Map<Table, List<String>> columns, Instant instant)
      throws SQLException {
    String query =
        columns.entrySet().stream()
            .map(table -> select(table.getKey(), table.getValue()))
            .collect(joining(" UNION ALL "));
    try (PreparedStatement statement = reader.prepareStatement(query)) {
      for (int i = 1; i <= columns.size(); i++) {
        statement.setObject(i, instant.atOffset(ZoneOffset.UTC));
      }
      return Sql.rows(statement.executeQuery());
    }
  }

  private static String select(Table table, List<String> columns) {
    String cells =
        columns.stream()
            .map(column -> "coalesce(" + column + "::text, 'null')")
            .collect(joining(", "));
    return "SELECT concat_ws(' ', '%s', %s) FROM %s FOR SYSTEM_TIME AS OF ?"
        .formatted(table, cells, table);
  }
}
