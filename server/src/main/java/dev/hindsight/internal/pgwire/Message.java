package dev.hindsight.internal.pgwire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/** Builds one message. What it gives is on the heap and needs no release. */
public final class Message {
  /** A type and a length. The length counts itself. */
  public static final int HEADER = 5;

  private final ByteBuf bytes;

  public Message(byte type) {
    this(type, 59);
  }

  public Message(byte type, int expectedSize) {
    bytes = Unpooled.buffer(HEADER + expectedSize).writeByte(type).writeInt(0);
  }

  public static ByteBuf of(byte type, ByteBuf body) {
    return new Message(type, body.readableBytes()).bytes(body).build();
  }

  public Message int8(int value) {
    bytes.writeByte(value);
    return this;
  }

  public Message int16(int value) {
    bytes.writeShort(value);
    return this;
  }

  public Message int32(int value) {
    bytes.writeInt(value);
    return this;
  }

  public Message bytes(ByteBuf value) {
    bytes.writeBytes(value, value.readerIndex(), value.readableBytes());
    return this;
  }

  public Message text(ByteBuf value) {
    return bytes(value).int8(0);
  }

  /** The inverse of {@link Fields#name}. */
  public Message name(String value) {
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
