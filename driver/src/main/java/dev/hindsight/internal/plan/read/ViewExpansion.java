package dev.hindsight.internal.plan.read;

import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.catalog.StatementFacts;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.Scope;
import dev.hindsight.internal.outline.TableReference;
import dev.hindsight.internal.splice.Splice;
import dev.hindsight.internal.syntax.Period;
import java.util.List;

/**
 * A view's past is its present query over the past of its tables, so the query takes the view's
 * place.
 */
final class ViewExpansion {
  private static final String CLAUSE = " FOR SYSTEM_TIME AS OF (SELECT t1 FROM hindsight_period)";

  private ViewExpansion() {}

  /**
   * Moves a view's clause to each tracked table in it. Gives warnings for what it reads in the
   * present.
   */
  static List<String> expand(
      Outline outline, Scope scope, TableReference view, StatementFacts facts, Splice splice)
      throws HindsightException {
    if (view.clause().orElseThrow().period() != Period.AS_OF) {
      throw Problem.NOT_SUPPORTED.because(
          "the view "
              + view.name()
              + " has no versions of its own, so it can be read only AS OF a time",
          "Use AS OF, or put the clause on the tables under it.");
    }
    Tokens query = Tokens.of(query(outline, view, facts), outline.tokens().dialect());
    Splice clauses = new Splice(query);
    for (TableReference table : Outline.of(query).tables()) {
      if (facts.structure(view.name()).pastReads().contains(table.name())) {
        clauses.insertAfter(table.span().to() - 1, CLAUSE);
      }
    }
    String past = clauses.apply().text();
    replace(
        outline,
        scope,
        view,
        facts,
        List.of(
            "WITH hindsight_period AS (SELECT (", ") AS t1) SELECT * FROM (" + past + ") AS past"),
        splice);
    return AsOfSetting.presentReadWarnings(Outline.of(Tokens.of(past, query.dialect())), facts);
  }

  /**
   * Under {@code hindsight.as_of} the view's query needs no clauses: the next expansion adds them.
   */
  static void inline(
      Outline outline, Scope scope, TableReference view, StatementFacts facts, Splice splice)
      throws HindsightException {
    replace(outline, scope, view, facts, List.of(query(outline, view, facts)), splice);
  }

  private static String query(Outline outline, TableReference view, StatementFacts facts) {
    return outline
        .tokens()
        .dialect()
        .escapeOperators(facts.structure(view.name()).query().orElseThrow());
  }

  private static void replace(
      Outline outline,
      Scope scope,
      TableReference view,
      StatementFacts facts,
      List<String> texts,
      Splice splice)
      throws HindsightException {
    Relation relation = facts.relation(view.name());
    if (!relation.readable()) {
      throw Problem.NOT_PERMITTED.because(
          "permission denied for view " + relation.name(),
          "Reading its past takes SELECT on the view and on the tables under it.");
    }
    Subquery.replace(outline.tokens(), scope, view, texts, splice);
    new StarExpansion(outline.tokens(), scope, new ColumnMentions(outline, scope), splice)
        .dropSchema(view, relation.name().parts().get(0), false);
  }
}
