package dev.hindsight.internal.ddl;

import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.error.Problem;
import java.sql.SQLException;
import java.time.Duration;

/**
 * The pauses between the tries of one step that gives up its wait for a lock, so that others do not
 * queue behind it. Together they last no longer than the client would have let it wait.
 */
public final class LockRetries {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

  private static final String TIMED_OUT =
      """
      EXISTS (SELECT FROM unnest('{lock_timeout,statement_timeout}'::text[]) AS name
              WHERE current_setting(name)::interval BETWEEN '1 microsecond' AND ?::interval)""";

  private final Database database;
  private final long start = System.nanoTime();
  private Duration pause = FIRST_PAUSE;

  public LockRetries(Database database) {
    this.database = database;
  }

  /** Whether another try may get the lock that this error was about. */
  public static boolean mayPass(SQLException error) {
    return Problem.LOCK_NOT_AVAILABLE.matches(error) || Problem.DEADLOCK.matches(error);
  }

  /** Pauses before the next try, or throws the last one's error if there is to be none. */
  public void pauseAfter(SQLException error) throws SQLException {
    if (!mayPass(error) || database.holds(TIMED_OUT, (System.nanoTime() - start) / 1000 + " us")) {
      throw error;
    }
    database.checkForCancel();
    // In the database, where a cancel reaches it.
    database.query("SELECT pg_sleep(?::float8)", pause.toMillis() / 1000.0);
    Duration doubled = pause.multipliedBy(2);
    pause = doubled.compareTo(LONGEST_PAUSE) < 0 ? doubled : LONGEST_PAUSE;
  }
}
