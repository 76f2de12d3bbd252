package dev.hindsight.internal.plan.capture;

import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Equalities;
import dev.hindsight.internal.outline.Write;
import java.util.List;
import java.util.stream.IntStream;

/** Tells from a write's text that it touches no more rows than the text itself lists. */
final class FewRows {

  private FewRows() {}

  /** Whether it is an INSERT of VALUES, or picks its row by the key. */
  static boolean in(Tokens tokens, Write write, List<String> key) {
    if (write.verb() == Write.Verb.INSERT) {
      return insertsValues(tokens, write);
    }
    return write.verb() != Write.Verb.MERGE
        && write.scope().items().size() == 1
        && Equalities.columns(tokens, write.choice().condition()).containsAll(key);
  }

  private static boolean insertsValues(Tokens tokens, Write write) {
    int source = tokens.skipParentheses(write.target().span().to());
    if (!tokens.is(source, "values", "(")) {
      return false;
    }
    int after = tokens.next(source + 1);
    // In a list of one row, a function may return a set.
    if (!tokens.is(after, ",")
        && IntStream.range(source + 2, after)
            .anyMatch(i -> tokens.get(i).isName() && tokens.is(i + 1, "("))) {
      return false;
    }
    while (tokens.is(after, ",")) {
      after = tokens.next(after + 1);
    }
    return after == write.span().to() || tokens.is(after, "on", "conflict");
  }
}
