package dev.hindsight.internal.inprocess;

import org.postgresql.core.TransactionState;

/** What an in-process connection unwraps to for the server, which never sees pgjdbc's own. */
public interface TransactionStatus {
  /** The state that PostgreSQL last reported. Costs no round trip. */
  TransactionState transactionState();

  /** Whether a pooler may give the next transaction another backend. */
  boolean isPooled();
}
