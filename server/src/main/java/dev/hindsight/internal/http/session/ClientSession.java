package dev.hindsight.internal.http.session;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.http.pool.BoundedSockets;
import dev.hindsight.internal.http.pool.PooledBackend;
import java.sql.SQLException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.TransactionState;

/**
 * One client and the backend that is lent to it, from login to end. It serves one request at a
 * time. Thread-safe.
 */
public final class ClientSession {
  /** What a request does, while no other can run. */
  public interface Work<T extends @Nullable Object> {
    T run(Operations operations) throws SQLException;
  }

  private final String cancelKey;
  private final PooledBackend backend;
  private final Interrupter interrupter;
  private final Cursors cursors;
  private final Operations operations;
  private final BooleanSupplier draining;
  private final Consumer<SessionEnd> onEnd;
  private final ReentrantLock lock = new ReentrantLock();
  private final AtomicReference<@Nullable SessionEnd> ending = new AtomicReference<>();
  private long requests;
  private long idleSince = System.nanoTime();
  private boolean released;

  ClientSession(
      String cancelKey,
      PooledBackend backend,
      Interrupter interrupter,
      Spool.Allowance spool,
      BooleanSupplier draining,
      Consumer<SessionEnd> onEnd) {
    this.cancelKey = cancelKey;
    this.backend = backend;
    this.interrupter = interrupter;
    this.draining = draining;
    this.onEnd = onEnd;
    cursors = new Cursors(backend, interrupter, spool);
    operations = new Operations(backend, interrupter, cursors);
  }

  public String cancelKey() {
    return cancelKey;
  }

  public boolean hasEnded() {
    return ending.get() != null;
  }

  /** Serves the next request of a client that does not number them. */
  public <T extends @Nullable Object> T serve(Work<T> work) throws SQLException {
    return serve(OptionalLong.empty(), work);
  }

  /** Serves a request, unless its number shows it to be a repeat or to follow a lost one. */
  public <T extends @Nullable Object> T serve(OptionalLong number, Work<T> work)
      throws SQLException {
    lock.lock();
    try {
      requests++;
      if (number.orElse(requests) != requests) {
        decide(SessionEnd.BAD_REQUEST);
      } else if (draining.getAsBoolean() && isAtRest()) {
        decide(SessionEnd.SHUTDOWN);
      }
      SessionEnd over = ending.get();
      if (over != null) {
        throw over.error();
      }
      return run(work);
    } finally {
      idleSince = System.nanoTime();
      lock.unlock();
      // Checked after unlocking, so that an end which another thread has just decided is not
      // missed.
      if (hasEnded()) {
        release();
      }
    }
  }

  /** Ends the session, cutting short any request that is running. */
  public void end(SessionEnd why) {
    decide(why);
    interrupter.abort();
    release();
  }

  void cancel(long request) {
    interrupter.cancel(request);
  }

  void endIfIdle(Duration limit, Duration limitInTransaction) {
    if (!lock.tryLock()) {
      return;
    }
    try {
      long idle = System.nanoTime() - idleSince;
      if (released) {
        return;
      } else if (draining.getAsBoolean() && isAtRest()) {
        decide(SessionEnd.SHUTDOWN);
      } else if (idle > limit.toNanos()) {
        decide(SessionEnd.IDLE);
      } else if (idle > limitInTransaction.toNanos()
          && backend.transactionState() != TransactionState.IDLE) {
        decide(SessionEnd.IDLE_IN_TRANSACTION);
      }
    } finally {
      lock.unlock();
    }
    if (hasEnded()) {
      release();
    }
  }

  private <T extends @Nullable Object> T run(Work<T> work) throws SQLException {
    interrupter.begin(requests);
    try {
      return work.run(operations);
    } catch (SQLException e) {
      throw BoundedSockets.explain(e);
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
      // Nothing is known of the backend's state any more.
      decide(SessionEnd.FAULT);
      backend.abort();
      throw InternalErrors.report(e);
    } finally {
      interrupter.finish();
      if (backend.isClosed()) {
        decide(SessionEnd.BACKEND_LOST);
      }
    }
  }

  private boolean isAtRest() {
    return !released && backend.transactionState() == TransactionState.IDLE && cursors.isEmpty();
  }

  private void decide(SessionEnd why) {
    ending.compareAndSet(null, why);
  }

  private void release() {
    lock.lock();
    try {
      if (!released) {
        released = true;
        try {
          cursors.closeAll();
        } finally {
          backend.release();
          onEnd.accept(requireNonNull(ending.get()));
        }
      }
    } finally {
      lock.unlock();
    }
  }
}
