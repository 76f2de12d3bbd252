package dev.hindsight.internal.inprocess;

import dev.hindsight.internal.activity.Activity;
import dev.hindsight.internal.outline.KeyLookup;
import java.sql.SQLException;
import org.postgresql.core.TransactionState;

/** What an in-process connection unwraps to for the server, which never sees pgjdbc's own. */
public interface ServerAccess {
  /** Runs a query and reads its rows. */
  interface Reading {
    void run() throws SQLException;
  }

  /** The state that PostgreSQL last reported. Costs no round trip. */
  TransactionState transactionState();

  /** Whether a pooler may give the next transaction another backend. */
  boolean isPooled();

  /** Names who is to hear of what happens to tracked tables. Call it before the first statement. */
  void reportTo(Activity activity);

  /** Whether the query gives at most one row. Ask only between transactions. */
  boolean findsAtMostOneRow(KeyLookup lookup) throws SQLException;

  /**
   * In autocommit, runs the reading inside a transaction, where pgjdbc honours a fetch size, and
   * commits afterwards. It runs a second time if pgjdbc's prepared statement was stale.
   */
  void readInParts(Reading reading) throws SQLException;
}
