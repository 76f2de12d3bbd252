package dev.hindsight.internal.outline;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Limits;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Write.Position;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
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

  /** For each name, the bodies of the WITH entries that have it here, the innermost last. */
  private final ListMultimap<String, Span> visibleCtes = ArrayListMultimap.create();

  /** The ends of the queries whose columns other SQL uses. */
  private final Set<Integer> used = new HashSet<>();

  private boolean invalid;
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

  /** Whether PostgreSQL will refuse the text, but might accept it once its writes capture keys. */
  boolean isInvalid() {
    return invalid
        || writes.stream()
            .anyMatch(write -> write.returning().isEmpty() && used.contains(write.span().to()));
  }

  /** Notes something that PostgreSQL demands of the text. */
  void expect(boolean holds) {
    invalid |= !holds;
  }

  /** Whether the name is that of a WITH entry, whose columns are then in use. */
  boolean useCte(String name) {
    List<Span> bodies = visibleCtes.get(name);
    if (!bodies.isEmpty()) {
      use(bodies.get(bodies.size() - 1));
    }
    return !bodies.isEmpty();
  }

  /** Other SQL uses the columns of this query. */
  void use(Span query) {
    used.add(query.to());
  }

  void copy(Span span, Position position) throws HindsightException {
    new WriteReader(tokens, this).copy(span, position).ifPresent(writes::add);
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
        expect(!isRecursive(span));
        new WriteReader(tokens, this).merge(body, write.orElseThrow()).ifPresent(writes::add);
      }
      default -> search(body, 0);
    }
    for (String name : declared) {
      List<Span> bodies = visibleCtes.get(name);
      bodies.remove(bodies.size() - 1);
    }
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
    boolean recursive = isRecursive(span);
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
      if (as > i + 2) {
        // It gives names to the columns.
        use(tokens.inside(open));
      }
      i = tokens.next(open);
      if (tokens.is(i, "search")) {
        i = tokens.find(new Span(i, span.to()), Set.of("set")) + 2;
      }
      if (tokens.is(i, "cycle")) {
        i = tokens.find(new Span(i, span.to()), Set.of("using")) + 2;
      }
    } while (tokens.is(i, ","));

    declared.addAll(names);
    for (int k = 0; recursive && k < names.size(); k++) {
      visibleCtes.put(names.get(k), bodies.get(k));
    }
    for (int k = 0; k < names.size(); k++) {
      query(bodies.get(k), Position.NESTED);
      if (!recursive) {
        visibleCtes.put(names.get(k), bodies.get(k));
      }
    }
    return i;
  }

  private boolean isRecursive(Span query) {
    return tokens.is(query.from(), "with", "recursive")
        && tokens.get(query.from() + 2).isName()
        && !tokens.is(query.from() + 2, "as");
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
      while (listEnd < span.to() && !QueryStart.endsSelectList(tokens, listEnd)) {
        listEnd = tokens.next(listEnd);
      }
      from = listEnd;
      while (from < span.to() && !QueryStart.isFrom(tokens, from)) {
        from = tokens.next(from);
      }
      search(new Span(span.from() + 1, from));
    }
    Span tail = new Span(tables.read(new Span(from + 1, span.to())), span.to());
    search(tail);
    tables.rejectRowLocks(tail);
    add(tables.scope(span, tokens.split(new Span(listStart, listEnd))));
  }
}
