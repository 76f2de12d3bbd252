package dev.hindsight.internal.plan.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.catalog.StatementFacts;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.Scope;
import dev.hindsight.internal.outline.TableReference;
import dev.hindsight.internal.splice.Splice;
import dev.hindsight.internal.syntax.Period;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A query that groups by a table's primary key may use all of its columns, and ORMs rely on that. A
 * subquery has no primary key, so the columns are added to GROUP BY, where they change no group.
 */
final class GroupByKeys {
  private static final Set<String> AFTER_GROUP_BY =
      Set.of("having", "window", "order", "limit", "offset", "fetch", "for", "with");

  private final Outline outline;
  private final Tokens tokens;
  private final Scope scope;
  private final StatementFacts facts;

  GroupByKeys(Outline outline, Scope scope, StatementFacts facts) {
    this.outline = outline;
    this.tokens = outline.tokens();
    this.scope = scope;
    this.facts = facts;
  }

  /** Edits nothing where nothing is missing, and so nothing the second time. */
  void complete(Splice splice) throws HindsightException {
    Optional<Span> list = scope.temporalTables().isEmpty() ? Optional.empty() : groupBy();
    if (list.isEmpty()) {
      return;
    }
    ColumnMentions mentions = new ColumnMentions(outline, scope);
    List<Span> entries = entries(list.get());
    Set<String> written = entries.stream().map(tokens::text).collect(toSet());
    List<String> missing = new ArrayList<>();
    Map<TableReference, String> selectLists = new HashMap<>();
    for (TableReference table : scope.temporalTables()) {
      if (!groupsByKey(table, entries)) {
        continue;
      }
      List<Column> columns = columns(table);
      for (Column column : columns) {
        if (mentions.mayRead(table, column.name()) && !written.contains(groupable(table, column))) {
          missing.add(groupable(table, column));
          if (!column.sortable()) {
            mentions
                .references(table, column.name())
                .forEach(span -> splice.replace(span, value(table, column)));
            selectLists.put(
                table, columns.stream().map(each -> value(table, each)).collect(joining(", ")));
          }
        }
      }
      String row = Quote.identifier(table.exposedName());
      if (mentions.usesWholeRow(table, columns.stream().map(Column::name).toList())
          && !written.contains(row)) {
        missing.add(row);
      }
    }
    new StarExpansion(tokens, scope, mentions, splice).spellOut(selectLists);
    if (!missing.isEmpty()) {
      splice.insertAfter(list.get().to() - 1, ", " + String.join(", ", missing));
    }
  }

  private Optional<Span> groupBy() {
    int end = scope.span().to();
    for (int i = scope.span().from(); i < end; i = tokens.next(i)) {
      if (tokens.is(i, "group", "by")) {
        int from = tokens.skip(tokens.skip(i + 2, "all"), "distinct");
        return Optional.of(new Span(from, tokens.find(new Span(from, end), AFTER_GROUP_BY)));
      }
    }
    return Optional.empty();
  }

  /** {@code GROUP BY (a, b)} is {@code GROUP BY a, b}. */
  private List<Span> entries(Span list) {
    return tokens.split(list).stream()
        .flatMap(
            entry ->
                tokens.is(entry.from(), "(") && tokens.next(entry.from()) == entry.to()
                    ? tokens.split(tokens.inside(entry.from())).stream()
                    : Stream.of(entry))
        .toList();
  }

  private boolean groupsByKey(TableReference table, List<Span> entries) {
    if (table.clause().orElseThrow().period() != Period.AS_OF
        || !table.columnAliases().isEmpty()
        || !facts.structures().containsKey(table.name())) {
      return false;
    }
    List<String> key = facts.structure(table.name()).primaryKey();
    return !key.isEmpty()
        && entries.stream()
            .flatMap(entry -> grouped(table, entry).stream())
            .toList()
            .containsAll(key);
  }

  /** The table's column that an entry stands for: by its name, its place or its label. */
  private Optional<String> grouped(TableReference table, Span entry) {
    if (entry.size() == 1 && tokens.text(entry).matches("[1-9]\\d{0,3}")) {
      return output(table, Integer.parseInt(tokens.text(entry)));
    }
    return column(table, entry)
        .or(
            () ->
                scope.outputs().stream()
                    .filter(
                        output ->
                            entry.size() == 1
                                && output.size() > 1
                                && !tokens.is(output.to() - 2, "."))
                    .filter(
                        output ->
                            tokens
                                .get(output.to() - 1)
                                .value()
                                .equals(tokens.get(entry.from()).value()))
                    .findFirst()
                    .flatMap(output -> column(table, unlabelled(output))));
  }

  private Optional<String> output(TableReference table, int place) {
    int left = place;
    for (Span output : scope.outputs()) {
      if (!scope.stars().contains(output)) {
        if (--left == 0) {
          return column(table, unlabelled(output));
        }
        continue;
      }
      boolean own =
          output.size() == 1
              ? scope.items().get(0).equals(table)
              : tokens.get(output.to() - 3).value().equals(table.exposedName());
      List<Column> columns = columns(table);
      if (own && left <= columns.size() && (output.size() > 1 || scope.joins().isEmpty())) {
        return Optional.of(columns.get(left - 1).name());
      }
      if (!own || output.size() == 1) {
        break;
      }
      left -= columns.size();
    }
    return Optional.empty();
  }

  private Span unlabelled(Span output) {
    int end = tokens.endOfName(output.from());
    boolean labelled =
        tokens.skip(end, "as") == output.to() - 1
            && tokens.get(output.to() - 1).isName()
            && !tokens.is(end, "isnull")
            && !tokens.is(end, "notnull");
    return labelled ? new Span(output.from(), end) : output;
  }

  private Optional<String> column(TableReference table, Span span) {
    boolean named =
        !span.isEmpty()
            && tokens.endOfName(span.from()) == span.to()
            && (span.size() == 1 || tokens.get(span.to() - 3).value().equals(table.exposedName()));
    return named
        ? Column.named(columns(table), tokens.get(span.to() - 1).value()).map(Column::name)
        : Optional.empty();
  }

  private List<Column> columns(TableReference table) {
    Relation relation = requireNonNull(facts.named().get(table.name()));
    return facts.structure(table.name()).columns().stream()
        .filter(column -> relation.readableColumns().contains(column.name()))
        .toList();
  }

  /** A type that cannot be grouped, such as json, is grouped as text. */
  private static String groupable(TableReference table, Column column) {
    String name = Quote.identifier(table.exposedName()) + "." + column.quoted();
    return column.sortable() ? name : "CAST(" + name + " AS text)";
  }

  private static String value(TableReference table, Column column) {
    return column.sortable()
        ? groupable(table, column)
        : "(CAST(" + groupable(table, column) + " AS " + column.type() + "))";
  }
}
