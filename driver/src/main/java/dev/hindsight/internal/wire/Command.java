package dev.hindsight.internal.wire;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement's text, and how the client made the statement.
 *
 * @param keys the generated keys to return: null for none, and empty for every column
 */
public record Command(String sql, Kind kind, @Nullable List<String> keys) {
  public enum Kind {
    PLAIN,
    PLAIN_WITHOUT_ESCAPES,
    PREPARED,
    CALLABLE
  }

  /** The server takes a request without text for a malformed one, and ends the connection. */
  public Command {
    requireNonNull(sql, "The SQL is null.");
  }

  public static Command plain(String sql) {
    return new Command(sql, Kind.PLAIN, null);
  }
}
