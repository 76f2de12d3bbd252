package dev.hindsight.internal.plan.capture;

import dev.hindsight.internal.catalog.Routines;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.QueryStart;
import dev.hindsight.internal.outline.TableReference;
import dev.hindsight.internal.outline.Write;
import dev.hindsight.internal.outline.Write.Position;
import dev.hindsight.internal.splice.Splice;
import java.util.Optional;
import java.util.Set;

/** Has a write evaluate a condition, which is always true, once for each row that it writes. */
final class Returning {
  private final Tokens tokens;
  private final ReplyNeeds needs;
  private final Set<String> ofManyRows;
  private final Splice splice;

  Returning(Tokens tokens, ReplyNeeds needs, Routines routines, Splice splice) {
    this.ofManyRows = routines.ofManyRows();
    this.tokens = tokens;
    this.needs = needs;
    this.splice = splice;
  }

  /** Why the write cannot return keys, if it cannot. */
  Optional<String> obstacle(Write write) {
    if (mustKeepColumns(write) && carrier(write).isEmpty() && ownStar(write).isEmpty()) {
      return Optional.of("a write whose RETURNING * has no room for keys");
    }
    // Whether pgjdbc adds a RETURNING list to a MERGE depends on the first verb inside it.
    return write.verb() == Write.Verb.MERGE
            && write.position() == Position.STATEMENT
            && write.returning().isEmpty()
            && needs.generatedKeys().isPresent()
        ? Optional.of("a MERGE that was asked for generated keys")
        : Optional.empty();
  }

  /**
   * @param repeats a condition that is true where the row is the one that was captured last
   * @param fewRows whether it writes so few rows that returning them costs less than counting them
   *     in the database
   */
  ReplyForm add(Write write, String capture, String repeats, boolean fewRows) {
    int last = write.span().to() - 1;
    if (mustKeepColumns(write)) {
      embed(write, capture, repeats);
      return ReplyForm.SAME;
    }
    boolean toClient = write.position() == Position.STATEMENT;
    if (write.returning().isPresent() || (toClient && needs.generatedKeys().isPresent())) {
      String list =
          write.returning().isPresent() ? "" : " RETURNING " + needs.generatedKeys().orElseThrow();
      splice.insertAfter(last, list + ", " + capture + " AS hindsight_captured");
      return toClient ? ReplyForm.EXTRA_COLUMN : ReplyForm.SAME;
    }
    splice.insertAfter(last, " RETURNING " + capture);
    if (!toClient) {
      return ReplyForm.SAME;
    }
    if (needs.byTag() || fewRows) {
      return ReplyForm.EXTRA_ROWS;
    }
    // Counting in the database keeps a row for each written one off the wire. The user's own WITH
    // entries stay at the top level, where PostgreSQL wants those that write.
    splice.insertBefore(
        write.span().from(),
        (CommandTag.of(tokens) == CommandTag.WITH ? ", " : "WITH ") + "hindsight_written AS (");
    splice.insertAfter(last, ") SELECT count(*) FROM hindsight_written");
    return ReplyForm.COUNT_AS_ROW;
  }

  /** Other SQL reads a nested write's columns, perhaps by a star, so none can be added. */
  private static boolean mustKeepColumns(Write write) {
    return write.position() == Position.NESTED && write.returning().isPresent();
  }

  /**
   * Puts the capture in the WHERE of a scalar subquery around one entry, which keeps its name, type
   * and value.
   */
  private void embed(Write write, String capture, String repeats) {
    Optional<Span> entry = carrier(write);
    if (entry.isPresent()) {
      splice.insertBefore(entry.get().from(), "(SELECT ");
      splice.insertAfter(entry.get().to() - 1, " WHERE " + capture + ")");
      return;
    }
    // PostgreSQL evaluates this once for each column. The row-counter check counts the captured
    // keys, so a row must be captured only the first time.
    splice.replace(
        ownStar(write).orElseThrow(),
        "(CASE WHEN "
            + repeats
            + " OR "
            + capture
            + " THEN "
            + write.target().qualifier().orElseThrow()
            + ".* END).*");
  }

  private Optional<Span> carrier(Write write) {
    return tokens.split(write.returning().orElseThrow()).stream()
        .filter(entry -> !entry.isEmpty() && !tokens.is(entry.to() - 1, "*"))
        .filter(entry -> !worksOnManyRows(entry))
        .findFirst();
  }

  /** PostgreSQL refuses such a call in RETURNING, and would accept it in a subquery. */
  private boolean worksOnManyRows(Span entry) {
    int i = entry.from();
    while (i < entry.to()) {
      if (tokens.is(i + 1, "(") && ofManyRows.contains(tokens.get(i).value())) {
        return true;
      }
      i = tokens.is(i, "(") && QueryStart.opens(tokens, i) ? tokens.next(i) : i + 1;
    }
    return false;
  }

  /** A star that stands for the target's columns alone. */
  private Optional<Span> ownStar(Write write) {
    return write.scope().stars().stream()
        .filter(
            star ->
                star.size() == 1
                    ? write.scope().items().size() == 1
                    : isTarget(tokens.name(new Span(star.from(), star.to() - 2)), write.target()))
        .findFirst();
  }

  private static boolean isTarget(Name name, TableReference target) {
    return name.isQualified()
        ? target.alias().isEmpty() && name.equals(target.name())
        : name.last().equals(target.exposedName());
  }
}
