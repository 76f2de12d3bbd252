package dev.hindsight.internal.pgwire.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hindsight.internal.pgwire.message.ReplyStep.Handling;
import dev.hindsight.internal.pgwire.message.ReplyStep.Request;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;

/**
 * Jazzer's target, which {@code integration-tests/fuzz-protocol} runs. Whatever the bytes, each
 * decoder fails only with a {@link ProtocolViolation}, gives the same however the bytes are cut up,
 * and loses or invents none.
 */
public final class ProtocolFuzzer {
  static final int LIMIT = 200_000;

  private ProtocolFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) {
    int cut = 1 + data.length % 7;
    String input = new String(data, ISO_8859_1);

    Decoded whole = fromClient(data, Math.max(1, data.length));
    require(whole.equals(fromClient(data, cut)), "a client's bytes decode otherwise in parts");
    require(whole.cutCopyData() || input.startsWith(whole.bytes()), "a message has changed");

    String forwarded = fromServer(data, Math.max(1, data.length), Handling.FORWARD);
    require(forwarded.equals(fromServer(data, cut, Handling.FORWARD)), "replies differ in parts");
    require(input.startsWith(forwarded), "a reply has changed");
    require(
        fromServer(data, Math.max(1, data.length), Handling.TRIM)
            .equals(fromServer(data, cut, Handling.TRIM)),
        "trimmed rows differ in parts");

    opening(data);
  }

  /** The messages as they would be sent on, and whether the rest was refused. */
  record Decoded(String bytes, boolean cutCopyData, boolean refused) {}

  static Decoded fromClient(byte[] data, int cut) {
    Inbox inbox = new Inbox(LIMIT);
    StringBuilder sent = new StringBuilder();
    boolean copies = false;
    try {
      for (int at = 0; at < data.length; at += cut) {
        inbox.add(Unpooled.wrappedBuffer(data, at, Math.min(cut, data.length - at)));
        for (FrontendMessage message = inbox.next(String::isEmpty);
            message != null;
            message = inbox.next(String::isEmpty)) {
          copies |= message instanceof FrontendMessage.CopyData;
          // Where CopyData is cut depends on how it came, so only its content is compared.
          sent.append(
              text(
                  message instanceof FrontendMessage.CopyData copy
                      ? copy.bytes()
                      : message.encode()));
        }
        require(inbox.hasRoom(), "it waits for bytes that it will not read");
      }
      return new Decoded(sent.toString(), copies, false);
    } catch (ProtocolViolation e) {
      return new Decoded(sent.toString(), copies, true);
    }
  }

  private static String fromServer(byte[] data, int cut, Handling rows) {
    ReplyTranscript client = new ReplyTranscript();
    ReplyQueue replies = new ReplyQueue(client);
    ReplyStep.Reader reader =
        new ReplyStep.Reader() {
          @Override
          public Handling handling(byte type, int length) {
            return type == BackendMessageType.DATA_ROW
                ? rows
                : type == BackendMessageType.ERROR ? Handling.READ : Handling.FORWARD;
          }

          @Override
          public ByteBuf read(byte type, ByteBuf body) {
            Diagnostic.decode(body, ISO_8859_1);
            return MessageBuilder.of(type, body);
          }
        };
    List<Request> requests = new ArrayList<>(List.of(Request.values()));
    requests.addAll(List.of(Request.values()));
    requests.forEach(request -> replies.expect(new ReplyStep.Awaited(request, reader)));
    try {
      for (int at = 0; at < data.length; at += cut) {
        replies.accept(Unpooled.wrappedBuffer(data, at, Math.min(cut, data.length - at)));
      }
    } catch (ProtocolViolation expected) {
      // What came before it still counts.
    }
    return client.text();
  }

  private static void opening(byte[] data) {
    try {
      if (StartupPacket.decode(Unpooled.wrappedBuffer(data))
          instanceof StartupPacket.Startup startup) {
        require(
            new String(data, ISO_8859_1).startsWith(text(startup.packet())), "a login has changed");
      }
    } catch (ProtocolViolation expected) {
      // Most bytes are no login.
    }
  }

  static String text(ByteBuf bytes) {
    return bytes.toString(ISO_8859_1);
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}
