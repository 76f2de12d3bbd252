package dev.hindsight.internal.http.avatica;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.http.pool.Credentials;
import dev.hindsight.internal.http.session.ClientSession;
import dev.hindsight.internal.http.session.ClientSessions;
import dev.hindsight.internal.http.session.SessionEnd;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The connections of Avatica's own clients, by the id that each client made up. The id is its only
 * credential after login, so it is never logged. Thread-safe.
 */
final class AvaticaClients {
  private static final int LEAST_ID_LENGTH = 16;

  interface Work<T extends @Nullable Object> {
    T run(AvaticaClient connection) throws SQLException;
  }

  private record Entry(ClientSession session, AvaticaClient connection) {}

  private final ClientSessions sessions;
  private final Set<String> taken = ConcurrentHashMap.newKeySet();
  private final Map<String, Entry> entries = new ConcurrentHashMap<>();

  AvaticaClients(ClientSessions sessions) {
    this.sessions = sessions;
  }

  void open(String id, String database, Map<String, String> properties, String peer)
      throws SQLException {
    if (id.length() < LEAST_ID_LENGTH) {
      throw Problem.CONNECTION_REJECTED.exception(
          "A connection id must be hard to guess. Use a random UUID.");
    }
    Credentials login = Credentials.of(database, "UTC", properties);
    if (!taken.add(id)) {
      throw Problem.CONNECTION_REJECTED.exception(
          "This connection id is in use. Use a new random UUID.");
    }
    ClientSession session;
    try {
      session = sessions.open(login, peer, () -> forget(id));
    } catch (SQLException | RuntimeException e) {
      forget(id);
      throw e;
    }
    try {
      session.serve(
          operations -> entries.put(id, new Entry(session, new AvaticaClient(id, operations))));
    } catch (SQLException e) {
      session.end(SessionEnd.BACKEND_LOST);
      throw e;
    }
  }

  <T extends @Nullable Object> T serve(String id, Work<T> work) throws SQLException {
    Entry entry = entries.get(id);
    if (entry == null) {
      throw Problem.CONNECTION_CLOSED.exception(
          "The server does not know this connection: it was closed, was idle too long, or was made before a restart. Any open transaction was rolled back; connect again.");
    }
    return entry
        .session()
        .serve(
            operations -> {
              try {
                return work.run(entry.connection());
              } finally {
                // Avatica's replies cannot carry warnings, so they are dropped.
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
      entry.session().end(SessionEnd.CLOSED);
    }
  }

  private void forget(String id) {
    entries.remove(id);
    taken.remove(id);
  }
}
