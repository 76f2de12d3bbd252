package dev.hindsight.internal.pgwire.session;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.pgwire.message.BackendMessageType;
import dev.hindsight.internal.pgwire.message.Diagnostic;
import dev.hindsight.internal.pgwire.message.FieldReader;
import dev.hindsight.internal.pgwire.message.FrontendMessage;
import dev.hindsight.internal.pgwire.message.FrontendMessage.Target;
import dev.hindsight.internal.pgwire.message.ReplyStep;
import dev.hindsight.internal.pgwire.message.ReplyStep.Handling;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * The names and types of a statement's columns. Clients keep those of a named statement, and rely
 * on PostgreSQL to refuse it if they change, which it does not for one that is parsed again.
 */
final class ResultColumns implements ReplyStep.Reader {
  private final Answer hidden;
  private volatile ByteBuf pattern = Unpooled.EMPTY_BUFFER;

  private ResultColumns(Answer hidden) {
    this.hidden = hidden;
  }

  /** Asks for those of the unnamed statement. They are known once every reply has come. */
  static ResultColumns ofUnnamed(Pipeline pipeline) {
    ResultColumns columns = new ResultColumns(pipeline.hidden());
    pipeline.send(
        ReplyStep.Request.DESCRIBE, new FrontendMessage.Describe(Target.STATEMENT, ""), columns);
    return columns;
  }

  boolean isEmpty() {
    return !pattern.isReadable();
  }

  /** Fails as PostgreSQL does, down to the routine, by which drivers know to prepare again. */
  void requireSame(ResultColumns now) throws ServerError {
    if (!pattern.equals(now.pattern)) {
      String message = "cached plan must not change result type";
      ServerError error =
          new ServerError(
              Diagnostic.of("ERROR", Problem.NOT_SUPPORTED, message)
                  .with(Diagnostic.ROUTINE, "RevalidateCachedQuery"));
      // The session aborts the transaction for an error that it knows to be Hindsight's.
      error.initCause(Problem.NOT_SUPPORTED.because(message, "Prepare the statement again."));
      throw error;
    }
  }

  @Override
  public Handling handling(byte type, int length) {
    return type == BackendMessageType.ROW_DESCRIPTION
        ? Handling.READ
        : hidden.handling(type, length);
  }

  @Override
  public @Nullable ByteBuf read(byte type, ByteBuf body) {
    if (type != BackendMessageType.ROW_DESCRIPTION) {
      return hidden.read(type, body);
    }
    FieldReader fields = new FieldReader(body);
    ByteBuf read = Unpooled.buffer(body.readableBytes());
    for (int count = fields.int16(); count > 0; count--) {
      read.writeBytes(fields.text()).writeByte(0);
      // Which table a column comes from is no part of its type.
      fields.bytes(6);
      read.writeBytes(fields.bytes(12));
    }
    pattern = read;
    return null;
  }
}
