package dev.hindsight.internal.avatica;

import dev.hindsight.internal.pool.Login;
import dev.hindsight.internal.proxy.Ending;
import dev.hindsight.internal.proxy.Session;
import dev.hindsight.internal.proxy.Sessions;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The stock clients' connections, by the id that each client made up. The id is its only credential
 * after login, so it is never logged. Thread-safe.
 */
final class StockConnections {
  private static final int LEAST_ID_LENGTH = 16;

  interface Work<T extends @Nullable Object> {
    T run(StockConnection connection) throws SQLException;
  }

  private record Entry(Session session, StockConnection connection) {}

  private final Sessions sessions;
  private final Set<String> taken = ConcurrentHashMap.newKeySet();
  private final Map<String, Entry> entries = new ConcurrentHashMap<>();

  StockConnections(Sessions sessions) {
    this.sessions = sessions;
  }

  void open(String id, String database, Map<String, String> properties, String peer)
      throws SQLException {
    if (id.length() < LEAST_ID_LENGTH) {
      throw new SQLException("A connection id must be hard to guess. Use a random UUID.", "08004");
    }
    Login login = Login.of(database, "UTC", properties);
    if (!taken.add(id)) {
      throw new SQLException("This connection id is in use. Use a new random UUID.", "08004");
    }
    Session session;
    try {
      session = sessions.open(login, peer, () -> forget(id));
    } catch (SQLException | RuntimeException e) {
      forget(id);
      throw e;
    }
    try {
      session.serve(
          operations -> entries.put(id, new Entry(session, new StockConnection(id, operations))));
    } catch (SQLException e) {
      session.end(Ending.BACKEND_LOST);
      throw e;
    }
  }

  <T extends @Nullable Object> T serve(String id, Work<T> work) throws SQLException {
    Entry entry = entries.get(id);
    if (entry == null) {
      throw new SQLException(
          "The server does not know this connection: it was closed, was idle too long, or was made before a restart. Any open transaction was rolled back; connect again.",
          "08003");
    }
    return entry
        .session()
        .serve(
            operations -> {
              try {
                return work.run(entry.connection());
              } finally {
                // Avatica has no place for them, and they must not pile up.
                operations.takeWarnings();
              }
            });
  }

  boolean isOpen(String id) {
    return entries.containsKey(id);
  }

  void close(String id) {
    Entry entry = entries.get(id);
    if (entry != null) {
      entry.session().end(Ending.CLOSED);
    }
  }

  private void forget(String id) {
    entries.remove(id);
    taken.remove(id);
  }
}
