package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Database.Work;
import dev.hindsight.internal.catalog.StrictMode;
import java.sql.SQLException;

/** A transaction of Hindsight's between two of the client's, whose failure is only a warning. */
final class SeparateTransaction {
  private SeparateTransaction() {}

  /**
   * Returns whether the work was done and committed.
   *
   * @param purpose completes the warning "could not ..."
   * @param work gives statements to send with the COMMIT, each with its semicolon
   */
  static boolean attempt(Backend backend, String purpose, Work<String> work) {
    Database database = backend.withoutBegin();
    try {
      database.execute("BEGIN ISOLATION LEVEL READ COMMITTED; " + StrictMode.SUSPEND);
      // A standby, or a session that must not write, leaves it to one that can.
      boolean writable = !database.holds("current_setting('transaction_read_only')::boolean");
      database.query((writable ? work.run() : "") + "COMMIT");
      return writable;
    } catch (SQLException e) {
      backend.warn(
          "could not "
              + purpose
              + ": "
              + String.valueOf(e.getMessage()).replaceAll("\\s*\\n\\s*", " "));
      backend.rollBack(e);
      return false;
    }
  }
}
