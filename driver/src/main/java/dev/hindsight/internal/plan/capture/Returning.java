package dev.hindsight.internal.plan.capture;

import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Write;
import dev.hindsight.internal.outline.Write.Position;
import dev.hindsight.internal.splice.Splice;
import java.util.Optional;

/** Has a write evaluate a condition, which is always true, once for each row that it writes. */
final class Returning {
  private final Tokens tokens;
  private final ReplyNeeds needs;
  private final Splice splice;

  Returning(Tokens tokens, ReplyNeeds needs, Splice splice) {
    this.tokens = tokens;
    this.needs = needs;
    this.splice = splice;
  }

  boolean canAdd(Write write) {
    return !mustKeepColumns(write) || carrier(write).isPresent() || ownStar(write).isPresent();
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
        .findFirst();
  }

  /** A star that stands for the target's columns alone. */
  private Optional<Span> ownStar(Write write) {
    return write.scope().stars().stream()
        .filter(
            star ->
                star.size() == 1
                    ? write.scope().items().size() == 1
                    : tokens.get(star.to() - 3).value().equals(write.target().exposedName()))
        .findFirst();
  }
}
