package dev.hindsight.internal.pgwire.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Map;

/**
 * How a connection's text is written. Where Java does not know the encoding, only ASCII passes.
 *
 * @param name its client_encoding
 * @param narrow whether PostgreSQL converts to it, and may hold text that it cannot express
 */
public record Encoding(String name, Charset charset, boolean narrow) {
  public static final Encoding UTF8 = new Encoding("UTF8", UTF_8, false);

  private static final String UNCONVERTED = "SQL_ASCII";

  /** The names that differ from Java's, or that Java takes for something else. */
  private static final Map<String, String> CHARSETS =
      Map.ofEntries(
          entry("BIG5", "x-windows-950"),
          entry("EUC_CN", "GB2312"),
          entry("KOI8R", "KOI8-R"),
          entry("KOI8U", "KOI8-U"),
          entry("LATIN5", "ISO-8859-9"),
          entry("LATIN7", "ISO-8859-13"),
          entry("LATIN9", "ISO-8859-15"),
          entry("LATIN10", "ISO-8859-16"),
          entry("SHIFT_JIS_2004", "x-SJIS_0213"),
          entry("SJIS", "windows-31j"),
          entry("UHC", "x-windows-949"),
          entry("WIN866", "IBM866"));

  public static Encoding of(String client, String server) {
    if (server.equals(UNCONVERTED)) {
      // Such a database takes each byte for a character.
      return new Encoding(client, ISO_8859_1, false);
    }
    String real = client.equals(UNCONVERTED) ? server : client;
    String known =
        CHARSETS.getOrDefault(
            real, real.replace("WIN", "windows-").replace("ISO_8859_", "ISO-8859-"));
    Charset charset = Charset.isSupported(known) ? Charset.forName(known) : US_ASCII;
    return new Encoding(
        client,
        charset,
        !charset.equals(UTF_8) && (!real.equals(server) || charset.equals(US_ASCII)));
  }

  public String decode(ByteBuf text) throws HindsightException {
    if (ByteBufUtil.isText(text, US_ASCII)) {
      return text.toString(ISO_8859_1);
    }
    try {
      return charset.newDecoder().decode(text.nioBuffer()).toString();
    } catch (CharacterCodingException e) {
      throw charset.equals(US_ASCII)
          ? Problem.NOT_SUPPORTED.because(
              "Hindsight reads only ASCII statements in the encoding " + name,
              "Send other text as parameters, or set client_encoding to UTF8.")
          : Problem.WRONG_ENCODING.because(
              "invalid byte sequence for encoding \"" + name + '"',
              "Set client_encoding to the encoding in which the statement is written.");
    }
  }

  public ByteBuf encode(String text) throws HindsightException {
    try {
      return Unpooled.wrappedBuffer(charset.newEncoder().encode(CharBuffer.wrap(text)));
    } catch (CharacterCodingException e) {
      throw Problem.NOT_SUPPORTED.because(
          "the statement needs a name that cannot be written in the encoding " + name,
          "Set client_encoding to UTF8.");
    }
  }

  /** Some encodings have two ways to write a character, and Java would send on the other. */
  public void checkRewritable(ByteBuf text) throws HindsightException {
    if (!charset.equals(UTF_8) && !encode(decode(text)).equals(text)) {
      throw Problem.NOT_SUPPORTED.because(
          "the statement holds a character that would not survive rewriting in the encoding "
              + name,
          "Send it as a parameter, or set client_encoding to UTF8.");
    }
  }
}
