package dev.hindsight.internal.client;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements through either Hindsight URL and hands their warnings on. Only {@link #cancel} is
 * for other threads.
 */
public final class SqlClient {
  private static final int FETCH_SIZE = 1000;

  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final Connection connection;
  private final Consumer<String> warnings;
  private volatile @Nullable Statement running;
  private volatile boolean cancelled;

  public SqlClient(Connection connection, Consumer<String> warnings) {
    this.connection = connection;
    this.warnings = warnings;
  }

  /** Prints text of any origin so that it cannot steer a terminal. */
  public static void say(PrintWriter out, String text) {
    text.lines().map(HindsightException::printable).forEach(out::println);
    out.flush();
  }

  public Connection connection() {
    return connection;
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      run(statement, sql);
    }
  }

  public <T> List<T> query(String sql, RowReader<T> reader) throws SQLException {
    return stream(
        sql,
        rows -> {
          List<T> values = new ArrayList<>();
          while (rows.next()) {
            values.add(reader.read(rows));
          }
          return values;
        });
  }

  /** Gives the reader the whole result, placed before its first row. */
  public <T> T stream(String sql, RowReader<T> reader) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setFetchSize(FETCH_SIZE);
      run(statement, sql);
      return reader.read(statement.getResultSet());
    }
  }

  /** The first column of a query that gives one row. */
  public String value(String sql) throws SQLException {
    return query(sql, row -> row.getString(1)).get(0);
  }

  public boolean holds(String condition) throws SQLException {
    return query("SELECT " + condition, row -> row.getBoolean(1)).get(0);
  }

  public void warn(String warning) {
    warnings.accept(warning);
  }

  /** Cancels the running statement, and fails every later one. */
  public void cancel() {
    cancelled = true;
    Statement statement = running;
    try {
      if (statement != null) {
        statement.cancel();
      }
    } catch (SQLException e) {
      warnings.accept("the statement could not be cancelled: " + e.getMessage());
    }
  }

  /** Whether a failure leaves no point in going on to the next table. */
  public boolean isFatal(SQLException failure) throws SQLException {
    return cancelled
        || String.valueOf(failure.getSQLState()).matches("08.*|57P.*")
        || connection.isClosed();
  }

  private void run(Statement statement, String sql) throws SQLException {
    statement.setEscapeProcessing(false);
    running = statement;
    try {
      if (cancelled) {
        throw Problem.CANCELLED.exception("Cancelled.");
      }
      statement.execute(sql);
    } finally {
      running = null;
    }
    passOn(statement.getWarnings());
    passOn(connection.getWarnings());
    connection.clearWarnings();
  }

  private void passOn(@Nullable SQLWarning first) {
    for (SQLWarning warning = first; warning != null; warning = warning.getNextWarning()) {
      warnings.accept(String.valueOf(warning.getMessage()));
    }
  }
}
