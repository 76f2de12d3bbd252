package dev.hindsight.internal.proxy;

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
 */
record KeyLookup(Name table, Set<String> compared) {
  private static final Set<Token.Kind> VALUES =
      Set.of(Token.Kind.PARAMETER, Token.Kind.NUMBER, Token.Kind.STRING);

  static Optional<KeyLookup> of(Tokens tokens) {
    int from = 1;
    while (isInColumnList(tokens, from)) {
      from++;
    }
    if (!tokens.is(0, "select") || !tokens.is(from, "from") || !isName(tokens, from + 1)) {
      return Optional.empty();
    }
    Span table = new Span(from + 1, tokens.endOfName(from + 1));
    int alias = tokens.skip(table.to(), "as");
    int at = isName(tokens, alias) ? alias + 1 : alias;
    Set<String> compared = new HashSet<>();
    for (String lead = "where"; tokens.is(at, lead) && isName(tokens, at + 1); lead = "and") {
      int column = tokens.is(at + 2, ".") ? at + 3 : at + 1;
      if (!tokens.is(column + 1, "=") || !VALUES.contains(tokens.get(column + 2).kind())) {
        return Optional.empty();
      }
      compared.add(tokens.get(column).value());
      at = column + 3;
    }
    return at == tokens.size() && !compared.isEmpty()
        ? Optional.of(new KeyLookup(tokens.name(table), compared))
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
