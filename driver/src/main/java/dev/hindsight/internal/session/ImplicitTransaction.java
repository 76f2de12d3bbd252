package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.Database.Work;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.session.Backend.State;
import java.sql.SQLException;

/**
 * The transaction block that Hindsight opens round an autocommit request, so that versions commit
 * with the writes that made them. It also does what the end of any request means for a transaction.
 */
final class ImplicitTransaction {
  private final Session session;
  private final Backend backend;
  private boolean open;
  private boolean begunLazily;
  private boolean shared;
  private boolean undoneBySavepoint;

  ImplicitTransaction(Session session) {
    this.session = session;
    this.backend = session.backend();
  }

  boolean isOpen() {
    return open;
  }

  /** The request has several statements, which must be one transaction. */
  void share() {
    shared = true;
  }

  boolean isShared() {
    return shared;
  }

  /** Opens the block, unless the client has one open. */
  void begin() throws SQLException {
    if (!backend.isImplicit()) {
      return;
    }
    open = true;
    if (shared) {
      backend.execute("BEGIN");
    } else {
      begunLazily = true;
      backend.beginLazily();
    }
  }

  /** The same for DDL, whose comparison must see all that was committed before it got its locks. */
  void beginForDdl() throws SQLException {
    if (isAlone()) {
      open = true;
      backend.execute("BEGIN ISOLATION LEVEL READ COMMITTED");
    } else {
      begin();
    }
  }

  /** Whether a statement that is sent now is all of its transaction so far. */
  boolean isAlone() throws SQLException {
    return !shared && backend.isImplicit();
  }

  /**
   * As in PostgreSQL, a BEGIN makes the earlier statements of a text part of the client's block.
   */
  void handOver() {
    open = false;
  }

  /** Sends the client's own COMMIT or ROLLBACK, after recording for a COMMIT. */
  <T> T end(StatementKind kind, Work<T> send) throws SQLException {
    if (kind == StatementKind.COMMIT && backend.state() == State.OPEN) {
      record("");
    }
    // If it fails, the rest is left to the request's end: a COMMIT with a syntax error ends
    // nothing.
    T result = send.run();
    open &= backend.state() != State.IDLE;
    session.transactionEnded();
    return result;
  }

  /** Records and commits the open transaction in one round trip, if there is anything to record. */
  void commitOr(ClientRequest.Action plainCommit) throws SQLException {
    if (backend.state() == State.OPEN && !session.transaction().isEmpty()) {
      record("COMMIT");
    } else {
      plainCommit.run();
    }
  }

  /** Ends a request that has succeeded. */
  void commit() throws SQLException {
    try {
      if (open && backend.state() != State.IDLE) {
        record("COMMIT");
      }
    } finally {
      close();
    }
    if (backend.state() == State.IDLE) {
      session.finishLoads();
    }
  }

  /** Ends a request that has failed. */
  void fail(Exception error) {
    try {
      if (open) {
        backend.rollBack(error);
      } else if (isUnknownToPostgres(error)
          && !backend.isImplicit()
          && backend.state() != State.FAILED) {
        backend.abort();
      }
      close();
      session.forgetLoads();
    } catch (SQLException e) {
      error.addSuppressed(e);
    }
  }

  /** Rolls back a failed statement that was all of its transaction, so that it can run again. */
  void undo(SQLException error) throws SQLException {
    backend.rollBack(error);
    close();
  }

  /** Runs several statements that the client sees as one, so autosave must undo them as one. */
  <T> T atomically(Work<T> work) throws SQLException {
    if (open || backend.isImplicit()) {
      return work.run();
    }
    try {
      return backend.atomically(work);
    } catch (SQLException e) {
      undoneBySavepoint = true;
      session.rolledBackToSavepoint();
      throw e;
    }
  }

  private boolean isUnknownToPostgres(Exception error) {
    return error instanceof HindsightException
        || error.getCause() instanceof HindsightException
        || undoneBySavepoint;
  }

  /** A commit that fails ends the transaction, even where autosave would keep it alive. */
  private void record(String then) throws SQLException {
    try {
      String sql = session.transaction().recording() + then;
      if (!sql.isEmpty()) {
        backend.query(sql);
      }
    } catch (SQLException | RuntimeException e) {
      backend.rollBack(e);
      throw e;
    }
  }

  private void close() throws SQLException {
    open = false;
    if (backend.state() == State.IDLE) {
      if (begunLazily) {
        begunLazily = false;
        backend.endLazily();
      }
      session.transactionEnded();
      session.repairAndCatchUp();
    }
  }
}
