package dev.hindsight.internal.plan;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.catalog.Refusals;
import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.catalog.Tracking;
import dev.hindsight.internal.catalog.VersionColumns;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.Scope;
import dev.hindsight.internal.outline.TableReference;
import dev.hindsight.internal.splice.Splice;
import dev.hindsight.internal.syntax.PeriodPredicate;
import dev.hindsight.internal.syntax.SystemTimeClause;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Replaces each temporal table of one scope with a subquery over its history:
 *
 * <pre>
 * (SELECT h.id, h.price
 *  FROM (SELECT (SELECT CAST((x) AS timestamptz)) AS t1 WHERE NOT EXISTS (SELECT FROM plans WHERE false)) AS period,
 *       public.plans_snapshot AS h
 *  WHERE h.dbt_valid_from &lt;= period.t1 AND ...) AS plans
 * </pre>
 *
 * <p>The user's time {@code x} stays where it is, once, out of sight of the history's columns.
 * Naming the source reads no row of it, but checks the right to read it, and locks it before the
 * history, as a migration does.
 */
final class TimeTravel {
  private final Tokens tokens;
  private final Scope scope;
  private final Facts facts;
  private final Splice splice;
  private final Outline outline;

  TimeTravel(Outline outline, Scope scope, Facts facts, Splice splice) {
    this.outline = outline;
    this.tokens = outline.tokens();
    this.scope = scope;
    this.facts = facts;
    this.splice = splice;
  }

  void rewrite() throws HindsightException {
    if (scope.temporalTables().isEmpty()) {
      return;
    }
    Mentions mentions = new Mentions(outline, scope);
    Stars stars = new Stars(tokens, scope, mentions, splice);
    Map<TableReference, List<String>> widened = new HashMap<>();
    for (TableReference table : scope.temporalTables()) {
      Relation relation = relation(table);
      Tracking tracking = relation.ownTracking().orElseThrow();
      List<String> columns =
          tracking.columns().stream()
              .filter(
                  column ->
                      relation.readableColumns().contains(column)
                          || mentions.mayRead(table, column))
              .toList();
      List<String> versionColumns =
          tracking.versions().names().stream()
              .filter(column -> mentions.names(table, column))
              .toList();
      if (!versionColumns.isEmpty()) {
        widened.put(table, columns);
      }
      replace(table, relation, columns, versionColumns);
      stars.dropSchema(table, relation.name().parts().get(0), !versionColumns.isEmpty());
    }
    stars.keep(widened);
  }

  private void replace(
      TableReference table, Relation relation, List<String> columns, List<String> versionColumns) {
    Tracking tracking = relation.ownTracking().orElseThrow();
    VersionColumns versions = tracking.versions();
    SystemTimeClause clause = table.clause().orElseThrow();
    List<Span> times = clause.times();

    if (tokens.is(scope.span().from(), "table")) {
      splice.replace(new Span(scope.span().from(), scope.span().from() + 1), "SELECT * FROM");
    }
    String before =
        versions.fromType().hasZone() ? "(SELECT CAST((" : "(SELECT hindsight.wall_time((";
    String after =
        versions.fromType().hasZone()
            ? ") AS timestamptz))"
            : "), " + Quote.literal(versions.options().timeZone()) + "))";
    String text =
        (times.stream().anyMatch(this::hasNames) ? "LATERAL " : "")
            + "(SELECT "
            + list("h.", Stream.concat(columns.stream(), versionColumns.stream()))
            + " FROM (SELECT";
    int from = table.span().from();
    List<String> names = new ArrayList<>();
    for (Span time : times) {
      splice.replace(new Span(from, time.from()), text + (names.isEmpty() ? " " : ", ") + before);
      names.add("period.t" + (names.size() + 1));
      text = after + " AS t" + names.size();
      from = time.to();
    }

    String condition =
        new PeriodPredicate(versions.starts("h."), versions.closed("h."), versions.ends("h."))
                .sql(clause.period(), names)
            + versions.isNoDeletion("h.").map(live -> " AND " + live).orElse("");
    text +=
        " WHERE NOT EXISTS (SELECT %sFROM %s WHERE false)) AS period, %s AS h WHERE %s) AS %s%s"
            .formatted(
                relation.readable() ? "" : list("", columns.stream()) + " ",
                // As the user wrote it, so that a name which is off the search_path still fails.
                table.name(),
                tracking.history(),
                condition,
                Quote.identifier(table.exposedName()),
                table.columnAliases().isEmpty()
                    ? ""
                    : " (" + list("", table.columnAliases().stream()) + ")");
    if (from < table.span().to()) {
      splice.replace(new Span(from, table.span().to()), text);
    } else {
      splice.insertAfter(from - 1, text);
    }
  }

  /** A name in a time may be a column of an earlier table, which only LATERAL can see. */
  private boolean hasNames(Span time) {
    return IntStream.range(time.from(), time.to())
        .anyMatch(
            i ->
                tokens.get(i).isName()
                    && !tokens.is(i + 1, "(")
                    && !tokens.is(i - 1, "::")
                    && tokens.string(i + 1).isEmpty());
  }

  private static String list(String prefix, Stream<String> columns) {
    return columns.map(column -> prefix + Quote.identifier(column)).collect(joining(", "));
  }

  private Relation relation(TableReference table) throws HindsightException {
    Relation relation = facts.named().get(table.name());
    if (relation == null) {
      throw Refusals.noSuchTable(table.name());
    }
    if (relation.tracking().isEmpty()) {
      throw Refusals.untracked(relation.name());
    }
    if (relation.ownTracking().isEmpty()) {
      throw Problem.NOT_TRACKED.because(
          relation.name() + " has no history of its own",
          "Read the past of " + relation.tracking().get().source() + ", which it is a part of.");
    }
    Tracking tracking = relation.ownTracking().get();
    if (tracking.history().parts().isEmpty()) {
      throw Problem.NO_SUCH_TABLE.because(
          "the history table of " + relation.name() + " has been dropped",
          "Its owner can start a new one with " + tracking.repairCommand() + ".");
    }
    if (table.only() && relation.hasChildren()) {
      throw Problem.NOT_SUPPORTED.because(
          "the history of " + relation.name() + " does not tell its own rows from its children's",
          "Leave ONLY out.");
    }
    if (relation.rowSecurity() && (tracking.continued() || tracking.accessChanged())) {
      throw Problem.NOT_PERMITTED.because(
          "the row-level security of "
              + relation.name()
              + " is not in force on "
              + tracking.history(),
          tracking.continued()
              ? "Read its past as a role that no policy binds, or track it in a new history_table."
              : "Try again outside a transaction on the primary, where Hindsight copies policies.");
    }
    return relation;
  }
}
