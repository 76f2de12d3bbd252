package dev.hindsight.internal.plan;

import com.google.common.collect.Sets;
import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.Scope;
import dev.hindsight.internal.outline.TableReference;
import dev.hindsight.internal.splice.Rewrite;
import dev.hindsight.internal.splice.Splice;
import dev.hindsight.internal.syntax.DmlCommand;
import dev.hindsight.internal.syntax.Period;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A statement spelled out in simpler terms, which is then planned in its place. RESTORE, DIFF,
 * views and {@code hindsight.as_of} all come down to ordinary writes and AS OF, so those alone know
 * about keys, rights and purges. An expansion may need another, with facts about the tables that it
 * brought in.
 *
 * @param captured the tracking ids of the tables whose keys it stashes by itself
 * @param counts whether its one row holds what the client takes for a count
 */
public record Expansion(
    Rewrite sql, Outline outline, Set<Integer> captured, boolean counts, Set<String> warnings) {
  /** Takes the next step, if there is one. A pure function of its arguments. */
  public static Optional<Expansion> of(Outline outline, StatementFacts facts)
      throws HindsightException {
    Splice splice = new Splice(outline.tokens());
    Optional<DmlCommand> revision = outline.dmlCommand();
    Set<String> warnings = new TreeSet<>();
    if (revision.isPresent()) {
      new DmlCommands(outline.tokens(), revision.get(), facts).expand(splice, warnings);
    } else if (facts.inPast() || !facts.structures().isEmpty()) {
      expandTables(outline, facts, splice, warnings);
    }
    Rewrite sql = splice.apply();
    if (!sql.isChanged()) {
      return Optional.empty();
    }
    DmlCommand.Action action = revision.map(DmlCommand::action).orElse(null);
    return Optional.of(
        new Expansion(
            sql,
            Outline.of(Tokens.of(sql.text(), outline.tokens().dialect())),
            action == DmlCommand.Action.ERASE
                ? Set.of(facts.history(revision.orElseThrow().table()).id())
                : Set.of(),
            action == DmlCommand.Action.PURGE,
            warnings));
  }

  /**
   * Whether expanding the statement may depend on how this relation, whose past it reads, is built.
   */
  public static boolean needsStructure(Outline outline, Relation relation) {
    if (relation.ownTracking().isEmpty()) {
      return relation.isView();
    }
    Tokens tokens = outline.tokens();
    return outline.dmlCommand().isPresent()
        || outline.tag() == CommandTag.COPY
        || IntStream.range(0, tokens.size())
            .anyMatch(i -> tokens.is(i, "group", "by") || tokens.is(i, "system_time", "diff"));
  }

  /** The plan of the expanded statement, as a plan of the original. */
  public Plan around(Plan plan) {
    return new Plan(
        plan.outline(),
        plan.sql().after(sql),
        counts ? Plan.Reply.COUNT_AS_ROW : plan.reply(),
        Set.copyOf(Sets.union(captured, plan.captured())),
        plan.counterCheck(),
        plan.defers(),
        plan.standalone(),
        plan.migrates(),
        plan.inPast(),
        plan.pastReads(),
        Stream.concat(warnings.stream(), plan.warnings().stream()).distinct().toList());
  }

  private static void expandTables(
      Outline outline, StatementFacts facts, Splice splice, Set<String> warnings)
      throws HindsightException {
    for (Scope scope : outline.scopes()) {
      if (facts.inPast() && !outline.storesQuery()) {
        new AsOfSetting(outline, scope, facts).expand(splice);
      }
      for (TableReference table : scope.temporalTables()) {
        if (facts.isViewOfHistories(table.name())) {
          warnings.addAll(ViewExpansion.expand(outline, scope, table, facts, splice));
        } else if (table.clause().orElseThrow().period() == Period.DIFF) {
          KeyedDiff.expandDiff(outline, scope, table, facts, splice);
        }
      }
    }
    // Last and by itself, because it edits text that the steps above may replace.
    if (!splice.apply().isChanged()) {
      for (Scope scope : outline.scopes()) {
        new GroupByKeys(outline, scope, facts).complete(splice);
      }
    }
  }
}
