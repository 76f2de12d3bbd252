package dev.hindsight.internal.error;

import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.util.Map;

/** Passes on an error that was raised elsewhere. It keeps its SQLSTATE, and becomes the cause. */
public final class Rethrown {
  private Rethrown() {}

  public static SQLException withMessage(String message, SQLException error) {
    return new SQLException(message, error.getSQLState(), error);
  }

  /** As the one exception that {@code setClientInfo} may throw. */
  public static SQLClientInfoException forClientInfo(SQLException error) {
    return new SQLClientInfoException(error.getMessage(), error.getSQLState(), Map.of(), error);
  }

  /** For a method that may throw no other checked exception. */
  public static SQLException asSqlException(Throwable error) {
    return error instanceof SQLException same ? same : new SQLException(error);
  }
}
