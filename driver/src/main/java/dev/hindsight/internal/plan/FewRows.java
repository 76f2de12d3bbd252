package dev.hindsight.internal.plan;

import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Token;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Write;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells from a write's text that it touches no more rows than the text itself lists. */
final class FewRows {
  /** Beside these, an AND need not join conditions that all hold. */
  private static final Set<String> LOOSENING = Set.of("or", "case", "between");

  private static final Set<Token.Kind> VALUES =
      Set.of(Token.Kind.PARAMETER, Token.Kind.NUMBER, Token.Kind.STRING);

  private FewRows() {}

  /** Whether it is an INSERT of VALUES, or has a condition that gives every key column a value. */
  static boolean in(Tokens tokens, Write write, List<String> key) {
    if (write.verb() == Write.Verb.INSERT) {
      int source = tokens.skipParentheses(write.target().span().to());
      int after = tokens.next(source + 1);
      while (tokens.is(after, ",")) {
        after = tokens.next(after + 1);
      }
      return tokens.is(source, "values", "(")
          && (after == write.span().to() || tokens.is(after, "on", "conflict"));
    }
    Span condition = write.rows().orElseThrow().condition();
    if (tokens.find(condition, LOOSENING) < condition.to()) {
      return false;
    }
    Set<String> given = new HashSet<>();
    int from = condition.from();
    while (from < condition.to()) {
      int to = tokens.find(new Span(from, condition.to()), Set.of("and"));
      int name = tokens.endOfName(from) - 1;
      if (to == name + 3
          && (name == from || tokens.get(name - 2).value().equals(write.target().exposedName()))
          && tokens.is(name + 1, "=")
          && VALUES.contains(tokens.get(name + 2).kind())) {
        given.add(tokens.get(name).value());
      }
      from = to + 1;
    }
    return given.containsAll(key);
  }
}
