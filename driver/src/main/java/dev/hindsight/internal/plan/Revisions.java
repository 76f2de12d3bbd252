package dev.hindsight.internal.plan;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Refusals;
import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.catalog.Tracking;
import dev.hindsight.internal.catalog.VersionColumns;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.history.Calls;
import dev.hindsight.internal.history.Template;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.splice.Splice;
import dev.hindsight.internal.syntax.Revision;
import java.util.List;
import java.util.Set;

/** Spells RESTORE TABLE, DELETE HISTORY and ERASE HISTORY out in SQL that PostgreSQL runs. */
final class Revisions {
  /** A live row counts too, as the settings may have left its latest values unrecorded. */
  private static final String ERASE =
      """
      SELECT * FROM ${function}(ARRAY(
        SELECT DISTINCT ROW(${key})::${key_type}
        FROM (SELECT ${history_columns} FROM ${history} UNION ALL SELECT ${live_columns} FROM ${table}) AS ${alias}
        WHERE (""";

  private final Tokens tokens;
  private final Revision revision;
  private final Facts facts;

  Revisions(Tokens tokens, Revision revision, Facts facts) {
    this.tokens = tokens;
    this.revision = revision;
    this.facts = facts;
  }

  void expand(Splice splice, Set<String> warnings) throws HindsightException {
    Tracking table = facts.history(revision.table());
    table.requireWorking();
    if (facts.inPast()) {
      throw Refusals.inPast("run " + revision.action());
    }
    if (revision.action() != Revision.Action.RESTORE && !table.repairable()) {
      throw Problem.NOT_PERMITTED.because(
          "must be owner of table " + table.source() + " to run " + revision.action(),
          "Run the statement as its owner, or as a member of that role.");
    }
    if (revision.action() == Revision.Action.RESTORE
        && revision.dryRun()
        && facts.relation(revision.table()).references().stream()
            .anyMatch(reference -> reference.onDelete() != Relation.Action.NONE)) {
      warnings.add(
          "deleting a row of "
              + table.source()
              + " also changes those that refer to it, which DRY RUN does not show");
    }
    splice.replaceAround(
        tokens.all(),
        revision.expressions(),
        switch (revision.action()) {
          case RESTORE -> new Restore(revision, facts, tokens.dialect()).texts();
          case PURGE -> purge(table);
          case ERASE -> erase(table);
        });
  }

  private static List<String> purge(Tracking table) {
    VersionColumns versions = table.versions();
    return List.of(
        "SELECT %s(%s) FROM (SELECT %s"
            .formatted(
                Calls.purgeFunction(table.id()), versions.toInstant("t1"), versions.beforeTime()),
        versions.afterTime() + " AS t1) AS given");
  }

  private List<String> erase(Tracking table) {
    List<Column> stored = facts.structure(revision.table()).historyColumns();
    return List.of(
        new Template()
            .with("function", Calls.eraseFunction(table.id()))
            .with("key", String.join(", ", Comparison.keyParts(table, tokens.dialect())))
            .with("key_type", Calls.keyType(table.id()))
            .with("history_columns", stored.stream().map(Column::quoted).collect(joining(", ")))
            .with(
                "live_columns",
                stored.stream()
                    .map(
                        column ->
                            table.columns().contains(column.name()) ? column.quoted() : "NULL")
                    .collect(joining(", ")))
            .with("history", table.history())
            .with("table", revision.table())
            .with("alias", Quote.identifier(revision.table().last()))
            .fill(ERASE),
        ")), dry_run => " + revision.dryRun() + ")");
  }
}
