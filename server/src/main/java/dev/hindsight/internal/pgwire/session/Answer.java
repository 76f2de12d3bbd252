package dev.hindsight.internal.pgwire.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.pgwire.message.BackendMessageType;
import dev.hindsight.internal.pgwire.message.Diagnostic;
import dev.hindsight.internal.pgwire.message.FieldReader;
import dev.hindsight.internal.pgwire.message.MessageBuilder;
import dev.hindsight.internal.pgwire.message.ReplyStep;
import dev.hindsight.internal.pgwire.message.ReplyStep.Handling;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.plan.capture.ReplyForm;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Turns PostgreSQL's answer to what was sent into the answer to what the client wrote. It is set up
 * before its request is sent, and from then on belongs to the event loop.
 */
final class Answer implements ReplyStep.Reader {
  /** A longer error or notice passes unread. */
  private static final int DIAGNOSTIC_LIMIT = 1 << 20;

  /** What follows a column's name in a RowDescription. */
  private static final int COLUMN_FACTS = 18;

  private final Pipeline pipeline;
  private ReplyForm reply = ReplyForm.SAME;
  private @Nullable UnaryOperator<Diagnostic> rewording;
  private @Nullable Consumer<ByteBuf> parameterTypes;
  private @Nullable String tag;
  private @Nullable Problem unwantedWarning;
  private @Nullable ByteBuf held;
  private @Nullable ByteBuf warning;
  private boolean simple;
  private boolean hidden;
  private boolean holdsEnd;

  Answer(Pipeline pipeline) {
    this.pipeline = pipeline;
  }

  /** The request is Hindsight's, but its failure is the client's. */
  Answer hidden() {
    hidden = true;
    return this;
  }

  /** It answers a Query, where a statement without rows gets no NoData. */
  Answer simple() {
    simple = true;
    return this;
  }

  Answer following(Plan plan) {
    reply = plan.reply();
    // Writes are planned to keep their own tags, which leaves DELETE HISTORY.
    tag = reply == ReplyForm.COUNT_AS_ROW ? "DELETE" : null;
    return this;
  }

  /** Gives it the tag of one of Hindsight's commands that have no rows, such as ALTER TABLE. */
  Answer taggedAs(Outline command) {
    tag = CommandTag.asTyped(command.tokens(), 2);
    return this;
  }

  /** The function sees the fields with one character for each byte. */
  Answer reworded(UnaryOperator<Diagnostic> function) {
    rewording = function;
    return this;
  }

  Answer tellingParameterTypes(Consumer<ByteBuf> consumer) {
    parameterTypes = consumer;
    return this;
  }

  void dropWarning(Problem problem) {
    unwantedWarning = problem;
  }

  /** It comes just before the tag or the error. */
  void addWarning(Problem problem, String message) {
    warning =
        Diagnostic.of("WARNING", problem, message).encode(BackendMessageType.NOTICE, ISO_8859_1);
  }

  /** Keeps back the message that says that the statement succeeded, until that is sure. */
  void holdEnd() {
    holdsEnd = true;
  }

  void release() {
    if (held != null) {
      pipeline.sendToClient(held);
      held = null;
    }
  }

  boolean holdsEnd() {
    return holdsEnd;
  }

  boolean isSimple() {
    return simple;
  }

  @Override
  public Handling handling(byte type, int length) {
    if (type == BackendMessageType.READY_FOR_QUERY) {
      return Handling.READ;
    }
    if (type == BackendMessageType.ERROR) {
      if (length <= DIAGNOSTIC_LIMIT) {
        return Handling.READ;
      }
      pipeline.failed(
          new ServerError(Diagnostic.of("ERROR", Problem.INTERNAL_ERROR, "a very long error")));
      return Handling.FORWARD;
    }
    if (hidden) {
      return Handling.DROP;
    }
    pipeline.shown();
    return switch (type) {
      case BackendMessageType.DATA_ROW ->
          switch (reply) {
            case SAME -> Handling.FORWARD;
            case EXTRA_COLUMN -> Handling.TRIM;
            case EXTRA_ROWS -> Handling.DROP;
            case COUNT_AS_ROW -> Handling.READ;
          };
      case BackendMessageType.ROW_DESCRIPTION -> readIf(reply != ReplyForm.SAME);
      case BackendMessageType.PARAMETER_DESCRIPTION -> readIf(parameterTypes != null);
      case BackendMessageType.NOTICE ->
          readIf((rewording != null || unwantedWarning != null) && length <= DIAGNOSTIC_LIMIT);
      case BackendMessageType.COMMAND_COMPLETE,
          BackendMessageType.EMPTY_QUERY,
          BackendMessageType.PORTAL_SUSPENDED ->
          readIf(holdsEnd || tag != null);
      default -> Handling.FORWARD;
    };
  }

  @Override
  public @Nullable ByteBuf read(byte type, ByteBuf body) {
    switch (type) {
      case BackendMessageType.READY_FOR_QUERY ->
          pipeline.ready((byte) new FieldReader(body).int8());
      case BackendMessageType.ERROR, BackendMessageType.NOTICE -> {
        ByteBuf shown = diagnostic(type, body);
        return shown == null
                || (type == BackendMessageType.ERROR
                    && !Diagnostic.decode(body, ISO_8859_1).isFatal()
                    && pipeline.withholds(shown))
            ? null
            : afterWarning(shown);
      }
      case BackendMessageType.ROW_DESCRIPTION -> {
        if (reply == ReplyForm.EXTRA_COLUMN) {
          return withoutLastColumn(body);
        }
        return simple ? null : new MessageBuilder(BackendMessageType.NO_DATA).build();
      }
      case BackendMessageType.PARAMETER_DESCRIPTION -> {
        if (parameterTypes != null) {
          parameterTypes.accept(body);
        }
        return MessageBuilder.of(type, body);
      }
      case BackendMessageType.DATA_ROW -> {
        FieldReader row = new FieldReader(body);
        row.int16();
        tag += " " + row.bytes(row.int32()).toString(ISO_8859_1);
      }
      default -> {
        ByteBuf end =
            tag == null
                ? MessageBuilder.of(type, body)
                : new MessageBuilder(BackendMessageType.COMMAND_COMPLETE).name(tag).build();
        if (!holdsEnd) {
          return end;
        }
        held = afterWarning(end);
      }
    }
    return null;
  }

  private @Nullable ByteBuf diagnostic(byte type, ByteBuf body) {
    Diagnostic diagnostic = Diagnostic.decode(body, ISO_8859_1);
    if (type == BackendMessageType.ERROR) {
      pipeline.failed(new ServerError(diagnostic));
    } else if (unwantedWarning != null && diagnostic.is(unwantedWarning)) {
      return null;
    }
    return rewording == null
        ? MessageBuilder.of(type, body)
        : rewording.apply(diagnostic).encode(type, ISO_8859_1);
  }

  private ByteBuf afterWarning(ByteBuf message) {
    ByteBuf both = warning == null ? message : Unpooled.copiedBuffer(warning, message);
    warning = null;
    return both;
  }

  private static ByteBuf withoutLastColumn(ByteBuf description) {
    FieldReader columns = new FieldReader(description);
    int kept = columns.int16() - 1;
    MessageBuilder shorter = new MessageBuilder(BackendMessageType.ROW_DESCRIPTION).int16(kept);
    for (int i = 0; i < kept; i++) {
      shorter.text(columns.text()).bytes(columns.bytes(COLUMN_FACTS));
    }
    return shorter.build();
  }

  private static Handling readIf(boolean wanted) {
    return wanted ? Handling.READ : Handling.FORWARD;
  }
}
