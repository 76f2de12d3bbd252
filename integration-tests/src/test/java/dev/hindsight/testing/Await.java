package dev.hindsight.testing;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Orders a race by what can be seen, and fails if that never shows. */
public final class Await {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration PAUSE = Duration.ofMillis(5);
  private static final String BACKENDS = "FROM pg_stat_activity WHERE datname = current_database()";

  /** It is asked again and again. */
  public interface Condition<E extends Exception> {
    boolean holds() throws E;
  }

  private Await() {}

  public static <E extends Exception> void until(String what, Condition<E> condition) throws E {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.holds()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("Gave up waiting until " + what);
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }

  /** Waits until an SQL expression is true. */
  public static void condition(Connection observer, String condition) throws SQLException {
    until(condition, () -> Sql.value(observer, "SELECT " + condition).equals("t"));
  }

  /** Waits until this many of the database's backends are blocked by another. */
  public static void blocked(Connection observer, int backends) throws SQLException {
    condition(
        observer,
        "(SELECT count(*) %s AND cardinality(pg_blocking_pids(pid)) > 0) = %s"
            .formatted(BACKENDS, backends));
  }

  /** Waits until one of the database's backends shows this wait event: PgSleep or Lock, say. */
  public static void waitEvent(Connection observer, String event) throws SQLException {
    condition(
        observer,
        "EXISTS (SELECT %s AND '%s' IN (wait_event, wait_event_type))".formatted(BACKENDS, event));
  }
}
