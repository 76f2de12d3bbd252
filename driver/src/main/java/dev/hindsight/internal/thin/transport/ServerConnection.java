package dev.hindsight.internal.thin.transport;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.message.Envelope;
import dev.hindsight.internal.thin.message.Exchange;
import dev.hindsight.internal.thin.message.Failure;
import dev.hindsight.internal.thin.message.ThinReply;
import dev.hindsight.internal.thin.message.ThinRequest;
import java.io.IOException;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A logged-in conversation with the server, which lasts as long as its socket. It ends as soon as
 * the outcome of a request is unknown: nothing is resent and nothing reconnects. Thread-safe.
 */
public final class ServerConnection {
  private final ThinUrl url;
  private final HttpSocket socket;
  private final ThinReply.Opened opened;
  private final Warnings warnings = new Warnings();
  private final ReentrantLock lock = new ReentrantLock();
  private final Queue<Integer> released = new ConcurrentLinkedQueue<>();
  private long sequence = 1;
  private volatile @Nullable Running running;
  private volatile int timeoutMillis;
  private volatile boolean closed;

  private record Running(Object sender, long sequence) {}

  public ServerConnection(ThinUrl url) throws SQLException {
    this.url = url;
    timeoutMillis = url.number("socketTimeout", 0) * 1000;
    int loginMillis =
        url.number(
                "loginTimeout",
                DriverManager.getLoginTimeout() > 0 ? DriverManager.getLoginTimeout() : 60)
            * 1000;
    List<ThinRequest.Property> properties = new ArrayList<>();
    url.forwarded().forEach((name, value) -> properties.add(new ThinRequest.Property(name, value)));
    ThinRequest open =
        new ThinRequest.Open(url.database(), TimeZone.getDefault().getID(), properties);
    socket = new HttpSocket(url);
    try {
      ThinReply reply =
          socket.post(Envelope.wrap(new Exchange(sequence, List.of(), open)), loginMillis);
      opened = (ThinReply.Opened) requireNonNull(valueOf(reply));
    } catch (IOException e) {
      socket.close();
      throw Problem.CANNOT_CONNECT.exception(
          "No Hindsight server answered at %s (%s). Check the port, and whether it needs ssl=true."
              .formatted(url.address(), e.getMessage()),
          e);
    } catch (SQLException e) {
      socket.close();
      throw e;
    }
  }

  public ThinReply.Opened opened() {
    return opened;
  }

  /** The connection's warnings. */
  public Warnings warnings() {
    return warnings;
  }

  public @Nullable Object send(ThinRequest request) throws SQLException {
    return exchange(request, warnings, timeoutMillis);
  }

  /**
   * Sends a request whose warnings go to the sink. The sink also identifies it to {@link #cancel}.
   */
  public <T> T send(ThinRequest request, Warnings sink, Class<T> answer) throws SQLException {
    return answer.cast(requireNonNull(exchange(request, sink, timeoutMillis)));
  }

  /** Whether the backend answers within the time, where zero is the usual timeout. */
  public boolean ping(int millis) {
    ThinRequest ping = new ThinRequest.CallConnection(ThinRequest.ConnectionMethod.IS_VALID, null);
    try {
      return Boolean.TRUE.equals(exchange(ping, warnings, millis == 0 ? timeoutMillis : millis));
    } catch (SQLException e) {
      return false;
    }
  }

  /** Tells the server, with the next request, that a result is closed. */
  public void release(int result) {
    released.add(result);
  }

  /** Cancels the running request if it is this sender's, or whoever's it is for null. */
  public void cancel(@Nullable Warnings sender) throws SQLException {
    Running target = running;
    if (target == null || (sender != null && !target.sender().equals(sender))) {
      return;
    }
    ThinRequest cancel = new ThinRequest.Cancel(opened.cancelKey(), target.sequence());
    try (HttpSocket second = new HttpSocket(url)) {
      valueOf(second.post(Envelope.wrap(new Exchange(0, List.of(), cancel)), 10_000));
    } catch (IOException e) {
      throw Problem.CONNECTION_FAILURE.exception(
          "The server could not be asked to cancel: " + e.getMessage(), e);
    }
  }

  public int timeoutMillis() {
    return timeoutMillis;
  }

  public void setTimeoutMillis(int millis) {
    timeoutMillis = millis;
  }

  public boolean isClosed() {
    return closed;
  }

  public void checkOpen() throws SQLException {
    if (closed) {
      throw Problem.CONNECTION_CLOSED.exception("This connection has been closed.");
    }
  }

  /** Waits for the server to roll back, so that the locks are gone when this returns. */
  public void close() {
    if (lock.tryLock()) {
      try {
        exchange(new ThinRequest.Close(), warnings, 10_000);
      } catch (SQLException e) {
        // The server also rolls back when the socket closes.
      } finally {
        lock.unlock();
      }
    }
    abort();
  }

  /** Closes the socket at once, which fails a request that another thread is waiting for. */
  public void abort() {
    closed = true;
    socket.close();
  }

  private @Nullable Object exchange(ThinRequest request, Warnings sink, int millis)
      throws SQLException {
    lock.lock();
    try {
      checkOpen();
      ThinReply reply = post(encode(request), sink, millis);
      sink.add(reply.statementWarnings());
      warnings.add(reply.connectionWarnings());
      if (reply.ended()) {
        abort();
      }
      return valueOf(reply);
    } finally {
      lock.unlock();
    }
  }

  private byte[] encode(ThinRequest request) throws SQLException {
    List<Integer> results = new ArrayList<>();
    for (Integer result = released.poll(); result != null; result = released.poll()) {
      results.add(result);
    }
    byte[] body = Envelope.wrap(new Exchange(sequence + 1, results, request));
    if (body.length > opened.maxRequestBytes()) {
      released.addAll(results);
      throw Problem.TOO_LARGE.exception(
          "The request has %d bytes and the server takes %d. Send smaller batches or values, or raise the server's --max-request."
              .formatted(body.length, opened.maxRequestBytes()));
    }
    return body;
  }

  private ThinReply post(byte[] body, Warnings sender, int millis) throws SQLException {
    boolean answered = false;
    running = new Running(sender, ++sequence);
    try {
      ThinReply reply = socket.post(body, millis);
      answered = true;
      return reply;
    } catch (IOException e) {
      throw Problem.CONNECTION_FAILURE.exception(
          "The connection to the Hindsight server was lost (%s). The request was not sent again: if it was to commit, it may have; otherwise its transaction is rolled back."
              .formatted(e.getMessage()),
          e);
    } finally {
      running = null;
      // Also after an Error: the next request must not be given the rest of this one's reply.
      if (!answered) {
        abort();
      }
    }
  }

  private static @Nullable Object valueOf(ThinReply reply) throws SQLException {
    Failure failure = reply.failure();
    if (failure != null) {
      throw failure.toException();
    }
    return reply.value();
  }
}
