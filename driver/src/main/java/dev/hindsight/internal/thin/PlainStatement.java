package dev.hindsight.internal.thin;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.thin.message.ClientStatement;
import dev.hindsight.internal.thin.message.ThinRequest;
import dev.hindsight.internal.thin.message.ThinRequest.Expect;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that is given its text when it runs. */
final class PlainStatement extends ThinStatement {
  private List<String> batch = new ArrayList<>();
  private boolean escapes = true;

  PlainStatement(ThinConnection connection, ResultKind kind) {
    super(Statement.class, connection, kind);
  }

  public void setEscapeProcessing(boolean on) {
    escapes = on;
  }

  public @Nullable ResultSet executeQuery(String sql) throws SQLException {
    run(sql, null, Expect.ROWS);
    return getResultSet();
  }

  public boolean execute(String sql) throws SQLException {
    return run(sql, null, Expect.ANYTHING);
  }

  public boolean execute(String sql, int keys) throws SQLException {
    return run(sql, KeyColumns.of(keys), Expect.ANYTHING);
  }

  public boolean execute(String sql, int @Nullable [] keys) throws SQLException {
    return run(sql, KeyColumns.of(keys), Expect.ANYTHING);
  }

  public boolean execute(String sql, String @Nullable [] keys) throws SQLException {
    return run(sql, KeyColumns.of(keys), Expect.ANYTHING);
  }

  public long executeLargeUpdate(String sql) throws SQLException {
    return update(sql, null);
  }

  public long executeLargeUpdate(String sql, int keys) throws SQLException {
    return update(sql, KeyColumns.of(keys));
  }

  public long executeLargeUpdate(String sql, int @Nullable [] keys) throws SQLException {
    return update(sql, KeyColumns.of(keys));
  }

  public long executeLargeUpdate(String sql, String @Nullable [] keys) throws SQLException {
    return update(sql, KeyColumns.of(keys));
  }

  public int executeUpdate(String sql) throws SQLException {
    return narrow(executeLargeUpdate(sql));
  }

  public int executeUpdate(String sql, int keys) throws SQLException {
    return narrow(executeLargeUpdate(sql, keys));
  }

  public int executeUpdate(String sql, int @Nullable [] keys) throws SQLException {
    return narrow(executeLargeUpdate(sql, keys));
  }

  public int executeUpdate(String sql, String @Nullable [] keys) throws SQLException {
    return narrow(executeLargeUpdate(sql, keys));
  }

  public void addBatch(String sql) {
    batch.add(requireNonNull(sql, "The SQL is null."));
  }

  @Override
  @Nullable ThinRequest takeBatch() {
    List<String> taken = batch;
    batch = new ArrayList<>();
    return taken.isEmpty() ? null : new ThinRequest.PlainBatch(taken, escapes, getQueryTimeout());
  }

  private long update(String sql, @Nullable List<String> keys) throws SQLException {
    run(sql, keys, Expect.COUNT);
    return getLargeUpdateCount();
  }

  private boolean run(String sql, @Nullable List<String> keys, Expect expect) throws SQLException {
    ClientStatement.Kind kind =
        escapes ? ClientStatement.Kind.PLAIN : ClientStatement.Kind.PLAIN_WITHOUT_ESCAPES;
    return run(new ClientStatement(sql, kind, keys), List.of(), expect);
  }
}
