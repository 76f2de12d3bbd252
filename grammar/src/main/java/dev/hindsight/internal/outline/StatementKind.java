package dev.hindsight.internal.outline;

/** What a statement means to a transaction's history. */
public enum StatementKind {
  /** Reads or writes rows, and any writes are in its outline. */
  ROWS,
  /** Its write is in its outline, and may take rows from the client while it runs. */
  COPY_FROM,
  /** Writes rows in a way that shows no keys: EXECUTE, REFRESH, or a text that is not valid. */
  OPAQUE_WRITE,
  TRUNCATE,
  /** CALL or DO, which outside a transaction block may commit by itself. */
  ROUTINE,
  BEGIN,
  /** COMMIT, END or PREPARE TRANSACTION: the last moment at which versions can be recorded. */
  COMMIT,
  ROLLBACK,
  ROLLBACK_TO_SAVEPOINT,
  /** Changes the session alone, and with it perhaps what a name or the current role means. */
  SESSION,
  /** RESET ALL, which also wipes the settings that hold a transaction's keys. */
  RESET_ALL,
  /** Makes a new object. */
  CREATE,
  /** Alters or drops an object, or changes who may use it. */
  MIGRATION,
  /** Cannot run in a transaction block, such as VACUUM. */
  STANDALONE,
  /** DETACH PARTITION CONCURRENTLY: removes rows, and cannot run in a transaction block. */
  STANDALONE_WRITE,
  /** One of Hindsight's own statements. */
  COMMAND,
  OTHER;

  /** Whether it begins or ends a transaction, or takes it back to a savepoint. */
  public boolean movesTransaction() {
    return this == BEGIN || this == COMMIT || this == ROLLBACK || this == ROLLBACK_TO_SAVEPOINT;
  }
}
