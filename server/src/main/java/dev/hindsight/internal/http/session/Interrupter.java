package dev.hindsight.internal.http.session;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.http.pool.PooledBackend;
import java.sql.SQLException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Cancels a session's running request, on demand or when its time is up. JDBC's own cancel covers
 * neither the fetches that follow an execution nor a commit. Thread-safe.
 *
 * <p>A signal is sent under this object's lock, and a request finishes under it, so no signal can
 * reach the request after.
 */
final class Interrupter {
  /** PostgreSQL ignores a signal that comes between two of its messages. */
  private static final long REPEAT_MILLIS = 250;

  private final PooledBackend backend;
  private final ScheduledExecutorService timer;
  private long request;
  private boolean running;
  private boolean aborted;
  private long cancelledRequest;
  private volatile boolean cancelled;
  private @Nullable Future<?> alarm;
  private boolean repeats;

  Interrupter(PooledBackend backend, ScheduledExecutorService timer) {
    this.backend = backend;
    this.timer = timer;
  }

  synchronized void begin(long number) throws SQLException {
    if (aborted) {
      throw SessionEnd.CLOSED.error();
    }
    request = number;
    running = true;
    repeats = true;
    cancelled = false;
    // The cancel came by another socket, and overtook its request.
    if (cancelledRequest == number) {
      cancelled = true;
      cancelIn(REPEAT_MILLIS);
    }
  }

  synchronized void limit(int seconds) {
    if (seconds > 0 && !cancelled) {
      cancelIn(seconds * 1000L);
    }
  }

  /**
   * Sends this request only one signal. After a procedure is cancelled the in-process driver
   * records what it had committed, and a second signal would cancel that.
   */
  synchronized void signalOnce() {
    repeats = false;
  }

  synchronized void finish() {
    running = false;
    clearAlarm();
  }

  synchronized void cancel(long number) {
    if (number > request) {
      cancelledRequest = number;
    } else if (number == request && running) {
      cancelled = true;
      backend.cancel();
      clearAlarm();
      if (repeats) {
        cancelIn(REPEAT_MILLIS);
      }
    }
  }

  /** Stops a running request for good, by cutting its backend, and lets no other begin. */
  synchronized void abort() {
    aborted = true;
    if (running) {
      cancelled = true;
      backend.cancel();
      backend.abort();
    }
  }

  void check() throws SQLException {
    if (cancelled) {
      throw Problem.CANCELLED.exception("ERROR: canceling statement due to user request");
    }
  }

  private void cancelIn(long millis) {
    long number = request;
    clearAlarm();
    alarm = timer.schedule(() -> cancel(number), millis, TimeUnit.MILLISECONDS);
  }

  private void clearAlarm() {
    if (alarm != null) {
      alarm.cancel(false);
      alarm = null;
    }
  }
}
