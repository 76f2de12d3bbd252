package dev.hindsight.internal.thin;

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
    throw new SQLException("The savepoint has been released, or is another driver's.", "3B000");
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
      throw new SQLException("A named savepoint has no number.", "42809");
    }
    return number;
  }

  @Override
  public String getSavepointName() throws SQLException {
    if (name == null) {
      throw new SQLException("This savepoint has no name.", "42809");
    }
    return name;
  }
}
