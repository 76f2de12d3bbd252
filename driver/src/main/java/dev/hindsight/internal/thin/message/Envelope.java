package dev.hindsight.internal.thin.message;

import java.io.IOException;
import java.util.List;
import org.apache.calcite.avatica.proto.Common.WireMessage;
import org.apache.calcite.avatica.proto.Responses.ErrorResponse;

/**
 * Carries the thin driver's messages in Avatica's envelope, beside Avatica's own. Those have no
 * room for savepoints, keys, warnings, cancelling or most metadata, nor for a request number.
 */
public final class Envelope {
  private static final String FAMILY = "hindsight.thin.";

  /** The number changes with any change to the messages or their order in {@link Codec}. */
  private static final String NAME = FAMILY + 1;

  private Envelope() {}

  public static boolean isThin(WireMessage message) {
    return message.getName().startsWith(FAMILY);
  }

  public static byte[] wrap(Record message) {
    return WireMessage.newBuilder()
        .setName(NAME)
        .setWrappedMessage(Codec.encode(message))
        .build()
        .toByteArray();
  }

  public static Exchange exchange(WireMessage message) throws IOException {
    if (!message.getName().equals(NAME)) {
      throw new IOException(
          "the driver is of another release; use this server's hindsight-jdbc.jar");
    }
    return Codec.decode(message.getWrappedMessage(), Exchange.class);
  }

  /** Reads a reply, or the Avatica error with which a server turns down what it cannot read. */
  public static ThinReply reply(byte[] body) throws IOException {
    WireMessage message = WireMessage.parseFrom(body);
    if (message.getName().equals(NAME)) {
      return Codec.decode(message.getWrappedMessage(), ThinReply.class);
    }
    if (!message.getName().endsWith("$ErrorResponse")) {
      throw new IOException("the reply is not a Hindsight server's");
    }
    ErrorResponse error = ErrorResponse.parseFrom(message.getWrappedMessage());
    Failure failure = new Failure(error.getErrorMessage(), error.getSqlState(), null, null, null);
    return new ThinReply(null, failure, List.of(), List.of(), true);
  }
}
