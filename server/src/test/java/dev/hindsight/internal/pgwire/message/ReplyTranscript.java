package dev.hindsight.internal.pgwire.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.Map;

/** Keeps what a client would be sent. */
final class ReplyTranscript implements ReplyQueue.Client {
  final Map<String, String> parameters = new HashMap<>();
  boolean urged;

  private final StringBuilder text = new StringBuilder();

  String text() {
    return text.toString();
  }

  @Override
  public void write(ByteBuf bytes, int index, int length) {
    text.append(bytes.toString(index, length, ISO_8859_1));
  }

  @Override
  public void urge() {
    urged = true;
  }

  @Override
  public void parameter(String name, String value) {
    parameters.put(name, value);
  }
}
