package dev.hindsight.internal.pgwire.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Lexer;
import dev.hindsight.internal.lexer.Token;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.pgwire.message.Diagnostic;
import dev.hindsight.internal.pgwire.message.FrontendMessage;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.plan.capture.ReplyForm;
import dev.hindsight.internal.splice.Rewrite;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A plan's SQL as it goes to PostgreSQL, and the way back from there to the client's text and
 * columns.
 *
 * @param written the client's statement, of which the plan's outline may be an expansion
 */
record PlannedText(Outline written, Plan plan, TextSettings settings) {
  ByteBuf encode() throws HindsightException {
    settings.checkReadsAlike(plan.sql().original(), tokens().dialect());
    return settings.encoding().encode(text());
  }

  /** Whether the rows of what is sent, if it has any, are the client's. */
  boolean showsRows() {
    return plan.reply() == ReplyForm.SAME || plan.reply() == ReplyForm.EXTRA_COLUMN;
  }

  Answer answer(Pipeline pipeline) {
    Answer answer = new Answer(pipeline);
    return plan.sql().isChanged() ? answer.shapedBy(plan).reworded(this::inClientTerms) : answer;
  }

  /** A Bind's result formats. No code and one code stand for every column; more must match them. */
  ByteBuf formats(FrontendMessage.Bind bind) {
    ByteBuf formats = bind.formats();
    if (bind.missing() > 0 || plan.reply() == ReplyForm.SAME) {
      return formats;
    }
    if (plan.reply() != ReplyForm.EXTRA_COLUMN) {
      return FrontendMessage.NONE;
    }
    int count = formats.getUnsignedShort(formats.readerIndex());
    return count < 2
        ? formats
        : Unpooled.buffer().writeBytes(formats.duplicate()).writeShort(0).setShort(0, count + 1);
  }

  /** Like {@link #inClientTerms}, and with the client's name for the stand-in. */
  UnaryOperator<Diagnostic> renaming(String standIn, String name) {
    return diagnostic -> inClientTerms(ParsedStatement.renamed(diagnostic, standIn, name));
  }

  /** PostgreSQL counts code points from 1. */
  Diagnostic inClientTerms(Diagnostic diagnostic) {
    String said = diagnostic.get(Diagnostic.MESSAGE);
    if (plan.reply() == ReplyForm.COUNT_AS_ROW && said.startsWith("cannot execute SELECT ")) {
      return diagnostic.with(Diagnostic.MESSAGE, said.replace("SELECT", "DELETE"));
    }
    String position = diagnostic.get(Diagnostic.POSITION);
    if (position.isEmpty()) {
      return diagnostic;
    }
    String sent = text();
    int points = Math.min(Integer.parseInt(position) - 1, sent.codePointCount(0, sent.length()));
    Rewrite.Origin origin = plan.sql().origin(sent.offsetByCodePoints(0, points));
    String source = tokens().source();
    int offset = Math.min(tokens().start() + origin.offset(), source.length());
    Diagnostic moved = diagnostic;
    if (origin.generated() && said.startsWith("syntax error at")) {
      // The statement broke off, and what Hindsight added took the blame for the token after it.
      String rest = source.substring(offset, Math.min(tokens().end() + 1, source.length()));
      List<Token> next = Lexer.tokenize(rest, tokens().dialect());
      offset += next.isEmpty() ? rest.length() : next.get(0).start();
      String message =
          next.isEmpty()
              ? "syntax error at end of input"
              : "syntax error at or near \""
                  + rest.substring(next.get(0).start(), next.get(0).end())
                  + '"';
      byte[] bytes = message.getBytes(settings.encoding().charset());
      moved = diagnostic.with(Diagnostic.MESSAGE, new String(bytes, ISO_8859_1));
    }
    return moved.with(Diagnostic.POSITION, String.valueOf(source.codePointCount(0, offset) + 1));
  }

  /** With its semicolon, which a syntax error may name. */
  private String text() {
    return plan.sql().text() + (tokens().end() < tokens().source().length() ? ";" : "");
  }

  private Tokens tokens() {
    return written.tokens();
  }
}
