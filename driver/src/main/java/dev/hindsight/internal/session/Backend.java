package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.Database;
import java.sql.SQLException;

/**
 * The connection under a session. Its SQL runs in the client's transaction, as the client's would.
 */
public interface Backend extends Database {
  /** A transaction's state, as PostgreSQL last reported it. */
  enum State {
    IDLE,
    OPEN,
    FAILED
  }

  State state();

  /** Whether a pooler may give each transaction another backend, with other settings. */
  default boolean isPooled() {
    return false;
  }

  /** Whether a statement sent now would commit by itself. */
  boolean isImplicit() throws SQLException;

  /** Opens a transaction with the next statement, in the same round trip if it can. */
  void beginLazily() throws SQLException;

  /** Undoes {@link #beginLazily}, once its transaction has ended. */
  void endLazily() throws SQLException;

  /** The same connection, but SQL sent between transactions does not open the client's next one. */
  Database aside();

  /** Ends the transaction because of an error, which gets any further one added. */
  default void rollBack(Exception cause) {
    try {
      if (state() != State.IDLE) {
        execute("ROLLBACK");
      }
    } catch (SQLException e) {
      cause.addSuppressed(e);
    }
  }

  /** PostgreSQL aborts a transaction at any error, and Hindsight's errors follow suit. */
  default void abort() {
    try {
      execute("SELECT CAST('Hindsight refused a statement' AS integer)");
    } catch (SQLException expected) {
      // Failing is its purpose.
    }
  }
}
