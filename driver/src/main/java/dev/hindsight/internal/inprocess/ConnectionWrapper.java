package dev.hindsight.internal.inprocess;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hindsight.internal.activity.Activity;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.dispatch.ClientUser;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.error.Rethrown;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.KeyLookup;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.session.Unplanned;
import dev.hindsight.internal.syntax.UtilityCommand;
import java.lang.reflect.Method;
import java.sql.Array;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.postgresql.jdbc.PgConnection;
import org.postgresql.largeobject.LargeObjectManager;

/**
 * A client's connection. Every way to commit goes through its session. Thread-safe as pgjdbc's is.
 */
final class ConnectionWrapper extends JdbcWrapper {

  private final PgConnection raw;
  private final SessionLink link;
  private final String url;
  private @Nullable LargeObjectManager largeObjects;

  ConnectionWrapper(PgConnection raw, String url) {
    super(raw, Connection.class, PGConnection.class, ServerAccess.class);
    this.raw = raw;
    this.link = new SessionLink(raw);
    this.url = url;
  }

  public TransactionState transactionState() {
    return raw.getTransactionState();
  }

  public boolean isPooled() {
    return link.backend().isPooled();
  }

  public void reportTo(Activity activity) {
    link.backend().reportTo(activity);
  }

  public boolean findsAtMostOneRow(KeyLookup lookup) throws SQLException {
    return link.locked(() -> link.session().findsAtMostOneRow(lookup));
  }

  public void readInParts(ServerAccess.Reading reading) throws SQLException {
    link.backend()
        .allowingCursors(
            () -> {
              link.request(Unplanned.READ_IN_PARTS, reading::run);
              return true;
            });
  }

  public void setPrepareThreshold(int threshold) {
    raw.setPrepareThreshold(isPooled() ? 0 : threshold);
  }

  public void commit() throws SQLException {
    if (raw.getAutoCommit()) {
      // pgjdbc refuses, even inside a transaction that was begun as text.
      raw.commit();
    }
    link.request(Unplanned.COMMIT, link.backend()::commit);
  }

  public void setAutoCommit(boolean autoCommit) throws SQLException {
    if (autoCommit && !raw.getAutoCommit()) {
      commit();
    }
    raw.setAutoCommit(autoCommit);
  }

  public void setSchema(@Nullable String schema) throws SQLException {
    link.request(Unplanned.SET_SCHEMA, () -> raw.setSchema(schema));
  }

  public void rollback() throws SQLException {
    link.request(Unplanned.ROLLBACK, raw::rollback);
  }

  public Savepoint setSavepoint() throws SQLException {
    return savepoint(raw::setSavepoint);
  }

  public Savepoint setSavepoint(String name) throws SQLException {
    return savepoint(() -> raw.setSavepoint(name));
  }

  public void rollback(Savepoint savepoint) throws SQLException {
    link.request(Unplanned.ROLLBACK_TO_SAVEPOINT, () -> raw.rollback(savepoint));
  }

  public Properties getClientInfo() throws SQLException {
    Properties info = new Properties();
    info.putAll(raw.getClientInfo());
    String actor = actor();
    if (!actor.isEmpty()) {
      info.setProperty(ClientUser.NAME, actor);
    }
    return info;
  }

  public @Nullable String getClientInfo(String name) throws SQLException {
    return getClientInfo().getProperty(ClientUser.isNamed(name) ? ClientUser.NAME : name);
  }

  public void setClientInfo(Properties info) throws SQLClientInfoException {
    setClientInfo(ClientUser.NAME, ClientUser.in(info));
    raw.setClientInfo(info);
  }

  public void setClientInfo(String name, @Nullable String value) throws SQLClientInfoException {
    if (!ClientUser.isNamed(name)) {
      raw.setClientInfo(name, value);
      return;
    }
    try {
      String actor = requireNonNullElse(value, "");
      if (raw.isClosed()) {
        throw Problem.CONNECTION_CLOSED.exception("This connection has been closed.");
      }
      if (actor.indexOf('\0') >= 0) {
        throw Problem.INVALID_ARGUMENT.exception("The actor cannot hold a NUL character.");
      }
      nameActor(actor);
    } catch (SQLException e) {
      throw Rethrown.forClientInfo(e);
    }
  }

  public void endRequest() throws SQLException {
    nameActor("");
  }

  public void clearWarnings() throws SQLException {
    raw.clearWarnings();
    if (!actor().isEmpty() && ClientUser.isReturningToPool()) {
      endRequest();
    }
  }

  /** The SQL that would be sent now. Hindsight's own ALTER TABLE becomes no single statement. */
  public String nativeSQL(String sql) throws SQLException {
    String unchanged = raw.nativeSQL(sql);
    return link.locked(
        () -> {
          StringJoiner rewritten = new StringJoiner(";");
          boolean changed = false;
          for (Outline outline : link.script(sql, true, true).outlines()) {
            Tokens tokens = outline.tokens();
            String written = tokens.source().substring(tokens.start(), tokens.end());
            boolean becomesOne = outline.command().map(UtilityCommand::isOneQuery).orElse(true);
            String sent = becomesOne ? link.session().sqlFor(outline).orElse(written) : written;
            changed |= !sent.equals(written);
            rewritten.add(sent);
          }
          return changed ? raw.nativeSQL(rewritten.toString()) : unchanged;
        });
  }

  public CopyManager getCopyAPI() throws SQLException {
    return new RecordingCopyManager(link);
  }

  public LargeObjectManager getLargeObjectAPI() throws SQLException {
    return link.locked(
        () -> {
          if (largeObjects == null) {
            largeObjects = new LargeObjectManager(new Committing().as(BaseConnection.class));
          }
          return largeObjects;
        });
  }

  @SuppressWarnings("DoNotCallSuggester") // Clients call it through PGConnection.
  public Object getFastpathAPI() throws SQLException {
    throw Problem.NOT_SUPPORTED.because(
        "the fast-path interface calls functions without SQL, so their writes would not be recorded",
        "Call the function with SELECT. Large objects have getLargeObjectAPI.");
  }

  SessionLink link() {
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

  private String actor() {
    return link.session().actorName();
  }

  private void nameActor(String actor) throws SQLException {
    link.locked(
        () -> {
          link.session().nameActor(actor);
          return true;
        });
  }

  private Savepoint savepoint(Database.Work<Savepoint> set) throws SQLException {
    List<Savepoint> made = new ArrayList<>();
    link.request(Unplanned.SAVEPOINT, () -> made.add(set.run()));
    return made.get(0);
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

  /** pgjdbc's connection for its large objects, which can commit when they are closed. */
  final class Committing extends JdbcWrapper {
    Committing() {
      super(raw, BaseConnection.class);
    }

    public void commit() throws SQLException {
      ConnectionWrapper.this.commit();
    }

    @Override
    @Nullable Object seal(@Nullable Object value) {
      return value;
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
