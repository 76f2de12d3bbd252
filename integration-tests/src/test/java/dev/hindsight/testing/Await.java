package dev.hindsight.testing;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/** Orders a race by what PostgreSQL shows. */
public final class Await {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private Await() {}

  /** Waits until this many of the database's backends are blocked by another. */
  public static void blocked(Connection observer, int backends) throws SQLException {
    condition(
        observer,
        "(SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
            + " AND cardinality(pg_blocking_pids(pid)) > 0) = "
            + backends);
  }

  public static void condition(Connection observer, String condition) throws SQLException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!Sql.value(observer, "SELECT " + condition).equals("t")) {
      if (Instant.now().isAfter(deadline)) {
        throw new AssertionError("Never came true: " + condition);
      }
      LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
    }
  }
}
