package dev.hindsight.internal.catalog;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.regex.Pattern;

/**
 * Which names Hindsight's functions have in a database. The code and the SQL files use the current
 * names alone, and pass their text through {@link #apply} before it is sent.
 */
public enum StoredNames {
  CURRENT,
  /** As format 1 has them, and format 2 before its first revision. */
  FORMAT_ONE;

  /** Format 1's name for each that has changed since. A table's own objects end in its id. */
  private static final Map<String, String> IN_FORMAT_ONE = Map.ofEntries();

  private static final Pattern CHANGED =
      Pattern.compile(
          IN_FORMAT_ONE.keySet().stream()
              .map(Pattern::quote)
              .collect(joining("|", "\\b(?:", ")(?![a-z_])")));

  /**
   * Puts these names into SQL that has the current ones. The text must be Hindsight's own, with no
   * user's name or value in it yet.
   */
  public String apply(String sql) {
    return this == CURRENT
        ? sql
        : CHANGED
            .matcher(sql)
            .replaceAll(name -> IN_FORMAT_ONE.getOrDefault(name.group(), name.group()));
  }
}
