package dev.hindsight.internal.http.session;

import dev.hindsight.internal.dispatch.ClientUser;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.http.pool.PooledBackend;
import dev.hindsight.internal.thin.message.ClientProperty;
import dev.hindsight.internal.thin.message.Failure;
import dev.hindsight.internal.thin.message.ThinReply;
import dev.hindsight.internal.thin.message.ThinRequest;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGNotification;
import org.postgresql.core.TransactionState;

/**
 * All that a request can do with its session's backend. Use it only inside {@link
 * ClientSession#serve}.
 */
public final class Operations {
  private final PooledBackend backend;
  private final Cursors cursors;
  private final Executions executions;

  Operations(PooledBackend backend, Interrupter interrupter, Cursors cursors) {
    this.backend = backend;
    this.cursors = cursors;
    executions = new Executions(backend, interrupter, cursors);
  }

  public Executions executions() {
    return executions;
  }

  public Cursors cursors() {
    return cursors;
  }

  public Connection connection() {
    return backend.connection();
  }

  public int backendPid() {
    return backend.postgres().getBackendPID();
  }

  public boolean inTransaction() {
    return backend.transactionState() != TransactionState.IDLE;
  }

  public void setSchema(@Nullable String schema) throws SQLException {

    connection().setSchema(schema);
  }

  /** Removes and returns the connection's warnings. */
  public List<Failure> takeWarnings() throws SQLException {
    if (backend.isClosed()) {
      return List.of();
    }
    List<Failure> warnings = Failure.ofWarnings(connection().getWarnings());
    connection().clearWarnings();
    return warnings;
  }

  public @Nullable Object call(ThinRequest.CallConnection call) throws SQLException {
    Connection connection = connection();
    return switch (call.method()) {
      case COMMIT -> done(connection::commit);
      case ROLLBACK -> done(connection::rollback);
      case SET_AUTO_COMMIT -> done(() -> connection.setAutoCommit(argument(call, Boolean.class)));
      case SET_READ_ONLY -> done(() -> connection.setReadOnly(argument(call, Boolean.class)));
      case GET_ISOLATION -> connection.getTransactionIsolation();
      case SET_ISOLATION ->
          done(() -> connection.setTransactionIsolation(argument(call, Integer.class)));
      case GET_SCHEMA -> connection.getSchema();
      case SET_SCHEMA -> done(() -> setSchema(optionalText(call)));
      case GET_CATALOG -> connection.getCatalog();
      case SET_APPLICATION_NAME ->
          done(
              () ->
                  connection.setClientInfo(
                      ClientProperty.APPLICATION_NAME.key(), optionalText(call)));
      case GET_PARAMETER_STATUS ->
          backend.postgres().getParameterStatus(argument(call, String.class));
      case GET_NOTIFICATIONS -> notifications(argument(call, Integer.class));
      case NATIVE_SQL -> connection.nativeSQL(argument(call, String.class));
      case IS_VALID -> connection.isValid(0);
      case GET_ACTOR -> connection.getClientInfo(ClientUser.NAME);
      case SET_ACTOR ->
          done(() -> connection.setClientInfo(ClientUser.NAME, argument(call, String.class)));
    };
  }

  /** Calls a method of DatabaseMetaData that returns rows, text or a number. */
  public @Nullable Object call(ThinRequest.CallMetadata call) throws SQLException {
    cursors.checkRoom();
    Object answer = MetadataCall.invoke(connection().getMetaData(), call);
    return answer instanceof ResultSet rows ? cursors.openBuffered(rows) : answer;
  }

  /** Null inside a transaction, where none can arrive and so the client should not wait. */
  private @Nullable List<ThinReply.Notification> notifications(int waitMillis) throws SQLException {
    int wait = waitMillis <= 0 ? -1 : Math.min(waitMillis, 1000);
    PGNotification[] received = backend.postgres().getNotifications(wait);
    if (received.length == 0 && inTransaction()) {
      return null;
    }
    return Stream.of(received)
        .map(each -> new ThinReply.Notification(each.getName(), each.getParameter(), each.getPID()))
        .toList();
  }

  private interface Action {
    void run() throws SQLException;
  }

  private static @Nullable Object done(Action action) throws SQLException {
    action.run();
    return null;
  }

  private static @Nullable String optionalText(ThinRequest.CallConnection call)
      throws SQLException {
    return call.argument() == null ? null : argument(call, String.class);
  }

  private static <T> T argument(ThinRequest.CallConnection call, Class<T> type)
      throws SQLException {
    Object argument = call.argument();
    if (argument == null || !type.isInstance(argument)) {
      throw Problem.INVALID_ARGUMENT.exception(
          call.method() + " takes a " + type.getSimpleName() + ".");
    }
    return type.cast(argument);
  }
}
