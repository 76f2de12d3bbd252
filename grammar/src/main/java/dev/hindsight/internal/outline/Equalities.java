package dev.hindsight.internal.outline;

import dev.hindsight.internal.lexer.Keywords;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Token;
import dev.hindsight.internal.lexer.Tokens;
import java.util.HashSet;
import java.util.Set;

/** Reads a condition of the form {@code column = value [AND ...]}, by which a key is looked up. */
public final class Equalities {
  private static final Set<Token.Kind> VALUES =
      Set.of(Token.Kind.PARAMETER, Token.Kind.NUMBER, Token.Kind.STRING);

  private Equalities() {}

  /** The columns that it compares, without their qualifiers; none if it has another form. */
  public static Set<String> columns(Tokens tokens, Span condition) {
    Set<String> columns = new HashSet<>();
    int at = condition.from();
    while (true) {
      int equals = tokens.endOfName(at);
      if (equals == at
          || Keywords.isReserved(tokens.word(at))
          || !tokens.is(equals, "=")
          || !VALUES.contains(tokens.get(equals + 1).kind())) {
        return Set.of();
      }
      columns.add(tokens.get(equals - 1).value());
      if (equals + 2 == condition.to()) {
        return columns;
      }
      if (!tokens.is(equals + 2, "and")) {
        return Set.of();
      }
      at = equals + 3;
    }
  }
}
