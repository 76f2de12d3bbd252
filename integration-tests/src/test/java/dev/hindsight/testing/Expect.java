package dev.hindsight.testing;

import static dev.hindsight.testing.Expect.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Assertions that the server's tests share. */
public final class Expect {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private Expect() {}

  /** Asserts that the call fails with this SQLSTATE, and returns the error. */
  public static SQLException assertState(String state, ThrowingCallable call) {
    SQLException error = catchThrowableOfType(SQLException.class, call);
    assertThat((Throwable) error).as("an error with SQLSTATE " + state).isNotNull();
    assertThat(error.getSQLState()).as(error.getMessage()).isEqualTo(state);
    return error;
  }

  /** Waits until the condition holds. */
  public static void await(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.call()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("Gave up waiting until " + what);
      }
      Thread.sleep(10);
    }
  }

  /** Waits until a backend of the observer's database waits for this: PgSleep or Lock, say. */
  public static void awaitWaiting(Connection observer, String event) throws Exception {
    String waiting =
        "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND '%s' IN (wait_event, wait_event_type)"
            .formatted(event);
    await("a backend waits for " + event, () -> Sql.value(observer, waiting).equals("t"));
  }

  /** Runs a call on a thread of its own. */
  public static <T> Future<T> inBackground(Callable<T> call) {
    FutureTask<T> task = new FutureTask<>(call);
    new Thread(task).start();
    return task;
  }
}
