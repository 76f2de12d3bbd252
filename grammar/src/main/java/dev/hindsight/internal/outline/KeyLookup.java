package dev.hindsight.internal.outline;

import dev.hindsight.internal.lexer.Keywords;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Token;
import dev.hindsight.internal.lexer.Tokens;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * A query of the form {@code SELECT columns FROM table [alias] WHERE column = value [AND ...]}. It
 * gives at most one row if the columns that it compares hold a unique key.
 *
 * @param qualified the selected names that follow a dot, each of which may be a function that
 *     returns a set
 */
public record KeyLookup(Name table, Set<String> compared, Set<String> qualified) {

  public static Optional<KeyLookup> of(Tokens tokens) {
    int from = 1;
    Set<String> qualified = new HashSet<>();
    while (isInColumnList(tokens, from)) {
      if (tokens.is(from - 1, ".") && !tokens.is(from, "*")) {
        qualified.add(tokens.get(from).value());
      }
      from++;
    }
    if (!tokens.is(0, "select") || !tokens.is(from, "from") || !isName(tokens, from + 1)) {
      return Optional.empty();
    }
    Span table = new Span(from + 1, tokens.endOfName(from + 1));
    int alias = tokens.skip(table.to(), "as");
    int at = isName(tokens, alias) ? alias + 1 : alias;
    Set<String> compared = Equalities.columns(tokens, new Span(at + 1, tokens.size()));
    return tokens.is(at, "where") && !compared.isEmpty()
        ? Optional.of(new KeyLookup(tokens.name(table), compared, qualified))
        : Optional.empty();
  }

  /** A function could make several rows of one. */
  private static boolean isInColumnList(Tokens tokens, int i) {
    Token token = tokens.get(i);
    return isName(tokens, i) || token.is(",") || token.is(".") || token.is("*") || token.is("as");
  }

  private static boolean isName(Tokens tokens, int i) {
    return tokens.get(i).isName() && !Keywords.isReserved(tokens.keyword(i));
  }
}
