package dev.hindsight.internal.outline;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Limits;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Write.Position;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the SELECTs and writes of a query. It does not parse expressions: it passes over tokens
 * until one starts a query, so syntax that it has never heard of does no harm.
 */
final class QueryReader {
  private final Tokens tokens;
  private final List<Write> writes = new ArrayList<>();
  private final List<Scope> scopes = new ArrayList<>();
  private final Multiset<String> visibleCtes = HashMultiset.create();
  private boolean merges;
  private int nesting;
  private int openSelects;
  private int queryStart;

  QueryReader(Tokens tokens) {
    this.tokens = tokens;
  }

  List<Write> writes() {
    return List.copyOf(writes);
  }

  List<Scope> scopes() {
    scopes.sort(Comparator.comparingInt(scope -> scope.span().to()));
    return List.copyOf(scopes);
  }

  boolean merges() {
    return merges;
  }

  boolean isCte(String name) {
    return visibleCtes.contains(name);
  }

  /** Reads a whole query or write, with its WITH clause. */
  void query(Span span, Position position) throws HindsightException {
    read(span, Optional.of(position));
  }

  /** Reads the query of an INSERT, which cannot be a write itself. */
  void source(Span span) throws HindsightException {
    read(span, Optional.empty());
  }

  private void read(Span span, Optional<Position> write) throws HindsightException {
    descend();
    List<String> declared = new ArrayList<>();
    int main = tokens.is(span.from(), "with") ? ctes(span, declared) : span.from();
    Span body = new Span(main, span.to());
    queryStart = main;
    switch (write.isPresent() ? tokens.word(main) : "") {
      case "insert", "update", "delete" ->
          new WriteReader(tokens, this).write(body, write.orElseThrow()).ifPresent(writes::add);
      case "merge" -> {
        merges = true;
        new WriteReader(tokens, this).merge(body);
      }
      default -> search(body, 0);
    }
    declared.forEach(visibleCtes::remove);
    ascend();
  }

  /** Reads every query that starts in the span. */
  void search(Span span) throws HindsightException {
    search(span, 1);
  }

  /** The SELECTs of a query's own body lie no deeper than the query, so they add no level. */
  private void search(Span span, int levels) throws HindsightException {
    int i = span.from();
    while (i < span.to()) {
      String word = i == span.from() ? tokens.word(i) : tokens.keyword(i);
      if (tokens.is(i, "(", "with")) {
        query(tokens.inside(i), Position.NESTED);
        i = tokens.next(i);
      } else if (startsSelect(word, i)) {
        Span select = new Span(i, endOfSelect(i, span.to()));
        descend(levels);
        openSelects++;
        select(select);
        openSelects--;
        nesting -= levels;
        i = select.to();
      } else {
        i++;
      }
    }
  }

  void add(Scope scope) {
    scopes.add(scope);
  }

  /** Whether the word here is the FROM of a clause, not that of IS DISTINCT FROM. */
  boolean isFrom(int i) {
    return tokens.keyword(i).equals("from")
        && !tokens.is(i - 2, "is", "distinct")
        && !tokens.is(i - 2, "not", "distinct");
  }

  void descend() throws HindsightException {
    descend(1);
  }

  private void descend(int levels) throws HindsightException {
    nesting += levels;
    if (nesting > Limits.MAX_NESTING) {
      throw Problem.TOO_COMPLEX.because(
          "queries or joins are nested more than " + Limits.MAX_NESTING + " deep",
          "Move some of them into a WITH clause or a view.");
    }
  }

  void ascend() {
    nesting--;
  }

  /** Reads the entries of a WITH clause, lists their names, and returns the index after them. */
  private int ctes(Span span, List<String> declared) throws HindsightException {
    boolean recursive =
        tokens.is(span.from() + 1, "recursive")
            && tokens.get(span.from() + 2).isName()
            && !tokens.is(span.from() + 2, "as");
    List<String> names = new ArrayList<>();
    List<Span> bodies = new ArrayList<>();
    int i = span.from() + (recursive ? 1 : 0);
    do {
      int as = tokens.skipParentheses(i + 2);
      int open = tokens.skip(tokens.skip(as + 1, "not"), "materialized");
      if (!tokens.is(as, "as") || !tokens.is(open, "(")) {
        return i + 1;
      }
      names.add(tokens.get(i + 1).value());
      bodies.add(tokens.inside(open));
      i = tokens.next(open);
      if (tokens.is(i, "search")) {
        i = tokens.find(new Span(i, span.to()), Set.of("set")) + 2;
      }
      if (tokens.is(i, "cycle")) {
        i = tokens.find(new Span(i, span.to()), Set.of("using")) + 2;
      }
    } while (tokens.is(i, ","));

    declared.addAll(names);
    if (recursive) {
      visibleCtes.addAll(names);
    }
    for (int k = 0; k < names.size(); k++) {
      query(bodies.get(k), Position.NESTED);
      if (!recursive) {
        visibleCtes.add(names.get(k));
      }
    }
    return i;
  }

  /** Where no query can start, TABLE is a word of DDL, and inside a query both can be labels. */
  private boolean startsSelect(String word, int i) {
    return word.equals("select")
        ? openSelects == 0 || followsQuery(i)
        : word.equals("table") && followsQuery(i);
  }

  private boolean followsQuery(int i) {
    int before = tokens.is(i - 1, "all") || tokens.is(i - 1, "distinct") ? i - 2 : i - 1;
    return i == queryStart
        || tokens.is(i - 1, "(")
        || QueryStart.SET_OPERATIONS.contains(tokens.word(before));
  }

  private int endOfSelect(int start, int limit) {
    int i = start + 1;
    while (i < limit
        && !tokens.is(i, ")")
        && !tokens.is(i, ";")
        && !QueryStart.SET_OPERATIONS.contains(tokens.keyword(i))) {
      i = tokens.next(i);
    }
    return Math.min(i, limit);
  }

  private void select(Span span) throws HindsightException {
    FromReader tables = new FromReader(tokens, this);
    int listStart = span.from() + 1;
    int listEnd = listStart;
    int from = span.from();
    if (tokens.is(span.from(), "select")) {
      listStart =
          tokens.is(listStart, "distinct", "on")
              ? tokens.next(listStart + 2)
              : tokens.skip(tokens.skip(listStart, "distinct"), "all");
      listEnd = listStart;
      while (listEnd < span.to() && !endsSelectList(listEnd)) {
        listEnd = tokens.next(listEnd);
      }
      from = listEnd;
      while (from < span.to() && !isFrom(from)) {
        from = tokens.next(from);
      }
      search(new Span(span.from() + 1, from));
    }
    Span tail = new Span(tables.read(new Span(from + 1, span.to())), span.to());
    search(tail);
    tables.rejectRowLocks(tail);
    add(tables.scope(span, tokens.split(new Span(listStart, listEnd))));
  }

  private boolean endsSelectList(int i) {
    String word = tokens.keyword(i);
    return word.equals("from")
        ? isFrom(i)
        : QueryStart.AFTER_SELECT_LIST.contains(word)
            && !tokens.is(i - 1, "within")
            && !tokens.is(i - 1, "collation");
  }
}
