package dev.hindsight.internal.plan.read;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.CommonErrors;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.catalog.StatementFacts;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.Scope;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.outline.TableReference;
import dev.hindsight.internal.splice.Splice;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads the tables of one scope at {@code hindsight.as_of}, except those with a clause of their
 * own.
 */
public final class AsOfSetting {
  /** The value stays in PostgreSQL, so a prepared statement follows it. */
  static final String VALUE = "pg_catalog.current_setting('" + DatabaseFacts.AS_OF + "')";

  private final Outline outline;
  private final Tokens tokens;
  private final Scope scope;
  private final StatementFacts facts;

  AsOfSetting(Outline outline, Scope scope, StatementFacts facts) {
    this.outline = outline;
    this.tokens = outline.tokens();
    this.scope = scope;
    this.facts = facts;
  }

  void expand(Splice splice) throws HindsightException {
    List<TableReference> read = scope.tablesRead(tokens);
    if (read.size() < scope.tables().size()) {
      target(scope.tables().get(0), splice);
    }
    for (TableReference table : read) {
      if (table.clause().isPresent()) {
        continue;
      }
      if (facts.hasHistory(table.name())) {
        splice.insertAfter(table.span().to() - 1, " FOR SYSTEM_TIME AS OF " + VALUE);
      } else if (facts.isViewOfHistories(table.name())) {
        ViewExpansion.inline(outline, scope, table, facts, splice);
      }
    }
  }

  /** The warnings for what a query in the past reads as it is now. */
  public static List<String> presentReadWarnings(Outline outline, StatementFacts facts) {
    Stream<String> relations =
        outline.scopes().stream()
            .flatMap(scope -> scope.tablesRead(outline.tokens()).stream())
            .filter(table -> table.clause().isEmpty())
            .map(table -> table.name().last());
    if (outline.tag() == CommandTag.DO) {
      return List.of("a DO block has no past, and sees tracked rows as they are now");
    }
    return Stream.concat(outline.functions().stream(), relations)
        .filter(facts.presentReaders()::contains)
        .distinct()
        .sorted()
        .map(
            name ->
                Quote.identifier(name) + " has no past, and may show tracked rows as they are now")
        .toList();
  }

  /**
   * Refuses a write to a tracked table, and turns COPY TO of one into COPY of a query. The session
   * refuses the writes that the text does not show, once they have run.
   */
  private void target(TableReference table, Splice splice) throws HindsightException {
    Relation relation = facts.named().get(table.name());
    if (relation == null || relation.tracking().isEmpty()) {
      return;
    }
    if (outline.kind() != StatementKind.OTHER) {
      throw CommonErrors.inPast("write the tracked table " + relation.name());
    }
    if (outline.tag() == CommandTag.COPY && facts.hasHistory(table.name())) {
      int end = table.span().to();
      String columns =
          tokens.is(end, "(")
              ? tokens.text(tokens.inside(end))
              : Subquery.list(
                  "",
                  facts.structure(table.name()).columns().stream()
                      .filter(column -> !column.generated())
                      .map(Column::name));
      splice.replace(
          new Span(table.span().from(), tokens.skipParentheses(end)),
          "(SELECT " + columns + " FROM " + table.name() + ")");
    }
  }
}
