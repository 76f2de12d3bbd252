package dev.hindsight.internal.plan;

import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Write;
import dev.hindsight.internal.outline.Write.Position;
import dev.hindsight.internal.plan.Plan.Reply;
import dev.hindsight.internal.splice.Splice;
import java.util.Optional;

/** Has a write evaluate a condition, which is always true, once for each row that it writes. */
final class Returning {
  private final Tokens tokens;
  private final ReplyNeeds request;
  private final Splice splice;

  Returning(Tokens tokens, ReplyNeeds request, Splice splice) {
    this.tokens = tokens;
    this.request = request;
    this.splice = splice;
  }

  boolean canAdd(Write write) {
    return !mustKeepColumns(write) || carrier(write).isPresent() || ownStar(write).isPresent();
  }

  /**
   * @param repeats a condition that is true where the row is the one that was noted last
   * @param fewRows whether a row for each written one is too little to be worth counting away
   */
  Reply add(Write write, String note, String repeats, boolean fewRows) {
    int last = write.span().to() - 1;
    if (mustKeepColumns(write)) {
      embed(write, note, repeats);
      return Reply.SAME;
    }
    boolean toClient = write.position() == Position.STATEMENT;
    if (write.returning().isPresent() || (toClient && request.generatedKeys().isPresent())) {
      String list =
          write.returning().isPresent()
              ? ""
              : " RETURNING " + request.generatedKeys().orElseThrow();
      splice.insertAfter(last, list + ", " + note + " AS hindsight_noted");
      return toClient ? Reply.EXTRA_COLUMN : Reply.SAME;
    }
    splice.insertAfter(last, " RETURNING " + note);
    if (!toClient) {
      return Reply.SAME;
    }
    if (request.byTag() || fewRows) {
      return Reply.EXTRA_ROWS;
    }
    // Counting in the database keeps a row for each written one off the wire. The user's own WITH
    // entries stay at the top level, where PostgreSQL wants those that write.
    splice.insertBefore(
        write.span().from(),
        (CommandTag.of(tokens) == CommandTag.WITH ? ", " : "WITH ") + "hindsight_written AS (");
    splice.insertAfter(last, ") SELECT count(*) FROM hindsight_written");
    return Reply.COUNT_AS_ROW;
  }

  /** Other SQL reads a nested write's columns, perhaps by a star, so none can be added. */
  private static boolean mustKeepColumns(Write write) {
    return write.position() == Position.NESTED && write.returning().isPresent();
  }

  /** A scalar subquery has the name, type and value of its one entry, and has room for a WHERE. */
  private void embed(Write write, String note, String repeats) {
    Optional<Span> entry = carrier(write);
    if (entry.isPresent()) {
      splice.insertBefore(entry.get().from(), "(SELECT ");
      splice.insertAfter(entry.get().to() - 1, " WHERE " + note + ")");
      return;
    }
    // The row is expanded by evaluating this once a column, and the watch counts the keys.
    splice.replace(
        ownStar(write).orElseThrow(),
        "(CASE WHEN "
            + repeats
            + " OR "
            + note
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
