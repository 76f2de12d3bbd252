package dev.hindsight.internal.outline;

import dev.hindsight.internal.lexer.Tokens;
import java.util.Set;

/** Recognizes where a query starts. */
public final class QueryStart {
  private static final Set<String> QUERY_STARTS =
      Set.of("select", "with", "values", "table", "insert", "update", "delete", "merge");
  static final Set<String> SET_OPERATIONS = Set.of("union", "intersect", "except");
  static final Set<String> AFTER_SELECT_LIST =
      Set.of(
          "from", "into", "where", "group", "having", "window", "order", "limit", "offset", "fetch",
          "for");

  private QueryStart() {}

  static boolean isAt(Tokens tokens, int i) {
    return QUERY_STARTS.contains(tokens.word(i));
  }

  /** Whether the parenthesis holds a query, rather than a join or a list of options. */
  public static boolean opens(Tokens tokens, int open) {
    int i = open;
    while (tokens.is(i + 1, "(")) {
      int after = tokens.next(i + 1);
      if (!tokens.is(after, ")")) {
        return SET_OPERATIONS.contains(tokens.word(after))
            || (AFTER_SELECT_LIST.contains(tokens.word(after))
                && !tokens.is(after + 1, "system_time"));
      }
      i++;
    }
    return switch (tokens.word(i + 1)) {
      case "select", "with", "table" -> true;
      case "values" -> tokens.is(i + 2, "(");
      default -> false;
    };
  }
}
