package dev.hindsight.internal.listener;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hindsight.internal.pgwire.Diagnostic;
import dev.hindsight.internal.pgwire.Fields;
import dev.hindsight.internal.pgwire.Frontend;
import dev.hindsight.internal.pgwire.Reply;
import dev.hindsight.internal.pooler.Probe;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/** Asks a backend that has just logged in for a {@link Probe}, unseen by the client. */
final class Probing {
  private Probe answer = Probe.NONE;

  static ByteBuf question() {
    return new Frontend.Query(Unpooled.copiedBuffer(Probe.QUERY, ISO_8859_1)).encode();
  }

  /** Takes a message that is part of the answer, and returns false for one that is the client's. */
  boolean takes(byte type, ByteBuf body) {
    if (type == Reply.DATA_ROW) {
      Fields row = new Fields(body);
      row.int16();
      answer = new Probe(cell(row), cell(row));
    }
    return switch (type) {
      case Reply.ROW_DESCRIPTION, Reply.DATA_ROW, Reply.COMMAND_COMPLETE, Reply.NOTICE -> true;
      case Reply.ERROR -> !Diagnostic.decode(body, ISO_8859_1).isFatal();
      default -> false;
    };
  }

  Probe answer() {
    return answer;
  }

  private static String cell(Fields row) {
    ByteBuf value = row.value();
    return value == null ? "" : value.toString(ISO_8859_1);
  }
}
