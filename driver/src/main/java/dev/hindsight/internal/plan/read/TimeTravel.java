package dev.hindsight.internal.plan.read;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.catalog.StatementFacts;
import dev.hindsight.internal.catalog.TrackedTable;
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
import dev.hindsight.internal.syntax.Period;
import dev.hindsight.internal.syntax.PeriodPredicate;
import dev.hindsight.internal.syntax.SystemTimeClause;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Replaces each temporal table of one scope with a subquery over its history:
 *
 * <pre>
 * (SELECT h.id, h.price
 *  FROM (SELECT (SELECT CAST((x) AS timestamptz)) AS t1, NOT EXISTS (SELECT FROM plans WHERE false) AS permitted) AS period,
 *       public.plans_snapshot AS h
 *  WHERE period.permitted AND h.dbt_valid_from &lt;= period.t1 AND ...) AS plans
 * </pre>
 *
 * <p>The user's time {@code x} stays where it is, once, out of sight of the history's columns.
 * Naming the source reads no row of it, but checks the right to read it, and locks it before the
 * history, as a migration does.
 */
public final class TimeTravel {
  /** Read in the query's own snapshot, so that a purge is seen whole or not at all. */
  private static final String NOT_PURGED =
      " AND (SELECT hindsight.refuse_purged(p.history, %1$s::text) FROM hindsight.purges AS p"
          + " WHERE p.history = %2$s::regclass AND %1$s > %3$s) IS NULL";

  /** The same for a load. Only a history that was loaded in batches pays for it. */
  private static final String LOADED =
      " AND hindsight.require_loaded(%s, (SELECT hindsight.unloaded(%s)), %s)";

  private final Tokens tokens;
  private final Scope scope;
  private final StatementFacts facts;
  private final Splice splice;
  private final Outline outline;

  private TimeTravel(Outline outline, Scope scope, StatementFacts facts, Splice splice) {
    this.outline = outline;
    this.tokens = outline.tokens();
    this.scope = scope;
    this.facts = facts;
    this.splice = splice;
  }

  /** Rewrites every table of the statement that has a {@code FOR SYSTEM_TIME} clause. */
  public static void rewrite(Outline outline, StatementFacts facts, Splice splice)
      throws HindsightException {
    for (Scope scope : outline.scopes()) {
      new TimeTravel(outline, scope, facts, splice).rewriteScope();
    }
  }

  private void rewriteScope() throws HindsightException {
    if (scope.temporalTables().isEmpty()) {
      return;
    }
    ColumnMentions mentions = new ColumnMentions(outline, scope);
    StarExpansion stars = new StarExpansion(tokens, scope, mentions, splice);
    Map<TableReference, List<String>> widened = new HashMap<>();
    for (TableReference table : scope.temporalTables()) {
      TrackedTable tracking = tracking(table);
      Relation relation = facts.relation(table.name());
      List<String> columns =
          tracking.columns().stream().filter(column -> mentions.mayRead(table, column)).toList();
      List<String> versionColumns =
          // Some ORMs select xmin as a row's version number.
          Stream.concat(tracking.versions().names().stream(), Stream.of("xmin"))
              .filter(column -> mentions.names(table, column))
              .collect(toCollection(ArrayList::new));
      tracking.formerColumns().stream()
          .filter(column -> namesFormer(mentions, table, column))
          .forEach(versionColumns::add);
      if (!versionColumns.isEmpty()) {
        widened.put(table, columns);
      }
      replace(table, relation, columns, versionColumns);
      stars.dropSchema(table, relation.name().parts().get(0), !versionColumns.isEmpty());
    }
    stars.keep(widened);
  }

  /** A dropped column's bare name may well be that of another table's column. */
  private static boolean namesFormer(ColumnMentions mentions, TableReference table, String column) {
    return column.matches("(?s).*_old\\d*")
        ? mentions.names(table, column)
        : mentions.references(table, column).stream().anyMatch(reference -> reference.size() > 1);
  }

  private static String value(TrackedTable tracking, String column) {
    String name = Quote.identifier(column);
    return tracking.wallTimeColumns().contains(column)
        ? "timezone(%s, h.%s) AS %2$s".formatted(Quote.literal(tracking.options().timeZone()), name)
        : "h." + name;
  }

  private void replace(
      TableReference table, Relation relation, List<String> columns, List<String> versionColumns) {
    TrackedTable tracking = relation.ownTracking().orElseThrow();
    VersionColumns versions = tracking.versions();
    SystemTimeClause clause = table.clause().orElseThrow();
    List<String> texts = new ArrayList<>();
    List<String> names = new ArrayList<>();
    String text =
        "SELECT "
            + Stream.concat(columns.stream(), versionColumns.stream())
                .map(column -> value(tracking, column))
                .collect(joining(", "))
            + " FROM (SELECT";
    for (Span time : clause.times()) {
      // A subquery converts the time once rather than for each row, but hides it from the planner.
      // An adopted history needs that: pruning all its partitions would drop the purge check.
      boolean constant =
          versions.fromType().hasZone()
              && !tracking.adopted()
              && PastRead.isInstantConstant(tokens, time);
      texts.add(
          text
              + (names.isEmpty() ? " " : ", ")
              + (constant ? "(" : "(SELECT ")
              + versions.beforeTime());
      names.add("period.t" + (names.size() + 1));
      text = versions.afterTime() + ") AS t" + names.size();
    }
    String condition =
        new PeriodPredicate(versions.starts("h."), versions.closed("h."), versions.ends("h."))
                .sql(clause.period(), names)
            + versions.isNoDeletion("h.").map(live -> " AND " + live).orElse("")
            + notPurged(tracking, clause.period(), names)
            + loaded(tracking, names);
    texts.add(
        text
            + (names.isEmpty() ? "" : ",")
            + " NOT EXISTS (SELECT %sFROM %s WHERE false) AS permitted) AS period, %s AS h WHERE period.permitted AND %s"
                .formatted(
                    relation.readable() ? "" : Subquery.list("", columns.stream()) + " ",
                    // As the user wrote it, so that a name off the search_path still fails.
                    table.name(),
                    tracking.history(),
                    condition));
    Subquery.replace(tokens, scope, table, texts, splice);
  }

  private static String notPurged(TrackedTable tracking, Period period, List<String> times) {
    return times.isEmpty()
        ? ""
        : NOT_PURGED.formatted(
            tracking.versions().fromInstant("p.before"),
            Quote.literal(tracking.history().toString()),
            period == Period.BETWEEN_SYMMETRIC
                ? "LEAST(" + String.join(", ", times) + ")"
                : times.get(0));
  }

  /** A period that goes on beyond a load has every version that was made. */
  private static String loaded(TrackedTable tracking, List<String> times) {
    if (!tracking.traits().contains(TrackedTable.Trait.PARTLY_LOADED)) {
      return "";
    }
    return LOADED.formatted(
        Quote.literal(tracking.source().toString()),
        Quote.literal(tracking.history().toString()),
        times.isEmpty()
            ? "NULL"
            : tracking.versions().toInstant("GREATEST(" + String.join(", ", times) + ")"));
  }

  private TrackedTable tracking(TableReference table) throws HindsightException {
    TrackedTable tracking = facts.history(table.name());
    Relation relation = facts.relation(table.name());
    if (table.only() && relation.hasChildren()) {
      throw Problem.NOT_SUPPORTED.because(
          "the history of " + relation.name() + " does not tell its own rows from its children's",
          "Leave ONLY out.");
    }
    if (relation.rowSecurity() && (tracking.adopted() || tracking.accessChanged())) {
      throw Problem.NOT_PERMITTED.because(
          "the row-level security of "
              + relation.name()
              + " is not in force on "
              + tracking.history(),
          tracking.adopted()
              ? "Read its past as a role that no policy binds, or track it in a new history_table."
              : "Try again outside a transaction on the primary, where Hindsight copies policies.");
    }
    return tracking;
  }
}
