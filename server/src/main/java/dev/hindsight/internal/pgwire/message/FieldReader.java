package dev.hindsight.internal.pgwire.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** Reads the fields of one message, and checks each length against what is really there. */
public final class FieldReader {
  private final ByteBuf body;

  public FieldReader(ByteBuf body) {
    this.body = body.duplicate();
  }

  public int int8() {
    return need(1).readUnsignedByte();
  }

  public int int16() {
    return need(2).readUnsignedShort();
  }

  public int int32() {
    return need(4).readInt();
  }

  public ByteBuf bytes(int length) {
    return need(length).readSlice(length);
  }

  /** The bytes up to a zero, which is passed over. */
  public ByteBuf text() {
    ByteBuf text = bytes(body.bytesBefore((byte) 0));
    body.skipBytes(1);
    return text;
  }

  /** A string with one character for each byte, so that it can be sent on in any encoding. */
  public String name() {
    return text().toString(ISO_8859_1);
  }

  /** A parameter or a cell, which is null for NULL. */
  public @Nullable ByteBuf value() {
    int length = int32();
    return length == -1 ? null : bytes(length);
  }

  /** Reads on from here without moving this. */
  public FieldReader ahead() {
    return new FieldReader(body);
  }

  public int remaining() {
    return body.readableBytes();
  }

  public ByteBuf rest() {
    return bytes(remaining());
  }

  public void end() {
    if (body.isReadable()) {
      throw new ProtocolViolation("a message is longer than its fields");
    }
  }

  private ByteBuf need(int length) {
    if (length < 0 || length > body.readableBytes()) {
      throw new ProtocolViolation("a message is shorter than its fields");
    }
    return body;
  }
}
