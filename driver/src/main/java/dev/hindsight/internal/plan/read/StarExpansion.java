package dev.hindsight.internal.plan.read;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.FromItem;
import dev.hindsight.internal.outline.Scope;
import dev.hindsight.internal.outline.Scope.Join;
import dev.hindsight.internal.outline.TableReference;
import dev.hindsight.internal.splice.Splice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Keeps a scope's stars and qualified names meaning what they meant, now that its temporal tables
 * are subqueries, some of them with dbt's columns added because the statement names those.
 */
final class StarExpansion {
  private final Tokens tokens;
  private final Scope scope;
  private final ColumnMentions mentions;
  private final Splice splice;

  StarExpansion(Tokens tokens, Scope scope, ColumnMentions mentions, Splice splice) {
    this.tokens = tokens;
    this.scope = scope;
    this.mentions = mentions;
    this.splice = splice;
  }

  /**
   * Spells out the stars that would otherwise show dbt's columns.
   *
   * @param widened the tables that have them, each with the source's columns
   */
  void keep(Map<TableReference, List<String>> widened) throws HindsightException {
    for (Map.Entry<TableReference, List<String>> table : widened.entrySet()) {
      if (mentions.usesWholeRow(table.getKey(), table.getValue())) {
        throw clashWithVersionColumns(
            "a whole-row reference to " + Quote.identifier(table.getKey().exposedName()));
      }
      if (tokens.is(scope.span().from(), "table")) {
        throw clashWithVersionColumns("TABLE");
      }
    }
    if (widened.size() > 1 && scope.joins().contains(Join.NATURAL)) {
      throw clashWithVersionColumns("NATURAL JOIN");
    }
    Map<TableReference, String> lists = new HashMap<>();
    widened.forEach((table, columns) -> lists.put(table, columns(table, columns)));
    spellOut(lists);
  }

  /** Gives each of these tables' part of a star as the select list given. */
  void spellOut(Map<TableReference, String> widened) throws HindsightException {
    for (Span star : scope.stars()) {
      boolean hidden = scope.joins().contains(Join.ALIASED) && !widened.isEmpty();
      if (hidden || widened.keySet().stream().anyMatch(table -> mentions.covers(star, table))) {
        splice.replace(star, expand(star, widened));
      }
    }
  }

  /** A subquery has no schema, so {@code app.plans.id} must become {@code plans.id}. */
  void dropSchema(TableReference table, String schema, boolean widened) {
    if (table.alias().isPresent()) {
      return;
    }
    for (int name : mentions.qualifiedBySchema(table, schema)) {
      if (!widened || !tokens.is(name + 2, "*")) {
        int from = tokens.is(name - 3, ".") ? name - 4 : name - 2;
        splice.replace(new Span(from, name), "");
      }
    }
  }

  private String expand(Span star, Map<TableReference, String> widened) throws HindsightException {
    if (star.size() == 1 ? !scope.joins().isEmpty() : scope.joins().contains(Join.ALIASED)) {
      throw clashWithVersionColumns("* over a join with USING, NATURAL or an alias");
    }
    List<String> entries = new ArrayList<>();
    for (FromItem item : scope.items()) {
      if (item instanceof TableReference table && widened.containsKey(table)) {
        if (mentions.covers(star, table)) {
          entries.add(widened.getOrDefault(table, ""));
        }
      } else if (star.size() == 1) {
        entries.add(
            item.qualifier()
                    .orElseThrow(() -> clashWithVersionColumns("* over a subquery with no alias"))
                + ".*");
      }
    }
    return " " + String.join(", ", entries) + " ";
  }

  private static String columns(TableReference table, List<String> columns) {
    List<String> aliases = table.columnAliases();
    return IntStream.range(0, columns.size())
        .mapToObj(i -> i < aliases.size() ? aliases.get(i) : columns.get(i))
        .map(column -> Quote.identifier(table.exposedName()) + "." + Quote.identifier(column))
        .collect(joining(", "));
  }

  private static HindsightException clashWithVersionColumns(String what) {
    return Problem.NOT_SUPPORTED.because(
        what + " cannot stand in a query that also names dbt's columns, which it would take in",
        "List the columns that you want, or select dbt's in a subquery of their own.");
  }
}
