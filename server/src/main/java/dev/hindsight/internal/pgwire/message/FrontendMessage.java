package dev.hindsight.internal.pgwire.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/** A message from a client that has logged in. Its buffers are on the heap and never change. */
public sealed interface FrontendMessage {
  byte BIND = 'B';
  byte CLOSE = 'C';
  byte DESCRIBE = 'D';
  byte EXECUTE = 'E';
  byte FUNCTION_CALL = 'F';
  byte FLUSH = 'H';
  byte PARSE = 'P';
  byte QUERY = 'Q';
  byte SYNC = 'S';
  byte TERMINATE = 'X';
  byte COPY_DONE = 'c';
  byte COPY_DATA = 'd';
  byte COPY_FAIL = 'f';

  /** No parameter types, or no format codes. */
  ByteBuf NONE = Unpooled.wrappedBuffer(new byte[2]).asReadOnly();

  ByteBuf encode();

  /** What Describe and Close apply to. */
  enum Target {
    STATEMENT,
    PORTAL;

    int code() {
      return this == STATEMENT ? 'S' : 'P';
    }
  }

  /** The messages that have no body. */
  enum Signal implements FrontendMessage {
    SYNC(FrontendMessage.SYNC),
    FLUSH(FrontendMessage.FLUSH),
    TERMINATE(FrontendMessage.TERMINATE),
    COPY_DONE(FrontendMessage.COPY_DONE);

    private final byte type;

    Signal(byte type) {
      this.type = type;
    }

    @Override
    public ByteBuf encode() {
      return new MessageBuilder(type, 0).build();
    }
  }

  /** One or more statements, in the simple protocol. */
  record Query(ByteBuf text) implements FrontendMessage {
    @Override
    public ByteBuf encode() {
      return new MessageBuilder(QUERY, text.readableBytes() + 1).text(text).build();
    }
  }

  /** Its types are a count and that many oids. */
  record Parse(String name, ByteBuf text, ByteBuf types) implements FrontendMessage {
    @Override
    public ByteBuf encode() {
      return new MessageBuilder(PARSE, text.readableBytes() + 64)
          .name(name)
          .text(text)
          .bytes(types)
          .build();
    }
  }

  /**
   * Makes a portal.
   *
   * @param values the parameters, after their formats
   * @param formats a count and that many codes for the result's columns
   * @param missing how many bytes follow as {@link More}; if any do, they hold the formats
   */
  record Bind(String portal, String statement, ByteBuf values, ByteBuf formats, int missing)
      implements FrontendMessage {
    /** A parameter by its number from 1, if it was sent as a short text. */
    public @Nullable String shortText(int number) {
      if (missing > 0) {
        return null;
      }
      ByteBuf in = values.duplicate();
      ByteBuf codes = in.readSlice(2 * in.readUnsignedShort());
      int place = codes.readableBytes() == 2 ? 0 : 2 * (number - 1);
      boolean text =
          !codes.isReadable() || (place < codes.readableBytes() && codes.getShort(place) == 0);
      if (!text || number > in.readUnsignedShort()) {
        return null;
      }
      for (int skipped = 1; skipped < number; skipped++) {
        in.skipBytes(Math.max(in.readInt(), 0));
      }
      int length = in.readInt();
      return length < 0 || length > 64 ? null : in.readCharSequence(length, ISO_8859_1).toString();
    }

    @Override
    public ByteBuf encode() {
      return new MessageBuilder(BIND, values.readableBytes() + 64)
          .name(portal)
          .name(statement)
          .bytes(values)
          .bytes(formats)
          .buildStart(missing);
    }
  }

  /** The next bytes of a long Bind. */
  record More(ByteBuf bytes) implements FrontendMessage {
    @Override
    public ByteBuf encode() {
      return bytes;
    }
  }

  /** Asks for columns, and of a statement for parameter types too. */
  record Describe(Target target, String name) implements FrontendMessage {
    @Override
    public ByteBuf encode() {
      return new MessageBuilder(DESCRIBE).int8(target.code()).name(name).build();
    }
  }

  /** Runs a portal for this many rows, or to its end for zero. */
  record Execute(String portal, int rows) implements FrontendMessage {
    @Override
    public ByteBuf encode() {
      return new MessageBuilder(EXECUTE).name(portal).int32(rows).build();
    }
  }

  /** Frees a name, which need not be in use. */
  record Close(Target target, String name) implements FrontendMessage {
    @Override
    public ByteBuf encode() {
      return new MessageBuilder(CLOSE).int8(target.code()).name(name).build();
    }
  }

  /** Calls a function by its oid, as large objects do. */
  record FunctionCall(int oid, ByteBuf arguments) implements FrontendMessage {
    @Override
    public ByteBuf encode() {
      return new MessageBuilder(FUNCTION_CALL).int32(oid).bytes(arguments).build();
    }
  }

  /** Some of a COPY's data. Where one such message ends means nothing, so a long one is cut up. */
  record CopyData(ByteBuf bytes) implements FrontendMessage {
    @Override
    public ByteBuf encode() {
      return MessageBuilder.of(COPY_DATA, bytes);
    }
  }

  /** The client gives a COPY up. */
  record CopyFail(ByteBuf reason) implements FrontendMessage {
    @Override
    public ByteBuf encode() {
      return new MessageBuilder(COPY_FAIL).text(reason).build();
    }
  }
}
