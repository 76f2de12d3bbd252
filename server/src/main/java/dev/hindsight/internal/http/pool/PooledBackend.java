package dev.hindsight.internal.http.pool;

import dev.hindsight.internal.inprocess.ServerAccess;
import dev.hindsight.internal.thin.message.ClientProperty;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import org.postgresql.PGConnection;
import org.postgresql.core.TransactionState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection to PostgreSQL, lent to one client. Only cancel and abort are for a second thread.
 */
public final class PooledBackend {
  private static final Logger LOG = LoggerFactory.getLogger(PooledBackend.class);
  private static final int HOUSEKEEPING_MILLIS = 10_000;

  private final Pool pool;
  private final Credentials login;
  private final Runnable onRelease;
  private final Connection borrowed;
  private final Connection connection;
  private final PGConnection postgres;
  private final ServerAccess access;
  private boolean reusable = true;

  PooledBackend(Pool pool, Credentials login, Runnable onRelease) throws SQLException {
    this.pool = pool;
    this.login = login;
    this.onRelease = onRelease;
    borrowed = pool.borrow();
    // Not HikariCP's wrapper, which closes the connection on some errors that a client can recover
    // from, such as 0A000.
    connection = borrowed.unwrap(Connection.class);
    postgres = connection.unwrap(PGConnection.class);
    access = connection.unwrap(ServerAccess.class);
  }

  public Connection connection() {
    return connection;
  }

  public PGConnection postgres() {
    return postgres;
  }

  public ServerAccess access() {
    return access;
  }

  public TransactionState transactionState() {
    return access.transactionState();
  }

  /** Whether results may be read from PostgreSQL in parts. */
  public boolean usesCursors() {
    return !login.get(ClientProperty.SERVER_CURSORS, "true").equalsIgnoreCase("false");
  }

  /**
   * Keeps the backend from being lent again, because the types and columns that pgjdbc has cached
   * may be stale.
   */
  public void noteSchemaChange() {
    reusable = false;
  }

  public boolean isClosed() {
    try {
      return connection.isClosed();
    } catch (SQLException e) {
      return true;
    }
  }

  /** Cancels whatever runs, and returns once PostgreSQL has the request. */
  public void cancel() {
    try {
      postgres.cancelQuery();
    } catch (SQLException e) {
      LOG.debug("A cancel request failed with SQLSTATE {}", e.getSQLState());
    }
  }

  /** Cuts the connection, upon which PostgreSQL rolls back. */
  public void abort() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      LOG.warn("A backend could not be aborted: SQLSTATE {}", e.getSQLState());
    }
  }

  /** Rolls back, and returns the backend to its pool with nothing of this client's left on it. */
  public void release() {
    try {
      reset();
      if (reusable) {
        borrowed.close();
      } else {
        evict();
      }
    } catch (SQLException | RuntimeException e) {
      evict();
    } finally {
      onRelease.run();
    }
  }

  void prepare() throws SQLException {
    connection.setNetworkTimeout(Runnable::run, HOUSEKEEPING_MILLIS);
    try (PreparedStatement set =
        connection.prepareStatement(
            "SELECT pg_catalog.set_config('TimeZone', ?, false), pg_catalog.set_config('application_name', ?, false)")) {
      set.setString(1, zoneForPostgres(login.timeZone()));
      set.setString(2, login.get(ClientProperty.APPLICATION_NAME, "Hindsight thin client"));
      set.execute();
    }
    connection.setReadOnly(Boolean.parseBoolean(login.get(ClientProperty.READ_ONLY, "false")));
    connection.setNetworkTimeout(Runnable::run, 0);
  }

  void evict() {
    pool.evict(borrowed);
  }

  private void reset() throws SQLException {
    connection.setNetworkTimeout(Runnable::run, HOUSEKEEPING_MILLIS);
    connection.endRequest();
    try (Statement statement = connection.createStatement()) {
      // As text, because a client in autocommit may have sent BEGIN.
      if (transactionState() != TransactionState.IDLE) {
        statement.execute("ROLLBACK");
      }
      connection.setAutoCommit(true);
      connection.setReadOnly(false);
      if (access.isPooled()) {
        // DISCARD ALL could reach another of the pooler's backends. Closing leaves the reset to it.
        reusable = false;
      } else {
        statement.execute("DISCARD ALL");
      }
    }
    postgres.getNotifications();
    connection.clearWarnings();
  }

  /** PostgreSQL reads the sign of GMT+09:00 the POSIX way, which is the opposite of Java's. */
  private static String zoneForPostgres(String zone) {
    if (zone.startsWith("GMT+")) {
      return "GMT-" + zone.substring(4);
    }
    return zone.startsWith("GMT-") ? "GMT+" + zone.substring(4) : zone;
  }
}
