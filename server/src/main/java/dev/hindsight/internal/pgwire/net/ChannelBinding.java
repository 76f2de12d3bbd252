package dev.hindsight.internal.pgwire.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.pgwire.message.FieldReader;
import dev.hindsight.internal.pgwire.message.ProtocolViolation;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.util.Set;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/**
 * SCRAM passes through unchanged, but its channel binding proves that both ends saw one
 * certificate. That holds across Hindsight only if it presents PostgreSQL's own.
 */
final class ChannelBinding {
  private static final String BOUND = "SCRAM-SHA-256-PLUS";
  private static final ByteBuf CHOICE =
      Unpooled.copiedBuffer(BOUND + '\0', ISO_8859_1).asReadOnly();
  private static final int SASL = 10;

  /** AuthenticationOk and AuthenticationSASLFinal. */
  private static final Set<Integer> CONCLUSIONS = Set.of(0, 12);

  private ChannelBinding() {}

  static boolean isEncrypted(Channel channel) {
    return channel.pipeline().get(SslHandler.class) != null;
  }

  static boolean wantsAnswer(ByteBuf authentication) {
    return !CONCLUSIONS.contains(new FieldReader(authentication).int32());
  }

  /** libpq refuses an offer of binding that comes without TLS. */
  static ByteBuf offer(ByteBuf authentication, Channel client) {
    FieldReader fields = new FieldReader(authentication);
    if (fields.int32() != SASL || isEncrypted(client)) {
      return authentication;
    }
    ByteBuf offer = Unpooled.buffer().writeInt(SASL);
    for (String mechanism = fields.name(); !mechanism.isEmpty(); mechanism = fields.name()) {
      if (!mechanism.equals(BOUND)) {
        offer.writeCharSequence(mechanism + '\0', ISO_8859_1);
      }
    }
    return offer.writeByte(0);
  }

  /** Refuses, with the remedy, a binding that PostgreSQL would take for an attack. */
  static void check(ByteBuf answer, Channel client, Channel server) {
    int length = CHOICE.readableBytes();
    boolean binds =
        answer.readableBytes() > length
            && answer.slice(answer.readerIndex(), length).equals(CHOICE);
    if (binds && isEncrypted(client) && isEncrypted(server) && !sameCertificate(client, server)) {
      throw new ProtocolViolation(
          Problem.LOGIN_REFUSED,
          "SCRAM channel binding cannot succeed, because Hindsight's certificate is not PostgreSQL's",
          "Connect with channel_binding=disable (channelBinding=disable in JDBC), or give Hindsight"
              + " PostgreSQL's certificate and key.");
    }
  }

  private static boolean sameCertificate(Channel client, Channel server) {
    try {
      return session(client)
          .getLocalCertificates()[0]
          .equals(session(server).getPeerCertificates()[0]);
    } catch (SSLPeerUnverifiedException e) {
      return false;
    }
  }

  private static SSLSession session(Channel channel) {
    return channel.pipeline().get(SslHandler.class).engine().getSession();
  }
}
