package dev.hindsight.internal.thin;

import dev.hindsight.internal.error.Problem;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads JDBC's three ways to ask for generated keys as the keys of a {@code ClientStatement}. */
final class KeyColumns {
  private KeyColumns() {}

  static @Nullable List<String> of(int constant) throws SQLException {
    return switch (constant) {
      case Statement.NO_GENERATED_KEYS -> null;
      case Statement.RETURN_GENERATED_KEYS -> List.of();
      default ->
          throw Problem.INVALID_ARGUMENT.exception(
              constant + " is not one of Statement's constants for keys.");
    };
  }

  static @Nullable List<String> of(int @Nullable [] columns) throws SQLException {
    if (columns != null && columns.length > 0) {
      throw Facade.unsupported("Asking for generated keys by column number");
    }
    return null;
  }

  static @Nullable List<String> of(String @Nullable [] columns) {
    if (columns == null) {
      return List.of();
    }
    return columns.length == 0 ? null : List.of(columns);
  }
}
