package dev.hindsight.internal.relay;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.pgwire.Diagnostic;
import dev.hindsight.internal.pgwire.Fields;
import dev.hindsight.internal.pgwire.Frontend;
import dev.hindsight.internal.pgwire.Frontend.Target;
import dev.hindsight.internal.pgwire.Reply;
import dev.hindsight.internal.pgwire.Step;
import dev.hindsight.internal.pgwire.Step.Route;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * The names and types of a statement's columns. Clients keep those of a named statement, and rely
 * on PostgreSQL to refuse it if they change, which it does not for one that is parsed anew.
 */
final class Columns implements Step.Reader {
  private final Answer hidden;
  private volatile ByteBuf shape = Unpooled.EMPTY_BUFFER;

  private Columns(Answer hidden) {
    this.hidden = hidden;
  }

  /** Asks for those of the unnamed statement. They are known once the pipeline has settled. */
  static Columns ofUnnamed(Pipeline pipeline) {
    Columns columns = new Columns(pipeline.hidden());
    pipeline.send(Step.Request.DESCRIBE, new Frontend.Describe(Target.STATEMENT, ""), columns);
    return columns;
  }

  boolean isEmpty() {
    return !shape.isReadable();
  }

  /** Fails as PostgreSQL does, down to the routine, by which drivers know to prepare again. */
  void requireSame(Columns now) throws ServerError {
    if (!shape.equals(now.shape)) {
      String message = "cached plan must not change result type";
      ServerError error =
          new ServerError(
              Diagnostic.of("ERROR", "0A000", message)
                  .with(Diagnostic.ROUTINE, "RevalidateCachedQuery"));
      // The session aborts the transaction for an error that it knows to be Hindsight's.
      error.initCause(Problem.NOT_SUPPORTED.because(message, "Prepare the statement again."));
      throw error;
    }
  }

  @Override
  public Route route(byte type, int length) {
    return type == Reply.ROW_DESCRIPTION ? Route.READ : hidden.route(type, length);
  }

  @Override
  public @Nullable ByteBuf read(byte type, ByteBuf body) {
    if (type != Reply.ROW_DESCRIPTION) {
      return hidden.read(type, body);
    }
    Fields fields = new Fields(body);
    ByteBuf read = Unpooled.buffer(body.readableBytes());
    for (int count = fields.int16(); count > 0; count--) {
      read.writeBytes(fields.text()).writeByte(0);
      // Which table a column comes from is no part of its type.
      fields.bytes(6);
      read.writeBytes(fields.bytes(12));
    }
    shape = read;
    return null;
  }
}
