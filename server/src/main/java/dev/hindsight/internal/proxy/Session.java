package dev.hindsight.internal.proxy;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.pool.Backend;
import dev.hindsight.internal.pool.BoundedSockets;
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
 * One client's hold on one backend, from login to end. It serves one request at a time.
 * Thread-safe.
 */
public final class Session {
  /** What a request does, given the session's turn. */
  public interface Work<T extends @Nullable Object> {
    T run(Operations operations) throws SQLException;
  }

  private final String cancelKey;
  private final Backend backend;
  private final Interrupter interrupter;
  private final Cursors cursors;
  private final Operations operations;
  private final BooleanSupplier draining;
  private final Consumer<Ending> onEnd;
  private final ReentrantLock turn = new ReentrantLock();
  private final AtomicReference<@Nullable Ending> ending = new AtomicReference<>();
  private long requests;
  private long idleSince = System.nanoTime();
  private boolean released;

  Session(
      String cancelKey,
      Backend backend,
      Interrupter interrupter,
      Spool.Allowance spool,
      BooleanSupplier draining,
      Consumer<Ending> onEnd) {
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
    turn.lock();
    try {
      requests++;
      if (number.orElse(requests) != requests) {
        decide(Ending.BAD_REQUEST);
      } else if (draining.getAsBoolean() && isAtRest()) {
        decide(Ending.SHUTDOWN);
      }
      Ending over = ending.get();
      if (over != null) {
        throw over.error();
      }
      return run(work);
    } finally {
      idleSince = System.nanoTime();
      turn.unlock();
      // After unlocking, so that a thread which ended it meanwhile cannot have been missed.
      if (hasEnded()) {
        release();
      }
    }
  }

  /** Ends the session, cutting short any request that is running. */
  public void end(Ending why) {
    decide(why);
    interrupter.abort();
    release();
  }

  void cancel(long request) {
    interrupter.cancel(request);
  }

  void endIfIdle(Duration limit, Duration limitInTransaction) {
    if (!turn.tryLock()) {
      return;
    }
    try {
      long idle = System.nanoTime() - idleSince;
      if (released) {
        return;
      } else if (draining.getAsBoolean() && isAtRest()) {
        decide(Ending.SHUTDOWN);
      } else if (idle > limit.toNanos()) {
        decide(Ending.IDLE);
      } else if (idle > limitInTransaction.toNanos()
          && backend.transactionState() != TransactionState.IDLE) {
        decide(Ending.IDLE_IN_TRANSACTION);
      }
    } finally {
      turn.unlock();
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
      decide(Ending.FAULT);
      backend.abort();
      throw Faults.report(e);
    } finally {
      interrupter.finish();
      if (backend.isClosed()) {
        decide(Ending.BACKEND_LOST);
      }
    }
  }

  private boolean isAtRest() {
    return !released && backend.transactionState() == TransactionState.IDLE && cursors.isEmpty();
  }

  private void decide(Ending why) {
    ending.compareAndSet(null, why);
  }

  private void release() {
    turn.lock();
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
      turn.unlock();
    }
  }
}
