package dev.hindsight.internal.thin;

import static java.util.Objects.requireNonNullElse;

import dev.hindsight.internal.dispatch.ClientUser;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.error.Rethrown;
import dev.hindsight.internal.thin.message.ClientProperty;
import dev.hindsight.internal.thin.message.ClientStatement;
import dev.hindsight.internal.thin.message.ThinReply;
import dev.hindsight.internal.thin.message.ThinRequest;
import dev.hindsight.internal.thin.message.ThinRequest.ConnectionMethod;
import dev.hindsight.internal.thin.transport.ServerConnection;
import dev.hindsight.internal.thin.transport.ThinUrl;
import dev.hindsight.internal.thin.values.PgjdbcObjects;
import java.sql.Array;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.SQLXML;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.postgresql.core.Notification;
import org.postgresql.core.Utils;

/** A connection. Every change of state goes to the server at once. Thread-safe. */
final class ThinConnection extends Facade {
  private static final int NOTIFICATION_WAIT_MILLIS = 1000;

  private final ThinUrl url;
  private final ServerConnection server;
  private final int fetchSize;
  private final PgjdbcObjects objects =
      new PgjdbcObjects((columns, rows) -> ThinResultSet.of(this, columns, rows));
  private final AtomicInteger savepoints = new AtomicInteger();
  private final ThinMetadata metadata = new ThinMetadata(this);
  private volatile boolean autoCommit = true;
  private volatile boolean readOnly;
  private volatile boolean mayHaveActor;
  private volatile int holdability = ResultSet.CLOSE_CURSORS_AT_COMMIT;

  ThinConnection(ThinUrl url) throws SQLException {
    super(Connection.class, PGConnection.class);
    this.url = url;
    fetchSize = url.number("defaultRowFetchSize", 0);
    server = new ServerConnection(url);
    readOnly = server.opened().readOnly();
  }

  ServerConnection server() {
    return server;
  }

  PgjdbcObjects objects() {
    return objects;
  }

  @Override
  void checkOpen() throws SQLException {
    server.checkOpen();
  }

  @Override
  public String toString() {
    return url.toString();
  }

  public Statement createStatement() throws SQLException {
    return createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY);
  }

  public Statement createStatement(int type, int concurrency) throws SQLException {
    return createStatement(type, concurrency, holdability);
  }

  public Statement createStatement(int type, int concurrency, int hold) throws SQLException {
    return new PlainStatement(this, ResultKind.of(type, concurrency, hold)).as(Statement.class);
  }

  public PreparedStatement prepareStatement(String sql) throws SQLException {
    return prepareStatement(sql, Statement.NO_GENERATED_KEYS);
  }

  public PreparedStatement prepareStatement(String sql, int keys) throws SQLException {
    return prepare(sql, KeyColumns.of(keys), defaultKind());
  }

  public PreparedStatement prepareStatement(String sql, int @Nullable [] keys) throws SQLException {
    return prepare(sql, KeyColumns.of(keys), defaultKind());
  }

  public PreparedStatement prepareStatement(String sql, String @Nullable [] keys) {
    return prepare(sql, KeyColumns.of(keys), defaultKind());
  }

  public PreparedStatement prepareStatement(String sql, int type, int concurrency)
      throws SQLException {
    return prepareStatement(sql, type, concurrency, holdability);
  }

  public PreparedStatement prepareStatement(String sql, int type, int concurrency, int hold)
      throws SQLException {
    return prepare(sql, null, ResultKind.of(type, concurrency, hold));
  }

  public CallableStatement prepareCall(String sql) throws SQLException {
    return prepareCall(sql, ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY);
  }

  public CallableStatement prepareCall(String sql, int type, int concurrency) throws SQLException {
    return prepareCall(sql, type, concurrency, holdability);
  }

  public CallableStatement prepareCall(String sql, int type, int concurrency, int hold)
      throws SQLException {
    return new ThinCall(this, sql, ResultKind.of(type, concurrency, hold))
        .as(CallableStatement.class);
  }

  public @Nullable Object nativeSQL(String sql) throws SQLException {
    return callServer(ConnectionMethod.NATIVE_SQL, sql);
  }

  public boolean getAutoCommit() {
    return autoCommit;
  }

  public void setAutoCommit(boolean on) throws SQLException {
    if (on != autoCommit) {
      callServer(ConnectionMethod.SET_AUTO_COMMIT, on);
      autoCommit = on;
    }
  }

  public void commit() throws SQLException {
    callServer(ConnectionMethod.COMMIT, null);
  }

  public void rollback() throws SQLException {
    callServer(ConnectionMethod.ROLLBACK, null);
  }

  public Savepoint setSavepoint() throws SQLException {
    return set(new ThinSavepoint(savepoints.getAndIncrement(), null));
  }

  public Savepoint setSavepoint(String name) throws SQLException {
    return set(new ThinSavepoint(0, name));
  }

  public void rollback(Savepoint savepoint) throws SQLException {
    run("ROLLBACK TO SAVEPOINT " + ThinSavepoint.of(savepoint).identifier());
  }

  public void releaseSavepoint(Savepoint savepoint) throws SQLException {
    ThinSavepoint own = ThinSavepoint.of(savepoint);
    run("RELEASE SAVEPOINT " + own.identifier());
    own.release();
  }

  public boolean isReadOnly() {
    return readOnly;
  }

  public void setReadOnly(boolean on) throws SQLException {
    callServer(ConnectionMethod.SET_READ_ONLY, on);
    readOnly = on;
  }

  public @Nullable Object getTransactionIsolation() throws SQLException {
    return callServer(ConnectionMethod.GET_ISOLATION, null);
  }

  public void setTransactionIsolation(int level) throws SQLException {
    callServer(ConnectionMethod.SET_ISOLATION, level);
  }

  public @Nullable Object getSchema() throws SQLException {
    return callServer(ConnectionMethod.GET_SCHEMA, null);
  }

  public void setSchema(@Nullable String schema) throws SQLException {
    callServer(ConnectionMethod.SET_SCHEMA, schema);
  }

  public @Nullable Object getCatalog() throws SQLException {
    return callServer(ConnectionMethod.GET_CATALOG, null);
  }

  /** PostgreSQL cannot change a connection's database, and JDBC says to ignore the call. */
  public void setCatalog(String catalog) {}

  public int getHoldability() {
    return holdability;
  }

  public void setHoldability(int hold) throws SQLException {
    holdability =
        ResultKind.of(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY, hold).holdability();
  }

  public Map<String, Class<?>> getTypeMap() {
    return new HashMap<>();
  }

  public void setTypeMap(Map<String, Class<?>> map) throws SQLException {
    if (!map.isEmpty()) {
      throw unsupported("A type map");
    }
  }

  public Properties getClientInfo() throws SQLException {
    Properties info = new Properties();
    info.put(
        ClientProperty.APPLICATION_NAME.key(),
        requireNonNullElse(getParameterStatus("application_name"), ""));
    if (mayHaveActor && callServer(ConnectionMethod.GET_ACTOR, null) instanceof String actor) {
      info.put(ClientUser.NAME, actor);
    }
    return info;
  }

  public @Nullable String getClientInfo(String name) throws SQLException {
    return getClientInfo().getProperty(ClientUser.isNamed(name) ? ClientUser.NAME : name);
  }

  public void setClientInfo(Properties info) throws SQLClientInfoException {
    setClientInfo(ClientUser.NAME, ClientUser.in(info));
    String name = ClientProperty.APPLICATION_NAME.key();
    setClientInfo(name, info.getProperty(name));
  }

  public void setClientInfo(String name, @Nullable String value) throws SQLClientInfoException {
    try {
      checkOpen();
      if (name.equals(ClientProperty.APPLICATION_NAME.key())) {
        callServer(ConnectionMethod.SET_APPLICATION_NAME, value);
      } else if (ClientUser.isNamed(name)) {
        nameActor(requireNonNullElse(value, ""));
      }
    } catch (SQLException e) {
      throw Rethrown.forClientInfo(e);
    }
  }

  public void endRequest() throws SQLException {
    nameActor("");
  }

  public DatabaseMetaData getMetaData() {
    return metadata.as(DatabaseMetaData.class);
  }

  public @Nullable SQLWarning getWarnings() {
    return server.warnings().first();
  }

  public void clearWarnings() throws SQLException {
    if (mayHaveActor && ClientUser.isReturningToPool()) {
      endRequest();
    }
    server.warnings().clear();
  }

  public Array createArrayOf(String type, Object @Nullable [] elements) throws SQLException {
    return objects.arrayOf(type, elements);
  }

  public Array createArrayOf(String type, @Nullable Object elements) throws SQLException {
    return objects.arrayOf(type, elements);
  }

  public SQLXML createSQLXML() {
    return objects.xml(null);
  }

  public boolean isValid(int seconds) throws SQLException {
    return server.ping((int) Math.min(notNegative(seconds, "timeout") * 1000L, Integer.MAX_VALUE));
  }

  public int getNetworkTimeout() {
    return server.timeoutMillis();
  }

  public void setNetworkTimeout(@Nullable Executor executor, int millis) throws SQLException {
    server.setTimeoutMillis(notNegative(millis, "network timeout"));
  }

  public boolean isClosed() {
    return server.isClosed();
  }

  public void close() {
    server.close();
  }

  public void abort(Executor executor) {
    server.abort();
  }

  public int getBackendPID() {
    return server.opened().backendPid();
  }

  public int getDefaultFetchSize() {
    return fetchSize;
  }

  public void cancelQuery() throws SQLException {
    server.cancel(null);
  }

  public @Nullable Object getParameterStatus(String name) throws SQLException {
    return callServer(ConnectionMethod.GET_PARAMETER_STATUS, name);
  }

  public String escapeIdentifier(String name) throws SQLException {
    return Utils.escapeIdentifier(null, name).toString();
  }

  public PGNotification[] getNotifications() throws SQLException {
    return getNotifications(-1);
  }

  /** Waits in short turns, so that the server is never left waiting for a client that has gone. */
  public PGNotification[] getNotifications(int millis) throws SQLException {
    long left = millis == 0 ? Long.MAX_VALUE : millis;
    List<?> received;
    do {
      int turn = (int) Math.min(left, NOTIFICATION_WAIT_MILLIS);
      received = (List<?>) callServer(ConnectionMethod.GET_NOTIFICATIONS, turn);
      left -= NOTIFICATION_WAIT_MILLIS;
    } while (received != null && received.isEmpty() && left > 0);
    return requireNonNullElse(received, List.of()).stream()
        .map(ThinReply.Notification.class::cast)
        .map(each -> new Notification(each.channel(), each.senderPid(), each.payload()))
        .toArray(PGNotification[]::new);
  }

  void run(String sql) throws SQLException {
    server.send(
        new ThinRequest.Execute(
            ClientStatement.plain(sql),
            List.of(),
            ThinRequest.Expect.COUNT,
            new ThinRequest.Limits(0, 0, 0, 0)));
  }

  private void nameActor(String actor) throws SQLException {
    if (mayHaveActor || !actor.isEmpty()) {
      callServer(ConnectionMethod.SET_ACTOR, actor);
      mayHaveActor = !actor.isEmpty();
    }
  }

  private Savepoint set(ThinSavepoint savepoint) throws SQLException {
    if (autoCommit) {
      throw Problem.NO_TRANSACTION.exception(
          "A savepoint needs a transaction. Turn autocommit off first.");
    }
    run("SAVEPOINT " + savepoint.identifier());
    return savepoint;
  }

  private ResultKind defaultKind() {
    return new ResultKind(ResultSet.TYPE_FORWARD_ONLY, holdability);
  }

  private PreparedStatement prepare(String sql, @Nullable List<String> keys, ResultKind kind) {
    ClientStatement statement = new ClientStatement(sql, ClientStatement.Kind.PREPARED, keys);
    return new ThinPrepared(PreparedStatement.class, this, statement, kind)
        .as(PreparedStatement.class);
  }

  private @Nullable Object callServer(ConnectionMethod method, @Nullable Object argument)
      throws SQLException {
    return server.send(new ThinRequest.CallConnection(method, argument));
  }
}
