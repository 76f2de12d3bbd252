package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.error.Problem;
import java.sql.SQLException;

/**
 * For statements that go through many tables in the client's transaction. PostgreSQL keeps every
 * lock until the end, in a table of fixed size, and its own error names only the setting.
 */
final class LockRoom {
  /** About how many locks a commit takes for each table that it records. */
  private static final int LOCKS_AT_COMMIT = 10;

  /** The first number is "hinr" in ASCII. */
  private static final String RESERVE =
      "SELECT count(pg_advisory_xact_lock_shared(1751740018, n)) FROM generate_series(1, ?::int) AS n";

  /**
   * How many tables fit, with half of the room left to others. To track one takes up to 60 locks.
   */
  private static final String TABLES =
      """
      SELECT greatest(1, (current_setting('max_locks_per_transaction')::int * current_setting('max_connections')::int / 2
                          - count(*)) / 60) AS tables
      FROM pg_catalog.pg_locks""";

  private LockRoom() {}

  /** How many more tables the open transaction can safely start to track. */
  static int forTables(Database database) throws SQLException {
    return database.query(TABLES).get(0).integer("tables");
  }

  /**
   * Runs such a statement, and gives its remedy if the locks run out, or would at the commit.
   *
   * @param what completes "the locks of ..."
   */
  static <T> T explaining(Session session, String what, Database.Work<T> statement)
      throws SQLException {
    Backend backend = session.backend();
    boolean inBlock = !backend.isImplicit();
    try {
      T result = statement.run();
      int locks = LOCKS_AT_COMMIT * session.transaction().retracked().size();
      if (inBlock && locks > LOCKS_AT_COMMIT) {
        backend.tentatively(() -> backend.query(RESERVE, locks));
      }
      return result;
    } catch (SQLException e) {
      if (!inBlock || !Problem.OUT_OF_MEMORY.matches(e)) {
        throw e;
      }
      SQLException explained =
          Problem.OUT_OF_MEMORY.because(
              "PostgreSQL has no room for the locks of " + what + " in one transaction",
              "Run the statement by itself in autocommit, where each table gets its own transaction, or raise max_locks_per_transaction."
                  + " Flyway runs each migration in a transaction, unless its script has executeInTransaction=false.");
      explained.addSuppressed(e);
      throw explained;
    }
  }
}
