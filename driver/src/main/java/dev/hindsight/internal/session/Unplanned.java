package dev.hindsight.internal.session;

/** What a client can do that has no statement to plan. */
public enum Unplanned {
  /** A commit by a method or a message. The action runs only if there is nothing to record. */
  COMMIT,
  ROLLBACK,
  SAVEPOINT,
  ROLLBACK_TO_SAVEPOINT,
  /** JDBC's setSchema, which sets the search_path. */
  SET_SCHEMA,
  /** A change through an updatable result set, whose SQL pgjdbc writes itself. */
  ROW_CHANGE,
  /** The run of a portal that was bound before its table's tracking changed. */
  OUTDATED_PORTAL,
  /**
   * An autocommit query and the reading of its rows in parts, which pgjdbc does only inside a
   * transaction. The action may run a second time.
   */
  READ_IN_PARTS
}
