package dev.hindsight.internal.plan.read;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.Scope;
import dev.hindsight.internal.outline.Scope.Join;
import dev.hindsight.internal.outline.TableReference;
import dev.hindsight.internal.syntax.SystemTimeClause;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The names that a scope's text uses as columns or as whole rows. */
final class ColumnMentions {
  private final Tokens tokens;
  private final Scope scope;
  private final BitSet inSubquery = new BitSet();
  private final ListMultimap<String, Integer> places = ArrayListMultimap.create();

  ColumnMentions(Outline outline, Scope scope) {
    this.tokens = outline.tokens();
    this.scope = scope;
    BitSet tableNames = new BitSet();
    for (Scope inner : outline.scopesWithin(scope)) {
      inner.tables().forEach(table -> mark(table, tableNames));
      if (inner.span().from() > scope.span().from()) {
        inSubquery.set(local(inner.span().from()), local(inner.span().to()));
      }
    }
    for (int i = scope.span().from(); i < scope.span().to(); i++) {
      if (tokens.get(i).isName()
          && !tableNames.get(local(i))
          && !tokens.is(i - 1, "as")
          && !tokens.is(i - 1, "::")
          && !tokens.is(i + 1, "(")) {
        places.put(tokens.get(i).value(), i);
      }
    }
  }

  /** Whether the text names this column, bare or as the table's. */
  boolean names(TableReference table, String column) {
    return places.get(column).stream()
        .anyMatch(
            i ->
                !tokens.is(i + 1, ".")
                    && (!tokens.is(i - 1, ".")
                        || tokens.get(i - 2).value().equals(table.exposedName())
                        || scope.joins().contains(Join.ALIASED)));
  }

  /**
   * The places that surely name this column of the table: qualified, or bare outside subqueries.
   */
  List<Span> references(TableReference table, String column) {
    List<Span> references = new ArrayList<>();
    for (int i : places.get(column)) {
      if (tokens.is(i - 1, ".") && tokens.get(i - 2).value().equals(table.exposedName())) {
        references.add(new Span(tokens.is(i - 3, ".") ? i - 4 : i - 2, i + 1));
      } else if (!tokens.is(i - 1, ".") && !tokens.is(i + 1, ".") && !inSubquery.get(local(i))) {
        references.add(new Span(i, i + 1));
      }
    }
    return references;
  }

  /** Whether the text may read this column, by name or along with all the others. */
  boolean mayRead(TableReference table, String column) {
    return names(table, column)
        || scope.stars().stream().anyMatch(star -> covers(star, table))
        || tokens.is(scope.span().from(), "table")
        || scope.joins().contains(Join.NATURAL)
        || scope.joins().contains(Join.ALIASED)
        || !table.columnAliases().isEmpty()
        || usesWholeRow(table, List.of());
  }

  boolean covers(Span star, TableReference table) {
    return star.size() == 1 || tokens.get(star.to() - 3).value().equals(table.exposedName());
  }

  /** Whether the table's row is used as a value: {@code to_json(t)}, {@code ROW(t.*)}. */
  boolean usesWholeRow(TableReference table, List<String> columns) {
    for (int i : places.get(table.exposedName())) {
      boolean bare =
          !tokens.is(i - 1, ".")
              && !tokens.is(i + 1, ".")
              && !columns.contains(table.exposedName());
      boolean starred =
          tokens.is(i + 1, ".", "*") && scope.stars().stream().noneMatch(star -> star.contains(i));
      if (bare || starred) {
        return true;
      }
    }
    return false;
  }

  /** Where a column is qualified with the table's schema, as in {@code app.plans.id}. */
  List<Integer> qualifiedBySchema(TableReference table, String schema) {
    return places.get(table.name().last()).stream()
        .filter(i -> tokens.is(i - 1, ".") && tokens.is(i + 1, "."))
        .filter(i -> tokens.get(i - 2).value().equals(schema))
        .toList();
  }

  /** Bits count from the scope's start, so a scope costs the same anywhere in a long statement. */
  private int local(int token) {
    return token - scope.span().from();
  }

  private void mark(TableReference table, BitSet tableNames) {
    int from = table.span().from();
    for (Span time : table.clause().map(SystemTimeClause::times).orElse(List.of())) {
      tableNames.set(local(from), local(time.from()));
      from = time.to();
    }
    tableNames.set(local(from), local(table.span().to()));
  }
}
