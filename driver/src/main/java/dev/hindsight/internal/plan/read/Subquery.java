package dev.hindsight.internal.plan.read;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Scope;
import dev.hindsight.internal.outline.TableReference;
import dev.hindsight.internal.splice.Splice;
import dev.hindsight.internal.syntax.SystemTimeClause;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Puts a subquery in the place of a table, under the name and column aliases that the table had.
 */
final class Subquery {
  private Subquery() {}

  /**
   * The texts go before, between and after the times of the table's clause, which stay where they
   * are.
   */
  static void replace(
      Tokens tokens, Scope scope, TableReference table, List<String> texts, Splice splice) {
    if (tokens.is(scope.span().from(), "table")) {
      splice.replace(new Span(scope.span().from(), scope.span().from() + 1), "SELECT * FROM");
    }
    List<Span> times = table.clause().map(SystemTimeClause::times).orElse(List.of());
    List<String> whole = new ArrayList<>(texts);
    whole.set(
        0,
        (times.stream().anyMatch(time -> hasNames(tokens, time)) ? "LATERAL (" : "(")
            + whole.get(0));
    whole.set(
        times.size(),
        whole.get(times.size())
            + ") AS "
            + Quote.identifier(table.exposedName())
            + (table.columnAliases().isEmpty()
                ? ""
                : " (" + list("", table.columnAliases().stream()) + ")"));
    splice.replaceAround(table.span(), times, whole);
  }

  static String list(String prefix, Stream<String> columns) {
    return columns.map(column -> prefix + Quote.identifier(column)).collect(joining(", "));
  }

  /** A name in a time may be a column of an earlier table, which only LATERAL can see. */
  private static boolean hasNames(Tokens tokens, Span time) {
    return IntStream.range(time.from(), time.to())
        .anyMatch(
            i ->
                tokens.get(i).isName()
                    && !tokens.is(i + 1, "(")
                    && !tokens.is(i - 1, "::")
                    && tokens.string(i + 1).isEmpty());
  }
}
