package dev.hindsight.internal.thin;

import dev.hindsight.internal.error.Problem;
import java.sql.ResultSet;
import java.sql.SQLException;

/** The type and holdability that a statement's results were asked to have. */
record ResultKind(int type, int holdability) {
  /** That of metadata and of generated keys. */
  static final ResultKind SCROLLING =
      new ResultKind(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CLOSE_CURSORS_AT_COMMIT);

  /** Tools ask for updatable results and then only read, so the update is what gets refused. */
  static ResultKind of(int type, int concurrency, int holdability) throws SQLException {
    if (type < ResultSet.TYPE_FORWARD_ONLY
        || type > ResultSet.TYPE_SCROLL_SENSITIVE
        || (concurrency != ResultSet.CONCUR_READ_ONLY && concurrency != ResultSet.CONCUR_UPDATABLE)
        || (holdability != ResultSet.HOLD_CURSORS_OVER_COMMIT
            && holdability != ResultSet.CLOSE_CURSORS_AT_COMMIT)) {
      throw Problem.INVALID_ARGUMENT.exception(
          "The type, concurrency or holdability is not one of ResultSet's constants.");
    }
    return new ResultKind(type, holdability);
  }

  boolean scrolls() {
    return type != ResultSet.TYPE_FORWARD_ONLY;
  }

  /** Whether rows may stay in a PostgreSQL cursor, which ends with its transaction. */
  boolean mayBeLazy() {
    return !scrolls() && holdability == ResultSet.CLOSE_CURSORS_AT_COMMIT;
  }
}
