package dev.hindsight.internal.pgwire;

import com.google.common.primitives.Ints;
import dev.hindsight.internal.pgwire.Frontend.Signal;
import dev.hindsight.internal.pgwire.Frontend.Target;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a client's bytes into messages, as they are asked for. It grows with the bytes that have
 * come, never with a length that was only declared. Thread-safe.
 */
public final class Inbox {
  /** How far it reads ahead, and the size of the parts in which long messages pass. */
  public static final int CHUNK = 64 * 1024;

  /** PostgreSQL's own limits. */
  private static final int SHORT_LIMIT = 10_000;

  private static final int LONG_LIMIT = 0x3FFF_FFFE;

  private static final byte[] EMPTY = {};

  private final int limit;
  private byte[] bytes = EMPTY;
  private int start;
  private int end;
  private int needed;
  private int missing;
  private boolean missingIsCopy;

  /** The limit is on the messages that must be held whole. */
  public Inbox(int limit) {
    this.limit = limit;
  }

  public synchronized void add(ByteBuf data) {
    int length = data.readableBytes();
    if (bytes.length - end < length) {
      int size = end - start;
      int wanted = Math.max(size + length, Math.min(2 * size, Math.max(needed, CHUNK) + CHUNK));
      byte[] target = size + length <= bytes.length ? bytes : new byte[wanted];
      System.arraycopy(bytes, start, target, 0, size);
      bytes = target;
      start = 0;
      end = size;
    }
    data.readBytes(bytes, end, length);
    end += length;
  }

  /** False when the client should be left waiting until more has been taken. */
  public synchronized boolean hasRoom() {
    return end - start < Math.max(needed, CHUNK);
  }

  public synchronized boolean isEmpty() {
    return start == end;
  }

  /**
   * The next message, or null until it has come.
   *
   * @param streams whether a long Bind of the named statement may be given in parts
   */
  public synchronized @Nullable Frontend next(Predicate<String> streams) {
    if (missing > 0) {
      return part();
    }
    if (end - start < Message.HEADER) {
      return null;
    }
    byte type = bytes[start];
    int length =
        Ints.fromBytes(bytes[start + 1], bytes[start + 2], bytes[start + 3], bytes[start + 4]) - 4;
    checkLength(type, length);
    if (length > CHUNK && type == Frontend.COPY_DATA) {
      start += Message.HEADER;
      missing = length;
      missingIsCopy = true;
      return part();
    }
    if (length > CHUNK && type == Frontend.BIND) {
      if (!has(CHUNK)) {
        return null;
      }
      Fields names = new Fields(Unpooled.wrappedBuffer(bytes, start + Message.HEADER, CHUNK));
      names.text();
      if (streams.test(names.name())) {
        Fields head = new Fields(body(CHUNK));
        missing = length - CHUNK;
        missingIsCopy = false;
        return new Frontend.Bind(
            head.name(), head.name(), head.rest(), Unpooled.EMPTY_BUFFER, missing);
      }
    }
    if (length > limit && type != Frontend.COPY_DATA) {
      throw new ProtocolViolation(
          "54000",
          "a message of " + length + " bytes is over the limit of " + limit,
          "Send long values as parameters or by COPY, or raise the server's max-request.");
    }
    return has(length) ? decode(type, body(length)) : null;
  }

  private static void checkLength(byte type, int length) {
    int most =
        switch (type) {
          case Frontend.QUERY,
              Frontend.PARSE,
              Frontend.BIND,
              Frontend.FUNCTION_CALL,
              Frontend.COPY_DATA ->
              LONG_LIMIT;
          case Frontend.DESCRIBE,
              Frontend.EXECUTE,
              Frontend.CLOSE,
              Frontend.SYNC,
              Frontend.FLUSH,
              Frontend.TERMINATE,
              Frontend.COPY_DONE,
              Frontend.COPY_FAIL ->
              SHORT_LIMIT;
          default -> throw new ProtocolViolation("invalid frontend message type " + (type & 0xFF));
        };
    if (length < 0 || length > most - 4) {
      throw new ProtocolViolation("invalid message length");
    }
  }

  private boolean has(int length) {
    needed = Message.HEADER + length;
    return end - start >= needed;
  }

  private @Nullable Frontend part() {
    int length = Math.min(Math.min(missing, CHUNK), end - start);
    if (length == 0) {
      return null;
    }
    missing -= length;
    return missingIsCopy ? new Frontend.CopyData(take(length)) : new Frontend.More(take(length));
  }

  private ByteBuf body(int length) {
    start += Message.HEADER;
    return take(length);
  }

  private ByteBuf take(int length) {
    ByteBuf taken = Unpooled.wrappedBuffer(Arrays.copyOfRange(bytes, start, start + length));
    start += length;
    needed = 0;
    if (start == end) {
      // An idle connection keeps nothing of a long message.
      bytes = bytes.length > 4096 ? EMPTY : bytes;
      start = 0;
      end = 0;
    }
    return taken;
  }

  private static Frontend decode(byte type, ByteBuf body) {
    Fields fields = new Fields(body);
    Frontend message =
        switch (type) {
          case Frontend.QUERY -> new Frontend.Query(fields.text());
          case Frontend.PARSE -> new Frontend.Parse(fields.name(), fields.text(), list(fields, 4));
          case Frontend.BIND ->
              new Frontend.Bind(fields.name(), fields.name(), values(fields), list(fields, 2), 0);
          case Frontend.DESCRIBE -> new Frontend.Describe(target(fields), fields.name());
          case Frontend.EXECUTE -> new Frontend.Execute(fields.name(), fields.int32());
          case Frontend.CLOSE -> new Frontend.Close(target(fields), fields.name());
          case Frontend.FUNCTION_CALL -> new Frontend.FunctionCall(fields.int32(), fields.rest());
          case Frontend.COPY_DATA -> new Frontend.CopyData(fields.rest());
          case Frontend.COPY_FAIL -> new Frontend.CopyFail(fields.text());
          case Frontend.COPY_DONE -> Signal.COPY_DONE;
          case Frontend.SYNC -> Signal.SYNC;
          case Frontend.FLUSH -> Signal.FLUSH;
          default -> Signal.TERMINATE;
        };
    fields.end();
    return message;
  }

  private static Target target(Fields fields) {
    int code = fields.int8();
    for (Target target : Target.values()) {
      if (target.code() == code) {
        return target;
      }
    }
    throw new ProtocolViolation("Describe or Close names neither a statement nor a portal");
  }

  /** A count with its entries. */
  private static ByteBuf list(Fields fields, int width) {
    return fields.bytes(2 + fields.ahead().int16() * width);
  }

  private static ByteBuf values(Fields fields) {
    Fields ahead = fields.ahead();
    list(ahead, 2);
    for (int count = ahead.int16(); count > 0; count--) {
      ahead.value();
    }
    return fields.bytes(fields.remaining() - ahead.remaining());
  }
}
