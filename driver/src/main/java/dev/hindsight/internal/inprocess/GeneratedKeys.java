package dev.hindsight.internal.inprocess;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.lexer.Quote;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The columns that a client wants back from a write; none if it wants no keys. */
record GeneratedKeys(List<String> columns) {
  static final GeneratedKeys NONE = new GeneratedKeys(List.of());
  static final GeneratedKeys ALL = new GeneratedKeys(List.of("*"));

  /** Reads the second argument of a JDBC method. Column indexes are for pgjdbc to refuse. */
  static Optional<GeneratedKeys> of(Class<?> type, @Nullable Object argument) {
    if (type == String[].class) {
      return Optional.of(argument == null ? ALL : new GeneratedKeys(List.of((String[]) argument)));
    }
    if (argument instanceof int[] indexes && indexes.length == 0) {
      return Optional.of(NONE);
    }
    if (argument instanceof Integer flag && flag == Statement.RETURN_GENERATED_KEYS) {
      return Optional.of(ALL);
    }
    return argument instanceof Integer flag && flag == Statement.NO_GENERATED_KEYS
        ? Optional.of(NONE)
        : Optional.empty();
  }

  boolean wanted() {
    return !columns.isEmpty();
  }

  /** The RETURNING list that pgjdbc would add. */
  Optional<String> returning(boolean quote) {
    if (!wanted()) {
      return Optional.empty();
    }
    return Optional.of(
        columns.size() == 1 && columns.get(0).startsWith("*")
            ? "*"
            : columns.stream()
                .map(name -> quote ? Quote.identifier(name) : name)
                .collect(joining(", ")));
  }

  PreparedStatement prepare(Connection connection, String sql) throws SQLException {
    return connection.prepareStatement(sql, columns.toArray(String[]::new));
  }

  boolean execute(Statement statement, String sql) throws SQLException {
    return statement.execute(sql, columns.toArray(String[]::new));
  }
}
