package dev.hindsight.internal.cli.shell;

import dev.hindsight.internal.client.LoadProgress;
import dev.hindsight.internal.client.SqlClient;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Statements;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;

/** Runs SQL and prints what comes of it: rows to the output, and all else to the error stream. */
public final class Shell {
  private static final int FETCH_SIZE = 1000;

  private final Connection connection;
  private final LoadProgress.Connector another;
  private final PrintWriter out;
  private final PrintWriter err;
  private final boolean terminal;
  private Format format;
  private volatile @Nullable Statement running;

  public Shell(
      Connection connection,
      LoadProgress.Connector another,
      Format format,
      PrintWriter out,
      PrintWriter err,
      boolean terminal) {
    this.connection = connection;
    this.another = another;
    this.format = format;
    this.out = out;
    this.err = err;
    this.terminal = terminal;
  }

  /**
   * Runs a text's statements in turn, as far as the first that fails.
   *
   * @param source the file to name in an error, if there is one
   * @return whether all succeeded
   */
  public boolean run(String text, @Nullable String source) {
    for (Tokens statement : Statements.split(text, Dialect.POSTGRES)) {
      try {
        if (statement.size() > 0) {
          execute(statement);
        }
      } catch (SQLException | IOException e) {
        report(
            (source == null ? "" : source + ", " + statement.location(0) + ": ")
                + e.getMessage()
                + (e instanceof SQLException sql && sql.getSQLState() != null
                    ? "\n  SQLSTATE: " + sql.getSQLState()
                    : ""));
        return false;
      }
    }
    return true;
  }

  /** Cancels the running statement. For any thread. */
  public void cancel() {
    Statement statement = running;
    try {
      if (statement != null) {
        statement.cancel();
      }
    } catch (SQLException e) {
      report(e.getMessage());
    }
  }

  void setFormat(Format format) {
    this.format = format;
  }

  void print(ResultSet rows) throws SQLException, IOException {
    format.print(rows, out, terminal);
    if (out.checkError()) {
      throw new IOException("The output could not be written.");
    }
  }

  void report(@Nullable String message) {
    out.flush();
    SqlClient.say(err, String.valueOf(message));
  }

  private void execute(Tokens sql) throws SQLException, IOException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.setFetchSize(FETCH_SIZE);
      running = statement;
      try {
        if (send(statement, sql)) {
          print(statement.getResultSet());
        } else {
          acknowledge(sql, statement.getLargeUpdateCount());
        }
      } finally {
        running = null;
        reportWarnings(statement);
      }
    }
  }

  private boolean send(Statement statement, Tokens sql) throws SQLException {
    String text = sql.text(sql.all());
    if (!mayLoad(sql)) {
      return statement.execute(text);
    }
    LoadProgress progress = LoadProgress.watch(another, this::report);
    try (progress) {
      return statement.execute(text);
    }
  }

  private static boolean mayLoad(Tokens sql) {
    return CommandTag.asTyped(sql, 1).equals("SNAPSHOT")
        || IntStream.range(0, sql.size()).anyMatch(i -> sql.is(i, "add", "system", "versioning"));
  }

  private void acknowledge(Tokens sql, long count) {
    boolean counts = count > 0 || CommandTag.of(sql).isWrite();
    String tag = CommandTag.asTyped(sql, 1) + (counts ? " " + count : "");
    if (format == Format.TABLE) {
      out.println(HindsightException.printable(tag));
      out.flush();
    } else {
      report(tag);
    }
  }

  private void reportWarnings(Statement statement) throws SQLException {
    if (!connection.isClosed()) {
      reportChain(statement.getWarnings());
      reportChain(connection.getWarnings());
      connection.clearWarnings();
    }
  }

  private void reportChain(@Nullable SQLWarning first) {
    for (SQLWarning warning = first; warning != null; warning = warning.getNextWarning()) {
      ServerErrorMessage fields =
          warning instanceof PSQLWarning notice ? notice.getServerErrorMessage() : null;
      report(
          fields == null
              ? warning.getMessage()
              : fields.getSeverity() + ": " + fields.getMessage());
    }
  }
}
