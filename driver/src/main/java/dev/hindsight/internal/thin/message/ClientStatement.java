package dev.hindsight.internal.thin.message;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement's text, and how the client made the statement.
 *
 * @param keys the generated keys to return: null for none, and empty for every column
 */
public record ClientStatement(String sql, Kind kind, @Nullable List<String> keys) {
  public enum Kind {
    PLAIN,
    PLAIN_WITHOUT_ESCAPES,
    PREPARED,
    CALLABLE
  }

  /** The server takes a request without text for a malformed one, and ends the connection. */
  public ClientStatement {
    requireNonNull(sql, "The SQL is null.");
  }

  public static ClientStatement plain(String sql) {
    return new ClientStatement(sql, Kind.PLAIN, null);
  }
}
