package dev.hindsight.internal.dbt.project;

import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Keywords;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Recognises a query that gives every row and column of one relation, and nothing else. */
final class WholeTable {
  private static final int MAX_DEPTH = 20;

  private final Tokens tokens;

  private WholeTable(Tokens tokens) {
    this.tokens = tokens;
  }

  static Optional<Name> of(String sql) {
    Tokens tokens = Tokens.of(sql, Dialect.POSTGRES);
    int end = tokens.size() - (tokens.is(tokens.size() - 1, ";") ? 1 : 0);
    return tokens.isWellFormed()
        ? new WholeTable(tokens).query(new Span(0, end), Map.of(), 0)
        : Optional.empty();
  }

  /** The map holds what each WITH query in scope comes down to. */
  private Optional<Name> query(Span span, Map<Name, Optional<Name>> outer, int depth) {
    if (depth > MAX_DEPTH) {
      return Optional.empty();
    }
    Map<Name, Optional<Name>> scope = new HashMap<>(outer);
    int at = span.from();
    for (String lead = "with"; tokens.is(at, lead) && tokens.is(at + 2, "as", "("); lead = ",") {
      scope.put(
          Name.of(tokens.get(at + 1).value()), query(tokens.inside(at + 3), scope, depth + 1));
      at = tokens.next(at + 3);
    }
    if (tokens.is(at, "(") && tokens.next(at) == span.to()) {
      return query(tokens.inside(at), scope, depth + 1);
    }
    // With one relation in FROM, "alias.*" can only mean that one.
    int star = tokens.is(at + 2, ".") ? at + 3 : at + 1;
    if (!tokens.is(at, "select") || !tokens.is(star, "*", "from") || star + 2 >= span.to()) {
      return Optional.empty();
    }
    int from = star + 2;
    boolean nested = tokens.is(from, "(");
    int end = nested ? tokens.next(from) : tokens.endOfName(from);
    if (end <= from || !isAlias(tokens.skip(end, "as"), span.to())) {
      return Optional.empty();
    }
    if (nested) {
      return query(tokens.inside(from), scope, depth + 1);
    }
    Name name = tokens.name(new Span(from, end));
    return Keywords.isReserved(tokens.word(from))
        ? Optional.empty()
        : scope.getOrDefault(name, Optional.of(name));
  }

  private boolean isAlias(int from, int to) {
    return from == to || (from + 1 == to && tokens.get(from).isName());
  }
}
