package dev.hindsight.internal.pgwire.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.pgwire.message.Diagnostic;
import dev.hindsight.internal.pgwire.message.FrontendMessage;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.plan.capture.ReplyForm;
import dev.hindsight.internal.session.ErrorMapping;
import dev.hindsight.internal.session.ErrorMapping.Wording;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.OptionalInt;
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
    return plan.sql().isChanged() ? answer.following(plan).reworded(this::inClientTerms) : answer;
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

  /** Like {@link #inClientTerms}, and with the client's name for the rewritten statement. */
  UnaryOperator<Diagnostic> renaming(String rewritten, String name) {
    return diagnostic -> inClientTerms(ParsedStatement.renamed(diagnostic, rewritten, name));
  }

  /** PostgreSQL counts code points from 1. */
  Diagnostic inClientTerms(Diagnostic diagnostic) {
    String position = diagnostic.get(Diagnostic.POSITION);
    Wording sent =
        new Wording(
            diagnostic.get(Diagnostic.MESSAGE),
            position.isEmpty()
                ? OptionalInt.empty()
                : OptionalInt.of(offset(Integer.parseInt(position))));
    Wording wording = new ErrorMapping(plan, terminator()).inClientTerms(sent);
    Diagnostic mapped = diagnostic;
    if (!wording.message().equals(sent.message())) {
      byte[] bytes = wording.message().getBytes(settings.encoding().charset());
      mapped = mapped.with(Diagnostic.MESSAGE, new String(bytes, ISO_8859_1));
    }
    if (wording.offset().isEmpty()) {
      return mapped;
    }
    String source = tokens().source();
    int offset = Math.min(tokens().start() + wording.offset().getAsInt(), source.length());
    return mapped.with(Diagnostic.POSITION, String.valueOf(source.codePointCount(0, offset) + 1));
  }

  private int offset(int position) {
    String sent = text();
    return sent.offsetByCodePoints(
        0, Math.min(position - 1, sent.codePointCount(0, sent.length())));
  }

  private String text() {
    return plan.sql().text() + terminator();
  }

  /** The statement's semicolon, which a syntax error may name. */
  private String terminator() {
    return tokens().end() < tokens().source().length() ? ";" : "";
  }

  private Tokens tokens() {
    return written.tokens();
  }
}
