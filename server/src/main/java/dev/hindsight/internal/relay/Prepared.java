package dev.hindsight.internal.relay;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.Write;
import dev.hindsight.internal.pgwire.Encoding;
import dev.hindsight.internal.pgwire.Frontend;
import dev.hindsight.internal.pgwire.Frontend.Target;
import dev.hindsight.internal.pgwire.Step.Awaited;
import dev.hindsight.internal.pgwire.Step.Outcome;
import dev.hindsight.internal.pgwire.Step.Request;
import dev.hindsight.internal.plan.Plan;
import io.netty.buffer.ByteBuf;
import java.lang.ref.SoftReference;
import org.jspecify.annotations.Nullable;

/**
 * A statement that the client has parsed. PostgreSQL holds it under the client's name, as it was
 * written if that is possible, and describes it from there. A plan that changes its text runs from
 * a second statement, the stand-in.
 */
final class Prepared {
  /** Roughly the heap that one takes besides its text. */
  private static final int OVERHEAD = 300;

  private final String name;
  private final String standIn;
  private final ByteBuf text;
  private final Encoding encoding;
  private final Dialect dialect;
  private final @Nullable Plan described;
  private final boolean streams;

  /** An outline is many times the size of its text, and a client may keep thousands. */
  private SoftReference<Outline> outline;

  private volatile ByteBuf types;
  private @Nullable ByteBuf standInText;
  private @Nullable Awaited lastBind;
  private boolean hasStandIn;

  /** The plan is that of the text which PostgreSQL holds, if that is not the client's. */
  Prepared(
      Frontend.Parse parse,
      long number,
      TextSettings settings,
      Outline outline,
      @Nullable Plan described) {
    this.name = parse.name();
    this.standIn = WireBackend.RESERVED + (name.isEmpty() ? "unnamed" : number);
    this.text = parse.text();
    this.encoding = settings.encoding();
    this.dialect = settings.dialect();
    this.outline = new SoftReference<>(outline);
    this.described = described;
    this.types = parse.types();
    this.streams =
        outline.command().isEmpty()
            && (described == null || described.reply() == Plan.Reply.SAME)
            && outline.writes().stream()
                .noneMatch(
                    write ->
                        write.position() == Write.Position.STATEMENT
                            && write.returning().isPresent());
  }

  int weight() {
    return OVERHEAD + text.readableBytes();
  }

  /** Whether the end of a Bind, where the result's formats are, never needs a change. */
  boolean streams() {
    return streams;
  }

  Outline outline() throws HindsightException {
    Outline known = outline.get();
    if (known == null) {
      known = Outlines.ofParse(encoding.decode(text), dialect);
      outline = new SoftReference<>(known);
    }
    return known;
  }

  void checkRewritable() throws HindsightException {
    encoding.checkRewritable(text);
  }

  /** The stand-in must take the types that the client was told, whatever has changed since. */
  Answer description(Pipeline pipeline) {
    Answer answer = new Answer(pipeline).tellingParameterTypes(told -> types = told);
    return described == null ? answer : answer.shapedBy(described);
  }

  /** Makes the stand-in hold the text, and gives its name. */
  String standIn(ByteBuf sql, Pipeline pipeline, Answer hidden) {
    if (!sql.equals(standInText) || lastBind == null || lastBind.outcome() == Outcome.FAILED) {
      // Fails as the client's Bind would: if its statement is gone, or now has other columns.
      pipeline.send(
          Request.DESCRIBE, new Frontend.Describe(Target.STATEMENT, name), pipeline.hidden());
      hasStandIn = true;
      closeStandIn(pipeline);
      pipeline.send(Request.PARSE, new Frontend.Parse(standIn, sql, types), hidden);
      standInText = sql;
    }
    return standIn;
  }

  void boundStandIn(Awaited bind) {
    lastBind = bind;
  }

  /** Has the next Bind ask PostgreSQL whether the statement is still there. */
  void doubt() {
    lastBind = null;
  }

  void closeStandIn(Pipeline pipeline) {
    doubt();
    if (hasStandIn) {
      pipeline.send(
          Request.CLOSE, new Frontend.Close(Target.STATEMENT, standIn), pipeline.hidden());
    }
  }
}
