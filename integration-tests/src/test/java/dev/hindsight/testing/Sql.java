package dev.hindsight.testing;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;

/** Runs SQL for tests. A row reads as its cells joined by bars. */
public final class Sql {
  private Sql() {}

  public static void run(Connection connection, String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  public static List<String> rows(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return rows(statement.executeQuery(sql));
    }
  }

  public static List<String> rows(ResultSet result) throws SQLException {
    List<String> rows = new ArrayList<>();
    while (result.next()) {
      StringJoiner row = new StringJoiner("|");
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        // In binary transfer, pgjdbc's getString of a bytea is an array's identity.
        boolean bytes =
            result.getMetaData().getColumnType(i) == Types.BINARY && result.getBytes(i) != null;
        row.add(bytes ? "\\x" + HexFormat.of().formatHex(result.getBytes(i)) : result.getString(i));
      }
      rows.add(row.toString());
    }
    return rows;
  }

  public static String value(Connection connection, String sql) throws SQLException {
    List<String> rows = rows(connection, sql);
    if (rows.size() != 1) {
      throw new AssertionError("Expected one row but got " + rows + " from " + sql);
    }
    return rows.get(0);
  }
}
