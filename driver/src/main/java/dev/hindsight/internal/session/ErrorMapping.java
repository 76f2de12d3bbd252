package dev.hindsight.internal.session;

import dev.hindsight.internal.lexer.Lexer;
import dev.hindsight.internal.lexer.Token;
import dev.hindsight.internal.outline.Write;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.plan.capture.ReplyForm;
import dev.hindsight.internal.splice.Rewrite;
import java.util.List;
import java.util.OptionalInt;

/**
 * Words an error or notice that PostgreSQL sent about a plan's SQL in terms of the client's own
 * statement. Offsets count chars from the statement's start; a front end converts them from and to
 * PostgreSQL's positions.
 *
 * @param terminator the semicolon that was sent behind the statement, or nothing
 */
public record ErrorMapping(Plan plan, String terminator) {
  /** The two parts of an error that can differ. */
  public record Wording(String message, OptionalInt offset) {}

  public Wording inClientTerms(Wording sent) {
    String message = sent.message();
    if (sent.offset().isEmpty()) {
      return plan.reply() == ReplyForm.COUNT_AS_ROW && message.startsWith("cannot execute SELECT ")
          ? new Wording(message.replace("SELECT", verb()), sent.offset())
          : sent;
    }
    String written = plan.sql().original() + terminator;
    Rewrite.Origin origin = plan.sql().origin(sent.offset().getAsInt());
    int offset = Math.min(origin.offset(), written.length());
    if (!origin.generated() || !message.startsWith("syntax error at")) {
      return new Wording(message, OptionalInt.of(offset));
    }
    // The statement broke off, and what Hindsight added took the blame for the token after it.
    String rest = written.substring(offset);
    List<Token> tokens = Lexer.tokenize(rest, plan.outline().tokens().dialect());
    if (tokens.isEmpty()) {
      return new Wording("syntax error at end of input", OptionalInt.of(written.length()));
    }
    Token next = tokens.get(0);
    return new Wording(
        "syntax error at or near \"" + rest.substring(next.start(), next.end()) + '"',
        OptionalInt.of(offset + next.start()));
  }

  /** DELETE HISTORY is the one such statement whose outline has no write. */
  private String verb() {
    List<Write> writes = plan.outline().writes();
    return writes.isEmpty() ? "DELETE" : writes.get(writes.size() - 1).verb().name();
  }
}
