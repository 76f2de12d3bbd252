package dev.hindsight.internal.http;

import dev.hindsight.internal.pool.Login;
import dev.hindsight.internal.proxy.Ending;
import dev.hindsight.internal.proxy.Operations;
import dev.hindsight.internal.proxy.Session;
import dev.hindsight.internal.proxy.Sessions;
import dev.hindsight.internal.settings.Settings;
import dev.hindsight.internal.wire.Exchange;
import dev.hindsight.internal.wire.Failure;
import dev.hindsight.internal.wire.Reply;
import dev.hindsight.internal.wire.Request;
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
  private final Sessions sessions;
  private final Settings settings;
  private final Map<Connection, Session> bySocket = new ConcurrentHashMap<>();

  ThinProtocol(Sessions sessions, Settings settings) {
    this.sessions = sessions;
    this.settings = settings;
  }

  boolean isLoggedIn(Connection socket) {
    return bySocket.containsKey(socket);
  }

  /** Ends the socket's session, if it has one, after a request that could not be read. */
  void reject(Connection socket) {
    Session session = bySocket.get(socket);
    if (session != null) {
      session.end(Ending.BAD_REQUEST);
    }
  }

  Reply answer(Exchange exchange, Connection socket, String peer) {
    Session session = bySocket.get(socket);
    List<Failure> statementWarnings = new ArrayList<>();
    List<Failure> connectionWarnings = new ArrayList<>();
    Object value = null;
    Failure failure = null;
    try {
      if (session == null) {
        value = beforeLogin(exchange.request(), socket, peer);
      } else if (exchange.request() instanceof Request.Close) {
        session.end(Ending.CLOSED);
      } else {
        Session.Work<Optional<Object>> work =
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
    return new Reply(value, failure, statementWarnings, connectionWarnings, ended);
  }

  private @Nullable Object beforeLogin(Request request, Connection socket, String peer)
      throws SQLException {
    if (request instanceof Request.Open open) {
      return open(open, socket, peer);
    }
    if (request instanceof Request.Cancel cancel) {
      sessions.cancel(cancel.key(), cancel.sequence());
      return null;
    }
    throw new SQLException(
        "This socket has not logged in. A load balancer in front of the server must pass TCP through, not pool HTTP connections.",
        "08003");
  }

  private Reply.Opened open(Request.Open open, Connection socket, String peer) throws SQLException {
    Map<String, String> properties = new HashMap<>();
    open.properties().forEach(property -> properties.put(property.name(), property.value()));
    Session session =
        sessions.open(Login.of(open.database(), open.timeZone(), properties), peer, () -> {});
    bySocket.put(socket, session);
    socket.addListener(
        new Connection.Listener.Adapter() {
          @Override
          public void onClosed(Connection closed) {
            bySocket.remove(socket);
            sessions.endSoon(session, Ending.DISCONNECTED);
          }
        });
    ((LingeringConnection) socket).startLingering();
    // The socket outlasts an idle session, so that a client which comes back is told what happened.
    socket.getEndPoint().setIdleTimeout(settings.idleTimeout().plusHours(1).toMillis());
    return session.serve(
        operations ->
            new Reply.Opened(
                session.cancelKey(),
                operations.backendPid(),
                settings.maxRequest(),
                operations.connection().isReadOnly()));
  }

  private static @Nullable Object perform(
      Request request, Operations operations, List<Failure> warnings) throws SQLException {
    if (request instanceof Request.Execute execute) {
      return operations.executions().execute(execute, warnings);
    } else if (request instanceof Request.Batch batch) {
      return operations.executions().batch(batch, warnings);
    } else if (request instanceof Request.PlainBatch batch) {
      return operations.executions().batch(batch, warnings);
    } else if (request instanceof Request.Describe describe) {
      return operations.executions().describe(describe);
    } else if (request instanceof Request.Fetch fetch) {
      return operations.cursors().fetch(fetch.result(), fetch.fetchSize(), warnings);
    } else if (request instanceof Request.DescribeResult describe) {
      return new Reply.Description(operations.cursors().describe(describe.result()), List.of());
    } else if (request instanceof Request.CallConnection call) {
      return operations.call(call);
    } else if (request instanceof Request.CallMetadata call) {
      return operations.call(call);
    }
    throw new SQLException("This socket has logged in already.", "08P01");
  }
}
