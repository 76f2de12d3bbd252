package dev.hindsight.jars;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDate;

/** An application with nothing but the JDK and a driver on its class path. */
public final class Application {
  private Application() {}

  /** Takes a task and a URL. */
  public static void main(String[] args) throws SQLException {
    try (Connection connection = DriverManager.getConnection(args[1], "postgres", "");
        Statement statement = connection.createStatement()) {
      if (args[0].equals("travel")) {
        travel(statement);
      } else {
        count(statement.executeQuery(args[0]));
      }
    }
  }

  private static void travel(Statement statement) throws SQLException {
    statement.execute("CREATE TABLE t (id int PRIMARY KEY, v interval[], at timestamptz)");
    statement.execute("ALTER TABLE t ADD SYSTEM VERSIONING WITH (strategy = 'check')");
    try (PreparedStatement insert =
        statement.getConnection().prepareStatement("INSERT INTO t VALUES (1, '{1 day}', ?)")) {
      insert.setTimestamp(1, Timestamp.valueOf("2026-03-01 09:00:00.000001"));
      insert.execute();
    }
    statement.execute("DELETE FROM t");
    ResultSet rows =
        statement.executeQuery(
            "SELECT v, at FROM t FOR SYSTEM_TIME BETWEEN '2001-01-01' AND now()");
    while (rows.next()) {
      Object element = ((Object[]) rows.getArray(1).getArray())[0];
      System.out.println(
          element.getClass().getName()
              + " "
              + rows.getTimestamp(2).toInstant()
              + " "
              + rows.getString(2));
    }
    rows = statement.executeQuery("SELECT date '2026-03-01'");
    rows.next();
    System.out.println(" " + rows.getObject(1, LocalDate.class));
  }

  private static void count(ResultSet rows) throws SQLException {
    long count = 0;
    long characters = 0;
    while (rows.next()) {
      if (rows.getLong(1) != ++count) {
        throw new IllegalStateException("Row " + count + " is " + rows.getLong(1));
      }
      characters += rows.getString(2).length();
    }
    System.out.println(count + " rows, " + characters + " characters");
  }
}
