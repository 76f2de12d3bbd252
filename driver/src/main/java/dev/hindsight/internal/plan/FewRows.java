package dev.hindsight.internal.plan;

import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Equalities;
import dev.hindsight.internal.outline.Write;
import java.util.List;

/** Tells from a write's text that it touches no more rows than the text itself lists. */
final class FewRows {

  private FewRows() {}

  /** Whether it is an INSERT of VALUES, or picks its row by the key. */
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
    return write.scope().items().size() == 1
        && Equalities.columns(tokens, write.rows().orElseThrow().condition()).containsAll(key);
  }
}
