package dev.hindsight.internal.pgwire.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hindsight.internal.pgwire.message.BackendMessageType;
import dev.hindsight.internal.pgwire.message.Diagnostic;
import dev.hindsight.internal.pgwire.message.FieldReader;
import dev.hindsight.internal.pgwire.message.FrontendMessage;
import dev.hindsight.internal.pooler.LoginSettings;
import dev.hindsight.internal.pooler.Probe;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/** Asks a backend that has just logged in for a {@link Probe}, unseen by the client. */
final class ProbePhase {
  private Probe answer = Probe.NONE;

  static ByteBuf question() {
    return new FrontendMessage.Query(Unpooled.copiedBuffer(Probe.QUERY, ISO_8859_1)).encode();
  }

  /** Takes a message that is part of the answer, and returns false for one that is the client's. */
  boolean takes(byte type, ByteBuf body) {
    if (type == BackendMessageType.DATA_ROW) {
      FieldReader row = new FieldReader(body);
      row.int16();
      answer = new Probe(cell(row), new LoginSettings(cell(row), cell(row)));
    }
    return switch (type) {
      case BackendMessageType.ROW_DESCRIPTION,
          BackendMessageType.DATA_ROW,
          BackendMessageType.COMMAND_COMPLETE,
          BackendMessageType.NOTICE ->
          true;
      case BackendMessageType.ERROR -> !Diagnostic.decode(body, ISO_8859_1).isFatal();
      default -> false;
    };
  }

  Probe answer() {
    return answer;
  }

  private static String cell(FieldReader row) {
    ByteBuf value = row.value();
    return value == null ? "" : value.toString(ISO_8859_1);
  }
}
