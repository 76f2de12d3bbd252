package dev.hindsight.internal.inprocess;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.hindsight.internal.catalog.Database.Work;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.session.ClientRequest;
import dev.hindsight.internal.session.Session;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.postgresql.jdbc.PgConnection;

/** Joins one pgjdbc connection to its session, and lets one thread at a time use the two. */
final class SessionConnection {
  /** What the client asked for, as one call. */
  interface Action<T> {
    T run(ClientRequest call) throws SQLException;
  }

  private record Key(String sql, Dialect dialect, boolean escapes) {}

  private final PgConnection raw;
  private final PgjdbcBackend backend;
  private final Session session;
  private final ReentrantLock lock = new ReentrantLock();
  private final Cache<Key, Script> scripts =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(256).build();

  SessionConnection(PgConnection raw) {
    this.raw = raw;
    this.backend = new PgjdbcBackend(raw);
    this.session = new Session(backend);
  }

  PgConnection raw() {
    return raw;
  }

  PgjdbcBackend backend() {
    return backend;
  }

  Session session() {
    return session;
  }

  Script script(String sql, boolean prepared, boolean escapes) throws SQLException {
    Key key =
        new Key(
            sql,
            Dialect.POSTGRES
                .withStandardStrings(raw.getStandardConformingStrings())
                .withPlaceholders(prepared),
            escapes);
    Script script = scripts.getIfPresent(key);
    if (script == null) {
      script = Script.parse(sql, key.dialect(), escapes);
      if (script.isSmall()) {
        scripts.put(key, script);
      }
    }
    return script;
  }

  /** Runs a call whose warnings belong to the connection. */
  <T> T call(Action<T> action) throws SQLException {
    return call(0, raw::addWarning, action);
  }

  <T> T call(int timeoutSeconds, Consumer<SQLWarning> warnings, Action<T> action)
      throws SQLException {
    return locked(
        timeoutSeconds,
        warnings,
        () -> {
          ClientRequest call = session.call();
          T result = orFail(call, () -> action.run(call));
          call.finish();
          return result;
        });
  }

  /** Runs one step of a call that stays open, or a look at the catalog that is no call at all. */
  <T> T locked(Work<T> work) throws SQLException {
    return locked(0, raw::addWarning, work);
  }

  static <T> T orFail(ClientRequest call, Work<T> work) throws SQLException {
    try {
      return work.run();
    } catch (SQLException | RuntimeException e) {
      call.fail(e);
      throw e;
    }
  }

  private <T> T locked(int timeoutSeconds, Consumer<SQLWarning> warnings, Work<T> work)
      throws SQLException {
    lock.lock();
    try {
      backend.timeout(timeoutSeconds);
      return work.run();
    } finally {
      backend.takeWarnings().forEach(warnings);
      lock.unlock();
    }
  }
}
