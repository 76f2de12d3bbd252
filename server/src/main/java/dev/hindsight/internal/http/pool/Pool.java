package dev.hindsight.internal.http.pool;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import dev.hindsight.internal.config.ServerSettings;
import dev.hindsight.internal.error.Problem;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import org.jspecify.annotations.Nullable;

/** The backends of one login. {@link Pools} guards the count of its users. */
final class Pool {
  private static final long HIKARI_LEAST_WAIT_MILLIS = 250;
  private static final long HIKARI_LEAST_IDLE_MILLIS = 10_000;

  private final BackendSource source;
  private final ServerSettings settings;
  private final HikariDataSource hikari;

  /** When the last login that PostgreSQL accepted began, or null if a later one failed. */
  private volatile @Nullable Long acceptedAt;

  int users;
  long unusedSince;

  Pool(BackendSource source, ServerSettings settings, long acceptedAt) {
    this.source = source;
    this.settings = settings;
    this.acceptedAt = acceptedAt;
    HikariConfig config = new HikariConfig();
    config.setDataSource(source);
    config.setMaximumPoolSize(settings.poolSize());
    config.setMinimumIdle(0);
    config.setConnectionTimeout(Math.max(HIKARI_LEAST_WAIT_MILLIS, settings.poolWait().toMillis()));
    config.setIdleTimeout(
        Math.max(HIKARI_LEAST_IDLE_MILLIS, settings.poolIdleTimeout().toMillis()));
    config.setInitializationFailTimeout(-1);
    hikari = new HikariDataSource(config);
  }

  /** Logs in to PostgreSQL and out again, and returns the time at which that began. */
  static long tryLogin(BackendSource source) throws SQLException {
    long start = System.nanoTime();
    source.getConnection().close();
    return start;
  }

  /** Asks PostgreSQL about the password again, unless it has accepted it lately. */
  void checkLogin() throws SQLException {
    Long accepted = acceptedAt;
    boolean stale =
        accepted == null || System.nanoTime() - accepted > settings.loginRecheck().toNanos();
    // HikariCP retries a failed login until its wait is over; trying first gives the reason at
    // once.
    boolean mustOpen = idle() == 0 && active() < settings.poolSize();
    if (stale) {
      // The role's settings may have changed too, so its open backends are replaced.
      counts().softEvictConnections();
    }
    if (stale || mustOpen) {
      try {
        long now = tryLogin(source);
        acceptedAt = stale ? Long.valueOf(now) : acceptedAt;
      } catch (SQLException e) {
        acceptedAt = null;
        throw e;
      }
    }
  }

  Connection borrow() throws SQLException {
    try {
      return hikari.getConnection();
    } catch (SQLTransientConnectionException e) {
      if (e.getCause() instanceof SQLException cause && active() < settings.poolSize()) {
        acceptedAt = null;
        throw cause;
      }
      throw Problem.TOO_MANY_CONNECTIONS.exception(
          "No backend came free in time: %d of this login's %d are in use. Close a connection, or raise the server's --pool-size."
              .formatted(active(), settings.poolSize()),
          e);
    }
  }

  void evict(Connection borrowed) {
    hikari.evictConnection(borrowed);
  }

  int active() {
    return counts().getActiveConnections();
  }

  int idle() {
    return counts().getIdleConnections();
  }

  void close() {
    hikari.close();
  }

  private HikariPoolMXBean counts() {
    return hikari.getHikariPoolMXBean();
  }
}
