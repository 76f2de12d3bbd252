package dev.hindsight.internal.inprocess;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.plan.capture.ReplyNeeds;
import dev.hindsight.internal.syntax.UtilityCommand;
import java.lang.reflect.Method;
import java.sql.Array;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.core.TransactionState;
import org.postgresql.jdbc.PgConnection;

/**
 * A client's connection. Every way to commit goes through its session. Thread-safe as pgjdbc's is.
 */
final class ConnectionWrapper extends JdbcWrapper {
  /** A method of the connection that may end its transaction. */
  private interface Ending {
    void run() throws SQLException;
  }

  private final PgConnection raw;
  private final SessionConnection link;
  private final String url;

  ConnectionWrapper(PgConnection raw, String url) {
    super(raw, Connection.class, PGConnection.class, TransactionStatus.class);
    this.raw = raw;
    this.link = new SessionConnection(raw);
    this.url = url;
  }

  public TransactionState transactionState() {
    return raw.getTransactionState();
  }

  public boolean isPooled() {
    return link.backend().isPooled();
  }

  public void setPrepareThreshold(int threshold) {
    raw.setPrepareThreshold(isPooled() ? 0 : threshold);
  }

  public void commit() throws SQLException {
    if (raw.getAutoCommit()) {
      // pgjdbc refuses, even inside a transaction that was begun as text.
      raw.commit();
    }
    link.call(call -> call.commit(() -> run(raw::commit)));
  }

  public void setAutoCommit(boolean autoCommit) throws SQLException {
    if (autoCommit && !raw.getAutoCommit()) {
      commit();
    }
    raw.setAutoCommit(autoCommit);
  }

  public void setSchema(@Nullable String schema) throws SQLException {
    link.call(
        call -> {
          link.session().settingsChanged();
          return run(() -> raw.setSchema(schema));
        });
  }

  public void rollback() throws SQLException {
    link.call(call -> run(raw::rollback));
  }

  public void rollback(Savepoint savepoint) throws SQLException {
    link.call(
        call -> {
          call.rolledBackToSavepoint();
          return run(() -> raw.rollback(savepoint));
        });
  }

  /** The SQL that would be sent now. Hindsight's own ALTER TABLE becomes no single statement. */
  public String nativeSQL(String sql) throws SQLException {
    String unchanged = raw.nativeSQL(sql);
    return link.locked(
        () -> {
          StringJoiner rewritten = new StringJoiner(";");
          boolean changed = false;
          for (Script.Piece piece : link.script(sql, true, true).pieces()) {
            Outline outline = piece.outline();
            var text = link.session().plan(outline, ReplyNeeds.PLAIN).sql();
            Optional<String> answer =
                outline.command().orElse(null) instanceof UtilityCommand.Show
                    ? link.session().describe(outline)
                    : Optional.empty();
            changed |= answer.isPresent() || text.isChanged();
            rewritten.add(answer.orElse(text.text()));
          }
          return changed ? raw.nativeSQL(rewritten.toString()) : unchanged;
        });
  }

  public CopyManager getCopyAPI() throws SQLException {
    return new RecordingCopyManager(link);
  }

  @SuppressWarnings("DoNotCallSuggester") // Clients call it through PGConnection.
  public Object getFastpathAPI() throws SQLException {
    throw Problem.NOT_SUPPORTED.because(
        "the fast-path interface calls functions without SQL, so their writes would not be recorded",
        "Call the function with SELECT. Large objects have getLargeObjectAPI.");
  }

  SessionConnection link() {
    return link;
  }

  @Override
  @Nullable Object forward(Method method, @Nullable Object[] arguments) throws SQLException {
    Object value = invoke(raw, method, arguments);
    if (!(value instanceof PreparedStatement prepared)) {
      return seal(value);
    }
    Class<? extends PreparedStatement> type =
        value instanceof CallableStatement ? CallableStatement.class : PreparedStatement.class;
    GeneratedKeys keys =
        arguments.length == 2
            ? GeneratedKeys.of(method.getParameterTypes()[1], arguments[1])
                .orElse(GeneratedKeys.NONE)
            : GeneratedKeys.NONE;
    return new PreparedStatementWrapper(
            this, prepared, type, (String) requireNonNull(arguments[0]), keys)
        .as(type);
  }

  @Override
  @Nullable Object seal(@Nullable Object value) throws SQLException {
    // Most values are cells, and testing for a class is much cheaper than for an interface.
    if (value == null
        || value instanceof String
        || value instanceof Number
        || value instanceof Boolean) {
      return value;
    }
    if (value instanceof Statement statement) {
      return new StatementWrapper(this, statement, Statement.class).as(Statement.class);
    }
    if (value instanceof ResultSet rows) {
      return new ResultSetWrapper(this, null, rows, false).as(ResultSet.class);
    }
    if (value instanceof Array) {
      return new Sealed(value, Array.class).as(Array.class);
    }
    if (value instanceof DatabaseMetaData) {
      return new MetaData(value).as(DatabaseMetaData.class);
    }
    return value instanceof Connection ? as(Connection.class) : value;
  }

  private static boolean run(Ending ending) throws SQLException {
    ending.run();
    return true;
  }

  /** Changes nothing but what it hands out. */
  private class Sealed extends JdbcWrapper {
    Sealed(Object target, Class<?> type) {
      super(target, type);
    }

    @Override
    @Nullable Object seal(@Nullable Object value) throws SQLException {
      return ConnectionWrapper.this.seal(value);
    }
  }

  final class MetaData extends Sealed {
    MetaData(Object target) {
      super(target, DatabaseMetaData.class);
    }

    /** A tool that reconnects by this URL must come through Hindsight again. */
    public String getURL() {
      return url;
    }
  }
}
