package dev.hindsight.internal.http;

import dev.hindsight.internal.config.ServerSettings;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.http.pool.Credentials;
import dev.hindsight.internal.http.session.ClientSession;
import dev.hindsight.internal.http.session.ClientSessions;
import dev.hindsight.internal.http.session.Operations;
import dev.hindsight.internal.http.session.SessionEnd;
import dev.hindsight.internal.thin.message.Exchange;
import dev.hindsight.internal.thin.message.Failure;
import dev.hindsight.internal.thin.message.ThinReply;
import dev.hindsight.internal.thin.message.ThinRequest;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jetty.io.Connection;
import org.jspecify.annotations.Nullable;

/**
 * Answers the thin driver. A session belongs to the socket that logged in: no other can use it, and
 * when that socket closes its transaction is rolled back. Thread-safe.
 */
final class ThinProtocol {
  private final ClientSessions sessions;
  private final ServerSettings settings;
  private final Map<Connection, ClientSession> bySocket = new ConcurrentHashMap<>();

  ThinProtocol(ClientSessions sessions, ServerSettings settings) {
    this.sessions = sessions;
    this.settings = settings;
  }

  boolean isLoggedIn(Connection socket) {
    return bySocket.containsKey(socket);
  }

  /** Ends the socket's session, if it has one, after a request that could not be read. */
  void reject(Connection socket) {
    ClientSession session = bySocket.get(socket);
    if (session != null) {
      session.end(SessionEnd.BAD_REQUEST);
    }
  }

  ThinReply answer(Exchange exchange, Connection socket, String peer) {
    ClientSession session = bySocket.get(socket);
    List<Failure> statementWarnings = new ArrayList<>();
    List<Failure> connectionWarnings = new ArrayList<>();
    Object value = null;
    Failure failure = null;
    try {
      if (session == null) {
        value = beforeLogin(exchange.request(), socket, peer);
      } else if (exchange.request() instanceof ThinRequest.Close) {
        session.end(SessionEnd.CLOSED);
      } else {
        ClientSession.Work<Optional<Object>> work =
            operations -> {
              try {
                exchange.released().forEach(operations.cursors()::release);
                return Optional.ofNullable(
                    perform(exchange.request(), operations, statementWarnings));
              } finally {
                connectionWarnings.addAll(operations.takeWarnings());
              }
            };
        value = session.serve(OptionalLong.of(exchange.sequence()), work).orElse(null);
      }
    } catch (SQLException e) {
      failure = Failure.of(e);
    }
    boolean ended = session == null ? failure != null : session.hasEnded();
    return new ThinReply(value, failure, statementWarnings, connectionWarnings, ended);
  }

  private @Nullable Object beforeLogin(ThinRequest request, Connection socket, String peer)
      throws SQLException {
    if (request instanceof ThinRequest.Open open) {
      return open(open, socket, peer);
    }
    if (request instanceof ThinRequest.Cancel cancel) {
      sessions.cancel(cancel.key(), cancel.sequence());
      return null;
    }
    throw Problem.CONNECTION_CLOSED.exception(
        "This socket has not logged in. A load balancer in front of the server must pass TCP through, not pool HTTP connections.");
  }

  private ThinReply.Opened open(ThinRequest.Open open, Connection socket, String peer)
      throws SQLException {
    Map<String, String> properties = new HashMap<>();
    open.properties().forEach(property -> properties.put(property.name(), property.value()));
    ClientSession session =
        sessions.open(Credentials.of(open.database(), open.timeZone(), properties), peer, () -> {});
    bySocket.put(socket, session);
    socket.addListener(
        new Connection.Listener.Adapter() {
          @Override
          public void onClosed(Connection closed) {
            bySocket.remove(socket);
            sessions.endSoon(session, SessionEnd.DISCONNECTED);
          }
        });
    ((LingeringConnection) socket).startLingering();
    // The socket outlasts an idle session, so that a client which comes back is told what happened.
    socket.getEndPoint().setIdleTimeout(settings.idleTimeout().plusHours(1).toMillis());
    return session.serve(
        operations ->
            new ThinReply.Opened(
                session.cancelKey(),
                operations.backendPid(),
                settings.maxRequest(),
                operations.connection().isReadOnly()));
  }

  private static @Nullable Object perform(
      ThinRequest request, Operations operations, List<Failure> warnings) throws SQLException {
    if (request instanceof ThinRequest.Execute execute) {
      return operations.executions().execute(execute, warnings);
    } else if (request instanceof ThinRequest.Batch batch) {
      return operations.executions().batch(batch, warnings);
    } else if (request instanceof ThinRequest.PlainBatch batch) {
      return operations.executions().batch(batch, warnings);
    } else if (request instanceof ThinRequest.Describe describe) {
      return operations.executions().describe(describe);
    } else if (request instanceof ThinRequest.Fetch fetch) {
      return operations.cursors().fetch(fetch.result(), fetch.fetchSize(), warnings);
    } else if (request instanceof ThinRequest.DescribeResult describe) {
      return new ThinReply.Description(operations.cursors().describe(describe.result()), List.of());
    } else if (request instanceof ThinRequest.CallConnection call) {
      return operations.call(call);
    } else if (request instanceof ThinRequest.CallMetadata call) {
      return operations.call(call);
    }
    throw Problem.PROTOCOL_VIOLATION.exception("This socket has logged in already.");
  }
}
