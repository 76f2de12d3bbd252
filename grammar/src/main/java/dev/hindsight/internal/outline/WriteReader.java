package dev.hindsight.internal.outline;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Keywords;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Write.Choice;
import dev.hindsight.internal.outline.Write.Position;
import dev.hindsight.internal.outline.Write.Verb;
import dev.hindsight.internal.syntax.SystemTimeClause;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads one INSERT, UPDATE, DELETE, MERGE or COPY. */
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
    List<Choice> choices = verb == Verb.INSERT ? insert(body) : List.of(rows(body));
    Optional<Span> returning = returning(keyword, span.to());
    Scope scope = close(span, returning);
    return Optional.of(new Write(verb, position, target, span, choices, returning, scope));
  }

  Optional<Write> merge(Span span, Position position) throws HindsightException {
    Optional<TableReference> target = target(span.from() + 2, true);
    if (target.isEmpty()) {
      return Optional.empty();
    }
    int keyword = tokens.find(span, Set.of("returning"));
    int when = outsideCase(target.get().span().to(), keyword, "when");
    tables.read(new Span(target.get().span().to() + 1, when));
    queries.search(new Span(when, keyword));
    List<Choice> choices = new ArrayList<>();
    while (when < keyword) {
      int next = outsideCase(when + 1, keyword, "when");
      action(new Span(when, next)).ifPresent(choices::add);
      when = next;
    }
    Optional<Span> returning = returning(keyword, span.to());
    Scope scope = close(span, returning);
    return Optional.of(
        new Write(
            Verb.MERGE, position, target.get(), span, List.copyOf(choices), returning, scope));
  }

  /** Reads {@code WHEN ... [AND ...] THEN ...}, and gives nothing unless it updates or deletes. */
  private Optional<Choice> action(Span clause) {
    int then = outsideCase(clause.from(), clause.to(), "then");
    if (!tokens.is(then + 1, "update") && !tokens.is(then + 1, "delete")) {
      return Optional.empty();
    }
    Span condition = condition(tokens.find(new Span(clause.from(), then), Set.of("and")), then);
    Span assignments = new Span(Math.min(then + 3, clause.to()), clause.to());
    return Optional.of(new Choice(assigned(assignments), condition, false));
  }

  /** The first place of the key word that is in no brackets and no CASE, or else the end. */
  private int outsideCase(int from, int end, String keyword) {
    int open = 0;
    int i = from;
    while (i < end && (open > 0 || !tokens.keyword(i).equals(keyword))) {
      open += tokens.keyword(i).equals("case") ? 1 : tokens.keyword(i).equals("end") ? -1 : 0;
      i = tokens.next(i);
    }
    return Math.min(i, end);
  }

  /** Reads COPY of a table, and gives nothing if it only reads the table. */
  Optional<Write> copy(Span span, Position position) throws HindsightException {
    Optional<TableReference> target = target(tokens.skip(span.from() + 1, "binary"), false);
    if (target.isEmpty()) {
      return Optional.empty();
    }
    Scope scope = close(span, Optional.empty());
    if (!tokens.is(tokens.find(span, Set.of("from", "to")), "from")) {
      return Optional.empty();
    }
    Span condition = condition(tokens.find(span, Set.of("where")), span.to());
    List<Choice> choices = List.of(new Choice(Set.of(), condition, false));
    return Optional.of(
        new Write(Verb.COPY, position, target.get(), span, choices, Optional.empty(), scope));
  }

  /** What follows the key word, unless that is missing, and so stands at the end. */
  private Span condition(int keyword, int end) {
    Span condition = new Span(Math.min(keyword + 1, end), end);
    if (keyword < end) {
      queries.expect(QueryStart.isExpression(tokens, condition));
    }
    return condition;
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

  private List<Choice> insert(Span body) throws HindsightException {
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
        ? List.of(rows(new Span(action + 2, body.to())))
        : List.of();
  }

  /** A join's condition can start with a table called conflict. */
  private boolean startsOnConflict(int i) {
    return tokens.is(i, "on", "conflict")
        && (tokens.is(i + 2, "(") || tokens.is(i + 2, "do") || tokens.is(i + 2, "on"));
  }

  /** Reads {@code [SET ...] [FROM or USING ...] [WHERE ...]}. */
  private Choice rows(Span body) throws HindsightException {
    int where = tokens.find(body, Set.of("where"));
    int from = body.from();
    while (from < where && !QueryStart.isFrom(tokens, from) && !tokens.is(body.from(), "using")) {
      from = tokens.next(from);
    }
    Span assignments = new Span(tokens.skip(body.from(), "set"), from);
    queries.search(assignments);
    tables.read(new Span(from + 1, where));
    Span condition = condition(where, body.to());
    queries.search(condition);
    return new Choice(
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
    tokens.split(list).forEach(entry -> queries.expect(QueryStart.isExpression(tokens, entry)));
    return Optional.of(list);
  }
}
