package dev.hindsight.internal.outline;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Keywords;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Write.ExistingRows;
import dev.hindsight.internal.outline.Write.Position;
import dev.hindsight.internal.outline.Write.Verb;
import dev.hindsight.internal.syntax.SystemTimeClause;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads one INSERT, UPDATE, DELETE or MERGE. */
final class WriteReader {
  private final Tokens tokens;
  private final QueryReader queries;
  private final FromReader tables;

  WriteReader(Tokens tokens, QueryReader queries) {
    this.tokens = tokens;
    this.queries = queries;
    this.tables = new FromReader(tokens, queries);
  }

  /** Gives nothing where no table is named, which PostgreSQL will reject. */
  Optional<Write> write(Span span, Position position) throws HindsightException {
    Verb verb =
        tokens.is(span.from(), "insert")
            ? Verb.INSERT
            : tokens.is(span.from(), "update") ? Verb.UPDATE : Verb.DELETE;
    Optional<TableReference> found =
        target(span.from() + (verb == Verb.UPDATE ? 1 : 2), verb != Verb.INSERT);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    TableReference target = found.get();
    int keyword = tokens.find(new Span(target.span().to(), span.to()), Set.of("returning"));
    Span body = new Span(target.span().to(), keyword);
    Optional<ExistingRows> rows = verb == Verb.INSERT ? insert(body) : Optional.of(rows(body));
    Optional<Span> returning = returning(keyword, span.to());
    Scope scope = close(span, returning);
    return Optional.of(new Write(verb, position, target, span, rows, returning, scope));
  }

  /** MERGE is read for its tables alone. */
  void merge(Span span) throws HindsightException {
    Optional<TableReference> target = target(span.from() + 2, true);
    if (target.isEmpty()) {
      return;
    }
    int keyword = tokens.find(span, Set.of("returning"));
    int when = target.get().span().to();
    while (when < keyword
        && !tokens.is(when, "when", "matched")
        && !tokens.is(when, "when", "not")) {
      when = tokens.next(when);
    }
    tables.read(new Span(target.get().span().to() + 1, when));
    queries.search(new Span(when, keyword));
    close(span, returning(keyword, span.to()));
  }

  /** COPY of a table, in either direction, is read for that table alone. */
  void copy(Span span) throws HindsightException {
    if (target(tokens.skip(span.from() + 1, "binary"), false).isPresent()) {
      close(span, Optional.empty());
    }
  }

  private Scope close(Span span, Optional<Span> returning) {
    Scope scope = tables.scope(span, returning.map(tokens::split).orElse(List.of()));
    queries.add(scope);
    return scope;
  }

  private Optional<TableReference> target(int start, boolean bareAlias) throws HindsightException {
    boolean only = tokens.is(start, "only");
    int nameStart = only ? tokens.skip(start + 1, "(") : start;
    Span name = new Span(nameStart, tokens.endOfName(nameStart));
    if (name.isEmpty() || Keywords.isReserved(tokens.word(nameStart))) {
      return Optional.empty();
    }
    int end = tokens.is(start, "only", "(") ? name.to() + 1 : tokens.skip(name.to(), "*");
    Optional<String> alias = Optional.empty();
    int at = tokens.skip(end, "as");
    if (tokens.get(at).isName()
        && !Keywords.isReserved(tokens.word(at))
        && (at > end || (bareAlias && !tokens.is(at, "set")))) {
      alias = Optional.of(tokens.get(at).value());
      end = at + 1;
    }
    if (SystemTimeClause.startsAt(tokens, end)) {
      throw Problem.NOT_SUPPORTED.because(
          "the past of " + tokens.name(name) + " cannot be written (" + tokens.location(end) + ")",
          "Leave FOR SYSTEM_TIME off the table that is written; read the past in FROM or USING.");
    }
    TableReference target =
        new TableReference(
            tokens.name(name), new Span(start, end), only, alias, List.of(), Optional.empty());
    tables.add(target);
    return Optional.of(target);
  }

  private Optional<ExistingRows> insert(Span body) throws HindsightException {
    int source = body.from();
    if (tokens.is(source, "(") && !QueryStart.opens(tokens, source)) {
      source = tokens.next(source);
    }
    source += tokens.is(source, "overriding") ? 3 : 0;
    int conflict = source;
    while (conflict < body.to() && !startsOnConflict(conflict)) {
      conflict = tokens.next(conflict);
    }
    queries.source(new Span(source, Math.min(conflict, body.to())));
    int action = tokens.find(new Span(conflict, body.to()), Set.of("do"));
    return tokens.is(action, "do", "update")
        ? Optional.of(rows(new Span(action + 2, body.to())))
        : Optional.empty();
  }

  /** A join's condition can start with a table called conflict. */
  private boolean startsOnConflict(int i) {
    return tokens.is(i, "on", "conflict")
        && (tokens.is(i + 2, "(") || tokens.is(i + 2, "do") || tokens.is(i + 2, "on"));
  }

  /** Reads {@code [SET ...] [FROM or USING ...] [WHERE ...]}. */
  private ExistingRows rows(Span body) throws HindsightException {
    int where = tokens.find(body, Set.of("where"));
    int from = body.from();
    while (from < where && !queries.isFrom(from) && !tokens.is(body.from(), "using")) {
      from = tokens.next(from);
    }
    Span assignments = new Span(tokens.skip(body.from(), "set"), from);
    queries.search(assignments);
    tables.read(new Span(from + 1, where));
    Span condition = new Span(Math.min(where + 1, body.to()), body.to());
    queries.search(condition);
    return new ExistingRows(
        assigned(assignments), condition, tokens.is(condition.from(), "current", "of"));
  }

  private Set<String> assigned(Span assignments) {
    Set<String> columns = new HashSet<>();
    for (Span entry : assignments.isEmpty() ? List.<Span>of() : tokens.split(assignments)) {
      List<Span> targets =
          tokens.is(entry.from(), "(") ? tokens.split(tokens.inside(entry.from())) : List.of(entry);
      targets.forEach(target -> columns.add(tokens.get(target.from()).value()));
    }
    return Collections.unmodifiableSet(columns);
  }

  private Optional<Span> returning(int keyword, int end) throws HindsightException {
    if (keyword >= end) {
      return Optional.empty();
    }
    // From PostgreSQL 18, WITH (OLD AS o) may stand before the list.
    Span list =
        new Span(tokens.is(keyword + 1, "with") ? tokens.next(keyword + 2) : keyword + 1, end);
    queries.search(list);
    return Optional.of(list);
  }
}
