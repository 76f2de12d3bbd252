package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.ddl.SchemaTables;
import dev.hindsight.internal.ddl.TableStep;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Takes the steps of a schema's tables so that the failure of one leaves the others as they are.
 */
sealed interface TableTransactions {
  /** Work on tracking. */
  interface Change {
    void run(SchemaTables tables) throws SQLException;
  }

  /** Who compares a table that has just been tracked with its history. */
  enum FirstComparison {
    AT_COMMIT,
    /** It counts what it finds. */
    BY_SNAPSHOT
  }

  /** Undoes the change if it fails. */
  void run(Change change) throws SQLException;

  /** A table that cannot be tracked is passed over, and the error is given rather than thrown. */
  default Optional<SQLException> take(TableStep step) throws SQLException {
    try {
      run(tables -> tables.run(step));
      return Optional.empty();
    } catch (SQLException e) {
      if (!step.isOptional() || SchemaTables.isTransient(e)) {
        throw e;
      }
      run(tables -> tables.passOver(step.table(), e));
      return Optional.of(e);
    }
  }

  /**
   * A transaction for each, because PostgreSQL has room for the locks of only a few hundred in one.
   * The connection must be between transactions.
   */
  record Separate(Session session, FirstComparison comparison) implements TableTransactions {
    @Override
    public void run(Change change) throws SQLException {
      Backend backend = session.backend();
      Database database = session.forCatalog(backend.withoutBegin());
      Transaction transaction = new Transaction(backend, session.catalog());
      transaction.migrated();
      transaction.setAlone(true);
      try {
        database.execute("BEGIN ISOLATION LEVEL READ COMMITTED");
        session.actor().apply(transaction);
        change.run(new SchemaTables(database, transaction));
        backend.query(
            (comparison == FirstComparison.AT_COMMIT ? transaction.recording() : "") + "COMMIT");
      } catch (SQLException | RuntimeException e) {
        backend.rollBack(e);
        throw e;
      } finally {
        session.actor().mayBeUndone();
      }
      session.catalog().announceChange();
      session.catchUp().trackingStarted(transaction.started());
      session.loadLater(transaction.loads());
    }
  }

  /** A savepoint for each, in the open transaction. */
  record Savepoints(Session session) implements TableTransactions {
    @Override
    public void run(Change change) throws SQLException {
      Database database = session.forCatalog(session.backend());
      session.transaction().migrated();
      session.expiry().schemaChanged();
      database.atomically(
          () -> {
            change.run(new SchemaTables(database, session.transaction()));
            return true;
          });
    }
  }
}
