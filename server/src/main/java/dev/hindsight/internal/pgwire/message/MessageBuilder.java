package dev.hindsight.internal.pgwire.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/** Builds one message. What it gives is on the heap and needs no release. */
public final class MessageBuilder {
  /** A type and a length. The length counts itself. */
  public static final int HEADER = 5;

  private final ByteBuf bytes;

  public MessageBuilder(byte type) {
    this(type, 59);
  }

  public MessageBuilder(byte type, int expectedSize) {
    bytes = Unpooled.buffer(HEADER + expectedSize).writeByte(type).writeInt(0);
  }

  public static ByteBuf of(byte type, ByteBuf body) {
    return new MessageBuilder(type, body.readableBytes()).bytes(body).build();
  }

  public MessageBuilder int8(int value) {
    bytes.writeByte(value);
    return this;
  }

  public MessageBuilder int16(int value) {
    bytes.writeShort(value);
    return this;
  }

  public MessageBuilder int32(int value) {
    bytes.writeInt(value);
    return this;
  }

  public MessageBuilder bytes(ByteBuf value) {
    bytes.writeBytes(value, value.readerIndex(), value.readableBytes());
    return this;
  }

  public MessageBuilder text(ByteBuf value) {
    return bytes(value).int8(0);
  }

  /** The inverse of {@link FieldReader#name}. */
  public MessageBuilder name(String value) {
    bytes.writeCharSequence(value, ISO_8859_1);
    return int8(0);
  }

  public ByteBuf build() {
    return buildStart(0);
  }

  /** The start of a message of which this many bytes will follow. */
  public ByteBuf buildStart(int missing) {
    return bytes.setInt(1, bytes.writerIndex() - 1 + missing);
  }
}
