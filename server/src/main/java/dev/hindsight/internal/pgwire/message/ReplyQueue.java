package dev.hindsight.internal.pgwire.message;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.pgwire.message.ReplyStep.Awaited;
import dev.hindsight.internal.pgwire.message.ReplyStep.Handling;
import dev.hindsight.internal.pgwire.message.ReplyStep.Outcome;
import dev.hindsight.internal.pgwire.message.ReplyStep.Request;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Matches PostgreSQL's bytes to the requests that they answer, and passes on what is the client's.
 * Only the messages that a reader asks for are held whole. Not thread-safe.
 *
 * <p>It follows PostgreSQL's rule for errors: after one in Parse, Bind, Describe, Execute or Close,
 * nothing is answered until a Sync.
 */
public final class ReplyQueue {
  /** The length and the one byte of the cell that {@link Handling#TRIM} removes. */
  private static final int TRIMMED = 5;

  /** A longer notice is not copied for {@link Client#notice}. */
  private static final int SHORT_NOTICE = 8192;

  /** Where the client's share goes. */
  public interface Client {
    /** Must copy the bytes, and leave the buffer's indexes alone. */
    void write(ByteBuf bytes, int index, int length);

    /** What has been written is not to wait for more. */
    void urge();

    void parameter(String name, String value);

    /** Hears of each short notice, whether the client gets it or not. */
    default void notice(ByteBuf body) {}
  }

  private final Client client;
  private final Deque<ReplyStep> steps = new ArrayDeque<>();
  private final ByteBuf header = Unpooled.buffer(MessageBuilder.HEADER);
  private final ByteBuf trimmed = Unpooled.buffer(TRIMMED);
  private @Nullable Handling handling;
  private @Nullable Awaited owner;
  private @Nullable ByteBuf gathered;
  private @Nullable ByteBuf notice;
  private byte type;
  private int length;
  private int position;
  private int cellsHigh;
  private boolean skipping;
  private boolean failed;
  private boolean copyingIn;

  public ReplyQueue(Client client) {
    this.client = client;
  }

  /** Call it in the order of sending, and before the request's reply can come. */
  public void expect(ReplyStep step) {
    steps.add(step);
    advance();
  }

  /** Whether PostgreSQL waits for the data of a COPY. */
  public boolean isCopyingIn() {
    return copyingIn;
  }

  public void copyDataEnded() {
    copyingIn = false;
  }

  /** Whether the client has whole messages only, so that it can be told one more. */
  public boolean isBetweenMessages() {
    return handling != Handling.FORWARD && handling != Handling.TRIM;
  }

  /** Whether the last thing that PostgreSQL sent was an error, as it is when it ends a backend. */
  public boolean endedWithError() {
    return type == BackendMessageType.ERROR;
  }

  /** Consumes all of the bytes. */
  public void accept(ByteBuf in) {
    while (in.isReadable()) {
      if (handling == null) {
        header.writeBytes(
            in, Math.min(in.readableBytes(), MessageBuilder.HEADER - header.writerIndex()));
        if (header.writerIndex() < MessageBuilder.HEADER) {
          return;
        }
        begin();
      }
      int count = Math.min(in.readableBytes(), length - position);
      pass(in, count);
      in.skipBytes(count);
      position += count;
      if (position == length) {
        end();
      }
    }
  }

  private void begin() {
    type = header.getByte(0);
    length = header.getInt(1) - 4;
    position = 0;
    if (length < 0) {
      throw broken("a message of an impossible length");
    }
    boolean ofSession =
        type == BackendMessageType.PARAMETER_STATUS || type == BackendMessageType.NOTIFICATION;
    owner = !ofSession && steps.peek() instanceof Awaited first ? first : null;
    if (owner != null) {
      handling = owner.reader().handling(type, length);
    } else if (ofSession || type == BackendMessageType.NOTICE || type == BackendMessageType.ERROR) {
      handling = type == BackendMessageType.PARAMETER_STATUS ? Handling.READ : Handling.FORWARD;
    } else {
      throw broken("a reply to no request");
    }
    if (handling == Handling.TRIM) {
      if (length < 2 + TRIMMED) {
        throw broken("a row without Hindsight's cell");
      }
      header.setInt(1, length + 4 - TRIMMED);
      trimmed.clear();
    }
    if (handling == Handling.READ) {
      gathered = Unpooled.buffer(Math.min(length, Inbox.CHUNK));
    } else if (handling != Handling.DROP) {
      write(header);
    }
    notice =
        type == BackendMessageType.NOTICE && length <= SHORT_NOTICE
            ? Unpooled.buffer(length)
            : null;
    header.clear();
  }

  private void pass(ByteBuf in, int count) {
    if (notice != null) {
      notice.writeBytes(in, in.readerIndex(), count);
    }
    if (handling == Handling.FORWARD) {
      client.write(in, in.readerIndex(), count);
    } else if (handling == Handling.READ) {
      requireNonNull(gathered).writeBytes(in, in.readerIndex(), count);
    } else if (handling == Handling.TRIM) {
      trim(in, count);
    }
  }

  /** A row starts with two bytes that count its cells, and they too may come apart. */
  private void trim(ByteBuf in, int count) {
    int done = 0;
    for (; done < count && position + done < 2; done++) {
      int next = in.getUnsignedByte(in.readerIndex() + done);
      if (position + done == 0) {
        cellsHigh = next;
      } else {
        write(Unpooled.copyShort((cellsHigh << 8) + next - 1));
      }
    }
    int kept = Math.max(0, Math.min(count - done, length - TRIMMED - position - done));
    client.write(in, in.readerIndex() + done, kept);
    trimmed.writeBytes(in, in.readerIndex() + done + kept, count - done - kept);
  }

  private void end() {
    if (handling == Handling.TRIM && trimmed.getInt(0) != 1) {
      throw broken("a row without Hindsight's cell");
    }
    if (notice != null) {
      client.notice(notice);
    }
    ByteBuf body = gathered;
    gathered = null;
    handling = null;
    if (body != null) {
      ByteBuf shown = owner == null ? parameter(body) : owner.reader().read(type, body);
      if (shown != null) {
        write(shown);
      }
    }
    if (owner == null
        || type == BackendMessageType.ERROR
        || type == BackendMessageType.NOTICE
        || type == BackendMessageType.COPY_IN) {
      client.urge();
    }
    if (owner != null) {
      account(owner);
    }
    advance();
  }

  private ByteBuf parameter(ByteBuf body) {
    FieldReader fields = new FieldReader(body);
    client.parameter(fields.name(), fields.name());
    return MessageBuilder.of(type, body);
  }

  private void account(Awaited first) {
    Request request = first.request();
    if (type == BackendMessageType.COPY_IN) {
      copyingIn = true;
    } else if (type == BackendMessageType.ERROR) {
      copyingIn = false;
      skipping = request != Request.SYNC && request != Request.QUERY;
      failed = !skipping;
    } else if (request.endsWith(type)) {
      steps.remove();
      first.end(failed ? Outcome.FAILED : Outcome.DONE);
      failed = false;
    } else if (type == BackendMessageType.READY_FOR_QUERY) {
      throw broken("ReadyForQuery before the replies that were due");
    }
  }

  /** Takes the steps that need no reply, up to the first that does. */
  private void advance() {
    while (handling == null && !steps.isEmpty()) {
      ReplyStep first = steps.element();
      if (first instanceof Awaited awaited) {
        skipping &= awaited.request() != Request.SYNC;
        if (!skipping) {
          return;
        }
        awaited.end(Outcome.FAILED);
      }
      steps.remove();
      if (first instanceof ReplyStep.Mark mark) {
        mark.action().run();
      } else if (first instanceof ReplyStep.Say say && !skipping) {
        write(say.message());
      }
    }
  }

  private void write(ByteBuf bytes) {
    client.write(bytes, bytes.readerIndex(), bytes.readableBytes());
  }

  private static ProtocolViolation broken(String what) {
    return new ProtocolViolation(
        Problem.PROTOCOL_VIOLATION,
        "PostgreSQL sent " + what,
        "Check that the server's upstream is PostgreSQL itself.");
  }
}
