package dev.hindsight.internal.thin;

import dev.hindsight.internal.error.Problem;
import java.sql.SQLException;
import java.sql.Savepoint;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Utils;

/** A savepoint, which has either a name or a number. */
final class ThinSavepoint implements Savepoint {
  private final int number;
  private final @Nullable String name;
  private volatile boolean released;

  ThinSavepoint(int number, @Nullable String name) {
    this.number = number;
    this.name = name;
  }

  static ThinSavepoint of(Savepoint savepoint) throws SQLException {
    if (savepoint instanceof ThinSavepoint own && !own.released) {
      return own;
    }
    throw Problem.INVALID_SAVEPOINT.exception(
        "The savepoint has been released, or is another driver's.");
  }

  String identifier() throws SQLException {
    return name == null
        ? "JDBC_SAVEPOINT_" + number
        : Utils.escapeIdentifier(null, name).toString();
  }

  void release() {
    released = true;
  }

  @Override
  public int getSavepointId() throws SQLException {
    if (name != null) {
      throw Problem.WRONG_OBJECT.exception("A named savepoint has no number.");
    }
    return number;
  }

  @Override
  public String getSavepointName() throws SQLException {
    if (name == null) {
      throw Problem.WRONG_OBJECT.exception("This savepoint has no name.");
    }
    return name;
  }
}
