package dev.hindsight.internal.wire;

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

  public static Command plain(String sql) {
    return new Command(sql, Kind.PLAIN, null);
  }
}
